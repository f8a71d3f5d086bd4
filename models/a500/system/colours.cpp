// graphics.library's ColorMaps.

#include "models/a500/system/copper_lists.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

namespace colour_map {
enum : Address { Count = 2, Table = 4, Size = 8 };
}

// Those of a new screen under Kickstart 1.3.
constexpr std::uint16_t default_colours[] = {
    0x05a, 0xfff, 0x002, 0xf80, 0x00f, 0xf0f, 0x0ff, 0xfff, 0x620, 0xe50, 0x9f1,
    0xeb0, 0x55f, 0x92f, 0x0f8, 0xccc, 0x000, 0xd22, 0x000, 0xfca, 0x444, 0x555,
    0x666, 0x777, 0x888, 0x999, 0xaaa, 0xbbb, 0xccc, 0xddd, 0xeee, 0xfff};
constexpr std::size_t colour_registers = std::size(default_colours);
constexpr unsigned most_colours = 256;  // of any Amiga

// 0 if the map has no such colour.
Address place_of_colour(const System& os, Address map, std::uint16_t number) {
  if (map == 0 || number >= os.word(map + colour_map::Count)) return 0;
  return os.longword(map + colour_map::Table) + 2 * number;
}

void set_in_map(System& os, Address map, std::uint16_t number, std::uint16_t colour) {
  if (const Address at = place_of_colour(os, map, number)) os.put_word(at, colour & 0xfffU);
}

void set_colours(System& os, Address port, std::uint16_t first,
                 std::span<const std::uint16_t> colours) {
  if (port == 0) return;
  std::vector<ListEntry> moves;
  for (std::size_t n = first; const std::uint16_t colour : colours) {
    set_in_map(os, os.longword(port + view_port::ColourMap), n, colour);
    if (n < colour_registers)
      moves.push_back(ListEntry::move(chip_register::Color00 + 2 * n, colour & 0xfffU));
    ++n;
  }
  change_moves(os, os.longword(port + view_port::DisplayList), moves);
}

std::uint16_t colour_of(unsigned red, unsigned green, unsigned blue) {
  return (red & 15U) << 8U | (green & 15U) << 4U | (blue & 15U);
}

std::uint16_t colour_passed(const System& os) { return colour_of(os.d(1), os.d(2), os.d(3)); }

// From three fractions of 32 bits.
std::uint16_t coarse_colour(std::uint32_t red, std::uint32_t green, std::uint32_t blue) {
  return colour_of(red >> 28U, green >> 28U, blue >> 28U);
}

std::uint16_t fine_colour_passed(const System& os) {
  return coarse_colour(os.d(1), os.d(2), os.d(3));
}

void load_colours(System& os) {
  std::vector<std::uint16_t> colours(std::max(os.signed_d(0), 0));
  for (std::size_t n = 0; n < colours.size(); ++n) colours[n] = os.word(os.a(1) + 2 * n);
  set_colours(os, os.a(0), 0, colours);
}

std::uint32_t get_colour(System& os) {
  const Address at = place_of_colour(os, os.a(0), os.d(0));
  return at != 0 ? os.word(at) : ~0U;
}

constexpr Function colour_table[] = {
    {"GetColorMap", [](System& os) { os.give(new_colour_map(os, os.d(0))); }},
    {"FreeColorMap", [](System& os) { free_colour_map(os, os.a(0)); }},
    {"LoadRGB4", load_colours},
    {"SetRGB4",
     [](System& os) { set_colours(os, os.a(0), os.d(0), std::array{colour_passed(os)}); }},
    {"SetRGB4CM", [](System& os) { set_in_map(os, os.a(0), os.d(0), colour_passed(os)); }},
    {"LoadRGB32", [](System& os) { load_fine_colours(os, os.a(0), os.a(1)); }},
    {"SetRGB32",
     [](System& os) { set_colours(os, os.a(0), os.d(0), std::array{fine_colour_passed(os)}); }},
    {"SetRGB32CM", [](System& os) { set_in_map(os, os.a(0), os.d(0), fine_colour_passed(os)); }},
    {"GetRGB4", gives<get_colour>},
};

}  // namespace

std::span<const Function> colour_functions() { return colour_table; }

Address new_colour_map(System& os, std::uint16_t count) {
  const Address map = os.new_structure(colour_map::Size + 2 * count);
  os.put_word(map + colour_map::Count, count);
  os.put_longword(map + colour_map::Table, map + colour_map::Size);
  for (std::size_t n = 0; n < colour_registers; ++n) set_in_map(os, map, n, default_colours[n]);
  return map;
}

void free_colour_map(System& os, Address map) {
  if (map != 0) os.heap.release(map, colour_map::Size + 2 * os.word(map + colour_map::Count));
}

// Each is a number and three parts, in words. The number -1 ends them.
void load_colour_specs(System& os, Address port, Address specs) {
  for (Address at = specs; specs != 0 && os.signed_word(at) >= 0 && at < specs + 8 * most_colours;
       at += 8) {
    set_colours(os, port, os.word(at),
                std::array{colour_of(os.word(at + 2), os.word(at + 4), os.word(at + 6))});
  }
}

// Each run begins with its count and its first number.
void load_fine_colours(System& os, Address port, Address table) {
  for (Address at = table; table != 0 && os.word(at) != 0 && at < table + 16 * most_colours;) {
    const std::uint16_t first = os.word(at + 2);
    std::vector<std::uint16_t> colours(std::min<unsigned>(os.word(at), most_colours));
    at += 4;
    for (std::uint16_t& colour : colours) {
      colour = coarse_colour(os.longword(at), os.longword(at + 4), os.longword(at + 8));
      at += 12;
    }
    set_colours(os, port, first, colours);
  }
}

std::vector<std::uint16_t> colours_of(const System& os, Address port) {
  const Address map = os.longword(port + view_port::ColourMap);
  if (map == 0) return {std::begin(default_colours), std::end(default_colours)};
  std::vector<std::uint16_t> colours(
      std::min<std::size_t>(os.word(map + colour_map::Count), colour_registers));
  for (std::size_t n = 0; n < colours.size(); ++n)
    colours[n] = os.word(place_of_colour(os, map, n));
  return colours;
}

}  // namespace latchtrace::a500
