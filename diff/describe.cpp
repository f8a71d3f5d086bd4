#include "diff/describe.hpp"

#include <fmt/core.h>

#include "analysis/frame_cache.hpp"

namespace latchtrace {

namespace {

// Up to `count` instructions before (direction -1) or after a point, nearest first.
std::vector<Point> neighbours(FrameCache& frames, const Point& point, int direction,
                              std::size_t count) {
  const Frame& frame = frames.frame(point.frame);
  std::vector<Point> points;
  for (std::size_t step = point.step + direction;
       step < frame.steps.size() && points.size() < count; step += direction) {
    if (frame.steps[step].kind != StepKind::Instruction) break;
    points.push_back(point_at(frames.trace().header(), frame, step));
  }
  return points;
}

// Side by side, except that an instruction with no partner does not displace one that has.
std::vector<ContextRow> rows_of(std::span<const Point> a, std::span<const Point> b,
                                const Correspondence& maps, std::size_t count) {
  std::vector<ContextRow> rows;
  while (rows.size() < count && !(a.empty() && b.empty())) {
    const auto comes_later = [](std::optional<Address> partner, std::span<const Point> points) {
      return partner && *partner != points.front().pc &&
             std::ranges::find(points, *partner, &Point::pc) != points.end();
    };
    const bool both = !a.empty() && !b.empty();
    const bool a_waits = both && comes_later(maps.code_to_b.find(a.front().pc), b);
    const bool b_waits = both && !a_waits && comes_later(maps.code_to_a.find(b.front().pc), a);
    ContextRow& row = rows.emplace_back();
    if (!a.empty() && !a_waits) row.a = a.front(), a = a.subspan(1);
    if (!b.empty() && !b_waits) row.b = b.front(), b = b.subspan(1);
  }
  return rows;
}

}  // namespace

void set_access(Point& point, const Header& header, const Datum& datum) {
  point.value = datum.value;
  point.address = datum.address;
  point.target = name_of_address(header, datum.address, datum.chip ? Space::Chip : Space::Memory);
}

std::string branch_outcome(const Header& header, const Frame& frame, std::size_t step) {
  const CpuLayout& cpu = header.machine->cpu;
  const isa::Instruction branch = instruction_at(cpu.id, frame, step);
  const Address after = frame.steps[step].pc + branch.length;
  const bool taken =
      step + 1 < frame.steps.size()
          ? frame.steps[step + 1].pc != after
          : (branch.condition >> (isa::flags_of(cpu.id, frame.before(step)[cpu.status]) & 15U) &
             1U) != 0;
  if (!taken) return fmt::format("{} not taken", branch.mnemonic);
  return fmt::format("{} taken -> {}", branch.mnemonic,
                     place_of_code(header, branch.destination.value));
}

std::vector<ContextRow> context_of(const Finding& finding, const Trace& a, const Trace& b,
                                   const Correspondence& maps) {
  constexpr std::size_t rows_before = 2;
  constexpr std::size_t rows_after = 2;
  constexpr std::size_t look = 5;
  if (!finding.a || !finding.b || finding.a->by_copper || finding.b->by_copper ||
      finding.a->text.empty() || finding.b->text.empty()) {
    return {};
  }
  FrameCache frames_a(a);
  FrameCache frames_b(b);
  const auto rows_towards = [&](int direction, std::size_t count) {
    return rows_of(neighbours(frames_a, *finding.a, direction, look),
                   neighbours(frames_b, *finding.b, direction, look), maps, count);
  };
  std::vector<ContextRow> rows = rows_towards(-1, rows_before);
  std::ranges::reverse(rows);
  rows.push_back({finding.a, finding.b, true});
  std::ranges::move(rows_towards(1, rows_after), std::back_inserter(rows));
  return rows;
}

}  // namespace latchtrace
