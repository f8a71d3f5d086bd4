#pragma once

#include <cstring>

#include "schemas/codec/beam_clock.hpp"
#include "schemas/codec/shape.hpp"

namespace latchtrace::codec {

// How a step's timing differs from its shape's. The numbers wrap, so they can be negative.
struct Delays {
  std::array<std::uint32_t, Step::max_accesses> before_access;
  std::uint32_t tail = 0;
  std::uint32_t stall = 0;
};

// Predicts how long accesses wait for the bus. Video DMA recurs where the beam met it in an earlier
// frame. While the Blitter runs, a wait follows from the column and the last few waits instead.
template <Cpu cpu>
class BusWaits {
  static constexpr unsigned column_shift = Slots{cpu}.column_shift();

 public:
  explicit BusWaits(const Machine& machine) : beam_(machine, {}) {}

  void forget() {
    by_position_.fill(0);
    by_history_.fill(0);
    by_e_clock_ = {};
  }

  // The frame's blits must stay in place until the next call.
  void begin_frame(const Machine& machine, const Frame& frame) {
    beam_ = {machine, frame.timing};
    origin_ = frame.timing.origin;
    blits_end_ = frame.blits.data() + frame.blits.size();
    progress_ = {.blit = frame.blits.data()};
    pass_blits(0);
  }

  // If so, predict() would give no delay and may be skipped.
  [[nodiscard]] bool is_quiet(const Shape& shape, std::uint32_t offset) const {
    if (std::uint64_t{offset} + shape.last_due >= progress_.blit_start) return false;
    DueColumns cells;
    std::memcpy(&cells, &by_position_[(offset >> column_shift) % positions], sizeof cells);
    return ((cells[0] & shape.due_columns[0]) | (cells[1] & shape.due_columns[1])) == 0;
  }

  // Calls take(index, wait) for each access, and gives the stall.
  template <class Take>
  [[gnu::always_inline]] std::uint32_t predict(const Shape& shape, std::uint32_t offset,
                                               Take take) {
    std::uint32_t stall = 0;
    walk(shape, offset,
         [&](std::size_t i, Waits waits, const std::uint8_t* cell, bool /*is_position*/) {
           const std::uint32_t wait = waits != Waits::Never ? *cell : 0;
           if (waits == Waits::ForDma) stall += wait;
           take(i, wait);
           return wait;
         });
    return stall;
  }

  // Whether predict() would give the step's true timing. Going by the true waits, no access has to
  // wait for the cell of the one before it.
  [[gnu::always_inline]] bool foresees(const Shape& shape, const Step& step, const Access* accesses,
                                       std::uint32_t length) {
    const Access* const on_time = shape.accesses.data();
    std::uint32_t errors = 0;
    std::uint32_t total = 0;
    std::uint32_t stall = 0;
    walk(shape, step.offset,
         [&](std::size_t i, Waits waits, const std::uint8_t* cell, bool /*is_position*/) {
           const std::uint32_t wait = accesses[i].offset() - on_time[i].offset() - total;
           errors |= wait ^ (waits != Waits::Never ? *cell : 0);
           if (waits == Waits::ForDma) stall += wait;
           total += wait;
           return wait;
         });
    return errors == 0 && stall == step.stall && length == shape.length + total;
  }

  struct Progress {
    const Blit* blit = nullptr;  // the first that has not ended
    std::uint32_t blit_start = 0;
    std::uint32_t blit_end = 0;
    std::uint32_t blit_kind = 0;  // its channels and modes
    std::uint32_t history = 0;  // the last intervals between accesses during blits
    std::uint32_t last_access = 0;
  };
  [[nodiscard]] Progress progress() const { return progress_; }

  // `from` is the progress before the step.
  void learn(const Shape& shape, std::uint32_t offset, const Delays& delays, Progress from) {
    progress_ = from;
    walk(shape, offset, [&](std::size_t i, Waits waits, std::uint8_t* cell, bool is_position) {
      const std::uint32_t wait = delays.before_access[i];
      // A multiplication's own time, say, is no lesson about the bus.
      const bool is_lesson = wait <= delays.stall || waits == Waits::ForEClock;
      if (waits == Waits::Never || !is_lesson || wait > longest_wait) return wait;
      if (is_position) learn_position(cell, wait);
      *cell = wait;
      return wait;
    });
  }

 private:
  static constexpr std::uint32_t positions = 1U << 17U;  // more than the columns of any frame
  static constexpr unsigned history_bits = 16;
  static constexpr std::uint32_t longest_wait = 255;

  // visit(index, what it waits for, the access's cell or null, whether that is a position's) gives
  // each wait.
  template <class Visit>
  [[gnu::always_inline]] void walk(const Shape& shape, std::uint32_t offset, Visit visit) {
    const Due* const dues = shape.dues.data();
    for (std::size_t i = 0, count = shape.dues.size(); i < count; ++i) {
      const std::uint32_t due = offset + dues[i].offset;
      if (dues[i].waits != Waits::ForDma) [[unlikely]] {
        offset += dues[i].waits == Waits::Never ? visit(i, Waits::Never, nullptr, false)
                                                : visit(i, Waits::ForEClock, by_e_clock(due), false);
      } else if (!is_during_blit(due)) [[likely]] {
        offset += visit(i, Waits::ForDma, &by_position_[(due >> column_shift) % positions], true);
      } else {
        const std::uint32_t wait = visit(i, Waits::ForDma, by_history(due), false);
        const std::uint32_t interval = (due + wait - progress_.last_access) >> 1U;
        progress_.history = progress_.history << 5U | (interval & 31U);
        progress_.last_access = due + wait;
        offset += wait;
      }
    }
  }

  [[gnu::always_inline]] bool is_during_blit(std::uint32_t offset) {
    return offset >= progress_.blit_start && (offset < progress_.blit_end || pass_blits(offset));
  }

  // Moves on to the first blit that has not ended, and says whether it has begun.
  [[gnu::always_inline]] bool pass_blits(std::uint32_t offset) {
    constexpr std::uint32_t channels_and_modes = 0x0f000019;
    const Blit*& blit = progress_.blit;
    while (blit != blits_end_ && blit->offset <= offset) ++blit;
    if (blit == blits_end_) {
      progress_.blit_start = ~0U;
      return false;
    }
    progress_.blit_start = blit->offset - std::min(blit->offset, blit->duration);
    progress_.blit_end = blit->offset;
    progress_.blit_kind = blit->control & channels_and_modes;
    return offset >= progress_.blit_start;
  }

  std::uint8_t* by_e_clock(std::uint32_t due) {
    return &by_e_clock_[(static_cast<std::uint64_t>(origin_) + due) % by_e_clock_.size()];
  }

  [[gnu::always_inline]] std::uint8_t* by_history(std::uint32_t due) {
    const std::uint32_t recent =
        (progress_.history & 0xfffffU) << 8U | ((due - progress_.last_access) & 31U);
    const std::uint64_t context =
        std::uint64_t{recent} << 32U | progress_.blit_kind | beam_.at(due).column << 8U;
    return &by_history_[(context * 0x9e3779b97f4a7c15U) >> (64 - history_bits)];
  }

  // The bus is taken for the whole of a wait, and free at its end.
  static void learn_position(std::uint8_t* cell, std::uint32_t wait) {
    std::fill_n(cell, *cell >> column_shift, 0);
    for (std::uint32_t left = wait >> column_shift; left > 0; --left)
      *cell++ = left << column_shift;
    *cell = 0;
  }

  Progress progress_;
  const Blit* blits_end_ = nullptr;
  BeamClock beam_;
  Cycle origin_ = 0;
  std::array<std::uint8_t, 10> by_e_clock_{};
  std::array<std::uint8_t, positions + longest_wait + 1> by_position_{};
  std::array<std::uint8_t, 1U << history_bits> by_history_{};
};

}  // namespace latchtrace::codec
