// A 6510's `jmp ($xxff)` takes the high byte of its target from $xx00, and not from the next page.

#include <fmt/core.h>

#include "analysis/runtime.hpp"
#include "diff/explain/wording.hpp"
#include "lint/watchers.hpp"

namespace latchtrace {

namespace {

constexpr std::uint32_t jump_through_page_end = 0x6cff;  // its first two bytes
// Each needs a second look at the trace.
constexpr std::size_t most_jumps_examined = 32;

class IndirectJumpWraps : public Watcher {
 public:
  explicit IndirectJumpWraps(LintContext& context) : context_(context) {}

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    for (const Step& step : frame.steps) {
      if (step.code >> 16U != jump_through_page_end || step.kind != StepKind::Instruction) continue;
      const std::size_t number = &step - frame.steps.data();
      const Datum pointer =
          data_accesses(instruction_at(Cpu::Mos6510, frame, number), frame.accesses_of(step))
              .pointer;
      // A Datum has the byte at the lower address, which is here the high one, on top.
      const Jump jump{index.moment(number), (step.code & 0xff00U) | 0xffU, pointer.value};
      const auto is_same = [&](const Jump& other) {
        return other.at.pc() == step.pc && other.vector == jump.vector &&
               other.target == jump.target;
      };
      if (jumps_.size() < most_jumps_examined && std::ranges::none_of(jumps_, is_same))
        jumps_.push_back(jump);
    }
  }

  void finish() override {
    for (const Jump& jump : jumps_) judge(jump);
  }

 private:
  struct Jump {
    Moment at;
    Address vector = 0;
    Address target = 0;
  };

  [[nodiscard]] bool is_programs(Address address) const {
    return context_.header().symbols.segment_at(address) != nullptr ||
           context_.trace.chunk_for({Position::Kind::Write, address}).has_value();
  }

  // A programmer who knows of it has put no address at the vector that the jump could mean.
  void judge(const Jump& jump) {
    History& history = context_.history;
    const Address next = (jump.vector + 1) & 0xffffU;
    const Address start = jump.vector & 0xff00U;
    const Cycle now = history.time_of(jump.at);
    const std::optional<Write> stored = history.writes().last(byte_at(next), now);
    if (!stored) {
      const bool is_prepared = history.writes().last(byte_at(start), now) &&
                               history.writes().last(byte_at(jump.vector), now) &&
                               is_programs(jump.target);
      if (is_prepared || !is_programs(next)) return;
    }
    const std::optional<std::uint8_t> high =
        stored && stored->value ? std::optional(stored->byte(next)) : history.byte_as_loaded(next);
    const Address meant = Address{high.value_or(0)} << 8U | (jump.target & 0xffU);
    const bool is_code = is_programs(meant) || (stored && is_in_rom(context_.trace, meant));
    if (!high || meant == jump.target || !is_code) return;

    if (Complaint* complaint = context_.complaints.add(LintRule::IndirectJumpWraps, jump.at)) {
      complaint->say(
          fmt::format("the vector at {} holds {}, but the jump goes to {}: a 6510 takes the high "
                      "byte from {}, not from {}",
                      hex_of(jump.vector, 2), name_of_address(context_.header(), meant),
                      hex_of(jump.target, 2), hex_of(start, 2), hex_of(next, 2)),
          "move the vector to an even address, so that both its bytes lie in one page");
    }
  }

  LintContext& context_;
  std::vector<Jump> jumps_;  // the first to each target
};

}  // namespace

std::unique_ptr<Watcher> watch_indirect_jump_wraps(LintContext& context) {
  if (context.machine().cpu.id != Cpu::Mos6510) return nullptr;
  return std::make_unique<IndirectJumpWraps>(context);
}

}  // namespace latchtrace
