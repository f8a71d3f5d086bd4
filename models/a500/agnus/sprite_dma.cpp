#include "models/a500/agnus/sprite_dma.hpp"

namespace latchtrace::a500 {
namespace {

// Each sprite has two slots.
constexpr int column_of_sprite_slot(int index) { return 0x15 + 2 * index; }

}  // namespace

SpriteDma::SpriteDma(ChipBus& bus, const BeamCounter& beam, Denise& denise)
    : bus_(bus), beam_(beam), denise_(denise) {
  for (int sprite = 0; sprite < sprite_count; ++sprite) {
    logs_[sprite] = FetchLog(Layer::Sprite, sprite);
  }
}

// No sprite outlasts the vertical blank, and with DMA on each fetches its position as that ends.
void SpriteDma::begin_line() {
  const int line = beam_.line();
  stopping_ = 0;
  if (line == beam_.first_sprite_line()) showing_ = 0;
  if (line == beam_.first_sprite_line() && enabled_) {
    for (Channel& channel : channels_) channel.stop_line = line;
    named_lines_.set(line);
  }
  if (named_lines_[line % named_lines_.size()]) {
    bool is_named = false;
    for (int sprite = 0; sprite < sprite_count; ++sprite) is_named |= compare_line(sprite);
    named_lines_[line % named_lines_.size()] = is_named;
  }
  if (beam_.on_last_line()) showing_ = 0;
}

void SpriteDma::write(Register target, std::uint16_t value, int column) {
  if (target >= reg::SPR0POS) {
    const int index = (target - reg::SPR0POS) / 2;
    take_lines(index / 4, static_cast<SpriteWord>(index % 4), value);
    return;
  }
  // A write that meets a fetch through the same pointer is lost.
  const int sprite = (target - reg::SPR0PTH) / 4;
  const bool collides = column > 0 && bus_.slots.owners[column - 1] == Owner::Sprite &&
                        (column - column_of_sprite_slot(0)) / 4 == sprite;
  if (!collides) write_pointer(channels_[sprite].pointer, target, value);
}

void SpriteDma::take_lines(int sprite, SpriteWord word, std::uint16_t value) {
  Channel& channel = channels_[sprite];
  if (word == SpriteWord::Position) {
    channel.first_line = (channel.first_line & 0x100) | (value >> 8U);
  } else {
    channel.first_line = (channel.first_line & 0xff) | ((value & 4U) << 6U);
    channel.stop_line = (value >> 8U) | ((value & 2U) << 7U);
  }
  named_lines_.set(channel.first_line % named_lines_.size());
  named_lines_.set(channel.stop_line % named_lines_.size());
  compare_line(sprite);
}

// Returns whether it begins or ends here.
bool SpriteDma::compare_line(int sprite) {
  const unsigned bit = 1U << sprite;
  const bool starts = channels_[sprite].first_line == beam_.line();
  const bool stops = channels_[sprite].stop_line == beam_.line();
  stopping_ = stops ? stopping_ | bit : stopping_ & ~bit;
  showing_ = (starts ? showing_ | bit : showing_) & ~stopping_;
  return starts || stops;
}

void SpriteDma::claim_slots(int from, int end) {
  claimed_ = 0;
  if (!enabled_ || beam_.line() < beam_.first_sprite_line() || beam_.on_last_line()) return;
  for (unsigned rest = showing_ | stopping_; rest != 0; rest &= rest - 1) {
    const int sprite = std::countr_zero(rest);
    bus_.watch(bus_.wrap(channels_[sprite].pointer), 4);
    for (const int index : {2 * sprite, 2 * sprite + 1}) {
      const int column = column_of_sprite_slot(index);
      if (column >= end) return;
      bus_.slots.owners[column] = Owner::Sprite;
      if (column >= from) claimed_ |= 1U << index;
    }
  }
}

void SpriteDma::fetch(int column) {
  for (; claimed_ != 0; claimed_ &= claimed_ - 1) {
    const int index = std::countr_zero(claimed_);
    const int at = column_of_sprite_slot(index);
    if (at >= column) return;
    const int sprite = index / 2;
    const Slot slot = bus_.slots.line_start + at;
    const Address address = bus_.wrap(channels_[sprite].pointer);
    const std::uint16_t value = bus_.read("sprite", address, slot);
    channels_[sprite].pointer += 2;
    const bool is_control = ((stopping_ >> sprite) & 1U) != 0;
    const auto word = static_cast<SpriteWord>(index % 2 + (is_control ? 0 : 2));
    if (is_control) {
      take_lines(sprite, word, value);
    } else {
      logs_[sprite].add(bus_, address, 2, slot);
    }
    denise_.write_sprite(sprite, word, value, at + 1);
  }
}

void SpriteDma::flush_log() {
  for (FetchLog& log : logs_) log.flush(bus_);
}

void SpriteDma::transfer(StateArchive& archive) {
  archive(channels_, showing_, stopping_, claimed_, enabled_);
  named_lines_.set();
}

}  // namespace latchtrace::a500
