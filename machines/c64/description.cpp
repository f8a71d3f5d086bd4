#include "machines/c64/description.hpp"

namespace latchtrace {

namespace {

using enum ChipRole;

constexpr Latch c64_latches[] = {
    {"D019", 0xd019, 0x06, Clears::OnWritingOne, true},
    {"D01E", 0xd01e, 0xff, Clears::OnRead, false},
    {"D01F", 0xd01f, 0xff, Clears::OnRead, false},
};

constexpr std::string_view c64_interrupts[] = {
    "raster", "sprite-background", "sprite-sprite", "light pen", "CIA 1", "CIA 2", "RESTORE"};

constexpr ChipRange c64_chips[] = {
    {{0xd011, 0xd014}, Plain},  // the raster line and the light pen
    {{0xd019, 0xd019}, Acknowledge}, {{0xd000, 0xd02e}, ReadsBack},
    {{0xd419, 0xd41a}, Input},      // paddles
    {{0xd800, 0xdbff}, ReadsBack},  // colour RAM, under four bits of open bus
    {{0xdc00, 0xdc01}, Input},       {{0xdd00, 0xdd00}, ReadsBack},
};

constexpr BlockPointer c64_block_pointers[] = {
    {0x03f8, 0x03f8, 0xff, 6, 63},    // a sprite, named at the end of the screen
    {0xffff, 0xd018, 0xf0, 6, 1000},  // the screen
    {0xffff, 0xd018, 0x0e, 10, 512},  // the characters
    {0xffff, 0xdd00, 0x03, 0, 0},
};

constexpr std::string_view c64_playfields[] = {"foreground"};
constexpr std::string_view c64_symbol_extensions[] = {".dbg",    ".lbl", ".vs",  ".sym",
                                                      ".labels", ".LBL", ".SYM", ".DBG"};

Address unmirror_c64_register(Address address) {
  if (AddressRange{0xd000, 0xd3ff}.contains(address)) return address & 0xd03fU;  // VIC-II
  if (AddressRange{0xd400, 0xd7ff}.contains(address)) return address & 0xd41fU;  // SID
  if (AddressRange{0xdc00, 0xddff}.contains(address)) return address & 0xdd0fU;  // CIAs
  return address;
}

// They go by their addresses.
const RegisterNames& c64_register_names() {
  static const RegisterNames none;
  return none;
}

Machine c64_variant(std::string_view name, std::uint32_t clock_hz, std::uint32_t lines,
                    std::uint32_t columns) {
  return {.name = name,
          .family_name = "c64",
          .family = Family::C64,
          .cpu = mos6510_layout,
          .clock_hz = clock_hz,
          .lines = lines,
          .columns = columns,
          .clocks_per_column = 1,
          .lines_alternate = false,
          .chip_addresses = {0xd000, 0xdfff},
          .chip_register_size = 1,
          .unmirror = unmirror_c64_register,
          .register_names = c64_register_names,
          .chip_roles = c64_chips,
          .raster_register = 0xd012,
          .latches = c64_latches,
          .interrupt_sources = c64_interrupts,
          .block_pointers = c64_block_pointers,
          .video_bank_size = 0x4000,
          .playfield_names = c64_playfields,
          .has_blitter = false,
          .has_mouse = false,
          .relocates_programs = false,
          .symbol_extensions = c64_symbol_extensions,
          .frames_per_chunk = 256};
}

}  // namespace

std::vector<Machine> c64_machines() {
  return {c64_variant("c64", 985248, 312, 63), c64_variant("c64-ntsc", 1022727, 263, 65),
          c64_variant("c64-ntsc-old", 1022727, 262, 64)};
}

}  // namespace latchtrace
