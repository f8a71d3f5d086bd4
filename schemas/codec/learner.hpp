#pragma once

// The encoder's memory of what predicts each step. It outlasts chunks, so that each new chunk
// starts from finished recipes. The decoder learns nothing: it is sent the recipes.

#include <deque>
#include <map>
#include <unordered_map>

#include "schemas/codec/formula_search.hpp"
#include "schemas/codec/shape.hpp"
#include "schemas/frame.hpp"

namespace latchtrace::codec {

// The step that is being encoded.
struct SeenStep {
  const Step& step;
  std::span<const Access> accesses;
  const std::uint32_t* values;  // by slot
  const FrameTiming& timing;
  std::uint32_t length;  // clocks until the next step
};

// Steps of one form at one address share a recipe.
struct StepForm {
  std::uint32_t opcode = 0;  // for an interrupt, its whole code
  StepKind kind = StepKind::Instruction;
  std::uint8_t stride = 0;  // to the next pc, if that could be the next instruction in memory
  bool is_shared = false;
  std::string access_types;

  auto operator<=>(const StepForm&) const = default;
};

constexpr std::uint8_t stride_of(Address pc, Address next_pc) {
  constexpr Address longest_instruction = 10;
  return next_pc - pc <= longest_instruction ? next_pc - pc : 0;
}

// What is known from all steps of one form.
struct FormStats {
  const StepForm* form = nullptr;          // its key
  std::vector<std::optional<Hint>> hints;  // by formula
  std::vector<std::uint32_t> gaps;         // the shortest seen, and then the shortest tail
};

// A recipe, and the evidence for revising it.
struct RecipeStats {
  // Searching is slow, so a slot that has defied it is left alone for ever more misses.
  struct Effort {
    std::uint32_t misses_to_wait = 0;
    std::uint8_t searches = 0;
    std::uint8_t failures = 0;  // in a row
  };

  FormStats* form = nullptr;
  Recipe recipe;
  bool revised = false;  // since the recipe was last sent
  std::uint64_t executions = 0;
  std::vector<Sample> samples;
  std::vector<Effort> efforts;  // by formula
};

struct SiteStats {
  struct Choice {
    std::vector<std::uint32_t> registers;
    const RecipeStats* stats;
  };

  bool is_shared = false;
  std::vector<RecipeStats*> recipes;
  Selector selector;
  unsigned selector_changes = 0;
  std::vector<Choice> choices;  // recent ones that were not expected
};

class Learner {
 public:
  explicit Learner(const Machine& machine) : machine_(machine), slots_{machine.cpu.id} {}

  [[nodiscard]] std::size_t size() const { return recipes_.size(); }
  void clear();

  SiteStats& site_at(Address pc) { return sites_[pc]; }
  SiteStats& shared_site(std::uint32_t opcode) {
    return shared_sites_.try_emplace(opcode, SiteStats{.is_shared = true}).first->second;
  }
  // The recipe for this step, revised if need be so that all that its recipe fixes is true of it.
  RecipeStats& stats_for(SiteStats& site, const SeenStep& seen);

  // These may revise the recipe.
  void add_sample(RecipeStats& stats, const SeenStep& seen) const;
  void missed_values(RecipeStats& stats, const SeenStep& seen, std::span<const Slot> slots);
  static void missed_timing(RecipeStats& stats, const SeenStep& seen);
  void missed_shape(SiteStats& site, const RecipeStats& stats, const SeenStep& seen) const;

 private:
  RecipeStats& add_recipe(FormStats& form, const SeenStep& seen);
  void choose_first_formulas(RecipeStats& stats, const SeenStep& seen);
  [[nodiscard]] std::optional<Formula> shared_formula(const Recipe& recipe, Slot target,
                                                      std::uint32_t value) const;
  void free_wrongly_fixed(RecipeStats& stats, const SeenStep& seen);
  bool search(RecipeStats& stats, std::size_t index);
  [[nodiscard]] Formula fallback(const Recipe& recipe, Slot target) const;
  [[nodiscard]] bool is_read(const Recipe& recipe, Slot slot) const;

  const Machine& machine_;
  Slots slots_;
  std::map<StepForm, FormStats> forms_;
  std::unordered_map<Address, SiteStats> sites_;
  std::unordered_map<std::uint32_t, SiteStats> shared_sites_;
  std::deque<RecipeStats> recipes_;
};

}  // namespace latchtrace::codec
