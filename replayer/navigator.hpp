#pragma once

#include <optional>

#include "analysis/frame_cache.hpp"
#include "base/cancel.hpp"
#include "replayer/known_steps.hpp"
#include "replayer/place.hpp"

namespace latchtrace {

enum class Direction : bool { Backwards, Forwards };

// Moves through a trace as a debugger does, in both directions. A move that would leave the trace
// gives nothing.
class Navigator {
 public:
  explicit Navigator(const Trace& trace, CancelToken cancel = {})
      : trace_(trace),
        cancel_(cancel),
        instructions_(trace.header()),
        frames_(trace, frames_kept) {}

  [[nodiscard]] const Trace& trace() const { return trace_; }
  SharedFrame frame(std::uint64_t number);
  // Valid until the next call.
  const KnownStep& known(Moment moment);
  Place place(Moment moment);

  // The step at `place`, or the last one if that is the end.
  std::optional<Moment> moment_at(const Place& place);
  std::optional<Moment> moment_of_instruction(std::uint64_t number);
  std::optional<Moment> step(Moment from, Direction direction);
  // Passes a call or an interrupt as one step.
  std::optional<Moment> step_over(Moment from, Direction direction);
  // To just after the routine's return, or back to its call.
  std::optional<Moment> step_out(Moment from, Direction direction);
  std::optional<Moment> latch_read(Moment from, Direction direction);

 private:
  enum class Returning : bool { FromThisCall, FromThisRoutine };

  std::optional<Moment> after_return(Moment from, Returning returning);
  std::optional<Moment> call_of(Moment inside);

  static constexpr std::size_t frames_kept = 8;

  const Trace& trace_;
  CancelToken cancel_;
  KnownSteps instructions_;
  FrameCache frames_;
};

}  // namespace latchtrace
