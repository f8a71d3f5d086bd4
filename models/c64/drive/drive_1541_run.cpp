// The drive's run loop. Its CPU's instructions are compiled here, and nowhere else.

#include "models/c64/drive/drive_1541.hpp"

namespace latchtrace::c64 {

// Leaving out turns of a wait loop changes nothing, and at least one step follows it. So the state
// does not depend on where the limits fall.
void Drive1541::run_steps_before(Cycle limit) {
  while (now_ < limit && !cpu_.jammed()) {
    if (now_ >= next_event_) [[unlikely]]
      update_interrupts();
    if (bytes_set_overflow()) {
      // BVC sees the overflow pin as it is in its second cycle.
      turn_disk(now_ + 1);
    } else if (const Cycle period = wait_loop_.period(); period != 0) {
      const Cycle room = std::min(limit, next_event_) - 1 - now_;
      if (room >= period) now_ += room - room % period;
    } else if (wait_loop_.wants(cpu_.pc(), now_)) {
      wait_loop_.note({cpu_.pc(), ram_hash_, cpu_.register_row()}, now_);
    }
    if (cpu_.pc() < rom_start) quiet_interrupts_ = 0;
    if (cpu_.interrupt_due()) [[unlikely]] {
      wait_loop_.disturb();
      if (stays_idle()) {
        origin_ -= limit - now_;
        return;
      }
      cpu_.enter_interrupt();
    } else {
      cpu_.execute();
    }
  }
  now_ = std::max(now_, limit);
}

// At an interrupt, which it counts if it is to be taken.
bool Drive1541::stays_idle() {
  turn_disk(now_);
  if (!mechanism_.is_at_rest()) quiet_interrupts_ = 0;
  if (quiet_interrupts_ >= interrupts_until_idle) return unheard_.empty();
  ++quiet_interrupts_;
  return false;
}

}  // namespace latchtrace::c64
