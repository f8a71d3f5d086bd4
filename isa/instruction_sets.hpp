#pragma once

#include "isa/instruction.hpp"

namespace latchtrace::isa {

Instruction decode_mos6510(Address pc, ByteView bytes);
std::string disassemble_mos6510(Address pc, ByteView bytes, const AddressNamer& namer);

Instruction decode_m68000(Address pc, ByteView bytes);
std::string disassemble_m68000(Address pc, ByteView bytes, const AddressNamer& namer);

}  // namespace latchtrace::isa
