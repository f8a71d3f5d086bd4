#include "models/c64/media/program.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "isa/instruction.hpp"
#include "models/c64/media/bytes.hpp"

namespace latchtrace::c64 {
namespace {

constexpr Address basic_rom = 0xa000;
constexpr std::size_t line_header_size = 4;  // the link to the next line, and the line's number

constexpr char end_token = '\x80';
constexpr char rem_token = '\x8f';
constexpr char sys_token = '\x9e';
constexpr char new_token = '\xa2';
// What can carry on an expression after a digit: a fraction, an exponent, + - * / ^ AND OR > = <.
constexpr std::string_view number_continues = ".E\xaa\xab\xac\xad\xae\xaf\xb0\xb1\xb2\xb3";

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

// Removes `SYS 2061` or `SYS (2061)` from the start of `line`.
std::optional<Address> take_sys(std::string& line) {
  if (!line.starts_with(sys_token)) return std::nullopt;
  const std::size_t first = std::min(line.find_first_not_of('(', 1), line.size());
  const std::size_t last = std::min(line.find_first_not_of("0123456789", first), line.size());
  const std::size_t next = std::min(line.find_first_not_of(')', last), line.size());
  if (first == last) return std::nullopt;
  if (next < line.size() && number_continues.find(line[next]) != std::string_view::npos) {
    return std::nullopt;
  }
  Address address = 0;
  for (std::size_t i = first; i < last; ++i) {
    address = address * 10 + (line[i] - '0');
    if (address >= memory_size) return std::nullopt;
  }
  line.erase(0, line.find(':', next));
  return address;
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
  const std::optional<Address> sys = take_sys(line);
  if (!sys) {
    while (!ends_basic_text(text)) take_basic_line(text);
    return BasicStart{.goes_on = true};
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
  if (as_text(text).find('\0', line_header_size) == std::string_view::npos) text = {};
  line = take_statements(line, text);
  return BasicStart{sys, !line.empty() && line[0] != end_token && line[0] != new_token};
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
