#pragma once

// What `view` shows and how its keys move, apart from the terminal.

#include <memory>
#include <string>
#include <vector>

#include "analysis/frame_cache.hpp"
#include "diff/diff.hpp"
#include "replayer/navigator.hpp"
#include "replayer/replay.hpp"

namespace latchtrace::cli {

// One run and the cursor in it.
struct Pane {
  Pane(const Trace& trace, std::vector<std::string> rom_files);

  // The step's reads and writes of data; `chosen_access` is "the value under the cursor".
  std::vector<Access> data_accesses();
  std::optional<Access> chosen();
  // Just before the step. Empty for a run that cannot be replayed.
  Bytes memory(AddressRange range);

  Navigator navigator;
  std::vector<std::string> roms;
  Moment cursor;
  std::size_t chosen_access = 0;
  std::unique_ptr<Replay> replay;
};

class Browser {
 public:
  using Move = std::optional<Moment> (Navigator::*)(Moment, Direction);

  // With two panes, `result` is their diff.
  Browser(std::vector<Pane> panes, DiffResult result);

  [[nodiscard]] std::span<Pane> panes() { return panes_; }
  // The one that keys move; the other follows it.
  [[nodiscard]] Pane& leader() { return panes_[leader_]; }
  [[nodiscard]] bool is_finding(const Pane& pane, Moment moment) const;

  // Each of these returns a message for the status line, or an empty one.
  std::string scroll(Direction direction, std::size_t steps);
  std::string jump(Move move, Direction direction, std::string_view otherwise);
  std::string go_to(std::string_view position);
  std::string go_to_end();
  std::string go_to_finding(Direction direction);
  std::string go_to_first_finding();
  // `range` as typed, or empty for the value under the cursor.
  std::string go_to_last_write(std::string_view range);
  std::string go_back();

  void choose_access(Direction direction);
  void swap_leader() { leader_ = (leader_ + 1) % panes_.size(); }
  // Brings the other pane to the leader. It is put off until there is time to draw.
  void align();

 private:
  [[nodiscard]] Side side_of(const Pane& pane) const {
    return &pane == panes_.data() ? Side::A : Side::B;
  }
  void move_to(Moment moment);
  void remember();
  std::string show_finding(const Finding& finding);

  std::vector<Pane> panes_;
  DiffResult result_;
  std::vector<FrameCache> diff_frames_;
  std::size_t leader_ = 0;
  bool aligned_ = false;
  std::vector<std::pair<std::size_t, Moment>>
      history_;  // the leader and its cursor before each jump
};

}  // namespace latchtrace::cli
