#include "diff/match/run_state.hpp"

namespace latchtrace::match {

namespace {

std::vector<MemoryImage> memory_before(const Trace& trace, std::size_t chunk) {
  if (chunk >= trace.chunks().size() || !trace.chunks()[chunk].has_keyframe) return {};
  return trace.keyframe(chunk).memory;
}

}  // namespace

RunState::RunState(const Trace& recording, std::size_t first_chunk,
                   std::vector<AddressRange> ignored)
    : trace(recording),
      machine(recording.machine()),
      frames(recording, first_chunk),
      code(recording.header(), std::move(ignored)),
      memory(memory_before(recording, first_chunk)) {
  for (const Segment& segment : trace.header().symbols.segments()) {
    for (const std::uint32_t offset : segment.relocations) {
      relocations.push_back(segment.address + offset);
    }
  }
  std::ranges::sort(relocations);
}

bool RunState::is_relocated(Address address) const {
  const auto after = std::ranges::upper_bound(relocations, address);
  return after != relocations.begin() && address - *std::prev(after) < machine.cpu.pointer_size;
}

bool RunState::was_unpacking(Moment when) const {
  return std::ranges::any_of(
      unpacking, [&](const auto& period) { return when >= period.first && when <= period.second; });
}

bool RunState::was_cut() const {
  const StopReason reason = trace.summary().stop.reason;
  return reason == StopReason::Frames || reason == StopReason::Interrupted ||
         reason == StopReason::EndOfLog;
}

}  // namespace latchtrace::match
