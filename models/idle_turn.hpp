#pragma once

#include "models/event_log.hpp"

namespace latchtrace {

// Programs spend most of their time in a short loop that writes nothing and waits for a flag or the
// beam. This finds such a loop in the log, and offers each turn that the CPU has run of it. For as
// long as the turn would read the same, a model logs a Repeat instead of running it again.
class IdleTurn {
 public:
  // As in a Repeat.
  struct ColumnRead {
    bool exists = false;
    std::uint32_t access = 0;
    std::uint32_t target = 0;
  };

  explicit IdleTurn(EventLog& log) : log_(log) {}

  // Where the loop begins, or EventLog::no_address: at its first read of a chip, if it has one.
  [[nodiscard]] Address start() const { return start_; }
  // Takes the loop that has just led back to `pc`, if there is one and the last has fallen idle.
  void look_back(Address pc);
  // Something other than the CPU has had a say in the turn that is under way.
  void spoil() { first_step_ = spoilt; }

  // With the CPU at start(), these two begin a turn. The second first takes the one that has ended,
  // and gives false unless that was short and whole.
  void begin_turn() { first_step_ = log_.steps().size(); }
  bool end_turn(Cycle now) {
    const std::size_t end = log_.steps().size();
    const std::size_t first = std::exchange(first_step_, end);
    return first < end && take(first, now);
  }
  // The turn was no idle one. A loop that has a few such in a row is forgotten.
  void reject();

  // Of the turn that has ended.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  [[nodiscard]] std::span<const Access> accesses() const {
    return log_.accesses_from(steps_.front());
  }
  [[nodiscard]] Registers before(std::size_t step) const {
    return log_.before(first_step_ - steps_.size() + step);
  }
  // These two are as if nothing had waited, in clocks from the turn's start.
  [[nodiscard]] std::uint32_t length() const { return length_; }
  // Gives each access with its time and the TurnWait that would be its own, until `visit` fails.
  template <class Visit>
  bool all_accesses(Visit visit) const {
    const Access* const all = accesses().data();
    const TurnWait* wait = waits_.data();
    std::uint32_t origin = steps_.front().offset;
    TurnWait place;
    for (const Step& step : steps_) {
      for (const unsigned end = place.access + step.access_count; place.access < end;
           ++place.access) {
        if (wait != waits_.data() + wait_count_ && wait->access == place.access)
          origin += wait++->clocks;
        const Access access = all[place.access];
        if (!visit(access, step.offset + access.offset() - origin, place)) return false;
      }
      ++place.step;
    }
    return true;
  }

  // The waits of the turns to come, from turn 1 on, are appended to what this gives.
  Buffer<TurnWait>& begin_repeat();
  // Drops the waits of any later turn, and returns whether there were turns.
  bool end_repeat(std::uint32_t turns, ColumnRead column);

 private:
  static constexpr std::size_t spoilt = ~std::size_t{0};

  bool take(std::size_t first, Cycle now);

  EventLog& log_;
  Address start_ = EventLog::no_address;
  std::size_t first_step_ = spoilt;  // of the turn that is under way
  unsigned rejections_ = 0;
  bool has_repeated_ = false;  // since the last look

  std::span<const Step> steps_;
  std::uint32_t end_ = 0;
  std::uint32_t length_ = 0;
  std::size_t wait_count_ = 0;
  std::array<TurnWait, Repeat::most_accesses> waits_{};
  std::size_t first_wait_ = 0;  // in the frame
};

}  // namespace latchtrace
