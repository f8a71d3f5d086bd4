#pragma once

#include "base/progress.hpp"
#include "diff/match/differences.hpp"
#include "diff/scope.hpp"

namespace latchtrace {

struct AlignmentOptions {
  Scope scope;
  bool same_program = false;    // so that instructions correspond by their addresses
  std::size_t first_chunk = 0;  // before which the runs are known to be the same
  Both<Moment> start;           // corresponding steps, if not the first of that chunk
  Both<Moment> unpacked;        // or the first after a packer, whose output counts as loaded
  std::span<const Both<Address>> twins;  // instructions that correspond, going by the programs
  Both<std::vector<Moment>> probes;      // stores to report on
  std::optional<std::uint64_t> watched_frame;  // of run A: the one whose timing needs explaining
  std::function<void(Side, const Frame&)> observer;  // of each frame that the walk comes to
  Progress progress;
};

// Walks two runs in step, once.
match::Differences align_runs(const Trace& a, const Trace& b, const AlignmentOptions& options);

}  // namespace latchtrace
