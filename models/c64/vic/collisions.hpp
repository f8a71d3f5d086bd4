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

  // Whether a stand-in glyph decides bit 1 of $D019.
  [[nodiscard]] bool flag_is_guessed() const { return flag_is_guessed_; }
  void note_flag_cleared();
  void refuse_guessed_interrupt() const;

  void transfer(StateArchive& archive);

 private:
  struct Latch {
    Address address;
    VicInterrupts::Source source;
    std::uint32_t playfield;  // what the sprites meet, in LatchSet::objects
    int deaf_pixels;          // after the cycle of a read, while the clearing lasts
    std::uint8_t bits = 0;
    Cycle deaf_until = 0;  // in pixels

    std::uint8_t read(Cycle now) {
      deaf_until = (now + 1) * pixels_per_column + deaf_pixels;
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
  void judge_flag();
  void set(Latch& latch, const PixelRun& run, FirstHits& hits);

  const Revision& revision_;
  VicInterrupts& interrupts_;
  EventLog& log_;
  // The 12 pixels are those of VICE's test spritevssprite on hardware. x64sc loses 8 in both.
  Latch sprites_{0xd01e, VicInterrupts::Sprites, 0, 12};
  Latch foreground_{0xd01f, VicInterrupts::Foreground, LatchSet::playfield1, 8};
  // Since $D01F was read: sprites that crossed a stand-in glyph, and those that hit anything else.
  std::uint8_t doubtful_ = 0;
  std::uint8_t certain_ = 0;
  bool flag_is_guessed_ = false;
  bool cleared_in_doubt_ = false;  // the flag, while it was not known whether $D01F is empty
};

}  // namespace latchtrace::c64
