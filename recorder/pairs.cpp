// open_runs(): the two sides of a comparison, each run under the conditions of the other.

#include <atomic>
#include <future>

#include "importer/entry_state.hpp"
#include "recorder/hardware.hpp"
#include "recorder/plan.hpp"
#include "recorder/request.hpp"
#include "recorder/rerecord.hpp"
#include "recorder/sources.hpp"
#include "recorder/stored_script.hpp"

namespace latchtrace {

namespace {

// A log without times gives its length in instructions. Those of the slowest kind, under the
// heaviest DMA, still come more than a thousand to a frame.
std::uint64_t frames_to_cover(const Trace& log) {
  constexpr std::uint64_t fewest_instructions_a_frame = 1000;
  const Summary& summary = log.summary();
  const std::uint64_t frames = log.header().coverage.cycles
                                   ? summary.frames
                                   : summary.instructions / fewest_instructions_a_frame;
  return std::clamp(frames + 1, RecordOptions::default_frames, RecordOptions::max_frames);
}

// A program that is held against one of our traces gets the same input, disks, hardware and length.
void repeat_recording(Source& program, const Trace& trace) {
  RecordOptions& options = program.options;
  const Header& header = trace.header();
  const bool was_given_any = !header.input.empty() || has_script(header) || !header.disks.empty();
  if (options.input.empty() && was_given_any) options.input = trace.name();
  if (options.pokes.empty()) options.pokes = stored_script(header).entry_pokes;
  options.may_use_own_roms = std::ranges::any_of(header.firmware, &Firmware::chosen_by_user);
  for (const auto& setting : header.settings) {
    const bool carries_on =
        setting.first == "args" || (setting.first == "firmware" && options.roms.empty());
    if (carries_on) options.settings.insert(setting);
  }
  keep_hardware_of(header, options.settings);
  if (options.frames) return;

  const Summary& summary = trace.summary();
  options.frames = frames_to_repeat(summary);
  const std::string until(setting_of(header.settings, "until"));
  if (options.until.empty() && summary.stop.reason == StopReason::Until && !until.empty() &&
      carries_over(until, header, names_of(make_request(program.path, options)))) {
    options.until = until;
  }
}

// One that is held against another emulator's run starts as it did there.
void follow_log(Source& program, const Trace& log) {
  RecordOptions& options = program.options;
  options.settings.merge(entry_settings(log, make_request(program.path, options), launch));
  if (!options.frames) options.frames = frames_to_cover(log);
  if (options.input.empty() && !log.header().input.empty()) options.input = log.name();
}

std::pair<Trace, Trace> open_with_program(Source program, const Source& other,
                                          const Progress& progress) {
  const Machine* machine = make_request(program.path, program.options).machine;
  Trace opened = open_run(other, progress, machine);
  if (machine->family == opened.machine().family) {
    // An emulator that names its machine is held to that machine's chips.
    if (program.options.machine.empty() && opened.header().model.empty() &&
        !opened.header().settings.contains("chips"))
      program.options.settings["machine"] = "as-logged";
    if (program.options.machine.empty()) program.options.machine = opened.machine().name;
    (opened.header().model.empty() ? follow_log : repeat_recording)(program, opened);
  }
  Trace recorded = record_on_the_spot(program.path, program.options, progress);
  return {std::move(recorded), std::move(opened)};
}

// The first failure ends the other's work too.
std::pair<Trace, Trace> open_in_parallel(const Source& a, const Source& b,
                                         const Progress& progress) {
  struct OtherSideFailed {};
  std::atomic<bool> failed = false;
  const auto open = [&](const Source& source, const Progress& shown) -> std::optional<Trace> {
    try {
      const auto listener = [&](std::uint64_t done, std::uint64_t total) {
        if (failed) throw OtherSideFailed();
        shown.report(done, total);
      };
      return open_run(source, {listener, progress.cancel});
    } catch (const OtherSideFailed&) {
      return std::nullopt;
    } catch (...) {
      failed = true;
      throw;
    }
  };
  auto opening_b = std::async(std::launch::async, [&] { return open(b, {}); });
  std::optional<Trace> run_a = open(a, progress);
  std::optional<Trace> run_b = opening_b.get();
  if (!run_a || !run_b) throw std::logic_error("one run gave way to a failure that did not come");
  return {std::move(*run_a), std::move(*run_b)};
}

Trace record_as(Source source, bool is_first_run, const Progress& progress) {
  source.options.is_first_run = is_first_run;
  return record_on_the_spot(source.path, source.options, progress);
}

// B's first try may fail for want of the memory that A turns out to get.
std::pair<Trace, Trace> record_with_memory_of_a(const Source& a, Source& b,
                                                const Progress& progress) {
  std::optional<std::pair<Trace, Trace>> runs;
  try {
    runs = open_in_parallel(a, b, progress);
  } catch (const Error& error) {
    if (!other_memory_may_help(error, b.options.settings)) throw;
  }
  Trace first = runs ? std::move(runs->first) : record_on_the_spot(a.path, a.options, progress);
  // A is to show the fault that B has mended.
  if (runs && memory_hides_a_fault(first.header()) &&
      !memory_hides_a_fault(record_as(b, true, progress).header())) {
    return {record_as(a, false, progress), std::move(runs->second)};
  }
  const bool has_changed = take_fitted_memory(first.header(), b.options.settings);
  if (runs && !has_changed) return {std::move(first), std::move(runs->second)};
  return {std::move(first), record_on_the_spot(b.path, b.options, progress)};
}

// If only one build turns out to need firmware, the other gets it too: the boot leaves its text on
// the screen, which is no difference between the two. Memory is another matter: B gets what A
// needs, and to need other memory than A is a difference.
std::pair<Trace, Trace> record_both(Source a, Source b, const Progress& progress) {
  a.options.is_first_run = true;
  std::pair<Trace, Trace> runs = record_with_memory_of_a(a, b, progress);
  const auto follow = [&](Trace& own, Source source, const Trace& other, const Source& others) {
    const auto firmware = other.header().settings.find("firmware");
    if (firmware == other.header().settings.end() || others.options.settings.contains("firmware") ||
        own.header().settings.contains("firmware") || !own.header().firmware.empty() ||
        own.machine().family != other.machine().family) {
      return;
    }
    source.options.settings.insert(*firmware);
    own = record_on_the_spot(source.path, source.options, progress);
  };
  follow(runs.first, a, runs.second, b);
  follow(runs.second, b, runs.first, a);
  return runs;
}

std::pair<Trace, Trace> swapped(std::pair<Trace, Trace> runs) {
  return {std::move(runs.second), std::move(runs.first)};
}

}  // namespace

std::pair<Trace, Trace> open_runs(const Source& a, const Source& b, const Progress& progress) {
  if (a.path == "-" && b.path == "-") fail("only one of the runs can come from standard input");
  const SourceKind kind_a = kind_of_source(a.path);
  const SourceKind kind_b = kind_of_source(b.path);
  if (kind_a == kind_b && kind_a == SourceKind::Program) return record_both(a, b, progress);
  if (kind_a == kind_b) return open_in_parallel(a, b, progress);
  if (kind_a == SourceKind::Program) return open_with_program(a, b, progress);
  if (kind_b == SourceKind::Program) return swapped(open_with_program(b, a, progress));

  const bool log_first = kind_a == SourceKind::Log;
  Trace trace((log_first ? b : a).path);
  Trace log = open_run(log_first ? a : b, progress, &trace.machine());
  std::pair runs(std::move(trace), std::move(log));
  return log_first ? swapped(std::move(runs)) : std::move(runs);
}

}  // namespace latchtrace
