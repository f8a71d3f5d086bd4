#include "recorder/sources.hpp"

#include <array>
#include <atomic>
#include <fstream>
#include <future>

#include "base/text.hpp"
#include "importer/entry_state.hpp"
#include "importer/import.hpp"
#include "importer/line_reader.hpp"
#include "models/a500/system/default_memory.hpp"
#include "recorder/archives.hpp"
#include "recorder/plan.hpp"
#include "recorder/request.hpp"
#include "recorder/rerecord.hpp"
#include "recorder/stored_script.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

Trace import_on_the_spot(const Source& log, const Machine* other_side, const Progress& progress) {
  const std::string& machine = log.options.machine;
  const ImportOptions options{.machine = machine.empty() ? nullptr : &machine_named(machine),
                              .likely_machine = other_side,
                              .layout = layout_of(log.options),
                              .progress = progress};
  return scratch_trace(
      log.path == "-" ? "standard input" : log.path.string(),
      [&](const fs::path& path) {
        OutputFile file(path);
        import_log(log.path, file, options);
        file.commit();
      },
      progress.cancel);
}

Trace open_as(SourceKind kind, const Source& source, const Machine* other_side,
              const Progress& progress) {
  if (kind == SourceKind::Trace) return Trace(source.path);
  if (kind == SourceKind::Log) return import_on_the_spot(source, other_side, progress);
  return record_on_the_spot(source.path, source.options, progress);
}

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

// A program that is held against one of our traces gets the same input, hardware and length.
void repeat_recording(Source& program, const Trace& trace) {
  RecordOptions& options = program.options;
  const Header& header = trace.header();
  if (options.input.empty() && (!header.input.empty() || has_script(header)))
    options.input = trace.name();
  if (options.pokes.empty()) options.pokes = stored_script(header).entry_pokes;
  options.may_use_own_roms = std::ranges::any_of(header.firmware, &Firmware::chosen_by_user);
  for (const auto& setting : header.settings) {
    const bool carries_on = setting.first.ends_with("-ram") || setting.first == "args" ||
                            (setting.first == "firmware" && options.roms.empty());
    if (carries_on) options.settings.insert(setting);
  }
  switch (header.machine->family) {
    case Family::C64:
      break;
    case Family::A500:
      a500::keep_memory_of(header, options.settings);
  }
  if (options.frames) return;

  const Summary& summary = trace.summary();
  options.frames = frames_to_repeat(summary);
  const auto until = header.settings.find("until");
  if (options.until.empty() && summary.stop.reason == StopReason::Until &&
      until != header.settings.end() &&
      carries_over(until->second, header, names_of(make_request(program.path, options)))) {
    options.until = until->second;
  }
}

// One that is held against another emulator's run starts as it did there.
void follow_log(Source& program, const Trace& log) {
  RecordOptions& options = program.options;
  options.settings.merge(entry_settings(log, make_request(program.path, options), launch));
  if (!options.frames) options.frames = frames_to_cover(log);
  if (options.input.empty() && !log.header().input.empty()) options.input = log.name();
}

std::pair<Trace, Trace> open_with_program(Source program, SourceKind other_kind,
                                          const Source& other, const Progress& progress) {
  const Machine* machine = make_request(program.path, program.options).machine;
  Trace opened = open_as(other_kind, other, machine, progress);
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
std::pair<Trace, Trace> open_in_parallel(SourceKind kind, const Source& a, const Source& b,
                                         const Progress& progress) {
  struct OtherSideFailed {};
  std::atomic<bool> failed = false;
  const auto open = [&](const Source& source, const Progress& shown) -> std::optional<Trace> {
    try {
      const auto listener = [&](std::uint64_t done, std::uint64_t total) {
        if (failed) throw OtherSideFailed();
        shown.report(done, total);
      };
      return open_as(kind, source, nullptr, {listener, progress.cancel});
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

// If only one build turns out to need firmware, the other gets it too: the boot leaves its text on
// the screen, which is no difference between the two.
std::pair<Trace, Trace> record_both(const Source& a, const Source& b, const Progress& progress) {
  std::pair<Trace, Trace> runs = open_in_parallel(SourceKind::Program, a, b, progress);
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

bool packs_a_log(const fs::path& path) {
  std::array<char, 512> start{};
  const std::size_t size = logs::LogFile(path, printable(path.string())).read(start);
  return size == 0 || looks_like_log(as_bytes({start.data(), size}));
}

std::pair<Trace, Trace> swapped(std::pair<Trace, Trace> runs) {
  return {std::move(runs.second), std::move(runs.first)};
}

}  // namespace

SourceKind kind_of_source(const fs::path& path) {
  std::error_code ignored;
  if (path == "-" || fs::is_other(path, ignored)) return SourceKind::Log;
  std::array<std::uint8_t, 512> buffer{};
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(buffer.data()), buffer.size());
  const ByteView start(buffer.data(), file.gcount());
  if (is_partial_trace(start)) return SourceKind::Log;
  // A trace that has lost its signature must not be run as a PRG, which has none.
  if (Trace::recognises(start) || equal_ignoring_case(path.extension().string(), ".ltr"))
    return SourceKind::Trace;
  if (is_archive(start)) return packs_a_log(path) ? SourceKind::Log : SourceKind::Program;
  return !start.empty() && looks_like_log(start) ? SourceKind::Log : SourceKind::Program;
}

std::string layout_of(const RecordOptions& options) {
  const auto layout = options.settings.find("layout");
  return layout == options.settings.end() ? "" : layout->second;
}

bool is_partial_trace_file(const fs::path& path) {
  std::array<char, 8> start{};
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) {
    std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  }
  return is_partial_trace(as_bytes({start.data(), start.size()}));
}

Trace open_trace(const fs::path& path) {
  return is_partial_trace_file(path) ? import_on_the_spot({path}, nullptr, {}) : Trace(path);
}

Trace open_run(const Source& source, const Progress& progress) {
  return open_as(kind_of_source(source.path), source, nullptr, progress);
}

std::pair<Trace, Trace> open_runs(const Source& a, const Source& b, const Progress& progress) {
  if (a.path == "-" && b.path == "-") fail("only one of the runs can come from standard input");
  const SourceKind kind_a = kind_of_source(a.path);
  const SourceKind kind_b = kind_of_source(b.path);
  if (kind_a == kind_b && kind_a == SourceKind::Program) return record_both(a, b, progress);
  if (kind_a == kind_b) return open_in_parallel(kind_a, a, b, progress);
  if (kind_a == SourceKind::Program) return open_with_program(a, kind_b, b, progress);
  if (kind_b == SourceKind::Program) return swapped(open_with_program(b, kind_a, a, progress));

  const bool log_first = kind_a == SourceKind::Log;
  Trace trace((log_first ? b : a).path);
  Trace log = import_on_the_spot(log_first ? a : b, &trace.machine(), progress);
  std::pair runs(std::move(trace), std::move(log));
  return log_first ? swapped(std::move(runs)) : std::move(runs);
}

}  // namespace latchtrace
