#include "diff/explain/collision_hardware.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <vector>

namespace latchtrace {

namespace {

using enum Control::Role;

std::vector<Control> vic_controls() {
  constexpr std::uint32_t foreground = LatchSet::playfield1;
  std::vector<Control> controls = {
      {0xd011, 0x07, foreground, Setting, "the vertical scroll"},
      {0xd011, 0x10, foreground, Switch, "the display is off", "the display is on"},
      {0xd011, 0x60, foreground, Setting, "the graphics mode"},
      {0xd016, 0x07, foreground, Setting, "the horizontal scroll"},
      {0xd016, 0x10, foreground, Switch, "every set pixel is foreground",
       "in multicolour, the pair 01 is background"},
  };
  for (unsigned n = 0; n < object::sprite_count; ++n) {
    const auto bit = static_cast<std::uint16_t>(1U << n);
    const std::string sprite = fmt::format("sprite {}", n);
    const auto add_switch = [&](Address address, std::string_view clear, std::string_view set) {
      controls.push_back({address, bit, bit, Switch, fmt::format("{} is {}", sprite, clear),
                          fmt::format("{} is {}", sprite, set)});
    };
    add_switch(0xd015, "off", "on");
    controls.push_back({0xd000 + 2 * n, 0xff, bit, SpriteX, sprite + "'s x"});
    controls.push_back({0xd001 + 2 * n, 0xff, bit, SpriteY, sprite + "'s y"});
    add_switch(0xd010, "left of x 256", "right of x 255");
    add_switch(0xd017, "of normal height", "twice as high");
    add_switch(0xd01d, "of normal width", "twice as wide");
    add_switch(0xd01c, "in hires", "in multicolour");
  }
  return controls;
}

std::vector<Control> denise_and_blitter_controls() {
  constexpr Address clxcon = 0xdff098;
  std::vector<Control> controls = {
      {clxcon, 0x0fc0, object::playfields, Setting, "the choice of bitplanes"},
      {clxcon, 0x003f, object::playfields, Setting, "the colour to match"},
      {0xdff100, 0xf400, object::playfields, Setting, "the display mode"},
      {0xdff102, 0x00ff, object::playfields, Setting, "the horizontal scroll"},
      {0xdff08e, 0xffff, object::playfields, Setting, "the start of the display window"},
      {0xdff090, 0xffff, object::playfields, Setting, "the end of the display window"},
      {0xdff092, 0x00fc, object::playfields, Setting, "the start of the bitplane fetch"},
      {0xdff094, 0x00fc, object::playfields, Setting, "the end of the bitplane fetch"},
      {0xdff040, 0xf000, object::blitter, Setting, "the shift of source A"},
      {0xdff040, 0x0fff, object::blitter, Setting, "the minterm or the choice of channels"},
      {0xdff042, 0xffff, object::blitter, Setting, "the shift of source B, or the mode"},
      {0xdff044, 0xffff, object::blitter, Setting, "the mask of each first word"},
      {0xdff046, 0xffff, object::blitter, Setting, "the mask of each last word"},
      {0xdff058, 0xffff, object::blitter, Setting, "the size of the blit"},
      {0xdff060, 0xfffe, object::blitter, Setting, "the modulo of source C"},
      {0xdff062, 0xfffe, object::blitter, Setting, "the modulo of source B"},
      {0xdff064, 0xfffe, object::blitter, Setting, "the modulo of source A"},
      {0xdff070, 0xffff, object::blitter, Setting, "the fixed data of source C"},
      {0xdff072, 0xffff, object::blitter, Setting, "the fixed data of source B"},
      {0xdff074, 0xffff, object::blitter, Setting, "the fixed data of source A"},
  };
  for (unsigned n = 0; n < object::sprite_count; ++n) {
    const std::string sprite = fmt::format("sprite {}", n);
    if (n % 2 != 0) {
      controls.push_back({clxcon, static_cast<std::uint16_t>(0x1000U << (n / 2)), 1U << n, Switch,
                          sprite + " is left out of collisions", sprite + " takes part"});
    }
    controls.push_back({0xdff140 + 8 * n, 0xffff, 1U << n, Setting, sprite + "'s position"});
    controls.push_back({0xdff144 + 8 * n, 0xffff, 1U << n, Setting, sprite + "'s pixel data"});
    controls.push_back({0xdff146 + 8 * n, 0xffff, 1U << n, Setting, sprite + "'s pixel data"});
  }
  return controls;
}

std::vector<Contestants> vic_contestants() {
  std::vector<Contestants> contestants = {{0xd01e, 0xff, object::sprites}};
  for (unsigned n = 0; n < object::sprite_count; ++n) {
    contestants.push_back(
        {0xd01f, static_cast<std::uint16_t>(1U << n), 1U << n | LatchSet::playfield1});
  }
  return contestants;
}

// CLXDAT has a bit for the playfields, then for each of them with each pair of sprites, then for
// each two pairs.
std::vector<Contestants> denise_contestants() {
  constexpr std::array<std::uint32_t, 4> pairs = {0x03, 0x0c, 0x30, 0xc0};
  std::vector<Contestants> contestants;
  const auto add = [&](std::uint32_t objects) {
    contestants.push_back(
        {0xdff00e, static_cast<std::uint16_t>(1U << contestants.size()), objects});
  };
  add(object::playfields);
  for (const std::uint32_t playfield : {LatchSet::playfield1, LatchSet::playfield2}) {
    for (const std::uint32_t pair : pairs) add(playfield | pair);
  }
  for (std::size_t first = 0; first < pairs.size(); ++first) {
    for (std::size_t second = first + 1; second < pairs.size(); ++second)
      add(pairs.at(first) | pairs.at(second));
  }
  return contestants;
}

const CollisionHardware& c64_collision_hardware() {
  static const std::vector<Contestants> contestants = vic_contestants();
  static const std::vector<Control> controls = vic_controls();

  static const CollisionHardware hardware{.controls = controls,
                                          .contestants = contestants,
                                          .interrupts = vic_collision_interrupts,
                                          .interrupt_flags = vic_interrupt_flags,
                                          .interrupt_mask = 0xd01a,
                                          .multicolour = {0xd016, 0x10},
                                          .playfield_names = {"the foreground", "the foreground"},
                                          .left_edge = 24,
                                          .sprite_row_size = 3,
                                          .wide_sprites = 0xd01d,
                                          .tall_sprites = 0xd017,
                                          .colour_ram = {0xd800, 0xdbff},
                                          .colour_ram_image = 0x1d800};
  return hardware;
}

const CollisionHardware& a500_collision_hardware() {
  static const std::vector<Contestants> contestants = denise_contestants();
  static const std::vector<Control> controls = denise_and_blitter_controls();
  static const CollisionHardware hardware{.controls = controls,
                                          .contestants = contestants,
                                          .blitter_busy = {0xdff002, 0x4000},
                                          .blitter_start = 0xdff058,
                                          .odd_sprite_switches = 0xdff098,
                                          .first_odd_sprite_switch = 12,
                                          .playfield_names = {"playfield 1", "playfield 2"},
                                          .left_edge = 128,
                                          .fetch_start = {0xdff092, 0xfc},
                                          .fetch_stop = {0xdff094, 0xfc},
                                          .hires = {0xdff100, 0x8000},
                                          .sprite_row_size = 4,
                                          .sprite_planes = 2,
                                          .sprite_header_size = 4};
  return hardware;
}

}  // namespace

const CollisionHardware& collision_hardware(const Machine& machine) {
  switch (machine.family) {
    case Family::C64:
      return c64_collision_hardware();
    case Family::A500:
      return a500_collision_hardware();
  }
  std::abort();
}

LatchSet narrowed(const Machine& machine, LatchSet hit, std::uint32_t bits) {
  hit.bits &= bits;
  hit.bits &= -hit.bits;
  for (const Contestants& row : collision_hardware(machine).contestants) {
    if (row.latch == hit.address && (row.bits & hit.bits) != 0) hit.objects &= row.objects;
  }
  return hit;
}

std::string names_of_objects(const Machine& machine, std::uint32_t objects) {
  std::vector<std::string> names;
  const bool several = std::popcount(objects & object::sprites) > 1;
  for (unsigned n = 0; n < object::sprite_count; ++n) {
    if ((objects >> n & 1U) == 0) continue;
    names.push_back(fmt::format("{}{}", !names.empty() ? "" : several ? "sprites " : "sprite ", n));
  }
  const auto& playfields = collision_hardware(machine).playfield_names;
  if ((objects & LatchSet::playfield1) != 0) names.emplace_back(playfields[0]);
  if ((objects & LatchSet::playfield2) != 0) names.emplace_back(playfields[1]);
  std::string text;
  for (std::size_t n = 0; n < names.size(); ++n) {
    text.append(n == 0 ? "" : n + 1 == names.size() ? " and " : ", ").append(names[n]);
  }
  return text;
}

}  // namespace latchtrace
