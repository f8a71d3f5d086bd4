#pragma once

// The two runs of a comparison.

#include <cstdint>

namespace latchtrace {

enum class Side : std::uint8_t { A, B };

constexpr Side other(Side side) { return side == Side::A ? Side::B : Side::A; }

// One of a thing for each run.
template <class T>
struct Both {
  T a;
  T b;

  constexpr T& operator[](Side side) { return side == Side::A ? a : b; }
  constexpr const T& operator[](Side side) const { return side == Side::A ? a : b; }
  bool operator==(const Both&) const = default;
};

inline constexpr Side both_sides[] = {Side::A, Side::B};

}  // namespace latchtrace
