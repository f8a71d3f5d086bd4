#include "diff/point.hpp"

#include <fmt/core.h>

#include <map>

#include "models/isa/instruction.hpp"
#include "schemas/error.hpp"
#include "schemas/text.hpp"

namespace latchtrace {

namespace {

std::size_t chunk_of_frame(const Trace& trace, std::uint64_t frame) {
  const auto after = std::ranges::upper_bound(trace.chunks(), frame, {}, &Chunk::first_frame);
  return after == trace.chunks().begin() ? 0 : after - trace.chunks().begin() - 1;
}

Point located_point(const Header& header, const Frame& frame, Address pc, std::size_t step,
                    std::uint32_t offset) {
  Point point{.pc = pc, .frame = frame.number, .step = step};
  if (const Segment* segment = header.symbols.segment_at(pc); segment != nullptr && segment->hunk) {
    point.hunk = segment->hunk;
    point.offset = pc - segment->address;
  }
  point.instruction = frame.first_instruction +
                      std::ranges::count(std::span(frame.steps).first(step), StepKind::Instruction,
                                         &Step::kind);
  if (header.coverage.cycles) point.cycle = frame.cycle_of(offset);
  if (header.coverage.beam) point.beam = header.machine->beam(frame.timing, offset);
  point.symbol = printable(header.symbols.describe(pc));
  point.source = printable(header.symbols.source_of(pc));
  return point;
}

// How often the point's instruction, or its MOVE, runs in `frame` up to and including the point.
std::uint64_t executions_up_to(const Frame& frame, const Point& point) {
  const bool whole = frame.number < point.frame;
  if (point.by_copper) {
    return std::ranges::count_if(frame.copper_writes, [&](const CopperWrite& write) {
      return write.source == point.pc && (whole || frame.cycle_of(write.offset) <= point.cycle);
    });
  }
  const std::size_t steps = whole ? frame.steps.size() : std::min(point.step + 1, frame.steps.size());
  return std::ranges::count_if(std::span(frame.steps).first(steps), [&](const Step& step) {
    return step.pc == point.pc && step.kind == StepKind::Instruction;
  });
}

void count_from_chunk(const Trace& trace, std::size_t chunk, std::span<Point* const> points) {
  std::uint64_t last_frame = 0;
  for (const Point* point : points) last_frame = std::max(last_frame, point->frame);
  FrameReader reader(trace, chunk);
  for (Frame frame; reader.next(frame);) {
    for (Point* point : points) {
      if (frame.number <= point->frame) point->occurrence += executions_up_to(frame, *point);
    }
    if (frame.number >= last_frame) break;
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
  const auto after = std::ranges::upper_bound(frame.steps, write.offset, {}, &Step::offset);
  const std::size_t step = after == frame.steps.begin() ? 0 : after - frame.steps.begin() - 1;
  Point point = located_point(header, frame, write.source, step, write.offset);
  point.by_copper = true;
  point.value = write.value;
  point.address = write.address;
  point.target = name_of_address(header, write.address, Space::Chip);
  point.text = fmt::format("Copper MOVE #${:04x},{}", write.value, point.target);
  return point;
}

void count_occurrences(const Trace& trace, std::span<Point* const> points) {
  // The index counts the CPU's instructions in whole chunks; the Copper's are counted from the start.
  std::map<std::size_t, std::vector<Point*>> by_chunk;
  for (Point* point : points) {
    point->occurrence = 0;
    by_chunk[point->by_copper ? 0 : chunk_of_frame(trace, point->frame)].push_back(point);
  }
  for (const auto& [chunk, group] : by_chunk) {
    for (std::size_t earlier = 0; earlier < chunk; ++earlier) {
      for (Point* point : group) point->occurrence += trace.executions(earlier, point->pc);
    }
    count_from_chunk(trace, chunk, group);
  }
}

std::string name_of_address(const Header& header, Address address, Space space) {
  if (space == Space::Chip) return header.machine->chip_register_name(address);
  const std::string symbol = header.symbols.describe(address);
  return symbol.empty() ? fmt::format("${:04x}", address) : printable(symbol);
}

const Frame& FrameCursor::frame(std::uint64_t number) {
  if (reader_ && frame_.number == number) return frame_;
  const std::size_t chunk = chunk_of_frame(*trace_, number);
  if (!reader_ || number < frame_.number || chunk_of_frame(*trace_, frame_.number + 1) < chunk) {
    reader_.emplace(*trace_, chunk);
  }
  while (reader_->next(frame_)) {
    if (frame_.number == number) return frame_;
  }
  reader_.reset();
  fail("{}: there is no frame {}", printable(trace_->name()), number);
}

}  // namespace latchtrace
