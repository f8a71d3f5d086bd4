#pragma once

// Finds a formula that explains the samples of a step. Only the encoder searches, so the order and
// reach of the search are not part of the format.

#include <optional>
#include <span>

#include "machines/machine.hpp"
#include "schemas/codec/recipe.hpp"

namespace latchtrace::codec {

// One execution of a step.
struct Sample {
  std::vector<std::uint32_t> values;  // by slot, then the frame offset of each access
  FrameTiming timing;
};

// A formula that served an instruction with the same opcode elsewhere.
struct Hint {
  Formula formula;
  Landmarks landmarks{};
  std::size_t samples = 0;  // that it explained
};

// The search is for recipe.formulas[index]. The first sample should be the newest.
struct SearchTask {
  const Machine& machine;
  const Recipe& recipe;
  std::size_t index;
  std::span<const Sample> samples;
};

// The hint, with its constant moved to this instruction's operands, if that explains the samples.
std::optional<Formula> adapt_hint(const SearchTask& task, const Hint& hint);

std::optional<Formula> search_formula(const SearchTask& task);

}  // namespace latchtrace::codec
