// graphics.library's ColorMaps.

#include "models/a500/system/copper_lists.hpp"
#include "models/a500/system/functions.hpp"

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

std::uint16_t colour_passed(const System& os) {
  return (os.d(1) & 15U) << 8U | (os.d(2) & 15U) << 4U | (os.d(3) & 15U);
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
