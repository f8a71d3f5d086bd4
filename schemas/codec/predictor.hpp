#pragma once

// What the encoder and the decoder do alike, so that both make the same predictions.

#include "schemas/codec/bus_waits.hpp"
#include "schemas/codec/evaluator.hpp"
#include "schemas/codec/repeat_transfer.hpp"

namespace latchtrace::codec {

// What a turn, a step that was not of the expected shape, has to say. The parts follow in this
// order.
enum TurnPart : std::uint8_t {
  OtherPc = 1,
  SharedSite = 16,  // its opcode
  NewSelector = 2,
  OtherShape = 4,  // its index at the site; one past the last for a new shape
  NewRecipe = 8,
  Repeats = 32,  // comes alone: no step, but further turns of those before
};

// Beyond this many recipes the predictor starts afresh at the next frame, which bounds its memory.
inline constexpr std::size_t max_recipes = 1U << 15U;

template <class Columns>
void transfer_value(Columns& columns, Slots slots, const Formula& formula, std::uint32_t predicted,
                    std::uint32_t& value) {
  const bool is_byte = slots.is_value(formula.target)
                           ? formula.mask <= 0xff
                           : !slots.is_wide() && slots.is_register(formula.target);
  if (!is_byte) return columns.near(Column::WideValues, value, predicted);
  // A chip register mostly changes in a few bits.
  const std::uint32_t base = formula.method == Method::Load ? predicted : 0;
  std::uint8_t difference = value ^ base;
  columns.byte(Column::ByteValues, difference);
  value = difference ^ base;
}

template <Cpu cpu, class Side>
class Predictor {
 protected:
  static constexpr Slots slots{cpu};

  template <class... Arguments>
  explicit Predictor(const Machine& machine, Arguments&... for_side)
      : machine_(machine), side_(machine, for_side...), waits_(machine), book_(slots) {}

  void forget() {
    side_.memory.forget();
    waits_.forget();
    book_.clear();
    patterns_.forget();
    site_ = &book_.site_at(0);
  }

  void begin_frame(const Frame& frame) {
    side_.beam = {machine_, frame.timing};
    waits_.begin_frame(machine_, frame);
  }

  template <class Columns>
  static void transfer_selector(Columns& columns, Selector& selector) {
    columns.byte(Column::Turns, selector.slot);
    columns.number(Column::Turns, selector.mask);
    columns.number(Column::Turns, selector.threshold);
    if (selector.slot >= slots.registers()) malformed("a selector names no register");
  }

  template <class Columns>
  static void transfer_delays(Columns& columns, std::size_t accesses, Delays& delays) {
    std::uint32_t total = 0;
    for (std::size_t i = 0; i < accesses; ++i) {
      columns.near(Column::Waits, delays.before_access[i], 0U);
      total += delays.before_access[i];
    }
    columns.near(Column::Waits, delays.tail, 0U);
    columns.near(Column::Waits, delays.stall, total);
  }

  // An interrupt says nothing about which shape the site's instruction takes next.
  static void expect_again(ShapeSite& site, Shape& shape, Shape* was_expected, bool new_selector,
                           const std::uint32_t* registers) {
    if (shape.step.kind != StepKind::Instruction) return;
    const unsigned choice = site.selector.choose(registers);
    if (new_selector) site.expected[1 - choice] = was_expected;
    site.expected[choice] = &shape;
  }

  template <class Columns>
  void transfer_shape(Columns& columns, Shape& shape, Recipe& recipe) {
    transfer_recipe(columns, side_.memory, slots, recipe);
    book_.prepare(shape, recipe);
    Side::compile(shape);
  }

  [[gnu::always_inline]] ShapeSite& run_formulas(Shape& shape, std::uint32_t* values) {
    side_.run(shape, values);
    return shape.next != nullptr ? *shape.next : predict_site(shape, values);
  }

  const Machine& machine_;
  Side side_;  // an Evaluator
  BusWaits<cpu> waits_;
  ShapeBook book_;
  RepeatPatterns patterns_;
  ShapeSite* site_ = nullptr;  // where the next step is expected

 private:
  [[gnu::noinline]] ShapeSite& predict_site(const Shape& shape, const std::uint32_t* values) {
    const Formula& next = shape.next_pc;
    return book_.expected_site(next.method == Method::Pc ? predict_from_pc(next, shape.step.pc)
                                                         : predict<cpu>(next, values),
                               side_.memory);
  }
};

}  // namespace latchtrace::codec
