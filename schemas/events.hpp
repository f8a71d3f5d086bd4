#pragma once

// What a trace says happened. Every `offset` counts CPU clocks from its frame's origin, except an
// access's, which counts from the start of its step.

#include <algorithm>
#include <cstdint>

#include "base/basics.hpp"
#include "machines/cpu.hpp"

namespace latchtrace {

enum class AccessKind : std::uint8_t {
  Fetch,      // of the instruction stream, prefetch included
  Read,       // of data, the stack or a vector
  DummyRead,  // whose value the CPU drops; a latch clears all the same
  Write,
  DummyWrite,  // the unchanged value that a 6510 writes back first in a read-modify-write
};

enum class Width : std::uint8_t { Byte, Word };
enum class Space : std::uint8_t { Memory, Chip };

// One bus cycle of the CPU. A 68000 long access is two of them.
class Access {
 public:
  // A longer wait for the bus (74 ms on the A500) is recorded as this; steps keep their exact time.
  static constexpr std::uint32_t max_offset = (1U << 19U) - 1;
  static constexpr unsigned type_shift = 24;
  static constexpr unsigned offset_shift = 29;
  static constexpr unsigned value_shift = 48;

  Access() = default;
  constexpr Access(AccessKind kind, Width width, Space space, Address address, std::uint16_t value,
                   std::uint32_t offset)
      : bits_((address & 0xffffffU) | (static_cast<std::uint64_t>(kind) << type_shift) |
              (static_cast<std::uint64_t>(width) << (type_shift + 3)) |
              (static_cast<std::uint64_t>(space) << (type_shift + 4)) |
              (std::uint64_t{std::min(offset, max_offset)} << offset_shift) |
              (std::uint64_t{value} << value_shift)) {}
  constexpr explicit Access(std::uint64_t bits) : bits_(bits) {}

  [[nodiscard]] constexpr Address address() const { return bits_ & 0xffffffU; }
  [[nodiscard]] constexpr std::uint16_t value() const { return bits_ >> value_shift; }
  [[nodiscard]] constexpr std::uint32_t offset() const {
    return (bits_ >> offset_shift) & max_offset;
  }
  [[nodiscard]] constexpr AccessKind kind() const { return AccessKind(type() & 7U); }
  [[nodiscard]] constexpr bool is_word() const { return (type() & 8U) != 0; }
  [[nodiscard]] constexpr bool is_chip() const { return (type() & 16U) != 0; }
  [[nodiscard]] constexpr bool is_write() const { return kind() >= AccessKind::Write; }
  [[nodiscard]] constexpr AddressRange range() const {
    return {address(), address() + (is_word() ? 1U : 0U)};
  }
  // Kind, width and space together.
  [[nodiscard]] constexpr std::uint8_t type() const { return (bits_ >> type_shift) & 31U; }
  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  // The caller sees to it that the new offset fits.
  [[nodiscard]] constexpr Access later_by(std::uint64_t clocks) const {
    return Access(bits_ + (clocks << offset_shift));
  }
  [[nodiscard]] constexpr Access higher_by(std::uint64_t value) const {
    return Access(bits_ + (value << value_shift));
  }
  bool operator==(const Access&) const = default;

 private:
  std::uint64_t bits_;
};

enum class StepKind : std::uint16_t {
  Instruction,  // with the exception that it raises itself, if any: BRK, TRAP, an address error
  Interrupt,    // the CPU's entry into a handler; `pc` is the instruction that it put off
  Gap,  // instructions that another emulator's log left out; `code` is how many, or 0 if unknown
};

struct Step {
  static constexpr std::size_t max_accesses = 64;

  std::uint32_t offset;
  Address pc;
  // An instruction's first four bytes, the opcode topmost: on the 6510 zero past its end, on the
  // 68000 the two prefetched words. See instruction_bytes().
  // For an interrupt, the requesting sources (Machine::interrupt_sources) in the upper half and the
  // vector's address in the lower.
  std::uint32_t code;
  std::uint32_t stall;  // clocks spent waiting for DMA
  std::uint32_t first_access;
  std::uint16_t access_count;
  StepKind kind;

  bool operator==(const Step&) const = default;
};

// The rest are what the chips did by themselves. Each is a row of 32-bit words, `offset` first.

struct CopperWrite {
  std::uint32_t offset;
  Address address;  // of the register, as the CPU sees it
  std::uint32_t value;
  Address source;  // of the MOVE

  bool operator==(const CopperWrite&) const = default;
};

// Clear bits of $D01E, $D01F or CLXDAT became set. A row whose address is CLXCON's gives instead
// the bits that an odd sprite would have set, had CLXCON not left it out.
struct LatchSet {
  static constexpr std::uint32_t playfield1 = 1U << 8U;  // on the C64, the foreground
  static constexpr std::uint32_t playfield2 = 1U << 9U;

  std::uint32_t offset;
  Address address;
  std::uint32_t bits;
  std::uint32_t objects;  // what met at that pixel: sprites in bits 0 to 7, and playfields
  std::uint32_t line;
  std::uint32_t x;  // in the coordinates of the sprite position registers

  bool operator==(const LatchSet&) const = default;
};

// The set of sources that are both pending and enabled changed.
struct InterruptRequest {
  std::uint32_t offset;
  std::uint32_t sources;

  bool operator==(const InterruptRequest&) const = default;
};

// A finished blit; `offset` is its end. Registers are as they stood at its start.
struct Blit {
  std::uint32_t offset;
  std::uint32_t duration;
  std::uint32_t control;  // BLTCON0, then BLTCON1
  std::uint32_t masks;    // BLTAFWM, then BLTALWM
  std::uint32_t size;     // BLTSIZE
  Address a, b, c, d;
  std::uint32_t modulos_ab, modulos_cd;
  std::uint32_t data_ab, data_c;
  std::uint32_t zero;    // BZERO at the end
  std::uint32_t digest;  // 16 bits over the words written, whatever their addresses

  bool operator==(const Blit&) const = default;
};

enum class Layer : std::uint32_t {
  Sprite,
  Bitplane,
  Screen,
  Colours,
  Characters,
  Bitmap,
  SpritePointer
};

// Memory that the video chip fetched from `offset` on: `rows` runs of `width` bytes.
struct Displayed {
  std::uint32_t offset;
  Layer layer;
  std::uint32_t number;  // of the sprite or plane, from 0
  Address address;
  std::uint32_t width;
  std::uint32_t rows;
  std::int32_t stride;

  bool operator==(const Displayed&) const = default;
};

// Memory filled by neither the CPU nor the Blitter: disk DMA, or a file that the loader served.
struct Transfer {
  std::uint32_t offset;
  Address address;
  std::uint32_t size;
  std::uint32_t digest;

  bool operator==(const Transfer&) const = default;
};

}  // namespace latchtrace
