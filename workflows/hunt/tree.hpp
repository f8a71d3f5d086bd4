#pragma once

// The states that a search has kept, each reached from an earlier one, and the choice among them.

#include "workflows/hunt/dice.hpp"
#include "workflows/hunt/node.hpp"

namespace latchtrace::hunt {

class Tree {
 public:
  explicit Tree(SavedRunPointer start);

  [[nodiscard]] const NodePointer& root() const { return kept_.front(); }
  void add(const NodePointer& node);
  void set_twin(Node& node, SavedRunPointer twin, bool differs);
  void forget_twins();

  // These give one that has its state. This one is counted as tried.
  NodePointer choose(Dice& dice);
  // One with new code that has not been probed, or else any. It is marked as probed.
  NodePointer choose_to_probe(Dice& dice);
  // Often the furthest that is no further than `most_frames`, or the last with new code.
  NodePointer choose_to_roam_from(std::uint64_t most_frames, Dice& dice);
  // Of those at a new spot, one from which the fewest single steps have been tried; or else any.
  NodePointer choose_to_step_from(Dice& dice);
  // The last on the way to `node` that is no further than `length`.
  NodePointer last_kept(NodePointer node, std::uint64_t length);
  // The last that found new instructions.
  [[nodiscard]] NodePointer latest_with_code() const;

  // There are spots, and so few that steps from each can be tried: the game is played on a grid.
  [[nodiscard]] bool keeps_up_with_spots() const { return keeps_up_with_spots_; }

  // Up to `count` ways on which the most instructions were found, the richest first. What `counted`
  // marks is left out, and these ways are then marked too.
  [[nodiscard]] std::vector<Moves> richest(std::size_t count, std::vector<bool>& counted) const;

 private:
  NodePointer choose_in_play(Dice& dice);
  void drop_least_useful();

  std::vector<NodePointer> kept_;         // those that have their states
  std::vector<NodePointer> discoveries_;  // the root, and all that found new instructions
  bool keeps_up_with_spots_ = false;
  std::uint64_t uses_ = 0;
  std::size_t bytes_ = 0;  // of the states
};

}  // namespace latchtrace::hunt
