#include "isa/instruction.hpp"

#include "isa/instruction_sets.hpp"

namespace latchtrace::isa {

Instruction decode(Cpu cpu, Address pc, ByteView bytes) {
  return cpu == Cpu::M68000 ? decode_m68000(pc, bytes) : decode_mos6510(pc, bytes);
}

std::string disassemble(Cpu cpu, Address pc, ByteView bytes, const AddressNamer& namer) {
  return cpu == Cpu::M68000 ? disassemble_m68000(pc, bytes, namer)
                            : disassemble_mos6510(pc, bytes, namer);
}

}  // namespace latchtrace::isa
