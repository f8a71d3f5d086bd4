#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace latchtrace {

using Cycle = std::int64_t;     // an instant, in CPU clocks
using Address = std::uint32_t;  // on the CPU's bus: 16 or 24 bits
using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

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

enum class Cpu : std::uint8_t { Mos6510, M68000 };

// Where each register stands in a row of registers.
namespace mos6510_register {
enum : std::uint8_t { A, X, Y, Sp, Status, Count };  // Status has bit 5 set and bit 4 clear
}
namespace m68000_register {
enum : std::uint8_t { D0 = 0, A0 = 8, Sp = 15, Status = 16, InactiveSp = 17, Count = 18 };
}

}  // namespace latchtrace
