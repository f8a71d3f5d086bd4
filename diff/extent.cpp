#include "diff/extent.hpp"

#include <fmt/core.h>
#include "analysis/survey.hpp"
#include "base/text.hpp"
#include "diff/exact/exact.hpp"
#include "recorder/stored_script.hpp"

namespace latchtrace {

namespace {

// Whether run B, after its lag, covers all of run A and no more.
void judge_coverage(Both<const Trace*> traces, DiffResult& result) {
  const Both<const Summary*> summaries{&traces.a->summary(), &traces.b->summary()};
  if (!result.outputs.agree() ||
      (!was_cut(summaries.a->stop) && summaries.a->stop.reason == summaries.b->stop.reason))
    return;
  const auto surplus = static_cast<std::int64_t>(summaries.b->frames - summaries.a->frames);
  const std::int64_t lag = result.outputs.lags.back().frames;
  const bool both_cut = was_cut(summaries.a->stop) && was_cut(summaries.b->stop);
  if (both_cut && surplus >= lag && surplus <= std::max<std::int64_t>(lag, 0)) return;
  const Side longer =
      surplus > lag || (surplus == lag && was_cut(summaries.b->stop)) ? Side::B : Side::A;
  result.complete = false;
  result.notes.push_back(fmt::format(
      "{} ends first, so the last {} frames of {} were not compared", result.name(other(longer)),
      std::max<std::int64_t>(std::abs(surplus - lag), 1), result.name(longer)));
}

void note_what_was_missed(Both<const Trace*> traces, DiffResult& result) {
  for (const Side side : both_sides) {
    const Header& header = traces[side]->header();
    if (result.changes->input_unread[side])
      result.notes.push_back(fmt::format("{} never read its input", result.name(side)));
    if (const std::string missed = missed_event(header); !missed.empty()) {
      result.missed_until |= traces[side]->summary().stop.reason != StopReason::Until;
      result.notes.push_back(fmt::format("{} in {}", printable(missed), result.name(side)));
    }
    const auto until = header.settings.find("until");
    if (until == header.settings.end() || traces[side]->summary().stop.reason == StopReason::Until)
      continue;
    result.missed_until = true;
    result.notes.push_back(
        fmt::format("'{}' never came in {}", printable(until->second), result.name(side)));
  }
}

// Two builds that are recorded for the same time never get exactly as far as each other.
void judge_completeness(const Trace& a, const Trace& b, DiffResult& result) {
  constexpr std::uint64_t last_few = 64;  // instructions
  const Both<const Summary*> summaries{&a.summary(), &b.summary()};
  const bool same_length = summaries.a->stop.reason == StopReason::Frames &&
                           summaries.b->stop.reason == StopReason::Frames &&
                           summaries.a->frames == summaries.b->frames;
  if (same_length || !result.complete) return;
  // In exact mode, the only anchor is a log's common start.
  const bool starts_late = result.mode == DiffMode::Exact && !result.maps.anchors.empty();
  const Correspondence::Anchor start =
      starts_late ? result.maps.anchors.front() : Correspondence::Anchor{};
  const Both<std::uint64_t> reached{start.a + result.compared_a, start.b + result.compared_b};
  for (const Side side : both_sides) {
    const std::uint64_t total = summaries[side]->instructions;
    const std::uint64_t left = total - std::min(total, reached[side]);
    if (left <= (result.verdict == Verdict::Identical ? 0 : last_few)) continue;
    result.complete = false;
    result.notes.push_back(
        fmt::format("{} ends first, so the last {} instructions of {} were not compared",
                    result.name(other(side)), left, result.name(side)));
  }
}

}  // namespace

void note_extent(Both<const Trace*> traces, DiffResult& result) {
  if (result.mode == DiffMode::Aligned && !is_foreign(*traces.a) && !is_foreign(*traces.b)) {
    judge_coverage(traces, result);
  } else {
    judge_completeness(*traces.a, *traces.b, result);
  }
  note_what_was_missed(traces, result);
}

}  // namespace latchtrace
