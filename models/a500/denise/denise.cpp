#include "models/a500/denise/denise.hpp"

namespace latchtrace::a500 {
namespace {

constexpr int sprite_width = 16;
// From a write to BPL1DAT to its first pixel, without scrolling.
constexpr int plane_lag = 3;
constexpr std::uint16_t attach_bit = 0x80;
// Denise's counter runs from 2 to $1C7, and the window's edges show a pixel before its values.
constexpr int first_counter_value = 2;
constexpr int last_counter_value = 0x1c7;
// The shift registers run on after the counter wraps.
constexpr int line_end_x = 0x1e8;

constexpr std::uint64_t at_top(std::uint16_t word) { return std::uint64_t{word} << 48U; }

// Packs the top bit and every second one after it into the upper half.
constexpr std::uint64_t every_second_bit(std::uint64_t bits) {
  bits &= 0xaaaaaaaaaaaaaaaaU;
  bits = (bits | (bits << 1U)) & 0xccccccccccccccccU;
  bits = (bits | (bits << 2U)) & 0xf0f0f0f0f0f0f0f0U;
  bits = (bits | (bits << 4U)) & 0xff00ff00ff00ff00U;
  bits = (bits | (bits << 8U)) & 0xffff0000ffff0000U;
  return (bits | (bits << 16U)) & 0xffffffff00000000U;
}
static_assert(every_second_bit(0x8400000000000002U) == 0x8000000100000000U);

}  // namespace

void Denise::write(Register target, std::uint16_t value, int column) {
  const auto edge = [](int counter) {
    return counter >= first_counter_value && counter <= last_counter_value ? counter - 1 : nowhere;
  };
  if (target == reg::BPLCON0 || target == reg::BPLCON1)
    load_shifters_before(x_of(column) + plane_lag);
  switch (target) {
    case reg::BPLCON0:
      rules_.mode = value;
      break;
    case reg::BPLCON1:
      delays_ = {value & 15, (value >> 4U) & 15};
      break;
    case reg::BPLCON2:
      rules_.priorities = value;
      break;
    case reg::CLXCON:
      collisions_.write_control(value);
      break;
    case reg::DIWSTRT:
      window_start_ = edge(value & 0xff);
      break;
    case reg::DIWSTOP:
      window_stop_ = edge((value & 0xff) | 0x100);
      break;
    default:
      if (target >= reg::COLOR00) {
        rules_.palette[(target - reg::COLOR00) / 2] = value & 0xfffU;
      } else {
        write_plane((target - reg::BPL1DAT) / 2, value, column);
      }
  }
}

void Denise::set_hires(bool hires, int column) {
  load_shifters_before(x_of(column) + plane_lag);
  hires_ = hires;
}

// A write to SPRxCTL disarms the sprite, and one to SPRxDATA arms it.
void Denise::write_sprite(int number, SpriteWord word, std::uint16_t value, int column) {
  const bool moves = word == SpriteWord::Position || word == SpriteWord::Control;
  trigger_sprite_before(number, x_of(column) + (moves ? 1 : 0));
  Sprite& sprite = sprites_[number];
  const unsigned bit = 1U << number;
  sprite.words[static_cast<int>(word)] = value;
  if (word == SpriteWord::DataA) armed_ |= bit;
  if (word == SpriteWord::Position) sprite.x = ((value & 0xffU) << 1U) | (sprite.x & 1);
  if (word == SpriteWord::Control) {
    sprite.x = (sprite.x & ~1) | (value & 1);
    armed_ &= ~bit;
    rules_.attached = (rules_.attached & ~bit) | ((value & attach_bit) != 0 ? bit : 0);
  }
}

void Denise::trigger_sprite_before(int number, int x) {
  Sprite& sprite = sprites_[number];
  const int from = std::max<int>(sprite.compared_to, shown_);
  sprite.compared_to = std::max(from, x);
  const unsigned bit = 1U << number;
  if ((armed_ & bit) == 0 || sprite.x < from || sprite.x >= x) return;
  if (sprite.x < first_counter_value || sprite.x > last_counter_value) return;
  for (const int plane : {0, 1}) {
    const std::uint16_t data = sprite.words[static_cast<int>(SpriteWord::DataA) + plane];
    line_.sprites[number][plane].put(sprite.x, at_top(data), sprite_width);
  }
  line_.all_sprites |= bit;
  line_.sprites_in_block[sprite.x / BitRow::block_width] |= bit;
  line_.sprites_in_block[(sprite.x + sprite_width - 1) / BitRow::block_width] |= bit;
}

// A write to BPL1DAT takes the words of all planes, which then wait for their scroll positions.
// The first in a line ends the border, a pixel before they can show.
void Denise::hold_planes(int column) {
  const int x = x_of(column) + plane_lag;
  load_shifters_before(x);
  held_data_ = plane_data_;
  held_from_ = {x, x};
  planes_from_ = std::min(planes_from_, x - 1);
}

int Denise::load_position(int parity, int from) const {
  return from + ((delays_[parity] - from) & (word_width() - 1));
}

// `next()` gives four words at a time, the first topmost.
template <class Source>
void Denise::put_words(int plane, int x, int words, Source next) {
  constexpr int batch = 4;
  line_.has_planes = true;
  if (!hires_ && !line_.has_hires)
    return line_.halves[0][plane].put_run(x, words * word_width(), next);
  if (!std::exchange(line_.has_hires, true)) line_.halves[1] = line_.halves[0];
  for (int word = 0; word < words; word += batch, x += batch * word_width()) {
    const std::uint64_t bits = next();
    const int count = std::min(words - word, batch) * word_width();
    line_.halves[0][plane].put(x, hires_ ? every_second_bit(bits) : bits, count);
    line_.halves[1][plane].put(x, hires_ ? every_second_bit(bits << 1U) : bits, count);
  }
}

void Denise::load_shifters_before(int x) {
  if (skips_planes_) return;
  const int planes = std::min(bplcon0::planes(rules_.mode), plane_count);
  for (const int parity : {0, 1}) {
    if (held_from_[parity] >= x) continue;
    const int at = load_position(parity, held_from_[parity]);
    held_from_[parity] = at < x ? nowhere : x;
    if (at >= x) continue;
    for (int plane = parity; plane < planes; plane += 2)
      put_words(plane, at, 1, [&] { return at_top(held_data_[plane]); });
  }
}

// A plane that Agnus does not fetch repeats the word that its register holds.
void Denise::write_plane_runs(const PlaneRuns& runs, int words, int column) {
  const int first_x = x_of(column) + plane_lag;
  planes_from_ = std::min(planes_from_, first_x - 1);
  for (int plane = 0; plane < plane_count; ++plane) {
    if (runs[plane] != nullptr) plane_data_[plane] = load_word(runs[plane] + 2 * (words - 1));
  }
  if (!skips_planes_) {
    load_shifters_before(first_x);
    const int planes = std::min(bplcon0::planes(rules_.mode), plane_count);
    for (int plane = 0; plane < planes; ++plane) {
      const int x = load_position(plane % 2, first_x);
      if (const std::uint8_t* run = runs[plane]) {
        put_words(plane, x, words, [&] { return load_four_words(std::exchange(run, run + 8)); });
      } else {
        put_words(plane, x, words, [&] { return plane_data_[plane] * 0x0001000100010001U; });
      }
    }
  }
  held_data_ = plane_data_;
  held_from_ = {nowhere, nowhere};
}

// The window opens and closes when the beam equals its edges, so it can stay open across lines.
void Denise::show(int end) {
  if (end <= shown_) return;
  load_shifters_before(end);
  for (unsigned rest = armed_; rest != 0; rest &= rest - 1) {
    trigger_sprite_before(std::countr_zero(rest), end);
  }
  for (const int edge : {window_start_, window_stop_}) {
    if (edge < shown_ || edge >= end) continue;
    show_span(edge);
    in_window_ = edge == window_start_;
  }
  show_span(end);
}

void Denise::show_span(int end) {
  const int from = std::exchange(shown_, end);
  const int blank_end = std::clamp(planes_from_, from, end);
  if (blank_end < end) collisions_.scan(line_, blank_end, end, backdrop());
  if (!painter_ || from == end || !painter_->shows(beam_.line())) return;
  if (painter_->canvas().keeps_pictures()) {
    collisions_.list_objects(line_, blank_end, end, backdrop(), painter_->objects());
  }
  painter_->paint(rules_, line_, beam_.line(), {from, in_window_ ? blank_end : end, end});
}

Backdrop Denise::backdrop() const {
  if (!in_window_) return Backdrop::Border;
  const bool dual = (rules_.mode & bplcon0::DualPlayfield) != 0;
  return dual ? Backdrop::DualPlayfield : Backdrop::SinglePlayfield;
}

void Denise::expect_line_end() {
  ends_line_ = true;
  skips_planes_ = !painter_ && !collisions_.needs_planes(armed_ | line_.all_sprites);
}

void Denise::end_line() {
  show(line_end_x);
  if (painter_) painter_->end_line(line_, beam_.line());
  line_.clear();
  for (Sprite& sprite : sprites_) sprite.compared_to = 0;
  held_from_ = {nowhere, nowhere};
  planes_from_ = nowhere;
  shown_ = 0;
  ends_line_ = skips_planes_ = false;
}

void Denise::draw(const Machine& machine, Drawing drawing) {
  if (drawing == Drawing::Off) {
    painter_.reset();
  } else if (!painter_ || painter_->canvas().drawing() != drawing) {
    painter_ = std::make_unique<PaintQueue>(machine, drawing);
  }
}

void Denise::transfer(StateArchive& archive) {
  archive(collisions_, rules_, line_, plane_data_, held_data_, delays_, held_from_, hires_,
          sprites_, armed_, window_start_, window_stop_, in_window_, planes_from_, shown_);
  archive.require_within(0, nowhere, delays_[0], delays_[1], held_from_[0], held_from_[1],
                         window_start_, window_stop_, planes_from_);
  archive.require_within(0, line_end_x, shown_);
  if (archive.is_restoring()) painter_.reset();
}

}  // namespace latchtrace::a500
