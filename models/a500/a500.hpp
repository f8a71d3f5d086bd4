#pragma once

#include <memory>
#include <optional>
#include <string>

#include "models/model.hpp"

namespace latchtrace::a500 {

inline constexpr std::uint32_t kilobyte = 1024;

inline constexpr Address fast_ram_base = 0x200000;
inline constexpr Address slow_ram_base = 0xc00000;
inline constexpr Address custom_base = 0xdff000;
inline constexpr Address extension_rom_base = 0xe00000;
inline constexpr Address rom_base = 0xf80000;

constexpr bool is_in_rom(Address address) { return (address & 0xffffffU) >= extension_rom_base; }

struct Config {
  const Machine* machine = nullptr;
  std::uint32_t chip_ram = 512 * kilobyte;  // 256 KB, 512 KB, 1 MB or 2 MB
  std::uint32_t slow_ram = 512 * kilobyte;  // up to 1.5 MB, in steps of 256 KB
  std::uint32_t fast_ram = 0;               // up to 8 MB, in steps of 64 KB
  // A ROM's size is a power of two up to 512 KB, and it repeats over 512 KB.
  Bytes rom;
  Bytes extension_rom;
  Bytes disk;  // the sectors of the floppy in df0, as in an ADF; empty for no floppy
  std::vector<Bytes> further_disks;
  bool announces_fast_ram = false;  // to a ROM, which otherwise does not find it
};

struct DriveState {
  bool has_disk = false;
  std::uint32_t number = 0;  // of the disk that is in it, or is about to be: 0 for Config::disk
  std::uint32_t changes = 0;
};

class A500;

// Stands in for firmware, or watches it.
class Host {
 public:
  virtual ~Host() = default;

  // Called once for each execution of an instruction in the ranges given to A500::hook(), just
  // before it and inside its step, so the trace shows any change of registers as that instruction's
  // effect. Returning Halt::Exit or Halt::Crash ends the run without executing it.
  virtual std::optional<Halt> reached(A500& machine, Address pc) = 0;
  [[nodiscard]] virtual std::string crash_reason() const = 0;
  // Lines to follow the console's text.
  [[nodiscard]] virtual std::string remarks() const = 0;
  // Throws an Error if it knows why the program shows nothing.
  virtual void check_blank() const = 0;
  // A keyframe does not hold the hooks, so a host that changes them sets them again.
  virtual void transfer(StateArchive& archive) = 0;
};

// An Amiga 500 with the original chip set. It starts as after power-on, with the ROM laid over
// address 0 and the CPU about to execute the instruction that the ROM's reset vector names.
class A500 : public Model {
 public:
  // Throws an Error for a size that the machine cannot have.
  static std::unique_ptr<A500> create(Config config);

  virtual void set_host(std::unique_ptr<Host> host) = 0;
  [[nodiscard]] virtual const Host& host() const = 0;
  virtual void hook(std::vector<AddressRange> instructions) = 0;

  // Adds Latin-1 text to console(), which also has what the serial port was sent.
  virtual void print(std::string_view text) = 0;
  virtual void clear_console() = 0;
  [[nodiscard]] virtual DriveState drive() = 0;
  // To a custom chip, with the bits that it ignores.
  [[nodiscard]] virtual std::uint16_t last_written(Address address) = 0;

  // None of these takes time or is logged as an access.
  // To RAM; bytes that fall elsewhere are dropped.
  virtual void write_memory(Address address, ByteView bytes) = 0;
  // The same, and logs a Transfer.
  virtual void deliver(Address address, ByteView bytes) = 0;
  // As a write by the CPU would: a word to a custom chip, or its low byte to a CIA.
  virtual void write_chip(Address address, std::uint16_t value) = 0;
  // With the effect that a read by the CPU has.
  virtual std::uint8_t read_cia(Address address) = 0;

  // Lets the chips run on to a position in the next long frame, without the CPU, and continues at
  // `pc` there with an empty log.
  virtual void enter(Address pc, Beam at) = 0;
};

}  // namespace latchtrace::a500
