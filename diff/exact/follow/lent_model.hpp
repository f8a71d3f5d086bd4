#pragma once

#include <array>
#include <vector>

#include "diff/exact/operand_solver.hpp"
#include "diff/exact/step_stream.hpp"
#include "diff/finding.hpp"
#include "models/c64/c64.hpp"
#include "models/launch.hpp"
#include "recorder/run.hpp"

namespace latchtrace::exact {

// One step of the model, kept past the end of its frame.
struct ModelStep {
  static constexpr std::size_t longest = 8;  // in accesses

  Step step{};
  std::array<Access, longest> all_accesses{};
  Mos6510Row after{};
  Cycle start = 0;  // on the model's own clock
  Beam beam;
  std::uint64_t frame = 0;
  std::uint64_t instruction = 0;

  [[nodiscard]] std::span<const Access> accesses() const {
    return std::span(all_accesses).first(step.access_count);
  }
  [[nodiscard]] std::uint8_t opcode() const { return step.code >> 24U; }
};

// Our C64, run one step at a time so that a log's values and clock can be lent to it in between.
class LentModel {
 public:
  LentModel(Launch launched, const Header& header);

  [[nodiscard]] c64::C64& machine() const { return machine_; }
  [[nodiscard]] Cycle entry() const { return entry_; }
  [[nodiscard]] std::uint64_t frame() const { return run_.frame(); }
  [[nodiscard]] std::uint64_t instructions() const { return instructions_; }
  [[nodiscard]] const ModelStep& last() const { return last_; }
  [[nodiscard]] Beam beam_at(Cycle cycle) const;

  // The instruction at `pc` comes next, whatever interrupt is due.
  void set_state(Address pc, const Mos6510Row& registers);
  // An instruction, or an interrupt that is due. False if the program has ended or crashed.
  bool step();
  void enter_interrupt();
  void move_clock(Cycle to);

  // The collisions that have set bits of a latch since this was last asked.
  std::vector<LatchSet> take_collisions(Address latch);

  [[nodiscard]] Point point_of(const ModelStep& step) const;

 private:
  void keep_last_step();
  void take_frame();
  void gather_collisions(const Frame& frame);

  const Header& header_;
  c64::C64& machine_;
  Run run_;
  Cycle entry_;
  std::uint64_t instructions_ = 0;
  ModelStep last_;
  Frame taken_;
  std::size_t collisions_gathered_ = 0;  // of the open frame
  std::vector<LatchSet> collisions_;
};

}  // namespace latchtrace::exact
