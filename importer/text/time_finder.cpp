// Finds the columns of a text log that fit its instructions' durations.

#include <algorithm>

#include "importer/listing/evidence.hpp"
#include "importer/text/text_sample.hpp"

namespace latchtrace::logs {

namespace {

ClockReading reading_of(const TextSample& log, const Numbers& numbers) {
  std::vector<Duration> durations;
  for (std::size_t i = 0; i < log.seen.size(); ++i) {
    durations.push_back(duration_of(log.cpu.id, log.seen[i], log.instructions[i]));
  }
  return read_clock(log.machine, numbers, durations);
}

}  // namespace

// Two columns are the beam if together they make a clock.
void find_beam(TextSample& log) {
  const auto candidates = log.numeric_columns();
  for (const auto& [line, lines] : candidates) {
    const auto [top, bottom] = std::ranges::minmax(lines);
    if (bottom >= log.machine.lines || (top == bottom && log.id_of(line) != FieldId::Line))
      continue;
    for (const auto& [column, places] : candidates) {
      const auto [left, right] = std::ranges::minmax(places);
      const Cycle first =
          right == log.machine.columns && left > 0 && !log.machine.lines_alternate ? 1 : 0;
      if (right - first >= log.machine.columns + (log.machine.lines_alternate ? 1 : 0)) continue;
      if (top == bottom && log.id_of(column) != FieldId::Column) continue;
      Numbers times;
      bool goes_on = true;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        times.push_back((lines[i] * log.machine.columns + places[i] - first) *
                        log.machine.clocks_per_column);
        goes_on = goes_on && (i == 0 || ticks_between(log.machine, {}, times[i - 1], times[i]) > 0);
      }
      if (!goes_on || log.are_one(line, column)) continue;
      const ClockReading reading = reading_of(log, times);
      const bool fits =
          reading.is_convincing() && reading.kind <= ClockKind::End && reading.ticks == reading.per;
      if (!fits && (top != bottom || lines.size() >= telling_records)) continue;
      log.layout.line = line;
      log.layout.column = column;
      log.layout.first_column = first;
      log.used.insert(log.used.end(), {line, column});
      return;
    }
  }
}

void find_clock(TextSample& log) {
  int best = 0;
  for (const auto& [column, numbers] : log.numeric_columns()) {
    const ClockReading reading = reading_of(log, numbers);
    const bool is_counter = reading.kind <= ClockKind::End;
    const bool goes_back = std::ranges::adjacent_find(numbers, [&](Cycle from, Cycle to) {
                             return ticks_between(log.machine, reading, from, to) < 0;
                           }) != numbers.end();
    const bool is_named = log.id_of(column) == FieldId::Cycle;
    // A counter that begins again in each line says too little.
    if (is_counter && goes_back && (!is_named || reading.is_possible())) continue;
    const bool fits = reading.is_convincing() && (is_named || is_counter || log.steps_fit);
    if (!fits && !is_named) continue;
    // A counter counts interrupts too, so it is better than lengths.
    const int merit = 1 + (fits ? 4 : 0) + (fits && is_counter ? 2 : 0) + (is_named ? 1 : 0);
    const auto rank = static_cast<int>(merit * (sampled_records + 1) + reading.usual);
    // A line about an interrupt has no code, so a column is best counted from the nearer end.
    const bool is_nearer = log.layout.clock && column.index < log.layout.clock->index;
    if (rank < best || (rank == best && !is_nearer)) continue;
    best = rank;
    log.layout.clock = column;
  }
}

}  // namespace latchtrace::logs
