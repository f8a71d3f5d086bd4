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

// Those that programs poll come first.
constexpr ChipRange a500_chips[] = {
    {{0xdff004, 0xdff006}, Plain, Signal::Beam},                         // VPOSR, VHPOSR
    {{0xdff002, 0xdff002}, Plain, Signal::Job},                          // DMACONR
    {{0xdff01e, 0xdff01e}, Plain, Signal::Request},                      // INTREQR
    {{0xbfe001, 0xbfe001}, Input, Signal::Input},                        // CIAAPRA
    {{0xdff048, 0xdff056}, Pointer, Signal::None, ChipUse::Blit},        // BLTxPT
    {{0xdff058, 0xdff058}, StartsBlit, Signal::None, ChipUse::Blit, 0},  // BLTSIZE
    {{0xdff040, 0xdff074},
     Plain,
     Signal::None,
     ChipUse::Blit,
     0},  // a blit is judged by its result
    {{0xdff180, 0xdff1be}, Plain, Signal::None, ChipUse::Picture, 0x0fff},  // COLORxx
    {{0xdff00a, 0xdff00c}, Input, Signal::Input},                           // JOY0DAT, JOY1DAT
    {{0xdff00e, 0xdff00e}, Plain, Signal::Latch},                           // CLXDAT
    {{0xdff012, 0xdff016}, Input, Signal::Input},                           // POT0DAT to POTGOR
    {{0xdff01a, 0xdff01a}, Plain, Signal::Job},                             // DSKBYTR
    {{0xdff020, 0xdff022}, Pointer},                                        // DSKPT
    {{0xdff080, 0xdff086}, Pointer, Signal::None, ChipUse::Picture},        // COPxLC
    {{0xdff088, 0xdff08a}, Strobe, Signal::None, ChipUse::Other, 0},        // COPJMPx
    {{0xdff08e, 0xdff094}, Plain, Signal::None, ChipUse::Picture},          // DIWSTRT to DDFSTOP
    {{0xdff096, 0xdff096}, Plain, Signal::None, ChipUse::Other, 0},         // DMACON sets or clears
    {{0xdff09a, 0xdff09a}, Plain, Signal::None, ChipUse::Interrupt, 0},     // INTENA
    {{0xdff09c, 0xdff09c}, Acknowledge, Signal::Request, ChipUse::Other, 0},  // INTREQ
    {{0xdff0a0, 0xdff0a2}, Pointer},                                          // AUD0LC
    {{0xdff0b0, 0xdff0b2}, Pointer},                                          // AUD1LC
    {{0xdff0c0, 0xdff0c2}, Pointer},                                          // AUD2LC
    {{0xdff0d0, 0xdff0d2}, Pointer},                                          // AUD3LC
    {{0xdff09e, 0xdff0de}, Plain, Signal::None, ChipUse::Other, 0},  // Paula is judged by her sound
    {{0xdff0e0, 0xdff0f6}, Pointer, Signal::None, ChipUse::Picture},      // BPLxPT
    {{0xdff120, 0xdff13e}, Pointer, Signal::None, ChipUse::Picture},      // SPRxPT
    {{0xdff100, 0xdff17e}, Plain, Signal::None, ChipUse::Picture},        // BPLCON0 to SPR7DATB
    {{0xdff1fe, 0xdff1fe}, Strobe, Signal::None, ChipUse::Other, 0},      // the Copper's no-op
    {{0xbfd400, 0xbfda00}, Plain, Signal::Timer, ChipUse::Timer},         // CIA B's timers and TOD
    {{0xbfdd00, 0xbfdd00}, Plain, Signal::Timer, ChipUse::Interrupt, 0},  // CIABICR
    {{0xbfde00, 0xbfdf00}, Plain, Signal::Timer, ChipUse::Timer, 0xef},   // CIABCRx
    {{0xbfe401, 0xbfea01}, Plain, Signal::Timer, ChipUse::Timer},         // CIA A's timers and TOD
    {{0xbfec01, 0xbfec01}, Input, Signal::Input},                         // CIAASDR
    {{0xbfed01, 0xbfed01}, Plain, Signal::Timer, ChipUse::Interrupt, 0},  // CIAAICR
    {{0xbfee01, 0xbfef01}, Plain, Signal::Timer, ChipUse::Timer, 0xef},   // CIAACRx
};

constexpr AddressRange a500_roms[] = {{0xe00000, 0xffffff}};

constexpr std::string_view a500_playfields[] = {"playfield 1", "playfield 2"};
constexpr std::string_view a500_symbol_extensions[] = {".elf", ".map", ".lst", ".LST"};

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
          .beam_interrupts = 0x30,
          .rom_addresses = a500_roms,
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
