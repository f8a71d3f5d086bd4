#include "diff/explain/remedies.hpp"

#include "analysis/effects.hpp"

namespace latchtrace {

namespace {

using match::Suspect;

// More than this is no edit of a table or a picture, and would take long to lend.
constexpr std::uint32_t most_bytes_lent = 1U << 16U;

Bytes no_operation(Cpu cpu) {
  switch (cpu) {
    case Cpu::Mos6510:
      return {0xea};
    case Cpu::M68000:
      return {0x4e, 0x71};
  }
  std::abort();
}

// With the branches at its end that lead back into it, or past what follows.
Remedy without_own_code(const RunsInQuestion& runs, const Suspect& suspect) {
  const Side side = suspect.at.a ? Side::A : Side::B;
  const CpuLayout& cpu = runs.traces[side]->machine().cpu;
  const LoadedMemory image(runs, side);
  const Address first = suspect.at[side].pc();
  Address end = first + suspect.size;
  while (suspect.size != 0) {
    InstructionBytes bytes{};
    for (Address n = 0; n < bytes.size(); ++n) bytes[n] = image[end + n];
    const isa::Instruction next = isa::decode(cpu.id, end, bytes);
    if (next.flow != isa::Flow::Branch || runs.maps.code_from(side).find(end)) break;
    end += next.length;
  }
  Remedy remedy;
  const Bytes nop = no_operation(cpu.id);
  for (Address at = first; at < end; ++at)
    image.overwrite(at, nop[(at - first) % nop.size()], remedy[side]);
  return remedy;
}

// B's instruction gets A's opcode, or else A's operand, as the place in B that it names.
Remedy with_instruction_of_a(const RunsInQuestion& runs, const Suspect& suspect) {
  const std::optional<Execution> a = runs.execution(Side::A, suspect);
  const std::optional<Execution> b = runs.execution(Side::B, suspect);
  if (!a || !b || a->instruction.length != b->instruction.length) return {};
  const CpuLayout& cpu = runs.traces.a->machine().cpu;
  const LoadedMemory image(runs, Side::B);
  InstructionBytes bytes = a->bytes;
  std::size_t count = cpu.opcode_size;
  if (suspect.kind == Suspect::Kind::Decision) {
    count = 1;  // the rest of a short branch is its distance
  } else if (std::equal(bytes.begin(), bytes.begin() + count, b->bytes.begin())) {
    const bool immediate = a->instruction.source.kind == isa::Operand::Kind::Immediate &&
                           suspect.kind != Suspect::Kind::Place;
    count =
        immediate ? count + std::max(a->instruction.size, cpu.opcode_size) : a->instruction.length;
    if (!immediate && !cpu.big_endian) {
      const isa::Operand& operand =
          is_memory(a->instruction.source) ? a->instruction.source : a->instruction.destination;
      const bool is_fixed = runs.traces.a->header().symbols.segment_at(operand.value) == nullptr;
      const Address place = is_fixed ? operand.value : runs.maps.data_to_b.estimate(operand.value);
      bytes[1] = place;
      bytes[2] = place >> 8U;
    }
  }
  Remedy remedy;
  for (Address n = 0; n < std::min<std::size_t>(count, a->instruction.length); ++n) {
    image.patch(b->point.pc + n, bytes[n], remedy.b);
  }
  return remedy;
}

}  // namespace

Remedy remedy_for(const RunsInQuestion& runs, Both<Address> first, std::uint32_t size) {
  const Both<LoadedMemory> images{{runs, Side::A}, {runs, Side::B}};
  Remedy remedy;
  for (Address n = 0; n < std::min(size, most_bytes_lent); ++n) {
    images.b.patch(first.b + n, images.a[first.a + n], remedy.b);
  }
  return remedy;
}

Remedy remedy_for(const RunsInQuestion& runs, const Suspect& suspect) {
  switch (suspect.kind) {
    case Suspect::Kind::OwnCode:
      return without_own_code(runs, suspect);
    case Suspect::Kind::Data:
      return remedy_for(runs, suspect.address, suspect.size);
    case Suspect::Kind::Operand:
    case Suspect::Kind::Operation:
    case Suspect::Kind::Place:
    case Suspect::Kind::Decision:
      return with_instruction_of_a(runs, suspect);
    case Suspect::Kind::Duration:
    case Suspect::Kind::Latch:
    case Suspect::Kind::Input:
    case Suspect::Kind::Blit:
      break;
  }
  return {};
}

}  // namespace latchtrace
