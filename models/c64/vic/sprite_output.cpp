#include "models/c64/vic/sprite_output.hpp"

namespace latchtrace::c64 {

namespace {

// No sprite is wider, whatever state a write left it in.
constexpr int widest_strip = 56;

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
  for (int sprite = 0; sprite < sprite_count; ++sprite) {
    stages_[sprite] = stages_of(revision, sprite);
  }
}

SpriteOutput::Stages SpriteOutput::stages_of(const Revision& revision, int sprite) {
  const int freeze = revision.slot_column(sprite, 1) * pixels_per_column + 3;
  const int load = revision.slot_column(sprite, 2) * pixels_per_column + 2;
  const int resume = load + 5;
  const int arm = (revision.show_sprites + 1) * pixels_per_column + 4;
  Stages stages{{{.end = freeze},
                 {.end = load, .ending = Ending::Load},
                 {.end = resume},
                 {.end = arm, .ending = Ending::Arm},
                 {.end = revision.pixels()}}};
  std::ranges::sort(stages, {}, &Stage::end);
  const auto since_freeze = [&](int pixel) {
    return (pixel - freeze + revision.pixels()) % revision.pixels();
  };
  for (Stage& stage : stages) {
    const int last = since_freeze(stage.end - 1);
    if (last < since_freeze(resume)) stage.phase = Phase::Loading;
    if (last < since_freeze(load)) stage.phase = Phase::Frozen;
  }
  return stages;
}

std::span<const Strip> SpriteOutput::run(Span pixels, const SpriteLoads& loads) {
  strip_count_ = 0;
  for_each_sprite(armed_ | loaded_ | loads.displayed | loads.fetched | loads.stray,
                  [&](int number) { run_sprite(number, pixels, loads); });
  return {strips_.data(), strip_count_};
}

inline void SpriteOutput::run_sprite(int number, Span pixels, const SpriteLoads& loads) {
  Sprite& sprite = sprites_[number];
  for (const Stage& stage : stages_[number]) {
    if (stage.end <= pixels.first) continue;
    Span part{pixels.first, std::min(pixels.end, stage.end)};
    if (!sprite.shifting && stage.phase == Phase::Free && has_sprite(armed_ & loaded_, number)) {
      part.first = next_start(sprite, part.first);
      sprite.shifting = !part.empty();
    }
    if (sprite.shifting && stage.phase == Phase::Free) {
      shift(number, part);
    } else if (sprite.shifting) {
      emit(number, part.first, Pixels{}.after(sprite.bits.last_pixel(), part.size()));
    }
    if (stage.end <= pixels.end) end_stage(number, stage.ending, loads);
    if (stage.end >= pixels.end) return;
    pixels.first = stage.end;
  }
}

inline void SpriteOutput::end_stage(int number, Ending ending, const SpriteLoads& loads) {
  if (ending == Ending::Load) {
    load(number, has_sprite(loads.fetched, number) ? loads.fetched_bits[number] : 0);
  } else if (ending == Ending::Arm) {
    armed_ ^= (armed_ ^ loads.displayed) & sprite_bit(number);
    if (has_sprite(loads.stray, number)) load(number, loads.stray_bits[number]);
  }
}

inline int SpriteOutput::next_start(const Sprite& sprite, int from) const {
  if (sprite.start_pixel >= from) return sprite.start_pixel;
  constexpr int repeated = Revision::repeated_x + Revision::pixel_of_x0;
  const bool comes_again = revision_.repeats_x() &&
                           Span{repeated, repeated + pixels_per_column}.covers(sprite.start_pixel);
  const int again = sprite.start_pixel + pixels_per_column;
  return comes_again && again >= from ? again : no_pixel;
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
  if (fresh > 0) sprite.bits.shift(output, expanded ? (fresh + 1) / 2 : fresh);
  sprite.repeats_pixel = expanded && fresh % 2 != 0;
  if (sprite.bits.empty()) load(number, 0);
}

inline void SpriteOutput::load(int number, std::uint32_t bits) {
  Sprite& sprite = sprites_[number];
  sprite = {.start_pixel = sprite.start_pixel};
  sprite.bits.load(bits);
  loaded_ = bits != 0 ? loaded_ | sprite_bit(number) : loaded_ & ~sprite_bit(number);
}

inline void SpriteOutput::emit(int number, int first, const Pixels& pixels) {
  if (pixels.opaque() != 0) strips_[strip_count_++] = {number, first, pixels};
}

int SpriteOutput::next_possible_pixel(std::uint8_t sprites, int from) const {
  int next = revision_.pixels();
  for_each_sprite(sprites, [&](int number) {
    const Sprite& sprite = sprites_[number];
    next = std::min(next, sprite.shifting ? from : next_start(sprite, from));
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
  } else if (pixel == 7) {
    const std::uint8_t wanted = registers[vic_register::SpriteMulticolour];
    for_each_sprite(std::exchange(multicolour_, wanted) ^ wanted, [this](int number) {
      if (sprites_[number].shifting) sprites_[number].bits.break_pair();
    });
  }
}

void SpriteOutput::take_positions(const VicRegisters& registers) {
  for (int number = 0; number < sprite_count; ++number) {
    sprites_[number].start_pixel = revision_.pixel_at(registers.sprite_x(number));
  }
}

void SpriteOutput::transfer(StateArchive& archive) {
  for (Sprite& sprite : sprites_) archive(sprite);
  archive(armed_, loaded_, behind_, expanded_, multicolour_);
}

}  // namespace latchtrace::c64
