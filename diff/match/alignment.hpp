#pragma once

#include "diff/match/aligned.hpp"
#include "diff/match/candidates.hpp"
#include "diff/match/data_map.hpp"
#include "diff/match/run_state.hpp"

namespace latchtrace::match {

// The two runs, and all that the parts of the walk know about them in common.
struct Alignment {
  Alignment(const Trace& a, const Trace& b, const AlignmentOptions& settings)
      : options(settings),
        runs{{a, b, settings.first_chunk, settings.scope.ignored.a},
             {b, a, settings.first_chunk, settings.scope.ignored.b}},
        links(a.machine().cpu.id),
        candidates({&runs.a.code, &runs.b.code}, settings.scope.from.a) {}

  const AlignmentOptions& options;
  Both<RunState> runs;
  Links links;
  DataMap data;
  Candidates candidates;
  Differences found;
  Taints& taints = found.taints;

  // See PagedTable::shelve_old_pages().
  void shelve_old_pages() {
    for (const Side side : both_sides) runs[side].memory.shelve_old_pages();
    data.shelve_old_pages();
  }

  // The taint kept in `slot`, made on first use. Nobody edited a ROM, so none arises in one.
  Taint suspect(Taint& slot, Suspect suspect) {
    if (slot != Taint::None) return slot;
    const auto in_rom = [&](Side side) {
      const Site* site =
          suspect.at[side] ? runs[side].code.find_executed(suspect.at[side].pc()) : nullptr;
      return site != nullptr && site->in_rom;
    };
    for (const Side side : both_sides) {
      if (suspect.at[side] && runs[side].memory.peek(suspect.at[side].pc()).when)
        suspect.in_copied_code = true;
    }
    const bool is_edit = suspect.kind < Suspect::Kind::Data;
    return slot = is_edit && std::ranges::any_of(both_sides, in_rom) ? Taint::Moved
                                                                     : taints.add(suspect);
  }

  // Run B has become so many clocks later for this reason, while run A is in `frame`.
  void delay(Taint reason, std::uint64_t frame, Cycle clocks) {
    if (!has_suspects(reason) || !options.watched_frame || frame > *options.watched_frame) return;
    Differences::Delay& delay = found.delays[reason];
    if (std::exchange(delay.frame, frame) != frame)
      delay.close_frame(runs.a.machine.frame_clocks());
    delay.in_frame += clocks;
    if (watches(frame)) delay.recent_clocks += clocks;
  }
  // Work that began two frames ago may be what is late now.
  [[nodiscard]] bool watches(std::uint64_t frame) const {
    return options.watched_frame && *options.watched_frame - frame <= 2;
  }
};

}  // namespace latchtrace::match
