#pragma once

#include <string>

#include "machines/machine.hpp"

namespace latchtrace::test {

// A C64 program that plays random scenes. Each starts at a fixed beam position, places sprites over
// random graphics, then races the beam with register writes while it logs the collision latches,
// $D019, a CIA timer, the light pen and the open bus. It needs no ROM.
struct SceneProgram {
  static constexpr unsigned scenes = 50;
  static constexpr unsigned log_bytes_per_scene = 128;
  static constexpr AddressRange log{0x8000, 0x8000 + scenes* log_bytes_per_scene - 1};
  // Reached when the log is complete. A write to $D7FF follows, with the last scene on the screen.
  static constexpr Address finish = 0x0810;
  static constexpr Cycle cycle_limit = 12'000'000;
};

// In ACME's syntax. A seed gives the same program everywhere.
std::string scene_source(const Machine& machine, std::uint32_t seed);

}  // namespace latchtrace::test
