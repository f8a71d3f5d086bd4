#pragma once

#include <vector>

#include "schemas/codec/columns.hpp"
#include "schemas/codec/formula.hpp"
#include "schemas/codec/shadow_memory.hpp"

namespace latchtrace::codec {

// What an access can be made to wait for.
enum class Waits : std::uint8_t { Never, ForDma, ForEClock };

struct AccessRecipe {
  Access pattern{0};  // only its type counts
  Waits waits = Waits::Never;
  std::uint32_t gap = 0;  // clocks since the access before, or the step's start, when none waits

  bool operator==(const AccessRecipe&) const = default;
};

// How to predict one kind of step at one address: a taken branch, say, or an interrupt there.
struct Recipe {
  Address pc = 0;
  StepKind kind = StepKind::Instruction;
  // The instruction when it was first seen. Its operands shorten the formulas' constants.
  std::uint32_t code = 0;
  std::uint16_t third_word = 0;
  std::vector<AccessRecipe> accesses;
  std::uint32_t tail = 0;         // clocks from the last access to the next step
  std::vector<Formula> formulas;  // one for each slot that a step fills, in the order of prediction
};

// A recipe's slots in the order of prediction: code, each access's address and value, registers
// with the status last, and the next pc.
std::vector<Slot> prediction_order(Slots slots, std::size_t accesses);

// The bits that a slot can hold.
std::uint32_t slot_mask(Slots slots, const Recipe& recipe, Slot slot);

// The formula that gives a slot one value for ever.
Formula constant_formula(Slots slots, const Recipe& recipe, Slot target, std::uint32_t value);
// The formula that leaves a register alone.
Formula keeping_formula(Slots slots, const Recipe& recipe, Slot target);
// Whether the formula needs no evaluation. Such a slot cannot be another formula's operand.
inline bool is_fixed(Slots slots, const Formula& formula) {
  if (formula.method != Method::Copy) return false;
  if (slots.is_register(formula.target)) return formula.mask == 0;
  return formula.x == slots.zero() && formula.x_high == slots.zero();
}

// Numbers that follow from the instruction: 0, its address, and its operands read in several ways.
using Landmarks = std::array<std::uint32_t, 10>;
Landmarks landmarks_of(Slots slots, const Recipe& recipe);
inline constexpr std::uint32_t landmark_reach = 8;
constexpr bool is_near(std::uint32_t value, std::uint32_t landmark) {
  return value - landmark + landmark_reach <= 2 * landmark_reach;
}

// Writes a recipe whose `pc` the reader knows, or reads and checks it.
void transfer_recipe(ColumnWriter& columns, ShadowMemory& memory, Slots slots, Recipe& recipe);
void transfer_recipe(ColumnReader& columns, ShadowMemory& memory, Slots slots, Recipe& recipe);

}  // namespace latchtrace::codec
