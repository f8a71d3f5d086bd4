#include "workflows/hunt/suspects.hpp"

namespace latchtrace::hunt {

namespace {

constexpr std::size_t most_waiting = 64;
// Of the strongest kind.
constexpr std::uint64_t checks_on_credit = 2;

}  // namespace

void Suspects::add(Suspicion suspicion, Way suspect) {
  std::deque<Way>& waiting = queues_[static_cast<std::size_t>(suspicion)].waiting;
  if (waiting.size() == most_waiting) waiting.pop_front();
  waiting.push_back(std::move(suspect));
}

// Each kind gets half the turns of the one before it, so that one which is always wrong in this
// program cannot starve the rest.
std::optional<Way> Suspects::take(bool may_take_time) {
  Queue* chosen = nullptr;
  std::uint64_t soonest = UINT64_MAX;
  for (std::size_t rank = 0; rank < queues_.size(); ++rank) {
    Queue& queue = queues_[rank];
    const bool on_credit =
        rank == static_cast<std::size_t>(Suspicion::Strong) && queue.taken < checks_on_credit;
    const std::uint64_t turn = (queue.taken + 1) << rank;
    if (queue.waiting.empty() || !(may_take_time || on_credit) || turn >= soonest) continue;
    chosen = &queue;
    soonest = turn;
  }
  if (chosen == nullptr) return std::nullopt;
  ++chosen->taken;
  Way suspect = std::move(chosen->waiting.back());
  chosen->waiting.pop_back();
  return suspect;
}

}  // namespace latchtrace::hunt
