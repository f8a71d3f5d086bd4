#pragma once

#include "models/a500/agnus/bitplane_dma.hpp"
#include "models/a500/agnus/sprite_dma.hpp"

namespace latchtrace::a500 {

// The path from chip RAM to pixels. Its slots are planned when a line begins. The work is done when
// the line ends, or sooner if a register or memory that it depends on is touched.
class Video {
 public:
  Video(ChipBus& bus, const BeamCounter& beam);

  void begin_line();
  void end_line();
  // Does all that comes before `slot`, which lies in the current line.
  void catch_up(Slot slot);

  void write_agnus(Register target, std::uint16_t value, Slot now);
  void write_denise(Register target, std::uint16_t value, Slot now);
  void enable_bitplanes(bool enabled, Slot now);
  void enable_sprites(bool enabled, Slot now);

  void flush_log();
  [[nodiscard]] Denise& denise() { return denise_; }
  [[nodiscard]] const BitplaneDma& bitplanes() const { return bitplanes_; }
  [[nodiscard]] const SpriteDma& sprites() const { return sprites_; }
  void transfer(StateArchive& archive);

 private:
  void fetch_before(int column);
  void claim_slots(int from);

  ChipBus& bus_;
  const BeamCounter& beam_;
  Denise denise_;
  BitplaneDma bitplanes_;
  SpriteDma sprites_;
};

}  // namespace latchtrace::a500
