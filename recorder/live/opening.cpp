#include "recorder/live/opening.hpp"

#include <algorithm>

#include "recorder/script_writer.hpp"

namespace latchtrace {

namespace {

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
    const Frame& frame = run.last_frame();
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

Opening play_opening(LiveRun& run, const RecordingPlan& plan, std::string_view at,
                     const Progress& progress) {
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

  ScriptPlayer player(script, names);
  std::vector<InputEvent> given;
  const auto play = [&](const std::vector<InputEvent>& events) {
    progress.advance(run.frame(), end);
    given.insert(given.end(), events.begin(), events.end());
    opening.halt = run.step(events);
    player.watch(run.last_frame());
  };
  while (opening.halt == Halt::FrameEnd &&
         (run.frame() < end || (at.empty() && !player.is_over())) &&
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
