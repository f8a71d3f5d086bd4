#include "replayer/known_steps.hpp"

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

const KnownStep& KnownSteps::of(const Frame& frame, const Step& step) {
  if (step.kind != StepKind::Instruction) {
    other_.text = text_of_other_step(*header_.machine, step);
    other_.symbol = printable(header_.symbols.describe(step.pc));
    return other_;
  }
  return cache_.of(frame, step, [&](Address pc, ByteView bytes) {
    return describe_instruction(header_, pc, bytes);
  });
}

KnownStep describe_instruction(const Header& header, Address pc, ByteView bytes) {
  const auto name = [&](Address address) { return printable(header.symbols.describe(address)); };
  if (!header.coverage.code) return {.text = "?", .symbol = name(pc)};
  const Cpu cpu = header.machine->cpu.id;
  return {isa::decode(cpu, pc, bytes), isa::disassemble(cpu, pc, bytes, name), name(pc)};
}

}  // namespace latchtrace
