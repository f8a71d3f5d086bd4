#include "diff/exact/follow/lent_model.hpp"

#include <algorithm>

namespace latchtrace::exact {

LentModel::LentModel(Launch launched, const Header& header)
    : header_(header),
      machine_(dynamic_cast<c64::C64&>(*launched.model)),
      run_(std::move(launched.model), header.input),
      entry_(machine_.now()) {}

Beam LentModel::beam_at(Cycle cycle) const {
  const Machine& kind = *header_.machine;
  const auto offset = static_cast<std::uint32_t>(cycle % kind.frame_clocks());
  return {offset / kind.columns, offset % kind.columns};
}

void LentModel::set_state(Address pc, const Mos6510Row& registers) {
  const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(registers[index]); };
  using namespace mos6510_register;
  machine_.set_cpu_registers(
      {static_cast<std::uint16_t>(pc), byte(A), byte(X), byte(Y), byte(Sp), byte(Status)});
}

bool LentModel::step() {
  // While its clock is held back, a frame has more steps than the log has room for.
  if (machine_.log().steps().size() >= Frame::max_accesses / ModelStep::longest - 2) take_frame();
  for (;;) {
    const std::size_t steps_before = machine_.log().steps().size();
    const Halt halt = run_.advance({.cycle = run_.now() + 1});
    const bool stepped = machine_.log().steps().size() > steps_before;
    if (stepped) keep_last_step();
    if (halt != Halt::FrameEnd && halt != Halt::CycleLimit) return false;
    if (halt == Halt::FrameEnd) take_frame();
    if (stepped) return true;
  }
}

void LentModel::enter_interrupt() {
  machine_.enter_interrupt();
  keep_last_step();
}

void LentModel::keep_last_step() {
  EventLog& log = machine_.log();
  last_.step = log.steps().back();
  std::ranges::copy(log.accesses_from(last_.step), last_.all_accesses.begin());
  last_.after = mos6510_row(machine_.registers());
  last_.start = log.frame().cycle_of(last_.step.offset);
  last_.beam = beam_at(last_.start);
  last_.frame = run_.frame();
  last_.instruction = instructions_;
  instructions_ += last_.step.kind == StepKind::Instruction ? 1 : 0;
}

void LentModel::move_clock(Cycle to) {
  for (machine_.move_clock(to); machine_.now() < to; machine_.move_clock(to)) {
    run_.advance({.cycle = run_.now()});
    take_frame();
  }
}

void LentModel::take_frame() {
  run_.take_frame(taken_);
  gather_collisions(taken_);
  collisions_gathered_ = 0;
}

// Each sets a bit that was clear, so few gather even where the program never asks.
void LentModel::gather_collisions(const Frame& frame) {
  const auto fresh = std::span(frame.latch_sets).subspan(collisions_gathered_);
  for (const LatchSet& collision : fresh) {
    std::erase_if(collisions_, [&](const LatchSet& older) {
      return older.address == collision.address && (older.bits & ~collision.bits) == 0;
    });
    collisions_.push_back(collision);
  }
  collisions_gathered_ = frame.latch_sets.size();
}

std::vector<LatchSet> LentModel::take_collisions(Address latch) {
  gather_collisions(machine_.log().frame());
  const auto is_asked = [&](const LatchSet& each) { return each.address == latch; };
  std::vector<LatchSet> asked;
  std::ranges::copy_if(collisions_, std::back_inserter(asked), is_asked);
  std::erase_if(collisions_, is_asked);
  return asked;
}

Point LentModel::point_of(const ModelStep& step) const {
  Frame frame{.number = step.frame, .first_instruction = step.instruction};
  frame.steps.push_back({.pc = step.step.pc, .code = step.step.code, .kind = step.step.kind});
  Point point = point_at(header_, frame, 0);
  point.cycle = step.start - entry_;
  point.beam = step.beam;
  return point;
}

}  // namespace latchtrace::exact
