#pragma once

#include "diff/exact/follow/inheritance.hpp"
#include "diff/exact/follow/lent_model.hpp"
#include "diff/exact/follow/timer_phase.hpp"
#include "isa/instruction.hpp"

namespace latchtrace::exact {

// What the parts of the follower share. In its findings, the model is A and the log is B.
struct FollowContext {
  const Header& log_header;
  std::span<const InputEvent> input;
  LentModel& model;
  Inheritance& inheritance;
  TimerPhase& timer;
  KindTally& tally;
  // The user gave the ROMs, and the log has not shown other code in them.
  bool same_firmware = false;
  bool has_gaps = false;
  bool knows_jiffies = false;  // the jiffy clock's low byte is the log's

  // The instruction that both have just run.
  HeldStep logged;
  ModelStep ran;

  [[nodiscard]] c64::C64& machine() const { return model.machine(); }
  // What the firmware does where the log does not look may not be what ours does.
  [[nodiscard]] bool hides_firmware() const { return has_gaps && !same_firmware; }
  [[nodiscard]] isa::Instruction instruction() const {
    return isa::decode(Cpu::Mos6510, ran.step.pc, instruction_bytes(ran.step, {}));
  }
  [[nodiscard]] Finding finding(std::string in_model = {}, std::string in_log = {}) const {
    Finding made{.a = model.point_of(ran), .b = point_at(log_header, *logged.frame, logged.index)};
    made.a->outcome = std::move(in_model);
    made.b->outcome = std::move(in_log);
    return made;
  }
};

}  // namespace latchtrace::exact
