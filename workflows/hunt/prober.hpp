#pragma once

// Tries each control in turn from one state, to learn what it does.

#include "workflows/hunt/explorer.hpp"

namespace latchtrace::hunt {

class Prober {
 public:
  // All must outlive it.
  Prober(Search& search, Explorer& explorer, Dice& dice)
      : search_(search), explorer_(explorer), dice_(dice) {}

  // Unless `all`, only those that the program is known to heed.
  void probe(bool all);

 private:
  struct Effect {
    std::uint64_t footprint = 0;
    Values values;
  };

  void adapt_step(std::span<const Effect> effects, const Effect& idle);
  void learn(std::span<const std::size_t> controls, std::span<const Effect> effects,
             const Effect& idle);

  Search& search_;
  Explorer& explorer_;
  Dice& dice_;
  std::uint32_t frames_of_a_step_ = 3;  // on a grid
};

}  // namespace latchtrace::hunt
