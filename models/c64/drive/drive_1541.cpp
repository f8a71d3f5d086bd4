#include "models/c64/drive/drive_1541.hpp"

#include <algorithm>

namespace latchtrace::c64 {
namespace {

constexpr std::uint64_t drive_hz = 1'000'000;
constexpr std::uint16_t serial_via_start = 0x1800;
constexpr std::uint16_t disk_via_start = 0x1c00;

// From the start of the cycle in which one side writes to that of the first in which the other can
// read it. With these VICE's test iec-bus-delay measures 2.86 microseconds, as on a 1541-II.
constexpr Cycle nanoseconds_to_drive = 460;
constexpr Cycle nanoseconds_to_host = 460;
// No instruction reaches a VIA before its fourth cycle, and none takes more than eight.
constexpr Cycle earliest_chip_access = 3;
constexpr Cycle longest_instruction = 8;

// Port B of the first VIA. A set bit is a line that is low.
enum SerialPin : std::uint8_t {
  DataIn = 0x01,
  DataOut = 0x02,
  ClockIn = 0x04,
  ClockOut = 0x08,
  AttentionAnswered = 0x10,
  AttentionIn = 0x80,
};

// Port B of the second.
enum DiskPin : std::uint8_t {
  StepperPins = 0x03,
  MotorPin = 0x04,
  LightSeen = 0x10,
  DensityPins = 0x60,
  NoSync = 0x80,
};

// A gate pulls the data line for as long as the drive's answer disagrees with attention.
SerialLines lines_pulled_by(std::uint8_t outputs, bool attention) {
  return {.clock = (outputs & ClockOut) != 0,
          .data = (outputs & DataOut) != 0 || attention != ((outputs & AttentionAnswered) != 0)};
}

Via::Register via_register_of(std::uint16_t address) {
  return static_cast<Via::Register>(address % Via::RegisterCount);
}

}  // namespace

Drive1541::Drive1541(const Rom& rom, std::uint32_t host_hz, Mechanism mechanism)
    : rom_(rom), mechanism_(std::move(mechanism)), host_hz_(host_hz) {
  const std::size_t vector = mos6510::reset_vector % rom_.size();
  cpu_.set_registers(rom_[vector] | (rom_[vector + 1] << 8U), {.status = mos6510::InterruptBit});
}

// The drive's cycle in which falls the instant so long after the start of a cycle of the C64.
Cycle Drive1541::own_time(Cycle host_time, Cycle nanoseconds) const {
  const std::uint64_t scaled = host_time * drive_hz + nanoseconds * host_hz_ / 1000;
  return origin_ + static_cast<Cycle>(scaled / host_hz_);
}

// It sleeps through a wait loop until something is due that could end it.
void Drive1541::catch_up(Cycle limit) {
  if (wait_loop_.period() == 0 || limit > next_event_) run_steps_before(limit);
}

void Drive1541::host_pulls(SerialLines lines, Cycle now) {
  catch_up(own_time(now) - longest_instruction);
  const Cycle at = own_time(now, nanoseconds_to_drive) + 1;
  unheard_.push_back({at, lines});
  next_event_ = std::min(next_event_, at + 1);
}

// The C64 cannot change a line soon enough after this read for any of these steps to see it.
SerialLines Drive1541::held(Cycle now) {
  const Cycle last_seen = own_time(now - 2, 2'000'000'000 / host_hz_ - nanoseconds_to_host);
  catch_up(last_seen - earliest_chip_access + 1);
  return lines_pulled_by(outputs_changed_at_ <= last_seen ? serial_via_.port_b() : earlier_outputs_,
                         (unheard_.empty() ? heard_ : unheard_.back().lines).attention);
}

void Drive1541::insert(std::size_t number, Cycle now) {
  require_disk(number, mechanism_.disk_count());
  settle(now);
  mechanism_.swap(number);
  wait_loop_.disturb();
}

// Brings every part to one state, however far it had been left behind.
void Drive1541::settle(Cycle host_time) {
  run_steps_before(own_time(host_time) - longest_instruction);
  update_interrupts();
  turn_disk(now_);
}

void Drive1541::hear_host(Cycle until) {
  auto change = unheard_.begin();
  for (; change != unheard_.end() && change->at <= until; ++change) {
    if (change->lines.attention != heard_.attention)
      serial_via_.change_ca1(change->lines.attention, change->at);
    heard_ = change->lines;
    quiet_interrupts_ = 0;
    wait_loop_.disturb();
  }
  unheard_.erase(unheard_.begin(), change);
}

// A byte that is ready pulses CA1 and the CPU's overflow pin, if CA2 lets it.
void Drive1541::turn_disk(Cycle until) {
  if (!mechanism_.catch_up(until) || !disk_via_.ca2()) return;
  cpu_.set_overflow();
  disk_via_.change_ca1(false, until);
  disk_via_.change_ca1(true, until);
  wire_interrupts();
}

void Drive1541::update_interrupts() {
  hear_host(now_ - 1);
  serial_via_.catch_up(now_ - 1);
  disk_via_.catch_up(now_ - 1);
  if (serial_via_.request().active() || disk_via_.request().active()) wait_loop_.disturb();
  wire_interrupts();
}

void Drive1541::wire_interrupts() {
  Cycle event = unheard_.empty() ? cia::never : unheard_.front().at;
  for (const unsigned input : {0U, 1U}) {
    const Via& via = input == 0 ? serial_via_ : disk_via_;
    cpu_.interrupt_inputs().drive_irq(input, via.request().from, via.request().until);
    event = std::min(event, via.next_event());
  }
  next_event_ = event == cia::never ? event : event + 1;
}

Via::Inputs Drive1541::serial_inputs() const {
  const SerialLines own = lines_pulled_by(serial_via_.port_b(), heard_.attention);
  return {.b = static_cast<std::uint8_t>(
              DataOut | ClockOut | AttentionAnswered | (own.data || heard_.data ? DataIn : 0) |
              (own.clock || heard_.clock ? ClockIn : 0) | (heard_.attention ? AttentionIn : 0))};
}

Via::Inputs Drive1541::disk_inputs() const {
  return {.a = mechanism_.byte_read(),
          .b = static_cast<std::uint8_t>(~((mechanism_.light_is_blocked() ? LightSeen : 0) |
                                           (mechanism_.reads_sync() ? NoSync : 0)))};
}

// Where nothing answers, the bus keeps its last value.
void Drive1541::read_chip(std::uint16_t address) {
  if (address % mirror_size < serial_via_start) return;
  const Via::Register index = via_register_of(address);
  bool is_steady = index == Via::PortB;
  if (address % mirror_size < disk_via_start) {
    hear_host(now_);
    data_bus_ = serial_via_.read(index, serial_inputs(), now_);
    is_steady = is_steady && !serial_via_.timer_drives_port_b();
  } else {
    turn_disk(now_);
    data_bus_ = disk_via_.read(index, disk_inputs(), now_);
    is_steady = is_steady && !disk_via_.timer_drives_port_b() && mechanism_.is_at_rest();
  }
  if (!is_steady) wait_loop_.disturb();
  wire_interrupts();
}

void Drive1541::write_chip(std::uint16_t address) {
  if (address >= rom_start || address % mirror_size < serial_via_start) return;
  const Via::Register index = via_register_of(address);
  const bool is_serial = address % mirror_size < disk_via_start;
  Via& via = is_serial ? serial_via_ : disk_via_;
  if (index != Via::PortB || via.written(index) != data_bus_) wait_loop_.disturb();
  is_serial ? hear_host(now_) : turn_disk(now_);
  const std::uint8_t outputs = via.port_b();
  via.write(index, data_bus_, now_);
  if (!is_serial) {
    control_mechanism();
  } else if (via.port_b() != outputs) {
    earlier_outputs_ = outputs;
    outputs_changed_at_ = now_;
    quiet_interrupts_ = 0;
  }
  wire_interrupts();
}

// A coil or the motor needs a pin that is an output.
void Drive1541::control_mechanism() {
  const std::uint8_t pins = disk_via_.written(Via::PortB) & disk_via_.written(Via::DirectionB);
  mechanism_.control({.stepper_phase = static_cast<std::uint8_t>(pins & StepperPins),
                      .density = static_cast<std::uint8_t>((pins & DensityPins) >> 5U),
                      .byte_to_write = disk_via_.port_a(),
                      .motor_on = (pins & MotorPin) != 0,
                      .writes = !disk_via_.cb2()});
}

void Drive1541::transfer(StateArchive& archive, Cycle now) {
  if (!archive.is_restoring()) settle(now);
  archive(now_, origin_, cpu_, data_bus_, ram_, heard_, unheard_, earlier_outputs_,
          outputs_changed_at_, quiet_interrupts_);
  archive.require_within(-StateArchive::longest_run, StateArchive::longest_run, origin_);
  archive.require_within(own_time(now) - longest_instruction, own_time(now) + longest_instruction,
                         now_);
  serial_via_.transfer(archive, now_);
  disk_via_.transfer(archive, now_);
  mechanism_.transfer(archive, now_);
  if (!archive.is_restoring()) return;
  wait_loop_.disturb();
  wire_interrupts();
}

}  // namespace latchtrace::c64
