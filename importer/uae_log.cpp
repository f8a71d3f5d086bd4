// The debugger of WinUAE and FS-UAE. `H` gives the interrupt mask (-1 for none in supervisor mode),
// in newer releases the beam's column and line, then the address, the words and the text:
//
//    3 012/044 00020142 2f00                     move.l d0,-(a7)
//
// `HH` gives several lines of registers, then that line from the address on. So does a single step,
// which adds "Next PC".

#include <algorithm>

#include "importer/log_parser.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

// The command that printed an entry.
enum class UaeCommand : std::uint8_t { Disassemble, Step, History, FullHistory, Count };

struct UaeEntry {
  UaeCommand command = UaeCommand::Disassemble;
  Observation seen;
};

// Gathers the lines of each entry.
class UaeEntries {
 public:
  explicit UaeEntries(const CpuLayout& cpu) : cpu_(cpu) {}

  // The entry that ended before this line, if any. An empty line ends the last.
  std::optional<UaeEntry> read(std::string_view line) {
    Scanner scanner(line);
    scanner.take_while([](char c) { return c == '>' || is_blank(c); });
    if (finished_ && scanner.take("Next PC")) finished_->command = UaeCommand::Step;
    std::optional<UaeEntry> ended = std::exchange(finished_, {});
    if (!read_instruction(scanner) && !read_history_prefix(scanner)) read_registers(scanner);
    // A watchpoint's stop lists the next instruction too, without registers.
    if (ended && ended->command == UaeCommand::FullHistory && finished_ &&
        finished_->command == UaeCommand::Disassemble) {
      finished_ = std::exchange(ended, {});
      finished_->command = UaeCommand::Step;
    }
    return ended;
  }

 private:
  bool read_instruction(Scanner scanner) {
    const std::optional<std::uint32_t> pc = scanner.hex_field(8);
    if (!pc) return false;
    if (scanner.skip_blanks().peek() == '[') scanner.take_through(']');  // the place in a segment
    Code code;
    for (Scanner ahead = scanner; const auto word = ahead.skip_blanks().hex_field(4);) {
      if (!is_blank(ahead.peek())) break;  // "ABCD.B" and "DBCC.W" are mnemonics
      code.append_word(*word);
      scanner = ahead;
    }
    if (scanner.skip_blanks().at_end()) return false;
    open_.seen.pc = *pc;
    open_.seen.code = code;  // settings can hide the words, or all but the first few
    finished_ = std::exchange(open_, {});
    return true;
  }

  // A symbol can follow it, and then the address begins a later line.
  bool read_history_prefix(Scanner scanner) {
    const std::optional<std::int64_t> mask = scanner.signed_number(10);
    if (!mask || *mask < -1 || *mask > 7 || !scanner.take(' ')) return false;
    open_ = {UaeCommand::History};
    open_.seen.registers.set_status(cpu_, std::max<int>(*mask, 0) << m68000_status::mask_shift,
                                    m68000_status::interrupt_mask);
    Scanner ahead = scanner;
    const auto column = ahead.number(10);
    const auto line = ahead.take('/') ? ahead.number(10) : std::nullopt;
    if (column && line) {
      open_.seen.beam = beam_at(*line, *column);
      scanner = ahead;
    }
    read_instruction(scanner.skip_blanks());
    return true;
  }

  void read_registers(Scanner scanner) {
    if (scanner.rest().starts_with("T=") || scanner.rest().starts_with("SR=")) {
      return read_status(scanner);
    }
    for (;;) {
      const std::string_view name = scanner.skip_blanks().name();
      scanner.take(':');
      const std::optional<std::uint32_t> value = scanner.skip_blanks().hex_field(8);
      if (!value) return;
      if (name == "USP") usp_ = *value;
      if (name == "ISP") ssp_ = *value;
      if (name.size() != 2 || digit_value(name[1]) > 7) continue;
      if (name == "D0") open_ = {UaeCommand::FullHistory};
      const unsigned first = name[0] == 'A' ? m68000_register::A0 : m68000_register::D0;
      open_.seen.registers.set(first + digit_value(name[1]), *value);
    }
  }

  // "T=00 S=1 M=0 X=0 N=0 Z=1 V=0 C=0 IMASK=3 STP=0"
  void read_status(Scanner scanner) {
    constexpr std::pair<std::string_view, unsigned> shifts[] = {
        {"C", 0}, {"V", 1}, {"Z", 2}, {"N", 3}, {"X", 4}, {"IM", 8}, {"IMASK", 8}, {"S", 13}};
    std::uint32_t status = 0;
    while (!scanner.skip_blanks().at_end()) {
      Scanner field(scanner.word());
      const std::string_view name = field.name();
      field.take('=');
      const std::uint32_t value = field.number(10).value_or(0) & 7U;
      for (const auto& [flag, shift] : shifts) status |= name == flag ? value << shift : 0;
    }
    RegisterRow& row = open_.seen.registers;
    row.set_status(cpu_, status, m68000_status::implemented & ~m68000_status::trace);
    row.set(m68000_register::InactiveSp, (status & m68000_status::supervisor) != 0 ? usp_ : ssp_);
  }

  const CpuLayout& cpu_;
  UaeEntry open_;
  std::optional<UaeEntry> finished_;
  std::uint32_t usp_ = 0;
  std::uint32_t ssp_ = 0;
};

// A session also holds the state at each breakpoint, and listings, which are no part of the run.
UaeCommand command_behind(std::span<const std::string_view> head, const CpuLayout& cpu) {
  std::array<std::size_t, static_cast<std::size_t>(UaeCommand::Count)> counts{};
  UaeEntries entries(cpu);
  const auto count = [&](std::string_view line) {
    if (const auto entry = entries.read(line)) ++counts[static_cast<std::size_t>(entry->command)];
  };
  std::ranges::for_each(head, count);
  count("");
  const auto of = [&](UaeCommand command) { return counts[static_cast<std::size_t>(command)]; };
  using enum UaeCommand;
  if (of(History) + of(FullHistory) != 0)
    return of(History) > of(FullHistory) ? History : FullHistory;
  return of(Step) != 0 ? Step : Disassemble;
}

class UaeParser : public LogParser {
 public:
  UaeParser(const LogStart& start, const Machine& machine)
      : LogParser(start.trace, machine, {.skips_silently = true, .drops_repeats = true}),
        entries_(machine.cpu),
        command_(command_behind(start.head, machine.cpu)) {}

  void parse(std::string_view line) override {
    std::optional<UaeEntry> entry = entries_.read(line);
    if (!entry || entry->command != command_) return;
    RegisterRow& row = entry->seen.registers;
    // The history does not keep the condition codes: every entry shows those of now.
    if (command_ == UaeCommand::FullHistory) {
      row.status_bits &= ~m68000_status::flags;
      row.values[m68000_register::Status] &= ~m68000_status::flags;
    }
    run_.instruction(entry->seen);
  }

  void finish(Header header) override {
    parse("");
    run_.finish(std::move(header));
  }

 private:
  UaeEntries entries_;
  UaeCommand command_;
};

// "00020142 2f00 move.l d0,-(a7)", with the interrupt mask before it or not. Settings can hide the
// words, and then only a step's last line is UAE's own.
bool is_uae_line(std::string_view line, const Layout& /*layout*/) {
  if (line.starts_with("Next PC: ") || line.starts_with(">HH")) return true;
  if (line.find(": ") != std::string_view::npos) return false;
  UaeEntries entries(m68000_layout);
  entries.read(line);
  const std::optional<UaeEntry> entry = entries.read("");
  return entry && (entry->command == UaeCommand::History || entry->seen.code.size != 0);
}

std::unique_ptr<LineParser> open_uae_log(const LogStart& start) {
  return std::make_unique<UaeParser>(start, start.machine(Family::A500));
}

}  // namespace

const LogFormat uae_format{"uae", "UAE debugger history", is_uae_line, open_uae_log};

}  // namespace latchtrace::logs
