#pragma once

#include <array>

#include "models/a500/agnus/beam.hpp"
#include "models/a500/agnus/fetch_log.hpp"
#include "models/a500/denise/denise.hpp"

namespace latchtrace::a500 {

// Agnus's bitplane sequencer. It plans a line's slots ahead of the beam and fetches behind it.
// Columns are those of the current line.
class BitplaneDma {
 public:
  BitplaneDma(ChipBus& bus, const BeamCounter& beam, Denise& denise);

  void begin_line();
  // It must have fetched up to `column`, and the line be planned again afterwards.
  void write(Register target, std::uint16_t value, int column);
  void enable(bool enabled, int column);

  // Enters its slots in the map, and watches what they will fetch.
  void claim_slots();
  [[nodiscard]] int first_column() const { return begin_; }
  void fetch_before(int column) {
    if (column > begin_) fetch(std::min(column, end_));
    fetched_ = std::max(fetched_, column);
  }

  void flush_log();
  [[nodiscard]] Address pointer(int plane) const { return bus_.wrap(pointers_[plane]); }
  void transfer(StateArchive& archive);

 private:
  static constexpr int unit = 8;  // slots in which each plane is fetched once, or twice in hires
  static constexpr int none = 0x400;

  void compare_line();
  void plan(int from);
  void lay_out_unit();
  [[nodiscard]] int words_per_unit() const { return (control_ & bplcon0::Hires) != 0 ? 2 : 1; }
  void fetch(int end);
  void fetch_units(int column, int count);
  void fetch_slot(int column);

  ChipBus& bus_;
  const BeamCounter& beam_;
  Denise& denise_;

  std::array<Address, plane_count> pointers_{};
  std::array<std::int32_t, 2> modulos_{};
  std::uint16_t control_ = 0;
  int first_line_ = 0;
  int stop_line_ = 0;
  int ddf_start_ = 0;
  int ddf_stop_ = 0;
  bool enabled_ = false;
  bool in_window_ = false;

  int earliest_begin_ = 0;
  int begin_ = none;  // of the first unit
  int stop_ = none;   // where the sequencer is told to make the next unit its last
  int end_ = none;    // of the last unit
  int fetched_ = 0;

  int planes_ = 0;
  std::array<Owner, unit> unit_owners_{};
  std::array<FetchLog, plane_count> logs_;
};

}  // namespace latchtrace::a500
