// graphics.library's bitmaps and RastPorts.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

std::uint32_t row_size_of(std::uint16_t width) { return (width + 15U) / 16 * 2; }

std::uint32_t raster_size(const System& os) { return row_size_of(os.d(0)) * (os.d(1) & 0xffffU); }

template <Address Field>
void set_rast_port_field(System& os) {
  os.put_byte(os.a(1) + Field, os.d(0));
}

void move_pen(System& os) {
  os.put_word(os.a(1) + rast_port::X, os.d(0));
  os.put_word(os.a(1) + rast_port::Y, os.d(1));
  os.put_byte(os.a(1) + rast_port::LinePatternBit, 15);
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
    {"InitBitMap", [](System& os) { init_bitmap(os, os.a(0), os.d(0), os.d(1), os.d(2)); }},
    {"AllocRaster",
     [](System& os) { os.give(allocate_for_program(os, raster_size(os), memory_flag::Chip)); }},
    {"FreeRaster", [](System& os) { os.heap.release(os.a(0), raster_size(os)); }},
    {"BltClear", clear_block},
    {"InitRastPort", [](System& os) { init_rast_port(os, os.a(1)); }},
    {"SetAPen", set_rast_port_field<rast_port::Pen>},
    {"SetBPen", set_rast_port_field<rast_port::BackPen>},
    {"SetDrMd", set_rast_port_field<rast_port::Mode>},
    {"Move", move_pen},
};

}  // namespace

std::span<const Function> raster_functions() { return raster_table; }

void init_bitmap(System& os, Address at, std::uint8_t depth, std::uint16_t width,
                 std::uint16_t height) {
  constexpr std::uint8_t is_standard = 8;
  os.put_word(at + bitmap::RowSize, row_size_of(width));
  os.put_word(at + bitmap::Rows, height);
  os.put_longword(at + bitmap::Flags, 0);
  os.put_byte(at + bitmap::Flags, is_standard);
  os.put_byte(at + bitmap::Depth, depth);
}

void init_rast_port(System& os, Address at) {
  constexpr std::uint8_t jam_2 = 1;
  os.put_bytes(at, Bytes(rast_port::Size));
  for (const Address field : {rast_port::Mask, rast_port::Pen, rast_port::OutlinePen})
    os.put_byte(at + field, 0xff);
  os.put_byte(at + rast_port::Mode, jam_2);
  os.put_word(at + rast_port::LinePattern, 0xffff);
  set_font(os, at, os.longword(os.graphics + graphics_base::DefaultFont));
}

}  // namespace latchtrace::a500
