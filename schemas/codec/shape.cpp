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
// slot `x` plus what the template has, which a Load has in `constant` too; and a Store's value is
// slot `x_high` plus the template's.
void add_access(Slots slots, ShapeDraft& draft, std::uint32_t due, Access pattern,
                const Formula& address, Formula value) {
  const auto index = static_cast<Slot>(draft.accesses.size());
  const std::uint64_t offset = std::min(due, Access::max_offset);
  draft.accesses.emplace_back(pattern.bits() | fixed_value(slots, address) |
                              offset << Access::offset_shift |
                              std::uint64_t{fixed_value(slots, value)} << Access::value_shift);
  if (!is_fixed(slots, address)) draft.operations.push_back({.formula = address});
  if (pattern.is_write()) {
    if (!is_fixed(slots, value)) draft.operations.push_back({.formula = value});
    value = {.method = Method::Store, .x_high = slot_unless_fixed(slots, value)};
  } else if (is_fixed(slots, value)) {
    return;
  }
  value.x = slot_unless_fixed(slots, address);
  value.y = index;
  if (value.method == Method::Load) value.constant = fixed_value(slots, address);
  value.bits = pattern.is_word() ? 16 : 8;
  draft.operations.push_back({.formula = value});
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
  shape.last_due = std::max<std::int64_t>(shape.last_due, shape.length);
  for (const std::uint64_t column : {due >> slots.column_shift(), last}) {
    shape.due_columns[column / 8] |= std::uint64_t{0xff} << (8 * (column % 8));
  }
}

}  // namespace

void ShapeBook::clear() {
  sites_ = decltype(sites_)(&arena_);
  arena_.release();
  shapes_ = 0;
  recipes_ = 0;
  recent_ = {};
  shared_sites_.clear();
  may_have_shapes_.reset();
}

ShapeSite& ShapeBook::find_or_add(Address pc) {
  ShapeSite& site = sites_[pc];
  site.pc = pc;
  return site;
}

ShapeSite& ShapeBook::shared_site(std::uint32_t opcode, Address pc) {
  shared_sites_.resize(std::size_t{1} << slots_.bus_bits());
  ShapeSite*& site = shared_sites_[opcode];
  const ShapeSite blank{.is_shared = true};
  if (site == nullptr) site = keep<ShapeSite>({&blank, 1}).data();
  site->move_to(pc);
  return *site;
}

bool ShapeBook::has_own_shapes(Address pc) const {
  if (!may_have_shapes_[pc % may_have_shapes_.size()]) return false;
  const auto site = sites_.find(pc);
  return site != sites_.end() && !site->second.shapes.empty();
}

ShapeSite& ShapeBook::own_or_shared_site(Address pc, const ShadowMemory& memory) {
  const unsigned size = slots_.bus_bits() / 8;
  if (pc > slots_.address_mask() || !memory.knows(pc, size)) return site_at(pc);
  ShapeSite* const shared = shared_sites_[memory.get(pc, size)];
  if (shared == nullptr || has_own_shapes(pc)) return site_at(pc);
  shared->move_to(pc);
  return *shared;
}

Shape& ShapeBook::add_shape(ShapeSite& site) {
  if (!site.is_shared) may_have_shapes_.set(site.pc % may_have_shapes_.size());
  const Shape blank{.number = shapes_++};
  Shape& shape = keep<Shape>({&blank, 1}).front();
  // The list moves to twice the room whenever its size reaches a power of two.
  const std::size_t count = site.shapes.size();
  if ((count & (count - 1)) == 0) {
    draft_.shapes.assign(site.shapes.begin(), site.shapes.end());
    draft_.shapes.resize(std::max<std::size_t>(2 * count, 1));
    site.shapes = keep<Shape*>(draft_.shapes);
  }
  site.shapes = {site.shapes.data(), count + 1};
  site.shapes.back() = &shape;
  return shape;
}

void ShapeBook::prepare(Shape& shape, const Recipe& recipe) {
  const std::size_t count = recipe.accesses.size();
  auto formula = recipe.formulas.begin();
  shape = {.step = {.pc = recipe.pc,
                    .code = fixed_value(slots_, *formula),
                    .access_count = static_cast<std::uint16_t>(count),
                    .kind = recipe.kind},
           .number = shape.number,
           .next_pc = recipe.formulas.back()};
  ++recipes_;
  draft_.accesses.clear();
  draft_.dues.clear();
  draft_.operations.clear();
  const auto add_unless_fixed = [&](const Formula& evaluated) {
    if (!is_fixed(slots_, evaluated)) draft_.operations.push_back({.formula = evaluated});
  };
  add_unless_fixed(*formula++);

  for (const AccessRecipe& access : recipe.accesses) {
    shape.length += access.gap;
    shape.latest = std::max(shape.latest, std::min(shape.length, Access::max_offset));
    draft_.dues.push_back({std::min(shape.length, Access::max_offset), access.waits});
    if (access.waits != Waits::Never) add_wait(slots_, shape, access.waits);
    add_access(slots_, draft_, shape.length, access.pattern, formula[0], formula[1]);
    formula += 2;
  }
  shape.length += recipe.tail;
  const std::size_t blocks = std::max<std::size_t>(1, (count + Shape::block - 1) / Shape::block);
  draft_.accesses.resize(blocks * Shape::block, Access(0));
  std::for_each(formula, recipe.formulas.end() - 1, add_unless_fixed);
  draft_.operations.push_back({.is_end = true});
  for (std::size_t i = draft_.operations.size() - 1; i > 0; --i) {
    Operation& operation = draft_.operations[i - 1];
    operation.predictions =
        draft_.operations[i].predictions + (operation.formula.method == Method::Store ? 0 : 1);
  }

  shape.accesses = keep<Access>(draft_.accesses);
  shape.operations = keep<Operation>(draft_.operations);
  shape.dues = keep<Due>(draft_.dues);
  if (is_fixed(slots_, shape.next_pc)) shape.next = &site_at(fixed_value(slots_, shape.next_pc));
}

}  // namespace latchtrace::codec
