#include "diff/match/candidates.hpp"

#include <algorithm>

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

void Candidates::add(const Candidate& candidate) {
  if (candidate.order < from_ || has(candidate.taint, Taint::Ignored) || is_ignored(candidate))
    return;
  Key key{place_of(candidate), candidate.taint};
  if (candidates_.size() >= max_candidates && !index_.contains(key)) key.taint = Taint::None;
  const auto [entry, is_new] = index_.try_emplace(key, candidates_.size());
  if (is_new) {
    candidates_.push_back(candidate);
    return;
  }
  // A lone store is entered only when it turns out to matter, so an earlier one may come later.
  Candidate& known = candidates_[entry->second];
  const Candidate before = known;
  if (candidate.order < known.order) known = candidate;
  known.count = before.count + candidate.count;
  known.lasts = before.lasts || candidate.lasts;
  known.probed = before.probed || candidate.probed;
}

}  // namespace latchtrace::match
