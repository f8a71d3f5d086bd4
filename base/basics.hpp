#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace latchtrace {

using Cycle = std::int64_t;     // an instant, in CPU clocks
using Address = std::uint32_t;  // on the CPU's bus: 16 or 24 bits
using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

// The low `bits` of a value, as a signed number.
constexpr std::int64_t sign_extended(std::uint32_t value, unsigned bits) {
  return static_cast<std::int32_t>(value << (32 - bits)) >> (32 - bits);
}

// Both ends are included.
struct AddressRange {
  Address first = 0;
  Address last = 0;

  [[nodiscard]] constexpr bool contains(Address at) const { return at >= first && at <= last; }
  [[nodiscard]] constexpr bool overlaps(AddressRange other) const {
    return first <= other.last && other.first <= last;
  }
  [[nodiscard]] constexpr std::uint32_t size() const { return last - first + 1; }
  bool operator==(const AddressRange&) const = default;
};

}  // namespace latchtrace
