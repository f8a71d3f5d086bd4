#pragma once

#include <cstring>

#include "schemas/codec/beam_clock.hpp"
#include "schemas/codec/shape.hpp"
#include "schemas/frame.hpp"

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
  // The intervals between the last accesses during blits.
  struct Rhythm {
    std::uint64_t history = 0;
    std::uint32_t last_access = 0;

    void add(std::uint32_t access) {
      history = history << 5U | (((access - last_access) >> 1U) & 31U);
      last_access = access;
    }
  };

  struct BlitPosition {
    const Blit* blit = nullptr;  // the first that has not ended
    std::uint32_t blit_start = 0;
    std::uint32_t blit_end = 0;
    std::uint32_t blit_kind = 0;  // its channels and modes
    Rhythm rhythm;
  };

  explicit BusWaits(const Machine& machine) : beam_(machine, {}) {}

  void forget() {
    by_position_.fill(0);
    by_history_.fill(0);
    by_e_clock_.fill(0);
  }

  // The frame's blits must stay in place until the next call.
  void begin_frame(const Machine& machine, const Frame& frame) {
    beam_ = {machine, frame.timing};
    origin_ = frame.timing.origin;
    blits_end_ = frame.blits.data() + frame.blits.size();
    blit_position_ = {.blit = frame.blits.data()};
    pass_blits(0);
  }

  [[nodiscard]] const BlitPosition& blit_position() const { return blit_position_; }

  // If so, predict() would give no delay and may be skipped.
  [[nodiscard]] bool is_quiet(const Shape& shape, std::uint32_t offset) const {
    if (offset + shape.last_due >= blit_position_.blit_start) return false;
    DueColumns cells;
    std::memcpy(&cells, &by_position_[(offset >> column_shift) % positions], sizeof cells);
    return ((cells[0] & shape.due_columns[0]) | (cells[1] & shape.due_columns[1])) == 0;
  }

  // Gives the step its stall, and its accesses their times. Returns the clocks that it gained.
  [[gnu::always_inline]] std::uint32_t predict(const Shape& shape, Step& step, Access* accesses) {
    const Predicting done = walk(shape, step.offset, Predicting{shape.accesses.data(), accesses});
    step.stall = done.total - done.for_e_clock;
    if (shape.latest + done.total > Access::max_offset) malformed("an access comes too late");
    return done.total;
  }

  // Whether predict() would give the step's true timing.
  [[gnu::always_inline]] bool foresees(const Shape& shape, const Step& step, const Access* accesses,
                                       std::uint32_t length) {
    const Checking done = walk(shape, step.offset, Checking{shape.accesses.data(), accesses});
    return done.errors == 0 && done.total - done.for_e_clock == step.stall &&
           length == shape.length + done.total;
  }

  // `from` is the position before the step.
  void learn(const Shape& shape, std::uint32_t offset, const Delays& delays,
             const BlitPosition& from) {
    blit_position_ = from;
    walk(shape, offset, Learning{delays});
  }

 private:
  static constexpr std::uint32_t positions = 1U << 17U;  // more than the columns of any frame
  static constexpr unsigned history_bits = 16;
  static constexpr std::uint32_t longest_wait = 255;

  enum class Table : std::uint8_t { None, EClock, Position, History };

  // A walk shows a visitor each access's cell, and goes on by the wait that the visitor gives.
  struct Predicting {
    const Access* on_time;
    Access* accesses;
    std::uint32_t total = 0;
    std::uint32_t for_e_clock = 0;

    std::uint32_t operator()(std::size_t i, Table table, const std::uint8_t* cell) {
      const std::uint32_t wait = table != Table::None ? *cell : 0;
      if (table == Table::EClock) for_e_clock += wait;
      total += wait;
      accesses[i] = on_time[i].later_by(total);
      return wait;
    }
  };

  // It goes by the true waits, so that no lookup has to wait for the one before.
  struct Checking {
    const Access* on_time;
    const Access* accesses;
    std::uint32_t total = 0;
    std::uint32_t for_e_clock = 0;
    std::uint32_t errors = 0;

    std::uint32_t operator()(std::size_t i, Table table, const std::uint8_t* cell) {
      const std::uint32_t wait = accesses[i].offset() - on_time[i].offset() - total;
      if (table == Table::EClock) for_e_clock += wait;
      errors |= wait ^ (table != Table::None ? *cell : 0);
      total += wait;
      return wait;
    }
  };

  struct Learning {
    const Delays& delays;

    std::uint32_t operator()(std::size_t i, Table table, std::uint8_t* cell) const {
      const std::uint32_t wait = delays.before_access[i];
      // A multiplication's own time, say, says nothing about the bus.
      const bool is_bus_wait = wait <= delays.stall || table == Table::EClock;
      if (table == Table::None || !is_bus_wait || wait > longest_wait) return wait;
      if (table == Table::Position) learn_position(cell, wait);
      *cell = wait;
      return wait;
    }
  };

  template <class Visitor>
  [[gnu::always_inline]] Visitor walk(const Shape& shape, std::uint32_t start, Visitor visit) {
    const Due* const dues = shape.dues.data();
    for (std::size_t i = 0, count = shape.dues.size(); i < count; ++i) {
      const std::uint32_t due = start + dues[i].offset;
      if (dues[i].waits == Waits::Never) {
        start += visit(i, Table::None, nullptr);
      } else if (dues[i].waits == Waits::ForEClock) {
        start += visit(i, Table::EClock, by_e_clock(due));
      } else if (due < blit_position_.blit_start ||
                 (due >= blit_position_.blit_end && !pass_blits(due))) {
        start += visit(i, Table::Position, by_position(due));
      } else {
        std::uint8_t* const cell = by_history(blit_position_.rhythm, due, beam_.at(due).column);
        const std::uint32_t wait = visit(i, Table::History, cell);
        blit_position_.rhythm.add(due + wait);
        start += wait;
      }
    }
    return visit;
  }

  // Moves on to the first blit that has not ended, and says whether it has begun.
  bool pass_blits(std::uint32_t offset) {
    constexpr std::uint32_t channels_and_modes = 0x0f000019;
    const Blit*& blit = blit_position_.blit;
    while (blit != blits_end_ && blit->offset <= offset) ++blit;
    if (blit == blits_end_) {
      blit_position_.blit_start = ~0U;
      return false;
    }
    blit_position_.blit_start = blit->offset - std::min(blit->offset, blit->duration);
    blit_position_.blit_end = blit->offset;
    blit_position_.blit_kind = blit->control & channels_and_modes;
    return offset >= blit_position_.blit_start;
  }

  std::uint8_t* by_e_clock(std::uint32_t due) {
    return &by_e_clock_[(static_cast<std::uint64_t>(origin_) + due) % by_e_clock_.size()];
  }

  std::uint8_t* by_position(std::uint32_t due) {
    return &by_position_[(due >> column_shift) % positions];
  }

  [[gnu::always_inline]] std::uint8_t* by_history(Rhythm rhythm, std::uint32_t due,
                                                  std::uint32_t column) {
    const std::uint64_t recent =
        (rhythm.history & 0xfffffU) << 8U | ((due - rhythm.last_access) & 31U);
    const std::uint64_t context = recent << 32U | blit_position_.blit_kind | column << 8U;
    return &by_history_[(context * 0x9e3779b97f4a7c15U) >> (64 - history_bits)];
  }

  // The bus is taken for the whole of a wait, and free at its end.
  static void learn_position(std::uint8_t* cell, std::uint32_t wait) {
    std::fill_n(cell, *cell >> column_shift, 0);
    for (std::uint32_t left = wait >> column_shift; left > 0; --left)
      *cell++ = left << column_shift;
    *cell = 0;
  }

  BlitPosition blit_position_;
  const Blit* blits_end_ = nullptr;
  BeamClock beam_;
  Cycle origin_ = 0;
  std::array<std::uint8_t, 10> by_e_clock_{};
  std::array<std::uint8_t, positions + longest_wait + 1> by_position_{};
  std::array<std::uint8_t, 1U << history_bits> by_history_{};
};

}  // namespace latchtrace::codec
