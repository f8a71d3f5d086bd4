// intuition.library's windows. Their frames take up AROS's room, but are not drawn.

#include <algorithm>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/intuition.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/tags.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace new_window {
enum : Address { Left = 0, Top = 2, Width = 4, Height = 6, Classes = 10, Flags = 14, Gadgets = 18,
                 Title = 26, Screen = 30, Type = 46, Tags = 48 };
}
namespace window_tag {
enum : std::uint32_t { Left = user_tag + 100, Top, Width, Height, DetailPen, BlockPen, Classes, Flags,
                       Gadgets, CheckMark, Title, ScreenTitle, Screen, SuperBitMap, MinWidth,
                       MinHeight, MaxWidth, MaxHeight, InnerWidth, InnerHeight, PublicScreenName,
                       PublicScreen, FallBack, Zoom = user_tag + 125, MouseQueue, BackFill,
                       RepeatQueue, SizeGadget, DragBar, DepthGadget, CloseGadget, Backdrop,
                       ReportsMouse, NoCareRefresh, Borderless, Activate, TrapsRightButton,
                       SimpleRefresh = user_tag + 140, SmartRefresh, SizeOnRight, SizeBelow,
                       AutoAdjust, OwnOrigin, NewLookMenus = user_tag + 147 };
}
// clang-format on

constexpr std::uint32_t window_with_port = Address{window::Size} + port::Size;  // for replies

struct WindowWish {
  Box box{0, 0, -1, -1};  // as large as the screen
  int inner_width = 0;
  int inner_height = 0;
  std::uint32_t classes = 0;
  std::uint32_t flags = 0;
  Address gadgets = 0;
  Address title = 0;
  Address screen = 0;  // the Workbench
};

WindowWish read_new_window(const System& os, Address at) {
  constexpr std::uint16_t on_workbench = 1;
  using namespace new_window;
  if (at == 0) return {};
  return {.box = {os.signed_word(at + Left), os.signed_word(at + Top), os.signed_word(at + Width),
                  os.signed_word(at + Height)},
          .classes = os.longword(at + Classes),
          .flags = os.longword(at + Flags),
          .gadgets = os.longword(at + Gadgets),
          .title = os.longword(at + Title),
          .screen = (os.word(at + Type) & 15U) == on_workbench ? 0 : os.longword(at + Screen)};
}

void read_window_tags(const System& os, Address list, WindowWish& wish) {
  using namespace window_tag;
  Tags tags(os, list);
  for (const auto& [tag, size] : {std::pair{Left, &wish.box.x},
                                  {Top, &wish.box.y},
                                  {Width, &wish.box.width},
                                  {Height, &wish.box.height},
                                  {InnerWidth, &wish.inner_width},
                                  {InnerHeight, &wish.inner_height}}) {
    *size = static_cast<std::int16_t>(tags.take(tag, *size));
  }
  wish.classes = tags.take(Classes, wish.classes);
  wish.flags |= tags.take(Flags, 0);
  for (const auto& [tag, bit] : {std::pair{SizeGadget, window_flag::SizeGadget},
                                 {DragBar, window_flag::DragBar},
                                 {DepthGadget, window_flag::DepthGadget},
                                 {CloseGadget, window_flag::CloseGadget},
                                 {Backdrop, window_flag::Backdrop},
                                 {ReportsMouse, window_flag::ReportsMouse},
                                 {Borderless, window_flag::Borderless},
                                 {Activate, window_flag::Activate},
                                 {TrapsRightButton, window_flag::TrapsRightButton},
                                 {SizeOnRight, window_flag::SizeOnRight},
                                 {SizeBelow, window_flag::SizeBelow},
                                 {OwnOrigin, window_flag::OwnOrigin}}) {
    wish.flags = tags.take_flag(tag, wish.flags, bit);
  }
  wish.gadgets = tags.take(Gadgets, wish.gadgets);
  wish.title = tags.take(Title, wish.title);
  wish.screen = tags.take(Screen, tags.take(PublicScreen, wish.screen));
  tags.refuse_all_but({DetailPen, BlockPen, CheckMark, ScreenTitle, MinWidth, MinHeight, MaxWidth,
                       MaxHeight, FallBack, Zoom, MouseQueue, BackFill, RepeatQueue, NoCareRefresh,
                       SimpleRefresh, SmartRefresh, AutoAdjust, NewLookMenus});
}

struct Borders {
  std::uint8_t left;
  std::uint8_t top;
  std::uint8_t right;
  std::uint8_t bottom;
};

Borders borders_for(const System& os, const WindowWish& wish) {
  using namespace window_flag;
  constexpr std::uint8_t size_gadget = 14;
  Borders borders{other_borders, top_border, other_borders, other_borders};
  if ((wish.flags & Borderless) != 0) borders = {};
  if (wish.title != 0 || (wish.flags & (DragBar | DepthGadget | CloseGadget)) != 0)
    borders.top += os.word(wish.screen + screen::RastPort + rast_port::TextHeight) + 1;
  if ((wish.flags & SizeGadget) == 0) return borders;
  if ((wish.flags & SizeBelow) != 0) borders.bottom = size_gadget;
  if ((wish.flags & (SizeBelow | SizeOnRight)) != SizeBelow) borders.right = size_gadget;
  return borders;
}

// It is made to fit its screen.
Box place_for(const System& os, const WindowWish& wish, Borders borders) {
  const int room_across = os.word(wish.screen + screen::Width);
  const int room_down = os.word(wish.screen + screen::Height);
  Box box = wish.box;
  if (wish.inner_width > 0) box.width = wish.inner_width + borders.left + borders.right;
  if (wish.inner_height > 0) box.height = wish.inner_height + borders.top + borders.bottom;
  box.width = box.width > 0 ? std::min(box.width, room_across) : room_across;
  box.height = box.height > 0 ? std::min(box.height, room_down) : room_down;
  box.x = std::clamp(box.x, 0, room_across - box.width);
  box.y = std::clamp(box.y, 0, room_down - box.height);
  return box;
}

// A program may give a window a port of its own while it has no classes.
void set_classes(System& os, Address at, std::uint32_t classes) {
  const Address port = os.longword(at + window::UserPort);
  if (classes != 0 && port == 0) os.put_longword(at + window::UserPort, new_port(os));
  if (classes == 0 && port != 0 && os.longword(at + window::Classes) != 0) {
    free_window_messages(os, at, true);
    delete_port(os, port);
    os.put_longword(at + window::UserPort, 0);
  }
  os.put_longword(at + window::Classes, classes);
}

Address open_window(System& os, const WindowWish& wish) {
  const Borders borders = borders_for(os, wish);
  const Box box = place_for(os, wish, borders);
  const Box inner{box.x + borders.left, box.y + borders.top,
                  box.width - borders.left - borders.right,
                  box.height - borders.top - borders.bottom};
  const Address shown = wish.screen + screen::RastPort;
  const Address area =
      new_layer(os, wish.screen + screen::Layers, os.longword(shown + rast_port::BitMap),
                (wish.flags & window_flag::OwnOrigin) != 0 ? inner : box);
  const Address at = os.new_structure(window_with_port);
  for (const auto& [field, value] : {std::pair{window::Left, box.x},
                                     {window::Top, box.y},
                                     {window::Width, box.width},
                                     {window::Height, box.height},
                                     {window::InnerWidth, inner.width},
                                     {window::InnerHeight, inner.height}}) {
    os.put_word(at + field, value);
  }
  const Address font = os.longword(shown + rast_port::Font);
  for (const auto& [field, value] : {std::pair{window::Flags, wish.flags},
                                     {window::Title, wish.title},
                                     {window::Screen, wish.screen},
                                     {window::Layer, area},
                                     {window::RastPort, os.longword(area + layer::RastPort)},
                                     {window::Font, font},
                                     {window::ReplyPort, at + window::Size}}) {
    os.put_longword(at + field, value);
  }
  os.put_bytes(at + window::Borders,
               std::array{borders.left, borders.top, borders.right, borders.bottom});
  os.put_longword(area + layer::Window, at);
  set_font(os, os.longword(area + layer::RastPort), font);
  init_port(os, at + window::Size, no_signal);
  set_classes(os, at, wish.classes);
  os.put_longword(at, os.longword(wish.screen + screen::FirstWindow));
  os.put_longword(wish.screen + screen::FirstWindow, at);

  if (borders.top != 0) os.shortfalls.note_stand_in("a window", "which has no frame without --rom");
  if ((wish.flags & window_flag::Activate) != 0) activate_window(os, at);
  show_mouse(os);
  return at;
}

Address open_described_window(System& os, Address tags) {
  WindowWish wish = read_new_window(os, os.a(0));
  if (tags == 0 && (wish.flags & window_flag::HasTags) != 0)
    tags = os.longword(os.a(0) + new_window::Tags);
  read_window_tags(os, tags, wish);
  if (wish.gadgets != 0) os.refuse("a window with gadgets");
  if ((wish.flags & window_flag::SuperBitMap) != 0) os.refuse("a window with a bitmap of its own");
  if (wish.screen == 0) wish.screen = workbench(os);
  return wish.screen != 0 ? open_window(os, wish) : 0;
}

void close_window(System& os) {
  const Address at = os.a(0);
  const Address shown = os.longword(at + window::Screen);
  if (!os.unchain(shown + screen::FirstWindow, at)) return;
  set_classes(os, at, 0);
  free_window_messages(os, at, false);
  if (at == active_window(os)) activate_window(os, os.longword(shown + screen::FirstWindow));
  delete_layer(os, os.longword(at + window::Layer));
  os.heap.release(at, window_with_port);
}

void set_pointer(System& os) {
  const Address at = os.a(0);
  os.put_longword(at + window::Pointer, os.a(1));
  for (unsigned n = 0; n < 4; ++n) os.put_byte(at + window::PointerHeight + n, os.d(n));
  show_mouse(os);
}

void clear_pointer(System& os) {
  os.put_longword(os.a(0) + window::Pointer, 0);
  show_mouse(os);
}

std::uint32_t set_menus(System& os) {
  os.put_longword(os.a(0) + window::Menus, os.a(1));
  return 1;
}

void set_window_title(System& os) {
  if (os.a(1) != ~0U) os.put_longword(os.a(0) + window::Title, os.a(1));
}

// As none hides another, their order does not show.
constexpr Function window_table[] = {
    {"OpenWindow", [](System& os) { os.give(open_described_window(os, 0)); }},
    {"OpenWindowTagList", [](System& os) { os.give(open_described_window(os, os.a(1))); }},
    {"CloseWindow", close_window},
    {"ActivateWindow", [](System& os) { activate_window(os, os.a(0)); }},
    {"WindowToFront"},
    {"WindowToBack"},
    {"SetWindowTitles", set_window_title},
    {"ViewPortAddress",
     [](System& os) { os.give(os.longword(os.a(0) + window::Screen) + screen::ViewPort); }},
    {"ModifyIDCMP",
     [](System& os) {
       set_classes(os, os.a(0), os.d(0));
       os.give(1);
     }},
    {"ReportMouse",
     [](System& os) {
       os.set_bits_at(os.a(0) + window::Flags, window_flag::ReportsMouse, os.signed_d(0) != 0);
     }},
    {"SetPointer", set_pointer},
    {"ClearPointer", clear_pointer},
    {"SetMenuStrip", gives<set_menus>},
    {"ResetMenuStrip", gives<set_menus>},
    {"ClearMenuStrip", [](System& os) { os.put_longword(os.a(0) + window::Menus, 0); }},
};

}  // namespace

std::span<const Function> window_functions() { return window_table; }

std::vector<Address> windows_of(const System& os, Address shown) {
  return os.chain(os.longword(shown + screen::FirstWindow));
}

Box box_of_window(const System& os, Address at) {
  return {os.signed_word(at + window::Left), os.signed_word(at + window::Top),
          os.word(at + window::Width), os.word(at + window::Height)};
}

Address active_window(const System& os) { return os.input.active_window; }

void activate_window(System& os, Address at) {
  const Address old = std::exchange(os.input.active_window, at);
  if (at == old) return;
  os.put_longword(intuition(os) + intuition_base::ActiveWindow, at);
  for (const Address changed : {old, at}) {
    if (changed == 0) continue;
    os.set_bits_at(changed + window::Flags, window_flag::Active, changed == at);
    tell_window(os, changed, changed == at ? message_class::Activated : message_class::Deactivated);
  }
  show_mouse(os);
}

}  // namespace latchtrace::a500
