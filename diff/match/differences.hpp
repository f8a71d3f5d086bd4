#pragma once

// All that a walk through two runs found to differ. None of it is a verdict.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/operands.hpp"
#include "diff/correspondence.hpp"
#include "diff/match/taints.hpp"
#include "diff/outputs/judgement.hpp"

namespace latchtrace::match {

// Long after the runs have diverged, one may well wait at another screen than the other shows.
inline constexpr std::uint64_t frames_to_a_telling_halt = 10;

inline constexpr std::string_view different_places = "the two stores go to different places";

// A divergence at one place for one reason, as first seen.
struct Candidate {
  Finding::Kind kind = Finding::Kind::Flow;
  Both<Moment> at;  // "never" for the run that does not make a store
  Moment order;     // where run A was
  Taint taint = Taint::None;
  bool lasts = false;   // it left a difference in a variable, a chip or memory that is kept
  bool probed = false;  // it is one of the stores that were asked about
  bool halts = false;   // `subject` hangs, crashes or ends here
  bool hangs = false;
  Both<Moment> branch;  // of a comparison
  Both<Datum> data;     // read or stored
  const Latch* latch = nullptr;
  std::string_view detail;  // a literal, in which {0} is the run `subject` and {1} the other
  Side subject = Side::A;
  std::uint64_t count = 1;
};

// What is known of a store that was asked about.
struct Probe {
  Side side = Side::A;
  Both<Moment> at;  // "never" for a run that made no corresponding store
  Both<Datum> data;
  Taint taint = Taint::None;
};

struct Differences {
  struct Delay {
    Cycle recent_clocks = 0;  // just before the frame that was watched
    Cycle long_clocks = 0;    // at any time, in amounts that no wait for the next frame takes up
    std::uint64_t frame = 0;  // of the last
    Cycle in_frame = 0;

    void close_frame(Cycle frame_length) {
      if (4 * std::abs(in_frame) > frame_length) long_clocks += in_frame;
      in_frame = 0;
    }
  };

  Taints taints;
  std::vector<Candidate> candidates;
  std::vector<Probe> probes;
  // How much later run B became for each reason, up to the frame that was watched.
  std::map<Taint, Delay> delays;
  Both<std::vector<Cells>> intended;  // where ignored changes were stored
  Correspondence maps;
  Both<std::uint64_t> compared{};       // instructions
  std::optional<std::uint64_t> parted;  // the frame of run A after which they never meet again
  bool unrelated = false;               // most of the code that each runs has no counterpart
};

}  // namespace latchtrace::match
