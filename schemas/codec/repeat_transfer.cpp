#include "schemas/codec/repeat_transfer.hpp"

#include <cstring>

#include "base/files.hpp"

namespace latchtrace::codec {

namespace {

// Past either, the patterns are forgotten. A game has a few hundred.
constexpr std::size_t most_patterns = 4096;
constexpr std::size_t most_waits = 1U << 16U;

template <class Columns>
void transfer_pattern(Columns& columns, Repeat& repeat, std::vector<TurnWait>& waits) {
  constexpr Column column = Column::Waits;
  columns.byte(column, repeat.step_count);
  columns.number(column, repeat.turns);
  columns.byte(column, repeat.counts_columns);
  if (repeat.counts_columns) {
    columns.byte(column, repeat.column_access);
    columns.byte(column, repeat.column_register);
  }
  columns.number(column, repeat.wait_count);
  if (repeat.wait_count > most_waits) malformed("a repeat has too many waits");
  waits.resize(repeat.first_wait + repeat.wait_count);
  std::uint16_t turn = 0;
  for (TurnWait& wait : std::span(waits).subspan(repeat.first_wait)) {
    columns.near(column, wait.turn, turn);
    columns.byte(column, wait.step);
    columns.byte(column, wait.access);
    columns.number(column, wait.clocks);
    columns.byte(column, wait.is_stall);
    turn = wait.turn;
  }
}

std::uint64_t outline_of(const Repeat& repeat) {
  const std::uint64_t column =
      repeat.counts_columns ? 1U << 16U | repeat.column_access << 8U | repeat.column_register : 0;
  return column << 40U | std::uint64_t{repeat.step_count} << 32U | repeat.turns;
}

ByteView bytes_in(std::span<const TurnWait> waits) {
  static_assert(std::has_unique_object_representations_v<TurnWait>);
  return {reinterpret_cast<const std::uint8_t*>(waits.data()), waits.size_bytes()};
}

}  // namespace

void RepeatPatterns::forget() {
  repeats_.clear();
  waits_.clear();
  numbers_.clear();
}

void RepeatPatterns::make_room() {
  if (repeats_.size() >= most_patterns || waits_.size() >= most_waits) forget();
}

RepeatPatterns::Pattern RepeatPatterns::at(std::size_t number) const {
  const Repeat& repeat = repeats_[number];
  return {repeat, std::span(waits_).subspan(repeat.first_wait, repeat.wait_count)};
}

void RepeatPatterns::write(ColumnWriter& columns, const Pattern& pattern) {
  make_room();
  const std::uint64_t outline = outline_of(pattern.repeat);
  const auto [entry, is_new] = numbers_.try_emplace(hash_of(bytes_in(pattern.waits)) + outline);
  if (!is_new) {
    const Pattern known = at(entry->second);
    if (outline_of(known.repeat) == outline &&
        std::ranges::equal(bytes_in(known.waits), bytes_in(pattern.waits))) {
      return columns.number(Column::Turns, entry->second + 1);
    }
  }
  entry->second = repeats_.size();
  columns.number(Column::Turns, 0);
  Repeat& repeat = repeats_.emplace_back(pattern.repeat);
  repeat.first_wait = waits_.size();
  repeat.wait_count = pattern.waits.size();
  waits_.insert(waits_.end(), pattern.waits.begin(), pattern.waits.end());
  transfer_pattern(columns, repeat, waits_);
}

RepeatPatterns::Pattern RepeatPatterns::read(ColumnReader& columns) {
  make_room();
  std::size_t number = 0;
  columns.number(Column::Turns, number);
  if (number > repeats_.size()) malformed("a repeat names no pattern");
  if (number != 0) return at(number - 1);
  Repeat& repeat = repeats_.emplace_back();
  repeat.first_wait = waits_.size();
  transfer_pattern(columns, repeat, waits_);
  return at(repeats_.size() - 1);
}

}  // namespace latchtrace::codec
