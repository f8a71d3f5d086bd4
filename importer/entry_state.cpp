#include "importer/entry_state.hpp"

#include <algorithm>
#include <numeric>

#include "importer/instruction_window.hpp"
#include "importer/placement.hpp"

namespace latchtrace {

namespace {

using logs::InstructionWindow;
using logs::LoadedProgram;
using logs::Observation;

constexpr Address amiga_rom_start = 0xe00000;

std::string comma_list(const std::vector<std::optional<std::uint32_t>>& values) {
  std::string list;
  for (const std::optional<std::uint32_t>& value : values) {
    list += (value ? std::to_string(*value) : "") + ",";
  }
  if (!list.empty()) list.pop_back();
  return list;
}

// The low byte of the raster line, if the access reads it.
std::optional<std::uint32_t> raster_read_by(Access access, const Machine& machine) {
  if (access.kind() != AccessKind::Read || !access.is_chip()) return std::nullopt;
  if (access.address() != machine.raster_register) return std::nullopt;
  return access.is_word() ? access.value() >> 8U : access.value();
}

// A log with a clock but no beam position still shows what the program read of the raster counter.
// Each read votes for the positions at `entry` that would explain it; polling leaves only one.
std::optional<Beam> beam_by_raster_reads(const Trace& log, Cycle entry) {
  constexpr int frames_that_vote = 3;
  const Machine& machine = log.machine();
  const Cycle line_length = Cycle{machine.columns} * machine.clocks_per_column;
  const Cycle frame_length = line_length * machine.lines;
  std::vector<int> votes(2 * frame_length);  // at first, the change from one position to the next
  FrameReader reader(log);
  int frames_left = frames_that_vote;
  for (Frame frame; frames_left > 0 && reader.next(frame);) {
    bool voted = false;
    for (const Step& step : frame.steps) {
      for (const Access access : frame.accesses_of(step)) {
        const Cycle since_entry = frame.cycle_of(step.offset) + access.offset() - entry;
        const std::optional<std::uint32_t> raster = raster_read_by(access, machine);
        if (!raster || since_entry < 0) continue;
        for (Cycle line = *raster; line < machine.lines; line += 256) {
          const Cycle first =
              (line * line_length + frame_length - since_entry % frame_length) % frame_length;
          ++votes[first];
          --votes[first + line_length];
          voted = true;
        }
      }
    }
    frames_left -= voted ? 1 : 0;
  }
  if (frames_left == frames_that_vote) return std::nullopt;
  std::partial_sum(votes.begin(), votes.end(), votes.begin());
  for (Cycle at = 0; at < frame_length; ++at)
    votes[at] += std::exchange(votes[at + frame_length], 0);
  const std::uint32_t column =
      (std::ranges::max_element(votes) - votes.begin()) / machine.clocks_per_column;
  return Beam{column / machine.columns, column % machine.columns};
}

void add_cpu_settings(const Trace& log, const Observation& entry, Registers ours,
                      Settings& settings) {
  const Coverage& coverage = log.header().coverage;
  std::vector<std::optional<std::uint32_t>> registers(ours.size());
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const std::uint32_t bits = i == log.machine().cpu.status ? coverage.status_bits : ~0U;
    if (((coverage.registers >> i) & 1U) != 0)
      registers[i] = (entry.registers[i] & bits) | (ours[i] & ~bits);
  }
  if (coverage.registers != 0) settings["entry-registers"] = comma_list(registers);

  std::optional<Beam> beam = entry.beam;
  if (!coverage.beam) {
    beam = coverage.cycles ? beam_by_raster_reads(log, entry.cycle.value_or(0)) : std::nullopt;
  }
  if (beam) settings["entry-beam"] = comma_list({beam->line, beam->column});
}

// A log that begins in mid-run has to be found in the program, which costs a pass over that.
std::optional<LoadedProgram::Placement> place_by_search(InstructionWindow& window,
                                                        const LoadedProgram& program) {
  constexpr int max_searches = 256;
  for (int searches = 0; !window.at_end() && searches < max_searches; window.advance()) {
    if (window.instructions().front().pc >= amiga_rom_start) continue;
    if (auto placement = program.search(window.instructions())) return placement;
    ++searches;
    window.advance(InstructionWindow::size / 8 * searches);
  }
  return std::nullopt;
}

std::string hunk_addresses(InstructionWindow& window, const LoadedProgram& program,
                           LoadedProgram::Placement placement) {
  const auto is_known = [](const std::optional<Address>& base) { return base.has_value(); };
  for (; !window.at_end() && !std::ranges::all_of(placement, is_known); window.advance()) {
    program.learn(window.instructions().front(), placement);
  }
  std::vector<std::optional<std::uint32_t>> by_hunk;
  for (std::size_t i = 0; i < placement.size(); ++i) {
    const std::size_t hunk = program.segments()[i].hunk.value_or(0);
    by_hunk.resize(std::max(by_hunk.size(), hunk + 1));
    by_hunk[hunk] = placement[i];
  }
  return comma_list(by_hunk);
}

}  // namespace

Settings entry_settings(const Trace& log, const LaunchRequest& program,
                        Launch (&launch)(const LaunchRequest&)) {
  Settings settings;
  const bool relocated = program.machine->relocates_programs;
  // Under a Kickstart the program starts wherever and whenever that starts it.
  if (log.machine().family != program.machine->family || (relocated && !program.roms.empty())) {
    return settings;
  }
  const Launch launched = launch(program);
  const LoadedProgram loaded(launched, log.header());
  const Address entry = launched.model->pc();

  for (InstructionWindow window(log); !window.at_end(); window.advance()) {
    const Observation& first = window.instructions().front();
    const bool may_be_moved_entry = relocated && first.pc < amiga_rom_start;
    const auto placement =
        may_be_moved_entry ? loaded.match(window.instructions(), entry) : std::nullopt;
    if (!placement && (first.pc != entry || (relocated && log.header().coverage.code))) continue;
    add_cpu_settings(log, first, launched.model->registers(), settings);
    if (placement) settings["hunk-addresses"] = hunk_addresses(window, loaded, *placement);
    return settings;
  }
  if (!relocated || !log.header().coverage.code) return settings;
  InstructionWindow window(log);
  if (const auto placement = place_by_search(window, loaded)) {
    settings["hunk-addresses"] = hunk_addresses(window, loaded, *placement);
  }
  return settings;
}

}  // namespace latchtrace
