#pragma once

#include <deque>

#include "diff/match/display_log.hpp"

namespace latchtrace::match {

// Keeps both runs' shadow memory, and judges the stores to it.
class Stores {
 public:
  struct Pair {
    Both<Datum> data;
    Both<Moment> at;
    Taint taint = Taint::None;  // of the values
    bool is_quiet = false;  // no finding in itself, such as a push, which may only save a register
  };
  struct Lone {
    Side side;
    Datum datum;
    Both<Moment> at;
    Taint taint;
    Taint reason;  // why the other run does not make it; None if its build lacks the code
    bool is_quiet = false;
  };

  Stores(Alignment& alignment, DisplayLog& display) : alignment_(alignment), display_(display) {}

  // Whether the last stores to these places corresponded too.
  [[nodiscard]] bool is_routine(const Both<Datum>& data) {
    if (data.a.chip || data.b.chip) return data.a.address == data.b.address;
    const MemoryCell& cell = alignment_.runs.a.memory[data.a.address];
    return cell.store == MemoryCell::Store::Paired && cell.partner == data.b.address;
  }
  void add_routine(const Pair& store);
  // `place` is why the addresses differ.
  void add_unusual(Pair store, Taint place);
  void add(const Lone& store);

  // Code that both builds have reads this byte.
  void note_read(Side side, Address address);
  // Two stores that were paired put their value in different variables. Returns the taint.
  Taint report_misplaced(Side side, Address address);

  // Judges the lone stores that no store of the other run has matched since before `frames`.
  void expire(Both<std::uint64_t> frames);

  // Whether anything that is excused has reached a chip register.
  [[nodiscard]] bool chips_are_tainted() const { return chips_are_tainted_; }

 private:
  void write_pair(const Pair& store, MemoryCell::Store kind);
  void judge_chip_pointer(const Pair& store);
  void report_pair(const Pair& store);
  void add_to_chip(const Lone& store);
  void add_to_memory(const Lone& store);
  bool match(const Lone& store, unsigned index);
  [[nodiscard]] std::optional<Address> waiting_match(const Lone& store, unsigned index) const;
  [[nodiscard]] bool changes_chip(const Lone& store) const;

  Alignment& alignment_;
  DisplayLog& display_;
  // Restructured code makes the same stores in another order, or from unpaired instructions.
  Both<std::deque<Lone>> waiting_bytes_;
  Both<std::deque<Lone>> waiting_chips_;
  bool chips_are_tainted_ = false;
};

}  // namespace latchtrace::match
