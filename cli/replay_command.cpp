#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/wording.hpp"
#include "diff/report.hpp"
#include "recorder/sources.hpp"
#include "replayer/names.hpp"
#include "replayer/pictures/contact_sheet.hpp"
#include "replayer/png.hpp"

namespace latchtrace::cli {

namespace {

struct Peeked {
  std::string typed;
  AddressRange range;
  Bytes bytes;
};

// The machine where a replay stopped.
struct MachineState {
  Place place;
  std::vector<std::uint32_t> registers;
  std::string next;  // the instruction, disassembled
  std::vector<Call> calls;
  std::vector<ChipValue> chips;
  std::vector<Peeked> memory;
};

std::vector<Peeked> parse_peeks(const std::vector<std::string>& peeks, const Header& header) {
  constexpr std::size_t most_bytes = 2U << 20U;
  std::vector<Peeked> parsed;
  std::size_t total = 0;
  for (const std::string& typed : peeks) {
    total += parsed.emplace_back(Peeked{typed, parse_range(typed, header)}).range.size();
    if (total > most_bytes)
      fail("--peek {}: one replay prints {} KB at most", typed, most_bytes >> 10U);
  }
  return parsed;
}

MachineState state_of(Replay& replay, const Trace& trace, const Place& place,
                      std::vector<Peeked> peeks) {
  Model& model = replay.model();
  const Address mask = trace.machine().cpu.address_mask;
  const Address pc = place.pc & mask;
  const Bytes code = replay.peek({pc, std::min<Address>(pc + sizeof(InstructionBytes), mask)});
  for (Peeked& peek : peeks) peek.bytes = replay.peek(peek.range);
  return {.place = place,
          .registers = {model.registers().begin(), model.registers().end()},
          .next = describe_instruction(trace.header(), pc, code).text,
          .memory = std::move(peeks)};
}

std::string hex_dump(const Machine& machine, const Peeked& peek) {
  constexpr std::size_t per_row = 16;
  std::string dump = styled(Style::Bold, printable(peek.typed)) + '\n';
  for (std::size_t first = 0; first < peek.bytes.size(); first += per_row) {
    std::string digits;
    std::string characters;
    for (const std::uint8_t byte :
         ByteView(peek.bytes).subspan(first, std::min(per_row, peek.bytes.size() - first))) {
      digits += fmt::format("{:02x} ", byte);
      characters += byte >= ' ' && byte <= '~' ? static_cast<char>(byte) : '.';
    }
    dump += fmt::format("  {}  {:<{}} {}\n", hex_address(machine, peek.range.first + first), digits,
                        3 * per_row, characters);
  }
  return dump;
}

std::string wrapped_row(std::string_view label, std::string_view words) {
  constexpr std::size_t width = 64;
  std::string rows;
  for (const std::string& line : wrapped(words, width)) {
    rows += fmt::format("  {:<11}{}\n", std::exchange(label, ""), line);
  }
  return rows;
}

std::string state_report(const Header& header, const MachineState& state) {
  std::string report =
      fmt::format("  {:<11}{}\n  {:<11}{}: {}\n", "at", describe(header, state.place), "next",
                  describe_code(header, state.place.pc), state.next);
  report += wrapped_row("registers", register_list(header, state.registers));
  for (const Call& call : state.calls)
    report += fmt::format("  {:<11}{}\n", "in", describe(header, call));
  std::string chips;
  for (const ChipValue& chip : state.chips) {
    std::string name = chip.name;
    std::ranges::replace(name, ' ', '_');
    chips += fmt::format("{}={:0{}x} ", name, chip.value, 2 * header.machine->chip_register_size);
  }
  report += wrapped_row("chips", trimmed(chips));
  for (const Peeked& peek : state.memory) report += hex_dump(*header.machine, peek);
  return report;
}

nlohmann::ordered_json state_json(const Header& header, const MachineState& state) {
  using Json = nlohmann::ordered_json;
  Json json{{"verified", true},
            {"memory", Json::object()},
            {"position", place_json(header, state.place)}};
  for (const Peeked& peek : state.memory) json["memory"][peek.typed] = peek.bytes;
  json["position"]["text"] = state.next;
  for (std::size_t i = 0; i < state.registers.size(); ++i) {
    json["registers"][std::string(header.machine->cpu.register_names[i])] = state.registers[i];
  }
  Json& calls = json["callStack"] = Json::array();
  for (const Call& call : state.calls) {
    calls.push_back({{"routine", call.routine ? code_json(header, *call.routine) : Json()},
                     {"from", code_json(header, call.site)},
                     {"interrupt", call.is_interrupt}});
  }
  for (const ChipValue& chip : state.chips) json["chips"][chip.name] = chip.value;
  return json;
}

Finding finding_of(const Trace& trace, const Mismatch& mismatch) {
  const Header& header = trace.header();
  Finding finding = first_difference(header, mismatch.recorded, header, mismatch.replayed)
                        .value_or(Finding{.detail = mismatch.what + " differ"});
  if (!finding.a && !finding.b && mismatch.place.step < mismatch.recorded.steps.size()) {
    finding.a = point_at(header, mismatch.recorded, mismatch.place.step);
  }
  if (finding.a) count_occurrences(trace, std::array{&*finding.a});
  // The runs agree up to here, so the same instruction has run as often in both.
  if (finding.a && finding.b && finding.a->pc == finding.b->pc)
    finding.b->occurrence = finding.a->occurrence;
  return finding;
}

Status report_mismatch(const Trace& trace, const Mismatch& mismatch, bool json) {
  const Finding finding = finding_of(trace, mismatch);
  if (json) {
    print_json({{"verified", false}, {"finding", json_of(finding)}});
  } else {
    print(fmt::format("{}: today's model does not do what {} (model {}) recorded\n{}",
                      styled(Style::Red, "not verified"), printable(trace.header().producer),
                      printable(trace.header().model),
                      report_of(finding, "trace", "replay", {.colour = wants_colour()})));
  }
  return Status::Finding;
}

void write_screenshot(const ReplayCommand& command, const Trace& trace, Replay& replay,
                      const Place& place) {
  if (command.every) {
    write_output(command.screenshot,
                 encode_png(contact_sheet(trace, replay, place, *command.every)));
    return;
  }
  write_output(command.screenshot, encode_png(replay.picture()));
  if (whole_frames_before(trace, place) == 0) {
    note(fmt::format(
        "{}: the beam has only come to line {} of the first frame, so the rest is blank",
        command.screenshot, place.beam.line));
  }
}

}  // namespace

Status run_replay(const ReplayCommand& command) {
  refuse_to_overwrite(command.screenshot, files_read(command.trace, {.roms = command.roms}));
  const Trace trace = open_trace(command.trace);
  std::vector<Peeked> peeks = parse_peeks(command.peeks, trace.header());
  Place place = command.to.empty() ? end_of(trace) : Place{};

  ProgressBar bar("replaying");
  CallStack stack(trace);
  Replay replay(trace,
                {.roms = command.roms,
                 .draws = !command.screenshot.empty(),
                 .progress = bar.progress(),
                 .watch = [&](const FramePart& part) { stack.follow(part.frame, part.end_step); }});
  const std::optional<Mismatch> mismatch =
      command.to.empty() ? replay.verify() : replay.seek(command.to, place);
  bar.erase();
  if (mismatch) return report_mismatch(trace, *mismatch, command.json);

  MachineState state = state_of(replay, trace, place, std::move(peeks));
  state.calls = stack.at(place.moment_with_pc());
  if (command.chips) state.chips = replay.model().chip_state();
  if (!command.screenshot.empty()) write_screenshot(command, trace, replay, place);
  bar.erase();
  if (command.json) {
    print_json(state_json(trace.header(), state));
  } else {
    const std::string extent = command.to.empty() ? "of " + counted(trace.summary().frames, "frame")
                                                  : "since the keyframe before";
    print(fmt::format("{}: every event {} agrees with the trace\n{}",
                      styled(Style::Green, "verified"), extent,
                      state_report(trace.header(), state)));
  }
  return Status::Success;
}

}  // namespace latchtrace::cli
