#include "diff/match/origins.hpp"

#include <algorithm>
#include <utility>

namespace latchtrace::align {

namespace {

constexpr std::size_t max_suspects = 1U << 20U;
constexpr std::size_t max_joints = 1U << 16U;
constexpr unsigned max_join_depth = 3;

}  // namespace

Origin Origins::add(Origin parent) {
  // Past the limit all share the last, which then cannot stand for a pointer.
  if (suspects_.size() < max_suspects) {
    suspects_.push_back({.first = is_suspect(parent) ? parent : Origin::None});
  } else {
    suspects_.back().convicted = true;
  }
  return static_cast<Origin>(suspects_.size() - 1);
}

Origin Origins::join_distinct(Origin first, Origin second) {
  if (first > second) std::swap(first, second);
  if (first == Origin::Moved || second == Origin::Ignored) return second;
  if (is_excuse(first) || is_convicted(first)) return first;
  if (is_convicted(second) || contains(second, first) || is_harmless(first)) return second;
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
  return joints_[key] = static_cast<Origin>(suspects_.size() - 1);
}

bool Origins::contains(Origin whole, Origin part) const {
  const Suspect& suspect = at(whole);
  return whole == part ||
         (suspect.depth != 0 && (contains(suspect.first, part) || contains(suspect.second, part)));
}

void Origins::vote(Origin origin, bool same_thing) {
  if (!needs_votes(origin)) return;
  Suspect& suspect = at(origin);
  ++(same_thing ? suspect.votes_for : suspect.votes_against);
  if (suspect.depth == 0) return;
  vote(suspect.first, same_thing);
  vote(suspect.second, same_thing);
}

void Origins::convict(Origin origin) {
  if (!is_suspect(origin) || std::exchange(at(origin).convicted, true)) return;
  // An index that chose it, and is known to be no pointer, shares the blame.
  if (at(origin).depth == 0 && is_doubted(at(origin).first)) convict(at(origin).first);
}

void Origins::pardon(Origin origin) {
  if (!is_suspect(origin)) return;
  Suspect& suspect = at(origin);
  suspect.pardoned = true;
  if (suspect.depth == 0) return;
  pardon(suspect.first);
  pardon(suspect.second);
}

bool Origins::is_convicted(Origin origin) const {
  return at(origin).convicted && !at(origin).pardoned;
}

bool Origins::is_doubted(Origin origin) const {
  return is_convicted(origin) || at(origin).votes_against > at(origin).votes_for;
}

bool Origins::is_harmless(Origin origin) const {
  const Suspect& suspect = at(origin);
  if (!is_suspect(origin) || suspect.pardoned) return origin != Origin::None;
  if (suspect.convicted) return false;
  if (suspect.depth != 0) return is_harmless(suspect.first) && is_harmless(suspect.second);
  return suspect.votes_for > suspect.votes_against;
}

std::vector<Origin> Origins::ancestry(Origin origin) const {
  constexpr std::size_t limit = 64;
  std::vector<Origin> found;
  if (is_suspect(origin)) found.push_back(origin);
  for (std::size_t index = 0; index < found.size() && found.size() < limit; ++index) {
    const Suspect& suspect = at(found[index]);
    for (const Origin older : {suspect.first, suspect.second}) {
      if (is_suspect(older)) found.push_back(older);
    }
  }
  return found;
}

}  // namespace latchtrace::align
