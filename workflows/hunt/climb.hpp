#pragma once

// A game keeps most of its code for those who play well, and random input soon loses. A climb plays
// one game for as long a streak of some counter as it can get. It goes on from the top, where the
// streak last grew. If that leads nowhere it looks around at that height, then waits for a new
// level, and at last takes the top back.

#include <deque>
#include <set>

#include "workflows/hunt/explorer.hpp"

namespace latchtrace::hunt {

class Climb {
 public:
  // All must outlive it.
  Climb(Search& search, Explorer& explorer, Dice& dice, const Counters::Choice& choice);

  void try_once();
  [[nodiscard]] bool is_over() const;
  // It has come so far, and not without effort, that its counter seems to be progress.
  [[nodiscard]] bool is_progress() const;
  [[nodiscard]] Work work() const { return is_progress() ? Work::Climbing : Work::Scouting; }
  [[nodiscard]] std::size_t counter() const { return counter_; }

 private:
  struct Ledge {
    NodePointer node;
    unsigned tries = 0;
  };
  struct Patience {
    std::uint64_t for_a_step = 0;  // in frames
    std::uint64_t for_a_move = 0;
  };
  // What has been tried since the top last changed.
  struct Plateau {
    unsigned failures = 0;
    std::uint64_t frames = 0;
    std::set<std::uint64_t> regions;  // that the player has been to
    std::deque<Ledge> ledges;         // a state in each, the next to be tried last
  };

  void try_from_top(Patience patience);
  void try_from_ledge();
  void retreat();
  void go_up(const Manner& manner, Patience patience);
  Manner choose_manner();
  bool has_moved(std::optional<std::uint64_t>& spot);
  bool note_ledge();
  void note_top();
  // Of the try that is under way.
  [[nodiscard]] std::uint64_t frame() const;
  [[nodiscard]] std::uint32_t height() const;

  Search& search_;
  Explorer& explorer_;
  Dice& dice_;
  std::size_t counter_;
  unsigned earlier_climbs_;
  std::uint64_t foot_;  // the length of the way at which it began

  Way top_;
  std::uint32_t top_height_ = 0;
  std::uint32_t frames_a_step_ = 0;
  Plateau plateau_;

  std::uint32_t record_ = 0;   // of the heights
  std::uint32_t rises_ = 0;    // of the record
  std::uint64_t advance_ = 0;  // in frames, from the foot to the record
  bool has_waited_ = false;    // at the record
  unsigned retreats_ = 0;      // of late
  bool has_failed_ = false;
  std::uint64_t frames_in_vain_ = 0;  // since the record
};

}  // namespace latchtrace::hunt
