#include "diff/explain/leads/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace latchtrace {

namespace {

// Chips take some writes a few columns late. These are tried in turn until something differs.
constexpr int column_slacks[] = {0, -1, 1, -2, -4};

constexpr std::size_t most_guesses = 2;

// Where two runs' writes to one register first part.
struct RegisterMismatch {
  bool in_time_alone = false;
  Cycle age = 0;
  Address address = 0;

  auto operator<=>(const RegisterMismatch&) const = default;
};

// An opened border or a delayed bad line leaves no trace in what the pixel was made of, so this
// takes the nearest register whose writes differ since `since`.
void compare_register_writes(LeadFinder& finder, Both<Cycle> since, Both<Cycle> when,
                             const Path& path) {
  const Machine& machine = finder.machine();
  std::map<Address, Both<std::vector<Write>>> by_register;
  for (const Side side : both_sides) {
    for (const Write& write :
         finder.writes(side).all({machine.chip_addresses, Space::Chip}, since[side], when[side])) {
      if (machine.shapes_picture(write.range.first))
        by_register[machine.chip_register(write.range.first)][side].push_back(write);
    }
  }
  std::vector<RegisterMismatch> mismatches;
  for (const auto& [address, writes] : by_register) {
    const std::uint16_t bits =
        machine.selects_memory(address) ? 0 : machine.facts_of(address).working_bits;
    const auto same_value = [&](const Write& a, const Write& b) {
      return ((a.value.value_or(0) ^ b.value.value_or(0)) & bits) == 0;
    };
    const auto same_time = [&](const Write& a, const Write& b) {
      return when.a - a.cycle == when.b - b.cycle;
    };
    auto found = std::ranges::mismatch(writes.a, writes.b, same_value);
    const bool in_time_alone = found.in1 == writes.a.end() && found.in2 == writes.b.end();
    if (in_time_alone) found = std::ranges::mismatch(writes.a, writes.b, same_time);
    const Cycle age = std::max(found.in1 == writes.a.end() ? 0 : when.a - found.in1->cycle,
                               found.in2 == writes.b.end() ? 0 : when.b - found.in2->cycle);
    if (age > 0) mismatches.push_back({in_time_alone, age, address});
  }
  std::ranges::sort(mismatches);
  for (const RegisterMismatch& mismatch : mismatches) {
    if (finder.count() >= most_guesses) break;
    finder.follow(finder.chip(mismatch.address, machine.facts_of(mismatch.address).working_bits,
                              later_by(when, 1 - mismatch.age), "a register written before that"),
                  path);
  }
}

}  // namespace

Both<Cycle> BeamPixel::start_of(const Machine& machine, int number) const {
  const auto start = [&](const FrameTiming& timing) {
    const int long_lines =
        machine.lines_alternate ? (number + (timing.first_line_long ? 1 : 0)) / 2 : 0;
    return timing.origin + number * clocks_per_line(machine) +
           Cycle{long_lines} * machine.clocks_per_column;
  };
  return {start(views.a.timing), start(views.b.timing)};
}

std::vector<DmaAccess> BeamPixel::fetches(Side side, std::string_view channel, Cycle from,
                                          Cycle until) const {
  const std::vector<DmaAccess>& dma = views[side].dma;
  std::vector<DmaAccess> found;
  for (auto access = std::ranges::lower_bound(dma, from, {}, &DmaAccess::at);
       access != dma.end() && access->at < until; ++access) {
    if (access->channel == channel) found.push_back(*access);
  }
  return found;
}

void follow_pixel(LeadFinder& finder, Both<std::uint64_t> frames, const PixelDifference& pixel) {
  const Machine& machine = finder.machine();
  BeamPixel beam{
      {finder.inspector(Side::A).view_of(frames.a), finder.inspector(Side::B).view_of(frames.b)}};
  for (const Side side : both_sides) {
    const Picture& picture = beam.views[side].picture;
    if (pixel.x >= picture.width || pixel.y >= picture.height) return;
    beam.objects[side] = picture.objects.at(std::size_t{pixel.y} * picture.width + pixel.x);
  }
  const Picture& shape = beam.views.b.picture;
  beam.line = (shape.first_line + pixel.y) % machine.lines;
  beam.x = shape.first_x + static_cast<int>(pixel.x / shape.pixels_per_x);
  beam.half = static_cast<int>(pixel.x % shape.pixels_per_x);
  beam.path = {{Side::B,
                fmt::format("that shows at x {}, y {} of frame {}", pixel.x, pixel.y, frames.b),
                {},
                Cause::Kind::Hardware}};

  const auto [time_of, compare] = [&] {
    switch (machine.family) {
      case Family::C64:
        return std::pair(&time_of_c64_pixel, &compare_c64_pixel);
      case Family::A500:
        break;
    }
    return std::pair(&time_of_a500_pixel, &compare_a500_pixel);
  }();
  const Both<Cycle> when = time_of(machine, beam);
  for (const int slack : column_slacks) {
    if (finder.count() == 0)
      compare(finder, beam, later_by(when, slack * Cycle{machine.clocks_per_column}));
  }
  for (const Cycle frames_back : {0, 1}) {
    const Both<Cycle> since =
        later_by(beam.start_of(machine, 0), -frames_back * Cycle{machine.frame_clocks()});
    if (finder.count() == 0) compare_register_writes(finder, since, when, beam.path);
  }
}

}  // namespace latchtrace
