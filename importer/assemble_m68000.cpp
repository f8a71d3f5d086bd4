// Finds the opcode word that decodes to the text's mnemonic and operands, so the encodings are
// written down only in the decoder.

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "importer/assembler.hpp"
#include "importer/scanner.hpp"
#include "isa/m68000_operands.hpp"

namespace latchtrace::logs {

namespace {

using m68000::Field;
using m68000::Mode;

// A lone number has the mode LongBranch, and may yet be an absolute address.
struct WrittenOperand {
  Mode mode = Mode::None;
  std::uint8_t base = 0;
  std::uint32_t value = 0;
  std::uint16_t index = 0;  // the register and size bits of an extension word
};

struct WrittenInstruction {
  std::string mnemonic;
  char size = 0;  // b, w, l or s
  std::vector<WrittenOperand> operands;
};

std::optional<std::uint8_t> read_m68000_register(Scanner& scanner) {
  Scanner ahead = scanner;
  const std::string_view name = ahead.name();
  std::optional<std::uint8_t> found;
  if (name == "sp") found = m68000_register::Sp;
  if (name.size() == 2 && (name[0] == 'd' || name[0] == 'a') && digit_value(name[1]) < 8) {
    found = (name[0] == 'a' ? m68000_register::A0 : m68000_register::D0) + digit_value(name[1]);
  }
  if (found) scanner = ahead;
  return found;
}

// "d0", or "d0-d3/a0".
WrittenOperand read_m68000_registers(Scanner& scanner, std::uint8_t first) {
  if (scanner.peek() != '-' && scanner.peek() != '/') {
    const Mode mode = first < m68000_register::A0 ? Mode::DataRegister : Mode::AddressRegister;
    return {mode, first, 1U << first};
  }
  WrittenOperand list{Mode::RegisterList};
  for (std::optional<std::uint8_t> from = first; from;) {
    const unsigned last = (scanner.take('-') ? read_m68000_register(scanner) : from).value_or(0);
    for (unsigned i = *from; i <= last; ++i) list.value |= 1U << i;
    from = scanner.take('/') ? read_m68000_register(scanner) : std::nullopt;
  }
  return list;
}

// What follows the bracket in "(4,a0,d1.w)" or "4(pc)". A number before the bracket is the address
// that PC-relative addressing reaches; one inside is the displacement.
WrittenOperand read_m68000_brackets(Scanner& scanner, std::optional<std::int64_t> before) {
  std::optional<std::int64_t> displacement = before ? before : scanner.signed_number(10);
  scanner.take(',');
  WrittenOperand operand{.value = static_cast<std::uint32_t>(displacement.value_or(0))};
  const bool from_pc = scanner.take("pc");
  if (from_pc) {
    operand.mode = Mode::PcDisplacement;
    operand.base = before ? 1 : 0;
  } else if (const auto base = read_m68000_register(scanner)) {
    operand.mode = displacement ? Mode::Displacement : Mode::Indirect;
    operand.base = *base;
  }
  if (scanner.take(',')) {
    operand.mode = from_pc ? Mode::PcIndexed : Mode::Indexed;
    operand.index = read_m68000_register(scanner).value_or(0) << 12U;
    if (scanner.take(".l")) operand.index |= 1U << 11U;
  }
  scanner.take_through(')');
  if (scanner.take('+')) operand.mode = Mode::PostIncrement;
  return operand;
}

WrittenOperand read_m68000_operand(Scanner& scanner) {
  if (const auto first = read_m68000_register(scanner))
    return read_m68000_registers(scanner, *first);
  if (scanner.take("sr")) return {Mode::Sr};
  if (scanner.take("ccr")) return {Mode::Ccr};
  if (scanner.take("usp")) return {Mode::Usp};
  if (scanner.take("-(")) return {Mode::PreDecrement, read_m68000_brackets(scanner, {}).base};
  const bool immediate = scanner.take('#');
  const std::optional<std::int64_t> number = scanner.signed_number(10);
  if (scanner.take('(')) return read_m68000_brackets(scanner, number);
  if (!number) return {};
  const Mode mode = immediate            ? Mode::Immediate
                    : scanner.take(".w") ? Mode::AbsoluteShort
                    : scanner.take(".l") ? Mode::AbsoluteLong
                                         : Mode::LongBranch;
  return {.mode = mode, .value = static_cast<std::uint32_t>(*number)};
}

WrittenInstruction read_m68000_instruction(std::string_view text) {
  const std::string lowered = lower_case(text);
  Scanner words(lowered);
  WrittenInstruction written{.mnemonic = std::string(words.skip_blanks().name())};
  if (words.take('.')) written.size = Scanner(words.name()).peek();

  std::string operands(words.rest());
  std::erase_if(operands, is_blank);
  Scanner scanner(operands);
  for (bool more = !scanner.at_end() && scanner.peek() != ';'; more; more = scanner.take(',')) {
    written.operands.push_back(read_m68000_operand(scanner));
    // MAME puts a PC-relative operand's address straight after it.
    if (scanner.take(";(")) scanner.take_through(')');
  }
  return scanner.at_end() || scanner.peek() == ';' ? written : WrittenInstruction{};
}

struct M68000Candidate {
  std::uint16_t word;
  m68000::NamedOpcode opcode;
};

const std::vector<M68000Candidate>& candidates_for(std::string_view mnemonic) {
  static const auto by_mnemonic = [] {
    std::map<std::string_view, std::vector<M68000Candidate>> all{{"", {}}};
    for (unsigned word = 0; word <= 0xffff; ++word) {
      const m68000::NamedOpcode opcode = m68000::decode_opcode(word);
      const bool is_the_illegal = opcode.operation != m68000::Operation::Illegal || word == 0x4afc;
      if (is_the_illegal)
        all[opcode.mnemonic].push_back({static_cast<std::uint16_t>(word), opcode});
    }
    return all;
  }();
  constexpr std::pair<std::string_view, std::string_view> aliases[] = {
      {"bcc", "bhs"},   {"bcs", "blo"},   {"scc", "shs"}, {"scs", "slo"},
      {"dbcc", "dbhs"}, {"dbcs", "dblo"}, {"dbf", "dbra"}};
  for (const auto& [alias, meant] : aliases) {
    if (mnemonic == alias) mnemonic = meant;
  }
  const auto found = by_mnemonic.find(mnemonic);
  return (found == by_mnemonic.end() ? by_mnemonic.begin() : found)->second;
}

bool operand_fits(Field field, const WrittenOperand& written, Address pc) {
  switch (field.mode) {
    case Mode::Quick:
      return written.mode == Mode::Immediate && field.value == (written.value & 0xffU);
    case Mode::ShortBranch:
      return written.mode == Mode::LongBranch && field.number() == written.value - (pc + 2);
    case Mode::AbsoluteLong:
      return written.mode == Mode::AbsoluteLong || written.mode == Mode::LongBranch;
    case Mode::RegisterList:
      return written.mode == Mode::RegisterList || written.mode <= Mode::AddressRegister ||
             written.mode == Mode::Immediate;
    default:
      return field.mode == written.mode &&
             (field.mode > Mode::Indexed || field.value == written.base);
  }
}

void append_extension(Code& code, const m68000::Opcode& opcode, Mode mode,
                      const WrittenOperand& written, Address pc) {
  using m68000::Operation;
  const bool is_bit_number =
      opcode.operation >= Operation::Btst && opcode.operation <= Operation::Bset;
  const std::uint32_t from_here = written.value - (pc + code.size);
  const std::uint32_t from_pc = written.base != 0 ? from_here : written.value;
  switch (mode) {
    case Mode::Immediate:
      if (opcode.size == 4 && !is_bit_number) code.append_word(written.value >> 16U);
      return code.append_word(opcode.size == 1 ? written.value & 0xffU : written.value);
    case Mode::AbsoluteLong:
      code.append_word(written.value >> 16U);
      return code.append_word(written.value);
    case Mode::Displacement:
    case Mode::AbsoluteShort:
      return code.append_word(written.value);
    case Mode::Indexed:
      return code.append_word(written.index | (written.value & 0xffU));
    case Mode::PcDisplacement:
      return code.append_word(from_pc);
    case Mode::PcIndexed:
      return code.append_word(written.index | (from_pc & 0xffU));
    case Mode::LongBranch:
      return code.append_word(from_here);
    case Mode::RegisterList: {
      const bool descends = opcode.destination.mode == Mode::PreDecrement;
      return code.append_word(descends ? m68000::mirrored(written.value) : written.value);
    }
    default:
      return;
  }
}

Code encode_as(const M68000Candidate& candidate, const WrittenInstruction& written, Address pc) {
  const m68000::NamedOpcode& opcode = candidate.opcode;
  const char size = opcode.size == 1 ? 'b' : opcode.size == 2 ? 'w' : 'l';
  if (opcode.shows_size && written.size != 0 && written.size != size) return {};
  if (opcode.destination.mode == Mode::ShortBranch && written.size == 'w') return {};

  std::array<std::pair<Mode, const WrittenOperand*>, 2> operands{};
  std::size_t count = 0;
  for (const Field field : {opcode.source, opcode.destination}) {
    if (field.mode == Mode::None) continue;
    if (count == written.operands.size() || !operand_fits(field, written.operands[count], pc))
      return {};
    operands[count] = {field.mode, &written.operands[count]};
    ++count;
  }
  if (count != written.operands.size()) return {};
  if (opcode.destination.mode == Mode::RegisterList) std::swap(operands[0], operands[1]);

  Code code{.assembled = true};
  code.append_word(candidate.word);
  for (const auto& [mode, operand] : std::span(operands).first(count)) {
    append_extension(code, opcode, mode, *operand, pc);
  }
  return code;
}

}  // namespace

bool is_m68000_mnemonic(std::string_view word) {
  const bool may_have_size = word.size() > 2 && word.find_last_of("bwls") == word.size() - 1;
  return word == "dc" || !candidates_for(word).empty() ||
         (may_have_size && !candidates_for(word.substr(0, word.size() - 1)).empty());
}

Code assemble_m68000(Address pc, std::string_view text) {
  WrittenInstruction written = read_m68000_instruction(text);
  // GNU's syntax has no dot before the size.
  if (written.mnemonic.size() > 2 && written.size == 0 &&
      candidates_for(written.mnemonic).empty()) {
    written.size = written.mnemonic.back();
    written.mnemonic.pop_back();
    if (std::string_view("bwls").find(written.size) == std::string_view::npos) return {};
  }
  Code best;
  if (written.mnemonic == "dc" && written.operands.size() == 1) {
    best.append_word(written.operands[0].value);
    return best;
  }
  // "move" stands for "movea" too, and so on.
  for (const char* suffix : {"", "a", "i"}) {
    for (const M68000Candidate& candidate : candidates_for(written.mnemonic + suffix)) {
      const Code code = encode_as(candidate, written, pc);
      if (code.size != 0 && (best.size == 0 || code.size < best.size)) best = code;
    }
    if (best.size != 0) break;
  }
  return best;
}

}  // namespace latchtrace::logs
