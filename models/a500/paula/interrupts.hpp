#pragma once

#include "models/a500/agenda.hpp"

namespace latchtrace::a500 {

// INTENA and INTREQ, and the level that they put on the CPU's pins.
class Interrupts {
 public:
  Interrupts(ChipBus& bus, Agenda& agenda) : bus_(bus), agenda_(agenda) {}

  void write_enabled(std::uint16_t value, Slot now);
  void write_requested(std::uint16_t value, Slot now);
  // The requests that a CIA holds up, and which therefore cannot be cleared.
  void hold(std::uint16_t sources, Slot now);

  [[nodiscard]] std::uint16_t enabled() const { return enabled_; }
  [[nodiscard]] std::uint16_t requested() const { return requested_; }
  // Those of this level that are both requested and enabled, or else the last that were.
  [[nodiscard]] std::uint16_t sources_of(unsigned level) const;

  void transfer(StateArchive& archive) { archive(enabled_, requested_, held_, active_, latest_); }

 private:
  void update(Slot now);

  ChipBus& bus_;
  Agenda& agenda_;
  std::uint16_t enabled_ = 0;
  std::uint16_t requested_ = 0;
  std::uint16_t held_ = 0;
  std::uint16_t active_ = 0;
  std::uint16_t latest_ = 0;  // for each level, its sources when it last had any
};

}  // namespace latchtrace::a500
