#pragma once

// What the jobs of one hunt share.

#include <mutex>

#include "workflows/hunt/build.hpp"
#include "workflows/hunt/code_map.hpp"
#include "workflows/hunt/counters.hpp"
#include "workflows/hunt/places.hpp"
#include "workflows/hunt/repertoire.hpp"
#include "workflows/hunt/suspects.hpp"
#include "workflows/hunt/targets.hpp"
#include "workflows/hunt/tree.hpp"

namespace latchtrace::hunt {

// What the time goes on. It is shared out by frames and not by the clock, so that a seed decides
// everything that one job does.
enum class Work : std::uint8_t {
  Playing,
  Roaming,
  Climbing,
  Scouting,
  Blind,
  ProbingAll,
  ProbingHeeded,
  Importing,
  Checking,
  Count
};

struct Search {
  explicit Search(const Build& searched)
      : build(searched),
        code(searched.names()),
        variables(searched.machine()),
        repertoire(searched.machine(), searched.further_disks()),
        tree(searched.start()) {}

  void steer_for(Targets chosen) {
    targets = std::move(chosen);
    for (const Address pc : targets.instructions) code.mark_target(pc);
  }
  std::atomic<std::uint64_t>& frames_of(Work work) {
    return frames[static_cast<std::size_t>(work)];
  }

  const Build& build;
  Targets targets;
  CodeMap code;
  std::atomic<std::uint64_t> tries = 0;
  std::array<std::atomic<std::uint64_t>, static_cast<std::size_t>(Work::Count)> frames{};

  std::mutex mutex;  // for all below
  Variables variables;
  Coordinates coordinates{variables};
  Places places{variables, coordinates};
  Repertoire repertoire;
  Tree tree;
  Counters counters;
  Suspects suspects;
  std::uint64_t roams = 0;
  std::string first_refusal;  // of a try that used what is not modelled
  std::string first_crash;
};

// Input may lead a program to what is not modelled, or two builds too far apart to be aligned.
// That ends the work in hand, and not the hunt.
void unless_refused(Search& search, const std::function<void()>& work);

}  // namespace latchtrace::hunt
