#pragma once

#include "models/c64/disk_drive.hpp"
#include "models/c64/drive/mechanism.hpp"
#include "models/c64/drive/via.hpp"
#include "models/c64/drive/wait_loop.hpp"
#include "models/mos6510/core.hpp"

namespace latchtrace::c64 {

// A 1541 that runs its own ROM. It stays behind the C64, whose changes of the lines wait in a
// queue, and catches up when the C64 looks. Nothing that it does is logged. Once its DOS has
// nothing left to do, its clock stands still until a line or the disk changes. That moves only the
// phase of its timers against the C64's, which has another crystal anyway.
class Drive1541 final : public DiskDrive {
 public:
  using Rom = std::array<std::uint8_t, 0x4000>;

  // It is switched on at the C64's cycle 0.
  Drive1541(const Rom& rom, std::uint32_t host_hz, Mechanism mechanism);

  // What was the C64's cycle `before` is from now on its cycle `after`.
  void move_host_clock(Cycle before, Cycle after) { origin_ += own_time(before) - own_time(after); }

  // DiskDrive
  void host_pulls(SerialLines lines, Cycle now) override;
  SerialLines held(Cycle now) override;
  void insert(std::size_t number, Cycle now) override;
  void transfer(StateArchive& archive, Cycle now) override;

  // mos6510::Bus
  struct NoLog {
    void begin_step(Cycle /*now*/, Address /*pc*/) {}
    template <class Row>
    void end_step(StepKind /*kind*/, std::uint32_t /*code*/, const Row& /*registers*/) {}
  };
  template <AccessKind>
  [[gnu::always_inline]] std::uint8_t read(std::uint16_t address) {
    if (address >= rom_start) {
      data_bus_ = rom_[address % rom_.size()];
    } else if (address % mirror_size < ram_.size()) {
      data_bus_ = ram_[address % ram_.size()];
    } else {
      read_chip(address);
    }
    ++now_;
    return data_bus_;
  }
  template <AccessKind>
  [[gnu::always_inline]] void write(std::uint16_t address, std::uint8_t value) {
    data_bus_ = value;
    if (address < rom_start && address % mirror_size < ram_.size()) {
      std::uint8_t& cell = ram_[address % ram_.size()];
      ram_hash_ += (std::uint64_t{value} - cell) * weight_of(address % ram_.size());
      cell = value;
    } else {
      write_chip(address);
    }
    ++now_;
  }
  [[nodiscard]] Cycle now() const { return now_; }
  NoLog& log() { return log_; }
  [[gnu::noinline]] void update_interrupts();
  static std::uint32_t interrupt_sources(std::uint16_t /*vector*/) { return 0; }

 private:
  static constexpr std::uint16_t rom_start = 0x8000;
  static constexpr std::uint16_t mirror_size = 0x2000;  // A13 and A14 are not decoded

  // The DOS takes up a job at its next interrupt, and turns the motor on for it. This is a quarter
  // of a second.
  static constexpr std::uint8_t interrupts_until_idle = 16;

  struct HostChange {
    Cycle at = 0;
    SerialLines lines;

    void transfer(StateArchive& archive) { archive(at, lines); }
  };

  static constexpr std::uint64_t weight_of(std::uint64_t address) {
    const std::uint64_t mixed = (address + 1) * 0x9e3779b97f4a7c15U;
    return (mixed ^ (mixed >> 29U)) * mixed | 1U;
  }

  // drive_1541_run.cpp
  void run_steps_before(Cycle limit);
  bool stays_idle();

  [[nodiscard]] Cycle own_time(Cycle host_time, Cycle nanoseconds = 0) const;
  void catch_up(Cycle limit);
  void settle(Cycle host_time);
  void hear_host(Cycle until);
  void turn_disk(Cycle until);
  [[nodiscard]] bool bytes_set_overflow() const { return mechanism_.motor_on() && disk_via_.ca2(); }
  void wire_interrupts();
  [[gnu::noinline]] void read_chip(std::uint16_t address);
  [[gnu::noinline]] void write_chip(std::uint16_t address);
  [[nodiscard]] Via::Inputs serial_inputs() const;
  [[nodiscard]] Via::Inputs disk_inputs() const;
  void control_mechanism();

  Cycle now_ = 0;
  Cycle next_event_ = 0;  // a step that begins before it finds nothing changed from outside
  mos6510::Core<Drive1541> cpu_{*this};
  std::uint8_t data_bus_ = 0;
  NoLog log_;
  std::uint64_t ram_hash_ = 0;  // only its changes count
  WaitLoop wait_loop_;
  // Since code last ran from RAM, the motor turned, or a line or the disk changed.
  std::uint8_t quiet_interrupts_ = 0;
  std::array<std::uint8_t, 0x800> ram_{};
  Rom rom_;

  Via serial_via_;
  Via disk_via_;
  Mechanism mechanism_;

  std::uint32_t host_hz_;
  Cycle origin_ = 0;   // the drive's cycle at the C64's cycle 0
  SerialLines heard_;  // from the C64, by now_
  std::vector<HostChange> unheard_;
  // The last step may have ended in the C64's future, so its write may not show yet.
  std::uint8_t earlier_outputs_ = 0xff;
  Cycle outputs_changed_at_ = 0;
};

}  // namespace latchtrace::c64
