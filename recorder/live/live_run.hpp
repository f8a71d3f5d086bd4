#pragma once

#include <memory>

#include "models/a500/system/run_watch.hpp"
#include "models/launch.hpp"
#include "recorder/live/moves.hpp"
#include "recorder/run.hpp"

namespace latchtrace {

// A machine between two frames. Thousands are kept, so they share the pages of RAM that are equal.
struct SavedRun {
  static constexpr std::size_t page_size = 4096;

  std::uint64_t frame = 0;
  Cycle cycle = 0;
  Controls held;
  Bytes state;
  std::vector<std::shared_ptr<const Bytes>> pages;
  std::size_t own_size = 0;  // in bytes, without what it shares with the one before it
};
using SavedRunPointer = std::shared_ptr<const SavedRun>;

// As RecordOptions::is_first_run: whether an Amiga's display outside chip RAM is a lack.
enum class Watching : std::uint8_t { Nothing, Display };

// What a second run of a request takes from the first, to be spared the boot.
struct Booted {
  SavedRunPointer entry;
  std::vector<Address> hunk_addresses;
  Watching watching = Watching::Nothing;
};

// A run whose input is decided as it goes, and which can go back. It writes no trace.
class LiveRun {
 public:
  LiveRun(const LaunchRequest& request, Watching watching);
  LiveRun(const LaunchRequest& request, const Booted& booted);
  // Before any frame has run.
  Booted booted() {
    return {save(), hunk_addresses_, watch_ ? Watching::Display : Watching::Nothing};
  }

  // Runs a frame with just these controls held. Any other halt than FrameEnd ends the run.
  Halt step(const Controls& held);
  // Runs a frame that begins with these events.
  Halt step(std::span<const InputEvent> events);
  // Makes the run end as `--until` would.
  void stop_at(Position event);

  // From now on, and after each restore(), which otherwise stops any drawing.
  void keep_drawing(Drawing drawing);
  // In place of any earlier loans. Their lists count from now, and are no part of what is saved.
  void lend(std::vector<Loan> loans);

  SavedRunPointer save();
  // `saved` may come from any run of the same request.
  void restore(SavedRunPointer saved);

  // It leaves the repeated turns of a wait loop as Frame::repeats.
  [[nodiscard]] const Frame& last_frame() const { return frame_; }
  // For whoever counts steps.
  const Frame& last_frame_unrolled();
  [[nodiscard]] std::uint64_t frame() const { return run_.frame(); }
  [[nodiscard]] const Controls& held() const { return held_; }
  // Enough of a header to resolve addresses in.
  [[nodiscard]] const Header& names() const { return names_; }
  [[nodiscard]] Run& run() { return run_; }
  [[nodiscard]] Model& model() { return run_.model(); }

 private:
  LiveRun(const LaunchRequest& request, Launch launched, Watching watching);

  Header names_;
  std::vector<Address> hunk_addresses_;
  std::optional<a500::RunWatch> watch_;
  std::unique_ptr<Lender> lender_;
  Run run_;
  Drawing drawing_ = Drawing::Off;
  std::optional<Position> stop_;
  RunLimits limits_;
  Controls held_;
  Frame frame_;
  Frame unrolled_;
  MachineSnapshot whole_;     // has the memory of `restored_`
  SavedRunPointer restored_;  // last
  SavedRunPointer latest_;    // saved or restored
};

}  // namespace latchtrace
