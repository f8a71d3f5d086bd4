#pragma once

#include "models/c64/vic/interrupts.hpp"
#include "models/c64/vic/sprite_output.hpp"

namespace latchtrace::c64 {

// Pixels of one line during which nothing was written, and what the chip shows in them.
struct PixelRun {
  const Line& line;
  Span pixels;
  std::span<const Strip> strips;
  const GraphicsFetches& fetches;
};

// $D01E and $D01F.
class Collisions {
 public:
  Collisions(const Revision& revision, VicInterrupts& interrupts, EventLog& log)
      : revision_(revision), interrupts_(interrupts), log_(log) {}

  // `graphics` stands at the start of the run.
  void detect(const PixelRun& run, const GraphicsPipeline& graphics);

  std::uint8_t read_sprites(Cycle now) { return sprites_.read(now); }
  std::uint8_t read_foreground(Cycle now);
  [[nodiscard]] std::uint8_t sprites() const { return sprites_.bits; }
  [[nodiscard]] std::uint8_t foreground() const { return foreground_.bits; }
  // Whether a collision now would pull IRQ low.
  [[nodiscard]] bool can_interrupt() const {
    return can_interrupt(sprites_) || can_interrupt(foreground_);
  }

  void transfer(StateArchive& archive);

 private:
  struct Latch {
    Address address;
    VicInterrupts::Source source;
    std::uint32_t playfield;  // what the sprites meet, in LatchSet::objects
    std::uint8_t bits = 0;
    Cycle deaf_until = 0;

    // The clearing lasts through the next cycle, whose collisions are lost.
    std::uint8_t read(Cycle now) {
      deaf_until = now + 2;
      return std::exchange(bits, 0);
    }
    [[nodiscard]] PixelMask heard_of(const Strip& strip, Line line) const;
  };

  // The first pixel at which each sprite collides.
  class FirstHits;

  [[nodiscard]] bool can_interrupt(const Latch& latch) const {
    return latch.bits == 0 && interrupts_.would_interrupt(latch.source);
  }
  void detect_sprites(const PixelRun& run);
  void detect_foreground(const PixelRun& run, const GraphicsPipeline& graphics);
  void set(Latch& latch, const PixelRun& run, FirstHits& hits);

  const Revision& revision_;
  VicInterrupts& interrupts_;
  EventLog& log_;
  Latch sprites_{0xd01e, VicInterrupts::Sprites, 0};
  Latch foreground_{0xd01f, VicInterrupts::Foreground, LatchSet::playfield1};
  // Since $D01F was read: sprites that crossed a stand-in glyph, and those that hit anything else.
  std::uint8_t doubtful_ = 0;
  std::uint8_t certain_ = 0;
};

}  // namespace latchtrace::c64
