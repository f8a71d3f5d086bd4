// intuition.library's screens, of which the front one is shown.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/intuition.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/tags.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace new_screen {
enum : Address { Top = 2, Width = 4, Height = 6, Depth = 8, Modes = 12, Type = 14, Font = 16,
                 Title = 20, BitMap = 28, Tags = 32 };
}
namespace screen_flag {
enum : std::uint16_t { Workbench = 1, Custom = 15, OwnBitMap = 0x40, Behind = 0x80, Quiet = 0x100,
                       HasTags = 0x1000 };
}
namespace screen_buffer { enum : Address { BitMap = 0, Info = 4, IsOwner = 8, Size = 12 }; }
// clang-format on
constexpr unsigned workbench_depth = 2;

struct ScreenWish {
  int top = 0;
  int width = -1;  // that of the display
  int height = -1;
  unsigned depth = 1;
  std::uint16_t modes = 0;
  std::uint16_t flags = screen_flag::Custom;
  Address font = 0;
  Address title = 0;
  Address map = 0;
  Box shown{0, 0, INT16_MAX, INT16_MAX};
  bool is_interleaved = false;
  Address colours = 0;  // ColorSpecs
  Address fine_colours = 0;
};

ScreenWish read_new_screen(const System& os, Address at) {
  if (at == 0) return {};
  const std::uint16_t flags = os.word(at + new_screen::Type);
  return {.top = os.signed_word(at + new_screen::Top),
          .width = os.signed_word(at + new_screen::Width),
          .height = os.signed_word(at + new_screen::Height),
          .depth = os.word(at + new_screen::Depth),
          .modes = os.word(at + new_screen::Modes),
          .flags = flags,
          .font = os.longword(at + new_screen::Font),
          .title = os.longword(at + new_screen::Title),
          .map = (flags & screen_flag::OwnBitMap) != 0 ? os.longword(at + new_screen::BitMap) : 0};
}

void read_screen_tags(const System& os, Address list, ScreenWish& wish) {
  // clang-format off
  enum : std::uint32_t { Top = user_tag + 34, Width, Height, Depth, DetailPen, BlockPen, Title,
                         Colours, ErrorCode, Font, SystemFont, Type, BitMap, PublicName,
                         DisplayId = user_tag + 50, Clip, Overscan = user_tag + 52,
                         ShowTitle = user_tag + 54, Behind, Quiet, AutoScroll, Pens, FullPalette,
                         Draggable = user_tag + 62, Exclusive, SharePens, BackFill, Interleaved,
                         FineColours };
  // clang-format on
  constexpr std::uint32_t monitor_bits = 0xffff1000;
  constexpr std::uint32_t pal_monitor = 0x21000;
  constexpr std::uint32_t text_overscan = 1;
  Tags tags(os, list);
  wish.top = static_cast<std::int16_t>(tags.take(Top, wish.top));
  wish.width = static_cast<std::int16_t>(tags.take(Width, wish.width));
  wish.height = static_cast<std::int16_t>(tags.take(Height, wish.height));
  wish.depth = tags.take(Depth, wish.depth);
  wish.font = tags.take(Font, wish.font);
  wish.title = tags.take(Title, wish.title);
  wish.map = tags.take(BitMap, wish.map);
  wish.is_interleaved = tags.take(Interleaved, 0) != 0;
  wish.colours = tags.take(Colours, 0);
  wish.fine_colours = tags.take(FineColours, 0);
  wish.flags = tags.take_flag(Behind, wish.flags, screen_flag::Behind);
  wish.flags = tags.take_flag(Quiet, wish.flags, screen_flag::Quiet);
  const std::uint32_t mode = tags.take(DisplayId, wish.modes);
  if ((mode & monitor_bits) > pal_monitor)
    os.refuse(fmt::format("the monitor of mode ${:08x}", mode));
  if (const Address clip = tags.take(Clip, 0)) wish.shown = Box::of_rectangle(os, clip);
  if (wish.shown.x != 0 || wish.shown.y != 0 || tags.take(Overscan, 0) > text_overscan)
    os.refuse("a screen with overscan");
  wish.modes = mode & ~monitor_bits;
  tags.refuse_all_but({DetailPen, BlockPen, ErrorCode, SystemFont, Type, PublicName, ShowTitle,
                       AutoScroll, Pens, FullPalette, Draggable, Exclusive, SharePens, BackFill});
}

std::vector<Address> screens_without(const System& os, Address left_out) {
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
  if (all.size() > 1 && os.word(all.front() + screen::Top) != 0 && all[1] != os.input.workbench)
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

void free_screen(System& os, Address at) {
  if ((os.word(at + screen::Flags) & screen_flag::OwnBitMap) == 0)
    free_planes(os, at + screen::BitMap);
  free_view_port_lists(os, at + screen::ViewPort);
  free_colour_map(os, os.longword(at + screen::ViewPort + view_port::ColourMap));
  os.heap.release(at, screen::End);
}

void put_sizes(System& os, Address at, const ScreenWish& wish) {
  const int columns = os.word(os.graphics + graphics_base::DisplayColumns) /
                      ((wish.modes & view_mode::Hires) != 0 ? 1 : 2);
  const int rows = os.word(os.graphics + graphics_base::DisplayRows);
  const Address port = at + screen::ViewPort;
  init_view_port(os, port);
  os.put_word(port + view_port::Modes, wish.modes);
  for (const Address field : {at + screen::Top, port + view_port::Top})
    os.put_word(field, wish.top);
  os.put_word(at + screen::Width, wish.width < 0 ? columns : wish.width);
  os.put_word(at + screen::Height, wish.height < 0 ? rows : wish.height);
  os.put_word(port + view_port::Width,
              std::min<int>(os.word(at + screen::Width), wish.shown.width));
  os.put_word(port + view_port::Height,
              std::min<int>(os.word(at + screen::Height), wish.shown.height));
  // The margins of the title bar and of menus lie between these.
  constexpr std::uint8_t measures[] = {
      title_bar_height, 1, 5, 2, 4, top_border, other_borders, other_borders, other_borders};
  os.put_bytes(at + screen::BarHeight, measures);
  init_bitmap(os, at + screen::BitMap, std::min(wish.depth, most_planes),
              os.word(at + screen::Width), os.word(at + screen::Height));
}

void equip_screen(System& os, Address at, const ScreenWish& wish) {
  constexpr std::uint16_t colours = 32;
  const Address port = at + screen::ViewPort;
  os.put_longword(port + view_port::ColourMap, new_colour_map(os, colours));
  load_colour_specs(os, port, wish.colours);
  load_fine_colours(os, port, wish.fine_colours);
  os.put_longword(port + view_port::Raster, at + screen::Raster);
  os.put_longword(at + screen::Raster + raster_info::BitMap, at + screen::BitMap);
  init_rast_port(os, at + screen::RastPort);
  os.put_longword(at + screen::RastPort + rast_port::BitMap, at + screen::BitMap);
  os.put_longword(at + screen::Title, wish.title);

  const Address standard = os.longword(os.graphics + graphics_base::DefaultFont);
  os.put_longword(at + screen::OwnFont, os.longword(standard + node::Name));
  os.put_word(at + screen::OwnFont + 4, os.word(standard + text_font::Height));
  os.put_longword(at + screen::Font, wish.font != 0 ? wish.font : at + screen::OwnFont);
  set_font(os, at + screen::RastPort, loaded_font(os, os.longword(at + screen::Font)));
}

// Stored traces hold where all lies that follows IntuitionBase, so it cannot be made longer. It
// grows into the place of its name instead.
void make_room_for_mouse(System& os) {
  const Address base = intuition(os);
  const Address name = os.longword(base + node::Name);
  if (name != base + intuition_base::Size) return;
  os.put_longword(base + node::Name, os.new_text(os.text(name)));
  os.input.mouse_in_base = base + intuition_base::MouseY;
}

Address open_screen(System& os, const ScreenWish& wish) {
  const Address at = os.new_structure(screen::End);
  os.put_word(at + screen::Flags, wish.flags | (wish.map != 0 ? screen_flag::OwnBitMap : 0));
  put_sizes(os, at, wish);
  if (wish.map != 0) {
    os.put_bytes(at + screen::BitMap, os.bytes(wish.map, bitmap::Size));
  } else if (!allocate_planes(os, at + screen::BitMap, wish.is_interleaved)) {
    free_screen(os, at);
    return 0;
  }
  equip_screen(os, at, wish);
  if ((wish.flags & screen_flag::Quiet) == 0)
    os.shortfalls.note_stand_in("a screen", "which has no title bar or pointer without --rom");
  if (os.word(intuition(os) + intuition_base::View + view::Left) == 0)
    init_view(os, intuition(os) + intuition_base::View);
  make_room_for_mouse(os);
  arrange_screen(os, at, (wish.flags & screen_flag::Behind) == 0);
  show_mouse(os);
  return at;
}

Address open_described_screen(System& os, Address tags) {
  ScreenWish wish = read_new_screen(os, os.a(0));
  if (tags == 0 && (wish.flags & screen_flag::HasTags) != 0)
    tags = os.longword(os.a(0) + new_screen::Tags);
  read_screen_tags(os, tags, wish);
  return open_screen(os, wish);
}

// One that has windows stays.
std::uint32_t close_screen(System& os) {
  const Address at = os.a(0);
  if (std::ranges::count(screens(os), at) == 0 || !windows_of(os, at).empty()) return 0;
  if (at == os.input.workbench) os.input.workbench = 0;
  put_in_order(os, screens_without(os, at));
  free_screen(os, at);
  return 1;
}

// A program may name the Workbench screen by the 0 that it finds for it.
void move_screen(System& os, Address at, bool is_in_front) {
  if (std::ranges::count(screens(os), at) > 0) arrange_screen(os, at, is_in_front);
}

constexpr ScreenWish workbench_wish{.depth = workbench_depth,
                                    .modes = view_mode::Hires,
                                    .flags = screen_flag::Workbench | screen_flag::Behind};

// Programs ask for the size of the display in this way, which takes no open Workbench.
std::uint32_t copy_screen(System& os) {
  const std::uint32_t size = std::min<std::uint32_t>(os.d(0) & 0xffffU, screen::Size);
  if ((os.d(1) & 0xffffU) != screen_flag::Workbench) {
    os.deliver(os.a(0), os.bytes(os.a(1), size));
    return 1;
  }
  const Address draft = os.new_structure(screen::End);
  put_sizes(os, draft, workbench_wish);
  os.deliver(os.a(0), os.bytes(draft, size));
  os.put_bytes(draft, Bytes(screen::End));
  os.heap.release(draft, screen::End);
  return 1;
}

std::uint32_t lock_public_screen(System& os) {
  return os.a(0) == 0 || os.text(os.a(0)) == "Workbench" ? workbench(os) : 0;
}

std::uint32_t new_screen_buffer(System& os) {
  enum Flag : std::uint32_t { ScreensOwn = 1, Copy = 2 };
  const Address shown = os.a(0) + screen::BitMap;
  Address map = (os.d(0) & ScreensOwn) != 0 ? shown : os.a(1);
  const bool is_owner = map == 0;
  if (is_owner) map = new_bitmap_like(os, shown);
  if (map == 0) return 0;
  if ((os.d(0) & Copy) != 0 && map != shown) copy_bitmap(os, shown, map);
  const Address at = os.new_structure(screen_buffer::Size);
  os.put_longword(at + screen_buffer::BitMap, map);
  os.put_longword(at + screen_buffer::Info, os.new_structure(buffer_info::Size));
  os.put_byte(at + screen_buffer::IsOwner, is_owner ? 1 : 0);
  return at;
}

void free_screen_buffer(System& os) {
  const Address at = os.a(1);
  if (at == 0) return;
  if (os.byte(at + screen_buffer::IsOwner) != 0)
    free_bitmap(os, os.longword(at + screen_buffer::BitMap));
  os.heap.release(os.longword(at + screen_buffer::Info), buffer_info::Size);
  os.heap.release(at, screen_buffer::Size);
}

std::uint32_t change_screen_buffer(System& os) {
  const Address map = os.longword(os.a(1) + screen_buffer::BitMap);
  os.put_longword(os.a(0) + screen::RastPort + rast_port::BitMap, map);
  change_bitmap(os, os.a(0) + screen::ViewPort, map, os.longword(os.a(1) + screen_buffer::Info));
  return 1;
}

// Kickstart leaves it in a0 too, and some programs take it from there.
void give_view(System& os) {
  os.give(view_of_screens(os));
  os.set_a(0, os.d(0));
}

constexpr Function screen_table[] = {
    {"CloseWorkBench", [](System& os) { os.give(1); }},
    {"OpenWorkBench", [](System& os) { os.give(1); }},
    {"WBenchToBack", [](System& os) { move_screen(os, os.input.workbench, false); }},
    {"WBenchToFront", [](System& os) { move_screen(os, os.input.workbench, true); }},
    {"LockPubScreen", gives<lock_public_screen>},
    {"UnlockPubScreen"},
    {"GetScreenData", gives<copy_screen>},
    {"OpenScreen", [](System& os) { os.give(open_described_screen(os, 0)); }},
    {"OpenScreenTagList", [](System& os) { os.give(open_described_screen(os, os.a(1))); }},
    {"CloseScreen", gives<close_screen>},
    {"ScreenToFront", [](System& os) { move_screen(os, os.a(0), true); }},
    {"ScreenToBack", [](System& os) { move_screen(os, os.a(0), false); }},
    {"ShowTitle"},
    {"MakeScreen", [](System& os) { make_screen(os, os.a(0)); }},
    {"RethinkDisplay", show_front_screen},
    {"RemakeDisplay", remake_screens},
    {"ViewAddress", give_view},
    {"AllocScreenBuffer", gives<new_screen_buffer>},
    {"FreeScreenBuffer", free_screen_buffer},
    {"ChangeScreenBuffer", gives<change_screen_buffer>},
};

}  // namespace

std::span<const Function> screen_functions() { return screen_table; }

Address intuition(System& os) { return os.base_of("intuition.library"); }

std::vector<Address> screens(const System& os) {
  const Address base = os.base_if_made("intuition.library");
  return os.chain(base != 0 ? os.longword(base + intuition_base::FirstScreen) : 0);
}

// A real one has been there all along, so a program's own view stays.
Address workbench(System& os) {
  if (os.input.workbench != 0) return os.input.workbench;
  const Address shown = os.longword(os.graphics + graphics_base::ActiveView);
  os.input.workbench = open_screen(os, workbench_wish);
  if (shown != os.blank_view) load_view(os, shown);
  return os.input.workbench;
}

}  // namespace latchtrace::a500
