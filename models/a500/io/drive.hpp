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

  // Long enough for a loader that steps the head as it waits to find the drive empty.
  static constexpr std::uint8_t frames_to_change = 75;

  // Each has the sectors of an ADF. Without any in `first`, the drive is empty.
  Drive(Bytes first, std::vector<Bytes> further);

  // Takes the disk out. That of this number, counted from 0, goes in frames_to_change later.
  void change_disk(std::int64_t number);
  // Returns whether a disk has just gone in.
  bool begin_frame() { return frames_empty_ != 0 && --frames_empty_ == 0; }
  [[nodiscard]] bool has_disk() const {
    return frames_empty_ == 0 && !disks_[number_].sectors.empty();
  }
  [[nodiscard]] std::uint32_t disk_number() const { return number_; }
  [[nodiscard]] std::uint32_t changes() const { return changes_; }

  // CIA B's port B.
  void set_controls(std::uint8_t lines, Slot now);
  // CIA A's port A, with the lines that are not the drive's high.
  [[nodiscard]] std::uint8_t status(Slot now) const;
  [[nodiscard]] Slot status_holds_until(Slot now) const {
    return now < ready_at_ ? ready_at_ : never;
  }

  // Whether the computer hears a disk turn.
  [[nodiscard]] bool is_turning() const { return is_selected() && motor_on_ && has_disk(); }
  // When the index hole next passes, from `now` on.
  [[nodiscard]] Slot next_index(Slot now) const;
  // The eight bytes that pass the head from `now` on, the first of them topmost.
  std::uint64_t read_ahead(Slot now);
  void write(std::uint8_t byte, Slot now);

  [[nodiscard]] unsigned cylinder() const { return cylinder_; }
  void transfer(StateArchive& archive);

 private:
  static constexpr unsigned cylinders = 84;

  struct Disk {
    Bytes sectors;
    std::array<Bytes, 2 * cylinders> tracks{};  // encoded when they are first needed
    std::array<bool, 2 * cylinders> is_written{};

    void transfer(StateArchive& archive);
  };

  [[nodiscard]] bool is_selected() const { return (controls_ & select_line) == 0; }
  [[nodiscard]] unsigned track() const;
  static std::size_t position(Slot now);
  Bytes& track_under_head();

  std::vector<Disk> disks_;
  std::uint32_t number_ = 0;
  std::uint32_t changes_ = 0;
  std::uint8_t frames_empty_ = 0;
  Slot ready_at_ = never;
  std::uint8_t controls_ = 0xff;
  std::uint8_t cylinder_ = 0;
  bool motor_on_ = false;
  bool disk_changed_ = true;
};

}  // namespace latchtrace::a500
