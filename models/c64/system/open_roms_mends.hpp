#pragma once

// Where Open ROMs gives a program another answer than Commodore's KERNAL, a trap puts that right.
// The ROM itself stays as it is, since programs read it by chance.

#include <vector>

#include "models/c64/c64.hpp"

namespace latchtrace::c64 {

struct Mend {
  Address address = 0;
  // Before the instruction there. An interrupt can make it come twice.
  void (*apply)(C64& machine, CpuRegisters& registers) = nullptr;
};

// Each place is found by its code, so a release that has it right is left alone.
std::vector<Mend> find_mends(ByteView kernal_rom);

}  // namespace latchtrace::c64
