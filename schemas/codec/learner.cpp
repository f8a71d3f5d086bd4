#include "schemas/codec/learner.hpp"

#include <utility>

namespace latchtrace::codec {

namespace {

constexpr std::size_t samples_kept = 8;
constexpr unsigned eager_searches = 8;
constexpr unsigned most_selector_changes = 16;

// Makes room at the front, dropping the oldest if there are too many.
template <class T>
T& newest(std::vector<T>& items) {
  if (items.size() < samples_kept) items.emplace_back();
  std::rotate(items.begin(), items.end() - 1, items.end());
  return items.front();
}

// A 6510 finishes its writes whatever the VIC-II wants. A 68000 waits only on the chips' bus.
Waits waits_of(Slots slots, Access access) {
  if (!slots.is_wide()) return access.is_write() ? Waits::Never : Waits::ForDma;
  const Address address = access.address();
  if (address < 0x200000 || AddressRange{0xc00000, 0xdfffff}.contains(address))
    return Waits::ForDma;
  return AddressRange{0xa00000, 0xbfffff}.contains(address) ? Waits::ForEClock : Waits::Never;
}

// The gap before each access, and then the tail.
std::vector<std::uint32_t> gaps_of(const SeenStep& seen) {
  std::vector<std::uint32_t> gaps;
  gaps.reserve(seen.accesses.size() + 1);
  std::uint32_t last = 0;
  const auto reach = [&](std::uint32_t offset) {
    gaps.push_back(std::max(offset, last) - last);
    last += gaps.back();
  };
  for (const Access access : seen.accesses) reach(access.offset());
  reach(seen.length);
  return gaps;
}

std::uint32_t& gap_at(Recipe& recipe, std::size_t index) {
  return index < recipe.accesses.size() ? recipe.accesses[index].gap : recipe.tail;
}

void take_instruction(Recipe& recipe, const SeenStep& seen) {
  recipe.pc = seen.step.pc;
  recipe.code = seen.step.code;
  if (recipe.kind != StepKind::Instruction) return;
  const InstructionBytes bytes = instruction_bytes(seen.step, seen.accesses);
  recipe.third_word = bytes[4] << 8U | bytes[5];
}

// The flags that branches test, singly and in pairs; then loop counters and page crossings.
std::vector<Selector> likely_selectors(Slots slots, std::uint32_t code) {
  const Slot status = slots.status();
  if (slots.is_wide()) {
    const Selector counter{static_cast<Slot>((code >> 16U) & 7U), 0xffff};
    if ((code >> 16U & 0xf0f8U) == 0x50c8) return {counter, {status, 4}, {status, 1}};  // DBcc
    return {{status, 4}, {status, 1}, {status, 8}, {status, 5}, {status, 12}, {status, 2}};
  }
  if ((code >> 24U & 0x1fU) == 0x10) {
    constexpr std::uint32_t flags[] = {0x80, 0x40, 0x01, 0x02};
    return {{status, flags[code >> 30U]}};
  }
  const std::uint32_t crossing = 0x100 - ((code >> 16U) & 0xffU);
  return {{mos6510_register::X, 0xff, crossing}, {mos6510_register::Y, 0xff, crossing}};
}

bool separates(Selector selector, const std::vector<SiteStats::Choice>& choices) {
  std::array<const RecipeStats*, 2> chosen{};
  return std::ranges::all_of(choices, [&](const SiteStats::Choice& choice) {
    const RecipeStats* other =
        std::exchange(chosen[selector.choose(choice.registers.data())], choice.stats);
    return other == nullptr || other == choice.stats;
  });
}

}  // namespace

void Learner::clear() {
  forms_.clear();
  sites_.clear();
  shared_sites_.clear();
  recipes_.clear();
}

RecipeStats& Learner::stats_for(SiteStats& site, const SeenStep& seen) {
  const Step& step = seen.step;
  const bool is_instruction = step.kind == StepKind::Instruction;
  StepForm form{.opcode = is_instruction ? step.code >> (32 - slots_.bus_bits()) : step.code,
                .kind = step.kind,
                .stride = stride_of(step.pc, seen.values[slots_.next_pc()]),
                .is_shared = site.is_shared};
  for (const Access access : seen.accesses) form.access_types.push_back(access.type());
  const auto known = std::ranges::find_if(
      site.recipes, [&](const RecipeStats* stats) { return *stats->form->form == form; });
  if (known == site.recipes.end()) {
    auto& [key, form_stats] = *forms_.try_emplace(std::move(form)).first;
    form_stats.form = &key;
    return *site.recipes.emplace_back(&add_recipe(form_stats, seen));
  }
  if (site.is_shared) take_instruction((*known)->recipe, seen);
  free_wrongly_fixed(**known, seen);
  return **known;
}

RecipeStats& Learner::add_recipe(FormStats& form, const SeenStep& seen) {
  RecipeStats& stats = recipes_.emplace_back();
  stats.form = &form;
  Recipe& recipe = stats.recipe;
  recipe.kind = seen.step.kind;
  take_instruction(recipe, seen);
  for (const Access access : seen.accesses) {
    const Access pattern(std::uint64_t{access.type()} << Access::type_shift);
    recipe.accesses.push_back({pattern, waits_of(slots_, access)});
  }
  const std::vector<std::uint32_t> gaps = gaps_of(seen);
  if (form.gaps.empty()) form.gaps = gaps;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    form.gaps[i] = std::min(form.gaps[i], gaps[i]);
    gap_at(recipe, i) = seen.step.stall == 0 ? gaps[i] : form.gaps[i];
  }
  choose_first_formulas(stats, seen);
  return stats;
}

void Learner::choose_first_formulas(RecipeStats& stats, const SeenStep& seen) {
  Recipe& recipe = stats.recipe;
  const std::vector<Slot> order = prediction_order(slots_, recipe.accesses.size());
  stats.efforts.resize(order.size());
  stats.form->hints.resize(order.size());
  recipe.formulas.reserve(order.size());
  add_sample(stats, seen);
  for (const Slot slot : order) {
    const std::size_t index = recipe.formulas.size();
    Formula& formula =
        recipe.formulas.emplace_back(constant_formula(slots_, recipe, slot, seen.values[slot]));
    if (slots_.is_register(slot) && seen.values[slot] == seen.values[formula.old]) {
      formula = keeping_formula(slots_, recipe, slot);
    }
    const bool is_shared = stats.form->form->is_shared;
    if (const auto shared =
            is_shared ? shared_formula(recipe, slot, seen.values[slot]) : std::nullopt) {
      formula = *shared;
    } else if (is_read(recipe, slot)) {
      const bool is_data = seen.accesses[slots_.access_of(slot)].kind() == AccessKind::Read;
      if (is_data || !is_fixed(slots_, recipe.formulas[index - 1]))
        formula = fallback(recipe, slot);
    } else if (const std::optional<Hint>& hint = stats.form->hints[index]) {
      formula = adapt_hint({machine_, recipe, index, stats.samples}, *hint).value_or(formula);
    }
  }
}

// For the slots that differ from one address to the next, whatever the instruction does.
std::optional<Formula> Learner::shared_formula(const Recipe& recipe, Slot target,
                                               std::uint32_t value) const {
  if (target == slots_.code()) return fallback(recipe, target);
  if (target != slots_.next_pc()) {
    if (!slots_.is_access(target) || slots_.is_value(target)) return std::nullopt;
    const AccessKind kind = recipe.accesses[slots_.access_of(target)].pattern.kind();
    const bool reads_ahead = kind == AccessKind::DummyRead && stride_of(recipe.pc, value) != 0;
    if (kind != AccessKind::Fetch && !reads_ahead) return std::nullopt;
  }
  Formula formula = constant_formula(slots_, recipe, target, value - recipe.pc);
  formula.method = Method::Pc;
  return formula;
}

void Learner::free_wrongly_fixed(RecipeStats& stats, const SeenStep& seen) {
  std::vector<Formula>& formulas = stats.recipe.formulas;
  bool sampled = false;
  // A wrong next pc needs no new recipe: the next step's turn names it.
  for (std::size_t index = 0; index + 1 < formulas.size(); ++index) {
    const Formula& formula = formulas[index];
    if (!is_fixed(slots_, formula)) continue;
    const Slot slot = formula.target;
    const bool reads = is_read(stats.recipe, slot);
    const bool holds = merged(formula, seen.values, formula.constant) == seen.values[slot];
    if (holds && (!reads || is_fixed(slots_, formulas[index - 1]))) continue;
    if (!std::exchange(sampled, true)) add_sample(stats, seen);
    if (reads || slot == slots_.code() || !search(stats, index)) {
      formulas[index] = fallback(stats.recipe, slot);
    }
    stats.revised = true;
  }
}

bool Learner::is_read(const Recipe& recipe, Slot slot) const {
  return slots_.is_value(slot) && !recipe.accesses[slots_.access_of(slot)].pattern.is_write();
}

Formula Learner::fallback(const Recipe& recipe, Slot target) const {
  Formula formula = constant_formula(slots_, recipe, target, 0);
  formula.method = is_read(recipe, target) ? Method::Load : Method::Repeat;
  if (target != slots_.code()) return formula;
  formula.method = Method::Code;
  const auto fetches =
      std::ranges::count(recipe.accesses, AccessKind::Fetch,
                         [](const AccessRecipe& access) { return access.pattern.kind(); });
  if (!slots_.is_wide()) formula.mask = ~0U << (fetches == 1 ? 24U : fetches == 2 ? 16U : 8U);
  return formula;
}

void Learner::add_sample(RecipeStats& stats, const SeenStep& seen) const {
  const std::size_t count = slots_.count(seen.accesses.size());
  Sample& sample = newest(stats.samples);
  sample.timing = seen.timing;
  sample.values.reserve(count + seen.accesses.size());
  sample.values.assign(seen.values, seen.values + count);
  for (const Access access : seen.accesses)
    sample.values.push_back(seen.step.offset + access.offset());
}

bool Learner::search(RecipeStats& stats, std::size_t index) {
  RecipeStats::Effort& effort = stats.efforts[index];
  std::optional<Hint>& hint = stats.form->hints[index];
  const SearchTask task{machine_, stats.recipe, index, stats.samples};
  const bool reads = is_read(stats.recipe, stats.recipe.formulas[index].target);
  std::optional<Formula> found = hint ? adapt_hint(task, *hint) : std::nullopt;
  if (!found) found = search_formula(task);

  constexpr unsigned longest_wait = 20;  // as a power of two
  effort.searches = std::min(effort.searches + 1U, eager_searches + longest_wait);
  effort.failures = found ? 0 : std::min(effort.failures + 1U, longest_wait / 2);
  const unsigned backoff = std::max<unsigned>(effort.searches, eager_searches) - eager_searches;
  effort.misses_to_wait = (1U << std::max(backoff, 2U * effort.failures)) - 1;
  if (!found) return false;

  stats.revised = stats.revised || *found != stats.recipe.formulas[index];
  stats.recipe.formulas[index] = *found;
  const bool is_better_founded = !hint || stats.samples.size() >= hint->samples;
  if (!reads && is_better_founded) {
    hint = Hint{*found, landmarks_of(slots_, stats.recipe), stats.samples.size()};
  }
  return true;
}

void Learner::missed_values(RecipeStats& stats, const SeenStep& seen, std::span<const Slot> slots) {
  Recipe& recipe = stats.recipe;
  bool sampled = false;
  for (const Slot slot : slots) {
    const bool is_memory =
        is_read(recipe, slot) && !seen.accesses[slots_.access_of(slot)].is_chip();
    if (is_memory || slot == slots_.code()) continue;
    const auto formula = std::ranges::find(recipe.formulas, slot, &Formula::target);
    const std::size_t index = formula - recipe.formulas.begin();
    RecipeStats::Effort& effort = stats.efforts[index];
    if (effort.misses_to_wait <= 2 && !std::exchange(sampled, true)) add_sample(stats, seen);
    if (effort.misses_to_wait > 0) {
      --effort.misses_to_wait;
      continue;
    }
    if (search(stats, index) || slot == slots_.next_pc()) continue;
    // A formula with a rare exception is still better than none, but a constant is not.
    const bool is_constant = formula->method == Method::Copy && formula->x == slots_.zero();
    const bool often_wrong =
        (1U << (2 * effort.failures)) > stats.executions / 2 && effort.failures > 1;
    if ((is_constant || often_wrong) && *formula != fallback(recipe, slot)) {
      *formula = fallback(recipe, slot);
      stats.revised = true;
    }
  }
}

void Learner::missed_timing(RecipeStats& stats, const SeenStep& seen) {
  const std::vector<std::uint32_t> gaps = gaps_of(seen);
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (gaps[i] >= gap_at(stats.recipe, i)) continue;
    gap_at(stats.recipe, i) = gaps[i];
    stats.form->gaps[i] = std::min(stats.form->gaps[i], gaps[i]);
    stats.revised = true;
  }
}

void Learner::missed_shape(SiteStats& site, const RecipeStats& stats, const SeenStep& seen) const {
  if (seen.step.kind != StepKind::Instruction || site.selector_changes == most_selector_changes)
    return;
  SiteStats::Choice& choice = newest(site.choices);
  choice.registers.assign(seen.values, seen.values + slots_.registers());
  choice.stats = &stats;
  if (separates(site.selector, site.choices)) return;
  for (const Selector selector : likely_selectors(slots_, seen.step.code)) {
    if (!separates(selector, site.choices)) continue;
    site.selector = selector;
    ++site.selector_changes;
    return;
  }
}

}  // namespace latchtrace::codec
