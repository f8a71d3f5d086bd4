#pragma once

// What the encoder and the decoder do alike, so that both make the same predictions.

#include "schemas/codec/bus_waits.hpp"

namespace latchtrace::codec {

// What a turn, a step that was not of the expected shape, has to say. The parts follow in this
// order.
enum TurnPart : std::uint8_t {
  OtherPc = 1,
  NewSelector = 2,
  OtherShape = 4,  // its index at the site; one past the last for a new shape
  NewRecipe = 8,
};

// The fields of Access::bits().
inline constexpr std::uint64_t address_bits = (std::uint64_t{1} << Access::type_shift) - 1;
inline constexpr std::uint64_t type_bits = std::uint64_t{31} << Access::type_shift;
inline constexpr std::uint64_t offset_bits = std::uint64_t{Access::max_offset}
                                             << Access::offset_shift;
inline constexpr std::uint64_t value_bits = ~std::uint64_t{0} << Access::value_shift;

// Beyond this many recipes the predictor starts afresh at the next frame, which bounds its memory.
inline constexpr std::size_t max_recipes = 1U << 15U;

inline std::uint32_t beam_value(BeamClock& clock, const Formula& formula, std::uint32_t offset) {
  const Beam beam = clock.at(offset + formula.constant);
  return ((beam.line << 8U | beam.column) >> formula.shift) & formula.mask;
}

// `Side` derives from this and settles each prediction:
//   settle(formula, predicted) gives the true value, and leaves it in the target slot;
//   literal(formula, shift) gives that byte of the true value;
//   finish(index, slot of the address, value) completes an access and gives it;
//   wrote(access) and set_code(code) take note.
template <Cpu cpu, class Side>
class Predictor {
 protected:
  static constexpr Slots slots{cpu};

  explicit Predictor(const Machine& machine)
      : machine_(machine), beam_(machine, {}), waits_(machine), book_(slots) {}

  void forget() {
    memory_.forget();
    waits_.forget();
    book_.clear();
    site_ = &book_.site_at(0);
  }

  void begin_frame(const Frame& frame) {
    beam_ = {machine_, frame.timing};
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

  template <class Columns>
  static void transfer_value(Columns& columns, const Formula& formula, std::uint32_t predicted,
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

  // An interrupt says nothing about which shape the site's instruction takes next.
  static void expect_again(Site& site, Shape& shape, Shape* was_expected, bool new_selector,
                           const std::uint32_t* registers) {
    if (shape.step.kind != StepKind::Instruction) return;
    const unsigned choice = site.selector.choose(registers);
    if (new_selector) site.expected[1 - choice] = was_expected;
    site.expected[choice] = &shape;
  }

  [[gnu::always_inline]] void run_formulas(Side& side, Shape& shape, std::uint32_t* values,
                                           std::uint32_t offset) {
    for (Formula& formula : shape.formulas) {
      switch (formula.method) {
        case Method::Copy:
          side.settle(formula, values, predict_copy<cpu>(formula, values));
          break;
        case Method::Result:
          side.settle(formula, values, predict_result<cpu>(formula, values));
          break;
        case Method::Flags:
          side.settle(formula, values, predict_flags<cpu>(formula, values));
          break;
        case Method::Repeat:
          formula.constant = side.settle(formula, values, formula.constant & formula.mask);
          break;
        case Method::Load:
          load(side, formula, shape, values);
          break;
        case Method::Beam: {
          const std::uint32_t at = offset + side.access(formula.y).offset();
          const std::uint32_t predicted = beam_value(beam_, formula, at);
          side.finish(formula.y, values[formula.x], side.settle(formula, values, predicted));
          break;
        }
        case Method::Code:
          load_code(side, formula, shape, values);
          break;
        case Method::Store:
          store(side, side.finish(formula.y, values[formula.x], values[formula.x_high]));
          break;
        default:
          __builtin_unreachable();
      }
    }
    site_ =
        shape.next != nullptr ? shape.next : &book_.site_at(predict<cpu>(shape.next_pc, values));
  }

  const Machine& machine_;
  BeamClock beam_;
  ShadowMemory memory_{slots.address_mask()};
  BusWaits<cpu> waits_;
  ShapeBook book_;
  Site* site_ = nullptr;  // where the next step is expected

 private:
  template <unsigned size>
  [[gnu::always_inline]] std::uint32_t recall(Side& side, const Formula& formula,
                                              std::uint32_t* values, Address address) {
    std::uint32_t predicted = 0;
    for (unsigned i = 0; i < size; ++i) {
      if (!memory_.knows(address + i)) [[unlikely]] {
        memory_.set(address + i, side.literal(values[formula.target], 8 * (size - 1 - i)));
      }
      predicted = predicted << 8U | memory_.get(address + i);
    }
    const std::uint32_t value = side.settle(formula, values, predicted);
    if (value != predicted) memory_.set(address, size, value);
    return value;
  }

  [[gnu::always_inline]] void load(Side& side, const Formula& formula, const Shape& shape,
                                   std::uint32_t* values) {
    const Address address = values[formula.x] | shape.accesses[formula.y].address();
    side.finish(formula.y, values[formula.x],
                slots.is_wide() && formula.bits == 16 ? recall<2>(side, formula, values, address)
                                                      : recall<1>(side, formula, values, address));
  }

  // Code that changes itself is predicted from the writes that changed it.
  void load_code(Side& side, const Formula& formula, const Shape& shape, std::uint32_t* values) {
    const Address pc = shape.step.pc & slots.address_mask();
    std::uint32_t predicted = 0;
    for (unsigned i = 0; i < 4; ++i) {
      predicted = predicted << 8U | (memory_.knows(pc + i) ? memory_.get(pc + i) : 0);
    }
    const std::uint32_t code = side.settle(formula, values, predicted & formula.mask);
    for (unsigned i = 0; i < 4 && (formula.mask << (8 * i)) != 0; ++i) {
      memory_.set(pc + i, code >> (24 - 8 * i));
    }
    side.set_code(code);
  }

  [[gnu::always_inline]] void store(Side& side, Access access) {
    if (slots.is_wide() && access.is_word()) {
      memory_.set(access.address(), 2, access.value());
    } else {
      memory_.set(access.address(), access.value());
    }
    side.wrote(access);
  }
};

}  // namespace latchtrace::codec
