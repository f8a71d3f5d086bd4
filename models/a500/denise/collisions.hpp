#pragma once

#include "models/a500/agnus/beam.hpp"
#include "models/a500/denise/pixel_line.hpp"

namespace latchtrace::a500 {

// What lies behind the sprites.
enum class Backdrop : std::uint8_t { Border, SinglePlayfield, DualPlayfield };

// CLXDAT and CLXCON.
class Collisions {
 public:
  Collisions(ChipBus& bus, const BeamCounter& beam) : bus_(bus), beam_(beam) {}

  void write_control(std::uint16_t value);
  [[nodiscard]] std::uint16_t peek() const { return latch_ | unused_bit; }
  void clear() { latch_ = missed_ = 0; }

  // Whether the playfields can set another bit in a line that has these sprites.
  [[nodiscard]] bool needs_planes(std::uint8_t sprites) const;
  // Looks at the pixels from `from` up to `end`, all on one side of the window's edges.
  void scan(const PixelLine& line, int from, int end, Backdrop backdrop);

  // Adds what is at each of those pixels, as LatchSet::objects has it.
  void list_objects(const PixelLine& line, int from, int end, Backdrop backdrop,
                    std::span<std::uint16_t, BitRow::width> objects) const;

  void transfer(StateArchive& archive) { archive(control_, latch_, missed_, taking_part_); }

 private:
  static constexpr std::uint16_t unused_bit = 0x8000;
  static constexpr std::uint8_t even_sprites = 0x55;
  static constexpr int bit_count = 15;

  // The pixels of a block at which the odd and the even planes have the values that CLXCON asks
  // for.
  struct Matches {
    std::uint64_t odd;
    std::uint64_t even;
  };
  // Where in a block each bit of CLXDAT is met, for those bits that `met` has.
  struct Hits {
    std::array<std::uint64_t, bit_count> pixels;
    std::uint16_t met = 0;
  };
  struct Block {
    const PixelLine& line;
    int index;
    std::uint64_t span;
    Matches with_sprites{};
    std::uint64_t with_each_other = 0;
  };

  [[nodiscard]] std::uint16_t open_bits(std::uint8_t sprites) const;
  [[nodiscard]] Matches match(const PixelLine::Planes& planes, int block) const;
  [[nodiscard]] Matches match_for_sprites(const PixelLine& line, int block,
                                          Backdrop backdrop) const;
  void scan_block(Block block, Backdrop backdrop);
  static Hits find_hits(const Block& block, std::uint8_t sprites, std::uint16_t wanted);
  static std::uint16_t objects_at(const Block& block, std::uint64_t pixel);
  void log(const Block& block, const Hits& hits, Register target);

  ChipBus& bus_;
  const BeamCounter& beam_;
  std::uint16_t control_ = 0;
  std::uint16_t latch_ = 0;
  std::uint16_t missed_ = 0;  // bits that an odd sprite would have set, had CLXCON let it
  std::uint8_t taking_part_ = even_sprites;
};

}  // namespace latchtrace::a500
