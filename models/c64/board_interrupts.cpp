// IRQ is pulled by the VIC-II and CIA 1, NMI by CIA 2 and the RESTORE key.

#include "models/c64/board.hpp"

namespace latchtrace::c64 {

namespace {

enum IrqInput : std::uint8_t { VicInput, Cia1Input };
enum NmiInput : std::uint8_t { Cia2Input, RestoreInput };

}  // namespace

void Board::update_interrupts() {
  if (vic_event_ < now_) {
    vic_.catch_up(now_ - 1);
    wire_vic();
  }
  look_again_after(vic_event_);
  if (next_tape_edge() < now_) run_to(cia1_, now_ - 1);
  look_again_after(next_tape_edge());
  for (WiredCia* cia : {&cia1_, &cia2_}) {
    if (cia->chip.next_event() < now_) run_to(*cia, now_ - 1);
    look_again_after(cia->chip.next_event());
  }
}

void Board::wire_vic() {
  const VicInterrupts& pin = vic_.interrupts();
  cpu_.interrupt_inputs().drive_irq(VicInput, pin.low_from(), pin.low_until());
  vic_event_ = vic_.next_interrupt();
  look_again_after(vic_event_);
}

// The tape's edges come in at CIA 1's FLAG pin.
void Board::run_to(WiredCia& cia, Cycle at) {
  while (next_tape_edge() <= at && cia.source == Cia1Source) {
    cia.chip.pulse_flag(next_tape_edge());
    datasette_->pass_edge();
    wire(cia);
  }
  cia.chip.catch_up(at);
  wire(cia);
}

void Board::wire(WiredCia& cia) {
  look_again_after(cia.chip.next_event());
  const cia::Request request = cia.chip.request();
  const bool is_new = request.from != cia.logged.from;
  if (!is_new && request.until == cia.logged.until) return;
  cia.logged = request;
  if (is_new && request.from != never) interrupt_log_.change(request.from, cia.source, cia.source);
  if (request.until != never) interrupt_log_.change(request.until, cia.source, 0);
  if (cia.source == Cia1Source) {
    if (request.until != never) last_acknowledged_ = Cia1Source;
    cpu_.interrupt_inputs().drive_irq(Cia1Input, request.from, request.until);
  } else {
    cpu_.interrupt_inputs().drive_nmi(Cia2Input, request.from, request.until);
  }
}

void Board::drive_tape_motor(Cycle at) {
  run_to(cia1_, at);
  datasette_->drive_motor(port_.drives_motor(), at);
  look_again_after(next_tape_edge());
}

// However long the key is held, a timer makes one short pulse of it.
void Board::press_restore() {
  constexpr Cycle pulse_cycles = 2;
  update_interrupts();
  cpu_.interrupt_inputs().drive_nmi(RestoreInput, now_, now_ + pulse_cycles);
  interrupt_log_.change(now_, RestoreSource, RestoreSource);
  interrupt_log_.change(now_ + pulse_cycles, RestoreSource, 0);
  restore_unserved_ = !cia2_.chip.request().active();
}

// A source that was acknowledged by the instruction before the interrupt has still caused it.
std::uint32_t Board::interrupt_sources(std::uint16_t vector) {
  if (vector == mos6510::nmi_vector) {
    return std::exchange(restore_unserved_, false) ? RestoreSource : Cia2Source;
  }
  vic_.catch_up(now_ - 1);
  const std::uint32_t sources =
      vic_.interrupts().requests() | (cia1_.chip.request().active() ? Cia1Source : 0);
  return sources != 0 ? sources : last_acknowledged_;
}

}  // namespace latchtrace::c64
