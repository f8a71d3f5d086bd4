#include "diff/match/taints.hpp"

#include <algorithm>
#include <utility>

namespace latchtrace::match {

namespace {

constexpr std::size_t max_suspects = 1U << 20U;
constexpr std::size_t max_joints = 1U << 16U;
constexpr unsigned max_join_depth = 3;

}  // namespace

Taint Taints::add(Taint parent) {
  // Past the limit all share the last, which then cannot stand for a pointer.
  if (suspects_.size() < max_suspects) {
    suspects_.push_back({.first = is_suspect(parent) ? parent : Taint::None});
  } else {
    suspects_.back().confirmed = true;
  }
  return static_cast<Taint>(suspects_.size() - 1);
}

Taint Taints::join_distinct(Taint first, Taint second) {
  if (first > second) std::swap(first, second);
  if (first == Taint::Moved || second == Taint::Ignored) return second;
  if (is_excuse(first) || is_confirmed(first)) return first;
  if (is_confirmed(second) || contains(second, first) || is_harmless(first)) return second;
  if (is_harmless(second)) return first;

  const unsigned depth = std::max(at(first).depth, at(second).depth) + 1;
  const std::uint64_t key =
      static_cast<std::uint64_t>(first) << 32U | static_cast<std::uint64_t>(second);
  if (const auto known = joints_.find(key); known != joints_.end()) return known->second;
  if (depth > max_join_depth || joints_.size() == max_joints || suspects_.size() == max_suspects) {
    return first;
  }
  suspects_.push_back(
      {.first = first, .second = second, .depth = static_cast<std::uint8_t>(depth)});
  return joints_[key] = static_cast<Taint>(suspects_.size() - 1);
}

bool Taints::contains(Taint whole, Taint part) const {
  const Suspect& suspect = at(whole);
  return whole == part ||
         (suspect.depth != 0 && (contains(suspect.first, part) || contains(suspect.second, part)));
}

void Taints::vote(Taint taint, bool same_thing) {
  if (!needs_votes(taint)) return;
  Suspect& suspect = at(taint);
  ++(same_thing ? suspect.votes_for : suspect.votes_against);
  if (suspect.depth == 0) return;
  vote(suspect.first, same_thing);
  vote(suspect.second, same_thing);
}

void Taints::confirm(Taint taint) {
  if (!is_suspect(taint) || std::exchange(at(taint).confirmed, true)) return;
  // An index that chose it, and is known to be no pointer, shares the blame.
  if (at(taint).depth == 0 && is_doubted(at(taint).first)) confirm(at(taint).first);
}

void Taints::dismiss(Taint taint) {
  if (!is_suspect(taint)) return;
  Suspect& suspect = at(taint);
  suspect.dismissed = true;
  if (suspect.depth == 0) return;
  dismiss(suspect.first);
  dismiss(suspect.second);
}

bool Taints::is_confirmed(Taint taint) const { return at(taint).confirmed && !at(taint).dismissed; }

bool Taints::is_doubted(Taint taint) const {
  return is_confirmed(taint) || at(taint).votes_against > at(taint).votes_for;
}

bool Taints::is_harmless(Taint taint) const {
  const Suspect& suspect = at(taint);
  if (!is_suspect(taint) || suspect.dismissed) return taint != Taint::None;
  if (suspect.confirmed) return false;
  if (suspect.depth != 0) return is_harmless(suspect.first) && is_harmless(suspect.second);
  return suspect.votes_for > suspect.votes_against;
}

std::vector<Taint> Taints::ancestry(Taint taint) const {
  constexpr std::size_t limit = 64;
  std::vector<Taint> found;
  if (is_suspect(taint)) found.push_back(taint);
  for (std::size_t index = 0; index < found.size() && found.size() < limit; ++index) {
    const Suspect& suspect = at(found[index]);
    for (const Taint older : {suspect.first, suspect.second}) {
      if (is_suspect(older)) found.push_back(older);
    }
  }
  return found;
}

}  // namespace latchtrace::match
