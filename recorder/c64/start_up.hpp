#pragma once

// The ways from power-on to a program's first instruction.

#include "recorder/c64/surroundings.hpp"

namespace latchtrace::c64 {

struct Start {
  CpuRegisters registers;
  Surroundings::Places places;
};

// Sets memory and the chips as a KERNAL leaves them after LOAD and SYS, without running one.
Start start_without_firmware(C64& machine, const Machine& kind, const Program& program,
                             Address entry);

// Boots, types LOAD and, unless the program starts itself, RUN or SYS. With an `entry` the machine
// then runs until it gets there.
struct TypedStart {
  std::string command;  // empty if the program starts itself
  std::optional<Address> entry;
};
Start start_from_basic(C64& machine, const Program& program, const TypedStart& start);

// Nothing if only the firmware can start this cartridge.
std::optional<Address> cartridge_entry(const Cartridge& cartridge);
Start start_cartridge(C64& machine, std::optional<Address> entry);

}  // namespace latchtrace::c64
