#include "replayer/instruction_cache.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "replayer/names.hpp"

namespace latchtrace {

namespace {

std::string text_of_other_step(const Machine& machine, const Step& step) {
  if (step.kind == StepKind::Interrupt)
    return "interrupt: " + interrupt_names(machine, step.code >> 16U);
  return "... " + (step.code == 0 ? "some" : std::to_string(step.code)) + " instructions left out";
}

}  // namespace

const KnownStep& InstructionCache::of(const Frame& frame, const Step& step) {
  if (step.kind != StepKind::Instruction) {
    other_.text = text_of_other_step(*header_.machine, step);
    other_.symbol = printable(header_.symbols.describe(step.pc));
    return other_;
  }
  // A run through random memory must not fill ours.
  constexpr std::size_t capacity = 1U << 17U;
  if (entries_.size() > capacity) entries_.clear();

  const InstructionBytes bytes = instruction_bytes(step, frame.accesses_of(step));
  const auto [found, is_new] = entries_.try_emplace(step.pc);
  Entry& entry = found->second;
  const std::size_t length = entry.known.instruction.length;
  if (is_new || !std::equal(bytes.begin(), bytes.begin() + length, entry.bytes.begin())) {
    entry = {bytes, describe_instruction(header_, step.pc, bytes)};
  }
  return entry.known;
}

KnownStep describe_instruction(const Header& header, Address pc, ByteView bytes) {
  const auto name = [&](Address address) { return printable(header.symbols.describe(address)); };
  if (!header.coverage.code) return {.text = "?", .symbol = name(pc)};
  const Cpu cpu = header.machine->cpu.id;
  return {isa::decode(cpu, pc, bytes), isa::disassemble(cpu, pc, bytes, name), name(pc)};
}

}  // namespace latchtrace
