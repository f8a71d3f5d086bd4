#pragma once

#include <cstdint>

#include "tests/mutation/oracle/film.hpp"

namespace latchtrace::oracle {

// `Doubtful` is a difference that timing alone could make.
enum class Agreement : std::uint8_t { Same, Doubtful, Different };

struct Comparison {
  // Frame n against frame n, with no allowance.
  std::uint64_t frames = 0;
  std::uint64_t pixels = 0;

  // All the rest is after this many frames of lag.
  std::int64_t lag = 0;
  // Each frame that differs is counted once, under the first of these that fits one of its pixels.
  std::uint64_t changed_frames = 0;  // jitter cannot be the cause
  std::uint64_t late_frames = 0;     // a lasting colour came a frame apart, or the set-up showed
  std::uint64_t raced_frames = 0;    // in a row in which both CPUs wrote to the video chip
  Agreement sound = Agreement::Same;
  Agreement collisions = Agreement::Same;
  Agreement end = Agreement::Same;
  bool same_random_numbers = true;
  bool refused = false;  // the second run used hardware that is not modelled
};

Comparison compare(const Film& a, const Film& b);

}  // namespace latchtrace::oracle
