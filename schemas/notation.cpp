#include "schemas/notation.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace {

namespace {

// What stands after "KEYWORD:", if the text begins so.
std::optional<std::string_view> after_keyword(std::string_view text, std::string_view keyword) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  if (!equal_ignoring_case(trimmed(text.substr(0, colon)), keyword)) return std::nullopt;
  return text.substr(colon + 1);
}

std::optional<std::uint64_t> hunk_address(std::string_view name, const SymbolTable& symbols) {
  if (!remove_prefix(name, "hunk")) return std::nullopt;
  const std::optional<std::uint64_t> number = parse_number(name);
  for (const Segment& segment : symbols.segments()) {
    if (number && segment.hunk == number) return segment.address;
  }
  return std::nullopt;
}

// A name that several places have is told apart by the last label before it that is not local:
// `enemy.count`.
std::string scoped_name(const SymbolTable& table, const Symbol& symbol) {
  const std::vector<Symbol>& symbols = table.symbols();
  const auto can_be_scope = [&](const Symbol& other) {
    return other.address < symbol.address && !other.name.empty() && !other.name.starts_with('.') &&
           other.name != symbol.name;
  };
  const auto scope =
      std::find_if(std::make_reverse_iterator(symbols.begin() + (&symbol - symbols.data())),
                   symbols.rend(), can_be_scope);
  if (scope == symbols.rend()) return symbol.name;
  return scope->name + (symbol.name.starts_with('.') ? "" : ".") + symbol.name;
}

bool ends_with_part(std::string_view whole, std::string_view part) {
  return !part.empty() && whole.size() > part.size() && whole.ends_with(part) &&
         (part.starts_with('.') || whole[whole.size() - part.size() - 1] == '.');
}

// The address of the symbols that pass the test, which must all have the same.
template <class Test>
std::optional<Address> only_symbol(const SymbolTable& table, std::string_view text, Test test) {
  constexpr std::size_t max_listed = 6;
  std::vector<const Symbol*> found;
  for (const Symbol& symbol : table.symbols()) {
    if (found.size() < max_listed && test(symbol) &&
        (found.empty() || found.back()->address != symbol.address))
      found.push_back(&symbol);
  }
  if (found.size() < 2) return found.empty() ? std::nullopt : std::optional(found.front()->address);
  std::string choices;
  for (const Symbol* symbol : found) {
    choices +=
        fmt::format("{}{} (${:x})", choices.empty() ? "" : ", ",
                    printable(symbol->name == text ? scoped_name(table, *symbol) : symbol->name),
                    symbol->address);
  }
  fail("'{}' names several places; say which, such as {}", printable(text), choices);
}

// With its outer scopes left out, or with one put before it.
std::optional<Address> partly_named(const SymbolTable& table, std::string_view text) {
  return only_symbol(table, text, [&](const Symbol& symbol) {
    return ends_with_part(symbol.name, text) ||
           (ends_with_part(text, symbol.name) && scoped_name(table, symbol) == text);
  });
}

std::optional<std::uint64_t> base_address(std::string_view text, const Header& header) {
  text = trimmed(text);
  if (const auto number = parse_number(text)) return number;
  const auto has_the_name = [&](const Symbol& symbol) {
    return !text.empty() && symbol.name == text;
  };
  if (const auto symbol = only_symbol(header.symbols, text, has_the_name)) return symbol;
  if (const auto symbol = header.symbols.find(text)) return symbol;
  if (const auto hunk = hunk_address(text, header.symbols)) return hunk;
  if (const auto chip = header.machine->find_chip_register(text)) return chip;
  return partly_named(header.symbols, text);
}

Address on_the_bus(std::uint64_t address, std::string_view text, const Machine& machine) {
  if (address > machine.cpu.address_mask) {
    fail("'{}' lies outside the {}'s addresses, $0 to ${:x}", printable(text), machine.family_name,
         machine.cpu.address_mask);
  }
  return address;
}

bool writes(const Frame& frame, const Step& step, Address address) {
  return std::ranges::any_of(frame.accesses_of(step), [&](Access access) {
    return access.kind() == AccessKind::Write && access.range().contains(address);
  });
}

}  // namespace

Address parse_address(std::string_view text, const Header& header) {
  if (const auto whole = base_address(text, header)) {
    return on_the_bus(*whole, text, *header.machine);
  }
  const std::size_t sign = text.find_last_of("+-");
  if (sign != std::string_view::npos) {
    const auto base = base_address(text.substr(0, sign), header);
    const auto offset = parse_number(text.substr(sign + 1));
    if (base && offset) {
      const std::uint64_t address = text[sign] == '+' ? *base + *offset : *base - *offset;
      return on_the_bus(address, text, *header.machine);
    }
  }
  fail("'{}' is not an address, and {} has {}; write $d01e, 0xd01e, 53278, symbol+4 or hunk0+0x1a4",
       printable(text), header.program_name.empty() ? "the trace" : printable(header.program_name),
       header.symbols.symbols().empty() ? "no symbols" : "no such symbol");
}

AddressRange parse_range(std::string_view text, const Header& header) {
  if (const std::size_t dots = text.find(".."); dots != std::string_view::npos) {
    const AddressRange range{parse_address(text.substr(0, dots), header),
                             parse_address(text.substr(dots + 2), header)};
    if (range.first > range.last) fail("the range '{}' ends before it begins", printable(text));
    return range;
  }
  // A scoped symbol has colons too: player::x.
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || (colon > 0 && text[colon - 1] == ':')) {
    const Address address = parse_address(text, header);
    return {address, address};
  }
  const std::optional<std::uint64_t> length = parse_number(text.substr(colon + 1));
  if (!length || *length == 0) fail("the range '{}' needs a length of 1 or more", printable(text));
  const Address first = parse_address(text.substr(0, colon), header);
  return {first, on_the_bus(first + *length - 1, text, *header.machine)};
}

Position parse_event(std::string_view text, const Header& header) {
  if (const auto address = after_keyword(text, "write")) {
    return {Position::Kind::Write, parse_address(*address, header)};
  }
  return {Position::Kind::Execute, parse_address(text, header)};
}

Position parse_position(std::string_view text, const Header& header) {
  constexpr std::pair<std::string_view, Position::Kind> counted[] = {
      {"frame", Position::Kind::Frame},
      {"cycle", Position::Kind::Cycle},
      {"instruction", Position::Kind::Instruction}};
  for (const auto& [keyword, kind] : counted) {
    const auto count = after_keyword(text, keyword);
    if (!count) continue;
    if (const auto number = parse_number(*count)) return {kind, *number};
    fail("'{}' is not a position: '{}:' takes a number from 0", printable(text), keyword);
  }
  return parse_event(text, header);
}

std::optional<std::size_t> find_step(const Frame& frame, Position position) {
  std::uint64_t instruction = frame.first_instruction;
  const auto reaches = [&](const Step& step) {
    const bool is_instruction = step.kind == StepKind::Instruction;
    switch (position.kind) {
      case Position::Kind::Execute:
        return is_instruction && step.pc == position.value;
      case Position::Kind::Write:
        return writes(frame, step, position.value);
      case Position::Kind::Frame:
        return frame.number >= position.value;
      case Position::Kind::Cycle:
        return frame.cycle_of(step.offset) >= static_cast<Cycle>(position.value);
      case Position::Kind::Instruction:
        return is_instruction && instruction++ >= position.value;
    }
    return false;
  };
  for (std::size_t i = 0; i < frame.steps.size(); ++i) {
    if (reaches(frame.steps[i])) return i;
  }
  return std::nullopt;
}

}  // namespace latchtrace
