#pragma once

#include <array>
#include <memory>

#include "models/a500/denise/collisions.hpp"
#include "models/a500/denise/paint_queue.hpp"

namespace latchtrace::a500 {

// Denise's shift registers and display window. Whole words go into a PixelLine, whose spans are
// then looked at for collisions, and for colours if a picture is wanted.
// A `column` is the slot of the current line in which something happens.
class Denise {
 public:
  using PlaneRuns = std::array<const std::uint8_t*, plane_count>;

  Denise(ChipBus& bus, const BeamCounter& beam) : beam_(beam), collisions_(bus, beam) {}

  // Everything before `column` must have been shown, but for the registers of is_cosmetic().
  void write(Register target, std::uint16_t value, int column);
  // Whether only a picture depends on the register.
  static bool is_cosmetic(Register target) {
    return target >= reg::COLOR00 || target == reg::BPLCON2;
  }

  void write_sprite(int number, SpriteWord word, std::uint16_t value, int column);
  void write_plane(int plane, std::uint16_t value, int column) {
    plane_data_[plane] = value;
    if (plane == 0) hold_planes(column);
  }
  // Does what write_plane() would for `words` words of each plane that has a run, with the first
  // write to plane 1 in `column`. One more word of each must follow, unless the line ends.
  void write_plane_runs(const PlaneRuns& runs, int words, int column);
  // Her shift registers change their rate together with Agnus's fetches.
  void set_hires(bool hires, int column);

  // Shows the pixels that come before `column`, whose words she must have been given.
  void show_before(int column) { show(x_of(column)); }
  // Promises that she will not be interrupted again before end_line(), and that the sprites have
  // been fetched. She then skips the planes, unless they could change something.
  void expect_line_end();
  [[nodiscard]] bool expects_line_end() const { return ends_line_; }
  void end_line();

  [[nodiscard]] Collisions& collisions() { return collisions_; }
  [[nodiscard]] std::uint16_t sprite_register(int number, SpriteWord word) const {
    return sprites_[number].words[static_cast<int>(word)];
  }

  void draw(const Machine& machine, Drawing drawing);
  [[nodiscard]] Canvas* canvas() { return painter_ ? &painter_->canvas() : nullptr; }
  void transfer(StateArchive& archive);

 private:
  static constexpr int nowhere = 0x400;

  struct Sprite {
    std::array<std::uint16_t, 4> words{};
    std::int16_t x = 0;
    std::int16_t compared_to = 0;  // the beam has been compared with `x` before this pixel
  };

  // The first pixel that a write in this slot affects.
  static constexpr int x_of(int column) { return 2 * column - 1; }
  [[nodiscard]] int word_width() const { return hires_ ? 8 : 16; }

  [[nodiscard]] Backdrop backdrop() const;

  void hold_planes(int column);
  [[nodiscard]] int load_position(int parity, int from) const;
  void load_shifters_before(int x);
  template <class Source>
  void put_words(int plane, int x, int words, Source next);
  void trigger_sprite_before(int number, int x);
  void show(int end);
  void show_span(int end);

  const BeamCounter& beam_;
  Collisions collisions_;
  std::unique_ptr<PaintQueue> painter_;
  ColourRules rules_;
  PixelLine line_;

  std::array<std::uint16_t, plane_count> plane_data_{};
  std::array<std::uint16_t, plane_count> held_data_{};
  // For the odd and the even planes: the scroll, and from where the held words wait to be loaded.
  std::array<int, 2> delays_{};
  std::array<int, 2> held_from_{nowhere, nowhere};
  bool hires_ = false;
  std::array<Sprite, sprite_count> sprites_{};
  std::uint8_t armed_ = 0;

  int window_start_ = nowhere;
  int window_stop_ = nowhere;
  bool in_window_ = false;
  int planes_from_ = nowhere;  // the border lasts until the line's first write to BPL1DAT
  int shown_ = 0;
  bool ends_line_ = false;
  bool skips_planes_ = false;
};

}  // namespace latchtrace::a500
