// A loop that waits for a handler's flag is run once, and its further turns are copied in the log.

#include "models/c64/board.hpp"

namespace latchtrace::c64 {

bool Board::would_read(Access access) const {
  const std::uint8_t* page = map_.page_at(access.address());
  return page != nullptr && access.address() >= ProcessorPort::size &&
         page[access.address() % MemoryMap::page_size] == access.value();
}

void Board::look_for_idle_loop() {
  const auto ran_alone = [&](const Step& step) {
    return log_.frame().cycle_of(step.offset) > last_meddled_;
  };
  if (!idle_.turn.take(log_, cpu_.pc(), now_, ran_alone,
                       [&](Access access) { return would_read(access); })) {
    return;
  }
  forget_idle_loop();
  idle_.pc = cpu_.pc();
  pc_marks_[idle_.pc] |= Idles;
  idle_.since_poll = now_ - cpu_.polled_at();
  idle_.polls_masked = cpu_.irq_masked();
  idle_.is_always_masked = std::ranges::all_of(idle_.turn.registers(), [](const auto& row) {
    return (row[mos6510_register::Status] & mos6510::InterruptBit) != 0;
  });
}

bool Board::repeat_idle_turns() {
  const auto& turn = idle_.turn;
  const Cycle end = std::min({next_check_, vic_.next_bus_request(),
                              cpu_.interrupt_inputs().quiet_until(idle_.is_always_masked)});
  if (now_ + turn.length() > end || cpu_.register_row() != turn.registers().back() ||
      !std::ranges::all_of(turn.accesses(), [&](Access access) { return would_read(access); })) {
    return false;
  }
  Cycle now = now_;
  for (; now + turn.length() <= end; now += turn.length()) turn.log_again(log_, now);
  now_ = now;
  step_pc_ = turn.steps().back().pc;
  cpu_.set_poll(now - idle_.since_poll, idle_.polls_masked);
  return true;
}

}  // namespace latchtrace::c64
