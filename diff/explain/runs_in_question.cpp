#include "diff/explain/runs_in_question.hpp"

#include "recorder/rerecord.hpp"
#include "replayer/projector.hpp"

namespace latchtrace {

std::optional<Execution> RunsInQuestion::execution(Side side, const match::Suspect& suspect) const {
  const Moment at = suspect.at[side];
  if (!at || at.frame() >= traces[side]->summary().frames ||
      at.step() >= history[side].frame(at.frame()).steps.size())
    return std::nullopt;
  return execution_at(history[side], at);
}

LoadedMemory::LoadedMemory(const RunsInQuestion& runs, Side side)
    : start_(runs.traces[side]->header().entry), relocations_(runs.traces[side]->header()) {
  const Trace& trace = *runs.traces[side];
  if (const Moment unpacked = runs.unpacked[side];
      unpacked && can_run_again(trace, runs.roms[side])) {
    start_ = unpacked.pc();
    const std::uint64_t frame = std::min(unpacked.frame() + 1, trace.summary().frames - 1);
    memory_ = Projector(trace, runs.roms[side]).snapshot(frame).keyframe.memory;
  } else if (!trace.chunks().empty() && trace.chunks().front().has_keyframe) {
    memory_ = trace.keyframe(0).memory;
  }
}

std::uint8_t LoadedMemory::operator[](Address address) const {
  const std::uint8_t* byte = byte_in(memory_, address);
  return byte != nullptr ? *byte : 0;
}

void LoadedMemory::patch(Address address, std::uint8_t value, std::vector<Loan>& loans) const {
  if (!relocations_.cover(address)) overwrite(address, value, loans);
}

void LoadedMemory::overwrite(Address address, std::uint8_t value, std::vector<Loan>& loans) const {
  if (byte_in(memory_, address) == nullptr || (*this)[address] == value) return;
  loans.push_back(
      {.kind = Loan::Kind::Memory, .pc = start_, .address = address, .values = {value}});
}

}  // namespace latchtrace
