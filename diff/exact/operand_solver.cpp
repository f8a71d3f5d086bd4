#include "diff/exact/operand_solver.hpp"

#include <bit>
#include <cstdlib>
#include <utility>

#include "isa/traits.hpp"
#include "models/mos6510/alu.hpp"

namespace latchtrace::exact {

namespace {

using isa::modifies;
using mos6510::Alu;
using mos6510::Mode;
using mos6510::Operation;

// Returns what is left in memory.
template <Operation Op>
std::uint8_t apply_operation(Alu& alu, std::uint8_t operand) {
  if constexpr (modifies(Op)) operand = alu.modify<Op>(operand);
  if constexpr (Op == Operation::Pla) ++alu.sp;
  alu.consume<Op == Operation::Pla ? Operation::Lda : Op>(operand);
  return operand;
}

std::uint8_t apply_opcode(std::uint8_t opcode, Alu& alu, std::uint8_t operand) {
  static constexpr auto operations = []<std::size_t... Op>(std::index_sequence<Op...>) {
    return std::array{&apply_operation<static_cast<Operation>(Op)>...};
  }
  (std::make_index_sequence<static_cast<std::size_t>(Operation::Tas) + 1>());
  return operations[static_cast<std::size_t>(mos6510::opcodes[opcode].operation)](alu, operand);
}

Alu alu_of(const Mos6510Row& row) {
  const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(row[index]); };
  using namespace mos6510_register;
  return {byte(A), byte(X), byte(Y), byte(Sp), byte(Status)};
}

}  // namespace

Mos6510Row mos6510_row(Registers registers) {
  Mos6510Row row{};
  std::copy_n(registers.begin(), row.size(), row.begin());
  return row;
}

std::optional<std::uint8_t> modified_by(std::uint8_t opcode, const Mos6510Row& before,
                                        std::uint8_t operand) {
  if (!modifies(mos6510::opcodes[opcode].operation)) return std::nullopt;
  Alu alu = alu_of(before);
  return apply_opcode(opcode, alu, operand);
}

std::optional<std::uint8_t> operand_behind(std::uint8_t opcode, const Mos6510Row& before,
                                           const Mos6510Row& after, std::uint8_t expected,
                                           Nearness nearness) {
  const auto [operation, mode] = mos6510::opcodes[opcode];
  if (mode <= Mode::Rel && operation != Operation::Pla) return std::nullopt;
  std::optional<std::uint8_t> nearest;
  const auto distance = [&](std::uint8_t value) {
    return nearness == Nearness::Bits ? std::popcount(static_cast<unsigned>(value ^ expected))
                                      : std::abs(static_cast<std::int8_t>(value - expected));
  };
  for (unsigned offset = 0; offset < 0x100 && nearest != expected; ++offset) {
    const auto value = static_cast<std::uint8_t>(expected + offset);
    Alu alu = alu_of(before);
    apply_opcode(opcode, alu, value);
    if (Mos6510Row{alu.a, alu.x, alu.y, alu.sp, alu.status} != after) continue;
    if (!nearest || distance(value) < distance(*nearest)) nearest = value;
  }
  return nearest;
}

}  // namespace latchtrace::exact
