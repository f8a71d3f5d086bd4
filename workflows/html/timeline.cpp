#include <set>

#include "diff/report.hpp"
#include "schemas/read_ahead.hpp"
#include "workflows/html/figures.hpp"

namespace latchtrace::html {

namespace {

constexpr std::uint64_t most_columns = 250;
constexpr std::uint64_t most_ticks = 8;

double percent(std::uint64_t part, std::uint64_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

// How many latch bits the collisions set in each stretch of frames.
std::vector<std::uint64_t> collisions_by_column(const Trace& trace,
                                                std::uint64_t frames_per_column) {
  std::vector<std::uint64_t> columns(trace.summary().frames / frames_per_column + 1);
  ReadAhead reader(trace);
  for (Frame frame; reader.next(frame);) {
    for (const LatchSet& set : frame.latch_sets) {
      if (trace.machine().latch_at(set.address) == nullptr) continue;
      columns.at(frame.number / frames_per_column) += std::popcount(set.bits);
    }
  }
  return columns;
}

Markup timeline_row(const Markup& label, std::string_view kind, const Markup& content) {
  return markup(R"(<div class="label">{}</div><div class="track {}">{}</div>)", label, kind,
                content);
}

Markup collision_rows(const ShownRuns& runs, std::uint64_t frames) {
  const std::uint64_t per_column = (frames + most_columns - 1) / most_columns;
  const Both<std::vector<std::uint64_t>> columns{collisions_by_column(runs.a.trace, per_column),
                                                 collisions_by_column(runs.b.trace, per_column)};
  const std::uint64_t tallest = std::max(std::ranges::max(columns.a), std::ranges::max(columns.b));
  Markup rows;
  for (const Side side : both_sides) {
    Markup bars = markup(R"(<span class="recorded" style="width:{:.2f}%"></span>)",
                         percent(runs[side].trace.summary().frames, frames));
    for (std::size_t n = 0; n < columns[side].size(); ++n) {
      if (columns[side][n] == 0) continue;
      bars += markup(R"(<i style="left:{:.2f}%;width:{:.2f}%;height:{:.0f}%" )"
                     R"(title="frame {}: latch bits set: {}"></i>)",
                     percent(n * per_column, frames), percent(per_column, frames),
                     percent(columns[side][n], tallest), n * per_column, columns[side][n]);
    }
    rows +=
        timeline_row(markup(R"(<span class="run {}">{}</span>)", class_of(side), runs[side].name),
                     class_of(side), bars);
  }
  return rows;
}

Markup site_row(std::span<const Finding> sites, std::uint64_t frames) {
  Markup marks;
  std::set<std::uint64_t> taken;
  for (std::size_t n = 0; n < sites.size(); ++n) {
    const std::uint64_t frame = (sites[n].a ? sites[n].a : sites[n].b).value_or(Point{}).frame;
    const bool is_covered = !taken.insert(frame * most_columns / frames).second;
    marks += markup(
        R"(<a href="#site-{}" tabindex="-1" class="{}" style="left:{:.2f}%" title="{}"></a>)",
        n + 1, is_covered ? "covered" : "", percent(2 * frame + 1, 2 * frames),
        headline_of(sites[n]));
  }
  return timeline_row(markup("sites"), "marks", marks);
}

Markup frame_axis(std::uint64_t frames) {
  std::uint64_t step = 1;
  for (unsigned n = 0; frames / step > most_ticks; ++n) step = n % 3 == 1 ? step / 2 * 5 : step * 2;
  Markup ticks;
  for (std::uint64_t frame = 0; frame < frames; frame += step) {
    ticks += markup(R"(<span style="left:{:.2f}%">{}</span>)", percent(frame, frames), frame);
  }
  return timeline_row(markup("frame"), "axis", ticks);
}

}  // namespace

Markup timeline(const ShownRuns& runs, std::span<const Finding> sites) {
  const std::uint64_t frames =
      std::max({runs.a.trace.summary().frames, runs.b.trace.summary().frames, std::uint64_t{1}});
  return markup(
      R"(<section aria-label="Timeline"><h2>Timeline )"
      R"(<small>collisions in each frame, and where each site first diverges</small></h2>)"
      R"(<div class="timeline">{}{}{}</div></section>)",
      site_row(sites, frames), collision_rows(runs, frames), frame_axis(frames));
}

}  // namespace latchtrace::html
