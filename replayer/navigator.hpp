#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "replayer/instruction_cache.hpp"
#include "replayer/place.hpp"

namespace latchtrace {

// A step of a trace.
struct Spot {
  std::uint64_t frame = 0;
  std::size_t step = 0;

  auto operator<=>(const Spot&) const = default;
};

enum class Direction : bool { Backwards, Forwards };

// Moves through a trace as a debugger does, in both directions. A move that would leave the trace
// gives nothing.
class Navigator {
 public:
  explicit Navigator(const Trace& trace) : trace_(trace), instructions_(trace.header()) {}

  [[nodiscard]] const Trace& trace() const { return trace_; }
  std::shared_ptr<const Frame> frame(std::uint64_t number);
  // Valid until the next call.
  const KnownStep& known(Spot spot);
  Place place(Spot spot);

  // The step at `place`, or the last one if that is the end.
  std::optional<Spot> spot_at(const Place& place);
  std::optional<Spot> spot_of_instruction(std::uint64_t number);
  std::optional<Spot> step(Spot from, Direction direction);
  // Passes a call or an interrupt as one step.
  std::optional<Spot> step_over(Spot from, Direction direction);
  // To just after the routine's return, or back to its call.
  std::optional<Spot> step_out(Spot from, Direction direction);
  std::optional<Spot> latch_read(Spot from, Direction direction);

 private:
  enum class Returning : bool { FromThisCall, FromThisRoutine };

  std::optional<Spot> after_return(Spot from, Returning returning);
  std::optional<Spot> call_of(Spot inside);

  const Trace& trace_;
  InstructionCache instructions_;
  std::optional<FrameReader> reader_;
  std::deque<std::shared_ptr<const Frame>> recent_;  // consecutive, up to where reader_ is
};

}  // namespace latchtrace
