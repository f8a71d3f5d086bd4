#include "models/a500/chipset.hpp"

namespace latchtrace::a500 {

Chipset::Chipset(const Machine& machine, ChipBus& bus, Horizon& horizon, Drive drive)
    : bus_(bus),
      horizon_(horizon),
      beam_(machine, bus.slots),
      copper_(bus, beam_),
      blitter_(bus, agenda_, video_),
      video_(bus, beam_),
      interrupts_(bus, agenda_),
      audio_(bus, agenda_),
      uart_(agenda_),
      drive_(std::move(drive)),
      disk_(bus, agenda_, video_, drive_),
      cias_(drive_, ports_) {
  video_.begin_line();
}

[[gnu::noinline]] Slot Chipset::advance(Slot cpu_wish, Slot end) {
  for (;;) {
    if (timers_due() <= next_slot_) run_timers();
    if (next_slot_ >= end) break;
    if (copper_.due() <= next_slot_) {
      const auto [target, value] = copper_.step(blitter_.is_running());
      if (target != reg::NoOp) send(target, value, next_slot_);
    }
    const Slot quiet_end = std::min(std::min(timers_due(), copper_.due()), end);
    bool is_granted = false;
    if (blitter_.is_moving()) {
      is_granted = blitter_.run(next_slot_, quiet_end, cpu_wish);
    } else {
      Slot slot = std::min(std::max(next_slot_, cpu_wish), quiet_end);
      while (slot < quiet_end && !bus_.slots.is_free(slot)) ++slot;
      next_slot_ = slot;
      is_granted = slot < quiet_end;
    }
    if (is_granted) {
      end = next_slot_++;
      break;
    }
  }
  publish_horizon();
  return end;
}

void Chipset::run_timers() {
  if (beam_.line_end() <= next_slot_) begin_line();
  do {
    while (agenda_.due() <= next_slot_) deliver(agenda_.take());
    if (devices_due_ <= next_slot_) run_devices();
  } while (timers_due() <= next_slot_);
}

void Chipset::begin_line() {
  video_.end_line();
  beam_.next_line();
  video_.begin_line();
  const Slot now = bus_.slots.line_start;
  if (beam_.line() == 0) {
    if (drive_.begin_frame()) disk_.follow_drive(now);
    copper_.begin_frame(now);
    interrupts_.write_requested(set_bits | interrupt::VerticalBlank, now);
  }
  copper_.wake(now);
  audio_.begin_line(now);
  disk_.begin_line(now);
  devices_due_ = std::min(devices_due_, std::min(audio_.due(), disk_.due()));
  if (cias_.begin_line(beam_.line(), now)) schedule_cias();
}

void Chipset::deliver(const Agenda::Signal& signal) {
  switch (signal.kind) {
    case Agenda::Kind::Write:
      receive(signal.target, signal.value, next_slot_);
      break;
    case Agenda::Kind::DeniseWrite:
      video_.write_denise(signal.target, signal.value, next_slot_);
      break;
    case Agenda::Kind::Level:
      horizon_.level = signal.value;
      break;
    case Agenda::Kind::BitplaneDma:
      video_.enable_bitplanes(signal.value != 0, next_slot_);
      break;
    case Agenda::Kind::BlitterDrain:
      blitter_.drain();
      break;
    case Agenda::Kind::BlitterDone:
      copper_.blitter_finished(next_slot_ - 1);
      break;
  }
}

void Chipset::run_devices() {
  const Slot now = next_slot_;
  if (audio_.due() <= now) audio_.run(interrupts_.requested(), now);
  if (uart_.due() <= now) uart_.run(now);
  if (disk_.due() <= now && disk_.run(now)) {
    cias_.pulse_index(now);
    follow_cias(now);
  }
  if (cias_due_ > now) return schedule_devices();
  cias_.run(now);
  follow_cias(now);
}

void Chipset::follow_cias(Slot now) {
  interrupts_.hold(cias_.requests(), now);
  schedule_cias();
}

void Chipset::schedule_cias() {
  cias_due_ = cias_.due();
  schedule_devices();
}

void Chipset::schedule_devices() {
  devices_due_ = std::min(std::min(audio_.due(), uart_.due()), std::min(disk_.due(), cias_due_));
}

std::uint16_t Chipset::read_cias(Address address, std::uint16_t idle_lines, Slot now) {
  run_before(now);
  const std::uint16_t lines = cias_.read(address, idle_lines, now);
  follow_cias(now);
  publish_horizon();
  return lines;
}

void Chipset::write_cias(Address address, std::uint16_t value, Slot now) {
  run_before(now);
  cias_.write(address, value, now);
  audio_.set_filter(cias_.filter_is_on(), now);
  disk_.follow_drive(now);
  follow_cias(now);
  publish_horizon();
}

// The reset line stops all DMA and interrupts, and brings the ROM back to address 0.
void Chipset::reset(Slot now) {
  run_before(now);
  cias_.reset(now);
  audio_.set_filter(cias_.filter_is_on(), now);
  disk_.follow_drive(now);
  follow_cias(now);
  for (const Register target : {reg::DMACON, reg::INTENA, reg::INTREQ, reg::ADKCON}) {
    write(target, set_bits - 1, now);
  }
  write(reg::COPCON, 0, now);
}

void Chipset::stop_cpu(Slot now) {
  stored_at_ = never;
  finish_blit(now);
  publish_horizon();
}

// A store that has its slot to itself takes as long to arrive as the CPU's would. Those that share
// one arrive at once, as they would otherwise overtake each other. The beam is never moved.
void Chipset::make_store(Register target, std::uint16_t value, Slot now) {
  if (target == reg::VHPOSW) return;
  if (target == reg::VPOSW) value = (value & ~1U) | (beam_.line() >> 8U);
  const bool in_burst = std::exchange(stored_at_, now) == now;
  const Register earlier = std::exchange(stored_to_, target);
  if (in_burst) hasten(earlier);
  send(target, value, now);
  if (in_burst) hasten(target);
  if (target == reg::BLTSIZE) finish_blit(now);
  publish_horizon();
}

// The slot before is past, and is cleared so that no write to a pointer is lost to a fetch in it.
void Chipset::hasten(Register target) {
  while (const std::optional<Agenda::Signal> signal = agenda_.take_write(target)) {
    if (next_slot_ > bus_.slots.line_start) bus_.slots.take(next_slot_ - 1, Owner::Free);
    deliver(*signal);
  }
}

void Chipset::finish_blit(Slot now) {
  hasten(reg::BLTSIZE);
  blitter_.finish_at_once(now);
}

void Chipset::apply(const InputEvent& input, Slot now) {
  run_before(now);
  if (input.device == Device::Key) {
    cias_.change_key(input.code, input.value != 0, now);
  } else if (input.device == Device::Disk) {
    drive_.change_disk(input.value);
    disk_.follow_drive(now);
  } else {
    ports_.apply(input);
  }
  schedule_cias();
  publish_horizon();
}

void Chipset::transfer(StateArchive& archive, Slot now) {
  archive(bus_.slots.line_start, bus_.slots.owners, horizon_.level, next_slot_);
  archive.require(next_slot_ == now && bus_.slots.line_start <= now && horizon_.level <= 7);
  archive(agenda_, beam_, copper_, blitter_, video_, interrupts_, audio_, uart_, drive_);
  disk_.transfer(archive, now);
  if (archive.is_restoring()) console_.clear();
  archive(ports_, cias_, dmacon_, adkcon_, written_);
  archive.require(now < beam_.line_end() && copper_.due() >= now &&
                  std::ranges::all_of(agenda_.signals(), is_sound));
  schedule_cias();
  publish_horizon();
}

}  // namespace latchtrace::a500
