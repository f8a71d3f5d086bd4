// What the VIC-II will do to the CPU next if nothing is written to it. This lets it lag behind.

#include "models/c64/vic/vic.hpp"

namespace latchtrace::c64 {

namespace {

constexpr unsigned block_shift = 10;
constexpr unsigned character_set_size = 0x800;
constexpr unsigned bitmap_size = 0x2000;
constexpr unsigned extended_idle_address =
    VideoMemory::idle_address & VideoMemory::extended_colour_mask;

// For a set of sprites, a bit for each cycle in which BA is low, from Revision::start_sprites().
constexpr auto sprite_requests = [] {
  constexpr std::uint32_t one_sprite = (1U << (bus_notice + 2)) - 1;
  std::array<std::uint32_t, 1U << sprite_count> cycles{};
  for (unsigned sprites = 0; sprites < cycles.size(); ++sprites) {
    for (int sprite = 0; sprite < sprite_count; ++sprite) {
      if (has_sprite(sprites, sprite)) cycles[sprites] |= one_sprite << (2 * sprite);
    }
  }
  return cycles;
}();

constexpr std::uint64_t blocks_of(unsigned address, unsigned size) {
  const unsigned count = std::max(size >> block_shift, 1U);
  return ((std::uint64_t{1} << count) - 1) << (address >> block_shift);
}

}  // namespace

Cycle Vic::wait_for_bus(Cycle now, std::uint8_t cpu_data) {
  while (now >= bus_request_.from) {
    if (now < bus_request_.until) {
      now = bus_request_.until;
      cpu_data_ = cpu_data;
    }
    catch_up(now);
    forecast_bus(now);
  }
  return now;
}

// `from` is the next cycle to run, or the one before.
void Vic::forecast_bus(Cycle from) {
  const BusRequest bad_line = next_bad_line(from);
  const BusRequest sprites = next_sprite_fetch(from);
  bus_request_ = bad_line.from < sprites.from ? bad_line : sprites;
}

Vic::BusRequest Vic::next_bad_line(Cycle from) const {
  const bool may_enable =
      raster_ <= Matrix::first_bad_line || line_.number == 0 || (line_.number == 1 && column_ == 0);
  const bool enabled =
      matrix_.bad_lines_enabled() || (may_enable && registers_.has1(control1::DisplayEnable));
  const bool passed = from >= line_.start + column::matrix_fetch_end;
  int line = std::max(line_.number + (passed ? 1 : 0), Matrix::first_bad_line);
  line += (registers_.scroll_y() - line) & control1::ScrollY;
  if (!enabled || line > Matrix::last_bad_line) return {never, never};
  return {start_of(line) + column::bad_line_request, start_of(line) + column::matrix_fetch_end};
}

Vic::BusRequest Vic::next_sprite_fetch(Cycle from) const {
  std::uint8_t sprites = sprite_dma_.running();
  if (column_ <= column::advance_sprites && sprites != 0) {
    if (const auto request = sprite_request(line_.number - 1, sprites, from)) return *request;
    sprites &= ~sprite_dma_.ending();
  }
  if (column_ <= revision_.start_sprites() + 1) sprites |= sprite_dma_.starting_in(line_.number);
  if (const auto request = sprite_request(line_.number, sprites, from)) return *request;

  if (sprites != 0) sprites &= ~sprite_dma_.ending();
  const int line =
      sprites != 0 ? line_.number + 1 : sprite_dma_.next_starting_line(line_.number + 1);
  const Cycle frame_end = start_of(revision_.lines);
  if (line >= revision_.lines) return {frame_end, frame_end};
  return sprite_request(line, sprites | sprite_dma_.starting_in(line), from)
      .value_or(BusRequest{frame_end, frame_end});
}

// The first from `from` on, among the fetches that begin at the end of `line`.
std::optional<Vic::BusRequest> Vic::sprite_request(int line, std::uint8_t sprites,
                                                   Cycle from) const {
  const Cycle start = start_of(line) + revision_.start_sprites();
  const Cycle passed = std::clamp<Cycle>(from - start, 0, 31);
  const std::uint32_t cycles = sprite_requests[sprites] >> passed;
  if (cycles == 0) return std::nullopt;
  const int gap = std::countr_zero(cycles);
  const Cycle first = start + passed + gap;
  return BusRequest{first, first + std::countr_one(cycles >> gap)};
}

Cycle Vic::next_interrupt() const {
  if (interrupts_.mask() == 0) return never;
  Cycle next = never;
  if (interrupts_.would_interrupt(VicInterrupts::Raster)) next = next_raster_match();
  if (interrupts_.would_interrupt(VicInterrupts::Pen) && (pen_down_ || pen_just_down_)) {
    const bool frame_begun = line_.number != 0 || column_ > 1;
    next =
        std::min(next, pen_just_down_ ? next_cycle() : start_of(frame_begun ? revision_.lines : 0));
  }
  if (collisions_.can_interrupt()) next = std::min(next, next_possible_collision());
  return next;
}

Cycle Vic::next_raster_match() const {
  const int line = registers_.compared_line();
  if (line >= revision_.lines) return never;
  if (line == raster_ && !raster_matches_) return next_cycle();
  const Cycle match = start_of(line) + (line == 0 ? 1 : 0);
  return match >= next_cycle() ? match : match + Cycle{revision_.lines} * revision_.columns;
}

Cycle Vic::next_possible_collision() const {
  if (just_written_) return next_cycle();
  const std::uint8_t sprites =
      sprite_output_.in_use() | sprite_dma_.running() | sprite_dma_.starting_in(line_.number);
  if (sprites == 0) {
    return start_of(std::min(sprite_dma_.next_starting_line(line_.number), revision_.lines));
  }
  const int pixel = sprite_output_.next_possible_pixel(sprites, column_ * pixels_per_column);
  return line_.start + pixel / pixels_per_column;
}

bool Vic::watches(Address address) const {
  const unsigned seen = address - memory_.bank;
  return seen == VideoMemory::idle_address || seen == extended_idle_address ||
         seen - registers_.characters() < character_set_size ||
         (matrix_.may_fetch_bitmap() && seen - registers_.bitmap() < bitmap_size);
}

std::uint64_t Vic::watched_blocks() const {
  std::uint64_t blocks =
      blocks_of(VideoMemory::idle_address, 1) | blocks_of(extended_idle_address, 1);
  if (!memory_.is_rom(registers_.characters())) {
    blocks |= blocks_of(registers_.characters(), character_set_size);
  }
  if (matrix_.may_fetch_bitmap()) blocks |= blocks_of(registers_.bitmap(), bitmap_size);
  return blocks << (memory_.bank >> block_shift);
}

}  // namespace latchtrace::c64
