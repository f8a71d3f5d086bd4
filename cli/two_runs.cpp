#include "cli/two_runs.hpp"

#include "analysis/survey.hpp"
#include "cli/console.hpp"
#include "cli/wording.hpp"
#include "diff/printed_text.hpp"
#include "recorder/stored_script.hpp"
#include "workflows/known_file.hpp"

namespace latchtrace::cli {

namespace {

void note_missed_until(const Source& source, const Trace& trace) {
  if (kind_of_source(source.path) != SourceKind::Program) return;
  if (!missed_until(source.options, trace.summary().stop)) return;
  note(fmt::format("{}: '{}' never came; after {}, {}", trace.name(), source.options.until,
                   counted(trace.summary().frames, "frame"),
                   describe(trace.header(), trace.summary().stop)));
}

// `--rom` also serves a trace's replay, and `--machine` and `--layout` a log's import.
void note_unused(RecordOptions options, const std::vector<std::string>& paths) {
  options.roms.clear();
  for (const std::string& path : paths) {
    const SourceKind kind = kind_of_source(path);
    if (kind == SourceKind::Program) return;
    if (kind != SourceKind::Log) continue;
    options.machine.clear();
    options.settings.erase("layout");
  }
  if (options != RecordOptions{})
    note("recording options are for programs, and have no effect on a trace or a log");
}

}  // namespace

Source source_of(const TwoRuns& runs, Side side) {
  if (side == Side::A) return {runs.a, runs.recording.overridden_by(runs.recording_a)};
  return {runs.b, runs.recording.overridden_by(runs.recording_b)};
}

Trace open_noting(const Source& source) {
  Trace trace = open_run(source, ProgressBar("recording").progress());
  note_unused(source.options, {source.path});
  note_missed_until(source, trace);
  const Stop& stop = trace.summary().stop;
  if (const auto lines = printed_lines(stop); !lines.empty() && !was_cut(stop))
    note(fmt::format("{} last printed: {}", trace.name(), lines.back()));
  if (const std::string missed = missed_event(trace.header()); !missed.empty()) note(missed);
  return trace;
}

std::pair<Trace, Trace> open_noting(const TwoRuns& runs) {
  const Source a = source_of(runs, Side::A);
  const Source b = source_of(runs, Side::B);
  std::pair<Trace, Trace> traces = open_runs(a, b, ProgressBar("recording").progress());
  note_unused(runs.recording, {runs.a, runs.b});
  note_unused(runs.recording_a, {runs.a});
  note_unused(runs.recording_b, {runs.b});
  note_missed_until(a, traces.first);
  note_missed_until(b, traces.second);
  return traces;
}

DiffOptions diff_options_of(const TwoRuns& runs) {
  DiffOptions options{
      .only_latches = runs.only == "latches",
      .only_outputs = runs.only == "outputs",
      .ignore = runs.ignore,
      .from = runs.from,
      .roms = {source_of(runs, Side::A).options.roms, source_of(runs, Side::B).options.roms},
      .known = read_known(runs.known)};
  if (!runs.mode.empty()) options.mode = runs.mode == "exact" ? DiffMode::Exact : DiffMode::Aligned;
  return options;
}

Comparison compare_as_asked(const Trace& a, const Trace& b, const TwoRuns& runs, bool wants_kinds) {
  ProgressBar bar("comparing");
  DiffOptions options = diff_options_of(runs);
  options.wants_kinds = wants_kinds;
  options.progress = bar.progress();
  return {a, b, options};
}

}  // namespace latchtrace::cli
