#pragma once

// A point in the search. It lives for as long as it is kept, or a way leads through it.

#include "recorder/live/live_run.hpp"
#include "workflows/hunt/streaks.hpp"

namespace latchtrace::hunt {

struct Node;
using NodePointer = std::shared_ptr<Node>;

struct Way {
  NodePointer from;  // null for the root's
  Moves moves;

  // From the root.
  [[nodiscard]] std::uint64_t length() const;
  // From `node`, which is on it; by default from the root.
  [[nodiscard]] Moves moves_since(const Node* node = nullptr) const;
};

// Why a state is worth going back to. Each reason has its own share of the tries and of the memory,
// so that one which applies all the time cannot crowd out the others.
struct Merits {
  enum Reason : std::uint8_t { Code, NearTarget, Return, Value, Region, Spot, Foothold, Count };

  std::array<float, Count> of{};

  [[nodiscard]] bool any() const { return *this != Merits{}; }
  bool operator==(const Merits&) const = default;
};

// When and where the code that the search steers for last ran on a way.
struct TargetRun {
  std::uint64_t length = 0;
  std::uint64_t area = 0;  // see Places
};

struct Node {
  ~Node();

  Way way;
  std::uint64_t length = 0;  // of the way
  Merits merits;
  std::uint32_t new_instructions = 0;  // that the way's last moves ran
  std::optional<TargetRun> target_run;

  // The rest may change, under the search's lock.
  SavedRunPointer state;           // null once it has been dropped to save memory
  Streaks streaks;                 // likewise
  std::size_t last_discovery = 0;  // of the tree's, on the way here
  std::uint64_t last_use = 0;
  std::uint32_t tries = 0;
  std::uint32_t steps_tried = 0;  // how often each heeded control was tried from it
  bool is_roamed = false;
  bool is_probed = false;  // with every control

  // The second build, after the same input. It is run only where that may show something.
  SavedRunPointer twin;
  bool twin_differs = false;
};

}  // namespace latchtrace::hunt
