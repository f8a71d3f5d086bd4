#pragma once

// When things happen in a raster line. A column is a cycle of the line, counted from 0 (data sheets
// count from 1). A pixel is numbered 8 * column + 0..7 by the column in which the chip decides it,
// which is when it can collide.

#include <array>
#include <limits>

#include "machines/c64/description.hpp"

namespace latchtrace::c64 {

inline constexpr Cycle never = std::numeric_limits<Cycle>::max();
inline constexpr int sprite_count = 8;
inline constexpr int pixels_per_column = 8;
inline constexpr int max_columns = 65;
inline constexpr int no_pixel = max_columns * pixels_per_column;

// The same on every revision.
namespace column {
inline constexpr int first_refresh = 10;
inline constexpr int bad_line_request = 11;  // BA falls
inline constexpr int load_counter = 13;
inline constexpr int first_matrix_fetch = 14;
inline constexpr int sprite_crunch = 14;
inline constexpr int first_graphics_fetch = 15;
inline constexpr int advance_sprites = 15;
inline constexpr int open_wide_border = 16;
inline constexpr int open_narrow_border = 17;
inline constexpr int matrix_fetch_end = 54;
inline constexpr int graphics_fetch_end = 55;
inline constexpr int close_narrow_border = 55;
inline constexpr int toggle_sprite_expansion = 55;
inline constexpr int close_wide_border = 56;
inline constexpr int advance_row = 57;
}  // namespace column

// BA falls this many cycles before the chip may use the CPU's half of a cycle.
inline constexpr int bus_notice = 3;

// Columns or pixels of one line; `end` is not included.
struct Span {
  int first = 0;
  int end = 0;

  [[nodiscard]] constexpr bool covers(int at) const { return at >= first && at < end; }
  [[nodiscard]] constexpr bool empty() const { return first >= end; }
  [[nodiscard]] constexpr int size() const { return end - first; }
  [[nodiscard]] constexpr Span within(Span other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }
  bool operator==(const Span&) const = default;
};

// Where the beam is in a frame.
struct Line {
  Cycle start = 0;
  int number = 0;
};

// What sets the 6569, 6567R8, 6567R56A, 8565 and 8562 apart.
struct Revision {
  static constexpr int pixel_of_x0 = 14 * pixels_per_column;
  static constexpr int x_range = 0x200;
  // The 6567R8's X counter runs through the eight values from here twice.
  static constexpr int repeated_x = 0x180;

  int columns;
  int lines;
  int first_sprite_slot;  // the column of sprite 0's pointer fetch
  int show_sprites;       // the column in which a sprite's display is turned on or off
  int first_visible_line;
  int visible_lines;
  std::uint8_t held_pen_x;  // latched when the light pen is still down as a frame begins
  bool only_held_pen_interrupts;
  bool hmos = false;  // a write reaches the fetches and the pixels at other moments

  [[nodiscard]] constexpr int pixels() const { return columns * pixels_per_column; }
  [[nodiscard]] constexpr bool repeats_x() const { return pixels() > x_range; }
  [[nodiscard]] constexpr bool repeats(int x) const {
    return repeats_x() && Span{repeated_x, repeated_x + pixels_per_column}.covers(x);
  }
  // Sprites are compared with the line in this column and the next.
  [[nodiscard]] constexpr int start_sprites() const { return first_sprite_slot - bus_notice; }
  // A sprite's slot is two columns long. The later ones lie in the next line.
  [[nodiscard]] constexpr int slot_column(int sprite, int offset) const {
    const int at = first_sprite_slot + 2 * sprite + offset;
    return at < columns ? at : at - columns;
  }

  // The first pixel at a sprite position. The 6569 never reaches the last eight.
  [[nodiscard]] constexpr int pixel_at(int x) const {
    if (x >= pixels()) return no_pixel;
    const bool after_repeat = repeats_x() && x >= repeated_x + pixels_per_column;
    const int pixel = x + pixel_of_x0 + (after_repeat ? pixels_per_column : 0);
    return pixel < pixels() ? pixel : pixel - pixels();
  }
  [[nodiscard]] constexpr int x_at(int pixel) const {
    const int x = (pixel - pixel_of_x0 + pixels()) % pixels();
    return repeats_x() && x >= repeated_x + pixels_per_column ? x - pixels_per_column : x;
  }
};

inline constexpr Revision mos6569{.columns = 63,
                                  .lines = 312,
                                  .first_sprite_slot = 57,
                                  .show_sprites = 57,
                                  .first_visible_line = 16,
                                  .visible_lines = 272,
                                  .held_pen_x = 0xd1,
                                  .only_held_pen_interrupts = false};
inline constexpr Revision mos6567r8{.columns = 65,
                                    .lines = 263,
                                    .first_sprite_slot = 58,
                                    .show_sprites = 58,
                                    .first_visible_line = 28,
                                    .visible_lines = 247,
                                    .held_pen_x = 0xd5,
                                    .only_held_pen_interrupts = false};
inline constexpr Revision mos6567r56a{.columns = 64,
                                      .lines = 262,
                                      .first_sprite_slot = 58,
                                      .show_sprites = 57,
                                      .first_visible_line = 28,
                                      .visible_lines = 247,
                                      .held_pen_x = 0xd1,
                                      .only_held_pen_interrupts = true};

constexpr Revision in_hmos(Revision revision) {
  revision.hmos = true;
  return revision;
}
inline constexpr Revision mos8565 = in_hmos(mos6569);
inline constexpr Revision mos8562 = in_hmos(mos6567r8);

inline const Revision& revision_in(const Machine& machine) {
  if (has_hmos_chips(machine)) return machine.columns == mos8562.columns ? mos8562 : mos8565;
  if (machine.columns == mos6567r8.columns) return mos6567r8;
  return machine.columns == mos6567r56a.columns ? mos6567r56a : mos6569;
}

}  // namespace latchtrace::c64
