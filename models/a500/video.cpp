#include "models/a500/video.hpp"

namespace latchtrace::a500 {
namespace {

std::array<int, 4> refresh_columns(const BeamCounter& beam) {
  return {1, 3, 5, beam.line_length() - 1};
}

}  // namespace

Video::Video(ChipBus& bus, const BeamCounter& beam)
    : bus_(bus),
      beam_(beam),
      denise_(bus, beam),
      bitplanes_(bus, beam, denise_),
      sprites_(bus, beam, denise_) {}

void Video::begin_line() {
  if (beam_.line() == 0 && denise_.canvas() != nullptr) {
    denise_.canvas()->end_frame(bus_.slots.line_start * clocks_per_slot);
  }
  bitplanes_.begin_line();
  sprites_.begin_line();
  claim_slots(0);
}

// Sprites lose every slot from just before the bitplanes' first unit on.
void Video::claim_slots(int from) {
  bus_.drop_watches();
  bus_.slots.clear();
  bitplanes_.claim_slots();
  sprites_.claim_slots(from, bitplanes_.first_column() - 1);
#pragma GCC unroll 4
  for (const int column : refresh_columns(beam_)) {
    if (bus_.slots.owners[column] == Owner::Free) bus_.slots.owners[column] = Owner::Refresh;
  }
}

void Video::end_line() {
  sprites_.fetch_before(beam_.line_length());
  denise_.expect_line_end();
  bitplanes_.fetch_before(beam_.line_length());
  denise_.end_line();
  if (!bus_.is_reporting()) return;
  for (const int column : refresh_columns(beam_)) {
    if (bus_.slots.owners[column] != Owner::Refresh) continue;
    bus_.read("refresh", 0, bus_.slots.line_start + column);
  }
}

void Video::fetch_before(int column) {
  sprites_.fetch_before(column);
  bitplanes_.fetch_before(column);
}

void Video::catch_up(Slot slot) {
  const int column = bus_.slots.column(slot);
  fetch_before(column);
  denise_.show_before(column);
}

void Video::write_agnus(Register target, std::uint16_t value, Slot now) {
  const int column = bus_.slots.column(now);
  if (target >= reg::SPR0PTH) {
    sprites_.fetch_before(column);
    sprites_.write(target, value, column);
    if (column >= SpriteDma::end_column) return;
  } else {
    fetch_before(column);
    bitplanes_.write(target, value, column);
  }
  claim_slots(column);
}

void Video::write_denise(Register target, std::uint16_t value, Slot now) {
  const int column = bus_.slots.column(now);
  const bool is_sprite = target >= reg::SPR0POS && target <= reg::SPR7DATB;
  if (denise_.canvas() != nullptr || !(is_sprite || Denise::is_cosmetic(target))) catch_up(now);
  if (is_sprite) {
    const int index = (target - reg::SPR0POS) / 2;
    sprites_.fetch_before(column);
    denise_.write_sprite(index / 4, static_cast<SpriteWord>(index % 4), value, column);
  } else {
    denise_.write(target, value, column);
  }
}

void Video::enable_bitplanes(bool enabled, Slot now) {
  const int column = bus_.slots.column(now);
  fetch_before(column);
  bitplanes_.enable(enabled, column);
  claim_slots(column);
}

void Video::enable_sprites(bool enabled, Slot now) {
  const int column = bus_.slots.column(now);
  sprites_.fetch_before(column);
  sprites_.enable(enabled);
  claim_slots(column);
}

void Video::flush_log() {
  sprites_.flush_log();
  bitplanes_.flush_log();
}

// Nothing is known of what the restored line has yet to fetch, so all of chip RAM is watched.
void Video::transfer(StateArchive& archive) {
  archive(denise_, bitplanes_, sprites_);
  if (archive.is_restoring()) bus_.watch(0, bus_.ram().size());
}

}  // namespace latchtrace::a500
