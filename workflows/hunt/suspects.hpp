#pragma once

// A try that looks as if it had found something. Making sure takes a recording of its whole
// script, and far longer than the try, so suspects wait for their turn.

#include <deque>
#include <optional>

#include "workflows/hunt/node.hpp"

namespace latchtrace::hunt {

enum class Suspicion : std::uint8_t { Strong, Fair, Slight, Routine, Count };

class Suspects {
 public:
  void add(Suspicion suspicion, Way suspect);
  // The latest of the kind whose turn it is. Unless `may_take_time`, only a strong one,
  // and only while those have hardly been wrong.
  std::optional<Way> take(bool may_take_time);

 private:
  struct Queue {
    std::deque<Way> waiting;
    std::uint64_t taken = 0;
  };

  std::array<Queue, static_cast<std::size_t>(Suspicion::Count)> queues_;
};

}  // namespace latchtrace::hunt
