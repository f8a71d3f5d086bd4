// MAME's `trace`. What stands before the address is whatever the user's `tracelog` prints:
//
//   A=35 X=00 Y=0A P=34 SP=1F3 CYC=2955748 0810: sta R6510
//      (loops for 1021 instructions)
//      (interrupted at 08D2, IRQ 0)

#include "importer/fields.hpp"
#include "importer/log_parser.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

struct MameLine {
  std::string_view action;  // what `tracelog` printed
  std::string_view address;
  std::string_view text;
};

// The address is the last run of digits before ": " and a mnemonic.
std::optional<MameLine> split_mame_line(std::string_view line) {
  for (std::size_t colon = line.find(':'); colon != std::string_view::npos;
       colon = line.find(':', colon + 1)) {
    const std::string_view after = line.substr(colon + 1);
    if (after.size() < 3 || after[0] != ' ' || !is_letter(after[1])) continue;
    std::size_t start = colon;
    while (start > 0 && digit_value(line[start - 1]) != not_a_digit) --start;
    if (colon - start < 4) continue;
    return MameLine{line.substr(0, start), line.substr(start, colon - start), after.substr(1)};
  }
  return std::nullopt;
}

// Takes "A=35", "A:35", "A: $35" and "A 35", between blanks or punctuation.
void read_mame_values(std::string_view action, std::vector<NamedValue>& values) {
  for (Scanner scanner(action);;) {
    scanner.take_while([](char c) { return !is_letter(c); });
    const std::string_view name = scanner.name();
    if (name.empty()) return;
    scanner.take_while([](char c) { return c == '=' || c == ':' || is_blank(c); });
    Scanner ahead = scanner;
    const std::string_view digits = ahead.take_while(
        [](char c) { return digit_value(c) != not_a_digit || c == '$' || c == 'x'; });
    if (digits.empty() || digits[0] == 'x' || is_name_character(ahead.peek()) ||
        ahead.peek() == '=')
      continue;
    values.push_back({name, digits});
    scanner = ahead;
  }
}

constexpr std::size_t mos6510_address_digits = 4;

// An action without a blank at its end runs into the address, so the text says more than the width.
std::size_t mame_address_digits(const MameLine& line) {
  if (line.address.size() == mos6510_address_digits) return mos6510_address_digits;
  const bool is_glued = !line.action.empty() && !is_blank(line.action.back());
  if (is_glued && assemble_mos6510(0, line.text).size != 0) return mos6510_address_digits;
  return !is_glued && line.address.size() == 8 ? 8 : std::min<std::size_t>(6, line.address.size());
}

std::size_t mame_address_digits(std::span<const std::string_view> head) {
  constexpr std::size_t sample_size = 32;
  std::size_t digits = 0;
  std::size_t sampled = 0;
  for (const std::string_view line : head) {
    const std::optional<MameLine> split = split_mame_line(line);
    if (!split) continue;
    digits = std::max(digits, mame_address_digits(*split));
    if (++sampled == sample_size) break;
  }
  if (digits == 0) reject("no line is an address, a colon and an instruction");
  return digits;
}

class MameParser : public LogParser {
 public:
  MameParser(const LogStart& start, std::size_t address_digits, const Machine& machine)
      : LogParser(start.trace, machine,
                  {.lists_put_off_instruction = machine.family == Family::C64}),
        address_digits_(address_digits),
        fields_(machine.cpu, 16),
        assembler_(machine.cpu.id) {
    for (const std::string_view line : start.head) {
      const std::optional<MameLine> split = split_at_address(line);
      values_.clear();
      read_mame_values(split ? split->action : line, values_);
      fields_.learn_from(values_);
    }
  }

  void parse(std::string_view line) override {
    if (const std::optional<MameLine> split = split_at_address(line)) return take(*split);
    Scanner scanner(line);
    if (scanner.skip_blanks().take("(loops for ")) {
      run_.gap(scanner.number(10).value_or(0));
    } else if (scanner.take("(interrupted at ")) {
      run_.interrupt_at(scanner.number(16).value_or(0));
    } else if (line.find_first_of("=:") != std::string_view::npos) {
      // An action may end its own line.
      if (earlier_action_.size() > max_action_size) earlier_action_.clear();
      earlier_action_.append(line).push_back(' ');
    }
  }

 private:
  static constexpr std::size_t max_action_size = 4096;

  [[nodiscard]] std::optional<MameLine> split_at_address(std::string_view line) const {
    std::optional<MameLine> split = split_mame_line(line);
    if (!split || split->address.size() < address_digits_) return std::nullopt;
    const std::size_t glued = split->address.size() - address_digits_;
    split->action = line.substr(0, split->action.size() + glued);
    split->address.remove_prefix(glued);
    return split;
  }

  void take(const MameLine& line) {
    Observation seen;
    if (!line.action.empty() || !earlier_action_.empty()) {
      values_.clear();
      read_mame_values(earlier_action_, values_);
      read_mame_values(line.action, values_);
      seen = fields_.read(values_).seen;
      earlier_action_.clear();
      seen.beam.reset();  // MAME's counts pixels of the host's screen, from another origin
    }
    seen.pc = Scanner(line.address).number(16).value_or(0);
    seen.code = assembler_.assemble(seen.pc, line.text);
    run_.instruction(seen);
  }

  std::size_t address_digits_;
  FieldReader fields_;
  CachingAssembler assembler_;
  std::vector<NamedValue> values_;
  std::string earlier_action_;
};

bool is_mame_line(std::string_view line) {
  const std::optional<MameLine> split = split_mame_line(line);
  return split &&
         (assemble_mos6510(0, split->text).size != 0 || assemble_m68000(0, split->text).size != 0);
}

std::unique_ptr<LogParser> open_mame_log(const LogStart& start) {
  const std::size_t digits = mame_address_digits(start.head);
  const Family family = digits == mos6510_address_digits ? Family::C64 : Family::A500;
  return std::make_unique<MameParser>(start, digits, start.machine(family));
}

}  // namespace

const LogFormat mame_format{"mame", "MAME trace", is_mame_line, open_mame_log};

}  // namespace latchtrace::logs
