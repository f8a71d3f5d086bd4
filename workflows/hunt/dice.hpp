#pragma once

#include <initializer_list>
#include <numeric>
#include <random>
#include <span>

namespace latchtrace::hunt {

// The standard's distributions differ between libraries, and a seed is to mean the same anywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t count) { return engine_() % count; }
  std::uint64_t from(std::uint64_t least, std::uint64_t most) {
    return least + below(most - least + 1);
  }
  bool one_in(std::uint64_t count) { return below(count) == 0; }
  // From 0 to just under 1.
  double fraction() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  // An index, each as likely as its weight.
  std::size_t weighted(std::span<const double> weights) {
    double rest = fraction() * std::accumulate(weights.begin(), weights.end(), 0.0);
    std::size_t index = 0;
    for (; index + 1 < weights.size() && rest >= weights[index]; ++index) rest -= weights[index];
    return index;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace latchtrace::hunt
