#pragma once

// What the parts of intuition.library share, with layers.library below it.

#include "models/a500/system/surface.hpp"

namespace latchtrace::a500 {

// clang-format off
namespace intuition_base {
enum : Address { View = 34, ActiveWindow = 52, ActiveScreen = 56, FirstScreen = 60, Size = 64,
                 MouseY = 68 };
}
// The RasInfo and the TextAttr are ours, behind the Screen.
namespace screen {
enum : Address { FirstWindow = 4, Left = 8, Top = 10, Width = 12, Height = 14, MouseY = 16,
                 MouseX = 18, Flags = 20, Title = 22, BarHeight = 30, Font = 40, ViewPort = 44,
                 RastPort = 84, BitMap = 184, Layers = 224, Size = 346, Raster = 348, OwnFont = 360,
                 End = 368 };
}
namespace window {
enum : Address { Left = 4, Top = 6, Width = 8, Height = 10, MouseY = 12, MouseX = 14, Limits = 16,
                 Flags = 24, Menus = 28, Title = 32, Screen = 46, RastPort = 50, Borders = 54,
                 Pointer = 74, PointerHeight = 78, PointerX = 80, PointerY = 81, Classes = 82,
                 UserPort = 86, ReplyPort = 90, InnerMouseX = 108, InnerMouseY = 110,
                 InnerWidth = 112, InnerHeight = 114, Layer = 124, Font = 128, Size = 136 };
}
namespace window_flag {
enum : std::uint32_t { SizeGadget = 1, DragBar = 2, DepthGadget = 4, CloseGadget = 8,
                       SizeOnRight = 0x10, SizeBelow = 0x20, SuperBitMap = 0x80, Backdrop = 0x100,
                       ReportsMouse = 0x200, OwnOrigin = 0x400, Borderless = 0x800,
                       Activate = 0x1000, Active = 0x2000, TrapsRightButton = 0x10000,
                       HasTags = 0x40000, Ticked = 0x4000000 };
}
namespace message_class {
enum : std::uint32_t { Buttons = 8, MouseMove = 0x10, MenuPick = 0x100, RawKey = 0x400,
                       Activated = 0x40000, Deactivated = 0x80000, DeltaMove = 0x100000,
                       Letter = 0x200000, Tick = 0x400000 };
}
// clang-format on

// Those of AROS, with topaz at 8 rows.
inline constexpr std::uint8_t title_bar_height = 14;
inline constexpr std::uint8_t top_border = 6;
inline constexpr std::uint8_t other_borders = 4;

Address intuition(System& os);
// From the front.
std::vector<Address> screens(const System& os);
// It is opened when first asked for; 0 if memory runs out.
Address workbench(System& os);

std::vector<Address> windows_of(const System& os, Address shown);
Box box_of_window(const System& os, Address at);
Address active_window(const System& os);
void activate_window(System& os, Address at);
// Gives the windows and screens the mouse's place, and shows the active window's own pointer.
void show_mouse(System& os);
// If the window has asked for that class.
void tell_window(System& os, Address at, std::uint32_t kind, std::uint16_t code = 0,
                 Address event = 0);
// Frees the messages that have come back, and with `is_closing` also those that were never taken.
void free_window_messages(System& os, Address at, bool is_closing);

// Clears its part of the bitmap. Layers that overlap are refused.
Address new_layer(System& os, Address layers, Address map, Box box);
void delete_layer(System& os, Address at);

}  // namespace latchtrace::a500
