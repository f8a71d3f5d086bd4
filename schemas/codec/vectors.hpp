#pragma once

// Vectors of 16 bytes, which every processor has, and of 32, which are chosen at run time.

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace latchtrace::codec {

// A function marked LATCHTRACE_WIDE_VECTORS may be called only if has_wide_vectors().
#ifdef __x86_64__
#define LATCHTRACE_WIDE_VECTORS [[gnu::target("avx2,bmi2")]]
inline bool has_wide_vectors() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#else
#define LATCHTRACE_WIDE_VECTORS
inline bool has_wide_vectors() { return false; }
#endif

using TwoLanes = std::uint64_t __attribute__((vector_size(16)));
using FourLanes = std::uint64_t __attribute__((vector_size(32)));

template <std::size_t Bytes>
struct Vector {
  std::conditional_t<Bytes == sizeof(TwoLanes), TwoLanes, FourLanes> lanes{};

  [[gnu::always_inline]] void load(const void* from) { std::memcpy(&lanes, from, Bytes); }
  [[gnu::always_inline]] void store(void* to) const { std::memcpy(to, &lanes, Bytes); }

  // Sets the bits in which `a` and `b` differ, of those that the vector at `mask` has.
  [[gnu::always_inline]] void add_difference(const Vector& a, const Vector& b, const void* mask) {
    Vector kept;
    kept.load(mask);
    lanes |= (a.lanes ^ b.lanes) & kept.lanes;
  }

  // The bits that any lane has.
  [[nodiscard, gnu::always_inline]] std::uint64_t folded() const {
    TwoLanes two = __builtin_shufflevector(lanes, lanes, 0, 1);
    if constexpr (Bytes > sizeof two) two |= __builtin_shufflevector(lanes, lanes, 2, 3);
    return (two | __builtin_shufflevector(two, two, 1, 0))[0];
  }
};

}  // namespace latchtrace::codec
