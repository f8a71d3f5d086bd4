#include "recorder/rerecord.hpp"

#include <algorithm>

#include "models/a500/system/default_memory.hpp"
#include "recorder/hardware.hpp"
#include "recorder/record.hpp"
#include "recorder/recording.hpp"
#include "recorder/request.hpp"
#include "recorder/stored_script.hpp"
#include "schemas/all_outputs.hpp"

namespace latchtrace {

namespace {

[[noreturn]] void ask_for(const Trace& trace, const Firmware& rom) {
  fail("{}: it was recorded with {} (hash {:016x}) as its {}; give that file with --rom",
       trace.name(), rom.name, rom.hash, rom.role);
}

void check_firmware(const Trace& trace, const std::vector<Firmware>& loaded) {
  for (const Firmware& wanted : trace.header().firmware) {
    const auto found = std::ranges::find(loaded, wanted.role, &Firmware::role);
    if (found == loaded.end() || found->hash != wanted.hash) ask_for(trace, wanted);
  }
}

// The same names, for a program whose segments were loaded elsewhere.
SymbolTable moved_to(const SymbolTable& table, const std::vector<Segment>& segments) {
  const auto move = [&](Address& address) {
    const Segment* own = table.segment_at(address);
    if (own == nullptr) own = table.segment_at(address - 1);  // it marks the end
    if (own == nullptr) return;
    const std::size_t index = own - table.segments().data();
    if (index < segments.size()) address += segments[index].address - own->address;
  };
  std::vector<Symbol> symbols = table.symbols();
  std::vector<SourceLine> lines = table.lines();
  for (Symbol& symbol : symbols) move(symbol.address);
  for (SourceLine& line : lines) move(line.address);
  return {segments, std::move(symbols), std::move(lines)};
}

bool have_same_events(const Trace& a, const Trace& b) {
  if (a.summary().frames != b.summary().frames) return false;
  if (std::ranges::equal(a.chunks(), b.chunks(), {}, &Chunk::hash, &Chunk::hash)) return true;
  FrameReader reader_a(a);
  FrameReader reader_b(b);
  for (Frame frame_a, frame_b; reader_a.next(frame_a) && reader_b.next(frame_b);) {
    if (frame_a != frame_b) return false;
  }
  return true;
}

}  // namespace

// ROMs that are meant for the other run of a pair must not change this one.
LaunchRequest request_again(const Trace& trace, const std::vector<std::string>& roms) {
  const Header& header = trace.header();
  if (header.model.empty()) {
    fail("{}: it was imported from {}, and holds no program to run again", trace.name(),
         header.producer);
  }
  const auto chosen = std::ranges::find_if(header.firmware, &Firmware::chosen_by_user);
  const bool needs_roms = chosen != header.firmware.end();
  std::vector<NamedFile> found =
      needs_roms ? roms_to_repeat(header, roms) : std::vector<NamedFile>();
  if (needs_roms && found.empty()) ask_for(trace, *chosen);
  Settings settings = header.settings;
  keep_hardware_of(header, settings);
  return {.machine = header.machine,
          .program = {header.program_name, header.program},
          .roms = std::move(found),
          .disks = header.disks,
          .files = header.files,
          .settings = std::move(settings)};
}

Launch launch_again(const Trace& trace, const std::vector<std::string>& roms, Start start,
                    LaunchChanges changes) {
  LaunchRequest request = request_again(trace, roms);
  if (changes.machine != nullptr) request.machine = changes.machine;
  changes.settings.merge(request.settings);
  request.settings = std::move(changes.settings);
  request.for_keyframe = start == Start::AtKeyframe;
  Launch launched = launch(request);
  check_firmware(trace, launched.firmware);
  return launched;
}

std::uint64_t frames_to_repeat(const Summary& summary) {
  if (ends_with_a_whole_frame(summary.stop)) return summary.frames;
  return std::clamp(2 * summary.frames, RecordOptions::default_frames, RecordOptions::max_frames);
}

Trace record_again(const Trace& trace, const Rerun& rerun, const Progress& progress) {
  const Header& header = trace.header();
  const bool knows_limit =
      header.frame_limit != 0 && !ends_with_a_whole_frame(trace.summary().stop);
  LaunchRequest request = request_again(trace, rerun.roms);
  const bool is_moved = rerun.with_usual_memory && a500::undo_refit(request);
  SymbolTable symbols =
      is_moved ? moved_to(header.symbols, launch(request).symbols.segments()) : header.symbols;
  Recording recording(std::move(request),
                      {.script = stored_script(header),
                       .input = rerun.input || followed_script(header) ? rerun.input : header.input,
                       .loans = rerun.loans,
                       .until = std::string(setting_of(header.settings, "until")),
                       .frame_limit = rerun.frames.value_or(
                           knows_limit ? header.frame_limit : frames_to_repeat(trace.summary())),
                       .symbols = std::move(symbols)});
  check_firmware(trace, recording.header().firmware);
  return recording.write_scratch(trace.name(), progress);
}

bool can_run_again(const Trace& trace, const std::vector<std::string>& roms) {
  try {
    return launch_again(trace, roms, Start::AtKeyframe).model_name == trace.header().model;
  } catch (const Error&) {
    return false;
  }
}

std::optional<Trace> by_todays_model(const Trace& trace, const std::vector<std::string>& roms,
                                     const Progress& progress) {
  std::optional<Trace> again;
  try {
    again = record_again(trace, {.roms = roms, .loans = trace.header().loans}, progress);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
  if (trace.has_outputs() && all_outputs(trace) != all_outputs(*again)) return std::nullopt;
  return have_same_events(trace, *again) ? std::move(again) : std::nullopt;
}

}  // namespace latchtrace
