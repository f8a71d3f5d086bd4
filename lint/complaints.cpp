#include "lint/complaints.hpp"

#include "analysis/frame_cache.hpp"
#include "analysis/runtime.hpp"

namespace latchtrace {

namespace {

Point lint_point(const Header& header, const Frame& frame, const Complaint::Where& where,
                 const Latch* latch) {
  if (const std::optional<ChipWrite>& write = where.write; write && write->by_copper) {
    const auto offset = static_cast<std::uint32_t>(write->cycle - frame.timing.origin);
    return point_at(header, frame, {offset, write->chip_register, write->value, write->at.pc()});
  }
  Point point = point_at(header, frame, where.at.step());
  for (const Access access : frame.accesses_of(frame.steps[where.at.step()])) {
    if (!access.is_chip()) continue;
    const Address reached = header.machine->chip_register(access.address());
    const bool is_meant = where.write ? access.is_write() && reached == where.write->chip_register
                                      : latch != nullptr && reached == latch->address;
    if (!is_meant) continue;
    point.value = access.value();
    point.address = access.address();
    point.target = header.machine->chip_register_name(reached);
    break;
  }
  return point;
}

}  // namespace

Complaint* Complaints::add(LintRule rule, const Complaint::Where& where, std::uint32_t subject) {
  const std::tuple key(rule, where.at.pc(), subject);
  if (const auto known = complaints_.find(key); known != complaints_.end()) {
    ++known->second.finding.count;
    return nullptr;
  }
  if (++counts_[rule] > most_of_a_rule) return nullptr;
  return &complaints_.emplace(key, Complaint{{.rule = rule}, where}).first->second;
}

std::vector<LintFinding> Complaints::findings(const Trace& trace) const {
  struct Wanted {
    const Complaint::Where* where;
    const Latch* latch;
    Point* point;
  };
  std::vector<LintFinding> findings;
  findings.reserve(complaints_.size());
  std::vector<Wanted> wanted;
  for (const auto& [key, complaint] : complaints_) {
    LintFinding& finding = findings.emplace_back(complaint.finding);
    wanted.push_back({&complaint.where, finding.latch, &finding.at});
    if (complaint.related)
      wanted.push_back({&*complaint.related, finding.latch, &finding.related.emplace()});
  }

  // A trace decodes only forwards.
  std::ranges::sort(wanted, {}, [](const Wanted& one) { return one.where->at; });
  FrameCache frames(trace);
  std::vector<Point*> points;
  for (const auto& [where, latch, point] : wanted) {
    *point = lint_point(trace.header(), frames.frame(where->at.frame()), *where, latch);
    points.push_back(point);
  }
  count_occurrences(trace, points);
  show_at_callers(trace, points);
  std::ranges::stable_sort(findings, {}, [](const LintFinding& f) { return f.at.instruction; });
  return findings;
}

}  // namespace latchtrace
