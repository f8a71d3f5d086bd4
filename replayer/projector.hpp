#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replayer/trace_run.hpp"

namespace latchtrace {

// What a picture shows where the character ROM is missing.
enum class Glyphs : bool {
  StandIns,  // as in the trace's digests
  Borrowed,  // from the host, for people to read
};

// Gets a trace's pictures by running its program again, without decoding or checking its events.
// Going forwards is cheap. The trace must outlive it, and be one that can_run_again().
class Projector {
 public:
  Projector(const Trace& trace, std::vector<std::string> roms, Glyphs glyphs = Glyphs::StandIns);

  // The very picture whose digest the trace holds. It lasts until the next call of picture().
  const Picture& picture(std::uint64_t frame);
  // The machine at the start of a frame. The last one taken is also a place to go back to.
  MachineSnapshot snapshot(std::uint64_t frame);

 private:
  void go_to(std::uint64_t frame);
  void go_to(std::uint64_t frame, std::uint64_t first_drawn);

  const Trace& trace_;

  Drawing drawing_;
  TraceRun run_;
  bool is_on_course_ = false;           // whether run_ is at the start of one of the trace's frames
  std::optional<Cycle> drawing_since_;  // on the trace's clock
  std::optional<MachineSnapshot> last_snapshot_;
  Cycle snapshot_drawn_since_ = 0;
  std::optional<std::uint64_t> shown_;
  Picture picture_;
  Frame events_;
};

}  // namespace latchtrace
