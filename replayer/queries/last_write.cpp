#include "replayer/queries/last_write.hpp"

#include "analysis/history.hpp"
#include "replayer/inspector.hpp"
#include "replayer/known_steps.hpp"

namespace latchtrace {

std::optional<PlacedWrite> last_write(const Trace& trace, AddressRange range, const Place& before,
                                      const std::vector<std::string>& roms) {
  if (trace.summary().frames == 0) return std::nullopt;
  History history(trace);
  WriteLog& writes = history.writes();
  const Cycle time = trace.header().coverage.cycles ? before.cycle
                     : before.is_end                ? writes.span_of(trace.summary().frames).end
                                                    : history.time_of(before.moment());
  const AddressRange chips = trace.machine().chip_addresses;
  std::optional<Write> write =
      range.overlaps(chips) ? writes.last({range, Space::Chip}, time) : std::nullopt;
  Space space = Space::Chip;
  if (!write || !chips.contains(range.first) || !chips.contains(range.last)) {
    const auto in_memory = Inspector(trace, writes, roms).last_write({range}, time);
    if (in_memory && (!write || in_memory->cycle >= write->cycle)) {
      write = in_memory;
      space = Space::Memory;
    }
  }
  if (!write) return std::nullopt;

  PlacedWrite placed{*write, space};
  if (write->blit) {
    const FrameSpan span = writes.span_at(write->blit->start);
    placed.at = step_during(history.frame(span.number),
                            std::max<Cycle>(write->blit->start - span.timing.origin, 0));
    if (!write->value) placed.range = range;
  }
  const Frame& frame = history.frame(placed.at.frame());
  placed.place = place_in(trace.machine(), frame, placed.at.step());
  if (!trace.header().coverage.cycles) placed.cycle = placed.place.cycle;
  if (write->by == Write::By::Cpu)
    placed.text = KnownSteps(trace.header()).of(frame, frame.steps[placed.at.step()]).text;
  return placed;
}

}  // namespace latchtrace
