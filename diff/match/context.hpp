#pragma once

#include "diff/match/cursor.hpp"

namespace latchtrace::align {

// Why each register and flag differs between the runs, where it does.
struct Labels {
  Both<std::array<Origin, m68000_register::Count>> registers{};
  Origin carry = Origin::None;
  Origin other_flags = Origin::None;

  void set_flags(std::uint8_t flags, Origin origin) {
    if ((flags & (isa::Carry | isa::Extend)) != 0) carry = origin;
    if ((flags & (isa::Zero | isa::Negative | isa::Overflow)) != 0) other_flags = origin;
  }
  void fill(Origin origin) {
    registers.a.fill(origin);
    registers.b.fill(origin);
    carry = other_flags = origin;
  }
};

// The last instructions that the walk passed.
class History {
 public:
  struct Row {
    Both<Moment> at;
    Both<const Site*> sites{};     // null on one side for an instruction that ran alone
    Origin origin = Origin::None;  // of its result

    [[nodiscard]] bool is_pair() const { return sites.a != nullptr && sites.b != nullptr; }
  };

  void add(const Row& row) { rows_[count_++ % capacity] = row; }
  [[nodiscard]] std::size_t size() const { return std::min<std::uint64_t>(count_, capacity); }
  [[nodiscard]] const Row& back(std::size_t age) const {
    return rows_[(count_ - 1 - age) % capacity];
  }
  // The newest row that `matches`, or null.
  template <class Predicate>
  [[nodiscard]] const Row* find(Predicate matches) const {
    for (std::size_t age = 0; age < size(); ++age) {
      if (matches(back(age))) return &back(age);
    }
    return nullptr;
  }
  [[nodiscard]] const Row* last_of(Side side) const {
    return find([&](const Row& row) { return row.sites[side] != nullptr; });
  }

 private:
  static constexpr std::size_t capacity = 64;

  std::array<Row, capacity> rows_;
  std::uint64_t count_ = 0;
};

// The main programs of both runs, or two corresponding entries into a handler.
struct Context {
  Both<Cursor> at;
  bool is_handler = false;
  Labels labels;
  History history;

  [[nodiscard]] Both<Moment> moments() const { return {at.a.moment(), at.b.moment()}; }

  // Running alone labels every result, whether or not it differs.
  void forget_equal_registers() {
    if (!at.a.at_work() || !at.b.at_work()) return;
    for (std::size_t number = 0; number < at.a.before().size(); ++number) {
      if (at.a.before()[number] != at.b.before()[number]) continue;
      labels.registers.a[number] = labels.registers.b[number] = Origin::None;
    }
  }
};

}  // namespace latchtrace::align
