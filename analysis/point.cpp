#include "analysis/point.hpp"

#include <fmt/core.h>

#include <bitset>
#include <map>
#include <unordered_map>

#include "analysis/frame_cache.hpp"
#include "analysis/write_log.hpp"
#include "base/text.hpp"
#include "isa/instruction.hpp"

namespace latchtrace {

namespace {

Point named_point(const Header& header, Address pc) {
  Point point{.pc = pc,
              .symbol = printable(header.symbols.describe(pc)),
              .source = printable(header.symbols.source_of(pc))};
  if (const Segment* segment = header.symbols.segment_at(pc); segment != nullptr && segment->hunk) {
    point.hunk = segment->hunk;
    point.offset = pc - segment->address;
  }
  return point;
}

Point located_point(const Header& header, const Frame& frame, Address pc, std::size_t step,
                    std::uint32_t offset) {
  Point point = named_point(header, pc);
  point.frame = frame.number;
  point.step = step;
  point.instruction =
      frame.first_instruction +
      std::ranges::count(std::span(frame.steps).first(step), StepKind::Instruction, &Step::kind);
  if (header.coverage.cycles) point.cycle = frame.cycle_of(offset);
  if (header.coverage.beam) point.beam = header.machine->beam(frame.timing, offset);
  return point;
}

// Counts the executions of a few addresses among many.
class Tally {
 public:
  void watch(Address pc) {
    counts_[pc];
    maybe_watched_[pc % filter_size] = true;
  }
  void add(Address pc) {
    if (!maybe_watched_[pc % filter_size]) return;
    if (const auto count = counts_.find(pc); count != counts_.end()) ++count->second;
  }
  [[nodiscard]] std::uint64_t count(Address pc) const { return counts_.at(pc); }

 private:
  static constexpr std::size_t filter_size = 1U << 14U;

  std::bitset<filter_size> maybe_watched_;
  std::unordered_map<Address, std::uint64_t> counts_;
};

// Adds each point's executions from the start of `chunk` up to and including itself.
void count_from_chunk(const Trace& trace, std::size_t chunk, std::vector<Point*> points) {
  std::ranges::sort(points, {},
                    [](const Point* point) { return std::pair(point->frame, point->step); });
  Tally cpu;
  Tally copper;
  for (const Point* point : points) (point->by_copper ? copper : cpu).watch(point->pc);
  auto next = points.begin();
  FrameReader reader(trace, chunk);
  for (Frame frame; next != points.end() && reader.next(frame);) {
    std::size_t counted = 0;
    const auto count_steps = [&](std::size_t end) {
      for (; counted < std::min(end, frame.steps.size()); ++counted) {
        if (frame.steps[counted].kind == StepKind::Instruction) cpu.add(frame.steps[counted].pc);
      }
    };
    for (; next != points.end() && (*next)->frame <= frame.number; ++next) {
      Point& point = **next;
      count_steps(point.step + 1);
      point.occurrence += (point.by_copper ? copper : cpu).count(point.pc);
      if (!point.by_copper) continue;
      point.occurrence += std::ranges::count_if(frame.copper_writes, [&](const CopperWrite& write) {
        return write.source == point.pc && frame.cycle_of(write.offset) <= point.cycle;
      });
    }
    count_steps(frame.steps.size());
    for (const CopperWrite& write : frame.copper_writes) copper.add(write.source);
  }
}

}  // namespace

std::string Point::place() const {
  if (!symbol.empty()) return symbol;
  return hunk ? fmt::format("hunk{}+0x{:x}", *hunk, offset) : fmt::format("${:04x}", pc);
}

Point point_at(const Header& header, const Frame& frame, std::size_t step) {
  const Step& at = frame.steps[step];
  Point point = located_point(header, frame, at.pc, step, at.offset);
  if (at.kind == StepKind::Interrupt) {
    point.text = "(interrupt)";
  } else if (at.kind == StepKind::Instruction && header.coverage.code) {
    const auto namer = [&](Address address) { return header.symbols.describe(address); };
    point.text = printable(isa::disassemble(header.machine->cpu.id, at.pc,
                                            instruction_bytes(at, frame.accesses_of(at)), namer));
  }
  return point;
}

Point point_at(const Header& header, const Frame& frame, const CopperWrite& write) {
  const std::size_t step = step_during(frame, write.offset).step();
  Point point = located_point(header, frame, write.source, step, write.offset);
  point.by_copper = true;
  point.value = write.value;
  point.address = write.address;
  point.target = name_of_address(header, write.address, Space::Chip);
  point.text = fmt::format("Copper MOVE #${:04x},{}", write.value, point.target);
  return point;
}

Point point_at(const Trace& trace, Moment step) {
  return point_at(trace.header(), FrameCache(trace).frame(step.frame()), step.step());
}

void count_occurrences(const Trace& trace, std::span<Point* const> points) {
  // The index counts the CPU's instructions in whole chunks; the Copper's are counted from the
  // start.
  std::map<std::size_t, std::vector<Point*>> by_chunk;
  for (Point* point : points) {
    point->occurrence = 0;
    by_chunk[point->by_copper ? 0 : chunk_with_frame(trace, point->frame)].push_back(point);
  }
  for (const auto& [chunk, group] : by_chunk) {
    for (std::size_t earlier = 0; earlier < chunk; ++earlier) {
      for (Point* point : group) point->occurrence += trace.executions(earlier, point->pc);
    }
    count_from_chunk(trace, chunk, group);
  }
}

std::string place_of_code(const Header& header, Address pc) {
  return named_point(header, pc).place();
}

std::string name_of_address(const Header& header, Address address, Space space) {
  if (space == Space::Chip) return header.machine->chip_register_name(address);
  const std::string symbol = header.symbols.describe(address);
  return symbol.empty() ? fmt::format("${:04x}", address) : printable(symbol);
}

}  // namespace latchtrace
