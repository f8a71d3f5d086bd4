// A recipe's layout in the columns. What recurs from one instruction to the next goes in
// Column::Shapes, where zstd finds it again; what does not goes elsewhere.

#include <bitset>

#include "schemas/codec/recipe.hpp"

namespace latchtrace::codec {

namespace {

template <class Columns>
class RecipeTransfer {
 public:
  RecipeTransfer(Columns& columns, ShadowMemory& memory, Slots slots, Recipe& recipe)
      : columns_(columns), memory_(memory), slots_(slots), recipe_(recipe) {}

  void run() {
    accesses();
    instruction();
    landmarks_ = landmarks_of(slots_, recipe_);
    const std::vector<Slot> order = prediction_order(slots_, recipe_.accesses.size());
    recipe_.formulas.resize(order.size());
    for (Slot slot = 0; slot < slots_.registers(); ++slot) filled_.set(slot);
    filled_.set(slots_.zero());
    for (std::size_t i = 0; i < order.size(); ++i) {
      formula(i, order[i]);
      check(i);
      filled_.set(order[i], !is_fixed(slots_, recipe_.formulas[i]));
    }
  }

 private:
  // How much of a formula is spelled out.
  enum class Style : std::uint8_t { Usual, Constant, Whole };

  void accesses() {
    std::size_t count = recipe_.accesses.size();
    columns_.byte(Column::Shapes, recipe_.kind);
    columns_.byte(Column::Shapes, count);
    if (recipe_.kind > StepKind::Gap || count > Step::max_accesses) malformed("a bad step");
    recipe_.accesses.resize(count);
    for (AccessRecipe& access : recipe_.accesses) {
      std::uint64_t type = access.pattern.type() | static_cast<unsigned>(access.waits) << 5U;
      columns_.byte(Column::Shapes, type);
      access.pattern = Access((type & 31U) << Access::type_shift);
      access.waits = static_cast<Waits>(type >> 5U);
      if (access.pattern.kind() > AccessKind::DummyWrite || access.waits > Waits::ForEClock ||
          (access.pattern.is_word() && !slots_.is_wide())) {
        malformed("a bad access");
      }
      columns_.number(Column::Shapes, access.gap);
    }
    columns_.number(Column::Shapes, recipe_.tail);
  }

  void instruction() {
    if (recipe_.kind != StepKind::Instruction) return columns_.number(Column::Shapes, recipe_.code);
    unsigned size = 4;
    while (!slots_.is_wide() && size > 1 && (recipe_.code << (8 * size - 8)) == 0) --size;
    columns_.byte(Column::Shapes, size);
    if (size == 0 || size > 4) malformed("a bad instruction size");
    recipe_.code = from_memory(recipe_.pc, size, recipe_.code >> (32 - 8 * size))
                   << (32 - 8 * size);
    bool has_third_word = recipe_.third_word != 0;
    columns_.byte(Column::Shapes, has_third_word);
    recipe_.third_word = has_third_word ? from_memory(recipe_.pc + 4, 2, recipe_.third_word) : 0;
  }

  // Each byte of a program is paid for once, however many steps fetch it.
  std::uint32_t from_memory(Address address, unsigned size, std::uint32_t value) {
    std::uint32_t result = 0;
    for (unsigned i = 0; i < size; ++i) {
      const Address at = (address & slots_.address_mask()) + i;
      const bool known = memory_.knows(at);
      const std::uint8_t guess = known ? memory_.get(at) : 0;
      std::uint8_t difference = (value >> (8 * (size - 1 - i))) ^ guess;
      columns_.byte(known ? Column::Shapes : Column::Literals, difference);
      memory_.set(at, difference ^ guess);
      result = result << 8U | memory_.get(at);
    }
    return result;
  }

  [[nodiscard]] Formula usual_formula(Slot target) const {
    if (slots_.is_register(target)) return keeping_formula(slots_, recipe_, target);
    const bool is_code = target == slots_.code();
    Formula usual = constant_formula(slots_, recipe_, target, is_code ? recipe_.code : 0);
    if (slots_.is_value(target)) usual.method = Method::Load;
    return usual;
  }

  void formula(std::size_t index, Slot target) {
    Formula& formula = recipe_.formulas[index];
    const Formula usual = usual_formula(target);
    const Formula plain = constant_formula(slots_, recipe_, target, formula.constant);
    Style style = formula == usual   ? Style::Usual
                  : formula == plain ? Style::Constant
                                     : Style::Whole;
    columns_.byte(Column::Shapes, style);
    if (style != Style::Whole || Columns::reads) formula = style == Style::Usual ? usual : plain;
    if (style == Style::Usual) return;
    if (style == Style::Constant && is_read_value(target)) {
      formula.constant = from_memory(recipe_.formulas[index - 1].constant,
                                     formula.mask > 0xff ? 2 : 1, formula.constant);
      return;
    }
    if (style != Style::Constant) operands(formula);
    constant(formula.constant);
  }

  void operands(Formula& formula) {
    columns_.byte(Column::Shapes, formula.method);
    columns_.byte(Column::Shapes, formula.function);
    for (std::uint8_t* byte :
         {&formula.x, &formula.x_high, &formula.y, &formula.bits, &formula.shift}) {
      columns_.byte(Column::Shapes, *byte);
    }
    columns_.number(Column::Shapes, formula.mask);
  }

  void constant(std::uint32_t& value) {
    const auto exact = std::ranges::find(landmarks_, value);
    const auto near = std::ranges::find_if(landmarks_, [&](auto at) { return is_near(value, at); });
    std::size_t landmark = (exact != landmarks_.end() ? exact : near) - landmarks_.begin();
    columns_.byte(Column::Shapes, landmark);
    if (landmark < landmarks_.size()) {
      columns_.near(Column::Shapes, value, landmarks_[landmark]);
    } else {
      columns_.near(Column::Constants, value, last_constant_);
      last_constant_ = value;
    }
  }

  [[nodiscard]] bool is_read_value(Slot slot) const {
    return slots_.is_value(slot) && !recipe_.accesses[slots_.access_of(slot)].pattern.is_write();
  }

  [[nodiscard]] bool method_suits(std::size_t index) const {
    const Formula& formula = recipe_.formulas[index];
    if (formula.method == Method::Load || formula.method == Method::Beam) {
      return is_read_value(formula.target);
    }
    if (is_read_value(formula.target)) {
      return is_fixed(slots_, formula) && is_fixed(slots_, recipe_.formulas[index - 1]);
    }
    if (formula.method == Method::Code) return formula.target == slots_.code();
    return formula.method <= Method::Repeat || formula.method == Method::Pc;
  }

  void check(std::size_t index) const {
    const Formula& formula = recipe_.formulas[index];
    const bool sound = method_suits(index) && formula.function < Function::Count &&
                       filled_[formula.x] && filled_[formula.x_high] && filled_[formula.y] &&
                       (formula.bits == 8 || formula.bits == 16 || formula.bits == 32) &&
                       formula.shift < 32 &&
                       (formula.mask & ~slot_mask(slots_, recipe_, formula.target)) == 0;
    if (!sound) malformed("a bad formula");
  }

  Columns& columns_;
  ShadowMemory& memory_;
  Slots slots_;
  Recipe& recipe_;
  Landmarks landmarks_{};
  std::uint32_t last_constant_ = 0;
  std::bitset<256> filled_;
};

}  // namespace

void transfer_recipe(ColumnWriter& columns, ShadowMemory& memory, Slots slots, Recipe& recipe) {
  RecipeTransfer(columns, memory, slots, recipe).run();
}

void transfer_recipe(ColumnReader& columns, ShadowMemory& memory, Slots slots, Recipe& recipe) {
  RecipeTransfer(columns, memory, slots, recipe).run();
}

}  // namespace latchtrace::codec
