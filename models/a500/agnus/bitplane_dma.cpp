#include "models/a500/agnus/bitplane_dma.hpp"

namespace latchtrace::a500 {
namespace {

constexpr int hard_start = 0x18;
constexpr int hard_stop = 0xd8;
constexpr std::uint16_t ddf_bits = 0xfc;

// The plane, from 1, that each slot of a unit fetches.
constexpr std::array<int, 8> lores_order{0, 4, 6, 2, 0, 3, 5, 1};
constexpr std::array<int, 8> hires_order{4, 2, 3, 1, 4, 2, 3, 1};

constexpr Owner owner_of_plane(int plane) {
  return static_cast<Owner>(static_cast<int>(Owner::FirstPlane) + plane);
}

}  // namespace

BitplaneDma::BitplaneDma(ChipBus& bus, const BeamCounter& beam, Denise& denise)
    : bus_(bus), beam_(beam), denise_(denise) {
  for (int plane = 0; plane < plane_count; ++plane) logs_[plane] = FetchLog(Layer::Bitplane, plane);
}

// The end of a fetch shuts the sequencer until the hard start. So a DDFSTRT before that works only
// after a line without one.
void BitplaneDma::begin_line() {
  earliest_begin_ = begin_ != none || earliest_begin_ == none ? hard_start : 0;
  begin_ = none;
  fetched_ = 0;
  compare_line();
  plan(0);
}

void BitplaneDma::compare_line() {
  if (beam_.line() == first_line_) in_window_ = true;
  if (beam_.line() == stop_line_ || beam_.on_last_line()) in_window_ = false;
}

void BitplaneDma::write(Register target, std::uint16_t value, int column) {
  switch (target) {
    case reg::BPLCON0:
      control_ = value;
      lay_out_unit();
      denise_.set_hires((value & bplcon0::Hires) != 0, column);
      break;
    case reg::DIWSTRT:
      first_line_ = value >> 8U;
      compare_line();
      break;
    case reg::DIWSTOP:  // bit 8 of the line is the opposite of bit 7
      stop_line_ = (value >> 8U) | ((value & 0x8000U) != 0 ? 0 : 0x100);
      compare_line();
      break;
    case reg::DDFSTRT:  // in this slot it matches neither the old value nor the new
      ddf_start_ = value & ddf_bits;
      earliest_begin_ = std::max(earliest_begin_, column + 1);
      break;
    case reg::DDFSTOP:
      ddf_stop_ = value & ddf_bits;
      break;
    case reg::BPL1MOD:
      modulos_[0] = modulo_of(value);
      return;
    case reg::BPL2MOD:
      modulos_[1] = modulo_of(value);
      return;
    default: {
      // A write that meets a fetch through the same pointer is lost.
      const int plane = (target - reg::BPL1PTH) / 4;
      if (column > 0 && bus_.slots.owners[column - 1] == owner_of_plane(plane)) return;
      write_pointer(pointers_[plane], target, value);
      return;
    }
  }
  plan(column);
}

void BitplaneDma::enable(bool enabled, int column) {
  enabled_ = enabled;
  plan(column);
}

// Seven planes in lores fetch four, and more than four in hires fetch none.
void BitplaneDma::lay_out_unit() {
  const bool hires = (control_ & bplcon0::Hires) != 0;
  planes_ = bplcon0::planes(control_);
  if (planes_ > (hires ? 4 : plane_count)) planes_ = hires ? 0 : 4;
  for (int slot = 0; slot < unit; ++slot) {
    const int number = (hires ? hires_order : lores_order)[slot];
    const bool is_used = number >= 1 && number <= planes_;
    unit_owners_[slot] = is_used ? owner_of_plane(number - 1) : Owner::Free;
  }
}

// DDFSTRT and DDFSTOP act when the beam equals them, so what lies before `from` stands.
void BitplaneDma::plan(int from) {
  const bool may_run = enabled_ && in_window_;
  if (begin_ < from && end_ <= from) earliest_begin_ = none;
  if (begin_ >= from || end_ <= from || !may_run) {
    const bool starts = may_run && ddf_start_ >= std::max(from, earliest_begin_) &&
                        ddf_start_ < beam_.line_length();
    begin_ = starts ? ddf_start_ : none;
    stop_ = end_ = none;
  }
  if (begin_ == none || stop_ < from) return;
  const bool stop_is_ahead = ddf_stop_ >= from && ddf_stop_ > begin_;
  stop_ = std::max(begin_, stop_is_ahead ? std::min(ddf_stop_, hard_stop) : hard_stop);
  end_ = begin_ + (stop_ - begin_ + unit - 1) / unit * unit + unit;
}

void BitplaneDma::claim_slots() {
  if (begin_ == none || planes_ == 0) return;
  const auto pattern = std::bit_cast<std::uint64_t>(unit_owners_);
  Owner* const owners = bus_.slots.owners.data();
  for (int column = begin_, end = end_; column < end; column += unit) {
    std::memcpy(owners + column, &pattern, sizeof pattern);
  }
  const int size = (end_ - begin_) / unit * words_per_unit() * 2;
  for (int plane = 0; plane < planes_; ++plane) bus_.watch(bus_.wrap(pointers_[plane]), size);
}

// Whole units go to Denise as runs, but for the last before she is interrupted: its words wait in
// her registers.
void BitplaneDma::fetch(int end) {
  if (planes_ == 0) return;
  int column = std::max(fetched_, begin_);
  for (; column < end && (column - begin_) % unit != 0; ++column) fetch_slot(column);
  const bool takes_last = denise_.expects_line_end() && end == end_;
  const int units = (end - column) / unit - (takes_last ? 0 : 1);
  if (units > 0 && !bus_.is_reporting()) {
    fetch_units(column, units);
    column += units * unit;
  }
  for (; column < end; ++column) fetch_slot(column);
}

void BitplaneDma::fetch_units(int column, int count) {
  const int words = count * words_per_unit();
  const std::uint32_t size = words * 2;
  const auto wraps = [&](Address pointer) { return bus_.wrap(pointer) + size > bus_.ram().size(); };
  if (std::any_of(pointers_.begin(), pointers_.begin() + planes_, wraps)) [[unlikely]] {
    for (int slot = 0; slot < count * unit; ++slot) fetch_slot(column + slot);
    return;
  }
  std::array<const std::uint8_t*, plane_count> sources{};
  for (int slot = 0; slot < unit / words_per_unit(); ++slot) {
    if (unit_owners_[slot] == Owner::Free) continue;
    const int plane = static_cast<int>(unit_owners_[slot]) - static_cast<int>(Owner::FirstPlane);
    sources[plane] = bus_.at(pointers_[plane]);
    logs_[plane].add(bus_, bus_.wrap(pointers_[plane]), size,
                     bus_.slots.line_start + column + slot);
    pointers_[plane] += size + (column + count * unit == end_ ? modulos_[plane % 2] : 0);
  }
  denise_.write_plane_runs(sources, words, column + unit / words_per_unit() - 1);
}

// A plane's modulo is added with its last fetch in the last unit.
void BitplaneDma::fetch_slot(int column) {
  const Owner owner = unit_owners_[static_cast<unsigned>(column - begin_) % unit];
  if (owner == Owner::Free) return;
  const int plane = static_cast<int>(owner) - static_cast<int>(Owner::FirstPlane);
  const Slot slot = bus_.slots.line_start + column;
  Address& pointer = pointers_[plane];
  logs_[plane].add(bus_, bus_.wrap(pointer), 2, slot);
  denise_.write_plane(plane, bus_.read("bitplane", pointer, slot), column);
  pointer += 2;
  if (column >= end_ - unit / words_per_unit()) pointer += modulos_[plane % 2];
}

void BitplaneDma::flush_log() {
  for (FetchLog& log : logs_) log.flush(bus_);
}

void BitplaneDma::transfer(StateArchive& archive) {
  archive(pointers_, modulos_, control_, first_line_, stop_line_, ddf_start_, ddf_stop_, enabled_,
          in_window_, earliest_begin_, begin_, stop_, end_, fetched_);
  archive.require_within(0, ddf_bits, ddf_start_, ddf_stop_, fetched_);
  archive.require_within(0, none, begin_, stop_, end_);
  archive.require(begin_ == none
                      ? end_ == none
                      : begin_ < end_ && end_ <= ddf_bits && (end_ - begin_) % unit == 0);
  lay_out_unit();
}

}  // namespace latchtrace::a500
