// The values of instructions that only one run executes.

#include "analysis/effects.hpp"
#include "diff/match/values.hpp"

namespace latchtrace::match {

// Instructions that one build runs in a row, with all that they call, are one suspect.
Taint Values::own_code(Side side, Context& context) {
  constexpr Address longest_hole = 8;  // bytes of branches between two working instructions
  Site& site = context.at[side].site();
  Taint& stretch = context.own_code[side];
  if (!has_suspects(stretch)) {
    Suspect suspect{.kind = Suspect::Kind::OwnCode};
    suspect.at[side] = context.at[side].moment();
    stretch = alignment_.suspect(site.taint, suspect);
  }
  if (!has_suspects(stretch)) return stretch;
  Suspect& code = taints_[taints_.suspects_in(stretch).front()];
  const Address offset = site.pc - code.at[side].pc();
  if (code.kind == Suspect::Kind::OwnCode && site.partner == nullptr &&
      offset <= code.size + longest_hole && offset >= code.size &&
      (code.size == 0 || context.own_depth[side] == context.at[side].depth())) {
    context.own_depth[side] = context.at[side].depth();
    code.size = offset + site.instruction.length;
  }
  return stretch;
}

Taint Values::alone(Side side, Context& context, Taint reason) {
  const Cursor& cursor = context.at[side];
  Site& site = cursor.site();
  const isa::Instruction& instruction = site.instruction;
  if (!cursor.at_work()) return reason;
  if (site.ignored) reason = Taint::Ignored;
  const bool is_own = reason == Taint::None;
  if (is_own) reason = own_code(side, context);
  if (const Datum pointer = is_own ? cursor.data().pointer : Datum{})
    taints_.vote(explainer_.lone_bytes(side, pointer.address, pointer.size), true);
  if (site.depth_change != 0) return reason;
  if (moves_list(instruction)) {
    register_list_alone(side, context, reason, is_own);
    return reason;
  }

  const DataAccesses data = cursor.data();
  const bool restores = instruction.action == isa::Action::Move &&
                        (pushes(instruction, cpu_) || pulls(instruction, cpu_));
  Taint taint = Taint::None;
  if (restores || is_own || has(reason, Taint::Timing)) {
    taint = explainer_.lone_operand(side, context, instruction.source, data.reads[0]);
    if (plain_action(instruction) != isa::Action::Move) {
      const Datum& read = data.reads[is_memory(instruction.source) ? 1 : 0];
      taint = taints_.join(taint,
                           explainer_.lone_operand(side, context, instruction.destination, read));
    }
  }
  // Restructured code passes on a difference that it is given, and is no further reason for it.
  if (is_own ? !restores && !taints_.has_cause(taint) : !restores || taint == Taint::None)
    taint = taints_.join(taint, reason);

  if (data.write && instruction.flow == isa::Flow::Next) {
    store_alone(side, context, data.write, restores ? taint : taints_.join(taint, reason), is_own);
  }
  const std::uint32_t modes = cursor.before()[cpu_.status] ^ cursor.after()[cpu_.status];
  if ((modes & cpu_.decimal_bit) != 0 ||
      (instruction.action == isa::Action::SetFlags && instruction.flags_written == 0))
    context.labels.mode = reason;
  if ((modes & cpu_.interrupt_mask) != 0 && has_suspects(reason) && !context.is_handler)
    interrupt_mask_ = reason;
  context.labels.set_flags(instruction.flags_written, taint);
  label_registers(context.labels.registers[side], result_registers(instruction), taint);
  return taint;
}

void Values::store_alone(Side side, const Context& context, const Datum& datum, Taint taint,
                         bool is_own) {
  // A log may leave out the store that corresponds.
  if (alignment_.runs[side].code.is_ignored({datum.address, datum.address}) ||
      !alignment_.runs[other(side)].trace.header().coverage.accesses) {
    taint = Taint::Ignored;
  }
  using Kind = MemoryCell::Store;
  Stores::Store store{.kind = context.at[side].is_on_stack(datum.address) ? Kind::Stack
                              : is_own                                    ? Kind::Own
                                                                          : Kind::Lone,
                      .at = context.moments(),
                      .taint = taint};
  store.data[side] = datum;
  stores_.add(store);
}

void Values::register_list_alone(Side side, Context& context, Taint reason, bool is_own) {
  const Cursor& cursor = context.at[side];
  const isa::Instruction& instruction = cursor.site().instruction;
  const Taint added = pushes(instruction, cpu_) || pulls(instruction, cpu_) ? Taint::None : reason;
  for (const auto& [number, datum] : list_items(instruction, cursor.accesses())) {
    Taint& label = context.labels.registers[side][number];
    if (is_memory(instruction.destination)) {
      store_alone(side, context, datum, taints_.join(label, added), is_own);
    } else {
      label = taints_.join(explainer_.lone_bytes(side, datum.address, datum.size), added);
    }
  }
}

}  // namespace latchtrace::match
