#pragma once

// The states that a search has kept, each reached from an earlier one, and the choice among them.

#include <deque>

#include "recorder/live/live_run.hpp"
#include "workflows/hunt/dice.hpp"

namespace latchtrace::hunt {

using NodeId = std::size_t;

// Why a state is worth going back to. Each reason has its own share of the tries, so that one which
// applies all the time cannot crowd out the others.
struct Merits {
  enum Reason : std::uint8_t { Code, NearTarget, Value, Region, Spot, Count };

  std::array<float, Count> of{};

  [[nodiscard]] bool any() const { return *this != Merits{}; }
  bool operator==(const Merits&) const = default;
};

struct Node {
  NodeId parent = 0;
  Moves moves;               // from there
  std::uint64_t length = 0;  // in frames, from the root
  SavedRunPointer state;     // null once it has been dropped to save memory
  Merits merits;
  std::uint32_t new_instructions = 0;  // that these moves ran
  bool ran_target = false;             // on the way here

  std::uint32_t tries = 0;
  std::uint32_t latest_values = 0;  // of how many variables it has the last new one
  std::uint32_t steps_tried = 0;    // how often each heeded control was tried from it
  bool is_roamed = false;
  bool is_probed = false;  // with every control

  // The second build, after the same input. It is run only where that may show something.
  SavedRunPointer twin;
  bool twin_differs = false;
};

class Tree {
 public:
  static constexpr NodeId root = 0;

  explicit Tree(SavedRunPointer start);

  // `fresh` are the variables that have a new value in it.
  NodeId add(Node node, std::span<const std::size_t> fresh);
  Node& operator[](NodeId id) { return nodes_[id]; }
  void set_twin(NodeId id, SavedRunPointer twin, bool differs);
  void forget_twins();

  // One that has its state. It is counted as tried.
  NodeId choose(Dice& dice);
  // One with new code that has not been probed, or else any. It is marked as probed.
  NodeId choose_to_probe(Dice& dice);
  // Often the furthest that is no further than `most_frames`, or the last with new code.
  NodeId choose_to_roam_from(std::uint64_t most_frames, Dice& dice);
  // Of those at a new spot, one from which the fewest single steps have been tried; or else any.
  NodeId choose_to_step_from(Dice& dice);
  // There are spots, and so few that steps from each can be tried: the game is played on a grid.
  [[nodiscard]] bool keeps_up_with_spots() const { return keeps_up_with_spots_; }

  // From the root, which is left out.
  [[nodiscard]] std::vector<NodeId> line_to(NodeId id) const;
  [[nodiscard]] Moves moves_to(NodeId id, NodeId from = root) const;
  // Up to `count` nodes on the ways to which the most instructions were found, the richest first.
  // What `counted` marks is left out, and these ways are then marked too.
  [[nodiscard]] std::vector<NodeId> richest(std::size_t count, std::vector<bool>& counted) const;
  // The last that found new instructions and has its state.
  [[nodiscard]] NodeId latest_with_code() const;

 private:
  using Weights = std::array<double, Merits::Count>;

  [[nodiscard]] Weights weights_of(NodeId id) const;
  [[nodiscard]] Weights total_weights() const;
  void drop_least_useful();

  std::deque<Node> nodes_;
  std::vector<NodeId> kept_;            // those that have their states
  std::vector<NodeId> latest_holders_;  // by variable
  bool keeps_up_with_spots_ = false;
  std::size_t bytes_ = 0;  // of the states
};

}  // namespace latchtrace::hunt
