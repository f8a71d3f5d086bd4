#include "machines/a500/description.hpp"

#include "machines/a500/chip_registers.hpp"

namespace latchtrace {

namespace {

using enum ChipRole;

constexpr Latch a500_latches[] = {
    {"DMACONR", 0xdff002, 0x2000, Clears::OnNextBlit, true},
    {"CLXDAT", 0xdff00e, 0x7fff, Clears::OnRead, false},
};

// In the order of INTREQ's bits.
constexpr std::string_view a500_interrupts[] = {"TBE",   "DSKBLK", "SOFT",   "PORTS", "COPER",
                                                "VERTB", "BLIT",   "AUD0",   "AUD1",  "AUD2",
                                                "AUD3",  "RBF",    "DSKSYN", "EXTER"};

constexpr ChipRange a500_chips[] = {
    {{0xbfe001, 0xbfe001}, Input},        // CIAAPRA
    {{0xbfec01, 0xbfec01}, Input},        // CIAASDR
    {{0xdff00a, 0xdff00c}, Input},        // JOY0DAT, JOY1DAT
    {{0xdff012, 0xdff016}, Input},        // POT0DAT to POTGOR
    {{0xdff020, 0xdff022}, Pointer},      // DSKPT
    {{0xdff048, 0xdff056}, Pointer},      // BLTxPT
    {{0xdff058, 0xdff058}, StartsBlit},   // BLTSIZE
    {{0xdff080, 0xdff086}, Pointer},      // COPxLC
    {{0xdff088, 0xdff08a}, Strobe},       // COPJMPx
    {{0xdff09c, 0xdff09c}, Acknowledge},  // INTREQ
    {{0xdff0a0, 0xdff0a2}, Pointer},      // AUDxLC
    {{0xdff0b0, 0xdff0b2}, Pointer},     {{0xdff0c0, 0xdff0c2}, Pointer},
    {{0xdff0d0, 0xdff0d2}, Pointer},     {{0xdff0e0, 0xdff0f6}, Pointer},  // BPLxPT
    {{0xdff120, 0xdff13e}, Pointer},                                       // SPRxPT
    {{0xdff1fe, 0xdff1fe}, Strobe},                                        // the Copper's no-op
};

constexpr std::string_view a500_playfields[] = {"playfield 1", "playfield 2"};
constexpr std::string_view a500_symbol_extensions[] = {".lst", ".LST"};

constexpr std::uint32_t ntsc_amiga_lines = 263;

Machine a500_variant(std::string_view name, std::uint32_t clock_hz, std::uint32_t lines) {
  return {.name = name,
          .family_name = "a500",
          .family = Family::A500,
          .cpu = m68000_layout,
          .clock_hz = clock_hz,
          .lines = lines,
          .columns = 227,
          .clocks_per_column = 2,
          .lines_alternate = lines == ntsc_amiga_lines,
          .chip_addresses = {0xbfd000, 0xdfffff},
          .chip_register_size = 2,
          .unmirror = unmirror_amiga_register,
          .register_names = amiga_register_names,
          .chip_roles = a500_chips,
          .raster_register = 0xdff006,
          .latches = a500_latches,
          .interrupt_sources = a500_interrupts,
          .block_pointers = {},
          .video_bank_size = 0x1000000,
          .playfield_names = a500_playfields,
          .has_blitter = true,
          .has_mouse = true,
          .relocates_programs = true,
          .symbol_extensions = a500_symbol_extensions,
          .frames_per_chunk = 128};
}

}  // namespace

std::vector<Machine> a500_machines() {
  return {a500_variant("a500", 7093790, 313), a500_variant("a500-ntsc", 7159090, ntsc_amiga_lines)};
}

}  // namespace latchtrace
