#include "schemas/codec/shape.hpp"

namespace latchtrace::codec {

namespace {

std::uint32_t fixed_value(Slots slots, const Formula& formula) {
  return is_fixed(slots, formula) ? (formula.constant >> formula.shift) & formula.mask : 0;
}

Slot slot_unless_fixed(Slots slots, const Formula& formula) {
  return is_fixed(slots, formula) ? slots.zero() : formula.target;
}

// Load, Beam and Store finish an access, and name its parts so: `y` is its index; the address is
// slot `x` plus what the template has; and a Store's value is slot `x_high` plus the template's.
void add_access(Slots slots, Shape& shape, Access pattern, const Formula& address, Formula value) {
  const auto index = static_cast<Slot>(shape.accesses.size());
  const std::uint64_t offset = std::min(shape.length, Access::max_offset);
  shape.accesses.emplace_back(pattern.bits() | fixed_value(slots, address) |
                              offset << Access::offset_shift |
                              std::uint64_t{fixed_value(slots, value)} << Access::value_shift);
  if (!is_fixed(slots, address)) shape.formulas.push_back(address);
  if (pattern.is_write()) {
    if (!is_fixed(slots, value)) shape.formulas.push_back(value);
    value = {.method = Method::Store, .x_high = slot_unless_fixed(slots, value)};
  } else if (is_fixed(slots, value)) {
    return;
  }
  value.x = slot_unless_fixed(slots, address);
  value.y = index;
  value.bits = pattern.is_word() ? 16 : 8;
  shape.formulas.push_back(value);
}

// For an access that is due at the shape's present length.
void add_wait(Slots slots, Shape& shape, Waits waits) {
  const std::uint64_t due = shape.length;
  // A step can begin in the middle of a column.
  const std::uint64_t last = (due + slots.column_shift()) >> slots.column_shift();
  if (waits == Waits::ForEClock || last >= sizeof shape.due_columns) {
    shape.last_due = ~0U;
    return;
  }
  shape.last_due = std::max(shape.last_due, shape.length);
  for (const std::uint64_t column : {due >> slots.column_shift(), last}) {
    shape.due_columns[column / 8] |= std::uint64_t{0xff} << (8 * (column % 8));
  }
}

}  // namespace

void ShapeBook::clear() {
  shapes_.clear();
  sites_.clear();
  recent_ = {};
}

Site& ShapeBook::find_or_add(Address pc) {
  Site& site = sites_[pc];
  site.pc = pc;
  return site;
}

Shape& ShapeBook::add_shape(Site& site) {
  Shape& shape = shapes_.emplace_back();
  shape.number = shapes_.size() - 1;
  site.shapes.push_back(&shape);
  return shape;
}

void ShapeBook::prepare(Shape& shape, const Recipe& recipe) {
  const std::size_t count = recipe.accesses.size();
  const std::size_t padded =
      std::max<std::size_t>(1, (count + Shape::block - 1) / Shape::block) * Shape::block;
  const auto is_evaluated = [&](const Formula& formula) { return !is_fixed(slots_, formula); };
  shape = {.number = shape.number};
  shape.accesses.reserve(padded);
  shape.waits.reserve(count);
  shape.formulas.reserve(std::ranges::count_if(recipe.formulas, is_evaluated) + 1);
  auto formula = recipe.formulas.begin();
  shape.step = {.pc = recipe.pc,
                .code = fixed_value(slots_, *formula),
                .access_count = static_cast<std::uint16_t>(count),
                .kind = recipe.kind};
  if (!is_fixed(slots_, *formula)) shape.formulas.push_back(*formula);
  ++formula;

  for (const AccessRecipe& access : recipe.accesses) {
    shape.length += access.gap;
    shape.waits.push_back(access.waits);
    if (access.waits != Waits::Never) add_wait(slots_, shape, access.waits);
    add_access(slots_, shape, access.pattern, formula[0], formula[1]);
    formula += 2;
  }
  shape.length += recipe.tail;
  shape.accesses.resize(padded, Access(0));

  std::copy_if(formula, recipe.formulas.end() - 1, std::back_inserter(shape.formulas),
               is_evaluated);
  shape.next_pc = recipe.formulas.back();
  if (is_fixed(slots_, shape.next_pc)) shape.next = &site_at(fixed_value(slots_, shape.next_pc));
}

}  // namespace latchtrace::codec
