#include "diff/exact/tables.hpp"

#include <fmt/core.h>

#include "analysis/write_log.hpp"

namespace latchtrace::exact {

namespace {

using Kind = Finding::Kind;

template <class Row>
Point point_of_row(const Header& header, const Frame& frame, const Row& row) {
  return point_during(header, frame, row.offset);
}

Point point_of_row(const Header& header, const Frame& frame, const CopperWrite& row) {
  return point_at(header, frame, row);
}

template <class Row>
void compare_table(Both<const Header*> headers, Both<const Frame*> frames,
                   std::vector<Row> Frame::*table, std::string_view what, Kind kind,
                   std::optional<Finding>& earliest) {
  const std::vector<Row>& a = frames.a->*table;
  const std::vector<Row>& b = frames.b->*table;
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.end() && in_b == b.end()) return;
  Finding finding{.kind = kind, .detail = fmt::format("{} in only one run", what)};
  if (in_a != a.end()) finding.a = point_of_row(*headers.a, *frames.a, *in_a);
  if (in_b != b.end()) finding.b = point_of_row(*headers.b, *frames.b, *in_b);
  if (finding.a && finding.b) {
    Row retimed = *in_b;
    retimed.offset = in_a->offset;
    if constexpr (std::is_same_v<Row, Blit>) retimed.duration = in_a->duration;
    if (retimed == *in_a) finding.kind = Kind::Timing;
    finding.detail =
        fmt::format("{} {}", what, retimed == *in_a ? "at different times" : "differently");
  }
  const auto time = [](const Finding& each) { return each.a ? each.a->cycle : each.b->cycle; };
  if (!earliest || time(finding) < time(*earliest)) earliest = std::move(finding);
}

}  // namespace

Point point_during(const Header& header, const Frame& frame, std::uint32_t offset) {
  Point point{.instruction = frame.first_instruction, .frame = frame.number};
  if (!frame.steps.empty()) point = point_at(header, frame, step_during(frame, offset).step());
  point.cycle = frame.cycle_of(offset);
  point.beam = header.machine->beam(frame.timing, offset);
  return point;
}

TableDifferences compare_tables(Both<const Header*> headers, Both<const Frame*> frames) {
  TableDifferences found;
  if (frames.a->timing != frames.b->timing) {
    found.internal = {.kind = Kind::Timing,
                      .a = point_during(*headers.a, *frames.a, 0),
                      .b = point_during(*headers.b, *frames.b, 0),
                      .detail = "the video frames differ in their start or length"};
    return found;
  }
  const auto compare = [&](auto table, std::string_view what, Kind kind, auto& earliest) {
    compare_table(headers, frames, table, what, kind, earliest);
  };
  compare(&Frame::copper_writes, "the Copper writes", Kind::Write, found.stored);
  compare(&Frame::blits, "a blit ends", Kind::Write, found.stored);
  compare(&Frame::transfers, "memory is loaded", Kind::Write, found.stored);
  compare(&Frame::latch_sets, "a collision sets a latch", Kind::Flow, found.internal);
  compare(&Frame::interrupt_requests, "an interrupt is requested", Kind::Timing, found.internal);
  compare(&Frame::displayed, "memory is displayed", Kind::Flow, found.internal);
  return found;
}

}  // namespace latchtrace::exact
