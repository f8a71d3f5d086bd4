#pragma once

#include <bit>

#include "diff/match/cursor.hpp"

namespace latchtrace::match {

// Why each register and flag differs between the runs, where it does.
struct Labels {
  Both<std::array<Taint, m68000_register::Count>> registers{};
  Taint carry = Taint::None;
  Taint other_flags = Taint::None;
  Taint mode = Taint::None;  // of arithmetic

  void set_flags(std::uint8_t flags, Taint taint) {
    if ((flags & (isa::Carry | isa::Extend)) != 0) carry = taint;
    if ((flags & (isa::Zero | isa::Negative | isa::Overflow)) != 0) other_flags = taint;
  }
  void fill(Taint taint) {
    registers.a.fill(taint);
    registers.b.fill(taint);
    carry = other_flags = mode = taint;
  }
};

inline void label_registers(std::span<Taint> labels, std::uint32_t registers, Taint taint) {
  for (; registers != 0; registers &= registers - 1) labels[std::countr_zero(registers)] = taint;
}

// The last instructions that the walk passed.
class RecentRows {
 public:
  struct Row {
    Both<Moment> at;
    Both<const Site*> sites{};  // null on one side for an instruction that ran alone
    Taint taint = Taint::None;  // of its result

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
  RecentRows recent;
  // Of the code that each run has executed alone since the last pair, and its depth of calls.
  Both<Taint> own_code{};
  Both<int> own_depth{};

  [[nodiscard]] Both<Moment> moments() const { return {at.a.moment(), at.b.moment()}; }

  // Running alone labels every result, whether or not it differs.
  void forget_equal_registers() {
    if (!at.a.at_work() || !at.b.at_work()) return;
    for (std::size_t number = 0; number < at.a.before().size(); ++number) {
      if (at.a.before()[number] != at.b.before()[number]) continue;
      labels.registers.a[number] = labels.registers.b[number] = Taint::None;
    }
  }
};

}  // namespace latchtrace::match
