#pragma once

// The `lag` waiver: setting up, unpacking or loading takes another time.

#include <optional>
#include <vector>

#include "diff/outputs/judgement.hpp"
#include "replayer/film.hpp"

namespace latchtrace::outputs {

using Digests = std::vector<std::uint64_t>;  // of each frame's picture

// Corresponding set-ups, and how much later run B is after them.
struct Delay {
  Both<SetUp> set_up;
  std::int64_t lag = 0;

  // The first frame of run A that shows all that both set-ups stored.
  [[nodiscard]] std::uint64_t end() const;
};

// Those of another length, in order, from a frame of each run on. Unless `as_possible`, the lag
// changes only where the pictures that follow agree better for it.
std::vector<Delay> find_delays(Both<const Survey*> surveys, const Both<Digests>& digests,
                               Both<std::uint64_t> from, bool as_possible);

// Frames from `first` to just before `end`.
struct FrameRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

// What each run shows while it sets up must be a picture that the other shows, or a step between
// two of them. Returns the first that is not.
std::optional<OutputDifference> check_steps(Both<Film*> films, const Both<Digests>& digests,
                                            Both<FrameRange> frames);

}  // namespace latchtrace::outputs
