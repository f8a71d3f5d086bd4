#pragma once

// What decides a collision on each machine, as tables.

#include <span>
#include <string>
#include <string_view>

#include "analysis/latch_history.hpp"
#include "machines/machine.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

// Sets of objects are those of LatchSet::objects, and the Blitter.
namespace object {
inline constexpr unsigned sprite_count = 8;
inline constexpr std::uint32_t sprites = 0xff;
inline constexpr std::uint32_t playfields = LatchSet::playfield1 | LatchSet::playfield2;
inline constexpr std::uint32_t blitter = 1U << 16U;
}  // namespace object

// Bits of a chip register on which some objects' collisions depend.
struct Control {
  enum class Role : std::uint8_t { Setting, Switch, SpriteX, SpriteY };

  Address address;
  std::uint16_t bits;
  std::uint32_t objects;
  Role role;
  std::string meaning;     // "sprite 0's x"; of a switch, what it means when it is clear
  std::string when_set{};  // of a switch
};

// The objects that can take part in setting some bits of a latch.
struct Contestants {
  Address latch;
  std::uint16_t bits;
  std::uint32_t objects;
};

struct RegisterBits {
  Address address = 0;  // 0 if the machine has no such thing
  std::uint16_t bits = 0;
};

struct CollisionHardware {
  std::span<const Control> controls;
  std::span<const Contestants> contestants;
  std::span<const CollisionInterrupt> interrupts;
  Address interrupt_flags = 0;
  Address interrupt_mask = 0;
  RegisterBits multicolour;  // while set, the pixel pairs 00 and 01 are background
  RegisterBits blitter_busy;
  Address blitter_start = 0;
  Address odd_sprite_switches = 0;
  unsigned first_odd_sprite_switch = 0;  // the bit for sprite 1; 3, 5 and 7 follow
  std::array<std::string_view, 2> playfield_names;
  std::uint32_t left_edge = 0;  // of the usual picture, in LatchSet::x's coordinates
  RegisterBits fetch_start;     // with these three, a bitplane's row has a width
  RegisterBits fetch_stop;
  RegisterBits hires;
  std::uint32_t sprite_row_size = 0;  // in bytes
  std::uint32_t sprite_planes = 1;
  Address wide_sprites = 0;  // a bit in each doubles a sprite's size
  Address tall_sprites = 0;
  std::uint32_t sprite_header_size = 0;  // bytes before its pixels that place it: y, x / 2, ...
  AddressRange colour_ram{1, 0};
  Address colour_ram_image = 0;  // where a keyframe has it
};

const CollisionHardware& collision_hardware(const Machine& machine);

// A trace joins rows that follow each other in memory.
inline Displayed split_into_rows(Displayed area, std::uint32_t row_size) {
  if (area.rows != 1 || row_size == 0 || area.width <= row_size) return area;
  area.rows = area.width / row_size;
  area.width = row_size;
  area.stride = static_cast<std::int32_t>(row_size);
  return area;
}

// `hit` with only the lowest of `bits` that it set, and only the objects that this bit is about.
LatchSet narrowed(const Machine& machine, LatchSet hit, std::uint32_t bits);

// "sprites 0 and 1", "sprite 3 and playfield 2"
std::string names_of_objects(const Machine& machine, std::uint32_t objects);

}  // namespace latchtrace
