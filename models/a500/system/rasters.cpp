// graphics.library's bitmaps and RastPorts, as programs with Copper lists of their own
// use them.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
namespace bitmap { enum : Address { RowSize = 0, Rows = 2, Flags = 4, Depth = 5, Planes = 8 }; }
namespace rast_port {
enum : Address { BitMap = 4, Mask = 24, Pen = 25, BackPen = 26, OutlinePen = 27, Mode = 28,
                 LinePattern = 34, X = 36, Y = 38, Size = 100 };
}
// clang-format on

std::uint32_t row_size_of(std::uint16_t width) { return (width + 15U) / 16 * 2; }

std::uint32_t raster_size(const System& os) { return row_size_of(os.d(0)) * (os.d(1) & 0xffffU); }

void init_bitmap(System& os) {
  constexpr std::uint8_t is_standard = 8;
  os.put_word(os.a(0) + bitmap::RowSize, row_size_of(os.d(1)));
  os.put_word(os.a(0) + bitmap::Rows, os.d(2));
  os.put_longword(os.a(0) + bitmap::Flags, 0);
  os.put_byte(os.a(0) + bitmap::Flags, is_standard);
  os.put_byte(os.a(0) + bitmap::Depth, os.d(0));
}

void init_rast_port(System& os) {
  constexpr std::uint8_t jam_2 = 1;
  os.put_bytes(os.a(1), Bytes(rast_port::Size));
  for (const Address field : {rast_port::Mask, rast_port::Pen, rast_port::OutlinePen})
    os.put_byte(os.a(1) + field, 0xff);
  os.put_byte(os.a(1) + rast_port::Mode, jam_2);
  os.put_word(os.a(1) + rast_port::LinePattern, 0xffff);
  set_font(os, os.a(1), os.longword(os.graphics + graphics_base::DefaultFont));
}

template <Address Field>
void set_rast_port_field(System& os) {
  os.put_byte(os.a(1) + Field, os.d(0));
}

void move_pen(System& os) {
  os.put_word(os.a(1) + rast_port::X, os.d(0));
  os.put_word(os.a(1) + rast_port::Y, os.d(1));
}

void clear_block(System& os) {
  enum Flag : std::uint32_t { InRows = 2, WithPattern = 4 };
  const std::uint32_t size =
      (os.d(1) & InRows) != 0 ? (os.d(0) >> 16U) * (os.d(0) & 0xffffU) : os.d(0);
  if (size > max_program_size) return os.crash("BltClear was asked for more than all of memory");
  const std::uint16_t word = (os.d(1) & WithPattern) != 0 ? os.d(1) >> 16U : 0;
  Bytes bytes(size & ~1U);
  for (std::size_t n = 0; n < bytes.size(); ++n) bytes[n] = n % 2 == 0 ? word >> 8U : word;
  os.deliver(os.a(1), bytes);
}

constexpr Function raster_table[] = {
    {"InitBitMap", init_bitmap},
    {"AllocRaster",
     [](System& os) { os.give(allocate_for_program(os, raster_size(os), memory_flag::Chip)); }},
    {"FreeRaster", [](System& os) { os.heap.release(os.a(0), raster_size(os)); }},
    {"BltClear", clear_block},
    {"InitRastPort", init_rast_port},
    {"SetAPen", set_rast_port_field<rast_port::Pen>},
    {"SetBPen", set_rast_port_field<rast_port::BackPen>},
    {"SetDrMd", set_rast_port_field<rast_port::Mode>},
    {"Move", move_pen},
};

}  // namespace

std::span<const Function> raster_functions() { return raster_table; }

}  // namespace latchtrace::a500
