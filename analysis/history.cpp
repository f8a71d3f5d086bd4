#include "analysis/history.hpp"

namespace latchtrace {

namespace {

constexpr std::uint64_t most_steps_decoded = 40'000'000;  // for each run: under a second

}  // namespace

Moment step_during(const Frame& frame, std::uint32_t offset) {
  const auto after = std::ranges::upper_bound(frame.steps, offset, {}, &Step::offset);
  return {frame.number, std::max<std::size_t>(after - frame.steps.begin(), 1) - 1};
}

const Frame& History::frame(std::uint64_t number) {
  if (frames_.holds(number)) return frames_.frame(number);
  // Always from the chunk's start, so that what a search spends does not depend on the one before.
  frames_.clear();
  const Frame& decoded = frames_.frame(number);
  steps_decoded_ +=
      decoded.first_instruction - trace_->chunks()[chunk_of(number)].first_instruction;
  return decoded;
}

std::optional<std::uint8_t> History::byte_as_loaded(Address address) {
  if (loaded_.empty() && !trace_->chunks().empty() && trace_->chunks().front().has_keyframe) {
    loaded_ = trace_->keyframe(0).memory;
  }
  const std::uint8_t* byte = byte_in(loaded_, address);
  return byte == nullptr ? std::nullopt : std::optional(*byte);
}

void History::scan(std::size_t chunk, std::uint64_t last_frame, const FrameVisitor& visit) {
  const Chunk& bounds = trace_->chunks()[chunk];
  const std::uint64_t end = std::min(last_frame + 1, bounds.first_frame + bounds.frames);
  FrameCache cursor(*trace_);
  for (std::uint64_t number = bounds.first_frame; number < end; ++number) {
    const Frame& decoded = cursor.frame(number);
    steps_decoded_ += decoded.steps.size();
    visit(decoded);
  }
}

bool History::is_spent() const { return steps_decoded_ > most_steps_decoded; }

std::optional<Moment> History::last_instruction(
    Moment at, const std::function<bool(const isa::Instruction&, Registers)>& wanted) {
  unsigned handlers_entered = 0;
  for (std::uint64_t back = 0; back < frames_kept && back <= at.frame(); ++back) {
    const Frame& earlier = frame(at.frame() - back);
    for (std::size_t step = back == 0 ? at.step() : earlier.steps.size(); step-- > 0;) {
      if (earlier.steps[step].kind == StepKind::Gap) return std::nullopt;
      if (earlier.steps[step].kind == StepKind::Interrupt) {
        if (handlers_entered-- == 0) return std::nullopt;
        continue;
      }
      const isa::Instruction instruction = instruction_at(machine().cpu.id, earlier, step);
      if (instruction.flow == isa::Flow::InterruptReturn) {
        ++handlers_entered;
      } else if (handlers_entered > 0) {
        if (instruction.flow == isa::Flow::Trap) --handlers_entered;
      } else if (wanted(instruction, earlier.after(step))) {
        return Moment{earlier.number, step};
      }
    }
  }
  return std::nullopt;
}

StoreHistory::StoreHistory(History& history, Address address, Space space, Moment before)
    : history_(history),
      address_(address),
      space_(space),
      before_(before),
      chunks_left_(history.chunk_of(before.frame()) + 1) {
  collect(history.frame(before.frame()), before.step());
}

std::optional<StoreHistory::Store> StoreHistory::previous() {
  while (stores_.empty() && chunks_left_ > 0 && !history_.is_spent()) {
    if (history_.trace().writes_to(--chunks_left_, {address_, address_}) && before_.frame() > 0) {
      history_.scan(chunks_left_, before_.frame() - 1,
                    [&](const Frame& frame) { collect(frame, frame.steps.size()); });
    }
  }
  if (stores_.empty()) return std::nullopt;
  const Store store = stores_.back();
  stores_.pop_back();
  return store;
}

void StoreHistory::collect(const Frame& frame, std::size_t steps) {
  for (std::size_t step = 0; step < std::min(steps, frame.steps.size()); ++step) {
    for (const Access access : frame.accesses_of(frame.steps[step])) {
      if (access.kind() != AccessKind::Write || access.is_chip() != (space_ == Space::Chip))
        continue;
      if (!access.range().contains(address_)) continue;
      const unsigned shift = 8 * (access.range().last - address_);
      stores_.push_back({{frame.number, step}, static_cast<std::uint8_t>(access.value() >> shift)});
    }
  }
}

}  // namespace latchtrace
