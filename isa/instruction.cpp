#include "isa/instruction.hpp"

#include <cstdlib>

#include "isa/instruction_sets.hpp"

namespace latchtrace::isa {

Instruction decode(Cpu cpu, Address pc, ByteView bytes) {
  switch (cpu) {
    case Cpu::Mos6510:
      return decode_mos6510(pc, bytes);
    case Cpu::M68000:
      return decode_m68000(pc, bytes);
  }
  std::abort();
}

std::string disassemble(Cpu cpu, Address pc, ByteView bytes, const AddressNamer& namer) {
  switch (cpu) {
    case Cpu::Mos6510:
      return disassemble_mos6510(pc, bytes, namer);
    case Cpu::M68000:
      return disassemble_m68000(pc, bytes, namer);
  }
  std::abort();
}

}  // namespace latchtrace::isa
