// vAmiga's trace: the address, the status register and the text.
//
//    020006  ttSm-000---xnzvc  move.w  #$7fff, ($9a,A5)

#include "recorder/import/fields.hpp"
#include "recorder/import/log_parser.hpp"
#include "recorder/import/scanner.hpp"

namespace latchtrace::logs {

namespace {

struct VamigaLine {
  Address pc = 0;
  std::uint32_t status = 0;
  std::string_view text;
};

std::optional<VamigaLine> split_vamiga_line(std::string_view line) {
  constexpr std::size_t flag_count = 16;
  Scanner scanner(line);
  const std::optional<std::int64_t> pc = scanner.skip_blanks().signed_number(16);
  const std::string_view flags = scanner.skip_blanks().rest().substr(0, flag_count);
  const std::optional<std::uint32_t> status = m68000_flags(flags);
  if (!pc || !status) return std::nullopt;
  scanner.take(flags);
  return VamigaLine(*pc, *status, scanner.skip_blanks().rest());
}

class VamigaParser : public LogParser {
 public:
  explicit VamigaParser(const LogStart& start)
      : LogParser(start.trace, start.machine(Family::A500), {.skips_silently = true}) {}

  void parse(std::string_view line) override {
    const std::optional<VamigaLine> split = split_vamiga_line(line);
    if (!split) return;
    Observation seen{.pc = split->pc, .code = assembler_.assemble(split->pc, split->text)};
    seen.registers.set_status(run_.machine().cpu, split->status);
    run_.instruction(seen);
  }

 private:
  CachingAssembler assembler_{Cpu::M68000};
};

bool is_vamiga_line(std::string_view line) { return split_vamiga_line(line).has_value(); }

std::unique_ptr<LogParser> open_vamiga_log(const LogStart& start) {
  return std::make_unique<VamigaParser>(start);
}

}  // namespace

const LogFormat vamiga_format{"vamiga", "vAmiga trace", is_vamiga_line, open_vamiga_log};

}  // namespace latchtrace::logs
