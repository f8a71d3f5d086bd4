#include "workflows/hunt/climber.hpp"

namespace latchtrace::hunt {

void Climber::go_on() {
  if (!climb_ && !begin_climb()) return compare_with_keeping_still();
  climb_->try_once();
  if (!climb_->is_over()) return;
  const std::lock_guard lock(search_.mutex);
  search_.counters.note_climb(climb_->counter(), climb_->is_progress());
  climb_.reset();
  next_climb_ = comparisons_ + comparisons_between_climbs;
}

bool Climber::begin_climb() {
  if (comparisons_ < next_climb_) return false;
  const std::lock_guard lock(search_.mutex);
  if (const auto choice = search_.counters.take())
    climb_.emplace(search_, explorer_, dice_, *choice);
  return climb_.has_value();
}

// The states that were kept for their code may nearly all lie in a demonstration. So this walks on
// by itself, from the start or from any state, and is as often in a real game as random input is.
void Climber::compare_with_keeping_still() {
  constexpr std::uint32_t frames = 96;
  constexpr unsigned comparisons_of_a_walk = 10;
  std::unique_lock lock(search_.mutex);
  Tree& tree = search_.tree;
  const unsigned number = comparisons_++;
  if (number % comparisons_of_a_walk == 0)
    walk_ = number / comparisons_of_a_walk % 2 == 0 ? tree.root() : tree.choose(dice_);
  const Explorer::Start start(tree.last_kept(walk_, walk_->length));
  const std::array manners{search_.repertoire.choose_manner(Aim::Last, dice_),
                           search_.repertoire.choose_manner(Aim::Last, dice_)};
  lock.unlock();
  const auto play_to = [&](std::uint64_t end, const Manner& manner) {
    while (explorer_.frames() < end) {
      Move move = manner.next_move(explorer_.held(), dice_);
      move.frames = std::min<std::uint64_t>(move.frames, end - explorer_.frames());
      if (!explorer_.play(move)) return false;
    }
    return true;
  };
  explorer_.attempt(start, {Work::Scouting}, [&] { explorer_.play({.frames = frames}); });
  const Streaks still = explorer_.streaks();
  explorer_.attempt(start, {Work::Scouting}, [&] {
    if (!play_to(frames / 2, manners[0]) || !play_to(frames, manners[1])) return;
    lock.lock();
    search_.counters.compare(start.streaks, still, explorer_.streaks(), explorer_.way());
    lock.unlock();
    explorer_.keep_foothold(1);
    walk_ = explorer_.way().from;
  });
}

}  // namespace latchtrace::hunt
