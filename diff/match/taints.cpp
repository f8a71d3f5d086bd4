#include "diff/match/taints.hpp"

#include <algorithm>
#include <iterator>

namespace latchtrace::match {

namespace {

// Each keeps the tables under 20 MB. Real commits stay below a tenth of them.
constexpr std::size_t most_suspects = 1U << 17U;
constexpr std::size_t most_unions = 1U << 17U;
constexpr unsigned enough_votes = 32;

bool is_undecided(const Suspect& suspect) {
  return unsigned{suspect.votes_for} + suspect.votes_against < enough_votes;
}

}  // namespace

Taint Taints::add(const Suspect& suspect) {
  if (suspects_.size() == most_suspects) {
    overflowed_ = true;
  } else {
    suspects_.push_back(suspect);
    sets_.push_back({static_cast<SuspectId>(suspects_.size() - 1)});
  }
  return static_cast<Taint>((sets_.size() - 1) << taint_flag_count);
}

Taint Taints::join_sets(std::uint32_t first, std::uint32_t second) {
  const std::uint32_t flags = (first | second) & ((1U << taint_flag_count) - 1);
  const std::uint32_t older = std::min(first, second) >> taint_flag_count;
  const std::uint32_t newer = std::max(first, second) >> taint_flag_count;
  const auto taint_of = [&](std::uint32_t set) {
    return static_cast<Taint>(set << taint_flag_count | flags);
  };
  const std::uint64_t key = std::uint64_t{older} << 32U | newer;
  if (const auto known = unions_.find(key); known != unions_.end()) return taint_of(known->second);

  std::vector<SuspectId> all;
  std::ranges::set_union(sets_[older], sets_[newer], std::back_inserter(all));
  if (all.size() > largest_set) {
    std::stable_partition(all.begin(), all.end(),
                          [&](SuspectId id) { return !suspects_[id].is_pointer(); });
    all.resize(largest_set);
    std::ranges::sort(all);
  }
  std::uint32_t set = all == sets_[newer] ? newer : older;
  if (unions_.size() == most_unions) {
    overflowed_ = true;
    return taint_of(set);
  }
  if (all != sets_[set]) {
    set = sets_.size();
    sets_.push_back(std::move(all));
  }
  return taint_of(unions_[key] = set);
}

void Taints::vote(Taint taint, bool same_thing) {
  for (const SuspectId id : suspects_in(taint)) {
    Suspect& suspect = suspects_[id];
    if (is_undecided(suspect)) ++(same_thing ? suspect.votes_for : suspect.votes_against);
  }
}

bool Taints::needs_votes(Taint taint) const {
  return std::ranges::any_of(suspects_in(taint),
                             [&](SuspectId id) { return is_undecided(suspects_[id]); });
}

bool Taints::has_cause(Taint taint) const {
  return std::ranges::any_of(suspects_in(taint),
                             [&](SuspectId id) { return !suspects_[id].is_pointer(); });
}

bool Taints::is_doubted(Taint taint) const {
  return std::ranges::any_of(suspects_in(taint), [&](SuspectId id) {
    return suspects_[id].votes_against > suspects_[id].votes_for;
  });
}

}  // namespace latchtrace::match
