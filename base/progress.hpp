#pragma once

#include <cstdint>
#include <functional>

#include "base/cancel.hpp"

namespace latchtrace {

// What long work is given: someone to tell how far it is, and a token that asks it to end.
struct Progress {
  // May be empty. It is called often, and from whichever thread does the work. `total` is 0 if it
  // is not known.
  std::function<void(std::uint64_t done, std::uint64_t total)> listener;
  CancelToken cancel;

  void report(std::uint64_t done, std::uint64_t total) const {
    if (listener) listener(done, total);
  }
  // For work that has nothing to save: reports, or throws Interrupted.
  void advance(std::uint64_t done, std::uint64_t total) const {
    cancel.throw_if_requested();
    report(done, total);
  }
};

}  // namespace latchtrace
