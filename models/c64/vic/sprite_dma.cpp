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
    set_next_row(sprite, (0x2aU & row & next) | (0x15U & (row | next)));
  });
}

int SpriteDma::next_starting_line(int from) const {
  int distance = revision_.lines;
  for_each_sprite(registers_[vic_register::SpriteEnable], [&](int sprite) {
    distance = std::min(distance, (registers_.sprite_y(sprite) - from) & 0xff);
  });
  return from + distance;
}

[[gnu::flatten]] void SpriteDma::run_sprites(Line line, Span columns, SpriteLoads& loads) {
  const int middle = std::clamp(column::advance_sprites, columns.first, columns.end);
  if (middle > columns.first) run_slots(line, {columns.first, middle}, loads);
  if (columns.covers(column::advance_sprites)) advance_rows();
  if (columns.end > revision_.start_sprites()) {
    prepare_slots(line, columns, loads);
    run_slots(line, {middle, columns.end}, loads);
  }
  loads.displayed = displayed_;
}

void SpriteDma::prepare_slots(Line line, Span columns, SpriteLoads& loads) {
  const int second_chance = revision_.start_sprites() + 1;
  for (int at = revision_.start_sprites(); at <= second_chance; ++at) {
    if (!columns.covers(at)) continue;
    const std::uint8_t started = start(line.number);
    first_sprite_late_ = at == second_chance && has_sprite(started, 0);
    if (at == column::toggle_sprite_expansion) {
      advancing_ ^= running_ & registers_[vic_register::SpriteExpandY];
    }
  }
  if (columns.covers(revision_.show_sprites)) show(line.number);
  if (columns.covers(revision_.show_sprites + 1)) {
    loads.stray = std::exchange(just_started_, 0);
    for_each_sprite(loads.stray, [&](int s) { loads.stray_bits[s] = stray_row(s, line); });
  }
}

void SpriteDma::advance_rows() {
  const std::uint8_t ended = ending();
  for_each_sprite(running_ & advancing_, [this](int sprite) { row_[sprite] = next_row_[sprite]; });
  running_ &= ~ended;
  just_ended_ |= ended;
}

std::uint8_t SpriteDma::start(int line) {
  const std::uint8_t started = starting_in(line) & ~running_;
  running_ |= started;
  advancing_ |= started;
  just_started_ |= started & ~just_ended_;
  for_each_sprite(started, [this](int sprite) {
    row_[sprite] = 0;
    logged_image_[sprite] = EventLog::no_address;
  });
  return started;
}

void SpriteDma::show(int line) {
  displayed_ = (displayed_ | starting_in(line)) & running_;
  just_ended_ = 0;
  for_each_sprite(running_, [this](int sprite) { set_next_row(sprite, row_[sprite] + row_bytes); });
}

void SpriteDma::set_next_row(int sprite, unsigned offset) {
  next_row_[sprite] = offset % image_size;
  at_last_row_ &= ~sprite_bit(sprite);
  if (next_row_[sprite] == image_end) at_last_row_ |= sprite_bit(sprite);
}

// The CPU is halted throughout a slot, so the whole of it can be fetched at its end.
void SpriteDma::run_slots(Line line, Span columns, SpriteLoads& loads) {
  note_idle_fetches(columns);
  const std::uint8_t due =
      running_ & (fetched_before_[columns.end] ^ fetched_before_[columns.first]);
  const std::uint8_t* pointers = memory_.at(pointer_address(0));
  loads.fetched |= due;
  for_each_sprite(due, [&](int sprite) {
    const unsigned image = pointers[sprite] * image_size;
    const std::uint8_t* bytes = memory_.at(image);
    const auto read = [&](unsigned byte) { return bytes[(row_[sprite] + byte) % image_size]; };
    // Started in the second of its two chances, sprite 0 does not have the bus in time.
    const std::uint8_t first = first_sprite_late_ && sprite == 0 ? undriven_bus : read(0);
    loads.fetched_bits[sprite] = row_of(first, read(1), read(2));
    if (logged_image_[sprite] != memory_.bank + image || log_.reports_dma()) [[unlikely]]
      log_fetch(line, sprite, image, loads.fetched_bits[sprite]);
  });
}

[[gnu::noinline]] void SpriteDma::log_fetch(Line line, int sprite, unsigned image,
                                            std::uint32_t bits) {
  const Cycle end = line.start + revision_.slot_column(sprite, 2);
  const Address address = memory_.bank + image;
  if (std::exchange(logged_image_[sprite], address) != address) {
    const unsigned pointer = pointer_address(sprite);
    if (!memory_.is_rom(pointer)) log_.sprite_pointer(end, sprite, memory_.bank + pointer);
    if (!memory_.is_rom(image)) log_.sprite_image(end, sprite, address);
  }
  log_.dma(end - 2, "sprite", address + row_[sprite] % image_size, bits >> 24U);
  log_.dma(end - 1, "sprite", address + (row_[sprite] + 2) % image_size, (bits >> 8U) & 0xffU);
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

unsigned SpriteDma::address_fetched_in(int in_column) const {
  const int cycle = slot_cycle(in_column);
  const int sprite = cycle / 2;
  if (cycle % 2 == 0) return pointer_address(sprite);
  if (!has_sprite(running_, sprite)) return VideoMemory::idle_address;
  return memory_[pointer_address(sprite)] * image_size + (row_[sprite] + 1) % image_size;
}

void SpriteDma::transfer(StateArchive& archive) {
  archive(running_, displayed_, advancing_, at_last_row_, just_ended_, just_started_,
          first_sprite_late_, row_, next_row_, logged_image_, idle_bytes_, bus_);
  at_line_ = {};
  for (int sprite = 0; sprite < sprite_count; ++sprite) move(sprite, 0);
}

}  // namespace latchtrace::c64
