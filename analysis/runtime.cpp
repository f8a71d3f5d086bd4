#include "analysis/runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/call_stack.hpp"
#include "base/text.hpp"

namespace latchtrace {

namespace {

// How the names of cc65's helpers begin. A name from C has an underscore before it.
constexpr std::string_view cc65_helpers[] = {
    "addeq0sp", "addysp", "aslax",   "asrax",  "booleq", "callmain", "complax", "condes",
    "decax",    "decsp",  "donelib", "incax",  "incsp",  "initlib",  "ldaxi",   "ldax0sp",
    "ldaxysp",  "mulax",  "negax",   "popax",  "pusha0", "pushax",   "shrax",   "staspidx",
    "stax0sp",  "tosadd", "tosicmp", "tosmul", "tossub", "zerobss"};

// Those of gcc's and vbcc's, without their leading underscores.
constexpr std::string_view m68000_helpers[] = {"mulsi3",  "muldi3", "divsi3",  "udivsi3", "modsi3",
                                               "umodsi3", "divdi3", "udivdi3", "ashldi3", "ashrdi3",
                                               "lshrdi3", "ldivs",  "ldivu",   "lmods",   "lmodu",
                                               "divs",    "divu",   "mods",    "modu"};

constexpr std::string_view c_library[] = {
    "abs",    "calloc", "cgetc",  "clrscr",  "cprintf", "cputc",   "cputs",   "exit",
    "free",   "kbhit",  "malloc", "memclr",  "memcmp",  "memcpy",  "memmove", "memset",
    "printf", "puts",   "qsort",  "rand",    "realloc", "sprintf", "srand",   "strcat",
    "strcmp", "strcpy", "strlen", "strncmp", "strncpy", "vsprintf"};

std::string_view without_underscores(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('_'), name.size()));
}

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_cc65_helper(std::string_view name) {
  return std::ranges::any_of(cc65_helpers,
                             [&](std::string_view helper) { return name.starts_with(helper); });
}

std::string frame_text(const Header& header, Address pc) {
  const std::string source = printable(header.symbols.source_of(pc));
  return place_of_code(header, pc) + (source.empty() ? "" : " (" + source + ")");
}

void show_at_caller(const Trace& trace, const Runtime& runtime, std::span<const Call> calls,
                    Point& point) {
  const Header& header = trace.header();
  const Symbol* symbol = header.symbols.symbol_at(point.pc);
  const Address entry = calls.empty() ? point.pc : calls.front().routine.value_or(point.pc);
  point.within = symbol != nullptr
                     ? printable(symbol->name)
                     : fmt::format("{} at ${:04x}",
                                   is_in_rom(trace, point.pc) ? "the ROM" : "the runtime", entry);
  point.stack = {frame_text(header, point.pc)};
  bool found = false;
  for (const Call& call : calls) {
    if (call.is_interrupt) break;  // the code that it put off did not ask for it
    point.stack.push_back(frame_text(header, call.site));
    if (found || runtime.holds(call.site) || is_in_rom(trace, call.site)) continue;
    found = true;
    point.symbol = place_of_code(header, call.site);
    point.source = printable(header.symbols.source_of(call.site));
  }
}

}  // namespace

Runtime::Runtime(const Header& header) : symbols_(header.symbols) {
  has_c_lines_ = std::ranges::any_of(symbols_.lines(), [](const SourceLine& line) {
    return line.file.ends_with(".c") || line.file.ends_with(".cpp");
  });
  std::optional<Address> main;
  std::optional<Address> last_of_library;
  bool has_helpers = false;
  for (const auto& [name, address] : symbols_.symbols()) {
    if (name == std::string_view("_main")) main = address;
    if (name == std::string_view("sp") || name == std::string_view("c_sp"))
      cc65_stack_pointer_ = address;
    if (name == std::string_view("zerobss")) last_of_library = address;
    has_helpers |= name.starts_with("__") && is_among(m68000_helpers, without_underscores(name));
  }
  is_cc65_ = header.machine->cpu.id == Cpu::Mos6510 && main && (last_of_library || has_c_lines_);
  is_c_ = is_cc65_ || has_c_lines_ || has_helpers;
  if (!is_cc65_ || !last_of_library) return;
  // ld65 puts the library's code after the program's, in the order of the modules' names.
  const auto first = std::ranges::find_if(symbols_.symbols(), [&](const Symbol& symbol) {
    return symbol.address > main && is_cc65_helper(symbol.name);
  });
  if (first != symbols_.symbols().end()) cc65_library_ = {first->address, *last_of_library};
}

bool Runtime::routine_has_lines(Address pc) const {
  if (!symbols_.source_of(pc).empty()) return true;
  const Symbol* symbol = symbols_.symbol_at(pc);
  if (symbol == nullptr) return false;
  const auto next = std::ranges::lower_bound(symbols_.lines(), pc, {}, &SourceLine::address);
  return next != symbols_.lines().end() && symbols_.extent_of(pc).contains(next->address);
}

bool Runtime::holds(Address pc) const {
  if (!is_c_ || symbols_.segment_at(pc) == nullptr) return false;
  if (has_c_lines_ && routine_has_lines(pc)) return false;
  const Symbol* symbol = symbols_.symbol_at(pc);
  // On the Amiga, a routine with a name and no lines may be the programmer's own assembler.
  if (has_c_lines_ && (is_cc65_ || symbol == nullptr)) return true;
  if (symbol == nullptr) return false;
  return symbol->name.starts_with("__") || is_among(c_library, without_underscores(symbol->name)) ||
         (is_cc65_ && is_cc65_helper(symbol->name)) ||
         (cc65_library_ && cc65_library_->contains(symbol->address));
}

bool Runtime::is_workspace(const isa::Instruction& store, Address address) const {
  constexpr Address registers = 26;  // bytes, from the stack pointer on
  return is_cc65_ &&
         (address - cc65_stack_pointer_ < registers ||
          (store.destination.through_pointer && store.destination.value == cc65_stack_pointer_));
}

bool is_in_rom(const Trace& trace, Address pc) {
  return trace.machine().is_rom_address(pc) && trace.header().symbols.segment_at(pc) == nullptr &&
         !trace.chunk_for({Position::Kind::Write, pc});
}

void show_at_callers(const Trace& trace, std::span<Point* const> points) {
  const Runtime runtime(trace.header());
  std::map<std::size_t, std::vector<Point*>> by_chunk;
  for (Point* point : points) {
    if (point->by_copper || !point->within.empty()) continue;
    if (!runtime.holds(point->pc) && !is_in_rom(trace, point->pc)) continue;
    by_chunk[chunk_for_call_stack(trace, point->frame)].push_back(point);
  }
  for (auto& [chunk, group] : by_chunk) {
    std::ranges::sort(group, {}, &Point::moment);
    CallStack stack(trace);
    FrameReader reader(trace, chunk);
    auto next = group.begin();
    for (Frame frame; next != group.end() && reader.next(frame);) {
      for (; next != group.end() && (*next)->frame <= frame.number; ++next) {
        Point& point = **next;
        stack.follow(frame, point.step);
        show_at_caller(trace, runtime, stack.at({point.frame, point.step, point.pc}), point);
      }
      stack.follow(frame, frame.steps.size());
    }
  }
}

std::string calls_text(const Point& point) {
  constexpr std::size_t most_callers = 4;  // that fit a line
  if (point.stack.size() < 2) return point.within.empty() ? "" : "inside " + point.within;
  // The runtime's calls to itself say nothing to the programmer.
  auto first =
      std::find_if(point.stack.begin() + 1, point.stack.end(), [&](const std::string& text) {
        return !point.symbol.empty() && text.starts_with(point.symbol);
      });
  if (first == point.stack.end()) first = point.stack.begin() + 1;
  const auto last = first + std::min<std::size_t>(most_callers, point.stack.end() - first);
  return fmt::format("inside {}, called from {}", point.within, fmt::join(first, last, " < "));
}

}  // namespace latchtrace
