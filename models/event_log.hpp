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

  void open(FrameTiming timing, Registers registers) {
    frame_.timing = timing;
    frame_.register_count = registers.size();
    frame_.steps.resize(Frame::max_steps);
    frame_.accesses.resize(Frame::max_accesses);
    frame_.registers.resize((Frame::max_steps + 1) * registers.size());
    std::apply([](auto&... table) { (table.clear(), ...); }, frame_.tables());
    sound_.clear();
    step_ = frame_.steps.data();
    access_ = frame_.accesses.data();
    first_access_ = 0;
    registers_ = std::ranges::copy(registers, frame_.registers.data()).out;
  }

  // Swaps the frame into `out`. Nothing may be logged until open() is called again.
  void close(Cycle now, Frame& out) {
    frame_.end_offset = offset_of(now);
    frame_.steps.resize(step_ - frame_.steps.data());
    frame_.accesses.resize(access_ - frame_.accesses.data());
    frame_.registers.resize(registers_ - frame_.registers.data());
    std::apply([](auto&... table) { (sort_by_time(table), ...); }, frame_.tables());
    std::swap(frame_, out);
    sort_by_time(sound_);
    std::swap(sound_, closed_sound_);
  }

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

  void stall(std::uint32_t clocks) { step_->stall += clocks; }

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

  // Appends whole steps, whose offsets count from `now` and whose accesses from the first of these.
  template <std::size_t Count>
  void repeat_steps(Cycle now, std::span<const Step> steps, std::span<const Access> accesses,
                    const std::array<std::uint32_t, Count>* rows) {
    const std::uint32_t offset = offset_of(now);
    const std::uint32_t first_access = first_access_;
    Step* step = step_;
    std::uint32_t* registers = registers_;
    Access* access = access_;
    for (const Step each : steps) {
      claim_ahead<Count>(step, access, registers);
      *step = each;
      step->offset = each.offset + offset;
      step++->first_access = each.first_access + first_access;
      std::memcpy(std::exchange(registers, registers + Count), rows++, sizeof *rows);
    }
    for (const Access each : accesses) *access++ = each;
    step_ = step;
    registers_ = registers;
    access_ = access;
    first_access_ += accesses.size();
  }

  // Makes an access wait for DMA after all. It and its step are counted back from the log's end.
  void put_off(std::size_t steps_back, std::size_t accesses_back, std::uint32_t clocks) {
    Step& step = *(step_ - steps_back);
    step.stall += clocks;
    const Access* const end = frame_.accesses.data() + step.first_access + step.access_count;
    for (Access* access = access_ - accesses_back; access != end; ++access) {
      *access = access->later_by(clocks);
    }
    for (Step* later = &step + 1; later != step_; ++later) later->offset += clocks;
  }

  // What has been logged since open(), between two steps.
  [[nodiscard]] std::span<const Step> steps() const { return {frame_.steps.data(), step_}; }
  [[nodiscard]] std::span<const Access> accesses_from(const Step& step) const {
    return {frame_.accesses.data() + step.first_access, access_};
  }
  [[nodiscard]] Registers before(std::size_t step) const { return frame_.before(step); }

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
  template <class Row>
  static void sort_by_time(std::vector<Row>& table) {
    if (!std::ranges::is_sorted(table, {}, &Row::offset)) {
      std::ranges::stable_sort(table, {}, &Row::offset);
    }
  }

  Step* step_ = nullptr;
  Access* access_ = nullptr;
  std::uint32_t first_access_ = 0;  // of this step
  std::uint32_t* registers_ = nullptr;
  Cycle step_start_ = 0;
  Address watched_ = no_address;
  std::optional<std::uint16_t> watched_value_;
  Frame frame_;
  std::vector<SoundChange> sound_;
  std::vector<SoundChange> closed_sound_;
};

}  // namespace latchtrace
