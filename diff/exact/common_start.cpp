#include "diff/exact/common_start.hpp"

#include "diff/exact/step_comparer.hpp"

namespace latchtrace::exact {

namespace {

constexpr std::uint64_t longest_trial = 1U << 15U;  // steps
constexpr std::uint64_t most_mismatches = 64;
constexpr std::uint64_t convincing = 32;  // steps
constexpr std::uint64_t enough_for_want_of_better = 4;
constexpr std::uint64_t budget = 100'000'000;  // steps of all trials together

struct Trial {
  Both<Moment> start;
  std::uint64_t steps = 0;
  std::uint64_t score = 0;
  bool flawless = false;
  bool reached_end = false;
};

class StartSearch {
 public:
  StartSearch(const Trace& a, const Trace& b)
      : traces_{&a, &b},
        frames_{FrameSource(a), FrameSource(b)},
        comparer_({&a.header(), &b.header()}),
        first_{stream(Side::A), stream(Side::B)} {}

  std::optional<Both<Moment>> run() {
    if (first_.a.ended() || first_.b.ended()) return std::nullopt;
    best_ = attempt(first_);
    if (best_.steps >= convincing) return best_.start;
    // A program's entry comes once, so a recording that begins there is looked for first.
    const bool b_from_entry = !traces_.b->header().model.empty();
    for (const Side early : {b_from_entry ? Side::A : Side::B, b_from_entry ? Side::B : Side::A}) {
      if (!best_.flawless) search(early);
    }
    const bool enough =
        best_.steps >= enough_for_want_of_better || (best_.steps > 0 && best_.reached_end);
    return enough ? std::optional(best_.start) : std::nullopt;
  }

 private:
  StepStream stream(Side side) { return {&frames_[side], {frames_[side].get(0)}, false}; }

  [[nodiscard]] bool same_state(const Both<StepStream>& at) const {
    const Both<Registers> rows{at.a.at().before(), at.b.at().before()};
    for (std::size_t number = 0; number < rows.a.size(); ++number) {
      if (comparer_.differing_bits(rows, number) != 0) return false;
    }
    return true;
  }

  [[nodiscard]] bool same_beam(const Both<StepStream>& at) const {
    const auto beam = [&](Side side) {
      const HeldStep& step = at[side].at();
      return traces_[side]->machine().beam(step.frame->timing, step.step().offset);
    };
    return comparer_.common().beam && beam(Side::A) == beam(Side::B);
  }

  Trial attempt(Both<StepStream> at) {
    // Each step counts, and twice if the registers agree. The beam only settles a tie.
    const bool beams_agree = same_beam(at);
    Trial trial{.start = {at.a.at().moment(), at.b.at().moment()}, .score = beams_agree ? 1U : 0U};
    std::uint64_t mismatches = 0;
    while (trial.steps < longest_trial && mismatches < most_mismatches) {
      trial.reached_end = at.a.ended() || at.b.ended();
      if (trial.reached_end || at.a.at().step().pc != at.b.at().step().pc) break;
      const bool same = same_state(at);
      ++trial.steps;
      trial.score += same ? 4 : 2;
      mismatches += same ? 0 : 1;
      spent_ += 1 + advance_together(at);
    }
    trial.flawless = mismatches == 0 && (trial.steps == longest_trial || trial.reached_end) &&
                     trial.steps >= convincing && (!comparer_.common().beam || beams_agree);
    return trial;
  }

  void search(Side early) {
    const Side late = other(early);
    const Address pc = first_[late].at().step().pc;
    if (!traces_[early]->chunk_for({Position::Kind::Execute, pc})) return;
    const bool from_entry = !traces_[late]->header().model.empty();
    for (Both<StepStream> at = first_; !at[early].ended() && spent_ < budget; at[early].advance()) {
      if (at[early].at().step().pc != pc) continue;
      Trial trial = attempt(at);
      trial.flawless = trial.flawless || (from_entry && trial.steps >= convincing);
      if (trial.score > best_.score) best_ = trial;
      if (best_.flawless) return;
    }
  }

  Both<const Trace*> traces_;
  Both<FrameSource> frames_;
  StepComparer comparer_;
  Both<StepStream> first_;
  Trial best_;
  std::uint64_t spent_ = 0;
};

}  // namespace

std::optional<Both<Moment>> find_common_start(const Trace& a, const Trace& b) {
  return StartSearch(a, b).run();
}

}  // namespace latchtrace::exact
