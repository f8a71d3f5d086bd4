// VICE's monitor. A checkpoint's hit is two lines, and `chis` one line an instruction:
//
//   #1 (Trace  exec 080e)   40/$028,  23/$17
//   .C:080e  A9 35       LDA #$35       - A:00 X:00 Y:00 SP:f6 ..-..I..    2970599
//   .C:080e  A9 35       LDA #$35       A:00 X:00 Y:00 SP:f6 ..-..I..      2970599
//
// Older releases print the history without ".C:", with a space for a clear flag and with no clock.

#include <algorithm>

#include "importer/flag_letters.hpp"
#include "importer/log_parser.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

struct ViceHit {
  enum class Kind : std::uint8_t { Execute, Load, Store };
  Kind kind = Kind::Execute;
  bool stops = false;
  Address address = 0;
  std::optional<Beam> beam;
};

struct ViceState {
  Observation seen;
  bool is_history = false;
  bool is_surely_vice = false;  // other emulators print much the same
};

Scanner past_vice_prompts(std::string_view line) {
  Scanner scanner(line);
  for (;;) {
    const char first = scanner.skip_blanks().peek();
    const bool skipped = (first == '(' && scanner.take_through(')')) ||
                         (first == '\x1b' && scanner.take_through('m'));  // a terminal's colour
    if (!skipped) return scanner;
  }
}

// "40/$028" or, in older releases, "040".
std::optional<std::uint64_t> read_vice_coordinate(Scanner& scanner) {
  const std::optional<std::uint64_t> value = scanner.skip_blanks().number(10);
  scanner.word();
  return value;
}

std::optional<ViceHit> read_vice_hit(Scanner scanner) {
  if (!scanner.take('#') || !scanner.number(10) || !scanner.take(" (")) return std::nullopt;
  ViceHit hit{.stops = scanner.take("Stop on")};
  if (!hit.stops && !scanner.take("Trace")) return std::nullopt;
  const std::string_view operation = scanner.skip_blanks().word();
  if (operation == "load") hit.kind = ViceHit::Kind::Load;
  if (operation == "store") hit.kind = ViceHit::Kind::Store;
  hit.address = scanner.skip_blanks().number(16).value_or(0);
  scanner.take(')');
  const auto line = read_vice_coordinate(scanner);
  const auto column = read_vice_coordinate(scanner);
  if (line && column) hit.beam = beam_at(*line, *column);
  return hit;
}

bool read_vice_registers(Scanner& scanner, RegisterRow& row) {
  using namespace mos6510_register;
  const auto read = [&](std::string_view label, unsigned index) {
    if (!scanner.take(label)) return;
    if (const auto value = scanner.hex_field(2)) row.set(index, *value);
    scanner.take(' ');
  };
  read("A:", A);
  read("X:", X);
  read("Y:", Y);
  read("X:", X);  // where old releases have it
  read("SP:", Sp);
  return row.known == (1U << Status) - 1;
}

// Nothing for a line that shows no registers, or those of a drive's CPU.
std::optional<ViceState> read_vice_state(Scanner scanner) {
  const bool has_prefix = scanner.take(".C:");
  const std::optional<std::uint32_t> pc = scanner.hex_field(4);
  if (!pc) return std::nullopt;
  ViceState state{.seen = {.pc = *pc}};
  while (const auto byte = scanner.skip_blanks().hex_field(2)) state.seen.code.append(*byte);

  const std::string_view rest = scanner.rest();
  // A label may hold a colon, and a long one leaves no blank before the registers.
  const std::size_t registers = rest.rfind("A:");
  if (registers == std::string_view::npos || registers < 2) return std::nullopt;
  const bool has_dash = rest.substr(registers - 2, 2) == "- ";
  state.is_history = !has_prefix || !has_dash;
  scanner = Scanner(rest.substr(registers));
  if (!read_vice_registers(scanner, state.seen.registers)) return std::nullopt;
  const std::string_view flags = scanner.take_while(
      [](char c) { return c == '.' || c == '-' || c == ' ' || (c >= 'A' && c <= 'Z'); });
  if (flags.find('-') == std::string_view::npos) return std::nullopt;
  state.seen.registers.set(mos6510_register::Status, mos6510_flags(flags));
  state.seen.registers.status_bits = ~0U;
  state.seen.cycle = scanner.number(10);
  state.is_surely_vice = has_prefix || (has_dash && flags.find('.') == std::string_view::npos &&
                                        scanner.skip_blanks().at_end());
  return state;
}

// Which lines make the run, when a session holds several kinds.
enum class ViceSource : std::uint8_t { Executions, Watches, History };

struct ViceSurvey {
  ViceSource source = ViceSource::Executions;
  std::vector<std::pair<Cycle, Beam>> times;
};

ViceSurvey survey_vice_log(std::span<const std::string_view> head) {
  ViceSurvey survey;
  std::size_t executions = 0;
  std::size_t history = 0;
  std::optional<ViceHit> hit;
  for (const std::string_view line : head) {
    const Scanner scanner = past_vice_prompts(line);
    const std::optional<ViceState> state = read_vice_state(scanner);
    if (state && state->is_history) ++history;
    if (state && hit) {
      if (hit->kind != ViceHit::Kind::Execute) survey.source = ViceSource::Watches;
      if (hit->kind == ViceHit::Kind::Execute && !hit->stops) ++executions;
      if (hit->beam && state->seen.cycle) survey.times.emplace_back(*state->seen.cycle, *hit->beam);
    }
    // The command's answer counts too, as the first hit may be a long way off.
    if (line.starts_with("TRACE:") && line.find("exec)") != std::string_view::npos) ++executions;
    hit = read_vice_hit(scanner);
  }
  if (executions > 0) survey.source = ViceSource::Executions;
  if (history > executions) survey.source = ViceSource::History;
  return survey;
}

// VICE's clock starts with the beam at the top.
Beam beam_by_vice_clock(const Machine& machine, Cycle clock) {
  return machine.beam({}, clock % machine.frame_clocks());
}

const Machine& machine_of_vice_log(const LogStart& start, const ViceSurvey& survey) {
  const auto fits = [&](const Machine& machine) {
    return machine.family == Family::C64 && std::ranges::all_of(survey.times, [&](auto time) {
             return beam_by_vice_clock(machine, time.first) == time.second;
           });
  };
  const Machine& assumed = start.machine(Family::C64);
  const auto found = std::ranges::find_if(machines(), fits);
  return fits(assumed) || found == machines().end() ? assumed : start.machine(*found);
}

// A bad line and eight sprites hold the CPU up for little more than a raster line.
constexpr Habits vice_habits{.skips_silently = true, .longest_step = 90};

class ViceParser : public LogParser {
 public:
  ViceParser(const LogStart& start, const ViceSurvey& survey)
      : LogParser(start.trace, machine_of_vice_log(start, survey), vice_habits),
        source_(survey.source) {}

  void parse(std::string_view line) override {
    const Scanner scanner = past_vice_prompts(line);
    if (scanner.peek() == '#') {
      hit_ = read_vice_hit(scanner);
    } else if (auto state = read_vice_state(scanner)) {
      take(*state, std::exchange(hit_, {}));
    } else if (hit_ && !scanner.at_end()) {
      if (scanner.rest().starts_with(".C:")) reject("the registers are missing or damaged");
      hit_.reset();
    }
  }

  void finish(Header header) override {
    release();
    if (source_ == ViceSource::History) {
      header.producer = "VICE CPU history";
      // x64sc stamps an entry after any wait for its opcode, and a checkpoint's hit before it.
      header.settings["clock"] = "after-stall";
    }
    run_.finish(std::move(header));
  }

 private:
  void take(ViceState& state, const std::optional<ViceHit>& hit) {
    if (hit) state.is_history = false;
    if (state.is_history != (source_ == ViceSource::History)) return;
    const bool is_watch = hit && hit->kind != ViceHit::Kind::Execute;
    if (source_ == ViceSource::Watches) {
      if (is_watch) take_lone_watch(state.seen, *hit);
    } else if (is_watch) {
      // The hits of an instruction come after the next one's `exec` hit.
      if (state.seen.pc == released_pc_ && hit->address >= io_start)
        run_.pointer_led_to(hit->address);
    } else if (!is_repeat(state)) {
      if (hit) state.seen.beam = hit->beam;
      if (!state.seen.beam && state.seen.cycle && !held_) {
        state.seen.beam = beam_by_vice_clock(run_.machine(), *state.seen.cycle);
      }
      if (held_ && held_->cycle && !(state.seen.cycle > held_->cycle)) {
        reject("the clock is missing or goes back; was the machine or the stopwatch reset?");
      }
      release();
      held_ = state.seen;
    }
  }

  // Two checkpoints can hit at once, and one `chis` can overlap the last.
  [[nodiscard]] bool is_repeat(const ViceState& state) const {
    if (!held_ || !state.seen.cycle) return false;
    return state.seen.cycle == held_->cycle ||
           (state.is_history && state.seen.cycle < held_->cycle);
  }

  void release() {
    if (!held_) return;
    run_.instruction(*held_);
    released_pc_ = held_->pc;
  }

  // A load or store hit shows the state after its instruction, which gives the value and no more.
  void take_lone_watch(const Observation& after, const ViceHit& hit) {
    const AccessKind kind = hit.kind == ViceHit::Kind::Load ? AccessKind::Read : AccessKind::Write;
    if (!after.cycle || after.cycle != std::exchange(watch_cycle_, after.cycle)) {
      run_.gap(0);
      run_.instruction({.pc = after.pc, .code = after.code});
    }
    const InstructionFacts& facts = facts_.of(after.pc, after.code);
    const bool loads = kind == AccessKind::Read;
    const auto moved = facts.transferred(loads ? RegisterRow{} : after.registers, after.registers);
    // A pointer's bytes and a dummy read hit too.
    const bool is_operand = facts.address(after.registers).value_or(io_start) == hit.address ||
                            (hit.address >= io_start && !facts.address(after.registers));
    if (moved && moved->kind == kind && is_operand) run_.access({kind, hit.address, moved->value});
  }

  static constexpr Address io_start = 0xd000;

  ViceSource source_;
  std::optional<ViceHit> hit_;
  std::optional<Observation> held_;
  std::optional<Address> released_pc_;
  std::optional<Cycle> watch_cycle_;
  FactsCache facts_{Cpu::Mos6510};
};

}  // namespace

const LogFormat vice_format{
    .name = "vice",
    .producer = "VICE monitor trace",
    .recognises =
        [](std::string_view line, const Layout& /*layout*/) {
          const std::optional<ViceState> state = read_vice_state(past_vice_prompts(line));
          return state && (state->is_surely_vice || line.starts_with("(C:$"));
        },
    .open = [](const LogStart& start) -> std::unique_ptr<LineParser> {
      return std::make_unique<ViceParser>(start, survey_vice_log(start.head));
    }};

}  // namespace latchtrace::logs
