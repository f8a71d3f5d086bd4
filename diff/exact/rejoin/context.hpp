#pragma once

#include "diff/exact/kind_tally.hpp"
#include "diff/exact/rejoin/phase.hpp"
#include "diff/exact/rejoin/run_memory.hpp"
#include "diff/exact/step_comparer.hpp"

namespace latchtrace::exact {

// One instruction as both runs executed it.
struct StepPair {
  Both<HeldStep> steps;
  isa::Instruction instruction;
  Both<Reach> reach;
  // The registers after it, unless a log leaves out what comes next.
  std::optional<Both<Registers>> after;
  Both<Cycle> lengths{};    // to the next instruction; 0 without a clock
  bool same_inputs = true;  // in the registers
};

// What the parts of the rejoiner share.
struct RejoinContext {
  Both<const Header*> headers;
  const Machine& machine;
  const StepComparer& comparer;
  KindTally& tally;
  Phase phase;
  Both<RunMemory> memory;
  // Something has differed, so what the logs do not show may differ too.
  bool is_disturbed = false;
  // The runs have stored different values in a chip or in memory that a chip may show.
  bool shows_other_things = false;
  std::uint64_t consequences = 0;

  [[nodiscard]] bool has_model() const {
    return headers.a->model.empty() != headers.b->model.empty();
  }
  void report(const Occurrence& occurrence, const KindTally::Example& example) {
    is_disturbed = true;
    tally.add(occurrence, example);
  }
  void pass_over() {
    is_disturbed = true;
    ++consequences;
  }
  void adopt(Inherited what) {
    is_disturbed = true;
    tally.adopt(what);
  }
};

}  // namespace latchtrace::exact
