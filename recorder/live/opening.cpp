#include "recorder/live/opening.hpp"

#include <algorithm>

#include "recorder/plan.hpp"
#include "recorder/request.hpp"
#include "recorder/rerecord.hpp"
#include "recorder/script_writer.hpp"
#include "recorder/sources.hpp"

namespace latchtrace {

namespace {

// Five minutes, for an `after` or a position to come.
constexpr std::uint64_t usual_opening_limit = 15'000;

std::string lines_to_keep(const InputScript& script) {
  std::string text;
  std::size_t number = 0;
  for (const std::string_view line : text_lines(as_bytes(script.text), script.name)) {
    if (++number != script.frames_line) text.append(line).append("\n");
  }
  return text;
}

std::string entry_poke_lines(const InputScript& script) {
  std::string text;
  for (std::string poke : script.entry_pokes) {
    std::ranges::replace(poke, '=', ' ');
    text += fmt::format("{:<11} poke {}\n", 0, poke);
  }
  return text;
}

// The frame that holds `at`. The run is left at the entry.
std::uint64_t frame_of_position(LiveRun& run, const InputScript& script, const Header& names,
                                std::string_view at, std::uint64_t limit,
                                const Progress& progress) {
  Position position = parse_position(at, names);
  if (position.kind == Position::Kind::Frame) return position.value;
  const SavedRunPointer entry = run.save();
  ScriptPlayer player(script, names);
  for (Halt halt = Halt::FrameEnd; halt == Halt::FrameEnd && run.frame() < limit;) {
    progress.advance(run.frame(), limit);
    halt = run.step(player.due(run.frame()));
    const Frame& frame = run.last_frame_unrolled();
    if (find_step(frame, position)) {
      const std::uint64_t number = frame.number;
      run.restore(entry);
      return number;
    }
    // A model's frames each count their instructions from 0.
    if (position.kind == Position::Kind::Instruction) position.value -= frame.instruction_count();
    player.watch(frame);
  }
  fail("{}: '{}' never came in {} frames", names.program_name, at, run.frame());
}

}  // namespace

std::string Opening::script_with(std::span<const Move> moves) const {
  return fmt::format("{}{}{}frames {}\n", pokes, text,
                     script_lines(events_of(moves, end), family, origin),
                     std::max<std::uint64_t>(end + length_of(moves), 1));
}

OpeningPlan plan_opening(const std::string& program, const RecordOptions& options, std::string at) {
  const SourceKind kind = kind_of_source(program);
  if (kind == SourceKind::Log) fail("{}: this is a log, and holds no program to run", program);
  OpeningPlan plan{.at = std::move(at)};
  std::optional<SymbolTable> symbols;
  std::optional<Trace> input = trace_of_input(options);
  if (kind == SourceKind::Trace) {
    Trace trace(program);
    plan.request = request_again(trace, options.roms);
    symbols = trace.header().symbols;
    if (options.input.empty()) input = std::move(trace);
  } else {
    plan.request = make_request(program, options);
  }
  plan.recording = plan_for(plan.request, options, input);
  if (symbols) plan.recording.symbols = std::move(symbols);
  require_disks(plan.recording.script, plan.request.disks.size());

  std::uint64_t& limit = plan.recording.frame_limit;
  if (!options.frames) limit = std::max(limit, usual_opening_limit);
  if (input) {
    const Summary& summary = input->summary();
    if (!options.frames) limit = std::max(limit, summary.frames);
    const std::uint64_t whole = summary.frames - (ends_with_a_whole_frame(summary.stop) ? 0 : 1);
    if (plan.at.empty()) plan.at = fmt::format("frame:{}", whole);
  }
  return plan;
}

Opening play_opening(LiveRun& run, const OpeningPlan& opening_plan, const Progress& progress) {
  const RecordingPlan& plan = opening_plan.recording;
  const std::string& at = opening_plan.at;
  Header names = run.names();
  if (plan.symbols) names.symbols = *plan.symbols;
  Opening opening{.family = names.machine->family};
  const InputScript script = plan.input
                                 ? read_input_script(script_lines(*plan.input, opening.family),
                                                     "its input", opening.family)
                                 : plan.script;
  const std::uint64_t end =
      at.empty() ? script.frames.value_or(0)
                 : frame_of_position(run, script, names, at, plan.frame_limit, progress);
  if (!at.empty() && end > plan.frame_limit)
    fail("{}: '{}' never came in {} frames", names.program_name, at, plan.frame_limit);

  if (!plan.until.empty()) run.stop_at(parse_event(plan.until, names));
  ScriptPlayer player(script, names);
  std::vector<InputEvent> given;
  const auto play = [&](const std::vector<InputEvent>& events) {
    progress.advance(run.frame(), end);
    given.insert(given.end(), events.begin(), events.end());
    opening.halt = run.step(events);
    player.watch(run.last_frame());
  };
  // Pokes at the entry are never left out.
  const std::uint64_t earliest_end =
      std::max<std::uint64_t>(end, script.entry_pokes.empty() ? 0 : 1);
  while (opening.halt == Halt::FrameEnd &&
         (run.frame() < earliest_end || (at.empty() && !player.is_over())) &&
         (player.awaited() == nullptr || run.frame() < plan.frame_limit)) {
    play(player.due(run.frame()));
  }
  if (const ScriptSection* awaited = player.awaited();
      awaited != nullptr && at.empty() && opening.halt == Halt::FrameEnd) {
    fail("{}:{}: '{}' never came in {} frames of {}", script.name, awaited->line, awaited->event,
         run.frame(), names.program_name);
  }
  const std::vector<InputEvent> release = changes_between(run.held(), {}, run.frame());
  if (!release.empty() && opening.halt == Halt::FrameEnd) play(release);

  opening.end = opening.halt == Halt::FrameEnd ? run.frame() : run.last_frame().number + 1;
  if (at.empty()) {
    opening.origin = player.origin();
    opening.pokes = entry_poke_lines(script);
    opening.text = lines_to_keep(script) + script_lines(release, opening.family, opening.origin);
  } else {
    opening.text = script_lines(given, opening.family);
  }
  return opening;
}

}  // namespace latchtrace
