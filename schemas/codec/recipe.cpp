#include "schemas/codec/recipe.hpp"

namespace latchtrace::codec {

std::vector<Slot> prediction_order(Slots slots, std::size_t accesses) {
  std::vector<Slot> order;
  order.reserve(slots.count(accesses));
  order.push_back(slots.code());
  for (Slot slot = slots.address(0); slot < slots.count(accesses); ++slot) order.push_back(slot);
  for (unsigned index = 0; index < slots.registers(); ++index) {
    if (index != slots.status()) order.push_back(slots.after(index));
  }
  order.push_back(slots.after(slots.status()));
  order.push_back(slots.next_pc());
  return order;
}

std::uint32_t slot_mask(Slots slots, const Recipe& recipe, Slot slot) {
  if (slots.is_register(slot)) return slots.register_mask();
  if (slot == slots.code()) return ~0U;
  if (slot == slots.next_pc()) return slots.pc_mask();
  if (!slots.is_value(slot)) return slots.address_mask();
  return recipe.accesses[slots.access_of(slot)].pattern.is_word() ? 0xffff : 0xff;
}

Formula constant_formula(Slots slots, const Recipe& recipe, Slot target, std::uint32_t value) {
  const Slot zero = slots.zero();
  return {.target = target,
          .old = slots.is_register(target) ? static_cast<Slot>(target - slots.registers()) : zero,
          .x = zero,
          .x_high = zero,
          .y = zero,
          .constant = value,
          .mask = slot_mask(slots, recipe, target)};
}

Formula keeping_formula(Slots slots, const Recipe& recipe, Slot target) {
  Formula formula = constant_formula(slots, recipe, target, 0);
  formula.mask = 0;
  return formula;
}

Landmarks landmarks_of(Slots slots, const Recipe& recipe) {
  const Address pc = recipe.pc;
  const std::uint32_t code = recipe.code;
  const std::uint32_t byte = (code >> 16U) & 0xffU;
  const auto signed_byte = static_cast<std::uint32_t>(sign_extended(byte, 8));
  if (!slots.is_wide()) {
    const std::uint32_t word = byte | (code & 0xff00U);
    return {0, pc, byte, word, pc + signed_byte, 0x100, 0, 0, 0, 0};
  }
  const auto word = static_cast<std::uint32_t>(sign_extended(code, 16));
  const std::uint32_t quick = (((code >> 25U) - 1) & 7U) + 1;
  return {0,
          pc,
          word,
          code << 16U | recipe.third_word,
          pc + signed_byte,
          pc + word,
          signed_byte,
          static_cast<std::uint32_t>(sign_extended(recipe.third_word, 16)),
          static_cast<std::uint32_t>(sign_extended(code, 8)),
          quick};
}

}  // namespace latchtrace::codec
