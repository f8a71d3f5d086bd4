#include "models/c64/media/program.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "isa/instruction.hpp"
#include "models/c64/media/bytes.hpp"
#include "models/c64/media/sys_expression.hpp"

namespace latchtrace::c64 {
namespace {

constexpr Address basic_rom = 0xa000;
constexpr std::size_t line_header_size = 4;  // the link to the next line, and the line's number

constexpr char end_token = '\x80';
constexpr char rem_token = '\x8f';
constexpr char print_token = '\x99';
constexpr char sys_token = '\x9e';
constexpr char new_token = '\xa2';

bool ends_basic_text(ByteView text) { return text.size() < 2 || text[1] == 0; }

// Removes the first line from `text` and returns its statements, without the spaces that BASIC
// skips.
std::string take_basic_line(ByteView& text) {
  const std::size_t end = as_text(text).find('\0', line_header_size);
  if (end == std::string_view::npos) fail("it ends in the middle of a BASIC line: it is cut short");
  std::string line(as_text(text).substr(line_header_size, end - line_header_size));
  text = text.subspan(end + 1);
  std::erase(line, ' ');
  return line;
}

// The next statements that do something; empty at the end of the program.
std::string take_statements(std::string line, ByteView& text) {
  for (;; line = take_basic_line(text)) {
    line.erase(0, line.find_first_not_of(':'));
    if (!line.empty() && line[0] != rem_token) return line;
    if (ends_basic_text(text)) return {};
  }
}

// Removes a SYS and its address from the start of `line`.
std::optional<Address> take_sys(std::string& line, const Program& program) {
  if (!line.starts_with(sys_token)) return std::nullopt;
  std::string_view rest = std::string_view(line).substr(1);
  const std::optional<Address> address = take_sys_address(rest, program);
  if (address) line.erase(0, line.find(':', line.size() - rest.size()));
  return address;
}

bool has_whole_line(ByteView text) {
  return as_text(text).find('\0', line_header_size) != std::string_view::npos;
}

// The digits after a SYS, or the string after a PRINT, whose closing quote may be left out.
std::size_t plain_operand_size(char token, std::string_view rest) {
  if (token == sys_token) return std::min(rest.find_first_not_of("0123456789"), rest.size());
  return rest.starts_with('"') ? std::min(rest.find('"', 1), rest.size()) + 1 : 0;
}

bool is_plain_basic(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size() && (quoted || line[at] != rem_token); ++at) {
    if (line[at] == '"') quoted = !quoted;
    if (quoted || (line[at] != sys_token && line[at] != print_token)) continue;
    const std::size_t end = at + 1 + plain_operand_size(line[at], line.substr(at + 1));
    if (end < line.size() && line[end] != ':') return false;
  }
  return true;
}

bool is_plain_basic(ByteView text) {
  while (!ends_basic_text(text) && has_whole_line(text)) {
    if (!is_plain_basic(take_basic_line(text))) return false;
  }
  return true;
}

}  // namespace

Program parse_prg(ByteView bytes) {
  if (bytes.size() <= 2) fail("it is cut short: a program has a load address and at least a byte");
  Program program{word_at(bytes, 0), Bytes(bytes.begin() + 2, bytes.end())};
  if (program.end() > memory_size) {
    fail("its {} bytes from ${:04x} on do not fit into the C64's memory", program.body.size(),
         program.address);
  }
  return program;
}

std::optional<BasicStart> find_basic_start(const Program& program) {
  if (!program.contains(basic_start)) return std::nullopt;
  ByteView text = program.from(basic_start);
  if (text.size() < 2) fail("it ends in the middle of a BASIC line: it is cut short");
  if (ends_basic_text(text)) return std::nullopt;
  std::string line = take_statements({}, text);
  const bool is_plain = is_plain_basic(line);
  const std::optional<Address> sys = take_sys(line, program);
  if (!sys) {
    const BasicStart start{.goes_on = true, .is_plain_basic = is_plain && is_plain_basic(text)};
    while (!ends_basic_text(text)) take_basic_line(text);
    return start;
  }
  if (*sys >= program.end() && *sys < basic_rom) {
    fail("it ends at ${:04x}, before the ${:04x} that its SYS line calls: it is cut short",
         program.end() - 1, *sys);
  }
  // Packers let the machine code follow the SYS line at once, with no end to the BASIC text.
  if (*sys >= program.address) {
    const Address text_start = program.end() - text.size();
    if (*sys < text_start + line_header_size) text = {};
  }
  if (!has_whole_line(text)) text = {};
  const bool are_plain = is_plain && is_plain_basic(text);
  line = take_statements(line, text);
  return BasicStart{sys, !line.empty() && line[0] != end_token && line[0] != new_token, are_plain};
}

std::vector<Address> find_loose_ends(const Program& program, Address entry) {
  std::vector<Address> loose_ends;
  std::vector<bool> seen(memory_size);
  std::vector<Address> to_visit{entry};
  while (!to_visit.empty()) {
    const Address pc = to_visit.back() % memory_size;
    to_visit.pop_back();
    if (seen[pc] || pc < program.address) continue;
    seen[pc] = true;
    if (pc >= program.end()) {
      if (pc < basic_rom) loose_ends.push_back(pc);
      continue;
    }
    const isa::Instruction instruction = isa::decode(Cpu::Mos6510, pc, program.from(pc));
    if (pc + instruction.length > program.end()) {
      loose_ends.push_back(pc);
      continue;
    }
    using enum isa::Flow;
    const isa::Flow flow = instruction.flow;
    if (flow == Next || flow == Branch || flow == Call) to_visit.push_back(pc + instruction.length);
    if ((flow == Jump || flow == Branch || flow == Call) &&
        !instruction.destination.through_pointer) {
      to_visit.push_back(instruction.destination.value);
    }
  }
  std::ranges::sort(loose_ends);
  return loose_ends;
}

}  // namespace latchtrace::c64
