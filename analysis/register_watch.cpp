#include "analysis/register_watch.hpp"

#include "analysis/effects.hpp"

namespace latchtrace {

void RegisterWatch::watch(std::uint8_t number, std::uint32_t bits) {
  set(number, {contents_.at(number).bits | bits, number});
}

void RegisterWatch::set(std::uint8_t number, Content content) {
  contents_.at(number) = content;
  watched_ = (watched_ & ~(1U << number)) | (content.bits != 0 ? 1U << number : 0U);
}

// A 68000 works on all of an address register, and on as much of a data register as its size says.
std::uint32_t RegisterWatch::bits_taken(const isa::Instruction& instruction,
                                        std::uint8_t number) const {
  constexpr std::uint32_t low_word = 0xffff;
  if (cpu_->id == Cpu::Mos6510 || number >= m68000_register::A0) return ~0U;
  const bool is_index =
      instruction.source.index == number || instruction.destination.index == number;
  if (is_index || instruction.flow == isa::Flow::Branch) return low_word;
  return mask_of_size(instruction.size);
}

std::optional<std::uint8_t> RegisterWatch::follow(const isa::Instruction& instruction) {
  const isa::Operand& source = instruction.source;
  const isa::Operand& target = instruction.destination;
  const bool moves = instruction.action == isa::Action::Move;
  const bool clears =
      is_register(source) && source == target &&
      (instruction.action == isa::Action::Xor || instruction.action == isa::Action::Subtract);
  RegisterSet read = clears ? 0 : instruction.registers_read & watched_;
  Content copied;
  if (moves && !is_memory(source) && pushes(instruction, *cpu_)) {
    read = 0;
  } else if (moves && read != 0 && is_register(source) && is_register(target)) {
    copied = contents_.at(source.base);
    copied.bits &= bits_taken(instruction, source.base);
    read = 0;
  }

  std::optional<std::uint8_t> used;
  for (; read != 0 && !used; read &= read - 1) {
    const auto number = static_cast<std::uint8_t>(std::countr_zero(read));
    if ((contents_.at(number).bits & bits_taken(instruction, number)) != 0)
      used = contents_.at(number).origin;
  }
  for (std::size_t number = 0; number < contents_.size(); ++number) {
    Content content = contents_.at(number);
    if (content.origin == used) content.bits = 0;
    if ((result_registers(instruction) >> number & 1U) != 0) {
      content.bits &= moves_list(instruction) ? 0 : ~bits_taken(instruction, number);
      if (copied.bits != 0) content = {content.bits | copied.bits, copied.origin};
    }
    set(number, content);
  }
  return used;
}

}  // namespace latchtrace
