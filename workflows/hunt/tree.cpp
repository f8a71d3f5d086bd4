#include "workflows/hunt/tree.hpp"

#include <cmath>

namespace latchtrace::hunt {

namespace {

// With the machines and the checks beside them, a hunt is to fit in 200 MB. Comparing two builds
// takes far more than checking one.
constexpr std::size_t most_state_bytes = std::size_t{72} << 20U;
constexpr std::size_t most_bytes_with_twins = std::size_t{36} << 20U;
constexpr std::size_t most_states = 4096;  // each choice goes through them all

using Weights = std::array<double, Merits::Count>;

// In the order of Merits::Reason.
constexpr Weights reason_shares = {4, 3, 12, 2, 2, 1, 3};
// A reason whose states have all been tried often keeps this much of its share.
constexpr double least_of_a_share = 0.1;

// Each page counts for its share among the states that hold it.
std::size_t size_of(const SavedRunPointer& saved) {
  if (!saved) return 0;
  std::size_t size = saved->state.capacity() + std::span(saved->pages).size_bytes();
  for (const auto& page : saved->pages) size += page->size() / std::max(page.use_count(), 1L);
  return size;
}

double weight_of(const Node& node, std::size_t reason) {
  constexpr double after_target = 2;
  const double tries = node.tries + 1.0;
  return node.merits.of[reason] * (node.target_run ? after_target : 1) / (tries * tries);
}

}  // namespace

Tree::Tree(SavedRunPointer start) : kept_{std::make_shared<Node>()}, discoveries_(kept_) {
  root()->state = std::move(start);
  root()->merits.of[Merits::Code] = 1;
}

void Tree::add(const NodePointer& node) {
  const std::size_t most_bytes = root()->twin ? most_bytes_with_twins : most_state_bytes;
  if (bytes_ > most_bytes || kept_.size() >= most_states) drop_least_useful();
  node->last_use = ++uses_;
  node->last_discovery = node->way.from->last_discovery;
  if (node->new_instructions != 0) {
    node->last_discovery = discoveries_.size();
    discoveries_.push_back(node);
  }
  bytes_ += node->state->own_size + node->streaks.size_in_bytes();
  kept_.push_back(node);
}

void Tree::set_twin(Node& node, SavedRunPointer twin, bool differs) {
  if (!node.state) return;
  if (twin) bytes_ += twin->own_size;
  node.twin = std::move(twin);
  node.twin_differs = differs;
}

void Tree::forget_twins() {
  for (const NodePointer& node : std::span(kept_).subspan(1)) set_twin(*node, nullptr, false);
}

NodePointer Tree::choose(Dice& dice) {
  Weights totals{};
  for (const NodePointer& node : kept_) {
    for (std::size_t reason = 0; reason < totals.size(); ++reason)
      totals[reason] += weight_of(*node, reason);
  }
  Weights shares{};
  for (std::size_t reason = 0; reason < shares.size(); ++reason) {
    if (totals[reason] > 0)
      shares[reason] = reason_shares[reason] * std::clamp(totals[reason], least_of_a_share, 1.0);
  }
  const std::size_t reason = dice.weighted(shares);
  double rest = dice.fraction() * totals[reason];
  const auto found = std::ranges::find_if(
      kept_, [&](const NodePointer& node) { return (rest -= weight_of(*node, reason)) < 0; });
  const NodePointer& chosen = found != kept_.end() ? *found : root();

  // The more often a state was tried in vain, the likelier it is that the player is doomed there.
  constexpr std::uint64_t frames_back_for_a_try = 16;
  const std::uint32_t tries = chosen->tries++;
  if (tries == 0 || !dice.one_in(3)) return chosen;
  const std::uint64_t back = dice.from(1, frames_back_for_a_try * tries);
  return last_kept(chosen, chosen->length - std::min(chosen->length, back));
}

NodePointer Tree::last_kept(NodePointer node, std::uint64_t length) {
  while (node->length > length || !node->state) node = NodePointer(node->way.from);
  node->last_use = ++uses_;
  return node;
}

// A climb leaves its footholds where the player is in control.
NodePointer Tree::choose_in_play(Dice& dice) {
  constexpr std::size_t recent = 48;
  const NodePointer& node = kept_[kept_.size() - 1 - dice.below(std::min(kept_.size(), recent))];
  return node->merits.of[Merits::Foothold] != 0 && !dice.one_in(4) ? node : choose(dice);
}

NodePointer Tree::choose_to_probe(Dice& dice) {
  std::vector<double> weights;
  weights.reserve(kept_.size());
  for (const NodePointer& node : kept_)
    weights.push_back(node->is_probed ? 0 : std::sqrt(node->new_instructions));
  // A program may take a while to look at its input, in which it runs nothing new.
  NodePointer chosen = std::ranges::max(weights) > 0 && !dice.one_in(3)
                           ? kept_[dice.weighted(weights)]
                           : choose_in_play(dice);
  chosen->is_probed = true;
  return chosen;
}

NodePointer Tree::choose_to_roam_from(std::uint64_t most_frames, Dice& dice) {
  const auto promise = [&](const NodePointer& node) {
    return node->length <= most_frames && !node->is_roamed ? node->length : 0;
  };
  NodePointer chosen =
      dice.one_in(3) ? *std::ranges::max_element(kept_, {}, promise) : latest_with_code();
  if (promise(chosen) == 0 || dice.one_in(3)) chosen = choose(dice);
  chosen->is_roamed = true;
  return chosen;
}

NodePointer Tree::choose_to_step_from(Dice& dice) {
  constexpr std::size_t most_waiting_spots = 128;
  constexpr std::uint32_t most_rounds = 4;  // of steps from a spot, which differ in their lengths
  std::vector<NodePointer> least_tried;
  std::uint32_t least = most_rounds - 1;
  for (const NodePointer& node : kept_) {
    if (node->merits.of[Merits::Spot] == 0 || node->steps_tried > least) continue;
    if (node->steps_tried < std::exchange(least, node->steps_tried)) least_tried.clear();
    least_tried.push_back(node);
  }
  keeps_up_with_spots_ =
      !least_tried.empty() && (least != 0 || least_tried.size() <= most_waiting_spots);
  if (!keeps_up_with_spots_) return choose_in_play(dice);
  NodePointer chosen =
      dice.one_in(2) ? least_tried.back() : least_tried[dice.below(least_tried.size())];
  ++chosen->steps_tried;
  return chosen;
}

// Each reason ranks its states, and those go that none ranks high for its share. A climb needs the
// footholds that it used last, however often others have tried them.
void Tree::drop_least_useful() {
  constexpr Weights shares_of_memory = {3, 1, 4, 1, 1, 2, 2};
  std::vector<std::pair<double, Node*>> ranks;
  for (const NodePointer& node : std::span(kept_).subspan(1))
    ranks.emplace_back(HUGE_VAL, node.get());
  for (std::size_t reason = 0; reason < Merits::Count; ++reason) {
    std::ranges::sort(ranks, std::greater(), [&](const auto& rank) {
      const Node& node = *rank.second;
      const double weight = weight_of(node, reason);
      return std::pair(reason == Merits::Foothold && weight > 0 ? 1 : weight, node.last_use);
    });
    for (std::size_t n = 0; n < ranks.size() && ranks[n].second->merits.of[reason] > 0; ++n)
      ranks[n].first = std::min(ranks[n].first, static_cast<double>(n) / shares_of_memory[reason]);
  }
  std::ranges::stable_sort(ranks, {}, &std::pair<double, Node*>::first);
  for (const auto& [rank, node] : std::span(ranks).subspan(ranks.size() * 2 / 3)) {
    node->state = node->twin = nullptr;
    node->streaks = {};
  }
  std::erase_if(kept_, [](const NodePointer& node) { return !node->state; });
  bytes_ = 0;
  for (const NodePointer& node : kept_)
    bytes_ += size_of(node->state) + size_of(node->twin) + node->streaks.size_in_bytes();
}

std::vector<Moves> Tree::richest(std::size_t count, std::vector<bool>& counted) const {
  const auto before = [&](std::size_t n) { return discoveries_[n]->way.from->last_discovery; };
  counted.resize(discoveries_.size());
  std::vector<Moves> chosen;
  std::vector<std::uint64_t> sums(discoveries_.size());
  while (chosen.size() < count) {
    for (std::size_t n = 1; n < sums.size(); ++n)
      sums[n] = sums[before(n)] + (counted[n] ? 0 : discoveries_[n]->new_instructions);
    const std::size_t best = std::ranges::max_element(sums) - sums.begin();
    if (sums[best] == 0) break;
    chosen.push_back(discoveries_[best]->way.moves_since());
    for (std::size_t n = best; n != 0; n = before(n)) counted[n] = true;
  }
  return chosen;
}

NodePointer Tree::latest_with_code() const {
  return *std::find_if(discoveries_.rbegin(), discoveries_.rend(),
                       [](const NodePointer& node) { return node->state != nullptr; });
}

}  // namespace latchtrace::hunt
