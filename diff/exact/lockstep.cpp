#include "diff/exact/lockstep.hpp"

#include "diff/diff.hpp"
#include "diff/exact/log_clocks.hpp"
#include "diff/exact/tables.hpp"

namespace latchtrace {

namespace exact {

namespace {

using Kind = Finding::Kind;

class Lockstep {
 public:
  Lockstep(Both<const Header*> headers, StepComparer& comparer, Both<StepStream> streams)
      : headers_(headers),
        comparer_(comparer),
        streams_(std::move(streams)),
        late_stamps_(headers),
        phase_(headers) {}

  LockstepResult run(const std::function<void(std::uint64_t)>& on_frame) {
    const Frame* entered = nullptr;
    while (!streams_.a.ended() && !streams_.b.ended()) {
      if (streams_.a.at().frame.get() != entered) {
        entered = streams_.a.at().frame.get();
        if (on_frame) on_frame(entered->number);
        if (skip_equal_frame()) continue;
      }
      if (!compare_step()) break;
    }
    if (stored_) add(std::move(*stored_));
    result_.ended = {streams_.a.ended(), streams_.b.ended()};
    result_.instructions = {streams_.a.at().instruction(), streams_.b.at().instruction()};
    return std::move(result_);
  }

 private:
  bool skip_equal_frame() {
    const HeldStep& a = streams_.a.at();
    const HeldStep& b = streams_.b.at();
    if (!comparer_.common().chips || a.index != 0 || b.index != 0) return false;
    if (*a.frame == *b.frame) {
      streams_.a.skip_frame();
      streams_.b.skip_frame();
      return true;
    }
    if (!result_.findings.empty() || stored_) return false;
    // One of two last frames may be cut short.
    if (a.frame->steps.size() != b.frame->steps.size() &&
        std::ranges::mismatch(a.frame->steps, b.frame->steps).in1 - a.frame->steps.begin() ==
            std::min(std::ssize(a.frame->steps), std::ssize(b.frame->steps))) {
      return false;
    }
    TableDifferences tables = compare_tables(headers_, {a.frame.get(), b.frame.get()});
    stored_ = std::move(tables.stored);
    if (!result_.internal) result_.internal = std::move(tables.internal);
    return false;
  }

  // False if the runs cannot be followed any further.
  bool compare_step() {
    const StepComparer::Steps steps{streams_.a.at(), streams_.b.at()};
    if (steps.a.step().pc != steps.b.step().pc || steps.a.step().kind != steps.b.step().kind) {
      add(comparer_.finding_at(steps, Kind::Flow, "the runs are at different instructions"));
      return false;
    }
    phase_.follow(steps);
    std::optional<Finding> difference = comparer_.values(steps);
    if (!difference && !result_.internal) result_.internal = comparer_.dropped_values(steps);
    result_.left_out += advance_together(streams_);
    const StepComparer::Steps next{streams_.a.at(), streams_.b.at()};
    const bool gap = streams_.a.passed_gap() || streams_.b.passed_gap();
    result_.has_gaps = result_.has_gaps || gap;
    const bool ended = streams_.a.ended() || streams_.b.ended();
    const bool parted = !ended && (next.a.step().pc != next.b.step().pc ||
                                   next.a.step().kind != next.b.step().kind);
    // Of a log, only what the next line shows is sure.
    const bool sure =
        comparer_.common().accesses ||
        (!ended && !gap && streams_.a.passed_interrupt() == streams_.b.passed_interrupt());
    if (!difference && sure) difference = comparer_.results(steps, next);
    if (!difference && parted) difference = comparer_.parting(steps, streams_);
    // Only an alignment can follow runs whose waits differ, and a log with gaps cannot be aligned.
    if (difference && phase_.explains(*difference) && !(parted && result_.has_gaps)) {
      result_.out_of_phase = true;
      return result_.has_gaps;
    }
    if (difference) return add_value_difference(std::move(*difference), parted) && !parted;
    if (gap) late_stamps_.forget();
    const bool timed = ended ? sure && streams_.a.ended() == streams_.b.ended() : !gap;
    if (timed && !drifted_ && !differed_) compare_times(steps, next);
    return true;
  }

  void compare_times(const StepComparer::Steps& steps, const StepComparer::Steps& next) {
    const Both<Cycle> lengths{next.a.cycle() - steps.a.cycle(), next.b.cycle() - steps.b.cycle()};
    std::optional<Finding> drift = late_stamps_.filter(comparer_.times(steps, next), lengths);
    if (!drift) return;
    drifted_ = true;
    add(std::move(*drift));
  }

  bool add_value_difference(Finding finding, bool parted) {
    // Values go on differing once the runs have read different times.
    if (result_.out_of_phase && !parted && finding.kind != Kind::LatchRead) return true;
    const auto same_place = [&](const Finding& known) {
      return known.kind == finding.kind && known.latch != nullptr && known.a->pc == finding.a->pc;
    };
    if (const auto known = std::ranges::find_if(result_.findings, same_place);
        known != result_.findings.end()) {
      ++known->count;
    } else if (!differed_ || finding.kind == Kind::LatchRead) {
      add(std::move(finding));
    }
    differed_ = true;
    return result_.has_gaps;
  }

  // What the chips stored takes its place among the steps' findings by its time.
  void add(Finding finding) {
    const auto time = [](const Finding& each) { return each.a ? each.a->cycle : each.b->cycle; };
    std::vector<Finding>& findings = result_.findings;
    const auto later = std::ranges::find_if(
        findings, [&](const Finding& each) { return time(finding) < time(each); });
    findings.insert(later, std::move(finding));
  }

  Both<const Header*> headers_;
  StepComparer& comparer_;
  Both<StepStream> streams_;
  LateStamps late_stamps_;
  UnknownPhase phase_;
  LockstepResult result_;
  std::optional<Finding> stored_;
  bool drifted_ = false;
  bool differed_ = false;
};

}  // namespace

LockstepResult compare_in_lockstep(Both<const Header*> headers, StepComparer& comparer,
                                   Both<StepStream> streams,
                                   const std::function<void(std::uint64_t)>& on_frame) {
  return Lockstep(headers, comparer, std::move(streams)).run(on_frame);
}

}  // namespace exact

std::optional<Finding> first_difference(const Header& header_a, const Frame& a,
                                        const Header& header_b, const Frame& b) {
  const Both<const Header*> headers{&header_a, &header_b};
  exact::StepComparer comparer(headers);
  const auto stream = [&](const Frame& frame) {
    return exact::StepStream(nullptr, {SharedFrame(SharedFrame(), &frame)},
                             comparer.common().interrupts);
  };
  exact::LockstepResult result = compare_in_lockstep(headers, comparer, {stream(a), stream(b)});
  if (!result.findings.empty()) return std::move(result.findings.front());
  if (result.ended.a != result.ended.b) {
    Finding finding{.detail = "only one run gets this far in the frame"};
    const Side side = result.ended.a ? Side::B : Side::A;
    const Frame& longer = side == Side::A ? a : b;
    const std::size_t step = std::min({a.steps.size(), b.steps.size(), longer.steps.size() - 1});
    finding.at(side) = point_at(*headers[side], longer, step);
    return finding;
  }
  if (result.internal || !comparer.common().chips) return result.internal;
  // Frames without steps are never entered.
  exact::TableDifferences tables = exact::compare_tables(headers, {&a, &b});
  return tables.stored ? tables.stored : tables.internal;
}

}  // namespace latchtrace
