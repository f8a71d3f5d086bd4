#pragma once

#include <array>

#include "models/a500/io/drive.hpp"
#include "models/a500/io/game_ports.hpp"
#include "models/a500/io/keyboard.hpp"
#include "models/cia/cia.hpp"

namespace latchtrace::a500 {

// The two 8520s and what is wired to them. A is on the low half of the data bus, B on the high one.
class Cias {
 public:
  Cias(Drive& drive, const GamePorts& ports) : drive_(drive), ports_(ports) {}

  // A half of the bus whose CIA is not addressed keeps its bits of `idle_lines`.
  std::uint16_t read(Address address, std::uint16_t idle_lines, Slot now);
  std::uint16_t peek(Address address, std::uint16_t idle_lines, Slot now) const;
  [[nodiscard]] std::uint8_t port_a_of_a(Slot now) const {
    return chips_[A].port_a() & inputs_of_a(now);
  }
  void write(Address address, std::uint16_t value, Slot now);
  void reset(Slot now);

  // A's clock of the day counts frames, and B's lines, each some time after its sync pulse. Lines
  // are passed on only when someone looks, or for an alarm. Returns whether due() has moved.
  bool begin_line(int line, Slot now) {
    line_counts_at_ = now + line_count_column;
    if (line == frame_count_line) frame_counts_at_ = now + frame_count_column;
    return ++uncounted_lines_ >= lines_to_alarm_ || line == frame_count_line;
  }
  void pulse_index(Slot now);
  void change_key(std::uint8_t code, bool down, Slot now) { keyboard_.change_key(code, down, now); }

  [[nodiscard]] Slot due() const;
  void run(Slot now);
  // The bits of INTREQ that the interrupt pins hold up.
  [[nodiscard]] std::uint16_t requests() const;

  [[nodiscard]] bool rom_overlays_ram() const { return (chips_[A].port_a() & 1U) != 0; }
  // It shares its line with the power light.
  [[nodiscard]] bool filter_is_on() const { return (chips_[A].port_a() & 2U) == 0; }
  [[nodiscard]] const cia::Cia& chip(int number) const { return chips_[number]; }
  void transfer(StateArchive& archive);

 private:
  enum Chip : std::uint8_t { A, B };
  static constexpr std::uint32_t no_alarm = 1U << 24U;
  static constexpr int line_count_column = 80;
  static constexpr int frame_count_line = 5;
  static constexpr int frame_count_column = 175;

  static bool is_selected(Chip chip, Address address);
  [[nodiscard]] std::uint8_t inputs_of_a(Slot now) const {
    return drive_.status(now) & ports_.fire_buttons();
  }
  void count_lines(Slot now);

  Drive& drive_;
  const GamePorts& ports_;
  std::array<cia::Cia, 2> chips_{cia::Cia::mos8520(), cia::Cia::mos8520()};
  Keyboard keyboard_;
  Slot frame_counts_at_ = never;
  Slot line_counts_at_ = 0;  // the last of the uncounted lines
  std::uint32_t uncounted_lines_ = 0;
  std::uint32_t lines_to_alarm_ = no_alarm;
};

}  // namespace latchtrace::a500
