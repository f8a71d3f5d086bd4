#pragma once

#include <array>

#include "models/a500/chip_bus.hpp"

namespace latchtrace::a500 {

// The internal floppy drive. What a program writes stays in memory.
class Drive {
 public:
  // At 300 turns a minute.
  static constexpr Slot slots_per_byte = 56;
  static constexpr std::uint8_t select_line = 0x08;

  // `sectors` are those of an ADF, or none for an empty drive.
  explicit Drive(Bytes sectors) : sectors_(std::move(sectors)) {}

  // CIA B's port B.
  void set_controls(std::uint8_t lines, Slot now);
  // CIA A's port A, with the lines that are not the drive's high.
  [[nodiscard]] std::uint8_t status(Slot now) const;

  // Whether the computer hears a disk turn.
  [[nodiscard]] bool is_turning() const { return is_selected() && motor_on_ && !sectors_.empty(); }
  // When the index hole next passes, from `now` on.
  [[nodiscard]] Slot next_index(Slot now) const;
  // The eight bytes that pass the head from `now` on, the first of them topmost.
  std::uint64_t read_ahead(Slot now);
  void write(std::uint8_t byte, Slot now);

  [[nodiscard]] unsigned cylinder() const { return cylinder_; }
  void transfer(StateArchive& archive);

 private:
  static constexpr unsigned cylinders = 84;

  [[nodiscard]] bool is_selected() const { return (controls_ & select_line) == 0; }
  [[nodiscard]] unsigned track() const;
  static std::size_t position(Slot now);
  Bytes& track_under_head();

  Bytes sectors_;
  std::array<Bytes, 2 * cylinders> tracks_;  // encoded when they are first needed
  std::array<bool, 2 * cylinders> is_written_{};
  Slot ready_at_ = never;
  std::uint8_t controls_ = 0xff;
  std::uint8_t cylinder_ = 0;
  bool motor_on_ = false;
  bool disk_changed_ = true;
};

}  // namespace latchtrace::a500
