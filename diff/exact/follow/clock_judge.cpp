#include "diff/exact/follow/clock_judge.hpp"

#include <fmt/format.h>

#include "diff/exact/behaviours.hpp"
#include "models/c64/vic/revision.hpp"

namespace latchtrace::exact {

namespace {

// The line of sprite DMA that `beam` is in. It begins late in one raster line and ends in the next.
std::uint32_t sprite_line(Beam beam) {
  return beam.line - (beam.line > 0 && beam.column < c64::column::bad_line_request ? 1 : 0);
}

// The one for which BA falls last, at or before this column.
int sprite_near(const c64::Revision& revision, std::uint32_t column) {
  const int since =
      (static_cast<int>(column) - revision.start_sprites() + revision.columns) % revision.columns;
  return since > revision.columns / 2 ? 0 : std::min(since / 2, c64::sprite_count - 1);
}

}  // namespace

void ClockJudge::note_stall() {
  const Cycle now = context_.machine().now();
  const Cycle two_lines = 2 * Cycle{context_.log_header.machine->columns};
  fetched_ = context_.machine().fetched_sprites();
  for (int sprite = 0; sprite < c64::sprite_count; ++sprite) {
    if ((fetched_ >> sprite & 1) == 0) continue;
    if (now - fetched_until_[sprite] > two_lines) fetched_from_[sprite] = now;
    fetched_until_[sprite] = now;
  }
}

Beam ClockJudge::stall_start() const {
  std::uint32_t on_time = 0;
  for (const Access access : context_.ran.accesses()) {
    if (access.offset() != on_time) break;
    ++on_time;
  }
  return context_.model.beam_at(context_.ran.start + on_time);
}

ClockJudge::Verdict ClockJudge::of_model_stall(const Lengths& lengths) const {
  const Cycle extra = lengths.in_log - lengths.in_model;
  const bool bad_line = lengths.stall > longest_sprite_stall;
  const Beam at = stall_start();
  const std::string name(stall_name(bad_line));
  // What is missing here may fall on the next instruction, less three cycles for its writes. A few
  // cycles are easily taken for a long instruction's own.
  const Cycle missing = -extra;
  const bool is_few = missing <= static_cast<Cycle>(ModelStep::longest);
  const Cycle least_next = missing + (is_few ? too_short_for_dma : -c64::bus_notice);
  if (missing > too_short_for_dma && lengths.next_in_log >= least_next)
    return {{name + " stops the CPU later"}};
  const bool is_missing = missing >= lengths.stall;
  Verdict verdict{is_missing ? Behaviour{name + " does not stop the CPU"}
                             : other_stall(bad_line, extra)};
  if (bad_line) {
    verdict.detail = fmt::format("in the model, line {} is a bad line", at.line);
    return verdict;
  }
  std::vector<int> sprites;
  for (int sprite = 0; sprite < c64::sprite_count; ++sprite) {
    if ((fetched_ >> sprite & 1) != 0) sprites.push_back(sprite);
  }
  if (sprites.empty()) return verdict;
  const bool had_begun = fetched_from_[sprites[0]] < context_.ran.start;
  if (is_missing)
    verdict.behaviour = {had_begun ? "a sprite's DMA ends early" : "a sprite's DMA does not begin"};
  verdict.detail = is_missing ? fmt::format("sprite {}'s DMA {} at line {}, where the model's {}",
                                            sprites[0], had_begun ? "ended" : "did not begin",
                                            sprite_line(at), had_begun ? "goes on" : "does")
                              : fmt::format("at line {} the model fetches sprite {}",
                                            sprite_line(at), fmt::join(sprites, ", "));
  return verdict;
}

ClockJudge::Verdict ClockJudge::of_log_stall(const Lengths& lengths) const {
  const c64::C64& machine = context_.machine();
  const Machine& kind = *context_.log_header.machine;
  const bool bad_line = lengths.in_log - lengths.in_model > longest_sprite_stall;
  const std::string name(stall_name(bad_line));
  const Cycle until_request = machine.next_bus_request() - machine.now();
  if (until_request >= 0 && until_request < c64::bus_notice)
    return {in_cycles(name + " stops the CPU earlier", until_request + 1)};
  const Beam at = context_.model.beam_at(machine.now() - 1);
  Verdict verdict{{name + " stops the CPU where the model has none"}};
  if (bad_line) {
    verdict.detail = fmt::format("in the model, line {} is no bad line", at.line);
    return verdict;
  }
  // The instruction's last cycle is the latest in which BA can have fallen.
  for (int sprite = sprite_near(c64::revision_in(kind), at.column); sprite >= 0; --sprite) {
    if (fetched_until_[sprite] == 0 || machine.now() - fetched_until_[sprite] > 2 * kind.columns)
      continue;
    verdict.detail = fmt::format(
        "sprite {}'s DMA goes on at line {}, where the model's ended at line {}", sprite,
        sprite_line(at), sprite_line(context_.model.beam_at(fetched_until_[sprite] - 1)));
    verdict.behaviour = {"a sprite's DMA ends late"};
    break;
  }
  return verdict;
}

void ClockJudge::judge(const Lengths& lengths) {
  const Cycle extra = lengths.in_log - lengths.in_model;
  const std::string name =
      instruction_name(Cpu::Mos6510, context_.instruction(), context_.ran.step.code);
  const bool is_plain = lengths.stall == 0 && extra <= too_short_for_dma;
  Verdict verdict;
  if (is_plain && (!lengths.with_interrupt || context_.tally.has(other_length(name, extra).name))) {
    verdict = {other_length(name, extra)};
  } else if (context_.tally.has(other_length(name, 1).name) ||
             context_.tally.has(other_length(name, -1).name)) {
    return;  // an instruction of another length meets DMA at another point
  } else if (is_plain) {
    verdict = {other_length("an interrupt's entry", extra)};
  } else {
    verdict = lengths.stall != 0 ? of_model_stall(lengths) : of_log_stall(lengths);
  }
  context_.tally.add({verdict.behaviour, Finding::Kind::Timing, context_.ran.step.pc}, [&] {
    const std::string waiting =
        lengths.stall != 0 ? fmt::format(", {} waiting for DMA", lengths.stall) : "";
    Finding finding = context_.finding(takes(lengths.in_model) + waiting, takes(lengths.in_log));
    finding.detail = verdict.detail;
    return finding;
  });
}

}  // namespace latchtrace::exact
