#pragma once

#include <array>
#include <optional>

#include "models/a500/chip_bus.hpp"

namespace latchtrace::a500 {

// Tells the log of each change in what Paula is given to play. No event depends on it, and a
// keyframe leaves it out.
class SoundLog {
 public:
  explicit SoundLog(ChipBus& bus) : bus_(bus) {}

  void period(unsigned channel, std::uint16_t value, Slot now);
  void volume(unsigned channel, std::uint16_t value, Slot now);
  void data(unsigned channel, std::uint16_t value, Slot now);
  void dma(unsigned channel, bool on, Slot now);
  // `words` is as in AUDxLEN, where 0 stands for the most.
  void block(unsigned channel, Address address, std::uint16_t words, Slot now);
  void modulation(std::uint16_t adkcon, Slot now);
  void filter(bool on, Slot now);

 private:
  struct Channel {
    std::uint32_t period = 0;
    std::uint32_t volume = 0;
    std::uint32_t data = 0;
    std::optional<std::uint32_t> block;  // since its DMA started
  };

  void change(Address stream, std::uint32_t& last, std::uint32_t value, Slot now);

  ChipBus& bus_;
  std::array<Channel, paula_stream::channels> channels_;
  std::uint32_t modulation_ = 0;
  std::uint32_t filter_ = 0;
};

}  // namespace latchtrace::a500
