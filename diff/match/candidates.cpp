#include "diff/match/candidates.hpp"

namespace latchtrace::match {

namespace {

// Beyond this, the candidates at a place are no longer kept apart by taint.
constexpr std::size_t max_candidates = 1U << 17U;

}  // namespace

std::uint64_t place_of(const Candidate& candidate) {
  return std::uint64_t{candidate.at.a.pc()} << 32U | std::uint64_t{candidate.at.b.pc()} << 8U |
         static_cast<std::uint64_t>(candidate.kind);
}

bool Candidates::is_ignored(const Candidate& candidate) const {
  return std::ranges::any_of(both_sides, [&](Side side) {
    const Address pc = candidate.at[side].pc();
    const Datum& datum = candidate.data[side];
    return (candidate.at[side] && code_[side]->is_ignored({pc, pc})) ||
           (datum && code_[side]->is_ignored({datum.address, datum.address + datum.size - 1}));
  });
}

bool Candidates::add(const Candidate& candidate) {
  if (candidate.order < from_ || is_ignored(candidate)) return false;
  Key key{place_of(candidate), candidate.taint};
  if (candidates_.size() >= max_candidates && !index_.contains(key)) key.taint = Taint::None;
  const auto [entry, is_new] = index_.try_emplace(key, candidates_.size());
  if (is_new) {
    candidates_.push_back(candidate);
    return true;
  }
  // A store is entered only when it is read, so an earlier one may come later.
  Candidate& known = candidates_[entry->second];
  const std::uint64_t count = known.count + candidate.count;
  const Stands stands = std::min(known.stands, candidate.stands);
  if (candidate.order < known.order) known = candidate;
  known.count = count;
  known.stands = stands;
  return true;
}

std::vector<Taint> Candidates::strike_if(const std::function<bool(const Candidate&)>& is_void) {
  std::vector<Taint> taints;
  std::vector<Candidate> kept;
  for (const Candidate& candidate : candidates_) {
    if (is_void(candidate)) {
      taints.push_back(candidate.taint);
    } else {
      kept.push_back(candidate);
    }
  }
  if (taints.empty()) return taints;
  candidates_.clear();
  index_.clear();
  for (const Candidate& candidate : kept) add(candidate);
  return taints;
}

}  // namespace latchtrace::match
