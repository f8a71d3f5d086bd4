#include "workflows/proof.hpp"

#include <algorithm>

#include "workflows/lending.hpp"

namespace latchtrace {

namespace {

// Each costs a recording and a comparison. A commit with more changes is a rewrite.
constexpr std::size_t most_causes = 4;
constexpr std::size_t most_guesses = 3;
// An experiment first runs so far past the difference. While the outputs agree it is repeated, so
// many times as long that all the shorter runs together cost little beside the last.
constexpr std::uint64_t first_look = 50;  // frames
constexpr std::uint64_t look_growth = 8;

bool same_place(const Finding& one, const Finding& another) {
  return one.kind == another.kind && std::ranges::any_of(both_sides, [&](Side side) {
           return one.at(side) && another.at(side) && one.at(side)->pc == another.at(side)->pc;
         });
}

std::uint64_t frame_of(const Finding& site) { return (site.a ? site.a : site.b)->frame; }

// It is neither known to be one, nor proved to be a cause.
bool may_be_consequence(const Finding& site) {
  return !site.consequence &&
         std::ranges::count(site.causes, Cause::Kind::Experiment, &Cause::kind) == 0;
}

// Whether the first difference in the outputs has gone, or is at least another one.
bool has_helped(const Judgement& before, const Judgement& after) {
  if (after.agree()) return true;
  const OutputDifference& old = *before.first;
  const OutputDifference& now = *after.first;
  if (now.frame.a != old.frame.a) return now.frame.a > old.frame.a;
  return old.pixels && now.pixels ? now.pixels->count < old.pixels->count : now.kind != old.kind;
}

// The two runs with some causes put right.
class Experiment {
 public:
  Experiment(Both<const Trace*> runs, std::vector<Loan> loans_to_b, const DiffOptions& options,
             const Judgement& outputs)
      : given_(runs),
        options_(options),
        surveys_(outputs.surveys),
        loans_{runs.a->header().loans, std::move(loans_to_b)} {}

  [[nodiscard]] const Trace& run(Side side) const {
    return again_[side] ? *again_[side] : *given_[side];
  }

  // Keeps the remedy only if it helps.
  std::optional<Judgement> try_remedy(const Both<std::vector<Loan>>& remedy,
                                      const Judgement& before) {
    Both<std::vector<Loan>> loans = loans_;
    for (const Side side : both_sides) {
      loans[side].insert(loans[side].end(), remedy[side].begin(), remedy[side].end());
    }
    if (remedy.a.empty() && remedy.b.empty()) return std::nullopt;
    std::vector<Look> looks;
    for (std::uint64_t frames = std::max(before.first->frame.a, before.first->frame.b) + first_look;
         ; frames *= look_growth) {
      Both<std::shared_ptr<Trace>> tried;
      Both<std::shared_ptr<const Survey>> surveys;
      bool is_whole = true;
      for (const Side side : both_sides) {
        const Trace& given = *given_[side];
        if (loans[side] == given.header().loans) {
          surveys[side] = surveys_[side];
          continue;
        }
        Rerun rerun{.roms = options_.roms[side], .loans = loans[side]};
        if (2 * frames < given.summary().frames) rerun.frames = frames;
        is_whole = is_whole && !rerun.frames;
        tried[side] = try_to_record(given, rerun, options_.progress);
        if (!tried[side]) return std::nullopt;
      }
      Judgement after = judge_runs(tried.a ? *tried.a : *given_.a, tried.b ? *tried.b : *given_.b,
                                   options_, surveys);
      if (after.agree() && !is_whole) {
        looks.push_back({tried, frames, std::move(after)});
        continue;
      }
      if (!has_helped(before, after)) return std::nullopt;
      again_ = tried;
      loans_ = loans;
      looks_ = std::move(looks);
      return after;
    }
  }

  // `found` is the diff of the runs as they stand. If only another guess at its cause helps, it
  // becomes the diff that blames that.
  std::optional<Judgement> try_guesses(DiffResult& found) {
    const Both<const Trace*> runs{&run(Side::A), &run(Side::B)};
    const Both<std::shared_ptr<Trace>> kept = again_;
    for (std::size_t guess = 0; guess < std::min(found.remedies.size(), most_guesses); ++guess) {
      std::optional<Judgement> after = try_remedy(found.remedies[guess], found.outputs);
      if (!after) continue;
      if (guess != 0) {
        DiffOptions options = options_;
        options.guess = guess;
        found = diff_traces(*runs.a, *runs.b, options, found.outputs);
      }
      return after;
    }
    return std::nullopt;
  }

  // The diff of the runs as they stand, whose judgement is `outputs`. If those agree, it may end
  // soon after the frame given.
  DiffResult diff(Judgement outputs, std::uint64_t frame) {
    const auto look = std::ranges::find_if(
        looks_, [&](const Look& each) { return each.frames >= frame + first_look / 2; });
    if (!outputs.agree() || look == looks_.end())
      return diff_traces(run(Side::A), run(Side::B), options_, std::move(outputs));
    return diff_traces(look->runs.a ? *look->runs.a : *given_.a,
                       look->runs.b ? *look->runs.b : *given_.b, options_, look->outputs);
  }

 private:
  // A shorter try of the last remedy, in which the outputs agreed.
  struct Look {
    Both<std::shared_ptr<Trace>> runs;
    std::uint64_t frames = 0;
    Judgement outputs;
  };

  Both<const Trace*> given_;
  const DiffOptions& options_;
  Both<std::shared_ptr<const Survey>> surveys_;  // of the given runs
  Both<std::vector<Loan>> loans_;                // with the remedies that have helped
  Both<std::shared_ptr<Trace>> again_;
  std::vector<Look> looks_;
};

}  // namespace

void prove_causes(Both<const Trace*> runs, std::vector<Loan> loans,
                  const DiffOptions& given_options, DiffResult& result) {
  if (result.outputs.agree() || result.first() == nullptr) return;
  DiffOptions options = given_options;
  options.changes = result.changes;
  options.mode = DiffMode::Aligned;  // with its one edit put right, a program is the other
  Experiment experiment(runs, std::move(loans), options, result.outputs);
  std::optional<Judgement> after = experiment.try_guesses(result);
  std::size_t site = result.first_site;
  for (std::size_t count = 1; after; ++count) {
    const bool agree = after->agree();
    const std::string_view what = count == 1 ? "this" : "this too";
    result.sites[site].causes.push_back(
        {.side = Side::B,
         .what =
             agree ? fmt::format("with {} put right, the outputs agree", what)
                   : fmt::format("with {} put right, the next difference has another cause", what),
         .kind = Cause::Kind::Experiment});
    if (count == most_causes && !agree) break;

    const std::uint64_t horizon = std::min(experiment.run(Side::A).summary().frames,
                                           experiment.run(Side::B).summary().frames);
    // Where the outputs agree, only inner findings can be left, and only such as are known.
    std::optional<std::uint64_t> last_open;
    for (const Finding& each : result.sites) {
      if (may_be_consequence(each)) last_open = std::max(last_open.value_or(0), frame_of(each));
    }
    DiffResult next;
    if (!agree || (last_open && !options.only_outputs))
      next = experiment.diff(std::move(*after), last_open.value_or(0));
    for (Finding& each : result.sites) {
      const auto is_it = [&](const Finding& left) { return same_place(each, left); };
      if (may_be_consequence(each) && (agree || frame_of(each) < horizon) &&
          std::ranges::none_of(next.sites, is_it))
        each.consequence = true;
    }
    // What a patch has broken is no cause.
    if (agree || next.first() == nullptr || !next.blames_edit) break;

    after = experiment.try_guesses(next);
    const auto known = std::ranges::find_if(
        result.sites, [&](const Finding& each) { return same_place(each, *next.first()); });
    site = known - result.sites.begin();
    if (known == result.sites.end()) {
      result.sites.push_back(*next.first());
    } else if (site != result.first_site && known->causes.empty()) {
      known->causes = next.first()->causes;
    } else if (site == result.first_site) {
      known->causes.pop_back();  // one edit, in two parts
    }
    result.sites[site].consequence = false;
  }
}

}  // namespace latchtrace
