#pragma once

#include "models/c64/drive/disk_stack.hpp"

namespace latchtrace::c64 {

// A 1541's motors and head, and the circuit that makes bytes of flux changes. The disk turns at
// 300 rpm as soon as its motor is on, and the head steps at once. Times are the drive's cycles.
class Mechanism {
 public:
  // What the second VIA puts out.
  struct Controls {
    std::uint8_t stepper_phase = 0;
    std::uint8_t density = 0;  // 0 to 3, the fastest
    std::uint8_t byte_to_write = 0;
    bool motor_on = false;
    bool writes = false;

    void transfer(StateArchive& archive) {
      archive(stepper_phase, density, byte_to_write, motor_on, writes);
    }
  };

  Mechanism(DiskStack disks, std::size_t inserted);

  // Returns whether a byte has become ready since the last call.
  bool catch_up(Cycle now);

  // The rest follow catch_up().
  void control(const Controls& controls);
  // Pulls the disk out and pushes the other in, which takes about a second.
  void swap(std::size_t disk);
  [[nodiscard]] std::uint8_t byte_read() const { return byte_read_; }
  [[nodiscard]] bool reads_sync() const;
  [[nodiscard]] bool light_is_blocked() const;
  [[nodiscard]] bool motor_on() const { return controls_.motor_on; }
  // What its sensors show no longer depends on the time.
  [[nodiscard]] bool is_at_rest() const { return !controls_.motor_on && time_ >= inserted_at_; }
  [[nodiscard]] std::size_t disk_count() const { return disks_.size(); }

  void transfer(StateArchive& archive, Cycle now);

 private:
  using Ticks = std::int64_t;

  [[nodiscard]] Ticks bit_time() const;
  [[nodiscard]] bool holds_disk() const { return time_ >= inserted_at_ && disks_.has(disk_); }
  void find_track();
  void turn(Cycle until);
  void read_for(Ticks ticks);
  void write_for(Ticks ticks);
  bool next_cell();
  void restart_bit_clock(Ticks silence_until_noise);
  Ticks noise_interval();
  void shift(bool bit);

  DiskStack disks_;
  std::uint32_t disk_;
  Cycle inserted_at_ = 0;
  Cycle time_ = 0;
  Controls controls_;
  std::uint32_t half_track_;
  std::uint32_t cell_ = 0;

  // These follow from the above.
  ByteView track_;  // empty without a disk
  std::uint32_t cell_count_ = 1;
  Ticks cell_time_ = 0;

  Ticks until_cell_ = 0;
  Ticks until_bit_ = 0;
  Ticks until_noise_ = 0;
  std::uint32_t noise_ = 1;
  std::uint8_t bits_since_flux_ = 0;
  std::uint16_t bits_read_ = 0;
  std::uint8_t bits_in_byte_ = 0;
  std::uint8_t bits_to_write_ = 0;
  std::uint8_t byte_read_ = 0;
  bool byte_ready_ = false;
};

}  // namespace latchtrace::c64
