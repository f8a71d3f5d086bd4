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

// Those that programs poll come first.
constexpr ChipRange c64_chips[] = {
    {{0xd012, 0xd012}, Plain, Signal::Beam, ChipUse::Interrupt},
    {{0xd011, 0xd011}, Plain, Signal::Beam, ChipUse::Picture},
    {{0xdc00, 0xdc01}, Input, Signal::Input, ChipUse::Port},
    {{0xd019, 0xd019}, Acknowledge, Signal::Request, ChipUse::Other, 0},
    {{0xd01e, 0xd01f}, ReadsBack, Signal::Latch, ChipUse::Other, 0},
    {{0xd013, 0xd014}, Plain, Signal::None, ChipUse::Other, 0},  // the light pen
    {{0xd016, 0xd016}, ReadsBack, Signal::None, ChipUse::Picture, 0x1f},
    {{0xd018, 0xd018}, ReadsBack, Signal::None, ChipUse::Picture, 0xfe},
    {{0xd01a, 0xd01a}, ReadsBack, Signal::None, ChipUse::Interrupt, 0x0f},
    {{0xd020, 0xd02e}, ReadsBack, Signal::None, ChipUse::Picture, 0x0f},  // colours
    {{0xd000, 0xd01d}, ReadsBack, Signal::None, ChipUse::Picture},
    {{0xd800, 0xdbff}, ReadsBack, Signal::None, ChipUse::Other, 0x0f},  // under four open bits
    {{0xd419, 0xd41a}, Input, Signal::Input, ChipUse::Other, 0},        // paddles
    {{0xd41b, 0xd41c}, Plain, Signal::Noise, ChipUse::Other, 0},        // voice 3
    {{0xd02f, 0xd7ff}, Plain, Signal::None, ChipUse::Other, 0},  // the SID is judged by its sound
    {{0xdc02, 0xdc03}, Plain, Signal::None, ChipUse::Port},
    {{0xdc04, 0xdc0b}, Plain, Signal::Timer, ChipUse::Timer},
    {{0xdc0d, 0xdc0d}, Plain, Signal::Timer, ChipUse::Interrupt, 0},
    {{0xdc0e, 0xdc0f}, Plain, Signal::None, ChipUse::Timer, 0xef},
    {{0xdd00, 0xdd00}, ReadsBack, Signal::Job, ChipUse::Picture, 0x3f},  // with the serial bus
    {{0xdd04, 0xdd0b}, Plain, Signal::Timer, ChipUse::Timer},
    {{0xdd0d, 0xdd0d}, Plain, Signal::Timer, ChipUse::Interrupt, 0},
    {{0xdd0e, 0xdd0f}, Plain, Signal::None, ChipUse::Timer, 0xef},
};

constexpr AddressRange c64_roms[] = {{0xa000, 0xbfff}, {0xe000, 0xffff}};

constexpr BlockPointer c64_block_pointers[] = {
    {0x03f8, 0x03f8, 0xff, 6, 63},    // a sprite, named at the end of the screen
    {0xffff, 0xd018, 0xf0, 6, 1000},  // the screen
    {0xffff, 0xd018, 0x0e, 10, 512},  // the characters
    {0xffff, 0xdd00, 0x03, 0, 0},
};

constexpr std::string_view c64_playfields[] = {"foreground"};
constexpr std::string_view c64_symbol_extensions[] = {
    ".dbg", ".elf", ".lbl", ".vs", ".sym", ".labels", ".map", ".lst", ".LBL", ".SYM", ".DBG"};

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
          .beam_interrupts = 0x07,
          .rom_addresses = c64_roms,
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
          c64_variant("c64-ntsc-old", 1022727, 262, 64), c64_variant("c64c", 985248, 312, 63),
          c64_variant("c64c-ntsc", 1022727, 263, 65)};
}

bool has_hmos_chips(const Machine& machine) { return machine.name.starts_with("c64c"); }

const Machine* with_other_chips(const Machine& machine) {
  for (const Machine& other : machines()) {
    const bool same_raster = other.lines == machine.lines && other.columns == machine.columns;
    if (same_raster && has_hmos_chips(other) != has_hmos_chips(machine)) return &other;
  }
  return nullptr;
}

}  // namespace latchtrace
