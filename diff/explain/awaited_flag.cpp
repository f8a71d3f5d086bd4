#include "diff/explain/awaited_flag.hpp"

#include "analysis/frame_cache.hpp"
#include "analysis/waits.hpp"

namespace latchtrace {

bool is_awaited_flag(const Trace& trace, Address address, std::uint64_t frame) {
  // A wait may be over at once, and one for a frame comes at least this often.
  constexpr std::uint64_t reach = WaitFollower::longest_cued_frames;
  const std::uint64_t end = std::min(frame + reach + 1, trace.summary().frames);
  WaitFollower waits(trace.header());
  FrameCache frames(trace);
  for (std::uint64_t number = frame - std::min(frame, reach); number < end; ++number) {
    const Frame& watched = frames.frame(number);
    for (std::size_t index = 0; index < watched.steps.size(); ++index) {
      waits.follow(watched, index);
      const auto reads_it = [&](Access access) {
        return access.kind() == AccessKind::Read && access.range().contains(address);
      };
      if (waits.polled() &&
          std::ranges::any_of(watched.accesses_of(watched.steps[index]), reads_it))
        return true;
    }
  }
  return false;
}

}  // namespace latchtrace
