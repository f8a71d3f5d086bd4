// What it takes to keep the machine in step with another emulator.

#include "machines/c64/description.hpp"
#include "models/c64/board.hpp"

namespace latchtrace::c64 {

void Board::overwrite(Address address, std::uint8_t value) {
  const auto set = [&](auto& bytes) { bytes[address % bytes.size()] = value; };
  switch (map_.bank_at(address)) {
    case Bank::Ram:
      return store(address, Bytes{value});
    case Bank::Basic:
      return set(map_.roms().basic);
    case Bank::Kernal:
      return set(map_.roms().kernal);
    case Bank::Characters:
      return set(map_.roms().characters);
    case Bank::Io:
      if (AddressRange{0xd800, 0xdbff}.contains(address)) poke(address, value);
      return;
    case Bank::Cartridge:
    case Bank::Open:
      return;
  }
}

InterruptOutlook Board::interrupt_outlook() {
  update_interrupts();
  InterruptOutlook outlook{.due = cpu_.interrupt_due(),
                           .masked = cpu_.irq_masked(),
                           .polled_at = cpu_.polled_at(),
                           .since = never};
  const auto add = [&](std::uint32_t sources, Cycle from) {
    if (sources == 0) return;
    outlook.sources |= sources;
    outlook.since = std::min(outlook.since, from);
  };
  outlook.is_nmi = cpu_.interrupt_inputs().nmi_pending(outlook.due ? outlook.polled_at : now_);
  if (outlook.is_nmi) {
    restore_unserved_ ? add(RestoreSource, now_) : add(Cia2Source, cia2_.chip.request().from);
    return outlook;
  }
  add(vic_.interrupts().requests(), vic_.interrupts().low_from());
  if (cia1_.chip.request().active()) add(Cia1Source, cia1_.chip.request().from);
  return outlook;
}

void Board::enter_interrupt() {
  step_pc_ = cpu_.pc();
  cpu_.enter_interrupt();
}

// The chips are lazy, and one that has not caught up cannot tell that the clock went back.
void Board::move_clock(Cycle to) {
  if (to >= now_) {
    now_ = std::max(now_, std::min(to, frame_end()));
    return;
  }
  if (log_.steps().empty()) return;
  const Step& last = log_.steps().back();
  if (std::ranges::any_of(log_.accesses_from(last), &Access::is_chip)) return;
  now_ = std::min(now_, std::max({to, frame_start_ + last.offset, vic_.next_cycle()}));
}

void Board::wait_for_bus() {
  if (now_ >= vic_.next_bus_request()) now_ = vic_.wait_for_bus(now_, peek(cpu_.pc()));
}

JiffyTimer Board::jiffy_timer() const {
  const cia::Cia& chip = cia1_.chip;
  const unsigned counter =
      chip.peek(cia::TimerALow, last_cycle()) | (chip.peek(cia::TimerAHigh, last_cycle()) << 8U);
  return {.counter = static_cast<std::uint16_t>(counter),
          .latch = chip.timer_a().latch(),
          .interrupts = (chip.interrupt_mask() & cia::TimerASource) != 0,
          .request_delay = has_hmos_chips(machine_) ? 0 : 1};
}

}  // namespace latchtrace::c64
