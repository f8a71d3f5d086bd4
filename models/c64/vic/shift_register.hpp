#pragma once

#include <cstdint>

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// A row of pixels, one bit each, the leftmost topmost.
using PixelMask = std::uint64_t;
inline constexpr int pixel_mask_size = 64;

constexpr PixelMask first_pixels(int count) {
  return count >= pixel_mask_size ? ~PixelMask{0} : ~(~PixelMask{0} >> count);
}

// The same row, seen from `distance` pixels further right.
constexpr PixelMask seen_from(PixelMask mask, int distance) {
  if (distance >= pixel_mask_size || distance <= -pixel_mask_size) return 0;
  return distance >= 0 ? mask << distance : mask >> -distance;
}

// A row of two-bit pixels. Those with the high bit are foreground; a sprite's 0 is transparent.
struct Pixels {
  PixelMask high = 0;
  PixelMask low = 0;

  [[nodiscard]] constexpr PixelMask opaque() const { return high | low; }
  [[nodiscard]] constexpr unsigned at(int index) const {
    return (((high << index) >> 63U) << 1U) | ((low << index) >> 63U);
  }
  [[nodiscard]] constexpr Pixels first(int count) const {
    return {high & first_pixels(count), low & first_pixels(count)};
  }
  // With `count` pixels of `value` in front.
  [[nodiscard]] constexpr Pixels after(unsigned value, int count = 1) const {
    return {(high >> count) | ((value & 2U) != 0 ? first_pixels(count) : 0),
            (low >> count) | ((value & 1U) != 0 ? first_pixels(count) : 0)};
  }
};

// The graphics and each sprite have one. It works out all that it will put out at once, so moving
// on by a whole span costs no more than by one pixel.
class ShiftRegister {
 public:
  enum class Format : std::uint8_t {
    Pairs,
    BitsAsTwo,  // a set bit gives pixel value 2
    BitsAsThree,
  };

  // `bits` has the first bit topmost.
  void load(std::uint32_t bits) {
    bits_ = bits;
    pair_starts_ = true;
  }
  // The next pixel repeats the last, as the second half of a pair does.
  void break_pair() { pair_starts_ = false; }
  // What was to be the first half of a pair is the second, and the other way round.
  void swap_halves() { pair_starts_ = !pair_starts_; }

  [[nodiscard]] bool empty() const { return bits_ == 0 && pixel_ == 0; }
  [[nodiscard]] unsigned last_pixel() const { return pixel_; }

  [[nodiscard]] Pixels output(Format format) const {
    constexpr PixelMask even_pixels = 0xaaaa'aaaa'aaaa'aaaa;
    const PixelMask bits = PixelMask{bits_} << 32U;
    if (format != Format::Pairs) return {bits, format == Format::BitsAsThree ? bits : 0};
    const PixelMask paired = pair_starts_ ? bits : bits << 1U;
    const PixelMask high = paired & even_pixels;
    const PixelMask low = (paired << 1U) & even_pixels;
    const Pixels pixels{high | (high >> 1U), low | (low >> 1U)};
    return pair_starts_ ? pixels : pixels.after(pixel_);
  }

  // `shown` is the output() of which `count` pixels, from 1 to 63, have gone by.
  void shift(const Pixels& shown, int count) {
    bits_ = (std::uint64_t{bits_} << count) & 0xffff'ffffU;
    pixel_ = shown.at(count - 1);
    pair_starts_ = pair_starts_ != (count % 2 != 0);
  }

  bool operator==(const ShiftRegister&) const = default;
  void transfer(StateArchive& archive) { archive(bits_, pixel_, pair_starts_); }

 private:
  std::uint32_t bits_ = 0;
  std::uint8_t pixel_ = 0;
  bool pair_starts_ = true;
};

}  // namespace latchtrace::c64
