#pragma once

#include <array>

#include "models/a500/agnus/beam.hpp"
#include "models/a500/registers.hpp"

namespace latchtrace::a500 {

class Copper {
 public:
  struct Move {
    Register target = reg::NoOp;
    std::uint16_t value = 0;
  };

  Copper(ChipBus& bus, const BeamCounter& beam) : bus_(bus), beam_(beam) {}

  // A waiting Copper looks no further than the end of the line.
  [[nodiscard]] Slot due() const { return due_; }
  // Uses the slot that is due, if it is free.
  Move step(bool blitter_running);

  // Something that it may be waiting for has changed.
  void wake(Slot now);
  void blitter_finished(Slot last);
  void enable(bool enabled, Slot now);
  void begin_frame(Slot now);
  void jump(unsigned list, Slot now);
  void write_location(Register target, std::uint16_t value);
  void write_copcon(std::uint16_t value) { may_use_blitter_ = (value & 2U) != 0; }

  [[nodiscard]] Address pc() const { return bus_.wrap(pc_); }
  void transfer(StateArchive& archive);

 private:
  enum class Phase : std::uint8_t {
    Stopped,
    NewFrame,  // a fetch whose word is dropped
    Parked,    // at the start of the first list, since a frame began without its DMA
    FirstWord,
    SecondWord,
    Pause,  // between a WAIT or SKIP and its comparison
    Compare,
    JumpFetch,  // after its own write to COPJMP
    JumpPause,
  };

  [[nodiscard]] int last_column() const { return (beam_.line_length() & ~1) - 2; }
  bool can_use(Slot slot);
  std::uint16_t fetch(Slot slot);
  Move decode(Slot slot);
  void compare(Slot slot, bool blitter_running);
  [[nodiscard]] bool has_reached(int column) const;
  [[nodiscard]] Slot first_match(Slot from) const;

  ChipBus& bus_;
  const BeamCounter& beam_;

  Slot due_ = never;
  Slot late_turn_ = never;
  std::array<Address, 2> locations_{};
  Address pc_ = 0;
  std::uint16_t first_word_ = 0;
  std::uint16_t second_word_ = 0;
  std::uint8_t list_ = 0;
  Phase phase_ = Phase::Stopped;
  bool enabled_ = false;
  bool may_use_blitter_ = false;
  bool skips_ = false;
};

}  // namespace latchtrace::a500
