#include "workflows/hunt/tree.hpp"

#include <cmath>

namespace latchtrace::hunt {

namespace {

// With the machines and the checks beside them, a hunt then fits in 200 MB.
constexpr std::size_t most_state_bytes = std::size_t{96} << 20U;
constexpr std::size_t most_states = 8192;  // each choice goes through them all

// In the order of Merits::Reason.
constexpr double reason_shares[Merits::Count] = {3, 3, 4, 2, 2};
// A reason whose states have all been tried often keeps this much of its share.
constexpr double least_of_a_share = 0.1;
// Of a value that a later one has followed.
constexpr float outdated_value = 0.02F;

// Each page counts for its share among the states that hold it.
std::size_t size_of(const SavedRunPointer& saved) {
  if (!saved) return 0;
  std::size_t size = saved->state.capacity() + std::span(saved->pages).size_bytes();
  for (const auto& page : saved->pages) size += page->size() / page.use_count();
  return size;
}

}  // namespace

Tree::Tree(SavedRunPointer start) {
  Node node{.state = std::move(start)};
  node.merits.of[Merits::Code] = 1;
  nodes_.push_back(std::move(node));
  kept_.push_back(root);
}

// The last new value of a score, a level or a clock is the furthest that the search has come in it.
NodeId Tree::add(Node node, std::span<const std::size_t> fresh) {
  if (bytes_ > most_state_bytes || kept_.size() >= most_states) drop_least_useful();
  const NodeId id = nodes_.size();
  node.length = nodes_[node.parent].length + length_of(node.moves);
  node.latest_values = fresh.size();
  if (!fresh.empty()) node.merits.of[Merits::Value] = outdated_value;
  for (const std::size_t variable : fresh) {
    if (variable >= latest_holders_.size()) latest_holders_.resize(variable + 1, root);
    const NodeId before = std::exchange(latest_holders_[variable], id);
    if (before != root) --nodes_[before].latest_values;
  }
  bytes_ += node.state->own_size;
  nodes_.push_back(std::move(node));
  kept_.push_back(id);
  return id;
}

void Tree::set_twin(NodeId id, SavedRunPointer twin, bool differs) {
  if (!nodes_[id].state) return;
  if (twin) bytes_ += twin->own_size;
  nodes_[id].twin = std::move(twin);
  nodes_[id].twin_differs = differs;
}

void Tree::forget_twins() {
  for (const NodeId id : kept_) {
    if (id != root) set_twin(id, nullptr, false);
  }
}

Tree::Weights Tree::weights_of(NodeId id) const {
  constexpr double after_target = 2;
  const Node& node = nodes_[id];
  const double tries = node.tries + 1.0;
  const double freshness = (node.ran_target ? after_target : 1) / (tries * tries);
  Weights weights{};
  for (std::size_t reason = 0; reason < weights.size(); ++reason)
    weights[reason] = node.merits.of[reason] * freshness;
  if (node.latest_values != 0) weights[Merits::Value] = std::sqrt(node.latest_values) * freshness;
  return weights;
}

Tree::Weights Tree::total_weights() const {
  Weights totals{};
  for (const NodeId id : kept_)
    std::ranges::transform(totals, weights_of(id), totals.begin(), std::plus());
  return totals;
}

NodeId Tree::choose(Dice& dice) {
  const Weights totals = total_weights();
  Weights shares{};
  for (std::size_t reason = 0; reason < shares.size(); ++reason) {
    if (totals[reason] > 0)
      shares[reason] = reason_shares[reason] * std::clamp(totals[reason], least_of_a_share, 1.0);
  }
  const std::size_t reason = dice.weighted(shares);
  double rest = dice.fraction() * totals[reason];
  const auto found =
      std::ranges::find_if(kept_, [&](NodeId id) { return (rest -= weights_of(id)[reason]) < 0; });
  NodeId chosen = found != kept_.end() ? *found : root;

  // The more often a state was tried in vain, the likelier it is that the player is doomed there.
  const std::uint32_t tries = nodes_[chosen].tries++;
  if (tries == 0 || !dice.one_in(3)) return chosen;
  constexpr std::uint64_t frames_back_for_a_try = 16;
  const std::uint64_t length = nodes_[chosen].length;
  const std::uint64_t back = dice.from(1, frames_back_for_a_try * tries);
  while (chosen != root && (length - nodes_[chosen].length < back || !nodes_[chosen].state))
    chosen = nodes_[chosen].parent;
  return chosen;
}

NodeId Tree::choose_to_probe(Dice& dice) {
  std::vector<double> weights;
  for (const NodeId id : kept_)
    weights.push_back(nodes_[id].is_probed ? 0 : std::sqrt(nodes_[id].new_instructions));
  // A program may take a while to look at its input, in which it runs nothing new.
  const NodeId chosen = std::ranges::max(weights) > 0 && !dice.one_in(3)
                            ? kept_[dice.weighted(weights)]
                            : choose(dice);
  nodes_[chosen].is_probed = true;
  return chosen;
}

NodeId Tree::choose_to_roam_from(std::uint64_t most_frames, Dice& dice) {
  const auto promise = [&](NodeId id) {
    const Node& node = nodes_[id];
    return node.length <= most_frames && !node.is_roamed ? node.length : 0;
  };
  NodeId chosen =
      dice.one_in(2) ? *std::ranges::max_element(kept_, {}, promise) : latest_with_code();
  if (promise(chosen) == 0 || dice.one_in(3)) chosen = choose(dice);
  nodes_[chosen].is_roamed = true;
  return chosen;
}

NodeId Tree::choose_to_step_from(Dice& dice) {
  constexpr std::size_t most_waiting_spots = 128;
  constexpr std::uint32_t most_rounds = 4;  // of steps from a spot, which differ in their lengths
  std::vector<NodeId> least_tried;
  std::uint32_t least = most_rounds - 1;
  for (const NodeId id : kept_) {
    const Node& node = nodes_[id];
    if (node.merits.of[Merits::Spot] == 0 || node.steps_tried > least) continue;
    if (node.steps_tried < std::exchange(least, node.steps_tried)) least_tried.clear();
    least_tried.push_back(id);
  }
  keeps_up_with_spots_ =
      !least_tried.empty() && (least != 0 || least_tried.size() <= most_waiting_spots);
  if (!keeps_up_with_spots_) return choose(dice);
  const NodeId chosen =
      dice.one_in(2) ? least_tried.back() : least_tried[dice.below(least_tried.size())];
  ++nodes_[chosen].steps_tried;
  return chosen;
}

// Those with new code go last, and the others by how likely they are to be chosen.
void Tree::drop_least_useful() {
  const Weights totals = total_weights();
  std::vector<std::tuple<bool, double, NodeId>> ranked;
  for (const NodeId id : std::span(kept_).subspan(1)) {
    double chance = 0;
    const Weights weights = weights_of(id);
    for (std::size_t reason = 0; reason < weights.size(); ++reason)
      chance += weights[reason] > 0 ? reason_shares[reason] * weights[reason] / totals[reason] : 0;
    ranked.emplace_back(nodes_[id].new_instructions != 0, chance, id);
  }
  std::ranges::sort(ranked);
  for (const auto& [has_code, chance, id] : std::span(ranked).first((ranked.size() + 1) / 2))
    nodes_[id].state = nodes_[id].twin = nullptr;
  std::erase_if(kept_, [&](NodeId id) { return !nodes_[id].state; });
  bytes_ = 0;
  for (const NodeId id : kept_) bytes_ += size_of(nodes_[id].state) + size_of(nodes_[id].twin);
}

std::vector<NodeId> Tree::line_to(NodeId id) const {
  std::vector<NodeId> line;
  for (; id != root; id = nodes_[id].parent) line.push_back(id);
  std::ranges::reverse(line);
  return line;
}

Moves Tree::moves_to(NodeId id, NodeId from) const {
  Moves moves;
  for (; id != from; id = nodes_[id].parent)
    moves.insert(moves.end(), nodes_[id].moves.rbegin(), nodes_[id].moves.rend());
  std::ranges::reverse(moves);
  return joined(moves, {});
}

std::vector<NodeId> Tree::richest(std::size_t count, std::vector<bool>& counted) const {
  counted.resize(nodes_.size());
  std::vector<NodeId> chosen;
  std::vector<std::uint64_t> sums(nodes_.size());
  while (chosen.size() < count) {
    for (NodeId id = 1; id < nodes_.size(); ++id)
      sums[id] = sums[nodes_[id].parent] + (counted[id] ? 0 : nodes_[id].new_instructions);
    const NodeId best = std::ranges::max_element(sums) - sums.begin();
    if (sums[best] == 0) break;
    chosen.push_back(best);
    for (const NodeId id : line_to(best)) counted[id] = true;
  }
  return chosen;
}

NodeId Tree::latest_with_code() const {
  const auto found = std::find_if(kept_.rbegin(), kept_.rend(),
                                  [&](NodeId id) { return nodes_[id].new_instructions != 0; });
  return found != kept_.rend() ? *found : root;
}

}  // namespace latchtrace::hunt
