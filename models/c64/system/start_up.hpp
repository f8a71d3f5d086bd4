#pragma once

// The ways from power-on to a program's first instruction.

#include <functional>

#include "models/c64/system/autostart.hpp"
#include "models/c64/system/kernal_traps.hpp"

namespace latchtrace::c64 {

struct Start {
  CpuRegisters registers;
  KernalTraps::Places places;
  std::optional<Bytes> memory_at_prompt;
};

// Whether a LOAD that takes no time prints what a real one does. Demos fade that screen out.
enum class LoadMessages : std::uint8_t { None, Printed };

// Sets memory and the chips as a KERNAL leaves them after LOAD and SYS, without running one.
Start start_without_firmware(C64& machine, const Machine& kind, const Program& program,
                             Address entry);

// Each boots the firmware and types a command.
Start start_with_sys(C64& machine, const Program& program, Address entry);
// Open ROMs has booted without its mends, and left other colours than programs count on.
void set_up_as_commodore(C64& machine, const Program& program);

// For a program that takes control as it is loaded.
Start start_with_load(C64& machine, const Program& program, LoadMessages messages);
// The same, where the firmware would not come to the hook by itself.
Start start_at_hook(C64& machine, const Program& program, Autostart autostart);
// For one that does so before LOAD has ended, which therefore really runs. `plug_in` is called at
// the prompt. The entry is the program's first instruction.
Start start_during_load(C64& machine, const Medium& medium, bool is_open_roms,
                        const std::function<void()>& plug_in);
// With an `entry`, BASIC runs until it gets there.
Start start_with_run(C64& machine, const Program& program, std::optional<Address> entry,
                     LoadMessages messages);

// Nothing if only the firmware can start this cartridge.
std::optional<Address> cartridge_entry(const Cartridge& cartridge);
Start start_cartridge(C64& machine, std::optional<Address> entry);

// Waits for the beam. The KERNAL's timer starts afresh, `timer_has_run` cycles before that, so that
// its first interrupt does not depend on how long the loading took.
void enter_program(C64& machine, const Machine& kind, const CpuRegisters& registers, Beam at,
                   std::uint32_t timer_has_run = 0);

}  // namespace latchtrace::c64
