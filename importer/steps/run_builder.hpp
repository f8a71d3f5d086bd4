#pragma once

#include <limits>
#include <vector>

#include "importer/steps/access_kinds.hpp"
#include "importer/steps/frame_builder.hpp"
#include "importer/steps/interrupt_finder.hpp"

namespace latchtrace::logs {

// How one emulator's account of a run departs from a plain list of its instructions.
struct Habits {
  // Stretches may be missing without a word: a trace of some addresses, or several pasted dumps.
  bool skips_silently = false;
  // A longer wait for the next instruction is such a stretch too.
  Cycle longest_step = std::numeric_limits<Cycle>::max();
  bool drops_repeats = false;              // an instruction that branches to itself stands once
  bool lists_put_off_instruction = false;  // the one in whose place an interrupt was taken
};

// Makes a trace of what another emulator shows before each instruction. From each such state and
// the next it works out interrupts, and the values of loads and stores.
class RunBuilder {
 public:
  RunBuilder(OutputFile& file, const Machine& machine, Habits habits = {});

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] bool is_empty() const { return last_ == nullptr; }
  void set_habits(Habits habits) { habits_ = habits; }

  void instruction(const Observation& seen) {
    upcoming() = seen;
    add_upcoming(StepKind::Instruction);
  }
  // `seen.pc` is the instruction that it put off.
  void interrupt(const Observation& seen) {
    upcoming() = seen;
    add_upcoming(StepKind::Interrupt);
  }
  // Either of those without the copy: the caller overwrites an earlier observation, and adds it.
  [[nodiscard]] Observation& upcoming() { return seen_[last_ == seen_.data() ? 1 : 0]; }
  void add_upcoming(StepKind kind);
  // The same where the log shows no state.
  void interrupt_at(Address put_off) { remarks_.announced = put_off; }
  void expect_handler(Address handler) { interrupts_.expect_handler(handler); }
  // Instructions were left out here; 0 if their number is unknown.
  void gap(std::uint32_t count) { remarks_.gap = remarks_.gap.value_or(0) + count; }

  // These are about the last instruction or interrupt.
  void access(const ReportedAccess& access);
  void pointer_led_to(Address address) { remarks_.pointed_at = address; }

  // Sets the header's machine, entry and coverage.
  void finish(Header header, StopReason reason = StopReason::EndOfLog);

  // For a log that holds whole frames, in place of all the above.
  [[nodiscard]] FrameBuilder& frames() { return frames_; }

 private:
  void normalise(Observation& next) const;
  void set_time(Observation& next);
  void complete_last(StepKind next_kind, const Observation& next);
  void complete_in_doubt(const InstructionFacts& facts, StepKind next_kind,
                         const Observation& next);
  [[nodiscard]] bool breaks_off(const InstructionFacts& facts, const Observation& next) const;
  void write_step(StepKind kind, const Observation& state, std::uint32_t code);
  void write_instruction(const InstructionFacts& facts, const Observation& after);
  void write_before_interrupt(const InstructionFacts& facts, const Observation& handler,
                              bool skipped);
  void write_before_gap(const InstructionFacts& facts);
  void write_interrupt(const Observation& state, Address handler);
  void write_gap(const Observation& state, std::uint32_t count);
  bool write_reported(const InstructionFacts* facts, const Observation& state, Address next,
                      Cycle at);
  void write_access(const ReportedAccess& access, Cycle at);
  [[nodiscard]] Space space_of(Address address) const;

  const Machine& machine_;
  Habits habits_;
  FrameBuilder frames_;
  FactsCache facts_;
  InterruptFinder interrupts_;

  // Set by the first observation.
  Coverage coverage_;
  Address entry_ = 0;
  std::optional<Cycle> first_cycle_;
  Cycle frame_origin_ = 0;  // where the beam is the only clock

  // The step that waits for the state after it.
  std::array<Observation, 2> seen_;
  const Observation* last_ = nullptr;  // one of those
  StepKind last_kind_ = StepKind::Instruction;
  std::vector<ReportedAccess> reported_;
  struct Remarks {
    std::optional<Address> pointed_at;
    std::optional<Address> announced;
    std::optional<std::uint32_t> gap;
  } remarks_;

  bool c64_io_visible_ = true;
};

}  // namespace latchtrace::logs
