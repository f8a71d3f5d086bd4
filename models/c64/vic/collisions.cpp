#include "models/c64/vic/collisions.hpp"

namespace latchtrace::c64 {

namespace {

[[noreturn]] void refuse_stand_in_glyphs(std::string_view what, std::uint8_t sprites) {
  fail(
      "{} depends on where {} meets a glyph of Commodore's character ROM, which is not "
      "built in; give that ROM with --rom",
      what, sprites == 0 ? "a sprite" : fmt::format("sprite {}", std::countr_zero(sprites)));
}

std::uint8_t sprites_at(std::span<const Strip> strips, int pixel) {
  std::uint8_t sprites = 0;
  for (const Strip& strip : strips) {
    const bool opaque = (seen_from(strip.pixels.opaque(), pixel - strip.first) >> 63U) != 0;
    if (opaque) sprites |= sprite_bit(strip.sprite);
  }
  return sprites;
}

}  // namespace

class Collisions::FirstHits {
 public:
  // A sprite's strips come from left to right.
  void add(const Strip& strip, PixelMask hits) {
    if (hits == 0 || has_sprite(sprites_, strip.sprite)) return;
    sprites_ |= sprite_bit(strip.sprite);
    pixels_[strip.sprite] = strip.first + std::countl_zero(hits);
  }

  // The leftmost hit of a sprite that is not among `latched`.
  [[nodiscard]] int next(std::uint8_t latched) const {
    int first = no_pixel;
    for_each_sprite(sprites_ & ~latched, [&](int s) { first = std::min(first, pixels_[s]); });
    return first;
  }

 private:
  std::uint8_t sprites_ = 0;
  std::array<int, sprite_count> pixels_{};
};

PixelMask Collisions::Latch::heard_of(const Strip& strip, Line line) const {
  const Cycle unheard = deaf_until - line.start * pixels_per_column - strip.first;
  return strip.pixels.opaque() & ~first_pixels(std::clamp<Cycle>(unheard, 0, pixel_mask_size));
}

void Collisions::detect(const PixelRun& run, const GraphicsPipeline& graphics) {
  if (run.strips.size() > 1) detect_sprites(run);
  detect_foreground(run, graphics);
}

void Collisions::detect_sprites(const PixelRun& run) {
  FirstHits hits;
  for (const Strip& strip : run.strips) {
    if (has_sprite(sprites_.bits, strip.sprite)) continue;
    PixelMask others = 0;
    for (const Strip& other : run.strips) {
      if (&other != &strip) others |= seen_from(other.pixels.opaque(), strip.first - other.first);
    }
    if (others != 0) hits.add(strip, others & sprites_.heard_of(strip, run.line));
  }
  set(sprites_, run, hits);
}

void Collisions::detect_foreground(const PixelRun& run, const GraphicsPipeline& graphics) {
  FirstHits hits;
  const bool was_empty = certain_ == 0;
  std::uint8_t crossing = 0;
  for (const Strip& strip : run.strips) {
    if (has_sprite(certain_, strip.sprite)) continue;
    const PixelMask heard = foreground_.heard_of(strip, run.line);
    if (heard == 0) continue;
    const Span crossed{strip.first, strip.first + pixel_mask_size - std::countr_zero(heard)};
    const Foreground under = graphics.foreground(run.fetches, run.pixels.first, crossed);
    hits.add(strip, heard & under.pixels);
    if ((heard & under.guessed) != 0) {
      crossing |= sprite_bit(strip.sprite);
      if (can_interrupt(foreground_)) refuse_stand_in_glyphs("the collision interrupt", crossing);
    }
    if ((heard & under.pixels & ~under.guessed) != 0) certain_ |= sprite_bit(strip.sprite);
  }
  if (was_empty && (crossing | certain_) != 0) judge_flag();
  doubtful_ = (doubtful_ | crossing) & ~certain_;
  set(foreground_, run, hits);
}

// For the first hits since $D01F was read, or what may be such. A certain hit leaves the flag set
// either way, unless a glyph may have filled the latch before the flag was last cleared.
void Collisions::judge_flag() {
  if ((interrupts_.flags() & VicInterrupts::Foreground) != 0 && !flag_is_guessed()) return;
  flag_is_guessed_ = certain_ == 0 || cleared_in_doubt_;
}

void Collisions::note_flag_cleared() {
  flag_is_guessed_ = false;
  cleared_in_doubt_ = doubtful_ != 0;
}

void Collisions::refuse_guessed_interrupt() const {
  if (flag_is_guessed()) refuse_stand_in_glyphs("the collision interrupt", doubtful_);
}

// Only a collision that finds the latch at zero raises its bit in $D019.
void Collisions::set(Latch& latch, const PixelRun& run, FirstHits& hits) {
  for (int pixel = hits.next(latch.bits); pixel != no_pixel; pixel = hits.next(latch.bits)) {
    const Cycle at = run.line.start + pixel / pixels_per_column;
    const std::uint32_t sprites = sprites_at(run.strips, pixel);
    if (latch.bits == 0) interrupts_.raise(latch.source, at);
    log_.frame().latch_sets.push_back({.offset = log_.offset_of(at),
                                       .address = latch.address,
                                       .bits = sprites & ~latch.bits,
                                       .objects = sprites | latch.playfield,
                                       .line = static_cast<std::uint32_t>(run.line.number),
                                       .x = static_cast<std::uint32_t>(revision_.x_at(pixel))});
    latch.bits |= sprites;
  }
}

std::uint8_t Collisions::read_foreground(Cycle now) {
  if (doubtful_ != 0) refuse_stand_in_glyphs("a read of $D01F", doubtful_);
  certain_ = 0;
  cleared_in_doubt_ = false;
  return foreground_.read(now);
}

void Collisions::transfer(StateArchive& archive) {
  archive(sprites_.bits, sprites_.deaf_until, foreground_.bits, foreground_.deaf_until, doubtful_,
          certain_, flag_is_guessed_, cleared_in_doubt_);
}

}  // namespace latchtrace::c64
