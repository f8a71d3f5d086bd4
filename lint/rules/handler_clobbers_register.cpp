// A handler returns with a register changed, and the code that it interrupted goes on to use it.

#include <fmt/core.h>

#include "analysis/effects.hpp"
#include "analysis/register_watch.hpp"
#include "diff/explain/wording.hpp"
#include "lint/watchers.hpp"

namespace latchtrace {

namespace {

class HandlerClobbersRegister : public Watcher {
 public:
  explicit HandlerClobbersRegister(LintContext& context)
      : context_(context),
        cpu_(context.machine().cpu),
        uses_(cpu_.id),
        levels_(HandlerNesting::deepest + 2, Level{RegisterWatch(cpu_)}) {}

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    for (const StepSpan& span : index.spans()) {
      const Step& first = frame.steps[span.begin];
      if (const auto ended = std::exchange(ended_, nullptr); ended && ended->at.pc() == first.pc)
        resume(*ended, frame.before(span.begin));
      Level& level = levels_.at(span.depth);
      if (first.kind == StepKind::Interrupt) level.watch = RegisterWatch(cpu_);
      for (std::size_t step = span.begin; step < span.end && level.watch.watched() != 0; ++step) {
        if ((uses_.of(frame, step) & level.watch.watched()) == 0) continue;
        const isa::Instruction user = instruction_at(cpu_.id, frame, step);
        const auto used = level.watch.follow(user);
        if (used && !awaits_change(frame, step, user))
          complain(*used, level.changes.at(*used), index.moment(step), user);
      }
      if (span.ended) {
        ended_ = span.ended;
        return_ = index.moment(span.end - 1);
      }
    }
  }

 private:
  struct Change {
    Moment entry;
    Moment exit;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
  };
  // The main program, or the handler at one depth.
  struct Level {
    RegisterWatch watch;
    std::array<Change, m68000_register::Count> changes;
  };
  // What a second look at one handler's change to one register has shown.
  struct Writer {
    Moment at;
    bool updates = false;  // it counts in the register, or sets bits in it
  };

  // A scheduler that resumes another task at the same instruction does so on another stack.
  void resume(const HandlerEntry& handler, Registers now) {
    if (now[cpu_.stack_pointer] != handler.registers[cpu_.stack_pointer]) return;
    Level& level = levels_.at(handler.depth - 1);
    for (std::uint8_t number = 0; number < cpu_.stack_pointer; ++number) {
      const std::uint32_t changed = now[number] ^ handler.registers.at(number);
      if (changed == 0) continue;
      level.watch.watch(number, changed);
      level.changes.at(number) = {handler.at, return_, handler.registers.at(number), now[number]};
    }
  }

  // A loop that does nothing but test registers can only be ended by a handler.
  [[nodiscard]] bool awaits_change(const Frame& frame, std::size_t step,
                                   const isa::Instruction& user) const {
    if (user.registers_written != 0 || is_memory(user.source) || is_memory(user.destination))
      return false;
    if (step + 1 == frame.steps.size() || frame.steps[step + 1].kind != StepKind::Instruction)
      return true;  // in doubt
    const isa::Instruction next = instruction_at(cpu_.id, frame, step + 1);
    return next.flow == isa::Flow::Branch && next.registers_written == 0 &&
           next.destination.value == frame.steps[step].pc;
  }

  Writer first_writer(std::uint8_t number, const Change& change) {
    for (std::uint64_t at = change.entry.frame(); at <= change.exit.frame(); ++at) {
      const Frame& frame = context_.history.frame(at);
      const std::size_t end = at == change.exit.frame() ? change.exit.step() : frame.steps.size();
      for (std::size_t step = at == change.entry.frame() ? change.entry.step() : 0; step < end;
           ++step) {
        const Address pc = frame.steps[step].pc;
        if (frame.steps[step].kind != StepKind::Instruction || context_.is_firmware(pc)) continue;
        const isa::Instruction instruction = instruction_at(cpu_.id, frame, step);
        if ((instruction.registers_written >> number & 1U) == 0) continue;
        const bool updates = (instruction.registers_read >> number & 1U) != 0 &&
                             instruction.source.kind == isa::Operand::Kind::Immediate &&
                             frame.before(step)[number] == change.from;
        return {{at, step, pc}, updates};
      }
    }
    return {change.exit};
  }

  void complain(std::uint8_t number, const Change& change, Moment use,
                const isa::Instruction& user) {
    const auto [writer, is_new] = writers_.try_emplace({change.exit.pc(), number});
    if (is_new && writers_.size() <= Complaints::most_of_a_rule)
      writer->second = first_writer(number, change);
    // A 68000 has registers to spare for a count of frames, which the program only looks at.
    const bool is_shared = writer->second.updates && cpu_.id == Cpu::M68000 &&
                           (user.registers_written >> number & 1U) == 0;
    if (is_shared || !writer->second.at) return;
    if (context_.is_firmware(writer->second.at.pc()) && context_.is_firmware(use.pc())) return;

    // All that one handler fails to restore is one mistake.
    const Moment place = places_.try_emplace(change.exit.pc(), writer->second.at).first->second;
    Complaint* complaint = context_.complaints.add(LintRule::HandlerClobbersRegister, place);
    if (complaint == nullptr) return;
    const std::string_view name = cpu_.register_names[number];
    complaint->say(
        fmt::format(
            "the interrupt handler returns with {} changed from {} to {}, and the code that "
            "it interrupted then uses it",
            name, hex_of(change.from, cpu_.register_size), hex_of(change.to, cpu_.register_size)),
        fmt::format(
            "save {}, and any other register that the handler changes, on entry, and restore "
            "them in reverse order before it returns",
            name));
    complaint->relate("used by", use);
  }

  LintContext& context_;
  const CpuLayout& cpu_;
  RegisterUses uses_;
  std::vector<Level> levels_;
  std::shared_ptr<const HandlerEntry> ended_;                   // by the last step
  Moment return_;                                               // that step
  std::map<std::pair<Address, std::uint8_t>, Writer> writers_;  // by the return and the register
  std::map<Address, Moment> places_;                            // by the return
};

}  // namespace

std::unique_ptr<Watcher> watch_handler_clobbers_register(LintContext& context) {
  return std::make_unique<HandlerClobbersRegister>(context);
}

}  // namespace latchtrace
