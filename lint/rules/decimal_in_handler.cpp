// A 6510 enters a handler with the decimal flag as the interrupted code had it. Commodore's KERNAL
// hands it on. Open ROMs clear it, which would hide the mistake, so a ROM's `cld` does not count.

#include <fmt/core.h>

#include "analysis/register_watch.hpp"
#include "diff/explain/wording.hpp"
#include "lint/watchers.hpp"
#include "models/mos6510/alu.hpp"

namespace latchtrace {

namespace {

class DecimalInHandler : public Watcher {
 public:
  explicit DecimalInHandler(LintContext& context)
      : context_(context), cpu_(context.machine().cpu) {}

  void watch(const FrameIndex& index) override {
    for (const StepSpan& span : index.spans()) {
      if (!span.handler || (span.handler->registers[cpu_.status] & cpu_.decimal_bit) == 0) continue;
      Cycle& settled = settled_.at(span.depth);
      for (std::size_t step = span.begin; step < span.end && settled != span.handler->cycle;
           ++step) {
        const Step& at = index.frame().steps[step];
        if (at.kind != StepKind::Instruction || context_.is_firmware(at.pc)) continue;
        const isa::Instruction instruction = instruction_at(cpu_.id, index.frame(), step);
        if (instruction.mnemonic == "cld" || instruction.mnemonic == "sed")
          settled = span.handler->cycle;
        if (instruction.mnemonic == "adc" || instruction.mnemonic == "sbc")
          check(index, span, step, instruction);
      }
    }
  }

 private:
  void check(const FrameIndex& index, const StepSpan& span, std::size_t step,
             const isa::Instruction& instruction) {
    const Frame& frame = index.frame();
    const Registers before = frame.before(step);
    const OperandValues values = operand_values(
        instruction, data_accesses(instruction, frame.accesses_of(frame.steps[step])), before);
    const auto work_out = [&](bool in_decimal) {
      mos6510::Alu alu;
      alu.a = values.destination;
      alu.status = (before[cpu_.status] & ~cpu_.decimal_bit) | (in_decimal ? cpu_.decimal_bit : 0);
      instruction.mnemonic == "adc" ? alu.consume<mos6510::Operation::Adc>(values.source)
                                    : alu.consume<mos6510::Operation::Sbc>(values.source);
      return alu;
    };
    const mos6510::Alu binary = work_out(false);
    const mos6510::Alu decimal = work_out(true);
    if (!is_used(frame, step + 1, span.end, decimal.a != binary.a,
                 decimal.has(mos6510::CarryBit) != binary.has(mos6510::CarryBit)))
      return;

    Complaint* complaint = context_.complaints.add(LintRule::DecimalInHandler, index.moment(step));
    if (complaint == nullptr) return;
    complaint->say(
        fmt::format("the decimal flag is set, as the interrupted code left it: {} {} {} gives {}, "
                    "not {}{}",
                    hex_of(values.destination, 1), instruction.mnemonic == "adc" ? '+' : '-',
                    hex_of(values.source, 1), hex_of(decimal.a, 1), hex_of(binary.a, 1),
                    (before[cpu_.status] & cpu_.decimal_bit) != 0
                        ? ""
                        : ", under Commodore's KERNAL; the firmware of this run clears the flag"),
        "begin the handler with `cld`; `rti` puts the flag back");
    const auto is_sed = [](const isa::Instruction& earlier, Registers) {
      return earlier.mnemonic == "sed";
    };
    if (const auto setter = context_.history.last_instruction(span.handler->at, is_sed))
      complaint->relate("set by", *setter);
  }

  // A subtraction may be made only for the carry, which comes out the same.
  [[nodiscard]] bool is_used(const Frame& frame, std::size_t step, std::size_t end, bool result,
                             bool carry) const {
    RegisterWatch sum(cpu_);
    if (result) sum.watch(mos6510_register::A, 0xff);
    for (; step < end && (carry || sum.watched() != 0); ++step) {
      const isa::Instruction next = instruction_at(cpu_.id, frame, step);
      const bool is_saved = sum.watched() != 0 && next.mnemonic == "pha";
      if (is_saved || sum.follow(next) || (carry && (next.flags_read & isa::Carry) != 0))
        return true;
      carry = carry && (next.flags_written & isa::Carry) == 0;
    }
    return false;
  }

  LintContext& context_;
  CpuLayout cpu_;
  // At each depth, when the last handler began that has chosen the flag for itself.
  std::array<Cycle, HandlerNesting::deepest + 2> settled_{};
};

}  // namespace

std::unique_ptr<Watcher> watch_decimal_in_handler(LintContext& context) {
  if (context.machine().cpu.decimal_bit == 0) return nullptr;
  return std::make_unique<DecimalInHandler>(context);
}

}  // namespace latchtrace
