#include "recorder/plan.hpp"

#include <algorithm>

#include "recorder/request.hpp"
#include "recorder/script_writer.hpp"
#include "recorder/sources.hpp"
#include "recorder/stored_script.hpp"

namespace latchtrace {

namespace {

void take_input_of(const Trace& trace, const LaunchRequest& request, std::vector<std::string> pokes,
                   RecordingPlan& plan) {
  const Header& run = trace.header();
  const Family family = request.machine->family;
  if (trace.machine().family != family)
    fail("{}: its input is for the {}", trace.name(), trace.machine().family_name);
  if (!has_script(run) && pokes.empty()) {
    plan.input = run.input;
    return;
  }
  const InputScript stored = stored_script(run);
  if (pokes.empty()) pokes = stored.entry_pokes;
  const Header build = names_of(request);
  // The same program has the same names, though no file beside it may say so.
  if (build.program == run.program && build.symbols.name_count() == 0) plan.symbols = run.symbols;
  const Header& names = plan.symbols ? run : build;

  std::string text = stored.text;
  const auto can_wait_for = [&](const ScriptSection& section) {
    return section.event.empty() || carries_over(section.event, run, names);
  };
  if (!has_script(run)) {
    text = script_lines(run.input, family);
  } else if (!std::ranges::all_of(stored.sections, can_wait_for)) {
    // The trace's frames are then the best guess, and the differ moves them by any lag.
    InputScript first_section = read_input_script(text, stored.name, family);
    first_section.sections.resize(1);
    std::vector<InputEvent> input = ScriptPlayer(first_section, names).due(0);
    std::erase_if(input, std::not_fn(is_entry_poke));
    std::ranges::copy(later_input_for(run, names), std::back_inserter(input));
    text = script_lines(input, family);
  }
  plan.script = read_input_script(text, has_script(run) ? stored.name : trace.name(), family,
                                  std::move(pokes));
}

}  // namespace

std::optional<Trace> trace_of_input(const RecordOptions& options) {
  const std::string& path = options.input;
  if (path.empty() || (kind_of_source(path) != SourceKind::Trace && !is_partial_trace_file(path)))
    return std::nullopt;
  return open_trace(path);
}

RecordingPlan plan_for(LaunchRequest& request, const RecordOptions& options,
                       const std::optional<Trace>& input) {
  RecordingPlan plan{.until = options.until, .is_first_run = options.is_first_run};
  const std::string& path = options.input;
  if (input) {
    if (request.disks.empty()) request.disks = input->header().disks;
    take_input_of(*input, request, options.pokes, plan);
  } else {
    const Bytes text = path.empty() ? Bytes() : read_file(path, max_input_script_size);
    plan.script =
        read_input_script(std::string(as_text(text)), path, request.machine->family, options.pokes);
  }
  plan.frame_limit =
      options.frames.value_or(plan.script.frames.value_or(RecordOptions::default_frames));
  return plan;
}

Header names_of(const LaunchRequest& request) {
  return {.machine = request.machine,
          .program_name = std::filesystem::path(request.program.name).filename(),
          .program = request.program.bytes,
          .symbols = launch(request).symbols};
}

bool carries_over(const std::string& event, const Header& run, const Header& build) {
  if (build.program != run.program && parse_number(event)) return false;
  try {
    parse_event(event, build);
    return true;
  } catch (const Error&) {
    return build.program == run.program;
  }
}

}  // namespace latchtrace
