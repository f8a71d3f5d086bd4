#pragma once

#include <array>
#include <bitset>

#include "models/a500/agnus/beam.hpp"
#include "models/a500/agnus/fetch_log.hpp"
#include "models/a500/denise/denise.hpp"

namespace latchtrace::a500 {

// Agnus's eight sprite channels. Like BitplaneDma, they plan ahead of the beam and fetch behind it.
class SpriteDma {
 public:
  // No sprite has a slot from here on.
  static constexpr int end_column = 0x34;

  SpriteDma(ChipBus& bus, const BeamCounter& beam, Denise& denise);

  void begin_line();
  // It must have fetched up to `column`, and the line be planned again afterwards.
  void write(Register target, std::uint16_t value, int column);
  void enable(bool enabled) { enabled_ = enabled; }

  // Enters its slots from `from` up to `end` in the map, and watches what they will fetch.
  void claim_slots(int from, int end);
  void fetch_before(int column) {
    if (claimed_ != 0) fetch(column);
  }

  void flush_log();
  [[nodiscard]] Address pointer(int sprite) const { return bus_.wrap(channels_[sprite].pointer); }
  void transfer(StateArchive& archive);

 private:
  struct Channel {
    Address pointer = 0;
    std::int16_t first_line = 0;
    std::int16_t stop_line = 0;
  };

  void fetch(int column);
  void take_lines(int sprite, SpriteWord word, std::uint16_t value);
  bool compare_line(int sprite);

  ChipBus& bus_;
  const BeamCounter& beam_;
  Denise& denise_;

  std::array<Channel, sprite_count> channels_{};
  // A bit for each sprite.
  std::uint8_t showing_ = 0;
  std::uint8_t stopping_ = 0;  // it fetches its next position in this line
  std::uint16_t claimed_ = 0;  // a bit for each slot that is still to be fetched
  bool enabled_ = false;
  // No sprite begins or ends in any other line.
  std::bitset<512> named_lines_ = std::bitset<512>().set();
  std::array<FetchLog, sprite_count> logs_;
};

}  // namespace latchtrace::a500
