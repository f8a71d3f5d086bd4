#include "schemas/repeats.hpp"

#include <cstring>

namespace latchtrace {

namespace {

// Of steps that follow each other.
std::span<const Access> accesses_of(const Frame& frame, std::span<const Step> steps) {
  if (steps.empty()) return {};
  return {frame.accesses_of(steps.front()).data(),
          steps.back().first_access + steps.back().access_count - steps.front().first_access};
}

// Moves all of a turn that comes from the wait on. `accesses` are the turn's.
void apply(TurnWait wait, std::int32_t clocks, std::span<Step> steps, Access* accesses) {
  Step& step = steps[wait.step];
  step.stall += wait.is_stall != 0 ? clocks : 0;
  const std::size_t end = step.first_access + step.access_count - steps.front().first_access;
  for (std::size_t i = wait.access; i < end; ++i) accesses[i] = put_off(accesses[i], clocks);
  for (Step& later : steps.subspan(wait.step + 1)) later.offset += clocks;
}

void move_steps(std::span<const Step> steps, Step* to, std::uint32_t clocks,
                std::uint32_t accesses) {
  for (const Step& step : steps) {
    *to = step;
    to->offset = step.offset + clocks;
    to++->first_access = step.first_access + accesses;
  }
}

}  // namespace

bool can_follow(const Frame& frame, const Repeat& repeat, std::span<const TurnWait> waits) {
  if (repeat.step_count == 0 || repeat.turns == 0 ||
      repeat.step_count > std::min<std::size_t>(repeat.position, Repeat::most_steps)) {
    return false;
  }
  const std::span<const Step> steps = turn_before(frame, repeat);
  const std::span<const Access> accesses = accesses_of(frame, steps);
  const auto is_instruction = [](const Step& step) { return step.kind == StepKind::Instruction; };
  const auto is_in_turn = [&](TurnWait wait) { return wait.step < steps.size(); };
  const bool has_column = frame.register_count == m68000_register::Count &&
                          repeat.column_register < frame.register_count &&
                          repeat.column_access < steps.front().access_count &&
                          accesses[repeat.column_access].is_word();
  return accesses.size() <= Repeat::most_accesses && std::ranges::all_of(steps, is_instruction) &&
         std::ranges::all_of(waits, is_in_turn) && (!repeat.counts_columns || has_column);
}

void RepeatedTurn::begin(const Frame& frame, const Repeat& repeat,
                         std::span<const TurnWait> waits) {
  const std::span<const Step> run = turn_before(frame, repeat);
  const std::span<const Access> accesses = accesses_of(frame, run);
  repeat_ = repeat;
  access_count_ = accesses.size();
  length_ = repeat.offset - run.front().offset;
  move_steps(run, steps_.data(), -run.front().offset, -run.front().first_access);
  std::ranges::copy(accesses, accesses_.begin());
  std::copy_n(frame.after(repeat.position - run.size()).data(), run.size() * frame.register_count,
              registers_.begin());
  if (repeat.counts_columns)
    column_read_at_ = run.front().offset + accesses[repeat.column_access].offset();
  for (waits_ = waits; !waits_.empty() && waits_.front().turn == 0; waits_ = waits_.subspan(1)) {
    apply(waits_.front(), -waits_.front().clocks, {steps_.data(), run.size()}, accesses_.data());
    length_ -= waits_.front().clocks;
  }
}

std::uint32_t RepeatedTurn::write_all(Frame& frame, std::size_t step, std::size_t access) const {
  return frame.register_count == most_registers
             ? write_rows_of<most_registers>(frame, step, access)
             : write_rows_of<mos6510_register::Count>(frame, step, access);
}

template <std::size_t Count>
[[gnu::flatten]] std::uint32_t RepeatedTurn::write_rows_of(Frame& frame, std::size_t step,
                                                           std::size_t access) const {
  const std::size_t step_count = repeat_.step_count;
  std::uint32_t offset = repeat_.offset;
  auto wait = waits_.begin();
  for (std::uint32_t turn = 1; turn <= repeat_.turns; ++turn) {
    Step* const steps = frame.steps.data() + step;
    Access* const accesses = frame.accesses.data() + access;
    std::uint32_t* const registers = frame.registers.data() + (step + 1) * Count;
    move_steps({steps_.data(), step_count}, steps, offset, access);
    for (std::size_t i = 0; i < step_count; ++i) {
      claim_ahead<Count>(steps + i, accesses + steps_[i].first_access, registers + i * Count);
      std::memcpy(registers + i * Count, &registers_[i * Count], Count * sizeof *registers);
    }
    for (std::size_t i = 0; i < access_count_; ++i) accesses[i] = accesses_[i];
    std::uint32_t delay = 0;
    for (; wait != waits_.end() && wait->turn == turn; ++wait) {
      apply(*wait, wait->clocks, {steps, step_count}, accesses);
      delay += wait->clocks;
    }
    if (repeat_.counts_columns) {
      Access& read = accesses[repeat_.column_access];
      const std::uint32_t columns =
          (offset + read.offset() - column_read_at_) / Repeat::column_clocks;
      read = read.higher_by(columns);
      registers[repeat_.column_register] = registers_[repeat_.column_register] + columns;
    }
    offset += length_ + delay;
    step += step_count;
    access += access_count_;
  }
  return offset;
}

void unroll(const Frame& frame, Frame& whole) {
  whole.number = frame.number;
  whole.first_instruction = frame.first_instruction;
  whole.timing = frame.timing;
  whole.end_offset = frame.end_offset;
  whole.tables() = frame.tables();
  whole.repeats.clear();
  whole.turn_waits.clear();
  whole.register_count = frame.register_count;
  whole.registers.assign(frame.before(0));
  whole.steps.clear();
  whole.accesses.clear();

  std::size_t copied = 0;
  const auto copy_to = [&](std::size_t end) {
    if (end == copied) return;
    const std::span<const Step> steps(&frame.steps[copied], end - copied);
    whole.steps.resize(whole.steps.size() + steps.size());
    move_steps(steps, whole.steps.end() - steps.size(), 0,
               whole.accesses.size() - steps.front().first_access);
    whole.accesses.append(accesses_of(frame, steps));
    whole.registers.append({frame.after(copied).data(), steps.size() * frame.register_count});
    copied = end;
  };
  RepeatedTurn turn;
  for (const Repeat& repeat : frame.repeats) {
    copy_to(repeat.position);
    turn.begin(frame, repeat, waits_of(frame, repeat));
    const std::size_t step = whole.steps.size();
    const std::size_t access = whole.accesses.size();
    whole.steps.resize(step + std::size_t{repeat.turns} * repeat.step_count);
    whole.accesses.resize(access + repeat.turns * turn.access_count());
    whole.registers.resize((whole.steps.size() + 1) * frame.register_count);
    turn.write_all(whole, step, access);
  }
  copy_to(frame.steps.size());
}

}  // namespace latchtrace
