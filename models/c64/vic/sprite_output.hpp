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
  // The strips come in the order of their sprites, and last until the next call.
  std::span<const Strip> run(Span pixels, const SpriteLoads& loads);

  // None of `sprites` shows a pixel in this line from `from` until the one returned.
  [[nodiscard]] int next_possible_pixel(std::uint8_t sprites, int from) const;
  [[nodiscard]] std::uint8_t in_use() const { return armed_ | loaded_; }
  [[nodiscard]] std::uint8_t behind_foreground() const { return behind_; }

  [[nodiscard]] bool follows(const VicRegisters& registers) const;
  // Takes over what reaches it of a write just before pixel 0..7 of the cycle after.
  void settle(const VicRegisters& registers, int pixel);
  // New positions count from the end of that cycle.
  void take_positions(const VicRegisters& registers);

  void transfer(StateArchive& archive);

 private:
  // Around its slot a sprite first repeats its last pixel, then is stopped and loaded.
  enum class Phase : std::uint8_t { Free, Frozen, Loading };
  enum class Ending : std::uint8_t { Nothing, Load, Arm };
  struct Stage {
    int end;
    Phase phase;
    Ending ending;
  };
  static constexpr std::size_t stages_per_line = 5;
  using Stages = std::array<Stage, stages_per_line>;

  struct Sprite {
    ShiftRegister bits;
    std::uint16_t start_pixel = Revision::pixel_of_x0;
    bool shifting = false;
    bool repeats_pixel = false;  // the next is the second half of an expanded one

    void transfer(StateArchive& archive) { archive(bits, start_pixel, shifting, repeats_pixel); }
  };

  static Stages stages_of(const Revision& revision, int sprite);
  void run_sprite(int number, Span pixels, const SpriteLoads& loads);
  void end_stage(int number, Ending ending, const SpriteLoads& loads);
  [[nodiscard]] int next_start(const Sprite& sprite, int from) const;
  void shift(int number, Span pixels);
  void load(int number, std::uint32_t bits);
  void emit(int number, int first, const Pixels& pixels);

  const Revision& revision_;
  std::array<Stages, sprite_count> stages_{};
  std::array<Sprite, sprite_count> sprites_{};
  std::uint8_t armed_ = 0;   // to start at their X positions
  std::uint8_t loaded_ = 0;  // with pixels still to show
  std::uint8_t behind_ = 0;
  std::uint8_t expanded_ = 0;
  std::uint8_t multicolour_ = 0;
  std::array<Strip, sprite_count * stages_per_line> strips_{};
  std::size_t strip_count_ = 0;
};

}  // namespace latchtrace::c64
