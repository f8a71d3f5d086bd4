#include "importer/steps/access_kinds.hpp"

#include <algorithm>
#include <bit>

#include "importer/steps/bus_plan.hpp"
#include "isa/traits.hpp"

namespace latchtrace::logs {

namespace {

constexpr bool writes(AccessKind kind) { return kind >= AccessKind::Write; }

// Of two accesses in a row to one address, only the second counts.
void label_repeats(std::vector<ReportedAccess>& accesses) {
  for (std::size_t i = 1; i < accesses.size(); ++i) {
    ReportedAccess& earlier = accesses[i - 1];
    if (earlier.address != accesses[i].address) continue;
    if (writes(earlier.kind) != writes(accesses[i].kind)) continue;
    if (earlier.kind == AccessKind::Read) earlier.kind = AccessKind::DummyRead;
    if (earlier.kind == AccessKind::Write) earlier.kind = AccessKind::DummyWrite;
  }
}

// Each access takes the last role that it can have, since an emulator that leaves out cycles
// leaves out the earlier of two alike.
void label_by_plan(const BusPlan& plan, const Observation& step,
                   std::vector<ReportedAccess>& accesses) {
  auto unused = plan.rbegin();
  const ReportedAccess* later = nullptr;
  for (auto access = accesses.rbegin(); access != accesses.rend(); later = &*access++) {
    const auto role = std::find_if(unused, plan.rend(), [&](BusRole each) {
      const bool is_fixup = each == BusRole::Fixup || each == BusRole::FixupIfCrossed;
      if (is_fixup && later != nullptr && ((later->address ^ access->address) & 0xffU) != 0) {
        return false;
      }
      return writes(kind_of(each)) == writes(access->kind) &&
             may_address(each, step.pc, step.code, access->address);
    });
    if (role == plan.rend()) continue;
    access->kind = kind_of(*role);
    unused = role + 1;
  }
}

void label_mos6510(const InstructionFacts* facts, const Observation& step, Address next,
                   std::vector<ReportedAccess>& accesses) {
  label_repeats(accesses);
  if (facts != nullptr && !facts->is_whole()) return;
  // An emulator may learn that an instruction begins only once it has read the opcode.
  if (!writes(accesses.back().kind) && accesses.back().address == next && accesses.size() > 1 &&
      accesses.front().address != step.pc) {
    accesses.pop_back();
  }
  label_by_plan(facts != nullptr ? bus_plan(step.code.bytes[0]) : interrupt_bus_plan(), step,
                accesses);
}

// CLR, Scc and MOVE from SR read what they are about to replace, and MOVEM a word too many.
unsigned bytes_read_for_use(const isa::Instruction& instruction) {
  using Kind = isa::Operand::Kind;
  if (instruction.destination.kind == Kind::RegisterList) {
    return std::popcount(instruction.destination.value) * instruction.size;
  }
  return only_stores(instruction) ? 0 : ~0U;
}

void label_m68000(const InstructionFacts* facts, const Observation& step, Address next,
                  std::vector<ReportedAccess>& accesses) {
  constexpr Address prefetch_size = 4;
  constexpr Address acknowledge_cycle = 0xfffff0;
  const bool is_known = facts != nullptr && facts->is_whole();
  const Address length = is_known ? facts->instruction().length : 0;
  const bool branches = is_known && facts->instruction().flow == isa::Flow::Branch;
  const unsigned wanted = is_known ? bytes_read_for_use(facts->instruction()) : ~0U;
  unsigned read = 0;
  for (ReportedAccess& access : accesses) {
    if (access.kind != AccessKind::Read) continue;
    const Address address = access.address & m68000_layout.address_mask;
    const bool is_code =
        address - step.pc < length + prefetch_size || address - next < prefetch_size;
    if (branches || (is_code && access.size > 1)) {
      access.kind = AccessKind::Fetch;
    } else if (read >= wanted || (facts == nullptr && address >= acknowledge_cycle)) {
      access.kind = AccessKind::DummyRead;
    } else {
      read += access.size;
    }
  }
}

}  // namespace

void label_accesses(Cpu cpu, const InstructionFacts* facts, const Observation& step, Address next,
                    std::vector<ReportedAccess>& accesses) {
  const auto is_labelled = [](const ReportedAccess& access) {
    return access.kind != AccessKind::Read && access.kind != AccessKind::Write;
  };
  if (accesses.empty() || std::ranges::any_of(accesses, is_labelled)) return;
  switch (cpu) {
    case Cpu::Mos6510:
      return label_mos6510(facts, step, next, accesses);
    case Cpu::M68000:
      return label_m68000(facts, step, next, accesses);
  }
}

}  // namespace latchtrace::logs
