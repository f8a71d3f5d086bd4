#include <fmt/core.h>

#include <bit>

#include "isa/instruction_sets.hpp"
#include "isa/m68000_operands.hpp"

namespace latchtrace::isa {
namespace {

using m68000::Mode;

std::string register_text(unsigned index) {
  if (index == m68000_register::Sp) return "sp";
  return {index < m68000_register::A0 ? 'd' : 'a', static_cast<char>('0' + index % 8)};
}

std::string number_text(std::uint32_t value) {
  return value < 10 ? std::to_string(value) : fmt::format("${:x}", value);
}

std::string signed_text(std::uint32_t value) {
  return static_cast<std::int32_t>(value) < 0 ? "-" + number_text(-value) : number_text(value);
}

std::string index_text(m68000::IndexWord index) {
  return register_text(index.index_register()) + (index.is_long() ? ".l" : ".w");
}

// "d0-d3/a0"
std::string list_text(std::uint32_t mask) {
  std::string text;
  for (const unsigned bank : {m68000_register::D0, m68000_register::A0}) {
    for (unsigned bits = (mask >> bank) & 0xffU; bits != 0;) {
      const unsigned first = std::countr_zero(bits);
      const unsigned last = first + std::countr_one(bits >> first) - 1;
      if (!text.empty()) text += '/';
      text += register_text(bank + first);
      if (last != first) text += "-" + register_text(bank + last);
      bits &= ~1U << last;
    }
  }
  return text.empty() ? "#0" : text;
}

// The name stands alone, as in a source whose assembler picks the addressing mode.
std::string address_text(Address address, const AddressNamer& namer, std::string_view suffix = "") {
  std::string name = namer ? namer(address) : "";
  return name.empty() ? fmt::format("${:x}{}", address, suffix) : name;
}

std::string immediate_text(std::uint32_t value, bool may_be_address, const AddressNamer& namer) {
  constexpr Address end_of_vectors = 0x400;
  if (!may_be_address || value < end_of_vectors || value > m68000::address_mask) {
    return "#" + number_text(value);
  }
  return "#" + address_text(value, namer);
}

std::string operand_text(const m68000::WholeOperand& operand, const m68000::Opcode& opcode,
                         const AddressNamer& namer) {
  using enum m68000::Operation;
  const std::uint32_t value = operand.value;
  const auto own = [&] { return register_text(operand.field.value); };
  switch (operand.field.mode) {
    case Mode::DataRegister:
    case Mode::AddressRegister:
      return own();
    case Mode::Indirect:
      return "(" + own() + ")";
    case Mode::PostIncrement:
      return "(" + own() + ")+";
    case Mode::PreDecrement:
      return "-(" + own() + ")";
    case Mode::Displacement:
      return signed_text(value) + "(" + own() + ")";
    case Mode::Indexed:
      return fmt::format("{}({},{})", signed_text(value), own(), index_text(operand.index));
    case Mode::AbsoluteShort:
      return address_text(value, namer, ".w");
    case Mode::AbsoluteLong:
    case Mode::ShortBranch:
    case Mode::LongBranch:
      return address_text(value, namer);
    case Mode::PcDisplacement:
      return address_text(value, namer, "(pc)");
    case Mode::PcIndexed:
      return fmt::format("{}(pc,{})", address_text(value, namer), index_text(operand.index));
    case Mode::Immediate: {
      if (opcode.operation == Link) return "#" + signed_text(m68000::sign_extended(value));
      const bool is_mask = opcode.operation >= And && opcode.operation <= Eor;
      return immediate_text(value, opcode.size == 4 && !is_mask, namer);
    }
    case Mode::Quick:
      return fmt::format("#{}", static_cast<std::int32_t>(value));
    case Mode::RegisterList:
      return list_text(value);
    case Mode::Ccr:
      return "ccr";
    case Mode::Sr:
      return "sr";
    case Mode::Usp:
      return "usp";
    case Mode::None:
      break;
  }
  return {};
}

}  // namespace

std::string disassemble_m68000(Address pc, ByteView bytes, const AddressNamer& namer) {
  const m68000::WholeInstruction whole = m68000::read_instruction(pc, bytes);
  const m68000::NamedOpcode& opcode = whole.opcode;
  if (opcode.mnemonic == "dc") return fmt::format("dc.w ${:04x}", whole.first_word);
  std::string text(opcode.mnemonic);
  if (opcode.shows_size) text += opcode.size == 1 ? ".b" : opcode.size == 2 ? ".w" : ".l";
  char separator = ' ';
  for (const m68000::WholeOperand& operand : {whole.source, whole.destination}) {
    if (operand.field.mode == Mode::None) continue;
    text += separator;
    text += operand_text(operand, opcode, namer);
    separator = ',';
  }
  return text;
}

}  // namespace latchtrace::isa
