#pragma once

#include "analysis/operands.hpp"
#include "diff/exact/step_stream.hpp"
#include "diff/finding.hpp"

namespace latchtrace::exact {

// Holds single steps against each other, in what both traces cover.
class StepComparer {
 public:
  using Steps = Both<HeldStep>;

  explicit StepComparer(Both<const Header*> headers);

  // Of those bits of one register that both traces hold.
  [[nodiscard]] std::uint32_t differing_bits(const Both<Registers>& rows,
                                             std::size_t number) const {
    return (rows.a[number] ^ rows.b[number]) & compared_[number];
  }
  // The names of those that differ before the steps.
  [[nodiscard]] std::string differing_registers(const Steps& steps) const;

  [[nodiscard]] bool same_code(const Steps& steps) const;
  // What the steps ran, read and wrote.
  [[nodiscard]] std::optional<Finding> values(const Steps& steps) const;
  // What values() passes over: dummy reads. They change nothing, and so must not hide a
  // later difference that does.
  [[nodiscard]] std::optional<Finding> dropped_values(const Steps& steps) const;
  // What they left in the registers, which `next` finds there.
  [[nodiscard]] std::optional<Finding> results(const Steps& steps, const Steps& next) const;
  // How long they took, and when they used the bus.
  [[nodiscard]] std::optional<Finding> times(const Steps& steps, const Steps& next) const;
  // The steps that follow `steps` are different ones.
  [[nodiscard]] Finding parting(const Steps& steps, const Both<StepStream>& next) const;

  [[nodiscard]] Finding finding_at(const Steps& steps, Finding::Kind kind,
                                   std::string detail) const;
  [[nodiscard]] const Coverage& common() const { return common_; }

 private:
  [[nodiscard]] Finding access_finding(const Steps& steps, Both<Access> accesses) const;
  [[nodiscard]] DataAccesses data_of(const HeldStep& step) const;
  [[nodiscard]] Finding read_finding(const Steps& steps, const Datum& read,
                                     std::uint32_t bits) const;

  Both<const Header*> headers_;
  const Machine& machine_;
  Coverage common_;
  std::array<std::uint32_t, m68000_register::Count> compared_{};  // bits of each register
};

}  // namespace latchtrace::exact
