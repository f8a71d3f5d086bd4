#include "analysis/frame_index.hpp"

#include <algorithm>

#include "analysis/latch_history.hpp"

namespace latchtrace {

namespace {

// Bit n is set if an access whose type() is n belongs in FrameIndex::data().
constexpr std::uint32_t data_access_types = [] {
  std::uint32_t types = 0;
  for (std::uint64_t type = 0; type < 32; ++type) {
    const Access access(type << Access::type_shift);
    const bool carries = access.kind() == AccessKind::Read || access.kind() == AccessKind::Write;
    if (carries || access.is_chip()) types |= 1U << type;
  }
  return types;
}();

}  // namespace

void FrameIndex::build(const Frame& frame) {
  frame_ = &frame;
  list_accesses();
  list_chip_writes();
  list_spans();
}

// Which accesses carry data cannot be predicted, so these loops have no branch on it.
void FrameIndex::list_accesses() {
  const std::span<const Access> accesses = frame_->accesses;
  step_beginning_.resize(accesses.size() + 1);
  std::ranges::fill(step_beginning_, 0);
  std::uint16_t* beginning = step_beginning_.data();
  std::uint32_t step = 0;
  for (const Step& each : frame_->steps) beginning[each.first_access] = step++;

  data_.resize(accesses.size() + 1);
  StepAccess* next = data_.data();
  step = 0;
  for (const Access access : accesses) {
    step = std::max<std::uint32_t>(step, *beginning++);
    *next = {access, step};
    next += data_access_types >> access.type() & 1U;
  }
  data_.resize(next - data_.data());

  chip_accesses_.resize(data_.size() + 1);
  next = chip_accesses_.data();
  for (const StepAccess& made : data_) {
    *next = made;
    next += made.access.is_chip() ? 1 : 0;
  }
  chip_accesses_.resize(next - chip_accesses_.data());
}

void FrameIndex::list_chip_writes() {
  chip_writes_.clear();
  for (const StepAccess& made : chip_accesses_) {
    if (made.access.kind() != AccessKind::Write) continue;
    chip_writes_.push_back({cycle(made), facts(made.access.address()).chip_register,
                            register_value(machine_, made.access), moment(made.step)});
  }
  const auto by_cpu = static_cast<std::ptrdiff_t>(chip_writes_.size());
  std::size_t step = 0;
  for (const CopperWrite& write : frame_->copper_writes) {
    const auto has_begun = [&](std::size_t later) {
      return later < frame_->steps.size() && frame_->steps[later].offset <= write.offset;
    };
    while (has_begun(step + 1)) ++step;
    chip_writes_.push_back({frame_->cycle_of(write.offset), write.address, write.value,
                            Moment(frame_->number, step, write.source), true});
  }
  std::ranges::inplace_merge(chip_writes_, chip_writes_.begin() + by_cpu, {}, &ChipWrite::cycle);
}

void FrameIndex::list_spans() {
  spans_.clear();
  if (nesting_.abandon_if_overdue(frame_->number)) handler_.reset();
  const std::span<const Step> steps = frame_->steps;
  for (std::uint32_t step = 0; step < steps.size();) {
    StepSpan span{.begin = step};
    if (steps[step].kind == StepKind::Interrupt) enter_handler(step++);
    span.depth = nesting_.depth();
    span.handler = handler_;
    const auto goes_on = [&] {
      return step < steps.size() && steps[step].kind != StepKind::Interrupt;
    };
    if (span.depth == 0) {
      while (goes_on()) ++step;
    } else {
      while (nesting_.depth() == span.depth && goes_on()) nesting_.pass(*frame_, step++);
    }
    for (std::size_t depth = span.depth; depth > nesting_.depth(); --depth)
      span.ended = std::exchange(handler_, handler_->outer);
    span.end = step;
    spans_.push_back(std::move(span));
  }
}

void FrameIndex::enter_handler(std::uint32_t step) {
  if (nesting_.abandon_if_overdue(frame_->number)) handler_.reset();
  nesting_.enter(*frame_, step);
  const Step& entry = frame_->steps[step];
  auto entered =
      std::make_shared<HandlerEntry>(HandlerEntry{.at = moment(step),
                                                  .cycle = frame_->cycle_of(entry.offset),
                                                  .depth = nesting_.depth(),
                                                  .sources = entry.code >> 16U,
                                                  .vector = entry.code & 0xffffU,
                                                  .outer = handler_});
  std::ranges::copy(frame_->before(step), entered->registers.begin());
  handler_ = std::move(entered);
}

ChipFacts FrameIndex::look_up(Address address) const {
  return {address, machine_.chip_register(address), machine_.facts_of(address),
          machine_.latch_at(address)};
}

}  // namespace latchtrace
