// intuition.library: screens without windows, of which the front one is shown.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace intuition_base { enum : Address { View = 34, ActiveScreen = 56, FirstScreen = 60 }; }
namespace new_screen {
enum : Address { Top = 2, Width = 4, Height = 6, Depth = 8, Modes = 12, Type = 14, Font = 16,
                 Title = 20, BitMap = 28 };
}
// The RasInfo is ours, behind the Screen.
namespace screen {
enum : Address { Top = 10, Width = 12, Height = 14, Flags = 20, Title = 22, BarHeight = 30,
                 Font = 40, ViewPort = 44, RastPort = 84, BitMap = 184, Size = 346, Raster = 348,
                 End = 360 };
}
namespace screen_flag { enum : std::uint16_t { OwnBitMap = 0x40, Behind = 0x80, Quiet = 0x100 }; }
namespace remembered { enum : Address { Next = 0, Length = 4, Memory = 8, Size = 12 }; }
// clang-format on
constexpr std::uint8_t bar_height = 10;

// Programs ask for the size of the display in this way. Only the numbers are filled in.
std::uint32_t describe_workbench(System& os) {
  using namespace screen;
  constexpr Address port = ViewPort;
  constexpr Address map = BitMap;
  constexpr std::uint16_t workbench_type = 1;
  if ((os.d(1) & 0xffffU) != workbench_type)
    os.refuse("intuition.library's GetScreenData for a custom screen");
  const std::uint16_t width = os.word(os.graphics + graphics_base::DisplayColumns);
  const std::uint16_t height = os.word(os.graphics + graphics_base::DisplayRows);
  Bytes fields(Size);
  const std::pair<Address, unsigned> words[] = {{Width, width},
                                                {Height, height},
                                                {port + view_port::Width, width},
                                                {port + view_port::Height, height},
                                                {port + view_port::Modes, view_mode::Hires},
                                                {map + bitmap::RowSize, width / 8},
                                                {map + bitmap::Rows, height}};
  for (const auto& [at, value] : words) {
    fields[at] = value >> 8U;
    fields[at + 1] = value;
  }
  fields[BarHeight] = bar_height;
  fields[map + bitmap::Depth] = 2;
  fields.resize(std::min<std::size_t>(os.d(0) & 0xffffU, Size));
  os.deliver(os.a(0), fields);
  return 1;
}

void give_current_time(System& os) {
  os.put_longword(os.a(0), os.frames / os.frame_rate());
  os.put_longword(os.a(1), os.frames % os.frame_rate() * 1'000'000 / os.frame_rate());
}

Address intuition(System& os) { return os.base_of("intuition.library"); }

std::vector<Address> screens(System& os) {
  return os.chain(os.longword(intuition(os) + intuition_base::FirstScreen));
}

std::vector<Address> screens_without(System& os, Address left_out) {
  std::vector<Address> others = screens(os);
  std::erase(others, left_out);
  return others;
}

Address view_of_screens(System& os) {
  return screens(os).empty() ? os.blank_view : intuition(os) + intuition_base::View;
}

void make_screen(System& os, Address at) {
  make_view_port(os, intuition(os) + intuition_base::View, at + screen::ViewPort);
}

// With no screen, a program's own view stays.
void show_front_screen(System& os) {
  const std::vector<Address> all = screens(os);
  if (all.empty()) return;
  if (all.size() > 1 && os.word(all.front() + screen::Top) != 0)
    os.refuse("intuition.library to show two screens at once");
  os.put_longword(view_of_screens(os) + view::ViewPort, all.front() + screen::ViewPort);
  merge_view(os, view_of_screens(os));
  load_view(os, view_of_screens(os));
}

void remake_screens(System& os) {
  for (const Address at : screens(os)) make_screen(os, at);
  show_front_screen(os);
}

void put_in_order(System& os, std::span<const Address> order) {
  Address link = intuition(os) + intuition_base::FirstScreen;
  for (const Address at : order) os.put_longword(std::exchange(link, at), at);
  os.put_longword(link, 0);
  os.put_longword(intuition(os) + intuition_base::ActiveScreen, order.empty() ? 0 : order.front());
  if (order.empty()) load_view(os, os.blank_view);
  remake_screens(os);
}

void arrange_screen(System& os, Address at, bool is_in_front) {
  std::vector<Address> order = screens_without(os, at);
  order.insert(is_in_front ? order.begin() : order.end(), at);
  put_in_order(os, order);
}

std::uint32_t plane_size(const System& os, Address map) {
  return os.word(map + bitmap::RowSize) * os.word(map + bitmap::Rows);
}

void free_screen(System& os, Address at) {
  const Address map = at + screen::BitMap;
  if ((os.word(at + screen::Flags) & screen_flag::OwnBitMap) == 0) {
    for (unsigned n = 0; n < os.byte(map + bitmap::Depth); ++n)
      os.heap.release(os.longword(map + bitmap::Planes + 4 * n), plane_size(os, map));
  }
  free_view_port_lists(os, at + screen::ViewPort);
  free_colour_map(os, os.longword(at + screen::ViewPort + view_port::ColourMap));
  os.heap.release(at, screen::End);
}

// False if memory runs out.
bool give_bitmap(System& os, Address at, Address wanted) {
  const Address map = at + screen::BitMap;
  if ((os.word(at + screen::Flags) & screen_flag::OwnBitMap) != 0) {
    os.put_bytes(map, os.bytes(os.longword(wanted + new_screen::BitMap), bitmap::Size));
    return true;
  }
  const unsigned depth = std::min<unsigned>(os.word(wanted + new_screen::Depth), 8);
  init_bitmap(os, map, depth, os.word(at + screen::Width), os.word(at + screen::Height));
  for (unsigned n = 0; n < depth; ++n) {
    const Address plane =
        allocate_for_program(os, plane_size(os, map), memory_flag::Chip | memory_flag::Clear);
    if (plane == 0) return false;
    os.put_longword(map + bitmap::Planes + 4 * n, plane);
  }
  return true;
}

void describe_screen(System& os, Address at, Address wanted) {
  constexpr std::uint16_t colours = 32;
  const Address port = at + screen::ViewPort;
  init_view_port(os, port);
  for (const auto& [to, from] :
       {std::pair<Address, Address>{port + view_port::Top, at + screen::Top},
        {port + view_port::Width, at + screen::Width},
        {port + view_port::Height, at + screen::Height},
        {port + view_port::Modes, wanted + new_screen::Modes}}) {
    os.put_word(to, os.word(from));
  }
  os.put_longword(port + view_port::ColourMap, new_colour_map(os, colours));
  os.put_longword(port + view_port::Raster, at + screen::Raster);
  os.put_longword(at + screen::Raster + raster_info::BitMap, at + screen::BitMap);
  init_rast_port(os, at + screen::RastPort);
  os.put_longword(at + screen::RastPort + rast_port::BitMap, at + screen::BitMap);
  os.put_longword(at + screen::Title, os.longword(wanted + new_screen::Title));
  os.put_longword(at + screen::Font, os.longword(wanted + new_screen::Font));
  os.put_byte(at + screen::BarHeight, bar_height);
}

std::uint32_t open_screen(System& os) {
  const Address wanted = os.a(0);
  const std::uint16_t flags = os.word(wanted + new_screen::Type);
  const Address at = os.new_structure(screen::End);
  const auto copy_size = [&](Address to, Address from, Address standard) {
    os.put_word(at + to, os.word(os.signed_word(wanted + from) < 0 ? os.graphics + standard
                                                                   : wanted + from));
  };
  copy_size(screen::Width, new_screen::Width, graphics_base::DisplayColumns);
  copy_size(screen::Height, new_screen::Height, graphics_base::DisplayRows);
  os.put_word(at + screen::Top, os.word(wanted + new_screen::Top));
  os.put_word(at + screen::Flags, flags);
  if (!give_bitmap(os, at, wanted)) {
    free_screen(os, at);
    return 0;
  }
  describe_screen(os, at, wanted);
  if ((flags & screen_flag::Quiet) == 0)
    os.shortfalls.note_stand_in("a screen", "which has no title bar or pointer without --rom");
  if (os.word(intuition(os) + intuition_base::View + view::Left) == 0)
    init_view(os, intuition(os) + intuition_base::View);
  arrange_screen(os, at, (flags & screen_flag::Behind) == 0);
  return at;
}

void close_screen(System& os) {
  put_in_order(os, screens_without(os, os.a(0)));
  free_screen(os, os.a(0));
  os.give(1);
}

// A program may name the Workbench screen by the 0 that it finds for it.
template <bool IsInFront>
void move_screen(System& os) {
  if (std::ranges::count(screens(os), os.a(0)) > 0) arrange_screen(os, os.a(0), IsInFront);
}

std::uint32_t allocate_remembered(System& os) {
  const Address memory = allocate_for_program(os, os.d(0), os.d(1));
  if (memory == 0) return 0;
  const Address note = os.new_structure(remembered::Size);
  os.put_longword(note + remembered::Next, os.longword(os.a(0)));
  os.put_longword(note + remembered::Length, os.d(0));
  os.put_longword(note + remembered::Memory, memory);
  os.put_longword(os.a(0), note);
  return memory;
}

void free_remembered(System& os) {
  for (const Address note : os.chain(os.longword(os.a(0)))) {
    if (os.signed_d(0) != 0)
      os.heap.release(os.longword(note + remembered::Memory),
                      os.longword(note + remembered::Length));
    os.heap.release(note, remembered::Size);
  }
  os.put_longword(os.a(0), 0);
}

// There is no Workbench screen, so none needs closing or moving.
constexpr Function intuition_table[] = {
    {"CloseWorkBench", [](System& os) { os.give(1); }},
    {"OpenWorkBench", [](System& os) { os.give(1); }},
    {"WBenchToBack"},
    {"WBenchToFront"},
    {"GetScreenData", gives<describe_workbench>},
    {"OpenScreen", gives<open_screen>},
    {"CloseScreen", close_screen},
    {"ScreenToFront", move_screen<true>},
    {"ScreenToBack", move_screen<false>},
    {"ShowTitle"},
    {"MakeScreen", [](System& os) { make_screen(os, os.a(0)); }},
    {"RethinkDisplay", show_front_screen},
    {"RemakeDisplay", remake_screens},
    {"ViewAddress", gives<view_of_screens>},
    {"AllocRemember", gives<allocate_remembered>},
    {"FreeRemember", free_remembered},
    {"CurrentTime", give_current_time},
};

}  // namespace

std::span<const Function> intuition_functions() { return intuition_table; }

}  // namespace latchtrace::a500
