#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "models/model.hpp"

namespace latchtrace::c64 {

class C64;
class Cartridge;
class Datasette;
class DiskDrive;

// Header::model. It changes whenever the events of a run or the layout of a keyframe do.
inline constexpr std::string_view model_name = "c64/2";

// Where ram() puts the 1,024 nibbles of colour RAM, which the CPU sees at $D800.
inline constexpr Address colour_ram_image = 0x1d800;

struct Roms {
  std::array<std::uint8_t, 0x2000> basic{};
  std::array<std::uint8_t, 0x2000> kernal{};
  std::array<std::uint8_t, 0x1000> characters{};
  // The glyphs are not those that the program was written for. Reading $D01F is then an error if
  // a sprite has crossed one of them since the latch was last emptied, and nothing else has set
  // that sprite's bit. So is using the bit of $D019 that such a crossing decides.
  bool characters_are_stand_ins = false;
  // The KERNAL has other things where Commodore's has its tables. Looking one up is an error.
  bool kernal_is_stand_in = false;
  // There is no firmware. `characters` then serves only pictures for people, and no event or output
  // depends on it.
  bool absent = false;
};

// The CPU read a ROM that is absent.
class FirmwareNeeded : public Error {
 public:
  using Error::Error;
};

struct CpuRegisters {
  std::uint16_t pc = 0;
  std::uint8_t a = 0;
  std::uint8_t x = 0;
  std::uint8_t y = 0;
  std::uint8_t sp = 0xff;
  std::uint8_t status = 0x20;
};

// Stands in for what lies outside the machine: a quick LOAD, and whatever started the program.
class Traps {
 public:
  enum class Outcome : std::uint8_t { Continue, Exit, Crash };

  Traps() = default;
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;
  virtual ~Traps() = default;

  // The instruction at a trapped `pc` is next, in whichever bank. This may change memory and
  // registers, or throw an Error. If it moves the pc, the new one is checked for a trap in turn.
  virtual Outcome reached(C64& machine, Address pc) = 0;
  // After Outcome::Crash.
  [[nodiscard]] virtual std::string crash_reason(const C64& machine) const = 0;
  // What to add to the reason for a crash of any kind.
  [[nodiscard]] virtual std::string_view crash_advice() const { return ""; }
  // Whether to call crossed().
  [[nodiscard]] virtual bool watches_crossings() const { return false; }
  // The step at `from` has led into another 8 KB of addresses. This may do as reached() may.
  virtual void crossed(C64& /*machine*/, Address /*from*/) {}
  // Whatever a keyframe must restore.
  virtual void transfer(StateArchive& /*archive*/) {}
};

enum class Bank : std::uint8_t { Ram, Basic, Kernal, Characters, Io, Cartridge, Open };

constexpr bool is_firmware(Bank bank) { return bank == Bank::Kernal || bank == Bank::Basic; }

// How the interrupt lines stand after an instruction.
struct InterruptOutlook {
  bool due = false;     // the CPU will enter a handler next
  bool masked = false;  // it would not for an IRQ
  bool is_nmi = false;
  Cycle polled_at = 0;        // the cycle in which it looked
  std::uint32_t sources = 0;  // that ask by now, as in Machine::interrupt_sources
  Cycle since = 0;            // when the first of them began to
};

// CIA 1's timer A, which the KERNAL leaves running.
struct JiffyTimer {
  std::uint16_t counter = 0;
  std::uint16_t latch = 0;
  bool interrupts = false;
  Cycle request_delay = 0;  // from an underflow
};

// A C64 as its loader sees it. It powers on with a fixed pattern in RAM, all chips reset, and the
// pc taken from the reset vector. run() and take_frame() work from then on, so firmware can boot.
class C64 : public Model {
 public:
  // The 64 KB of RAM, whatever is banked over it.
  [[nodiscard]] virtual std::span<const std::uint8_t> memory() const = 0;
  // Stores into RAM in no time, wrapping at $FFFF. Nothing is logged.
  virtual void store(Address address, ByteView bytes) = 0;
  // A write as the CPU's, to the 6510 port and the chips too, in no time. Nothing is logged.
  virtual void poke(Address address, std::uint8_t value) = 0;
  [[nodiscard]] virtual Bank bank_at(Address address) const = 0;

  [[nodiscard]] virtual CpuRegisters cpu_registers() const = 0;
  virtual void set_cpu_registers(const CpuRegisters& registers) = 0;
  // Of the step that is under way, or else of the last one.
  [[nodiscard]] virtual Address step_pc() const = 0;

  // Lets the chips run until the beam is `at` while the CPU waits, unless it is there now. Then it
  // sets the registers and empties the log.
  virtual void enter(const CpuRegisters& registers, Beam at = {}) = 0;

  // Replaces any earlier traps.
  virtual void set_traps(std::unique_ptr<Traps> traps, const std::vector<Address>& addresses) = 0;

  // Each at most once, between two steps. Keyframes hold their state.
  virtual void plug_in(std::unique_ptr<DiskDrive> drive) = 0;
  virtual void plug_in(std::unique_ptr<Datasette> datasette) = 0;

  // The rest keep the machine in step with another emulator. Each is called between two steps.

  // Changes what the CPU reads at `address`: RAM, colour RAM or a firmware ROM, but no chip.
  virtual void overwrite(Address address, std::uint8_t value) = 0;
  virtual InterruptOutlook interrupt_outlook() = 0;
  // Runs an interrupt's entry, whether or not one is due. set_cpu_registers() puts one off.
  virtual void enter_interrupt() = 0;
  virtual void forget_nmi() = 0;
  // Forwards the CPU waits, to the end of the frame at most. Backwards it is given back as much of
  // its last step's time as no chip has seen.
  virtual void move_clock(Cycle to) = 0;
  // Waits as the next opcode's fetch would.
  virtual void wait_for_bus() = 0;
  // BA is high until this cycle.
  [[nodiscard]] virtual Cycle next_bus_request() const = 0;
  // Those whose DMA was on when the CPU last waited for the VIC-II.
  [[nodiscard]] virtual std::uint8_t fetched_sprites() const = 0;
  [[nodiscard]] virtual JiffyTimer jiffy_timer() const = 0;
};

// `cartridge` may be null.
std::unique_ptr<C64> make_c64(const Machine& machine, const Roms& roms,
                              std::unique_ptr<Cartridge> cartridge);

}  // namespace latchtrace::c64
