#pragma once

// How the encoder sees at once whether a step is what its shape fixes.

#include "schemas/codec/learner.hpp"
#include "schemas/codec/predictor.hpp"
#include "schemas/codec/vectors.hpp"

namespace latchtrace::codec {

template <Cpu cpu>
class StepGuard {
 public:
  void set(ShapeBook& book, const Shape& shape, const Recipe& recipe, Address next_pc) {
    code_ = recipe.code;
    code_mask_ = ~0U << (32 - slots.bus_bits());
    stride_ = stride_of(recipe.pc, next_pc);
    count_and_kind_ = count_and_kind(shape.step);
    std::array<std::uint64_t, Step::max_accesses> masks;
    std::fill_n(masks.begin(), shape.accesses.size(), 0);
    std::fill_n(masks.begin(), recipe.accesses.size(), type_bits | offset_bits);
    registers_ = {};
    for (const Formula& formula : recipe.formulas) {
      if (!is_fixed(slots, formula)) continue;
      const Slot slot = formula.target;
      if (slot == slots.code()) code_mask_ = ~0U;
      if (slots.is_register(slot)) registers_[formula.old] = ~0U;
      if (slots.is_access(slot)) {
        masks[slots.access_of(slot)] |= slots.is_value(slot) ? value_bits : address_bits;
      }
    }
    accesses_ = book.keep<std::uint64_t>({masks.data(), shape.accesses.size()}).data();
  }

  // Until the next set(), no step fits.
  void outdate() { count_and_kind_ = ~0U; }

  // Gives the bits, laid out as an access's, in which the step is not what the shape fixes. Unless
  // type_bits are among them, it has put the registers and accesses in their slots. The accesses
  // are read in whole blocks, as the shape's are.
  template <std::size_t Bytes>
  [[gnu::always_inline]] std::uint64_t compare(const Shape& shape, const Step& step,
                                               const Access* accesses, const std::uint32_t* rows,
                                               std::uint32_t* values) const {
    if (count_and_kind(step) != count_and_kind_ || step.pc != shape.step.pc ||
        ((step.code ^ code_) & code_mask_) != 0 ||
        stride_of(step.pc, values[slots.next_pc()]) != stride_ ||
        take_registers<std::min(Bytes, std::bit_floor(row_bytes))>(rows, values) != 0)
        [[unlikely]] {
      return type_bits;
    }
    Vector<Bytes> differences;
    take_block(differences, shape, accesses, 0, values);
    if (step.access_count > Shape::block) [[unlikely]] {
      for (std::size_t i = Shape::block; i < step.access_count; i += Shape::block) {
        take_block(differences, shape, accesses, i, values);
      }
    }
    return differences.folded();
  }

 private:
  static constexpr Slots slots{cpu};
  static constexpr std::size_t row_bytes = slots.registers() * sizeof(std::uint32_t);

  static std::uint32_t count_and_kind(const Step& step) {
    return step.access_count | static_cast<std::uint32_t>(step.kind) << 16U;
  }

  // Gives 0 if the registers that should keep their values do.
  template <std::size_t Bytes>
  [[gnu::always_inline]] std::uint64_t take_registers(const std::uint32_t* rows,
                                                      std::uint32_t* values) const {
    constexpr std::size_t count = slots.registers();
    constexpr std::size_t width = Bytes / sizeof *rows;
    Vector<Bytes> changes;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; i += width) {
      const std::size_t at = std::min(i, count - width);
      Vector<Bytes> before;
      Vector<Bytes> after;
      before.load(rows + at);
      after.load(rows + count + at);
      before.store(values + at);
      after.store(values + count + at);
      changes.add_difference(before, after, &registers_[at]);
    }
    return changes.folded();
  }

  template <std::size_t Bytes>
  [[gnu::always_inline]] void take_block(Vector<Bytes>& differences, const Shape& shape,
                                         const Access* accesses, std::size_t first,
                                         std::uint32_t* values) const {
    static_assert(std::endian::native == std::endian::little);
    const Access* const expected = shape.accesses.data();
    const std::uint64_t* const masks = accesses_;
#pragma GCC unroll 2
    for (std::size_t i = first; i < first + Shape::block; i += Bytes / sizeof(Access)) {
      Vector<Bytes> seen;
      Vector<Bytes> fixed;
      seen.load(accesses + i);
      fixed.load(expected + i);
      differences.add_difference(seen, fixed, masks + i);
      seen.lanes = (seen.lanes & address_bits) | (seen.lanes >> Access::value_shift << 32U);
      seen.store(values + slots.address(0) + 2 * i);
    }
  }

  std::uint32_t count_and_kind_ = 0;
  std::uint32_t code_ = 0;
  std::uint32_t code_mask_ = 0;
  std::uint32_t stride_ = 0;
  const std::uint64_t* accesses_ = nullptr;
  std::array<std::uint32_t, slots.registers()> registers_{};
};

}  // namespace latchtrace::codec
