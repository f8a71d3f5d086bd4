#pragma once

#include <span>

#include "models/c64/vic/sprite_dma.hpp"

namespace latchtrace::c64 {

// Pixels that one sprite puts out, from pixel `first` of the line on.
struct Strip {
  int sprite;
  int first;
  Pixels pixels;
};

// The horizontal half of the sprites: their X comparators and shift registers.
class SpriteOutput {
 public:
  explicit SpriteOutput(const Revision& revision);

  // Whether run() has work even without DMA.
  [[nodiscard]] bool busy() const { return (armed_ | loaded_) != 0; }
  // Strips that overlap come in the order of their sprites. They last until the next call.
  std::span<const Strip> run(Span pixels, const SpriteLoads& loads);

  // None of `sprites` shows a pixel in this line from `from` until the one returned.
  [[nodiscard]] int next_possible_pixel(std::uint8_t sprites, int from) const;
  [[nodiscard]] std::uint8_t in_use() const { return armed_ | loaded_; }
  [[nodiscard]] std::uint8_t behind_foreground() const { return behind_; }

  [[nodiscard]] bool follows(const VicRegisters& registers) const;
  // Takes over what reaches it of a write just before pixel 0..7 of the cycle after.
  void settle(const VicRegisters& registers, int pixel);
  // A new position counts from the end of that cycle.
  void take_position(const VicRegisters& registers, int number);

  void transfer(StateArchive& archive);

 private:
  struct Sprite {
    ShiftRegister bits;
    bool shifting = false;
    bool repeats_pixel = false;  // the next is the second half of an expanded one

    void transfer(StateArchive& archive) { archive(bits, shifting, repeats_pixel); }
  };

  // The pixels at which a sprite's X position comes, unless its slot is in the way.
  struct Starts {
    std::uint16_t first = no_pixel;
    std::uint16_t again = no_pixel;

    [[nodiscard]] int next(int from) const {
      if (first >= from) return first;
      return again >= from ? again : no_pixel;
    }
  };

  // Each sprite can show a moving and a frozen strip on either side of its slot, and in two parts.
  static constexpr std::size_t max_strips = 6 * sprite_count;

  void run_sprites(Span pixels, const SpriteLoads& loads);
  void arm(const SpriteLoads& loads);
  void play(int number, Span pixels, int next_load);
  void shift(int number, Span pixels);
  void load(int number, std::uint32_t bits);
  void emit(int number, int first, const Pixels& pixels);
  [[nodiscard]] bool slot_covers(int number, int pixel) const;

  const Revision& revision_;
  std::array<int, sprite_count> load_pixels_{};
  std::array<Starts, sprite_count> starts_{};
  std::array<Sprite, sprite_count> sprites_{};
  std::uint8_t armed_ = 0;   // to start at their X positions
  std::uint8_t loaded_ = 0;  // with pixels still to show
  std::uint8_t behind_ = 0;
  std::uint8_t expanded_ = 0;
  std::uint8_t multicolour_ = 0;
  std::array<Strip, max_strips> strips_{};
  std::size_t strip_count_ = 0;
};

}  // namespace latchtrace::c64
