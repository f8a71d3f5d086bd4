#pragma once

#include "diff/explain/leads/lead_finder.hpp"

namespace latchtrace {

// One pixel of a frame of each run.
struct BeamPixel {
  Both<Inspector::View> views;
  std::uint32_t line = 0;
  int x = 0;     // in the coordinates of the sprite position registers
  int half = 0;  // of that, where hires pixels are kept
  Both<std::uint16_t> objects{};
  Path path;  // says where it is

  // The start of a line of the frame.
  [[nodiscard]] Both<Cycle> start_of(const Machine& machine, int number) const;
  // Those of one channel from `from` to before `until`.
  [[nodiscard]] std::vector<DmaAccess> fetches(Side side, std::string_view channel, Cycle from,
                                               Cycle until) const;
};

inline Both<Cycle> later_by(Both<Cycle> when, Cycle cycles) {
  return {when.a + cycles, when.b + cycles};
}

void follow_pixel(LeadFinder& finder, Both<std::uint64_t> frames, const PixelDifference& pixel);

// What each video chip made of the pixel. Writes count if they come before `when`.
Both<Cycle> time_of_c64_pixel(const Machine& machine, const BeamPixel& pixel);
void compare_c64_pixel(LeadFinder& finder, const BeamPixel& pixel, Both<Cycle> when);
Both<Cycle> time_of_a500_pixel(const Machine& machine, const BeamPixel& pixel);
void compare_a500_pixel(LeadFinder& finder, const BeamPixel& pixel, Both<Cycle> when);

}  // namespace latchtrace
