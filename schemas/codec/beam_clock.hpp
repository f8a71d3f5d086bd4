#pragma once

#include <bit>

#include "machines/machine.hpp"

namespace latchtrace::codec {

// Machine::beam(), without its divisions for as long as the beam stays on one line.
class BeamClock {
 public:
  BeamClock(const Machine& machine, FrameTiming timing)
      : machine_(&machine),
        timing_(timing),
        column_shift_(std::countr_zero(machine.clocks_per_column)) {}

  // These two are about the line of the last at().
  [[nodiscard]] std::uint32_t clocks_into_line(std::uint32_t offset) const {
    return offset - line_start_;
  }
  [[nodiscard]] bool is_on_line(std::uint32_t offset) const {
    return clocks_into_line(offset) < line_clocks_;
  }

  Beam at(std::uint32_t offset) {
    if (!is_on_line(offset)) [[unlikely]]
      return seek(offset);
    return {line_, (offset - line_start_) >> column_shift_};
  }

 private:
  [[gnu::noinline]] Beam seek(std::uint32_t offset) {
    const Beam beam = machine_->beam(timing_, offset);
    line_ = beam.line;
    line_start_ = ((offset >> column_shift_) - beam.column) << column_shift_;
    line_clocks_ = machine_->columns << column_shift_;
    if (offset >= timing_.length || line_clocks_ > timing_.length - line_start_) line_clocks_ = 0;
    return beam;
  }

  const Machine* machine_;
  FrameTiming timing_;
  unsigned column_shift_;
  std::uint32_t line_ = 0;
  std::uint32_t line_start_ = 0;
  std::uint32_t line_clocks_ = 0;
};

}  // namespace latchtrace::codec
