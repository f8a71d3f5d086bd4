// vAmiga's trace: the address, the status register and the text.
//
//    020006  ttSm-000---xnzvc  move.w  #$7fff, ($9a,A5)

#include <algorithm>
#include <utility>

#include "importer/assembler.hpp"
#include "importer/flag_letters.hpp"
#include "importer/log_parser.hpp"
#include "importer/scanner.hpp"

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
  return VamigaLine{static_cast<Address>(*pc), *status, scanner.skip_blanks().rest()};
}

class VamigaParser : public LogParser {
 public:
  explicit VamigaParser(const LogStart& start)
      : LogParser(start.trace, start.machine(Family::A500), {.skips_silently = true}) {}

  void parse(std::string_view line) override {
    const std::optional<VamigaLine> split = split_vamiga_line(line);
    if (!split && !Scanner(line).skip_blanks().at_end()) end_listing();
    if (!split) return;
    Observation seen{.pc = split->pc, .code = assembler_.assemble(split->pc, split->text)};
    seen.registers.set_status(run_.machine().cpu, split->status);
    if (listing_.size() == pause_listing_size) {
      // Too long for a pause's listing, so it repeats nothing.
      for (const Observation& held : listing_) run_.instruction(held);
      listing_.clear();
      previous_.clear();
      streaming_ = true;
    }
    streaming_ ? run_.instruction(seen) : listing_.push_back(seen);
  }

  void finish(Header header) override {
    end_listing();
    run_.finish(std::move(header));
  }

 private:
  // RetroShell lists the last instructions at each pause, so after a step most are known already.
  static constexpr std::size_t pause_listing_size = 8;

  [[nodiscard]] bool overlaps_previous(std::size_t count) const {
    const auto same = [](const Observation& a, const Observation& b) {
      return a.pc == b.pc && a.registers.values == b.registers.values;
    };
    return count <= previous_.size() && std::ranges::equal(std::span(previous_).last(count),
                                                           std::span(listing_).first(count), same);
  }

  void end_listing() {
    streaming_ = false;
    if (listing_.empty()) return;
    const bool follows_a_step = listing_.size() > 1 && overlaps_previous(listing_.size() - 1);
    if (!follows_a_step && !previous_.empty()) run_.gap(0);
    for (const Observation& seen : std::span(listing_).last(follows_a_step ? 1 : listing_.size())) {
      run_.instruction(seen);
    }
    previous_ = std::exchange(listing_, {});
  }

  CachingAssembler assembler_{Cpu::M68000};
  std::vector<Observation> listing_;
  std::vector<Observation> previous_;
  bool streaming_ = false;
};

bool is_vamiga_line(std::string_view line, const Layout& /*layout*/) {
  return split_vamiga_line(line).has_value();
}

std::unique_ptr<LineParser> open_vamiga_log(const LogStart& start) {
  return std::make_unique<VamigaParser>(start);
}

}  // namespace

const LogFormat vamiga_format{"vamiga", "vAmiga trace", is_vamiga_line, open_vamiga_log};

}  // namespace latchtrace::logs
