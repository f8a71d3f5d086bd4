#include "diff/exact/rejoin/pair_values.hpp"

#include <fmt/core.h>

#include "diff/exact/behaviours.hpp"

namespace latchtrace::exact {

namespace {

using Likeness = RunMemory::Likeness;

// The first register in which the instruction made a difference.
std::optional<std::size_t> differing_result(const RejoinContext& context, const StepPair& pair) {
  if (!pair.after) return std::nullopt;
  const CpuLayout& cpu = context.machine.cpu;
  const Both<Registers> before{pair.steps.a.before(), pair.steps.b.before()};
  for (std::size_t index = 0; index < before.a.size(); ++index) {
    const std::uint32_t now = context.comparer.differing_bits(*pair.after, index);
    if (now == 0) continue;
    const std::uint32_t earlier = context.comparer.differing_bits(before, index);
    const bool is_written = index == cpu.status
                                ? (isa::flags_of(cpu.id, now) & pair.instruction.flags_written) != 0
                                : (pair.instruction.registers_written >> index & 1U) != 0 &&
                                      (now & mask_of_size(pair.instruction.size)) != 0;
    if (is_written || (now & ~earlier) != 0) return index;
  }
  return std::nullopt;
}

// Whether a program finds at `address` what the firmware left there, and not its own file.
std::optional<Inherited> inherited_at(const RejoinContext& context, Address address) {
  for (const Side side : both_sides) {
    const Header& header = *context.headers[side];
    if (context.has_model() && !header.model.empty())
      return header.symbols.segment_at(address) == nullptr ? std::optional(Inherited::Ram)
                                                           : std::nullopt;
  }
  constexpr Address c64_screen = 0x0400;
  constexpr Address c64_programs = 0x0800;
  if (context.machine.family != Family::C64 || address >= c64_programs) return std::nullopt;
  return address < c64_screen ? Inherited::Ram : Inherited::Screen;
}

Finding result_finding(const RejoinContext& context, const StepPair& pair, std::size_t index) {
  Finding finding = context.comparer.finding_at(pair.steps, Finding::Kind::Flow, {});
  for (const Side side : both_sides) {
    finding.at(side)->outcome =
        fmt::format("leaves {} = ${:02x}", context.machine.cpu.register_names[index],
                    (*pair.after)[side][index]);
  }
  return finding;
}

void judge_pair_result(RejoinContext& context, const StepPair& pair, std::size_t index) {
  const CpuLayout& cpu = context.machine.cpu;
  const Address pc = pair.steps.a.step().pc;
  const auto example = [&] { return result_finding(context, pair, index); };
  const std::uint32_t flags =
      index == cpu.status ? context.comparer.differing_bits(*pair.after, index) : 0;
  const bool loads_alike =
      flags != 0 && pair.instruction.action == isa::Action::Move &&
      pair.instruction.destination.kind == isa::Operand::Kind::Register &&
      pair.instruction.destination.base != cpu.status &&
      (context.comparer.common().registers >> pair.instruction.destination.base & 1U) != 0;
  const bool swaps_stacks =
      ((pair.steps.a.before()[cpu.status] ^ pair.after->a[cpu.status]) & cpu.supervisor_bit) != 0;
  if (index == cpu.stack_pointer && swaps_stacks) return context.adopt(Inherited::Stack);
  if (pair.instruction.flow != isa::Flow::Next && context.is_disturbed) return context.pass_over();
  std::optional<Address> address;
  for (std::size_t which = 0; which < pair.reach.a.reads.size() && !loads_alike; ++which) {
    const Reach::Operand& read = pair.reach.a.reads[which];
    if (!read.is_used) continue;
    if (!read.address || read.is_stack || read.address != pair.reach.b.reads[which].address) {
      if (context.is_disturbed) return context.pass_over();
      if (context.has_model()) return context.adopt(Inherited::Ram);
      continue;
    }
    address = read.address;
    const Likeness likeness =
        context.memory.a.compare(context.memory.b, *address, pair.reach.a.size);
    if (likeness == Likeness::Unknown) return context.pass_over();
    if (likeness == Likeness::Same) continue;
    if (const auto what = inherited_at(context, *address)) return context.adopt(*what);
    return context.report(
        {{"memory that neither run wrote differs"}, Finding::Kind::Flow, pc, address}, example);
  }
  const bool decimal = (pair.steps.a.before()[cpu.status] & cpu.decimal_bit) != 0;
  context.report({other_result(pair.instruction, decimal, flags), Finding::Kind::Flow, pc, address},
                 example);
}

// What the logs show of the code and the accesses themselves.
bool judge_shown(RejoinContext& context, const StepPair& pair) {
  std::optional<Finding> finding = context.comparer.values(pair.steps);
  if (!finding) return true;
  const std::optional<Address> address = finding->a->address;
  const bool is_store = finding->kind == Finding::Kind::Write;
  const bool is_code = !context.comparer.same_code(pair.steps);
  const Address pc = pair.steps.a.step().pc;
  if (is_code && context.machine.is_rom_address(pc) && context.has_model()) {
    context.adopt(Inherited::Firmware);
  } else if (context.is_disturbed &&
             (!is_code || context.memory.a.compare(context.memory.b, pc, pair.instruction.length) ==
                              Likeness::Unknown)) {
    context.pass_over();
  } else {
    const std::string name = is_code
                                 ? std::string(other_code)
                                 : fmt::format("`{}` {} another value", pair.instruction.mnemonic,
                                               is_store ? "stores" : "reads");
    finding->detail.clear();
    context.report({{name}, is_store ? Finding::Kind::Write : Finding::Kind::Flow, pc, address},
                   [&] { return *finding; });
  }
  return false;
}

}  // namespace

bool have_same_inputs(const RejoinContext& context, const StepPair& pair) {
  const CpuLayout& cpu = context.machine.cpu;
  const Coverage& common = context.comparer.common();
  const isa::Instruction& instruction = pair.instruction;
  const Both<Registers> before{pair.steps.a.before(), pair.steps.b.before()};
  if (!common.code) return !context.is_disturbed;
  const bool shows_flags =
      (common.registers >> cpu.status & 1U) != 0 &&
      (instruction.flags_read & ~isa::flags_of(cpu.id, common.status_bits)) == 0;
  if (context.is_disturbed && ((instruction.registers_read & ~common.registers) != 0 ||
                               (instruction.flags_read != 0 && !shows_flags)))
    return false;
  for (std::size_t index = 0; index < before.a.size(); ++index) {
    const std::uint32_t bits = context.comparer.differing_bits(before, index);
    if (bits == 0) continue;
    if (index != cpu.status && (instruction.registers_read >> index & 1U) != 0) return false;
    if (index == cpu.status && instruction.flags_read != 0 &&
        ((isa::flags_of(cpu.id, bits) & instruction.flags_read) != 0 ||
         (bits & cpu.decimal_bit) != 0))
      return false;
  }
  return true;
}

bool judge_pair_values(RejoinContext& context, ChipReads& chips, const StepPair& pair) {
  const Both<std::optional<ChipReads::Read>> reads{
      chips.read_by(pair.steps.a, pair.instruction, pair.reach.a),
      chips.read_by(pair.steps.b, pair.instruction, pair.reach.b)};
  for (const Side side : both_sides) {
    if (reads[side]) chips.note(side, pair.steps[side], *reads[side]);
  }
  const std::optional<std::size_t> result = differing_result(context, pair);
  const bool same_code = context.comparer.same_code(pair.steps);
  if (same_code && reads.a && reads.b && reads.a->datum.address == reads.b->datum.address) {
    const bool both_show = reads.a->is_shown && reads.b->is_shown;
    if (both_show ? reads.a->datum.value != reads.b->datum.value : result && pair.same_inputs) {
      chips.judge(pair, {*reads.a, *reads.b});
      return false;
    }
  }
  if (!pair.same_inputs && same_code) return false;
  if (!result || !same_code) return judge_shown(context, pair);
  judge_pair_result(context, pair, *result);
  return false;
}

}  // namespace latchtrace::exact
