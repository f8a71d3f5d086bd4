#pragma once

// Offsets in the structures of AmigaOS that programs look into, and the chip registers that the
// built-in system touches.

#include "models/a500/registers.hpp"

namespace latchtrace::a500 {

inline constexpr Address exec_base_pointer = 4;
inline constexpr std::uint32_t key_matrix_size = 16;  // a bit for each key code
inline constexpr std::uint32_t signals_of_the_system = 0xffff;
inline constexpr unsigned most_planes = 8;  // of a BitMap
// Where a view begins.
inline constexpr int standard_left = 0x81;
inline constexpr int standard_top = 0x2c;

// AmigaDOS counts addresses in longwords.
constexpr std::uint32_t to_bptr(Address address) { return address / 4; }
constexpr Address from_bptr(std::uint32_t bptr) { return bptr * 4; }

// clang-format off
namespace node { enum : Address { Next = 0, Previous = 4, Type = 8, Priority = 9, Name = 10 }; }
namespace list { enum : Address { Head = 0, Tail = 4, Last = 8, Size = 14 }; }
namespace library { enum : Address { NegativeSize = 16, PositiveSize = 18, Version = 20 }; }
namespace resident {
enum : Address { Self = 2, Flags = 10, Version = 11, Name = 14, Init = 22, Size = 26 };
}
namespace memory_header {
enum : Address { Attributes = 14, First = 16, Lower = 20, Upper = 24, Free = 28, Size = 32 };
}
namespace interrupt { enum : Address { Data = 14, Code = 18, Size = 22 }; }
namespace interrupt_vector { enum : Address { Data = 0, Code = 4, Node = 8, Size = 12 }; }
namespace server_list { enum : Address { Acknowledge = 18, Size = 24 }; }
namespace cia_base {
enum : Address { IcrAddress = 34, Enabled = 40, Requested = 41, Vectors = 64, Size = 124 };
}
namespace port { enum : Address { Flags = 14, Signal = 15, Task = 16, Messages = 20, Size = 34 }; }
namespace message { enum : Address { ReplyPort = 14, Length = 18 }; }
namespace io_request {
enum : Address { Device = 20, Unit = 24, Command = 28, Flags = 30, Error = 31, Actual = 32,
                 Length = 36, Data = 40, Offset = 44, Size = 56 };
}
namespace exec_base {
enum : Address { Complement = 38, SystemStackUpper = 54, SystemStackLower = 58, ChipEnd = 62,
                 SlowEnd = 78, InterruptVectors = 84, ThisTask = 276, DisableCount = 294,
                 ForbidCount = 295, Processors = 297, MemoryList = 322, ResourceList = 336,
                 DeviceList = 350,
                 LibraryList = 378, PortList = 392, SoftInterrupts = 434, FrameRate = 530,
                 MainsFrequency = 531, SemaphoreList = 532, EClockFrequency = 568, Size = 632 };
}
namespace process {
enum : Address { SignalsAllocated = 18, SignalsReceived = 26, TrapCode = 50, StackPointer = 54,
                 StackLower = 58, StackUpper = 62, OwnMemory = 74,
                 Port = 92, StackSize = 132, Result = 148, CurrentFolder = 152,
                 Input = 156, Output = 160, ConsolePort = 164, FilePort = 168, Cli = 172,
                 ReturnAddress = 176, Window = 184, HomeFolder = 188, Arguments = 204, Size = 228 };
}
namespace cli {
enum : Address { CommandName = 16, StandardInput = 28, CurrentInput = 32, CurrentOutput = 48,
                 DefaultStack = 52, StandardOutput = 56, Module = 60, Size = 64 };
}
namespace file_handle { enum : Address { Interactive = 4, Port = 8, Argument = 36 }; }
namespace graphics_base {
enum : Address { ActiveView = 34, CopperStart = 38, LongFrameList = 50, ShortFrameList = 54,
                 Fonts = 140, DefaultFont = 154, SpritesTaken = 166, DisplayFlags = 206,
                 DisplayRows = 216, DisplayColumns = 218, Chips = 236, Spare = 550, Size = 552 };
}
namespace input_event {
enum : Address { Next = 0, Class = 4, Code = 6, Qualifiers = 8, X = 10, Y = 12, Size = 22 };
inline constexpr std::uint8_t raw_key = 1, raw_mouse = 2;
inline constexpr std::uint16_t left_button = 0x68, right_button = 0x69, no_button = 0xff,
                               released = 0x80;
}
namespace layer {
enum : Address { Behind = 4, RastPort = 12, Bounds = 16, Window = 40, Layers = 68, Region = 126,
                 Size = 160 };
}
namespace region { enum : Address { Bounds = 0, First = 8, Size = 12, OwnBounds = 20, End = 28 }; }
namespace buffer_info { enum : Address { Free = 8, Shown = 40, Size = 84 }; }
namespace intuition_text {
enum : Address { Pens = 0, Left = 4, Top = 6, Font = 8, Letters = 12, Next = 16 };
}
namespace view {
enum : Address { ViewPort = 0, LongFrameList = 4, Top = 12, Left = 14, Modes = 16, Size = 18 };
}
namespace view_port {
enum : Address { Next = 0, ColourMap = 4, DisplayList = 8, UserLists = 20, Width = 24, Height = 26,
                 Left = 28, Top = 30, Modes = 32, SpritePriorities = 34, Raster = 36, Size = 40 };
}
namespace view_mode {
enum : std::uint16_t { Interlace = 4, SecondInFront = 0x40, HalfBright = 0x80,
                       DualPlayfield = 0x400, HoldAndModify = 0x800, Hidden = 0x2000, Hires = 0x8000 };
}
namespace raster_info { enum : Address { Next = 0, BitMap = 4, X = 8, Y = 10, Size = 12 }; }
namespace copper_list { enum : Address { Start = 4, Room = 8, Size = 10 }; }
namespace bitmap {
enum : Address { RowSize = 0, Rows = 2, Flags = 4, Depth = 5, Planes = 8, Size = 40 };
}
namespace rast_port {
enum : Address { Layer = 0, BitMap = 4, AreaPattern = 8, Area = 16, Mask = 24, Pen = 25, BackPen = 26,
                 OutlinePen = 27, Mode = 28, AreaPatternSize = 29, LinePatternBit = 30,
                 Flags = 32, LinePattern = 34, X = 36, Y = 38, Font = 52, TextHeight = 58, TextWidth = 60,
                 TextBaseline = 62, TextSpacing = 64, Size = 100 };
}
namespace text_font {
enum : Address { Height = 20, Flags = 23, Width = 24, Baseline = 26, BoldSmear = 28, First = 32,
                 Last = 33, Glyphs = 34, RowSize = 38, Places = 40, Advances = 44, Kerning = 48,
                 Size = 52 };
}

namespace node_type {
enum : std::uint8_t { Interrupt = 2, Device = 3, Port = 4, Message = 5, Reply = 7, Resource = 8,
                      Library = 9, Memory = 10, SoftInterrupt = 11, Process = 13 };
}
namespace memory_flag {
enum : std::uint32_t { Public = 1, Chip = 2, Fast = 4, Clear = 1U << 16U, Largest = 1U << 17U,
                       Reverse = 1U << 18U, Total = 1U << 19U };
}

namespace chip_register {
enum : Address { Dmaconr = 0xdff002, Joy0dat = 0xdff00a, Potgor = 0xdff016, Deniseid = 0xdff07c,
                 Potgo = 0xdff034, Cop1lc = 0xdff080, Cop2lc = 0xdff084,
                 Copjmp1 = 0xdff088, Copjmp2 = 0xdff08a,
                 Diwstrt = 0xdff08e, Diwstop = 0xdff090, Ddfstrt = 0xdff092, Ddfstop = 0xdff094,
                 Dmacon = 0xdff096, Intena = 0xdff09a, Intreq = 0xdff09c, Adkcon = 0xdff09e,
                 Aud0lc = 0xdff0a0, Aud0len = 0xdff0a4, Aud0per = 0xdff0a6, Aud0vol = 0xdff0a8,
                 Bpl1pt = 0xdff0e0, Bplcon0 = 0xdff100, Bplcon1 = 0xdff102, Bplcon2 = 0xdff104,
                 Bpl1mod = 0xdff108, Spr0pt = 0xdff120, Color00 = 0xdff180,
                 CiaAPra = 0xbfe001, CiaADdra = 0xbfe201, CiaASdr = 0xbfec01, CiaAIcr = 0xbfed01,
                 CiaBPra = 0xbfd000, CiaBPrb = 0xbfd100, CiaBDdra = 0xbfd200, CiaBDdrb = 0xbfd300,
                 CiaBIcr = 0xbfdd00, CiaATodLow = 0xbfe801, CiaBTodLow = 0xbfd800,
                 CiaACrb = 0xbfef01 };
}
// Bits of INTENA and INTREQ.
namespace interrupt_bit {
enum : unsigned { Soft = 2, Ports = 3, Copper = 4, VerticalBlank = 5, Blit = 6, External = 13,
                  Master = 14, Count = 16 };
}
// clang-format on

// No memory is of both.
constexpr bool asks_for_both_kinds(std::uint32_t flags) {
  return (~flags & (memory_flag::Chip | memory_flag::Fast)) == 0;
}

}  // namespace latchtrace::a500
