#include "importer/fields.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "importer/flag_letters.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

using FieldNames = std::map<std::string, FieldId, std::less<>>;

constexpr unsigned name_hash_bits = 14;

using Synonyms = std::vector<std::pair<FieldId, std::string_view>>;

Synonyms register_synonyms(Cpu cpu) {
  switch (cpu) {
    case Cpu::Mos6510:
      return {{FieldId{mos6510_register::Sp}, "s stack"},
              {FieldId{mos6510_register::A}, "ac acc accu"},
              {FieldId{mos6510_register::X}, "xr"},
              {FieldId{mos6510_register::Y}, "yr"},
              {FieldId{mos6510_register::Status}, "nvbdizc"},
              {FieldId::Flag, "n v d i z c"}};
    case Cpu::M68000:
      return {{FieldId{m68000_register::Sp}, "sp"},
              {FieldId{m68000_register::InactiveSp}, "othersp"},
              {FieldId::Usp, "usp"},
              {FieldId::Ssp, "ssp isp"},
              {FieldId::Flag, "x n z v c s ccr xnzvc im imask"}};
  }
  std::abort();
}

FieldNames field_names_for(const CpuLayout& cpu) {
  using enum FieldId;
  Synonyms synonyms = {{FieldId{cpu.status}, "p sr ps psw st status flags curflags"},
                       {Pc, "pc curpc programcounter"},
                       {Code, "code bytes opcode"},
                       {Text, "text disassembly disasm asm instruction"},
                       {Cycle, "cycle cycles totalcycles cy cyc clock clk ticks"},
                       {Line, "line raster rasterline scanline vpos"},
                       {Column, "column col hpos"},
                       {Stall, "stall"},
                       {Type, "type kind event"},
                       {Direction, "access rw"},
                       {Address, "address addr"},
                       {Value, "value data"},
                       {Size, "size"},
                       {Chip, "chip"}};
  std::ranges::copy(register_synonyms(cpu.id), std::back_inserter(synonyms));
  FieldNames names;
  for (std::size_t i = 0; i < cpu.register_names.size(); ++i) {
    names.emplace(cpu.register_names[i], static_cast<FieldId>(i));
  }
  for (const auto& [id, list] : synonyms) {
    for (Scanner words(list); !words.skip_blanks().at_end();) names.emplace(words.word(), id);
  }
  return names;
}

constexpr std::uint64_t bit_of(FieldId id) { return std::uint64_t{1} << static_cast<unsigned>(id); }

// Counts are decimal by habit, whatever the registers are.
constexpr std::uint64_t counting_fields = bit_of(FieldId::Cycle) | bit_of(FieldId::Line) |
                                          bit_of(FieldId::Column) | bit_of(FieldId::Stall) |
                                          bit_of(FieldId::Size);
constexpr std::uint64_t machine_value_fields =
    (bit_of(FieldId::Code) - 1) | bit_of(FieldId::Address) | bit_of(FieldId::Value);

}  // namespace

FieldId field_named(std::string_view name, Cpu cpu) {
  const FieldNames& names = with_cpu(cpu, [](auto known) {
    static const FieldNames listed = field_names_for(layout_of(known));
    return std::cref(listed);
  });
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return is_blank(c) || c == '_' || c == '-'; });
  const auto found = names.find(plain);
  return found == names.end() ? FieldId::None : found->second;
}

std::optional<Family> family_by_register(std::string_view name) {
  const bool on_6510 = field_named(name, Cpu::Mos6510) < FieldId::Flag;
  const bool on_68000 = field_named(name, Cpu::M68000) < FieldId::Flag;
  if (on_6510 == on_68000) return std::nullopt;
  return on_6510 ? Family::C64 : Family::A500;
}

FieldReader::FieldReader(const CpuLayout& cpu, unsigned usual_radix)
    : cpu_(cpu), usual_radix_(usual_radix), known_(1U << name_hash_bits), assembler_(cpu.id) {}

FieldId FieldReader::id_of(std::string_view name) {
  std::array<std::uint64_t, 2> letters{};
  if (name.size() > sizeof letters) return FieldId::None;
  for (const char letter : name) {
    letters[1] = (letters[1] << 8U) | (letters[0] >> 56U);
    letters[0] = (letters[0] << 8U) | static_cast<std::uint8_t>(letter);
  }
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  Known& known = known_[((letters[0] ^ letters[1]) * golden_ratio) >> (64 - name_hash_bits)];
  if (known.letters[0] != letters[0] || known.letters[1] != letters[1]) {
    known = {letters, field_named(name, cpu_.id)};
  }
  return known.id;
}

void FieldReader::learn_from(NamedValues values) {
  for (const NamedValue& value : values) {
    const FieldId id = id_of(value.name);
    const std::string_view digits = value.text;

    if (digits.empty() || !std::ranges::all_of(digits, is_hex)) continue;
    if (id == FieldId{cpu_.status} && digits.size() == std::size_t{8} * cpu_.status_size) continue;
    const bool counts = (bit_of(id) & counting_fields) != 0;
    if (std::ranges::any_of(digits, is_letter)) hexadecimal_ |= bit_of(id);
    if (!counts && digits.size() > 1 && digits[0] == '0') hexadecimal_ |= bit_of(id);
    // No byte has three hexadecimal digits, but for a stack pointer with its page.
    const bool is_byte =
        cpu_.register_size == 1 && static_cast<std::size_t>(id) < cpu_.register_names.size();
    if (is_byte && digits.size() == 3 && (id != FieldId{cpu_.stack_pointer} || digits[0] != '1')) {
      decimal_ |= bit_of(id);
    }
  }
}

unsigned FieldReader::radix_of(FieldId id) const {
  if ((hexadecimal_ & bit_of(id)) != 0) return 16;
  if (((decimal_ | counting_fields) & bit_of(id)) != 0) return 10;
  const bool is_register = id < FieldId::Pc;
  if (is_register && decimal_ != 0) return 10;
  return (hexadecimal_ & machine_value_fields) != 0 ? 16 : usual_radix_;
}

[[gnu::flatten]] std::int64_t FieldReader::number_of(FieldId id, const NamedValue& value) const {
  if (value.number) return *value.number;
  Scanner scanner(value.text);
  std::optional<std::int64_t> number = scanner.signed_number(radix_of(id));
  // A table that has been through a data frame may have "100.0" for a whole number.
  if (scanner.rest() == ".0") {
    scanner = Scanner(value.text.substr(0, value.text.size() - 2));
    number = scanner.signed_number(10);
  }
  if (!number || !scanner.at_end()) {
    reject("{} is '{}', which is not a {} number", printable(value.name), printable(value.text),
           radix_of(id) == 16 ? "hexadecimal" : "decimal");
  }
  return *number;
}

void FieldReader::read_code(const NamedValue& value, Row& row) const {
  Code& code = row.seen.code;
  if (value.number) {
    row.packed_code = *value.number;
    const bool is_opcode = equal_ignoring_case(value.name, "opcode");
    for (unsigned left = is_opcode ? cpu_.opcode_size : 4; left > 0; --left) {
      code.append(row.packed_code >> (8 * (left - 1)));
    }
    return;
  }
  for (Scanner scanner(value.text); !scanner.skip_blanks().at_end();) {
    if (!scanner.take('$')) scanner.take("0x");
    const std::string_view digits = scanner.word();
    for (std::size_t i = 0; i < digits.size(); i += 2) {
      const std::optional<std::uint32_t> byte = Scanner(digits.substr(i, 2)).hex_field(2);
      if (!byte)
        reject("{} is '{}', not bytes in hexadecimal", printable(value.name),
               printable(value.text));
      code.append(*byte);
    }
  }
}

void FieldReader::read_status(const NamedValue& value, RegisterRow& row) const {
  if (const std::optional<Flags> flags = flags_in(cpu_.id, value.text)) {
    return row.set_status(cpu_, flags->status, flags->bits);
  }
  Scanner bits(value.text);
  const std::optional<std::uint64_t> binary =
      value.text.size() == std::size_t{8} * cpu_.status_size ? bits.number(2) : std::nullopt;
  const bool has_blanks = cpu_.id == Cpu::Mos6510 && value.text.size() <= 8 &&
                          value.text.find(' ') != std::string_view::npos;
  row.set_status(cpu_, binary && bits.at_end() ? *binary
                       : has_blanks            ? mos6510_flags(value.text)
                                               : number_of(FieldId{cpu_.status}, value));
}

void FieldReader::read_flag(const NamedValue& value, RegisterRow& row) const {
  if (const std::optional<Flags> flags = flags_in(cpu_.id, value.text)) {
    return row.set_status(cpu_, flags->status, flags->bits);
  }
  const std::string_view order = cpu_.id == Cpu::Mos6510 ? "czid  vn" : "cvznx   i    s";
  const unsigned shift = value.name.size() > 1 && (value.name[0] | 0x20) != 'i'
                             ? 0
                             : order.find(static_cast<char>(value.name[0] | 0x20));
  const std::uint32_t bits = value.name.size() == 1 ? 1U << shift
                             : shift == 0           ? m68000_status::flags
                                                    : m68000_status::interrupt_mask;
  const bool is_binary = value.text.size() == std::size("XNZVC") - 1;
  const std::optional<std::int64_t> number =
      value.number ? value.number : Scanner(value.text).signed_number(is_binary ? 2 : 16);
  if (number && (static_cast<std::uint64_t>(*number) << shift & ~std::uint64_t{bits}) == 0) {
    row.set_status(cpu_, *number << shift, bits);
  }
}

Row FieldReader::read(NamedValues values) {
  Row row;
  Observation& seen = row.seen;
  std::string_view text;
  RegisterRow flags;
  std::optional<std::uint32_t> line, column, usp, ssp;
  for (const NamedValue& value : values) {
    const FieldId id = id_of(value.name);
    if (value.text.empty() && !value.number) continue;
    // clang-format off
    switch (id) {
      case FieldId::Usp: usp = number_of(id, value); break;
      case FieldId::Ssp: ssp = number_of(id, value); break;
      case FieldId::Pc: seen.pc = number_of(id, value); row.has_pc = true; break;
      case FieldId::Code: read_code(value, row); break;
      case FieldId::Text: if (is_letter(Scanner(value.text).peek())) text = value.text; break;
      case FieldId::Cycle: seen.cycle = number_of(id, value); break;
      case FieldId::Line: line = number_of(id, value); break;
      case FieldId::Column: column = number_of(id, value); break;
      case FieldId::Stall: row.stall = number_of(id, value); break;
      case FieldId::Direction: row.direction = value.text; break;
      case FieldId::Address: row.address = number_of(id, value); break;
      case FieldId::Value: row.value = number_of(id, value); break;
      case FieldId::Size: row.size = number_of(id, value); break;
      case FieldId::Chip: row.chip = value.number.value_or(0) != 0; break;
      case FieldId::Flag: read_flag(value, flags); break;
      case FieldId::Type: case FieldId::None: break;
      default:
        if (id == FieldId{cpu_.status}) read_status(value, seen.registers);
        else seen.registers.set(static_cast<unsigned>(id), number_of(id, value));
    }
    // clang-format on
  }
  // One or two such letters alone are more likely something else.
  if (!seen.registers.has(cpu_.status) && std::popcount(flags.status_bits) > 2) {
    seen.registers.set_status(cpu_, flags[cpu_.status], flags.status_bits);
  }
  if (line && column) seen.beam = Beam{*line, *column};
  if (!text.empty() && seen.code.size == 0) seen.code = assembler_.assemble(seen.pc, text);
  if (usp && ssp && (seen.registers.status_bits & m68000_status::supervisor) != 0) {
    const bool supervisor = (seen.registers[cpu_.status] & m68000_status::supervisor) != 0;
    seen.registers.set(m68000_register::InactiveSp, supervisor ? *usp : *ssp);
  }
  return row;
}

}  // namespace latchtrace::logs
