#include "models/c64/vic/sprite_dma.hpp"

namespace latchtrace::c64 {

namespace {

constexpr unsigned image_size = 64;
constexpr unsigned image_end = 63;
constexpr unsigned row_bytes = 3;
constexpr unsigned pointers_offset = 0x3f8;
constexpr std::uint8_t undriven_bus = 0xff;

constexpr std::uint32_t row_of(std::uint32_t first, std::uint32_t second, std::uint32_t third) {
  return (first << 24U) | (second << 16U) | (third << 8U);
}

}  // namespace

SpriteDma::SpriteDma(const Revision& revision, const VicRegisters& registers,
                     const VideoMemory& memory, FetchLog& log)
    : revision_(revision), registers_(registers), memory_(memory), log_(log) {
  at_line_[0] = 0xff;
  for (int sprite = 0; sprite < sprite_count; ++sprite) {
    for (int at = 0; at <= max_columns; ++at) {
      if (at > revision.slot_column(sprite, 1)) idle_before_[at] |= 0xffULL << (8 * sprite);
      if (at > revision.slot_column(sprite, 2)) fetched_before_[at] |= sprite_bit(sprite);
    }
  }
}

void SpriteDma::move(int sprite, std::uint8_t earlier_y) {
  at_line_[earlier_y] &= ~sprite_bit(sprite);
  at_line_[registers_.sprite_y(sprite)] |= sprite_bit(sprite);
}

// Clearing a bit of $D017 sets its flip-flop. In the cycle before the row advances, that mixes the
// two counters: the sprite crunch.
void SpriteDma::write_expansion(std::uint8_t value, bool crunches) {
  const std::uint8_t released = ~value & ~advancing_;
  advancing_ |= released;
  if (!crunches) return;
  for_each_sprite(released, [this](int sprite) {
    const unsigned row = row_[sprite];
    const unsigned next = next_row_[sprite];
    next_row_[sprite] = (0x2aU & row & next) | (0x15U & (row | next));
  });
}

std::uint8_t SpriteDma::ending() const {
  std::uint8_t sprites = 0;
  for_each_sprite(running_ & advancing_, [&](int sprite) {
    if (next_row_[sprite] == image_end) sprites |= sprite_bit(sprite);
  });
  return sprites;
}

int SpriteDma::next_starting_line(int from) const {
  int distance = revision_.lines;
  for_each_sprite(registers_[vic_register::SpriteEnable], [&](int sprite) {
    distance = std::min(distance, (registers_.sprite_y(sprite) - from) & 0xff);
  });
  return from + distance;
}

void SpriteDma::run_sprites(Line line, Span columns, SpriteLoads& loads) {
  loads.fetched = loads.stray = 0;
  fetch(line, columns.within({0, column::advance_sprites}), loads);
  if (columns.covers(column::advance_sprites)) advance_rows();
  if (columns.end > revision_.start_sprites()) {
    const int second_chance = revision_.start_sprites() + 1;
    const auto toggle_expansion_in = [&](int at) {
      if (at != column::toggle_sprite_expansion) return;
      advancing_ ^= running_ & registers_[vic_register::SpriteExpandY];
    };
    for (int at = revision_.start_sprites(); at <= second_chance; ++at) {
      if (!columns.covers(at)) continue;
      const bool first_was_running = has_sprite(running_, 0);
      start(line.number);
      first_sprite_late_ = at == second_chance && !first_was_running && has_sprite(running_, 0);
      toggle_expansion_in(at);
    }
    if (columns.covers(revision_.show_sprites)) show(line.number);
    if (columns.covers(revision_.show_sprites + 1)) {
      loads.stray = std::exchange(just_started_, 0);
      for_each_sprite(loads.stray, [&](int s) { loads.stray_bits[s] = stray_row(s, line); });
    }
    fetch(line, columns.within({column::advance_sprites, max_columns}), loads);
  }
  loads.displayed = displayed_;
}

void SpriteDma::advance_rows() {
  const std::uint8_t ended = ending();
  for_each_sprite(running_ & advancing_, [this](int sprite) { row_[sprite] = next_row_[sprite]; });
  running_ &= ~ended;
  just_ended_ |= ended;
}

void SpriteDma::start(int line) {
  const std::uint8_t started = starting_in(line) & ~running_;
  running_ |= started;
  advancing_ |= started;
  just_started_ |= started & ~just_ended_;
  for_each_sprite(started, [this](int sprite) {
    row_[sprite] = 0;
    logged_image_[sprite] = EventLog::no_address;
  });
}

void SpriteDma::show(int line) {
  displayed_ = (displayed_ | starting_in(line)) & running_;
  just_ended_ = 0;
  for_each_sprite(running_, [this](int sprite) {
    next_row_[sprite] = (row_[sprite] + row_bytes) % image_size;
  });
}

// The CPU is halted throughout a slot, so the whole of it can be fetched at its end.
void SpriteDma::fetch(Line line, Span columns, SpriteLoads& loads) {
  if (columns.empty()) return;
  const std::uint8_t due =
      running_ & (fetched_before_[columns.end] ^ fetched_before_[columns.first]);
  loads.fetched |= due;
  for_each_sprite(due, [&](int sprite) {
    loads.fetched_bits[sprite] =
        fetch_row(sprite, line.start + revision_.slot_column(sprite, 2) - 2);
  });
}

std::uint32_t SpriteDma::fetch_row(int sprite, Cycle slot) {
  const unsigned image = memory_[pointer_address(sprite)] * image_size;
  const Address address = memory_.bank + image;
  if (std::exchange(logged_image_[sprite], address) != address && !memory_.is_rom(image)) {
    log_.sprite_image(slot + 2, sprite, address);
  }
  const auto offset = [&](unsigned byte) { return (row_[sprite] + byte) % image_size; };
  const auto read = [&](unsigned byte) { return memory_[image + offset(byte)]; };
  // Started in the second of its two chances, sprite 0 does not have the bus in time.
  const std::uint8_t first = sprite == 0 && first_sprite_late_ ? undriven_bus : read(0);
  log_.dma(slot, "sprite", address + offset(0), first);
  log_.dma(slot + 1, "sprite", address + offset(2), read(2));
  return row_of(first, read(1), read(2));
}

// A slot without DMA loads the shift register all the same: with an idle fetch, between whatever
// the CPU read from the chip or wrote to it.
std::uint32_t SpriteDma::stray_row(int sprite, Line line) const {
  Cycle slot = line.start + revision_.slot_column(sprite, 0);
  if (revision_.slot_column(sprite, 0) >= revision_.first_sprite_slot) slot -= revision_.columns;
  const auto on_bus = [&](int cycle) -> std::uint8_t {
    const BusValue& last = bus_[2 * sprite + cycle];
    return last.at == slot + cycle ? last.value : undriven_bus;
  };
  return row_of(on_bus(0), (idle_bytes_ >> (8 * sprite)) & 0xffU, on_bus(1));
}

unsigned SpriteDma::pointer_address(int sprite) const {
  return registers_.screen() + pointers_offset + sprite;
}

std::optional<unsigned> SpriteDma::address_fetched_in(int in_column) const {
  const int cycle = slot_cycle(in_column);
  if (cycle >= slot_cycles) return std::nullopt;
  const int sprite = cycle / 2;
  if (cycle % 2 == 0) return pointer_address(sprite);
  if (!has_sprite(running_, sprite)) return VideoMemory::idle_address;
  return memory_[pointer_address(sprite)] * image_size + (row_[sprite] + 1) % image_size;
}

void SpriteDma::transfer(StateArchive& archive) {
  archive(running_, displayed_, advancing_, just_ended_, just_started_, first_sprite_late_, row_,
          next_row_, logged_image_, idle_bytes_, bus_);
  at_line_ = {};
  for (int sprite = 0; sprite < sprite_count; ++sprite) move(sprite, 0);
}

}  // namespace latchtrace::c64
