#include "diff/exact/lockstep.hpp"

#include "diff/diff.hpp"
#include "diff/exact/tables.hpp"

namespace latchtrace {

namespace exact {

namespace {

using Kind = Finding::Kind;

class Lockstep {
 public:
  Lockstep(Both<const Header*> headers, const StepComparer& comparer, Both<StepStream> streams)
      : headers_(headers), comparer_(comparer), streams_(std::move(streams)) {}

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
    std::optional<Finding> difference = comparer_.values(steps);
    if (!difference && !result_.internal) result_.internal = comparer_.dropped_values(steps);
    advance_together(streams_);
    const StepComparer::Steps next{streams_.a.at(), streams_.b.at()};
    const bool ended = streams_.a.ended() || streams_.b.ended();
    const bool parted = !ended && (next.a.step().pc != next.b.step().pc ||
                                   next.a.step().kind != next.b.step().kind);
    if (!difference) difference = comparer_.results(steps, next);
    if (!difference && parted) difference = comparer_.parting(steps, streams_);
    if (difference) {
      add(std::move(*difference));
      return false;
    }
    if (drifted_ || streams_.a.ended() != streams_.b.ended()) return true;
    if (std::optional<Finding> drift = comparer_.times(steps, next)) {
      drifted_ = true;
      add(std::move(*drift));
    }
    return true;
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
  const StepComparer& comparer_;
  Both<StepStream> streams_;
  LockstepResult result_;
  std::optional<Finding> stored_;
  bool drifted_ = false;
};

}  // namespace

LockstepResult compare_in_lockstep(Both<const Header*> headers, const StepComparer& comparer,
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
