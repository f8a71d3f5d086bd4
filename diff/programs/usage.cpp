#include "diff/programs/usage.hpp"

#include <algorithm>
#include <unordered_set>

#include "analysis/frame_cache.hpp"
#include "analysis/runtime.hpp"

namespace latchtrace::programs {

// The KERNAL scans the keyboard for every program. One that wants a key takes it from the head of
// the buffer, by any routine, or looks at what the scan left.
bool takes_input(const Machine& machine, Access read, const std::function<bool()>& by_firmware) {
  constexpr Address key_buffer = 0x0277;
  constexpr Address scan_results[] = {0x91, 0xc5, 0xc6, 0xcb, 0x028d};
  const bool is_port = read.is_chip() && machine.signal_at(read.address()) == Signal::Input;
  switch (machine.family) {
    case Family::C64:
      if (read.address() == key_buffer) return true;
      return (is_port || std::ranges::count(scan_results, read.address()) != 0) && !by_firmware();
    case Family::A500:
      return is_port;
  }
  return false;
}

bool left_input_unread(const Trace& trace) {
  const std::vector<InputEvent>& input = trace.header().input;
  const auto given = std::ranges::find_if(
      input, [](const InputEvent& event) { return event.device < Device::Poke; });
  if (given == input.end() || !trace.header().coverage.accesses) return false;
  constexpr Address system_variables_end = 0x300;
  const std::uint64_t first = given->frame;
  if (first >= trace.summary().frames) return true;
  std::unordered_set<std::uint64_t> asked;
  FrameReader reader(trace, chunk_with_frame(trace, first));
  for (Frame frame; reader.next(frame);) {
    if (frame.number < first) continue;
    for (const Step& step : frame.steps) {
      for (const Access access : frame.accesses_of(step)) {
        if (access.kind() != AccessKind::Read ||
            (!access.is_chip() && access.address() >= system_variables_end))
          continue;
        if (asked.insert(std::uint64_t{step.pc} << 32U | access.address()).second &&
            takes_input(trace.machine(), access, [&] { return is_in_rom(trace, step.pc); }))
          return false;
      }
    }
  }
  return true;
}

}  // namespace latchtrace::programs
