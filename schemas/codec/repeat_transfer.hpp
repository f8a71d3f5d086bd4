#pragma once

// A loop that waits for the beam leaves a Repeat in every line, but few of them differ. So each is
// stored once in a chunk, as a pattern, and then named by its number.

#include <unordered_map>

#include "schemas/codec/columns.hpp"
#include "schemas/frame.hpp"

namespace latchtrace::codec {

class RepeatPatterns {
 public:
  // Of `repeat`, the place in the frame means nothing.
  struct Pattern {
    Repeat repeat;
    std::span<const TurnWait> waits;
  };

  void forget();
  void write(ColumnWriter& columns, const Pattern& pattern);
  // Lasts until the next call.
  Pattern read(ColumnReader& columns);

 private:
  [[nodiscard]] Pattern at(std::size_t number) const;
  void make_room();

  std::vector<Repeat> repeats_;
  std::vector<TurnWait> waits_;
  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;  // by hash; only a writer has them
};

}  // namespace latchtrace::codec
