#pragma once

#include "diff/aligned/cursor.hpp"

namespace latchtrace::align {

// One turn of what may be a wait loop.
struct Turn {
  std::vector<Site*> sites;  // in order, the comparison last
  std::size_t stores = 0;    // other than pushes
  bool reads_latch = false;
  // It stores nothing and carries nothing over to the next turn, so only the world can end it.
  bool polls = false;
  bool only_counts = false;  // it touches no memory, and counts registers in ones
};

// The way from `from` back to `comparison`, if that is short.
std::optional<Turn> turn_from(const Cursor& from, const Site& comparison);

}  // namespace latchtrace::align
