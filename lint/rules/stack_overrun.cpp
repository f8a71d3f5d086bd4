#include "lint/rules/stack_overrun.hpp"

#include <fmt/core.h>

#include "diff/explain/wording.hpp"

namespace latchtrace {

StackOverrun::StackOverrun(LintContext& context) : context_(context), cpu_(context.machine().cpu) {
  for (const Segment& segment : context.header().symbols.segments())
    note_data(segment.address, segment.size);
}

void StackOverrun::note_data(Address address, std::uint32_t size) {
  constexpr Address page = PagedTable<Use>::page_size;
  for (Address left = std::min(size, cpu_.address_mask); left != 0;) {
    const Address part = std::min(left, page - address % page);
    std::fill_n(&uses_[address], part, Use::Data);
    address += part;
    left -= part;
  }
}

void StackOverrun::note_transfers(const Frame& frame) {
  for (const Transfer& transfer : frame.transfers) note_data(transfer.address, transfer.size);
}

void StackOverrun::check_code(const FrameIndex& index, AddressRange stack) {
  const Address size = stack.size();
  for (const Step& step : index.frame().steps) {
    if (step.pc - stack.first >= size || step.kind != StepKind::Instruction) continue;
    const Moment now = index.moment(&step - index.frame().steps.data());
    if (uses_[step.pc] >= Use::Overrun && pushes_[step.pc] < now)
      complain_of_data(now, step.pc, "run");
  }
}

Complaint* StackOverrun::add(Moment at) {
  constexpr std::uint64_t aftermath = 2;  // frames
  const bool follows = last_complaint_ && at.frame() <= last_complaint_.frame() + aftermath;
  if (!follows) place_ = at;
  last_complaint_ = std::max(last_complaint_, at);
  return context_.complaints.add(LintRule::StackOverrun, place_);
}

void StackOverrun::complain_of_data(Moment use, Address address, std::string_view how) {
  if (use && context_.is_firmware(use.pc())) return;
  uses_[address] = Use::None;
  Complaint* complaint = add(pushes_[address]);
  if (complaint == nullptr) return;
  complaint->say(
      fmt::format("the stack grows down to {}, and overwrites {}, which is {} afterwards",
                  hex_of(address, cpu_.id == Cpu::Mos6510 ? 2 : 3),
                  name_of_data(context_.header(), address), how),
      "give the stack more room, move the data out of its way, or nest less deeply");
  if (use) complaint->relate(fmt::format("{} by", how), use);
}

std::unique_ptr<Watcher> watch_stack_overrun(LintContext& context) {
  return context.machine().cpu.id == Cpu::Mos6510 ? watch_6510_stack(context)
                                                  : watch_68000_stack(context);
}

}  // namespace latchtrace
