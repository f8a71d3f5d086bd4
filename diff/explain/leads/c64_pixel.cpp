// What the VIC-II makes a pixel of.

#include <fmt/core.h>

#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/leads/picture.hpp"
#include "diff/explain/registers.hpp"
#include "models/c64/vic/revision.hpp"

namespace latchtrace {

namespace {

// The window with 40 columns and 25 rows, and the smaller one.
constexpr c64::Span wide_columns{24, 344};
constexpr c64::Span narrow_columns{31, 335};
constexpr c64::Span all_rows{51, 251};
constexpr c64::Span fewer_rows{55, 247};
constexpr int first_bad_line = 0x30;

constexpr int text_cell = 8;  // pixels across, and lines down
constexpr int vic_sprite_width = 24;
constexpr Address vic_sprite_row = 3, vic_sprite_block = 64, sprite_pointers = 0x3f8;
constexpr Address screen_size = 0x400, idle_byte = 0x3fff, extended_idle_byte = 0x39ff;
constexpr std::uint16_t screen_bits = 0xf0, character_bits = 0x0e, bitmap_bits = 0x08;

// The bits of a byte that decide one of its pixels.
constexpr std::uint8_t pixel_bits(int pixel, bool is_multicolour) {
  return is_multicolour ? 0xc0U >> (pixel & 6) : 0x80U >> (pixel & 7);
}

// From 0 to 3; a set hires pixel is 2.
constexpr unsigned pixel_value(std::uint8_t byte, int pixel, bool is_multicolour) {
  if (is_multicolour) return (byte >> (6 - (pixel & 6))) & 3U;
  return (byte & pixel_bits(pixel, false)) != 0 ? 2 : 0;
}

class VicPixel {
 public:
  VicPixel(LeadFinder& finder, const BeamPixel& pixel, Both<Cycle> when)
      : finder_(finder), pixel_(pixel), when_(when), line_(static_cast<int>(pixel.line)) {}

  // What lies under the border counts too if that is the same, as the program may have opened it.
  void compare() {
    if (compare_border()) return;
    const unsigned sprites = (pixel_.objects.a | pixel_.objects.b) & object::sprites;
    for (unsigned sprite = 0; sprite < object::sprite_count; ++sprite) {
      if ((sprites >> sprite & 1U) == 0) continue;
      if ((pixel_.objects.a & pixel_.objects.b & 1U << sprite) == 0) {
        compare_sprite_shape(sprite);
      } else if (compare_sprite_in_front(sprite)) {
        return;
      } else {
        break;
      }
    }
    compare_graphics();
  }

 private:
  struct SpriteRow {
    Address address;
    Cycle fetched;
    Cycle started;  // when the sprite's y met the line
  };

  struct Cell {
    Address address;  // of its screen code
    Cycle fetched;
    int row;  // of pixels
  };

  bool compare(Address address, std::uint16_t mask, std::string what, Both<Cycle> when) {
    return finder_.compare(finder_.chip(address, mask, when, std::move(what)), pixel_.path);
  }
  bool compare(Address address, std::uint16_t mask, std::string what) {
    return compare(address, mask, std::move(what), when_);
  }
  std::uint16_t value(Side side, Address address) {
    return finder_.register_value(side, address, when_[side]);
  }
  [[nodiscard]] Both<Cycle> start_of(int line) const {
    return pixel_.start_of(finder_.machine(), line);
  }
  Address bank(Side side, Cycle when) {
    return (~finder_.register_value(side, vic::bank_port, when) & vic::bank_bits) *
           finder_.machine().video_bank_size;
  }
  std::vector<ChipInput> layout(std::uint16_t bits, Both<Cycle> when, std::string what) {
    return {finder_.chip(vic::bank_port, vic::bank_bits, when, "the VIC-II's bank"),
            finder_.chip(vic::memory_layout, bits, when, std::move(what))};
  }

  bool compare_border() {
    const Both<Cycle> at_top = start_of(first_bad_line + 1);
    const bool in_wide = wide_columns.covers(pixel_.x) && all_rows.covers(line_);
    if (in_wide && compare(vic::control1, vic::display_on, "the display's switch", at_top))
      return true;
    bool is_border = !in_wide;
    if (in_wide && !narrow_columns.covers(pixel_.x)) {
      if (compare(vic::control2, vic::wide_window, "the number of columns")) return true;
      is_border |= (value(Side::B, vic::control2) & vic::wide_window) == 0;
    }
    if (in_wide && !fewer_rows.covers(line_)) {
      if (compare(vic::control1, vic::wide_window, "the number of rows")) return true;
      is_border |= (value(Side::B, vic::control1) & vic::wide_window) == 0;
    }
    is_border |= (finder_.register_value(Side::B, vic::control1, at_top.b) & vic::display_on) == 0;
    return is_border && compare(vic::border, vic::colour_bits, "the border's colour");
  }

  // A sprite's row is fetched in the line before it shows, or early in that line.
  std::optional<SpriteRow> sprite_row(Side side, unsigned sprite) {
    const c64::Revision& revision = c64::revision_in(finder_.machine());
    const Cycle column = revision.first_sprite_slot + 2 * sprite;
    const auto fetch_in = [&](int line) -> std::optional<DmaAccess> {
      const Cycle slot = start_of(line)[side] + column;
      const std::vector<DmaAccess> found = pixel_.fetches(side, "sprite", slot, slot + 1);
      return found.empty() ? std::nullopt : std::optional(found.front());
    };
    const std::optional<DmaAccess> fetch = fetch_in(line_ - 1);
    if (!fetch) return std::nullopt;
    int first = line_ - 1;
    for (Address offset = fetch->address % vic_sprite_block; const auto above = fetch_in(first - 1);
         --first) {
      if (above->address % vic_sprite_block > offset) break;
      offset = above->address % vic_sprite_block;
    }
    return SpriteRow{fetch->address, fetch->at,
                     start_of(first)[side] + revision.start_sprites() + 1};
  }

  // Returns whether anything differs that decides which of its pixels lies here.
  bool compare_sprite_place(unsigned sprite, const Both<std::optional<SpriteRow>>& rows) {
    const std::string name = fmt::format("sprite {}'s ", sprite);
    const std::uint16_t bit = 1U << sprite;
    const auto age = [&](Side side) { return rows[side] ? when_[side] - rows[side]->started : 0; };
    const Both<Cycle> started = later_by(when_, -std::max(age(Side::A), age(Side::B)));
    if (age(Side::A) != age(Side::B)) {
      if (compare(vic::sprite_enable, bit, name + "switch", started)) return true;
      if (compare(vic::sprite_y + 2 * sprite, 0xff, name + "y", started)) return true;
    }
    bool differs = compare(vic::tall_sprites, bit, name + "height");
    differs |= compare(vic::sprite_x + 2 * sprite, 0xff, name + "x");
    differs |= compare(vic::sprite_x_high, bit, name + "ninth bit of x");
    differs |= compare(vic::wide_sprites, bit, name + "width");
    return compare(vic::multicolour_sprites, bit, name + "multicolour bit") || differs;
  }

  // Returns the value of the pixel, if that is the same in both runs and is known.
  std::optional<unsigned> compare_sprite_shape(unsigned sprite) {
    const Both<std::optional<SpriteRow>> rows{sprite_row(Side::A, sprite),
                                              sprite_row(Side::B, sprite)};
    if (compare_sprite_place(sprite, rows) || !rows.a || !rows.b) return std::nullopt;
    const auto has = [&](Address address) { return (value(Side::B, address) >> sprite & 1U) != 0; };
    const int left =
        value(Side::B, vic::sprite_x + 2 * sprite) + (has(vic::sprite_x_high) ? 256 : 0);
    const int line_width = c64::revision_in(finder_.machine()).pixels();
    const int across =
        (pixel_.x - left + line_width) % line_width / (has(vic::wide_sprites) ? 2 : 1);
    if (across >= vic_sprite_width) return std::nullopt;

    const bool is_multicolour = has(vic::multicolour_sprites);
    const Both<Cycle> fetched{rows.a->fetched, rows.b->fetched};
    const ChipInput data =
        finder_.memory({rows.a->address + across / 8, rows.b->address + across / 8},
                       pixel_bits(across, is_multicolour), fetched,
                       fmt::format("row {} of sprite {}",
                                   rows.b->address % vic_sprite_block / vic_sprite_row, sprite));
    if (!data.differs()) return pixel_value(data.value.b, across, is_multicolour);
    Both<Address> pointer{};
    for (const Side side : both_sides) {
      const unsigned screen = finder_.register_value(side, vic::memory_layout, fetched[side]) >> 4U;
      pointer[side] = bank(side, fetched[side]) + screen * screen_size + sprite_pointers + sprite;
    }
    finder_.compare_fetched(
        data,
        {finder_.chip(vic::bank_port, vic::bank_bits, fetched, "the VIC-II's bank"),
         finder_.memory(pointer, 0xff, fetched, fmt::format("sprite {}'s pointer", sprite))},
        pixel_.path);
    return std::nullopt;
  }

  // For one that both runs have here. Returns whether it hides the graphics in both.
  bool compare_sprite_in_front(unsigned sprite) {
    const std::size_t known = finder_.count();
    const std::uint16_t bit = 1U << sprite;
    const std::uint32_t foreground = LatchSet::playfield1;
    const bool meets_foreground = ((pixel_.objects.a | pixel_.objects.b) & foreground) != 0;
    const ChipInput behind =
        finder_.chip(vic::sprites_behind, bit, when_, fmt::format("sprite {}'s priority", sprite));
    const auto is_hidden = [&](Side side) {
      return (behind.value[side] & bit) != 0 && (pixel_.objects[side] & foreground) != 0;
    };
    if (meets_foreground && finder_.compare(behind, pixel_.path)) return true;
    if (is_hidden(Side::A) || is_hidden(Side::B)) return false;
    const ChipInput is_multicolour = finder_.chip(vic::multicolour_sprites, bit, when_, "");
    const std::optional<unsigned> ink =
        ((is_multicolour.value.a | is_multicolour.value.b) & bit) != 0
            ? compare_sprite_shape(sprite)
            : 2;
    if (finder_.count() > known) return true;
    if (ink.value_or(2) == 2)
      compare(vic::sprite_colour + sprite, vic::colour_bits,
              fmt::format("sprite {}'s colour", sprite));
    for (const unsigned shared : {0, 1}) {
      if (!ink || *ink == 1 + 2 * shared)
        compare(vic::shared_sprite_colour + shared, vic::colour_bits, "the sprites' shared colour");
    }
    return true;
  }

  // Nothing while the chip is idle. A row that is fetched again keeps counting its lines.
  std::optional<Cell> cell_at(Side side, int column) {
    std::optional<Cell> cell;
    for (int row = 0; row < text_cell; ++row) {
      const Cycle slot = start_of(line_ - row)[side] + c64::column::first_matrix_fetch + column;
      const std::vector<DmaAccess> found = pixel_.fetches(side, "bad line", slot, slot + 1);
      if (found.empty()) continue;
      if (!cell) cell = Cell{found.front().address, slot, row};
      if (cell->address % screen_size == found.front().address % screen_size) cell->row = row;
    }
    return cell;
  }

  void compare_graphics() {
    const int across =
        pixel_.x - wide_columns.first - (value(Side::B, vic::control2) & vic::scroll_bits);
    const bool in_cells = across >= 0 && across < wide_columns.size();
    const Both<std::optional<Cell>> cells{
        in_cells ? cell_at(Side::A, across / text_cell) : std::nullopt,
        in_cells ? cell_at(Side::B, across / text_cell) : std::nullopt};
    const auto place = [&](Side side) {
      return cells[side] ? static_cast<int>(cells[side]->address % screen_size) * text_cell +
                               cells[side]->row
                         : -1;
    };
    bool differs =
        compare(vic::control1, vic::bitmap_mode | vic::extended_colour, "the graphics mode");
    differs |= compare(vic::control2, vic::multicolour, "the multicolour mode");
    differs |= compare(vic::control2, vic::scroll_bits, "the horizontal scroll");
    if (place(Side::A) != place(Side::B)) {
      compare(vic::control1, vic::scroll_bits, "the vertical scroll");
    } else if (!differs && cells.a && cells.b) {
      compare_cell({*cells.a, *cells.b}, across);
    } else if (!differs) {
      compare_idle_graphics(across);
    }
  }

  void compare_idle_graphics(int across) {
    const Address offset = (value(Side::B, vic::control1) & vic::extended_colour) != 0
                               ? extended_idle_byte
                               : idle_byte;
    const ChipInput idle =
        finder_.memory({bank(Side::A, when_.a) + offset, bank(Side::B, when_.b) + offset},
                       pixel_bits(across, false), when_, "the byte shown between rows");
    if (!finder_.compare(idle, pixel_.path)) compare_background(0);
  }

  void compare_background(unsigned number) {
    compare(vic::background + number, vic::colour_bits,
            number == 0 ? "the background's colour" : fmt::format("background colour {}", number));
  }

  // A trace counts colour RAM as memory, and a keyframe has it apart from the RAM under it.
  ChipInput colour_of_cell(Address index, std::uint8_t mask, Both<Cycle> when, std::string what) {
    const CollisionHardware& hardware = collision_hardware(finder_.machine());
    const Address address = hardware.colour_ram.first + index;
    ChipInput colour{Space::Memory, {address, address}, mask, when, {}, std::move(what)};
    for (const Side side : both_sides) {
      WriteLog& writes = finder_.writes(side);
      const auto store =
          writes.last(byte_at(address), when[side], {}, writes.span_at(when[side]).start);
      colour.value[side] =
          vic::colour_bits &
          (store ? store->byte(address)
                 : finder_.inspector(side).byte(hardware.colour_ram_image + index, when[side]));
    }
    return colour;
  }

  void compare_cell(const Both<Cell>& cells, int across) {
    constexpr std::uint8_t cell_is_multicolour = 0x08, extended_glyph_bits = 0x3f;
    const std::uint16_t mode = value(Side::B, vic::control1);
    const bool is_bitmap = (mode & vic::bitmap_mode) != 0;
    const bool is_extended = (mode & vic::extended_colour) != 0;
    const bool has_pairs = (value(Side::B, vic::control2) & vic::multicolour) != 0;
    const Both<Cycle> fetched{cells.a.fetched, cells.b.fetched};
    const Address index = cells.b.address % screen_size;
    const std::string where =
        fmt::format(" in row {}, column {}", index / (wide_columns.size() / text_cell),
                    index % (wide_columns.size() / text_cell));
    ChipInput code =
        finder_.memory({cells.a.address, cells.b.address}, 0xff, fetched,
                       (is_bitmap ? "the pair of colours" : "the screen code") + where);
    ChipInput colour = colour_of_cell(index, cell_is_multicolour, fetched, "the colour" + where);
    const auto compare_code = [&](std::uint8_t mask) {
      code.mask = mask;
      return finder_.compare_fetched(code, layout(screen_bits, fetched, "the screen's address"),
                                     pixel_.path);
    };
    if (has_pairs && !is_bitmap && finder_.compare(colour, pixel_.path)) return;
    const bool is_multicolour =
        has_pairs && (is_bitmap || (colour.value.b & cell_is_multicolour) != 0);

    const std::uint8_t glyph_bits = is_extended ? extended_glyph_bits : 0xff;
    const Pattern pattern = pattern_of(cells.b, is_bitmap,
                                       {static_cast<std::uint8_t>(code.value.a & glyph_bits),
                                        static_cast<std::uint8_t>(code.value.b & glyph_bits)},
                                       across, is_multicolour);
    if (pattern.value.a != pattern.value.b || !pattern.is_exact) {
      if (!is_bitmap && compare_code(glyph_bits)) return;
      if (compare_pattern(pattern, is_bitmap)) return;
    }

    const auto compare_colour_ram = [&] {
      colour.mask =
          is_multicolour && !is_bitmap ? vic::colour_bits & ~cell_is_multicolour : vic::colour_bits;
      finder_.compare(colour, pixel_.path);
    };
    for (unsigned ink = pattern.value.b; ink <= pattern.value.b + (pattern.is_exact ? 0 : 1);
         ++ink) {
      if (is_bitmap && !is_multicolour) {
        compare_code(ink == 0 ? 0x0f : 0xf0);
      } else if (ink == 0 && is_extended) {
        if (!compare_code(~extended_glyph_bits)) compare_background(code.value.b >> 6U);
      } else if (ink == 3 || (ink == 2 && !is_multicolour)) {
        compare_colour_ram();
      } else if (is_bitmap && ink != 0) {
        compare_code(ink == 1 ? 0xf0 : 0x0f);
      } else {
        compare_background(ink);
      }
    }
  }

  // The byte of a character or of the bitmap.
  struct Pattern {
    ChipInput byte;
    Both<unsigned> value{};
    bool in_rom = false;   // in either run
    bool is_exact = true;  // of a pair in the ROM, only the upper bit is known
  };

  Pattern pattern_of(const Cell& cell, bool is_bitmap, Both<std::uint8_t> glyph, int across,
                     bool is_multicolour) {
    constexpr Address rom_mask = 0x7000, rom_place = 0x1000;
    const Both<Cycle> fetched =
        later_by(start_of(line_), c64::column::first_graphics_fetch + across / text_cell);
    Both<Address> address{};
    for (const Side side : both_sides) {
      const Address base = finder_.register_value(side, vic::memory_layout, fetched[side]) &
                           (is_bitmap ? bitmap_bits : character_bits);
      const Address entry = is_bitmap ? cell.address % screen_size : glyph[side];
      address[side] = bank(side, fetched[side]) + base * screen_size + entry * text_cell + cell.row;
    }
    Pattern pattern{finder_.memory(
        address, pixel_bits(across, is_multicolour), fetched,
        is_bitmap ? "the bitmap" : fmt::format("row {} of character ${:02x}", cell.row, glyph.b))};
    for (const Side side : both_sides) {
      const bool in_rom = (address[side] & rom_mask) == rom_place;
      const unsigned seen = (pixel_.objects[side] & LatchSet::playfield1) != 0 ? 2 : 0;
      pattern.value[side] =
          in_rom ? seen : pixel_value(pattern.byte.value[side], across, is_multicolour);
      pattern.in_rom |= in_rom;
    }
    pattern.is_exact = !pattern.in_rom || !is_multicolour;
    return pattern;
  }

  bool compare_pattern(const Pattern& pattern, bool is_bitmap) {
    const std::vector<ChipInput> pointers =
        layout(is_bitmap ? bitmap_bits : character_bits, pattern.byte.when,
               is_bitmap ? "the bitmap's address" : "the character set's address");
    if (!pattern.in_rom) return finder_.compare_fetched(pattern.byte, pointers, pixel_.path);
    bool differs = false;
    for (const ChipInput& pointer : pointers) differs |= finder_.compare(pointer, pixel_.path);
    return differs;
  }

  LeadFinder& finder_;
  const BeamPixel& pixel_;
  Both<Cycle> when_;
  int line_;
};

}  // namespace

// A colour that is written in one column shows from the second pixel of the next.
Both<Cycle> time_of_c64_pixel(const Machine& machine, const BeamPixel& pixel) {
  return later_by(pixel.start_of(machine, static_cast<int>(pixel.line)),
                  (c64::Revision::pixel_of_x0 + pixel.x - 1) / c64::pixels_per_column);
}

void compare_c64_pixel(LeadFinder& finder, const BeamPixel& pixel, Both<Cycle> when) {
  VicPixel(finder, pixel, when).compare();
}

}  // namespace latchtrace
