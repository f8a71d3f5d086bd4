#pragma once

// What differs between the machines. Each fills in this description in its own folder. Code asks
// for a field, or switches over Family or Cpu with no default, so that a new machine cannot be
// taken for an old one.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "machines/cpu.hpp"

namespace latchtrace {

enum class Clears : std::uint8_t { OnRead, OnWritingOne, OnNextBlit };

struct Latch {
  std::string_view name;
  Address address;
  std::uint16_t bits;
  Clears clears;
  bool shares_register;  // a read then counts only if the program uses these bits
};

enum class ChipRole : std::uint8_t {
  Plain,        // what it reads depends on the time, if on anything
  ReadsBack,    // what was written to it
  Input,        // a joystick, mouse or keyboard port
  Pointer,      // half the address of memory that a chip fetches or fills
  Strobe,       // acts whatever the value
  Acknowledge,  // writing the same value again has an effect
  StartsBlit,
};

// What a program can wait for, or take a random number from, by reading a register.
enum class Signal : std::uint8_t {
  None,
  Beam,
  Request,  // for an interrupt
  Latch,    // one with a register of its own
  Input,
  Timer,
  Noise,
  Job,  // of the Blitter or a drive
};

// What a register is written for.
enum class ChipUse : std::uint8_t { Other, Picture, Interrupt, Timer, Port, Blit };

struct ChipRange {
  AddressRange registers;
  ChipRole role = ChipRole::Plain;
  Signal signal = Signal::None;
  ChipUse use = ChipUse::Other;
  std::uint16_t working_bits = 0xffff;  // of what is written; none if that is a command
};

// Bits of a byte that select a block of the video chip's memory bank.
struct BlockPointer {
  Address address_mask;  // the byte is at any address that has these bits of `address`
  Address address;
  std::uint8_t bits;
  std::uint8_t shift;  // from those bits to the block's address
  std::uint16_t size;  // of the block; 0 if the bits select the bank itself
};

struct FrameTiming {
  Cycle origin = 0;              // when the beam was at line 0, column 0; negative before the entry
  std::uint32_t length = 0;      // in CPU clocks
  bool first_line_long = false;  // where lines alternate in length (NTSC Amiga)

  bool operator==(const FrameTiming&) const = default;
};

struct Beam {
  std::uint32_t line = 0;
  std::uint32_t column = 0;  // the cycle (C64) or colour clock (Amiga) in the line, from 0

  bool operator==(const Beam&) const = default;
};

enum class Family : std::uint8_t { C64, A500 };

using RegisterNames = std::map<Address, std::string>;

struct Machine {
  std::string_view name;         // "c64-ntsc"
  std::string_view family_name;  // "c64"
  Family family;
  CpuLayout cpu;
  std::uint32_t clock_hz;
  std::uint32_t lines;    // of a long frame
  std::uint32_t columns;  // of a short line
  std::uint32_t clocks_per_column;
  bool lines_alternate;  // every other line has one more column

  AddressRange chip_addresses;       // the registers lie here, though mirrors may not
  std::uint32_t chip_register_size;  // in bytes
  Address (*unmirror)(Address);
  const RegisterNames& (*register_names)();
  std::span<const ChipRange> chip_roles;
  Address raster_register;  // its first byte is the low byte of the beam's line
  std::span<const Latch> latches;
  std::span<const std::string_view> interrupt_sources;  // by bit
  std::uint16_t beam_interrupts;                        // those that keep time with the picture
  std::span<const AddressRange> rom_addresses;          // where firmware can lie

  std::span<const BlockPointer> block_pointers;
  Address video_bank_size;
  std::span<const std::string_view> playfield_names;
  bool has_blitter;
  bool has_mouse;

  bool relocates_programs;  // a loader chooses where they lie
  // Of the files looked for beside a program. Of two names for one address, the earlier file's is
  // shown.
  std::span<const std::string_view> symbol_extensions;
  // A seek runs the model over a chunk at most, and each chunk spells out its code and data anew.
  std::uint32_t frames_per_chunk;

  // Lines that alternate make a frame a little longer.
  [[nodiscard]] std::uint32_t frame_clocks() const { return lines * columns * clocks_per_column; }
  [[nodiscard]] bool is_rom_address(Address address) const;

  // An offset past the frame's length gives a position in the frame after it.
  [[nodiscard]] Beam beam(const FrameTiming& timing, std::uint32_t offset) const;

  // The register that a chip access reaches, whichever mirror or byte of it was addressed.
  [[nodiscard]] Address chip_register(Address address) const { return unmirror(address); }
  // "D01E", "CLXDAT"; hexadecimal digits for a register without a name.
  [[nodiscard]] std::string chip_register_name(Address address) const;
  // Any letter case; also takes a C64 register with its `$`.
  [[nodiscard]] std::optional<Address> find_chip_register(std::string_view register_name) const;
  [[nodiscard]] const Latch* latch_at(Address address) const;
  // These take any address at which a chip answers. The first range that holds it decides.
  [[nodiscard]] ChipRange facts_of(Address address) const;
  [[nodiscard]] ChipRole role_of(Address address) const { return facts_of(address).role; }
  [[nodiscard]] Signal signal_at(Address address) const { return facts_of(address).signal; }
  [[nodiscard]] bool shapes_picture(Address address) const {
    return facts_of(address).use == ChipUse::Picture;
  }
  // Whether what is written there says where in memory a chip is to look.
  [[nodiscard]] bool selects_memory(Address address) const;
};

std::span<const Machine> machines();

// The one meant when only the family is known: its PAL machine.
const Machine& usual_machine(Family family);

// Any letter case. Throws an Error that lists the machines.
const Machine& machine_named(std::string_view name);

}  // namespace latchtrace
