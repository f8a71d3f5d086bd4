#pragma once

// The encoder's memory of what predicts each step. It outlasts chunks, so that each new chunk
// starts from finished recipes. The decoder learns nothing: it is sent the recipes.

#include <deque>
#include <map>
#include <unordered_map>

#include "schemas/codec/formula_search.hpp"
#include "schemas/codec/shape.hpp"

namespace latchtrace::codec {

// The step that is being encoded.
struct Observation {
  const Step& step;
  std::span<const Access> accesses;
  const std::uint32_t* values;  // by slot
  const FrameTiming& timing;
  std::uint32_t length;  // clocks until the next step
};

// Steps of one form at one address share a recipe.
struct Form {
  std::uint32_t opcode = 0;  // for an interrupt, its whole code
  StepKind kind = StepKind::Instruction;
  std::uint8_t stride = 0;  // to the next pc, if that could be the next instruction in memory
  std::string access_types;

  auto operator<=>(const Form&) const = default;
};

constexpr std::uint8_t stride_of(Address pc, Address next_pc) {
  constexpr Address longest_instruction = 10;
  return next_pc - pc <= longest_instruction ? next_pc - pc : 0;
}

// What all steps of one form have taught.
struct FormLore {
  Form form;
  std::vector<std::optional<Hint>> hints;  // by formula
  std::vector<std::uint32_t> gaps;         // the shortest seen, and then the shortest tail
};

struct Lore {
  // Searching is slow, so a slot that has defied it is left alone for ever more misses.
  struct Effort {
    std::uint32_t misses_to_wait = 0;
    std::uint8_t searches = 0;
    std::uint8_t failures = 0;  // in a row
  };

  FormLore* form = nullptr;
  Recipe recipe;
  bool revised = false;  // since the recipe was last sent
  std::uint64_t executions = 0;
  std::vector<Sample> samples;
  std::vector<Effort> efforts;  // by formula
};

struct SiteLore {
  struct Choice {
    std::vector<std::uint32_t> registers;
    const Lore* lore;
  };

  std::vector<Lore*> lores;
  Selector selector;
  unsigned selector_changes = 0;
  std::vector<Choice> choices;  // recent ones that were not expected
};

class Learner {
 public:
  explicit Learner(const Machine& machine) : machine_(machine), slots_{machine.cpu.id} {}

  [[nodiscard]] std::size_t size() const { return lores_.size(); }
  void clear();

  SiteLore& site_at(Address pc) { return sites_[pc]; }
  // The lore for this step, revised if need be so that all that its recipe fixes is true of it.
  Lore& lore_for(SiteLore& site, const Observation& seen);

  // These may revise the lore.
  void add_sample(Lore& lore, const Observation& seen) const;
  void missed_values(Lore& lore, const Observation& seen, std::span<const Slot> slots);
  static void missed_timing(Lore& lore, const Observation& seen);
  void missed_shape(SiteLore& site, const Lore& lore, const Observation& seen) const;

 private:
  Lore& add_lore(FormLore& form, const Observation& seen);
  void choose_first_formulas(Lore& lore, const Observation& seen);
  void free_wrongly_fixed(Lore& lore, const Observation& seen);
  bool search(Lore& lore, std::size_t index);
  [[nodiscard]] Formula fallback(const Recipe& recipe, Slot target) const;
  [[nodiscard]] bool is_read(const Recipe& recipe, Slot slot) const;

  const Machine& machine_;
  Slots slots_;
  std::map<Form, FormLore> forms_;
  std::unordered_map<Address, SiteLore> sites_;
  std::deque<Lore> lores_;
};

}  // namespace latchtrace::codec
