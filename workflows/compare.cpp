#include "workflows/compare.hpp"

#include <future>

#include "analysis/survey.hpp"
#include "recorder/rerecord.hpp"
#include "recorder/stored_script.hpp"
#include "workflows/lending.hpp"
#include "workflows/proof.hpp"

namespace latchtrace {

namespace {

// Each round gets past one set-up, or to code that the unlent run never reached.
constexpr int most_rounds = 8;

std::uint64_t frames_that_agree(const Judgement& outputs) {
  return outputs.first ? outputs.first->frame.a : ~std::uint64_t{0};
}

// Those of the set-ups before the first difference.
std::vector<Lag> before_difference(std::vector<Lag> lags, const Judgement& outputs) {
  std::erase_if(lags, [&](const Lag& lag) { return lag.from > frames_that_agree(outputs); });
  return lags;
}

// Run B with other input or loans.
struct Attempt {
  Rerun rerun;
  std::unique_ptr<Trace> trace;  // null if it could not be recorded
  Judgement outputs;
};

}  // namespace

Comparison::Comparison(const Trace& a, const Trace& b, const DiffOptions& options)
    : given_{&a, &b} {
  for (const Side side : both_sides) {
    if (given_[other(side)]->header().model.empty()) continue;
    if (!given_[side]->has_outputs() || !can_run_again(*given_[side], options.roms[side])) {
      again_[side] = by_todays_model(*given_[side], options.roms[side], options.progress);
    }
  }
  Judgement outputs = judge_runs(run(Side::A), run(Side::B), options);
  const bool aligned = mode_for(a, b, options) == DiffMode::Aligned;
  if (aligned && can_run_again(run(Side::B), options.roms.b)) lend(options, outputs);
  result_ = diff_traces(run(Side::A), run(Side::B), options, std::move(outputs));
  if (aligned && options.explain) prove_causes({&run(Side::A), &run(Side::B)}, options, result_);
}

void Comparison::lend(const DiffOptions& options, Judgement& outputs) {
  const Trace& a = run(Side::A);
  if (a.header().model.empty()) return;
  const std::optional<std::vector<InputEvent>> input =
      shared_input(a.header(), run(Side::B).header());
  const bool same_length = a.summary().frames <= run(Side::B).summary().frames;
  Rerun rerun{.roms = options.roms.b, .loans = run(Side::B).header().loans};
  std::optional<Waiver> random;

  // Keeps the new run if it agrees for longer or, unless `must_gain`, as long.
  std::optional<Attempt> passed_over;  // may be asked for again, without `must_gain`
  const auto attempt = [&](const Rerun& next, bool must_gain) {
    if (!passed_over || passed_over->rerun != next) {
      passed_over = {next, try_to_record(run(Side::B), next, options.progress)};
      if (passed_over->trace)
        passed_over->outputs = judge_runs(a, *passed_over->trace, options, {outputs.surveys.a, {}});
    }
    const std::uint64_t agreeing = frames_that_agree(passed_over->outputs);
    if (!passed_over->trace || agreeing < frames_that_agree(outputs) ||
        (must_gain && agreeing == frames_that_agree(outputs))) {
      return false;
    }
    again_.b = std::move(*passed_over->trace);
    outputs = std::move(passed_over->outputs);
    rerun = next;
    passed_over.reset();
    return true;
  };
  const auto shift_input = [&](const std::vector<Lag>& lags, bool must_gain) {
    if (!input) return false;
    Rerun next = rerun;
    next.input = input_after(*input, before_difference(lags, outputs));
    return next.input != run(Side::B).header().input && attempt(next, must_gain);
  };
  // The pictures may speak against a lag only because the input came too soon.
  const auto keep_input_in_step = [&](bool must_gain) {
    const std::vector<Lag> shown(outputs.lags.begin() + 1, outputs.lags.end());
    const bool in_doubt = !shown.empty() && !outputs.possible_lags.empty() &&
                          shown.back().frames != outputs.possible_lags.back().frames;
    return (in_doubt && shift_input(shown, true)) || shift_input(outputs.possible_lags, must_gain);
  };
  std::optional<Chance> in_a;
  const auto lend_numbers = [&] {
    auto pending = std::async(std::launch::async, [&] {
      return chance_in(run(Side::B), *outputs.surveys.b, {.cancel = options.progress.cancel});
    });
    if (!in_a) in_a = chance_in(a, *outputs.surveys.a, options.progress);
    const Chance in_b = pending.get();
    for (const bool comparisons : {false, true}) {
      RandomLoans lent =
          random_loans({&a.header(), &run(Side::B).header()}, {&*in_a, &in_b}, comparisons);
      if (!lent.first || lent.loans == rerun.loans) continue;
      const Point at = point_at(run(Side::B), lent.first);
      Rerun next = rerun;
      next.loans = std::move(lent.loans);
      if (!attempt(next, comparisons)) continue;
      random = {WaiverRule::Random, lent.count, random ? random->at : at};
      return true;
    }
    return false;
  };

  // Between PAL and NTSC no picture shows whether lending is needed, so it is always tried.
  for (int round = 0; round < most_rounds && (!outputs.agree() || !outputs.covers(Output::Picture));
       ++round) {
    // A lag that is only possible must not move the input while a number may be to blame.
    if (!keep_input_in_step(true) && !lend_numbers() && !keep_input_in_step(false)) break;
  }
  // A run that lags is given the frames to catch up.
  if (const std::int64_t lag = outputs.lags.back().frames;
      outputs.agree() && same_length && lag > 0 &&
      run(Side::B).summary().stop.reason == StopReason::Frames &&
      a.summary().frames + lag > run(Side::B).summary().frames) {
    rerun.frames = a.summary().frames + lag;
    again_.b = record_again(run(Side::B), rerun, options.progress);
    outputs = judge_runs(a, run(Side::B), options, {outputs.surveys.a, {}});
  }
  if (random) outputs.waivers.insert(outputs.waivers.begin(), *random);
}

}  // namespace latchtrace
