#pragma once

// The two ways of getting a machine to a program's first instruction.

#include "models/a500/a500.hpp"
#include "models/a500/media/program.hpp"
#include "models/a500/system/shortfalls.hpp"

namespace latchtrace::a500 {

// Where and how to enter the program, where that is not as AmigaDOS would.
struct Entry {
  std::optional<Address> address;
  Beam beam;
  std::vector<std::optional<std::uint32_t>> registers;  // by m68000_register
  std::vector<std::optional<Address>> hunk_addresses;
};

// For a run that is to repeat a trace: in release 0.1.0, a3 and a4 held 0 at the entry.
void keep_entry_of(const Header& header, Settings& settings);

struct Booted {
  std::unique_ptr<A500> machine;
  std::vector<Address> addresses;  // of the hunks, or of the boot block
};

// Throws away what is logged on the way.
Halt run_unrecorded(A500& machine, const RunLimits& limits);
// Likewise, for a time at most. For a program to give up counts as its exit.
Halt run_for(Cycle seconds, A500& machine, const Machine& kind);

// A command that returns sooner only prepares for a floppy's program.
inline constexpr Cycle helper_seconds = 2;
// A boot block that starts AmigaDOS may show a logo for this long first.
inline constexpr Cycle boot_logo_seconds = 15;

// On the built-in system.
Booted start_without_firmware(Config config, const Program& program, const Entry& entry,
                              const Chosen& chosen = {});
// A HelperTest. Of a program that the built-in system cannot run, it says no.
bool returns_soon_without_firmware(const Program& program);
// Whether a boot block runs there, and for longer than a logo is shown.
bool outlasts_a_logo(const Program& boot_block);

// Gives `config` its ROMs: a Kickstart image, or the two halves of AROS in either order.
std::vector<Firmware> install_roms(Config& config, std::span<const NamedFile> roms);
bool is_aros(ByteView rom);
// The same machine as boot_from_rom() gives, but at power-on.
std::unique_ptr<A500> machine_for_keyframe(const Config& config, const Program& program,
                                           const Chosen& chosen);
// From `config`'s floppy under its ROM, which runs until the program is about to begin.
Booted boot_from_rom(const Config& config, const Program& program, const Entry& entry,
                     const Chosen& chosen);

}  // namespace latchtrace::a500
