#pragma once

// Runs a shape's formulas. Nearly all of them hold, so each has a function compiled for its kind
// that assumes so and jumps to the next one's. From the first that fails they take the slow path.

#include <utility>

#include "schemas/codec/beam_clock.hpp"
#include "schemas/codec/shape.hpp"

namespace latchtrace::codec {

inline std::uint32_t beam_value(Beam beam, const Formula& formula) {
  return ((beam.line << 8U | beam.column) >> formula.shift) & formula.mask;
}

// What the formulas read besides the slots.
struct PredictorState {
  ShadowMemory memory;
  BeamClock beam;
};

// `Side` derives from this, and is the encoder's or the decoder's half of each prediction:
//   count(n) takes n predictions as right, unless it knows better; uncount(n) undoes that;
//   accept(formula, values, predicted) says whether one of those is right;
//   settle(formula, values, predicted) counts one by itself, and gives the true value;
//   literal(value, shift) gives that byte of the true value, which only the encoder has in `value`;
//   access(index) gives an access of `step`, and finish(index, address, value) completes it too;
//   wrote(address, size) and set_code(code) take note.
// After accept() and settle() the target slot has the true value.
template <Cpu cpu, class Side>
class Evaluator : public PredictorState {
 public:
  explicit Evaluator(const Machine& machine)
      : PredictorState{ShadowMemory(slots.address_mask()), BeamClock(machine, {})} {}

  static void compile(Shape& shape) {
    for (Operation& operation : shape.operations) operation.run = runner_for(operation.formula);
    shape.operations.back().run = [](Operation*, std::uint32_t*, PredictorState&) {};
  }

  [[gnu::always_inline]] void run(Shape& shape, std::uint32_t* values) {
    Operation* const first = shape.operations.data();
    if (side().count(first->predictions)) [[likely]] {
      first->run(first, values, *this);
    } else {
      run_slow(first, values);
    }
  }

 private:
  static constexpr Slots slots{cpu};
  static constexpr std::array<std::uint8_t, 3> widths{8, 16, 32};
  static constexpr std::size_t functions = static_cast<std::size_t>(Function::Count);

  Side& side() { return static_cast<Side&>(*this); }

  // A `Bits` of 0 leaves the function and its width to the formula. `Plain` promises no shift and
  // no `x_high`.
  template <Method M, Function F, std::uint8_t Bits, bool Plain>
  [[gnu::flatten]] static void run_fast(Operation* operation, std::uint32_t* values,
                                        PredictorState& state) {
    auto& self = static_cast<Evaluator&>(state);
    Formula known = operation->formula;
    known.method = M;
    if (Bits != 0) known.function = F;
    if (Bits != 0) known.bits = Bits;
    if (Plain) known.shift = 0;
    known.is_joined = !Plain;
    if (!self.template evaluate<true>(known, values)) [[unlikely]]
      return fall_back(operation, values, state);
    return operation[1].run(operation + 1, values, state);
  }

  [[gnu::noinline]] static void fall_back(Operation* operation, std::uint32_t* values,
                                          PredictorState& state) {
    auto& self = static_cast<Evaluator&>(state);
    self.side().uncount(operation->predictions);
    self.run_slow(operation, values);
  }

  [[gnu::noinline]] void run_slow(Operation* operation, std::uint32_t* values) {
    for (; !operation->is_end; ++operation) evaluate<false>(operation->formula, values);
  }

  static bool is_plain(const Formula& formula) {
    return formula.shift == 0 && formula.x_high == slots.zero();
  }

  template <Method M, std::size_t... Index>
  static constexpr auto plain_runners(std::index_sequence<Index...> /*indices*/) {
    return std::array{run_fast<M, Function(Index % functions), widths[Index / functions], true>...};
  }

  template <Method M>
  static Operation::Runner computing_runner(const Formula& formula) {
    static constexpr auto runners =
        plain_runners<M>(std::make_index_sequence<functions * widths.size()>());
    if (is_plain(formula))
      return runners[formula.bits / 16 * functions + std::size_t(formula.function)];
    // Longwords from memory come in two parts, and so do the 6510's addresses.
    const bool is_long = formula.bits == 32;
    if (is_long && formula.function == Function::X) return run_fast<M, Function::X, 32, false>;
    if (is_long && formula.function == Function::Add) return run_fast<M, Function::Add, 32, false>;
    return run_fast<M, Function::X, 0, false>;
  }

  template <Method M>
  static Operation::Runner sized_runner(const Formula& formula) {
    return formula.bits == 16 ? run_fast<M, Function::X, 16, false>
                              : run_fast<M, Function::X, 8, false>;
  }

  static Operation::Runner runner_for(const Formula& formula) {
    using enum Method;
    switch (formula.method) {
      case Copy:
        if (!is_plain(formula)) break;
        return run_fast<Copy, Function::X, 0, true>;
      case Result:
        return computing_runner<Result>(formula);
      case Flags:
        return computing_runner<Flags>(formula);
      case Repeat:
        return run_fast<Repeat, Function::X, 0, false>;
      case Load:
        return sized_runner<Load>(formula);
      case Beam:
        return run_fast<Beam, Function::X, 0, false>;
      case Code:
        return run_fast<Code, Function::X, 0, false>;
      case Pc:
        return run_fast<Pc, Function::X, 0, false>;
      case Store:
        return sized_runner<Store>(formula);
    }
    return run_fast<Copy, Function::X, 0, false>;
  }

  // Here and below, a fast call that returns false has changed nothing.
  template <bool Fast>
  [[gnu::always_inline]] bool evaluate(Formula& formula, std::uint32_t* values) {
    switch (formula.method) {
      case Method::Copy:
        return offer<Fast>(formula, values, predict_copy<cpu>(formula, values)).holds;
      case Method::Result:
        return offer<Fast>(formula, values, predict_result<cpu>(formula, values)).holds;
      case Method::Flags:
        return offer<Fast>(formula, values, predict_flags<cpu>(formula, values)).holds;
      case Method::Repeat: {
        const Outcome outcome = offer<Fast>(formula, values, formula.constant & formula.mask);
        formula.constant = outcome.value;
        return outcome.holds;
      }
      case Method::Load:
        return load<Fast>(formula, values);
      case Method::Beam:
        return load_beam<Fast>(formula, values);
      case Method::Code:
        return load_code<Fast>(formula, values);
      case Method::Pc:
        return offer<Fast>(formula, values, predict_from_pc(formula, side().step->pc)).holds;
      case Method::Store:
        store(formula, side().finish(formula.y, values[formula.x], values[formula.x_high]));
    }
    return true;
  }

  struct Outcome {
    std::uint32_t value;
    bool holds;  // if so, `value` is the true one
  };

  template <bool Fast>
  [[gnu::always_inline]] Outcome offer(const Formula& formula, std::uint32_t* values,
                                       std::uint32_t predicted) {
    if (Fast) return {predicted, side().accept(formula, values, predicted)};
    return {side().settle(formula, values, predicted), true};
  }

  template <bool Fast>
  [[gnu::always_inline]] bool load(const Formula& formula, std::uint32_t* values) {
    const Address address = values[formula.x] | formula.constant;
    const unsigned size = formula.bits / 8;
    if (!memory.knows(address, size)) [[unlikely]] {
      if (Fast) return false;
      for (unsigned i = 0; i < size; ++i) {
        if (memory.knows(address + i)) continue;
        memory.set(address + i, side().literal(values[formula.target], 8 * (size - 1 - i)));
      }
    }
    const Outcome outcome = offer<Fast>(formula, values, memory.get(address, size));
    if (!Fast) memory.set(address, size, outcome.value);
    if (outcome.holds) side().finish(formula.y, address, outcome.value);
    return outcome.holds;
  }

  template <bool Fast>
  [[gnu::always_inline]] bool load_beam(const Formula& formula, std::uint32_t* values) {
    const std::uint32_t at =
        side().step->offset + side().access(formula.y).offset() + formula.constant;
    if (Fast && !beam.is_on_line(at)) return false;
    const Outcome outcome = offer<Fast>(formula, values, beam_value(beam.at(at), formula));
    if (outcome.holds) side().finish(formula.y, values[formula.x], outcome.value);
    return outcome.holds;
  }

  // Code that changes itself is predicted from the writes that changed it.
  template <bool Fast>
  bool load_code(const Formula& formula, std::uint32_t* values) {
    const Address pc = side().step->pc & slots.address_mask();
    std::uint32_t predicted = 0;
    for (unsigned i = 0; i < 4; ++i) {
      predicted = predicted << 8U | (memory.knows(pc + i) ? memory.get(pc + i) : 0);
    }
    const Outcome outcome = offer<Fast>(formula, values, predicted & formula.mask);
    if (!outcome.holds) return false;
    for (unsigned i = 0; i < 4 && (formula.mask << (8 * i)) != 0; ++i) {
      memory.set(pc + i, outcome.value >> (24 - 8 * i));
    }
    side().set_code(outcome.value);
    return true;
  }

  [[gnu::always_inline]] void store(const Formula& formula, Access access) {
    memory.set(access.address(), formula.bits / 8, access.value());
    side().wrote(access.address(), formula.bits / 8);
  }
};

}  // namespace latchtrace::codec
