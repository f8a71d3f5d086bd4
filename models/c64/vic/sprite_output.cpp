#include "models/c64/vic/sprite_output.hpp"

namespace latchtrace::c64 {

namespace {

// No sprite is wider, whatever state a write left it in.
constexpr int widest_strip = 56;

// Before it is loaded a sprite repeats its last pixel, and for a while after it cannot start.
constexpr int frozen_pixels = 7;
constexpr int loading_pixels = 5;

// Each of the first 32 pixels twice.
constexpr PixelMask doubled(PixelMask mask) {
  mask >>= 32U;
  mask = (mask | (mask << 16U)) & 0x0000'ffff'0000'ffff;
  mask = (mask | (mask << 8U)) & 0x00ff'00ff'00ff'00ff;
  mask = (mask | (mask << 4U)) & 0x0f0f'0f0f'0f0f'0f0f;
  mask = (mask | (mask << 2U)) & 0x3333'3333'3333'3333;
  mask = (mask | (mask << 1U)) & 0x5555'5555'5555'5555;
  return mask | (mask << 1U);
}
static_assert(doubled(0xa000'0001'0000'0000) == 0xcc00'0000'0000'0003);

}  // namespace

SpriteOutput::SpriteOutput(const Revision& revision) : revision_(revision) {
  for (int number = 0; number < sprite_count; ++number) {
    load_pixels_[number] = revision.slot_column(number, 2) * pixels_per_column + 2;
    take_position({}, number);
  }
}

std::span<const Strip> SpriteOutput::run(Span pixels, const SpriteLoads& loads) {
  strip_count_ = 0;
  const int arm_pixel = (revision_.show_sprites + 1) * pixels_per_column + 4;
  if ((armed_ != loads.displayed || loads.stray != 0) && pixels.covers(arm_pixel)) [[unlikely]] {
    run_sprites({pixels.first, arm_pixel}, loads);
    arm(loads);
    pixels.first = arm_pixel;
  }
  run_sprites(pixels, loads);
  return {strips_.data(), strip_count_};
}

void SpriteOutput::arm(const SpriteLoads& loads) {
  armed_ = loads.displayed;
  for_each_sprite(loads.stray, [&](int number) { load(number, loads.stray_bits[number]); });
}

[[gnu::flatten]] void SpriteOutput::run_sprites(Span pixels, const SpriteLoads& loads) {
  for_each_sprite(loaded_ | loads.fetched, [&](int number) {
    const int load_pixel = load_pixels_[number];
    Span rest = pixels;
    if (pixels.first <= load_pixel) {
      play(number, {pixels.first, std::min(pixels.end, load_pixel)}, load_pixel);
      if (pixels.end <= load_pixel) return;
      load(number, has_sprite(loads.fetched, number) ? loads.fetched_bits[number] : 0);
      rest.first = load_pixel;
    }
    play(number, rest, load_pixel + revision_.pixels());
  });
}

inline void SpriteOutput::play(int number, Span pixels, int next_load) {
  Sprite& sprite = sprites_[number];
  if (!sprite.shifting) {
    pixels.first = starts_[number].next(pixels.first);
    if (pixels.empty() || !has_sprite(armed_ & loaded_, number)) return;
    sprite.shifting = true;
  }
  const int freeze = std::clamp(next_load - frozen_pixels, pixels.first, pixels.end);
  if (freeze > pixels.first) shift(number, {pixels.first, freeze});
  if (sprite.shifting && freeze < pixels.end) {
    emit(number, freeze, Pixels{}.after(sprite.bits.last_pixel(), pixels.end - freeze));
  }
}

inline void SpriteOutput::shift(int number, Span pixels) {
  Sprite& sprite = sprites_[number];
  const bool expanded = has_sprite(expanded_, number);
  const Pixels output =
      sprite.bits.output(has_sprite(multicolour_, number) ? ShiftRegister::Format::Pairs
                                                          : ShiftRegister::Format::BitsAsTwo);
  Pixels shown = expanded ? Pixels{doubled(output.high), doubled(output.low)} : output;
  if (sprite.repeats_pixel) shown = shown.after(sprite.bits.last_pixel());
  emit(number, pixels.first, shown.first(pixels.size()));

  const int fresh = std::min(pixels.size(), widest_strip) - (sprite.repeats_pixel ? 1 : 0);
  if (fresh > 0) {
    const int bits = expanded ? (fresh + 1) / 2 : fresh;
    sprite.bits.shift(output, bits);
    // An HMOS chip keeps its place in a pair for as long as the sprite is not multicolour.
    if (revision_.hmos && bits % 2 != 0 && !has_sprite(multicolour_, number))
      sprite.bits.swap_halves();
  }
  sprite.repeats_pixel = expanded && fresh % 2 != 0;
  if (sprite.bits.empty()) load(number, 0);
}

inline void SpriteOutput::load(int number, std::uint32_t bits) {
  Sprite& sprite = sprites_[number];
  sprite = {};
  sprite.bits.load(bits);
  loaded_ = bits != 0 ? loaded_ | sprite_bit(number) : loaded_ & ~sprite_bit(number);
}

inline void SpriteOutput::emit(int number, int first, const Pixels& pixels) {
  if (pixels.opaque() != 0) strips_[strip_count_++] = {number, first, pixels};
}

int SpriteOutput::next_possible_pixel(std::uint8_t sprites, int from) const {
  int next = revision_.pixels();
  for_each_sprite(sprites, [&](int number) {
    next = std::min(next, sprites_[number].shifting ? from : starts_[number].next(from));
  });
  return next;
}

bool SpriteOutput::follows(const VicRegisters& registers) const {
  return behind_ == registers[vic_register::SpritePriority] &&
         expanded_ == registers[vic_register::SpriteExpandX] &&
         multicolour_ == registers[vic_register::SpriteMulticolour];
}

void SpriteOutput::settle(const VicRegisters& registers, int pixel) {
  if (pixel == 6) {
    behind_ = registers[vic_register::SpritePriority];
    expanded_ = registers[vic_register::SpriteExpandX];
  }
  if (pixel == (revision_.hmos ? 6 : 7)) {
    const std::uint8_t wanted = registers[vic_register::SpriteMulticolour];
    for_each_sprite(std::exchange(multicolour_, wanted) ^ wanted, [this](int number) {
      Sprite& sprite = sprites_[number];
      if (sprite.shifting && !revision_.hmos) sprite.bits.break_pair();
      if (sprite.repeats_pixel && revision_.hmos) sprite.bits.swap_halves();
    });
  }
}

inline bool SpriteOutput::slot_covers(int number, int pixel) const {
  int since_freeze = pixel - (load_pixels_[number] - frozen_pixels);
  if (since_freeze >= revision_.pixels()) since_freeze -= revision_.pixels();
  return Span{0, frozen_pixels + loading_pixels}.covers(since_freeze);
}

void SpriteOutput::take_position(const VicRegisters& registers, int number) {
  const int x = registers.sprite_x(number);
  const auto unless_covered = [&](int pixel) -> std::uint16_t {
    return pixel == no_pixel || slot_covers(number, pixel) ? no_pixel : pixel;
  };
  const int pixel = revision_.pixel_at(x);
  const std::uint16_t first = unless_covered(pixel);
  const std::uint16_t again =
      unless_covered(revision_.repeats(x) ? pixel + pixels_per_column : no_pixel);
  starts_[number] = {std::min(first, again), again};
}

void SpriteOutput::transfer(StateArchive& archive) {
  for (Sprite& sprite : sprites_) archive(sprite);
  archive(starts_, armed_, loaded_, behind_, expanded_, multicolour_);
}

}  // namespace latchtrace::c64
