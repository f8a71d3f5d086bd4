#include "diff/exact/step_comparer.hpp"

#include <fmt/core.h>

#include "analysis/bit_tracker.hpp"
#include "diff/describe.hpp"
#include "diff/exact/behaviours.hpp"
#include "machines/machine.hpp"

namespace latchtrace::exact {

namespace {

using Kind = Finding::Kind;

// It may be of the open bus, which holds whatever the video chip fetched last.
bool is_dropped_read(const Machine& machine, Access access) {
  return access.kind() == AccessKind::DummyRead &&
         !(access.is_chip() && machine.latch_at(access.address()) != nullptr);
}

// A log shows some accesses, in no reliable order.
std::optional<Both<Access>> differing_shared_access(std::span<const Access> a,
                                                    std::span<const Access> b) {
  const auto is_data = [](Access access) {
    return access.kind() == AccessKind::Read || access.kind() == AccessKind::Write;
  };
  for (const Access own : a) {
    if (!is_data(own)) continue;
    for (const Access theirs : b) {
      if (theirs.kind() == own.kind() && theirs.range() == own.range() &&
          theirs.value() != own.value()) {
        return Both<Access>{own, theirs};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

StepComparer::StepComparer(Both<const Header*> headers)
    : headers_(headers),
      machine_(*headers.a->machine),
      common_(common_coverage(headers.a->coverage, headers.b->coverage)) {
  for (std::size_t number = 0; number < machine_.cpu.register_names.size(); ++number) {
    if ((common_.registers >> number & 1U) == 0) continue;
    compared_[number] = number == machine_.cpu.status ? common_.status_bits : ~0U;
  }
}

std::string StepComparer::differing_registers(const Steps& steps) const {
  std::string names;
  for (std::size_t number = 0; number < steps.a.before().size(); ++number) {
    if (differing_bits({steps.a.before(), steps.b.before()}, number) == 0) continue;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", machine_.cpu.register_names[number]);
  }
  return names;
}

Finding StepComparer::finding_at(const Steps& steps, Kind kind, std::string detail) const {
  return {.kind = kind,
          .a = point_at(*headers_.a, *steps.a.frame, steps.a.index),
          .b = point_at(*headers_.b, *steps.b.frame, steps.b.index),
          .detail = std::move(detail)};
}

DataAccesses StepComparer::data_of(const HeldStep& step) const {
  if (step.step().kind != StepKind::Instruction) return {};
  return data_accesses(instruction_at(machine_.cpu.id, *step.frame, step.index), step.accesses());
}

bool StepComparer::same_code(const Steps& steps) const {
  const std::uint32_t difference = steps.a.step().code ^ steps.b.step().code;
  if (difference == 0 || !common_.code || common_.text_only_code) return true;
  if (common_.accesses && steps.a.step().kind != StepKind::Instruction) return false;
  // What follows a short instruction is the next one, which a log does not show here.
  const unsigned length = instruction_at(machine_.cpu.id, *steps.a.frame, steps.a.index).length;
  return !common_.accesses && length < 4 && difference >> (8 * (4 - length)) == 0;
}

// `bits` are those of the value read that differ.
Finding StepComparer::read_finding(const Steps& steps, const Datum& read,
                                   std::uint32_t bits) const {
  Datum chip_read = read;
  chip_read.chip = read.chip || !common_.accesses;
  const Latch* latch = latch_read_by(machine_, chip_read);
  if (latch != nullptr && (bits & latch_bits_in(machine_, *latch, read)) != 0 &&
      (!latch->shares_register || !common_.code ||
       uses_bits_read(machine_, *steps.a.frame, steps.a.index,
                      latch_bits_in(machine_, *latch, read)))) {
    Finding finding = finding_at(steps, Kind::LatchRead, {});
    finding.latch = latch;
    return finding;
  }
  const std::string name =
      name_of_address(*headers_.a, read.address, read.chip ? Space::Chip : Space::Memory);
  const bool tells_time =
      read.chip && machine_.role_of(machine_.chip_register(read.address)) != ChipRole::Input &&
      machine_.role_of(machine_.chip_register(read.address)) != ChipRole::ReadsBack;
  return finding_at(steps, tells_time ? Kind::Timing : Kind::Flow,
                    fmt::format("the first difference in value: what it reads from {}", name));
}

Finding StepComparer::access_finding(const Steps& steps, Both<Access> accesses) const {
  if (accesses.a.type() != accesses.b.type() && common_.accesses) {
    return finding_at(steps, Kind::Flow, "it uses the bus in different ways");
  }
  Both<Datum> data;
  for (const Side side : both_sides) {
    const DataAccesses whole = data_of(steps[side]);
    data[side].append(accesses[side]);
    const Datum& operand = accesses[side].is_write() ? whole.write : whole.reads[0];
    const bool is_operand =
        accesses[side].kind() == AccessKind::Read || accesses[side].kind() == AccessKind::Write;
    if (is_operand && accesses[side].address() - operand.address < operand.size)
      data[side] = operand;
  }
  Finding finding;
  if (accesses.a.is_write()) {
    finding = finding_at(steps, Kind::Write, {});
  } else if (data.a.address != data.b.address) {
    finding = finding_at(steps, Kind::Flow, "it reads from different addresses");
  } else {
    finding = read_finding(steps, data.a, data.a.value ^ data.b.value);
  }
  for (const Side side : both_sides) set_access(*finding.at(side), *headers_[side], data[side]);
  return finding;
}

std::optional<Finding> StepComparer::values(const Steps& steps) const {
  if (!same_code(steps)) {
    const bool interrupt = steps.a.step().kind == StepKind::Interrupt;
    return finding_at(steps, interrupt ? Kind::Timing : Kind::Flow,
                      interrupt ? "different sources interrupt" : "the code differs");
  }
  const std::span<const Access> a = steps.a.accesses();
  const std::span<const Access> b = steps.b.accesses();
  if (!common_.accesses) {
    const std::optional<Both<Access>> differing = differing_shared_access(a, b);
    return differing ? std::optional(access_finding(steps, *differing)) : std::nullopt;
  }
  const auto [in_a, in_b] = std::ranges::mismatch(a, b, [&](Access own, Access theirs) {
    return own.type() == theirs.type() && own.address() == theirs.address() &&
           (own.value() == theirs.value() || is_dropped_read(machine_, own));
  });
  if (in_a != a.end() && in_b != b.end()) return access_finding(steps, {*in_a, *in_b});
  if (a.size() == b.size()) return std::nullopt;
  return finding_at(
      steps, Kind::Flow,
      fmt::format("it uses the bus {} times in one run and {} in the other", a.size(), b.size()));
}

std::optional<Finding> StepComparer::dropped_values(const Steps& steps) const {
  if (!common_.accesses) return std::nullopt;
  const std::span<const Access> a = steps.a.accesses();
  const std::span<const Access> b = steps.b.accesses();
  const auto [in_a, in_b] = std::ranges::mismatch(a, b, {}, &Access::value, &Access::value);
  if (in_a == a.end() || in_b == b.end()) return std::nullopt;
  return access_finding(steps, {*in_a, *in_b});
}

std::optional<Finding> StepComparer::results(const Steps& steps, const Steps& next) const {
  const Both<Registers> rows{next.a.before(), next.b.before()};
  for (std::size_t number = 0; number < rows.a.size(); ++number) {
    if (differing_bits(rows, number) == 0) continue;
    Finding finding = finding_at(steps, Kind::Flow, "the first difference in value: its result");
    for (const Side side : both_sides) {
      Point& point = *finding.at(side);
      if (const Datum own = data_of(steps[side]).reads[0]; own.chip)
        set_access(point, *headers_[side], own);
      point.outcome = fmt::format("leaves {} = ${:02x}", machine_.cpu.register_names[number],
                                  rows[side][number] & compared_[number]);
    }
    return finding;
  }
  return std::nullopt;
}

std::optional<Finding> StepComparer::times(const Steps& steps, const Steps& next) const {
  if (!common_.cycles) return std::nullopt;
  const Both<Cycle> lengths{next.a.cycle() - steps.a.cycle(), next.b.cycle() - steps.b.cycle()};
  const bool same_bus_times =
      !common_.accesses || std::ranges::equal(steps.a.accesses(), steps.b.accesses(), {},
                                              &Access::offset, &Access::offset);
  const bool same_stall = !common_.chips || steps.a.step().stall == steps.b.step().stall;
  if (lengths.a == lengths.b && same_bus_times && same_stall) return std::nullopt;
  Finding finding = finding_at(steps, Kind::Timing,
                               lengths.a != lengths.b ? "the first instruction whose length differs"
                                                      : "it uses the bus at different times");
  for (const Side side : both_sides) {
    const std::uint32_t stall = steps[side].step().stall;
    finding.at(side)->outcome =
        takes(lengths[side]) + (stall != 0 ? fmt::format(", {} waiting for DMA", stall) : "");
  }
  return finding;
}

Finding StepComparer::parting(const Steps& steps, const Both<StepStream>& next) const {
  const auto interrupted = [&](Side side) {
    return next[side].passed_interrupt() || next[side].at().step().kind == StepKind::Interrupt;
  };
  const bool by_interrupt = interrupted(Side::A) != interrupted(Side::B);
  Finding finding = finding_at(steps, by_interrupt ? Kind::Timing : Kind::Flow,
                               by_interrupt ? "an interrupt follows it in only one run"
                                            : "different instructions follow it");
  for (const Side side : both_sides) {
    finding.at(side)->outcome =
        interrupted(side) && by_interrupt
            ? "then an interrupt"
            : "then " + place_of_code(*headers_[side], next[side].at().step().pc);
  }
  const Cpu cpu = machine_.cpu.id;
  if (by_interrupt || !common_.code) return finding;
  const isa::Instruction branch = instruction_at(cpu, *steps.a.frame, steps.a.index);
  if (branch.flow != isa::Flow::Branch) return finding;

  // Without the flags in both traces, a comparison first shows in its branch.
  Steps setters = steps;
  const auto sets_flags = [&] {
    return branch.flags_read == 0 ||
           (instruction_at(cpu, *setters.a.frame, setters.a.index).flags_written &
            branch.flags_read) != 0;
  };
  while (!sets_flags() && setters.a.index > 0 && setters.b.index > 0) {
    --setters.a.index;
    --setters.b.index;
  }
  Finding comparison = finding_at(setters, Kind::Comparison, {});
  for (const Side side : both_sides) comparison.at(side)->outcome = finding.at(side)->outcome;
  return comparison;
}

}  // namespace latchtrace::exact
