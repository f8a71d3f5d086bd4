#include "analysis/handler_nesting.hpp"

#include "analysis/operands.hpp"

namespace latchtrace {

HandlerNesting::HandlerNesting(const Header& header)
    : machine_(header.machine),
      has_stack_((header.coverage.registers >> machine_->cpu.stack_pointer & 1U) != 0) {}

std::uint32_t HandlerNesting::handler_stack(Registers registers) const {
  const CpuLayout& cpu = machine_->cpu;
  const bool inactive = (registers[cpu.status] & cpu.supervisor_bit) != cpu.supervisor_bit;
  return inactive ? registers.back() : registers[cpu.stack_pointer];
}

void HandlerNesting::enter(const Frame& frame, std::size_t step) {
  open_.push_back({handler_stack(frame.before(step)), frame.number});
}

void HandlerNesting::close_ended(const Frame& frame, std::size_t step) {
  constexpr std::uint32_t largest_drop = 96;  // bytes; more is a switch to another stack
  const CpuLayout& cpu = machine_->cpu;
  if (!has_stack_) {
    if (instruction_at(cpu.id, frame, step).flow == isa::Flow::InterruptReturn) open_.pop_back();
    return;
  }
  const std::uint32_t stack = handler_stack(frame.after(step));
  while (!open_.empty() && ((stack - open_.back().stack) & cpu.stack_mask) <= largest_drop) {
    open_.pop_back();
  }
}

bool HandlerNesting::abandon_if_overdue(std::uint64_t frame) {
  if (open_.empty()) return false;
  if (frame <= open_.front().frame + longest_handler && open_.size() <= deepest) return false;
  open_.clear();
  return true;
}

}  // namespace latchtrace
