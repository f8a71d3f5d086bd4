#include "models/a500/paula/interrupts.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::array<std::uint16_t, 8> sources_by_level{0,      0x0007, 0x0008, 0x0070,
                                                        0x0780, 0x1800, 0x6000, 0};

constexpr Slot pin_delay = 3;

unsigned level_of(std::uint16_t sources) {
  unsigned level = sources_by_level.size() - 1;
  while (level > 0 && (sources & sources_by_level[level]) == 0) --level;
  return level;
}

}  // namespace

void Interrupts::write_enabled(std::uint16_t value, Slot now) {
  enabled_ = set_or_clear(enabled_, value);
  update(now);
}

void Interrupts::write_requested(std::uint16_t value, Slot now) {
  requested_ = set_or_clear(requested_, value) | held_;
  update(now);
}

void Interrupts::hold(std::uint16_t sources, Slot now) {
  held_ = sources;
  requested_ |= sources;
  update(now);
}

void Interrupts::update(Slot now) {
  const std::uint16_t active = (enabled_ & interrupt::Master) != 0 ? enabled_ & requested_ : 0;
  if (active == active_) return;
  if (level_of(active) != level_of(active_)) {
    agenda_.post(now + pin_delay, Agenda::Kind::Level, 0, level_of(active));
  }
  active_ = active;
  for (const std::uint16_t sources : sources_by_level) {
    if ((active & sources) != 0) latest_ = (latest_ & ~sources) | (active & sources);
  }
  bus_.frame().interrupt_requests.push_back({bus_.offset_of(now), active});
}

// The pins lag, so the CPU can take an interrupt whose request has just been withdrawn.
std::uint16_t Interrupts::sources_of(unsigned level) const {
  return latest_ & sources_by_level[level % sources_by_level.size()];
}

}  // namespace latchtrace::a500
