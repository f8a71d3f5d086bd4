#include "diff/match/run_state.hpp"

namespace latchtrace::match {

namespace {

std::vector<MemoryImage> memory_before(const Trace& trace, std::size_t chunk) {
  if (chunk >= trace.chunks().size() || !trace.chunks()[chunk].has_keyframe) return {};
  return trace.keyframe(chunk).memory;
}

}  // namespace

RunState::RunState(const Trace& recording, const Trace& other, std::size_t first_chunk,
                   std::vector<AddressRange> ignored)
    : trace(recording),
      machine(recording.machine()),
      frames(recording, first_chunk),
      memory(memory_before(recording, first_chunk)),
      code(recording.header(), other.header().symbols, memory, std::move(ignored)),
      relocations(recording.header()) {}

bool RunState::is_programs(Address address) const {
  return is_unpacked || trace.header().symbols.segment_at(address) != nullptr ||
         memory.peek(address).when;
}

bool RunState::was_loaded(const MemoryCell& cell) const {
  if (!cell.when) return true;
  const Site* site = code.find_executed(cell.when.pc());
  return site != nullptr && site->loads_code;
}

void RunState::load_unpacked(Moment end) {
  is_unpacked = true;
  for (std::uint64_t number = frames.first_frame(); number <= end.frame(); ++number) {
    const SharedFrame frame = frames.get(number);
    const std::size_t count =
        number == end.frame() ? frame->steps[end.step()].first_access : frame->accesses.size();
    for (const Access access : std::span(frame->accesses).first(count)) {
      if (access.kind() != AccessKind::Write || access.is_chip()) continue;
      if (access.is_word()) memory.load(access.address(), access.value() >> 8U);
      memory.load(access.range().last, access.value());
    }
  }
}

}  // namespace latchtrace::match
