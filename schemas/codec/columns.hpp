#pragma once

// What prediction got wrong is sorted into columns of like bytes, which zstd packs well.
// ColumnWriter and ColumnReader have the same calls, so that one function states a layout for both.

#include <array>
#include <limits>
#include <utility>

#include "base/basics.hpp"

namespace latchtrace::codec {

enum class Column : std::uint8_t {
  Frames,
  TurnRuns,  // steps between turns, which are steps whose shape was not the predicted one
  Turns,
  Shapes,
  Constants,
  Literals,   // bytes of memory seen for the first time
  ValueRuns,  // predictions between wrong values
  ByteValues,
  WideValues,
  WaitRuns,  // steps between wrong timings
  Waits,
  FirstTableField,  // then one column for each word of each of a frame's tables
};
inline constexpr std::size_t column_count = static_cast<std::size_t>(Column::FirstTableField) + 38;

constexpr std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63U);
}
constexpr std::int64_t unzigzag(std::uint64_t code) {
  return static_cast<std::int64_t>((code >> 1U) ^ (0 - (code & 1U)));
}

// Throws the Error for bytes that pass their checksum, yet that no writer makes.
[[noreturn]] void malformed(const char* what);

[[gnu::always_inline]] inline void append_varint(Bytes& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes.push_back(value | 0x80U);
  bytes.push_back(value);
}

std::uint64_t take_long_varint(ByteView& bytes);

inline std::uint64_t take_varint(ByteView& bytes) {
  if (bytes.empty() || bytes.front() >= 0x80) return take_long_varint(bytes);
  return std::exchange(bytes, bytes.subspan(1)).front();
}

class ColumnWriter {
 public:
  static constexpr bool reads = false;

  template <class T>
  void byte(Column column, const T& value) {
    at(column).push_back(static_cast<std::uint8_t>(value));
  }
  template <class T>
  void number(Column column, const T& value) {
    append_varint(at(column), static_cast<std::uint64_t>(value));
  }
  // `value`, as its difference from `guess`, wrapping at the size of T.
  template <class T>
  void near(Column column, const T& value, T guess) {
    using Unsigned = std::make_unsigned_t<T>;
    const Unsigned difference = static_cast<Unsigned>(value) - static_cast<Unsigned>(guess);
    number(column, zigzag(static_cast<std::make_signed_t<T>>(difference)));
  }

  // The columns' sizes as one part, then each column; the writer is left empty.
  std::vector<Bytes> take_parts();

 private:
  Bytes& at(Column column) { return columns_[static_cast<std::size_t>(column)]; }

  std::array<Bytes, column_count> columns_;
};

class ColumnReader {
 public:
  static constexpr bool reads = true;

  // `parts` is what take_parts() gave, joined. It must outlive the reader.
  explicit ColumnReader(ByteView parts);

  template <class T>
  void byte(Column column, T& value) {
    ByteView& rest = at(column);
    if (rest.empty()) malformed("a column ends early");
    value = static_cast<T>(rest.front());
    rest = rest.subspan(1);
  }
  template <class T>
  void number(Column column, T& value) {
    value = static_cast<T>(take_varint(at(column)));
  }
  template <class T>
  void near(Column column, T& value, T guess) {
    using Unsigned = std::make_unsigned_t<T>;
    const auto difference = static_cast<Unsigned>(unzigzag(take_varint(at(column))));
    value = static_cast<T>(static_cast<Unsigned>(guess) + difference);
  }

  // How many predictions hold before the next one fails. After the last failure, all do.
  std::uint64_t run(Column column) {
    return at(column).empty() ? std::numeric_limits<std::uint64_t>::max() : take_varint(at(column));
  }

 private:
  ByteView& at(Column column) { return columns_[static_cast<std::size_t>(column)]; }

  std::array<ByteView, column_count> columns_;
};

}  // namespace latchtrace::codec
