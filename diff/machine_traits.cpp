#include "diff/machine_traits.hpp"

namespace latchtrace {

namespace {

using enum ChipRole;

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

// In the order of Family.
constexpr MachineTraits family_traits[] = {
    {.opcode_mask = 0xff000000,
     .opcode_size = 1,
     .pointer_size = 2,
     .big_endian = false,
     .stack_base = 0x100,
     .stack_mask = 0xff,
     .supervisor_bit = 0,
     .chips = c64_chips,
     .block_pointers = c64_block_pointers,
     .video_bank_size = 0x4000},
    {.opcode_mask = 0xffff0000,
     .opcode_size = 2,
     .pointer_size = 4,
     .big_endian = true,
     .stack_base = 0,
     .stack_mask = 0xffffff,
     .supervisor_bit = 0x2000,
     .chips = a500_chips,
     .block_pointers = {},
     .video_bank_size = 0x1000000},
};

}  // namespace

ChipRole MachineTraits::role_of(Address chip_register) const {
  for (const ChipRange& range : chips) {
    if (range.registers.contains(chip_register)) return range.role;
  }
  return Plain;
}

const MachineTraits& traits_of(const Machine& machine) {
  return family_traits[static_cast<std::size_t>(machine.family)];
}

}  // namespace latchtrace
