#include "workflows/hunt/tactics.hpp"

namespace latchtrace::hunt {

namespace {

// Some things happen only to a player who keeps still, or keeps going one way.
constexpr std::uint64_t tries_to_a_steady_one = 8;
constexpr std::uint32_t frames_of_a_steady_move = 8;

// How many frames a burst goes on without anything new.
std::uint64_t choose_patience(Dice& dice) {
  constexpr std::uint64_t frames[] = {24, 64, 160, 512};
  constexpr double weights[] = {45, 40, 13, 2};
  return frames[dice.weighted(weights)];
}

}  // namespace

Explorer::Start Tactics::at_root() {
  const std::lock_guard lock(search_.mutex);
  return Explorer::Start(search_.tree.root());
}

void Tactics::burst() {
  // One that keeps finding something new ends after so many times its patience.
  constexpr std::uint64_t most_patiences = 4;
  std::unique_lock lock(search_.mutex);
  const Explorer::Start start(search_.tree.choose(dice_));
  Manner manner = search_.repertoire.choose_manner(Aim::Look, dice_);
  lock.unlock();
  // However few frames are left, there must be room for some moves.
  constexpr std::uint64_t fewest_moves = 4;
  manner.longest_move = std::min<std::uint64_t>(
      manner.longest_move, (search_.build.most_frames() - start.node->length) / fewest_moves + 1);
  const std::uint64_t patience = choose_patience(dice_);
  std::optional<Controls> steady;
  if (dice_.one_in(tries_to_a_steady_one))
    steady = dice_.one_in(2) ? Controls{} : manner.next_move({}, dice_).held;
  explorer_.attempt(start, {Work::Playing}, [&] {
    while (explorer_.play(steady ? Move{*steady, frames_of_a_steady_move}
                                 : manner.next_move(explorer_.held(), dice_)) &&
           explorer_.frames_since_news() < patience &&
           explorer_.frames() < most_patiences * patience) {
    }
  });
}

void Tactics::roam() {
  constexpr std::uint64_t patience = 1500;
  const std::uint64_t most = search_.build.most_frames();
  std::unique_lock lock(search_.mutex);
  // Once play has been found, the title is left to itself, for its demonstration and its tables.
  const bool leaves_title = ++search_.roams == 2;
  const Explorer::Start start(
      leaves_title ? search_.tree.root()
                   : search_.tree.choose_to_roam_from(most - std::min(most / 2, patience), dice_));
  const Repertoire repertoire = search_.repertoire;
  lock.unlock();
  const bool is_still = leaves_title || dice_.one_in(tries_to_a_steady_one);
  const auto goes_on = [&] { return explorer_.frames_since_new_code() < patience; };
  explorer_.attempt(start, {Work::Roaming}, [&] {
    if (!is_still) return play_while(repertoire, dice_.one_in(4) ? Aim::Look : Aim::Last, goes_on);
    while (explorer_.play({.frames = frames_of_a_steady_move}) && goes_on()) {
    }
  });
}

void Tactics::play_blindly() {
  explorer_.attempt(at_root(), {Work::Blind},
                    [&] { play_while(search_.repertoire, Aim::Look, [] { return true; }); });
}

void Tactics::play_while(const Repertoire& repertoire, Aim aim,
                         const std::function<bool()>& goes_on) {
  constexpr std::uint64_t moves_in_a_manner = 16;
  Manner manner = repertoire.choose_manner(aim, dice_);
  while (explorer_.play(manner.next_move(explorer_.held(), dice_)) && goes_on()) {
    if (dice_.one_in(moves_in_a_manner)) manner = repertoire.choose_manner(aim, dice_);
  }
}

void Tactics::replay(const Moves& moves) {
  explorer_.attempt(at_root(), {Work::Importing}, [&] { explorer_.retrace(moves, UINT32_MAX); });
}

}  // namespace latchtrace::hunt
