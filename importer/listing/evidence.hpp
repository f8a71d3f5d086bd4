#pragma once

// What the instructions of a log say about its other columns. Each can change only some registers,
// and takes a known least time.

#include <optional>
#include <span>

#include "importer/layout.hpp"
#include "importer/steps/instruction_facts.hpp"

namespace latchtrace::logs {

// Its operands are zero if the log shows only the opcode; its length is 0 if it shows no code.
isa::Instruction instruction_of(Cpu cpu, const Observation& seen);

// Whether that instruction could turn the one row into the other.
bool could_change(const CpuLayout& cpu, const isa::Instruction& instruction,
                  const RegisterRow& before, const RegisterRow& after);

// How often the next address is the one that an instruction's length gives.
struct FlowEvidence {
  void add(const isa::Instruction& first, const isa::Instruction& second, Address distance);

  [[nodiscard]] bool favours_next() const;
  // Enough to doubt the other reading, though perhaps too few lines to be sure.
  [[nodiscard]] bool leans_to_next() const;

  struct Tally {
    unsigned cases = 0;
    unsigned misses = 0;
  };
  Tally own;   // if a line's address is that of its instruction
  Tally next;  // if it is where that instruction went
};

// Counts the changes of registers that only one of two neighbouring instructions can have made.
class StateEvidence {
 public:
  explicit StateEvidence(const CpuLayout& cpu) : cpu_(&cpu) {}

  void add(const Observation& seen, const isa::Instruction& instruction);

  // Nothing unless one reading has `margin` more votes than errors of the emulator could explain.
  [[nodiscard]] std::optional<StateTime> verdict(unsigned margin) const;
  [[nodiscard]] bool saw_change() const { return saw_change_; }

 private:
  const CpuLayout* cpu_;
  std::optional<Observation> last_;
  isa::Instruction last_instruction_;
  bool jumped_to_last_ = false;
  bool changed_at_last_ = false;
  bool saw_change_ = false;
  unsigned before_ = 0;
  unsigned after_ = 0;
};

// The clocks that an instruction takes if nothing holds it up.
struct Duration {
  Cycle least = 0;
  Cycle usual_most = 0;
};
Duration duration_of(Cpu cpu, const Observation& seen, const isa::Instruction& instruction);

struct ClockReading {
  ClockKind kind = ClockKind::Start;
  // A CPU clock is `ticks / per` of the log's.
  Cycle ticks = 1;
  Cycle per = 1;
  unsigned cases = 0;
  unsigned usual = 0;
  unsigned too_short = 0;
  bool has_rival = false;  // a reading as the previous instruction's length fits as well

  [[nodiscard]] Cycle clocks(Cycle logged) const { return logged * per / ticks; }
  [[nodiscard]] bool is_possible() const;
  [[nodiscard]] bool is_convincing() const;
};

// The reading of a column that best fits the instructions' durations; of `kind`, if that is given.
ClockReading read_clock(const Machine& machine, std::span<const Cycle> column,
                        std::span<const Duration> durations, std::optional<ClockKind> kind = {});

// The ticks from one value of a counter to the next, though it may have begun again at the top of
// a frame or at a power of two. Negative if it went back otherwise.
Cycle ticks_between(const Machine& machine, const ClockReading& reading, Cycle from, Cycle to);

}  // namespace latchtrace::logs
