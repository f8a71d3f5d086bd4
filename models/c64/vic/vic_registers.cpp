// The VIC-II as the CPU reads and writes it.

#include "models/c64/vic/vic.hpp"

namespace latchtrace::c64 {

using namespace vic_register;

namespace {

// Bits that do not exist read as 1.
constexpr std::uint8_t missing_bits(unsigned index) {
  if (index >= Count) return 0xff;
  if (index >= BorderColour || index == InterruptMask) return 0xf0;
  if (index == InterruptFlags) return 0x70;
  if (index == Control2) return 0xc0;
  return index == Pointers ? 0x01 : 0;
}

}  // namespace

// Programs poll the raster line, so it is worked out from the clock alone.
Vic::Position Vic::position_at(Cycle now) const {
  int line = line_.number;
  auto in_column = static_cast<int>(now - line_.start);
  if (in_column < 0)
    return {raster_, in_column + revision_.columns};  // it has just ended that line
  if (in_column >= revision_.columns) {
    line += in_column / revision_.columns;
    in_column %= revision_.columns;
    if (line >= revision_.lines) line %= revision_.lines;
  }
  return {line == 0 && in_column == 0 ? revision_.lines - 1 : line, in_column};
}

std::uint8_t Vic::value_of(unsigned index, int raster) const {
  switch (index) {
    case Control1:
      return (registers_[index] & ~control1::RasterHigh) | ((raster >> 1) & control1::RasterHigh);
    case Raster:
      return raster;
    case InterruptFlags:
      return interrupts_.flags() | missing_bits(index);
    case InterruptMask:
      return interrupts_.mask() | missing_bits(index);
    case SpriteCollisions:
      return collisions_.sprites();
    case ForegroundCollisions:
      return collisions_.foreground();
    default:
      return registers_[index] | missing_bits(index);
  }
}

std::uint8_t Vic::peek(unsigned address) const { return value_of(address % Mirror, raster_); }

std::uint8_t Vic::read(unsigned address, Cycle now) {
  const unsigned index = address % Mirror;
  if (is_collision_latch(index) || index == InterruptFlags || index == PenX || index == PenY) {
    catch_up(now);
  }
  const Position position = position_at(now);
  const std::uint8_t value = value_of(index, position.raster);
  if (index == SpriteCollisions) collisions_.read_sprites(now);
  if (index == ForegroundCollisions) collisions_.read_foreground(now);
  sprite_dma_.note_register_access(now, position.column, value);
  return value;
}

bool Vic::read_again(unsigned address, std::uint8_t value, Cycle now) {
  const Position position = position_at(now);
  if (value_of(address % Mirror, position.raster) != value) return false;
  sprite_dma_.note_register_access(now, position.column, value);
  return true;
}

void Vic::write(unsigned address, std::uint8_t value, Cycle now) {
  const unsigned index = address % Mirror;
  sprite_dma_.note_register_access(now, position_at(now).column, value);
  if (!is_colour(index)) {
    catch_up(now);
    store(index, value, now);
  } else if (index < Count) {
    if (painter_) {
      catch_up(now);
      painter_->note_colour_write(index, now);
    }
    registers_.values[index] = value;
  }
}

void Vic::store(unsigned index, std::uint8_t value, Cycle now) {
  if (index == InterruptFlags) {
    // What is written back as it was read clears the flag, whichever way it stood.
    const bool was_read = (value & missing_bits(index)) == missing_bits(index);
    if (was_read || (value & VicInterrupts::Foreground) != 0) collisions_.note_flag_cleared();
    return interrupts_.acknowledge(value, now);
  }
  if (index == InterruptMask) {
    if ((value & VicInterrupts::Foreground) != 0) collisions_.refuse_guessed_interrupt();
    return interrupts_.set_mask(value, now);
  }
  if (index == PenX || index == PenY || index >= SpriteCollisions) return;
  const std::uint8_t earlier = std::exchange(registers_.values[index], value);
  if (earlier == value) return;

  const bool is_y = index < SpriteXHigh && index % 2 != 0;
  if (is_y) {
    sprite_dma_.move(static_cast<int>(index / 2), earlier);
  } else if (index <= SpriteXHigh) {
    moved_sprites_ |= index == SpriteXHigh ? earlier ^ value : sprite_bit(index / 2);
    just_written_ = true;
  } else if (index == SpriteExpandY) {
    sprite_dma_.write_expansion(value, column_ - 1 == column::sprite_crunch);
  } else if (index != SpriteEnable && index != Pointers) {
    just_written_ = true;
  }
  if (index == Control1 || index == Control2 || index == Pointers) fetch_log_.sources_changed();
  if (index == Control1) cpu_data_ = value;
  if (is_y || index == Control1 || index == SpriteEnable || index == SpriteExpandY) {
    forecast_bus(now + 1);
  }
}

void Vic::describe(std::vector<ChipValue>& values) const {
  for (unsigned index = 0; index < Count; ++index) {
    values.push_back({fmt::format("D0{:02X}", index), peek(index)});
  }
  values.insert(values.end(),
                {{"raster compare", static_cast<unsigned>(registers_.compared_line())},
                 {"VIC bank", memory_.bank},
                 {"sprite DMA", sprite_dma_.running()},
                 {"sprite display", sprite_dma_.displayed()},
                 {"main border", border_.covers_picture()},
                 {"vertical border", border_.blanks_graphics()}});
  matrix_.describe(values);
  for (int sprite = 0; sprite < sprite_count; ++sprite) {
    values.push_back({fmt::format("MCBASE{}", sprite), sprite_dma_.row_offset(sprite)});
  }
}

}  // namespace latchtrace::c64
