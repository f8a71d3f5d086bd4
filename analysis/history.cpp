#include "analysis/history.hpp"

namespace latchtrace {

namespace {

constexpr std::uint64_t most_steps_decoded = 40'000'000;  // for each run: under a second

}  // namespace

const Frame& History::frame(std::uint64_t number) {
  for (const SharedFrame& visited : visited_) {
    if (visited->number == number) return *visited;
  }
  const std::uint64_t frames_decoded =
      frames_.holds(number)
          ? 0
          : std::min(frames_.frames_to(number), frames_.frames_from_chunk_start(number));
  const Frame& decoded = frames_.frame(number);
  steps_decoded_ += frames_decoded * decoded.steps.size();
  if (visited_.size() == visits_kept) visited_.pop_front();
  return *visited_.emplace_back(frames_.get(number));
}

Point History::point(const Write& write, Space space) {
  const Frame& holder = frame(write.at.frame());
  if (write.by == Write::By::Copper) {
    const auto offset = static_cast<std::uint32_t>(write.cycle - holder.timing.origin);
    return point_at(header(), holder,
                    {offset, write.range.first, write.value.value_or(0), write.source});
  }
  Point store = point_at(header(), holder, write.at.step());
  store.value = write.value;
  store.address = write.range.first;
  store.target = name_of_address(header(), write.range.first, space);
  return store;
}

const std::vector<MemoryImage>& History::memory_as_loaded() {
  if (loaded_.empty() && !trace_->chunks().empty() && trace_->chunks().front().has_keyframe) {
    loaded_ = trace_->keyframe(0).memory;
  }
  return loaded_;
}

std::optional<std::uint8_t> History::byte_as_loaded(Address address) {
  const std::uint8_t* byte = byte_in(memory_as_loaded(), address);
  return byte == nullptr ? std::nullopt : std::optional(*byte);
}

std::optional<std::size_t> History::chip_ram_size() {
  const std::vector<MemoryImage>& memory = memory_as_loaded();
  const auto lowest = std::ranges::find(memory, 0U, &MemoryImage::address);
  return lowest == memory.end() ? std::nullopt : std::optional(lowest->bytes.size());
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
  const std::optional<EarlierStep> found = walk_back(at, wanted);
  return found && !found->is_entry ? std::optional(found->at) : std::nullopt;
}

std::optional<Moment> History::handler_entry(Moment at) {
  const auto found = walk_back(at, [](const isa::Instruction&, Registers) { return false; });
  return found ? std::optional(found->at) : std::nullopt;
}

std::optional<History::EarlierStep> History::walk_back(
    Moment at, const std::function<bool(const isa::Instruction&, Registers)>& wanted) {
  unsigned handlers_entered = 0;
  for (std::uint64_t back = 0; back < frames_kept && back <= at.frame(); ++back) {
    const Frame& earlier = frame(at.frame() - back);
    for (std::size_t step = back == 0 ? at.step() : earlier.steps.size(); step-- > 0;) {
      if (earlier.steps[step].kind == StepKind::Gap) return std::nullopt;
      if (earlier.steps[step].kind == StepKind::Interrupt) {
        if (handlers_entered-- == 0) return EarlierStep{{earlier.number, step}, true};
        continue;
      }
      const isa::Instruction instruction = instruction_at(machine().cpu.id, earlier, step);
      if (instruction.flow == isa::Flow::InterruptReturn) {
        ++handlers_entered;
      } else if (handlers_entered > 0) {
        if (instruction.flow == isa::Flow::Trap) --handlers_entered;
      } else if (wanted(instruction, earlier.after(step))) {
        return EarlierStep{{earlier.number, step}, false};
      }
    }
  }
  return std::nullopt;
}

}  // namespace latchtrace
