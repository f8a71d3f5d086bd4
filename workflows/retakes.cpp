#include "workflows/retakes.hpp"

#include <algorithm>
#include "analysis/survey.hpp"
#include "diff/on_both_sides.hpp"
#include "recorder/rerecord.hpp"
#include "recorder/stored_script.hpp"
#include "workflows/lending.hpp"

namespace latchtrace {

namespace {

// Each round gets past one set-up, or to code that the unlent run never reached.
constexpr int most_rounds = 8;
// A set-up that goes on for another twenty seconds after the recording's end is as good as a hang.
constexpr std::uint64_t longest_overtime = 1000;  // frames
// Enough after a set-up to show what it led to.
constexpr std::uint64_t frames_after_set_up = 4;

std::uint64_t frames_that_agree(const Judgement& outputs) {
  return outputs.first ? outputs.first->frame.a : ~std::uint64_t{0};
}

// Those of the set-ups before the first difference.
std::vector<Lag> before_difference(std::vector<Lag> lags, const Judgement& outputs) {
  std::erase_if(lags, [&](const Lag& lag) { return lag.from > frames_that_agree(outputs); });
  return lags;
}

// Whether nothing that run B does from this frame on has a part in the first difference. Tears and
// the pictures of a set-up are judged by later frames too.
bool is_settled_by(std::uint64_t frame_of_b, const Judgement& outputs) {
  if (!outputs.first || !outputs.surveys.b ||
      (outputs.first->pixels && outputs.first->pixels->by_timing))
    return false;
  const auto difference = static_cast<double>(outputs.first->frame.b);
  double last = difference;
  for (const SetUp& set_up : outputs.surveys.b->set_ups) {
    if (set_up.began <= difference + 1) last = std::max(last, set_up.resumed);
  }
  return static_cast<double>(frame_of_b) > last + frames_after_set_up;
}

class Retaker {
 public:
  Retaker(Both<const Trace*> runs, bool can_run_a, const DiffOptions& options, Judgement outputs)
      : given_(runs),
        can_run_a_(can_run_a),
        options_(options),
        input_(shared_input(runs.a->header(), runs.b->header())),
        rerun_{.roms = options.roms.b, .loans = runs.b->header().loans},
        result_{.outputs = std::move(outputs)} {}

  Retakes run() && {
    // Between PAL and NTSC no picture shows whether lending is needed, so it is always tried.
    for (int round = 0;
         round < most_rounds && (!outputs_.agree() || !outputs_.covers(Output::Picture)); ++round) {
      // A lag that is only possible must not move the input while a number may be to blame.
      if (!keep_input_in_step(true) && !lend_numbers() && !keep_input_in_step(false) &&
          !finish_set_ups())
        break;
    }
    catch_up();
    if (random_) outputs_.waivers.insert(outputs_.waivers.begin(), *random_);
    return std::move(result_);
  }

 private:
  // Run B with other input or loans.
  struct Attempt {
    Rerun rerun;
    std::unique_ptr<Trace> trace;  // null if it could not be recorded
    Judgement outputs;
  };

  [[nodiscard]] const Trace& take(Side side) const {
    return result_.runs[side] ? *result_.runs[side] : *given_[side];
  }
  [[nodiscard]] std::uint64_t frames(Side side) const { return take(side).summary().frames; }

  // Keeps the new run if it agrees for longer or, unless `must_gain`, as long.
  bool attempt(const Rerun& next, bool must_gain) {
    if (!passed_over_ || passed_over_->rerun != next) {
      passed_over_ = {next, try_to_record(take(Side::B), next, options_.progress)};
      if (passed_over_->trace) {
        passed_over_->outputs =
            judge_runs(take(Side::A), *passed_over_->trace, options_, {outputs_.surveys.a, {}});
      }
    }
    const std::uint64_t agreeing = frames_that_agree(passed_over_->outputs);
    if (!passed_over_->trace || agreeing < frames_that_agree(outputs_) ||
        (must_gain && agreeing == frames_that_agree(outputs_))) {
      return false;
    }
    result_.runs.b = std::move(*passed_over_->trace);
    outputs_ = std::move(passed_over_->outputs);
    rerun_ = next;
    forget_run(Side::B);
    return true;
  }

  void forget_run(Side side) {
    chance_[side].reset();
    passed_over_.reset();
    result_.later_loans.reset();
  }

  bool shift_input(const std::vector<Lag>& lags, bool must_gain) {
    if (!input_) return false;
    Rerun next = rerun_;
    next.input = input_after(*input_, before_difference(lags, outputs_));
    return next.input != take(Side::B).header().input && attempt(next, must_gain);
  }

  // The pictures may speak against a lag only because the input came too soon.
  bool keep_input_in_step(bool must_gain) {
    const std::vector<Lag> shown(outputs_.lags.begin() + 1, outputs_.lags.end());
    const bool in_doubt = !shown.empty() && !outputs_.possible_lags.empty() &&
                          shown.back().frames != outputs_.possible_lags.back().frames;
    return (in_doubt && shift_input(shown, true)) || shift_input(outputs_.possible_lags, must_gain);
  }

  bool lend_numbers() {
    on_both_sides([&](Side side) {
      if (chance_[side]) return;
      chance_[side] =
          chance_in(take(side), outputs_.surveys[side].get(), progress_of(side, options_.progress));
    });
    if (!chance_.a || !chance_.b) return false;
    const Both<const Chance*> chance{&*chance_.a, &*chance_.b};
    for (const bool comparisons : {false, true}) {
      RandomLoans lent =
          random_loans({&take(Side::A).header(), &take(Side::B).header()}, chance, comparisons);
      if (!lent.first || lent.loans == rerun_.loans) continue;
      if (is_settled_by(lent.first.frame(), outputs_)) {
        if (!comparisons) result_.later_loans = std::move(lent.loans);
        continue;
      }
      const Point at = point_at(take(Side::B), lent.first);
      Rerun next = rerun_;
      next.loans = std::move(lent.loans);
      if (!attempt(next, comparisons)) continue;
      random_ = {WaiverRule::Random, lent.count, random_ ? random_->at : at};
      return true;
    }
    return false;
  }

  [[nodiscard]] bool is_cut_in_set_up(Side side) const {
    if (!outputs_.first || !outputs_.surveys[side] || (side == Side::A && !can_run_a_))
      return false;
    const std::optional<double> began = outputs_.surveys[side]->cut_set_up;
    return began && *began <= static_cast<double>(outputs_.first->frame[side] + 1) &&
           take(side).summary().stop.reason == StopReason::Frames;
  }

  std::unique_ptr<Trace> record_for(Side side, std::uint64_t length) {
    Rerun rerun = side == Side::B
                      ? rerun_
                      : Rerun{.roms = options_.roms.a, .loans = given_.a->header().loans};
    rerun.frames = length;
    return try_to_record(take(side), rerun, progress_of(side, options_.progress));
  }

  // A recording that is cut off within a set-up cannot show that it is only slower. A long one
  // tells the lag, and so how many frames each run needs to cover what the other shows.
  bool finish_set_ups() {
    const Both<bool> is_cut{is_cut_in_set_up(Side::A), is_cut_in_set_up(Side::B)};
    if ((!is_cut.a && !is_cut.b) || std::exchange(has_overtime_, true)) return false;
    Both<std::unique_ptr<Trace>> longer;
    const auto judge_with = [&](Both<std::uint64_t> lengths) {
      longer = on_both_sides(
          [&](Side side) { return is_cut[side] ? record_for(side, lengths[side]) : nullptr; });
      return judge_runs(
          longer.a ? *longer.a : take(Side::A), longer.b ? *longer.b : take(Side::B), options_,
          {longer.a ? nullptr : outputs_.surveys.a, longer.b ? nullptr : outputs_.surveys.b});
    };
    const Judgement probe =
        judge_with({frames(Side::A) + longest_overtime, frames(Side::B) + longest_overtime});
    // That of the set-up which was cut: the first past the end of run A, or else the last.
    const auto lag = std::find_if(probe.lags.begin() + 1, probe.lags.end(), [&](const Lag& each) {
      return (is_cut.a && each.from + 1 >= frames(Side::A)) || &each == &probe.lags.back();
    });
    if (frames_that_agree(probe) <= frames_that_agree(outputs_) || lag == probe.lags.end())
      return false;
    const std::uint64_t in_a = !is_cut.a  ? frames(Side::A)
                               : is_cut.b ? lag->from + frames_after_set_up
                                          : frames(Side::B) - lag->frames;
    const std::uint64_t in_b = in_a + lag->frames;
    outputs_ = judge_with({std::max(in_a, frames(Side::A)), std::max(in_b, frames(Side::B))});
    for (const Side side : both_sides) {
      if (!longer[side]) continue;
      result_.runs[side] = std::move(*longer[side]);
      forget_run(side);
    }
    if (is_cut.b) rerun_.frames = frames(Side::B);
    return true;
  }

  // A run that lags is given the frames to catch up, unless it was the shorter anyway.
  void catch_up() {
    const std::int64_t lag = outputs_.lags.back().frames;
    if (!outputs_.agree() || lag <= 0 || given_.a->summary().frames > given_.b->summary().frames ||
        take(Side::B).summary().stop.reason != StopReason::Frames ||
        frames(Side::A) + lag <= frames(Side::B))
      return;
    rerun_.frames = frames(Side::A) + lag;
    result_.runs.b = record_again(take(Side::B), rerun_, options_.progress);
    outputs_ = judge_runs(take(Side::A), take(Side::B), options_, {outputs_.surveys.a, {}});
  }

  Both<const Trace*> given_;
  bool can_run_a_;
  const DiffOptions& options_;
  std::optional<std::vector<InputEvent>> input_;
  Rerun rerun_;  // that gave run B as it stands
  Retakes result_;
  Judgement& outputs_ = result_.outputs;
  Both<std::optional<Chance>> chance_;
  std::optional<Attempt> passed_over_;  // may be asked for again, without `must_gain`
  std::optional<Waiver> random_;
  bool has_overtime_ = false;
};

}  // namespace

Retakes retake(Both<const Trace*> runs, bool can_run_a, const DiffOptions& options,
               Judgement outputs) {
  return Retaker(runs, can_run_a, options, std::move(outputs)).run();
}

}  // namespace latchtrace
