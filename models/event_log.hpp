#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <tuple>
#include <utility>

#include "schemas/frame.hpp"
#include "schemas/outputs.hpp"

namespace latchtrace {

// Collects the frame that a model is running. Times are on the model's own clock. The buffers hold
// more than a frame has bus cycles, so appending checks nothing.
class EventLog {
 public:
  static constexpr Address no_address = ~Address{0};

  struct Wait {
    std::uint16_t clocks;
    bool is_stall;
  };

  void open(FrameTiming timing, Registers registers);
  // Moves the frame into `out`. Nothing may be logged until open() is called again.
  void close(Cycle now, Frame& out);
  // Whether close() may leave the turns of an idle loop as Frame::repeats. That saves most of the
  // time for whoever can do without them, or hands them to a TraceWriter.
  void keep_repeats(bool keeps) { keeps_repeats_ = keeps; }

  void begin_step(Cycle now, Address pc) {
    step_start_ = now;
    step_->offset = offset_of(now);
    step_->pc = pc;
    step_->stall = 0;
  }

  // `at` is the clock in which the access begins, after any wait for DMA. Its offset must fit.
  void access(AccessKind kind, Width width, Space space, Address address, std::uint16_t value,
              Cycle at) {
    *access_++ = Access(kind, width, space, address, value, 0).later_by(at - step_start_);
  }
  [[nodiscard]] Cycle offset_in_step(Cycle at) const { return at - step_start_; }
  // Makes the offset of an access at this time fit, as Access::max_offset says.
  void limit_offset(Cycle at) { step_start_ = std::max(step_start_, at - Access::max_offset); }
  // Follows the access of each AccessKind::Write. Returns whether it is watched.
  bool note_write(Width width, Address address, std::uint16_t value) {
    if (watched_ - address > static_cast<unsigned>(width)) [[likely]]
      return false;
    watched_value_ = value;
    return true;
  }

  // Both come before the access that waits.
  void stall(std::uint32_t clocks) {
    step_->stall += clocks;
    note_wait(clocks, true);
  }
  void note_wait(std::uint32_t clocks, bool is_stall) {
    recent_waits_[wait_count_ % recent_waits_.size()] = {
        access_, {static_cast<std::uint16_t>(clocks), is_stall}};
    wait_count_ += clocks != 0 ? 1 : 0;
  }

  template <std::size_t Count>
  void end_step(StepKind kind, std::uint32_t code,
                const std::array<std::uint32_t, Count>& registers) {
    Step& step = *step_++;
    step.code = code;
    const std::uint32_t end = access_ - frame_.accesses.data();
    step.first_access = first_access_;
    step.access_count = end - std::exchange(first_access_, end);
    step.kind = kind;
    claim_ahead<Count>(step_, access_, registers_);
    std::uint32_t* const row = std::exchange(registers_, registers_ + Count);
    if constexpr (sizeof registers > 32) {
      std::memcpy(row, registers.data(), sizeof registers);
    } else {
      // Word by word, or a row that was only just put together would have to go through memory.
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Count; ++i) row[i] = registers[i];
    }
  }

  // What has been logged since open(), between two steps.
  [[nodiscard]] std::span<const Step> steps() const { return {frame_.steps.data(), step_}; }
  [[nodiscard]] std::span<const Access> accesses_from(const Step& step) const {
    return {frame_.accesses.data() + step.first_access, access_};
  }
  [[nodiscard]] Registers before(std::size_t step) const { return frame_.before(step); }
  // With the index of each one's access. No more accesses than a Repeat has may follow the step.
  template <class Visit>
  void for_each_wait_from(const Step& step, Visit visit) const {
    const auto at = [&](std::size_t n) { return recent_waits_[n % recent_waits_.size()]; };
    const Access* const all = frame_.accesses.data();
    std::size_t first = wait_count_;
    while (first > 0 && at(first - 1).access >= all + step.first_access) --first;
    for (; first < wait_count_; ++first) visit(at(first).access - all, at(first).wait);
  }

  // Chips append to the frame's tables directly, in any order, with times from offset_of().
  [[nodiscard]] Frame& frame() { return frame_; }
  [[nodiscard]] std::uint32_t offset_of(Cycle at) const { return at - frame_.timing.origin; }

  void note_sound(Cycle at, Address stream, std::uint32_t value) {
    sound_.push_back({offset_of(std::max(at, frame_.timing.origin)), stream, value});
  }
  // Of the frame that close() last gave. A keyframe does not hold what Paula was given before it,
  // so this is right only in a run from the entry.
  [[nodiscard]] const std::vector<SoundChange>& closed_sound() const { return closed_sound_; }

  void watch_writes_to(Address address) {
    watched_ = address;
    watched_value_.reset();
  }
  [[nodiscard]] const std::optional<std::uint16_t>& watched_value() const { return watched_value_; }

 private:
  struct LoggedWait {
    const Access* access;
    Wait wait;
  };

  Step* step_ = nullptr;
  Access* access_ = nullptr;
  std::uint32_t first_access_ = 0;  // of this step
  std::uint32_t* registers_ = nullptr;
  Cycle step_start_ = 0;
  Address watched_ = no_address;
  std::optional<std::uint16_t> watched_value_;
  std::size_t wait_count_ = 0;  // in this frame
  std::array<LoggedWait, 2 * Repeat::most_accesses> recent_waits_{};
  bool keeps_repeats_ = false;
  Frame frame_;
  std::vector<SoundChange> sound_;
  std::vector<SoundChange> closed_sound_;
};

}  // namespace latchtrace
