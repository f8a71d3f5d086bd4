// The values of instructions that only one run executes.

#include "diff/match/effects.hpp"
#include "diff/match/values.hpp"

namespace latchtrace::align {

Origin Values::alone(Side side, Context& context, Origin reason) {
  const Cursor& cursor = context.at[side];
  Site& site = cursor.site();
  const isa::Instruction& instruction = site.instruction;
  if (!cursor.at_work() || site.depth_change != 0) return reason;
  if (site.ignored) reason = Origin::Ignored;
  if (moves_list(instruction)) {
    register_list_alone(side, context, reason);
    return reason;
  }
  const DataAccesses data = cursor.data();
  // After a parting, the way that the other run did not take is in its build too.
  const bool shared_code = site.partner != nullptr || reason != Origin::None;
  if (shared_code && !is_excuse(reason) && !data.reads[0].chip) {
    for (unsigned index = 0; index < data.reads[0].size; ++index) {
      stores_.note_read(side, data.reads[0].address + index);
    }
  }
  const bool restores = instruction.action == isa::Action::Move &&
                        (pushes(instruction, cpu_) || pulls(instruction, cpu_));
  Origin origin = reason;
  if (restores || reason == Origin::None) {
    origin = explainer_.lone_operand(side, context, instruction.source, data.reads[0]);
    if (plain_action(instruction) != isa::Action::Move) {
      const Datum& read = data.reads[is_memory(instruction.source) ? 1 : 0];
      origin = study_.origins.join(
          origin, explainer_.lone_operand(side, context, instruction.destination, read));
    }
  }
  if (origin == Origin::None && !restores) origin = study_.suspect(site.origin);
  if (origin == Origin::None) origin = reason;
  if (data.write && instruction.flow == isa::Flow::Next) {
    store_alone(side, context, data.write, origin, reason);
  }
  context.labels.set_flags(instruction.flags_written, origin);
  label_registers(context.labels.registers[side], result_registers(instruction), origin);
  return origin;
}

void Values::store_alone(Side side, const Context& context, const Datum& datum, Origin origin,
                         Origin reason) {
  Site& site = context.at[side].site();
  const bool is_push = pushes(site.instruction, cpu_);
  // A log may leave out the store that corresponds.
  if (study_.runs[side].code.is_ignored({datum.address, datum.address}) ||
      !study_.runs[other(side)].trace.header().coverage.accesses) {
    origin = reason = Origin::Ignored;
  }
  // Whatever the value, that only one run stores it needs explaining.
  if (!is_push && reason == Origin::None) {
    origin = study_.origins.join(origin, study_.suspect(site.origin));
  }
  stores_.add({.side = side,
               .datum = datum,
               .at = context.moments(),
               .origin = origin,
               .reason = reason,
               .is_quiet = is_push});
}

void Values::register_list_alone(Side side, Context& context, Origin reason) {
  Site& site = context.at[side].site();
  const bool restores = pushes(site.instruction, cpu_) || pulls(site.instruction, cpu_);
  for (const auto& [number, datum] : list_items(context.at[side])) {
    Origin& label = context.labels.registers[side][number];
    if (is_memory(site.instruction.destination)) {
      store_alone(side, context, datum, restores || reason == Origin::None ? label : reason,
                  reason);
      continue;
    }
    label = restores || reason == Origin::None
                ? explainer_.lone_bytes(side, datum.address, datum.size)
                : reason;
    if (label == Origin::None && !restores) label = study_.suspect(site.origin);
  }
}

}  // namespace latchtrace::align
