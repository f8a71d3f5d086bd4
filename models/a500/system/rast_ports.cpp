// graphics.library's RastPorts.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

template <Address Field>
void set_rast_port_field(System& os) {
  os.put_byte(os.a(1) + Field, os.d(0));
}

template <Address Field>
std::uint32_t rast_port_field(System& os) {
  return os.byte(os.a(0) + Field);
}

void set_pens_and_mode(System& os) {
  os.put_byte(os.a(1) + rast_port::Pen, os.d(0));
  os.put_byte(os.a(1) + rast_port::BackPen, os.d(1));
  os.put_byte(os.a(1) + rast_port::Mode, os.d(2));
}

void set_write_mask(System& os) {
  os.put_byte(os.a(0) + rast_port::Mask, os.d(0));
  os.give(1);
}

constexpr Function rast_port_table[] = {
    {"InitRastPort", [](System& os) { init_rast_port(os, os.a(1)); }},
    {"SetAPen", set_rast_port_field<rast_port::Pen>},
    {"SetBPen", set_rast_port_field<rast_port::BackPen>},
    {"SetDrMd", set_rast_port_field<rast_port::Mode>},
    {"SetABPenDrMd", set_pens_and_mode},
    {"SetWriteMask", set_write_mask},
    {"GetAPen", gives<rast_port_field<rast_port::Pen>>},
    {"GetBPen", gives<rast_port_field<rast_port::BackPen>>},
    {"GetDrMd", gives<rast_port_field<rast_port::Mode>>},
    {"Move", [](System& os) { move_pen(os, os.a(1), os.signed_d(0), os.signed_d(1)); }},
};

}  // namespace

std::span<const Function> rast_port_functions() { return rast_port_table; }

void move_pen(System& os, Address port, int x, int y) {
  os.put_word(port + rast_port::X, x);
  os.put_word(port + rast_port::Y, y);
  os.put_byte(port + rast_port::LinePatternBit, 15);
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
