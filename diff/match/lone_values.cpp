// The values of instructions that only one run executes.

#include "analysis/effects.hpp"
#include "diff/match/values.hpp"

namespace latchtrace::match {

Taint Values::alone(Side side, Context& context, Taint reason) {
  const Cursor& cursor = context.at[side];
  Site& site = cursor.site();
  const isa::Instruction& instruction = site.instruction;
  if (!cursor.at_work() || site.depth_change != 0) return reason;
  if (site.ignored) reason = Taint::Ignored;
  if (moves_list(instruction)) {
    register_list_alone(side, context, reason);
    return reason;
  }
  const DataAccesses data = cursor.data();
  // After a divergence, the way that the other run did not take is in its build too.
  const bool shared_code = site.partner != nullptr || reason != Taint::None;
  if (shared_code && !is_excuse(reason) && !data.reads[0].chip) {
    for (unsigned index = 0; index < data.reads[0].size; ++index) {
      stores_.note_read(side, data.reads[0].address + index);
    }
  }
  const bool restores = instruction.action == isa::Action::Move &&
                        (pushes(instruction, cpu_) || pulls(instruction, cpu_));
  Taint taint = reason;
  if (restores || reason == Taint::None) {
    taint = explainer_.lone_operand(side, context, instruction.source, data.reads[0]);
    if (plain_action(instruction) != isa::Action::Move) {
      const Datum& read = data.reads[is_memory(instruction.source) ? 1 : 0];
      taint = alignment_.taints.join(
          taint, explainer_.lone_operand(side, context, instruction.destination, read));
    }
  }
  if (taint == Taint::None && !restores) taint = alignment_.suspect(site.taint);
  if (taint == Taint::None) taint = reason;
  if (data.write && instruction.flow == isa::Flow::Next) {
    store_alone(side, context, data.write, taint, reason);
  }
  context.labels.set_flags(instruction.flags_written, taint);
  label_registers(context.labels.registers[side], result_registers(instruction), taint);
  return taint;
}

void Values::store_alone(Side side, const Context& context, const Datum& datum, Taint taint,
                         Taint reason) {
  Site& site = context.at[side].site();
  const bool is_push = pushes(site.instruction, cpu_);
  // A log may leave out the store that corresponds.
  if (alignment_.runs[side].code.is_ignored({datum.address, datum.address}) ||
      !alignment_.runs[other(side)].trace.header().coverage.accesses) {
    taint = reason = Taint::Ignored;
  }
  // Whatever the value, that only one run stores it needs explaining.
  if (!is_push && reason == Taint::None) {
    taint = alignment_.taints.join(taint, alignment_.suspect(site.taint));
  }
  stores_.add({.side = side,
               .datum = datum,
               .at = context.moments(),
               .taint = taint,
               .reason = reason,
               .is_quiet = is_push});
}

void Values::register_list_alone(Side side, Context& context, Taint reason) {
  Site& site = context.at[side].site();
  const bool restores = pushes(site.instruction, cpu_) || pulls(site.instruction, cpu_);
  for (const auto& [number, datum] :
       list_items(context.at[side].site().instruction, context.at[side].accesses())) {
    Taint& label = context.labels.registers[side][number];
    if (is_memory(site.instruction.destination)) {
      store_alone(side, context, datum, restores || reason == Taint::None ? label : reason, reason);
      continue;
    }
    label = restores || reason == Taint::None
                ? explainer_.lone_bytes(side, datum.address, datum.size)
                : reason;
    if (label == Taint::None && !restores) label = alignment_.suspect(site.taint);
  }
}

}  // namespace latchtrace::match
