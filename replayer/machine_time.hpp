#pragma once

#include <algorithm>

#include "base/error.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {

// Since the entry; 0 for anything before it.
constexpr std::int64_t machine_nanoseconds(const Machine& machine, Cycle at) {
  constexpr std::int64_t second = 1'000'000'000;
  const std::int64_t hertz = machine.clock_hz;
  at = std::clamp<Cycle>(at, 0, second * hertz);
  return at / hertz * second + at % hertz * second / hertz;
}

inline void require_times(const Trace& trace, std::string_view purpose) {
  if (trace.header().coverage.cycles) return;
  fail("{}: {} needs times, and {} gives none", trace.name(), purpose, trace.header().producer);
}

}  // namespace latchtrace
