#include "models/a500/denise/span_cache.hpp"

#include <utility>

namespace latchtrace::a500 {

// A short span costs less to paint than to keep, and a Copper can make dozens of them in a line.
bool SpanCache::recalls(std::size_t row, PaintSpan span, const ColourRules& rules,
                        const PixelLine& pixels, std::uint16_t& held) {
  if (span.end - span.from < BitRow::block_width) return false;
  std::vector<Entry>& entries = rows_[row].entries;
  if (next_ >= entries.size()) entries.resize(next_ + 1);
  Entry& entry = entries[next_++];
  const bool is_border = span.border_end == span.end;
  const bool same_start = span.from < span.border_end || entry.held_before == held;
  if (next_ <= rows_[row].valid && entry.span == span && entry.rules == rules && same_start &&
      (is_border || entry.pixels.shows_same(pixels))) {
    held = entry.held_after;
    return true;
  }
  entry.span = span;
  entry.rules = rules;
  entry.held_before = held;
  if (!is_border) entry.pixels.copy_shown(pixels);
  being_painted_ = &entry;
  return false;
}

void SpanCache::note_held(std::uint16_t held) {
  if (being_painted_ != nullptr) std::exchange(being_painted_, nullptr)->held_after = held;
}

}  // namespace latchtrace::a500
