#include "workflows/hunt/climb.hpp"

#include <cmath>

namespace latchtrace::hunt {

namespace {

constexpr std::uint32_t frames_between_footholds = 48;
constexpr unsigned failures_to_note_ledges = 2;
// It leaves the top only after both.
constexpr unsigned tries_from_the_top = 4;
constexpr std::uint64_t frames_from_the_top = 256;
// A player who no longer moves has mostly died.
constexpr std::uint64_t frames_to_seem_dead = 48;
constexpr std::uint64_t frames_between_levels = 700;

}  // namespace

Climb::Climb(Search& search, Explorer& explorer, Dice& dice, const Counters::Choice& choice)
    : search_(search),
      explorer_(explorer),
      dice_(dice),
      counter_(choice.counter),
      earlier_climbs_(choice.climbs),
      foot_(choice.foot.length()),
      top_(choice.foot) {}

// At first a try waits little longer than a step has taken so far, which keeps up the pace.
void Climb::try_once() {
  constexpr std::uint64_t least_patience = 32;
  const std::uint32_t record = record_;
  const std::uint64_t patience =
      std::min(std::max<std::uint64_t>(std::uint64_t{2} * frames_a_step_, least_patience)
                   << std::min(plateau_.failures, tries_from_the_top - 1),
               frames_between_levels);
  if (plateau_.failures < tries_from_the_top || plateau_.frames < frames_from_the_top) {
    ++plateau_.failures;
    try_from_top({patience, frames_to_seem_dead});
  } else if (!plateau_.ledges.empty()) {
    try_from_ledge();
  } else if (top_height_ == record_ && !std::exchange(has_waited_, true)) {
    try_from_top({frames_between_levels, frames_between_levels});
  } else {
    retreat();
    try_from_top({least_patience, frames_to_seem_dead});
  }
  if (plateau_.failures != 0) plateau_.frames += explorer_.frames() + 1;
  has_failed_ |= record_ == record;
  frames_in_vain_ = record_ == record ? frames_in_vain_ + explorer_.frames() + 1 : 0;
  if (record_ != record && retreats_ != 0) --retreats_;
}

// The more has gone into a climb, the longer it tries at a hard place.
bool Climb::is_over() const {
  constexpr std::uint64_t frames_too_few = 128;
  constexpr std::uint64_t frames_that_show_a_clock = 2500;  // in which no try has failed
  constexpr std::uint64_t least_frames_in_vain = 600;
  constexpr std::uint64_t most_frames_in_vain = 15'000;
  const std::uint64_t allowed = std::min(least_frames_in_vain + 5 * advance_, most_frames_in_vain);
  return top_.length() + frames_too_few > search_.build.most_frames() ||
         (!has_failed_ && advance_ > frames_that_show_a_clock) ||
         2 * frames_in_vain_ > (2 + earlier_climbs_) * allowed;
}

bool Climb::is_progress() const {
  constexpr std::uint32_t least_rises = 12;
  constexpr std::uint64_t least_advance = 800;
  return has_failed_ && rises_ >= least_rises && advance_ >= least_advance;
}

void Climb::try_from_top(Patience patience) {
  std::unique_lock lock(search_.mutex);
  const Explorer::Start start(search_.tree.last_kept(top_.from, top_.length()));
  const Manner manner = choose_manner();
  lock.unlock();
  explorer_.attempt(start, {work()}, [&] {
    if (!explorer_.retrace(top_.moves_since(start.node.get()), frames_between_footholds)) return;
    note_top();
    go_up(manner, patience);
  });
}

// The last few things to collect may lie further off than random input gets with its life.
void Climb::try_from_ledge() {
  constexpr unsigned most_tries = 3;
  Ledge ledge = plateau_.ledges.back();
  plateau_.ledges.pop_back();
  std::unique_lock lock(search_.mutex);
  const Explorer::Start start(search_.tree.last_kept(ledge.node, ledge.node->length));
  const Manner manner = choose_manner();
  lock.unlock();
  const bool is_kept = start.node == ledge.node;
  if (is_kept && ++ledge.tries < most_tries) plateau_.ledges.push_front(ledge);
  explorer_.attempt(start, {work()}, [&] {
    if (is_kept) go_up(manner, {frames_to_seem_dead, frames_to_seem_dead});
  });
}

// A player is often doomed for a while before it shows.
void Climb::retreat() {
  constexpr double least_frames = 32;
  constexpr double growth = 1.5;
  constexpr unsigned most_retreats_counted = 10;
  const double frames = least_frames * std::pow(growth, retreats_) * (1 + dice_.fraction());
  retreats_ = (retreats_ + 1) % most_retreats_counted;
  const std::uint64_t length =
      top_.length() - std::min<std::uint64_t>(top_.length() - foot_, std::llround(frames));
  while (top_.from->length > length) top_ = Way(top_.from->way);
  top_.moves = first_frames_of(top_.moves, length - top_.from->length);
  plateau_ = {};
}

// A streak may break while it is short, as a score is cleared before the game.
void Climb::go_up(const Manner& manner, Patience patience) {
  constexpr std::uint32_t steps_of_a_fall = 4;
  constexpr std::uint64_t frames_of_a_turn = 1000;  // after which other work has its own
  const std::uint64_t began = explorer_.frames();
  std::uint64_t last_step = began;
  std::uint64_t last_move = began;
  std::optional<std::uint64_t> spot;
  for (Move rest{.frames = 0}; explorer_.frames() - last_step < patience.for_a_step &&
                               explorer_.frames() - last_move < patience.for_a_move;) {
    if (rest.frames == 0) rest = manner.next_move(explorer_.held(), dice_);
    // It stops at each count, since the streak may have broken unseen a moment later.
    constexpr std::uint32_t period = Streaks::frames_between_counts;
    const std::uint32_t frames = std::min<std::uint64_t>(rest.frames, period - frame() % period);
    rest.frames -= frames;
    if (!explorer_.play({rest.held, frames}) || height() + steps_of_a_fall <= top_height_) return;
    if (has_moved(spot)) last_move = explorer_.frames();
    if (height() > top_height_) {
      last_step = last_move = explorer_.frames();
      explorer_.keep_foothold(frames_between_footholds);
      note_top();
      plateau_ = {};
      if (last_step - began >= frames_of_a_turn) return;
    } else if (plateau_.failures > failures_to_note_ledges && note_ledge()) {
      last_step = explorer_.frames();
    }
  }
}

// A way up is made of the moves that worked, and has few that pause the game or end it.
Manner Climb::choose_manner() {
  constexpr std::uint64_t frames_of_examples = 1500;
  constexpr std::uint32_t longest_example = 48;
  Manner manner = search_.repertoire.choose_manner(Aim::Last, dice_);
  if (dice_.one_in(2)) return manner;
  const std::uint64_t length = top_.length();
  const Node* first = top_.from.get();
  while (first->way.from && length - first->length < frames_of_examples)
    first = first->way.from.get();
  manner.examples = top_.moves_since(first);
  for (Move& move : manner.examples) move.frames = std::min(move.frames, longest_example);
  return manner;
}

// From `spot`, which it updates. True if nobody knows.
bool Climb::has_moved(std::optional<std::uint64_t>& spot) {
  const std::lock_guard lock(search_.mutex);
  const std::optional<std::uint64_t> here = search_.places.exact_spot(explorer_.values());
  return !here || std::exchange(spot, here) != here;
}

// False if the player has been here at this height. A long way round is worth more only where
// retreating has not helped.
bool Climb::note_ledge() {
  constexpr std::size_t regions_for_a_retreat = 24;
  std::unique_lock lock(search_.mutex);
  const std::optional<std::uint64_t> region = search_.places.wide_region(explorer_.values());
  lock.unlock();
  if (!region || plateau_.regions.size() >= regions_for_a_retreat * (retreats_ + 1) ||
      !plateau_.regions.insert(*region).second)
    return false;
  explorer_.keep_foothold(1);
  plateau_.ledges.push_back({explorer_.way().from});
  return true;
}

void Climb::note_top() {
  top_ = explorer_.way();
  top_height_ = height();
  frames_a_step_ =
      top_height_ == 0 ? 0 : (frame() - explorer_.streaks().of(counter_).began) / top_height_;
  if (top_height_ <= record_) return;
  record_ = top_height_;
  ++rises_;
  advance_ = top_.length() - foot_;
  has_waited_ = false;
}

std::uint64_t Climb::frame() const {
  return search_.build.opening().end + explorer_.way().length();
}

std::uint32_t Climb::height() const { return explorer_.streaks().of(counter_).length(); }

}  // namespace latchtrace::hunt
