#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "importer/steps/observation.hpp"
#include "models/launch.hpp"

namespace latchtrace::logs {

// Our loader's copy of a program, to be held against the code that another emulator's log ran.
class LoadedProgram {
 public:
  // Where that emulator had each of the program's segments, as far as is known.
  using Placement = std::vector<std::optional<Address>>;

  LoadedProgram(const Launch& launch, const Header& log);

  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }

  // The placement under which `run` is this program's code from `start` on, if there is one.
  [[nodiscard]] std::optional<Placement> match(const std::deque<Observation>& run,
                                               Address start) const;
  // The same for any start.
  [[nodiscard]] std::optional<Placement> search(const std::deque<Observation>& run) const;
  // An instruction that holds a relocated address gives away another segment's place.
  void learn(const Observation& seen, Placement& placement) const;

 private:
  struct Spot {
    std::size_t segment;
    std::uint32_t offset;
  };

  [[nodiscard]] std::optional<Spot> spot_of(Address ours) const;
  [[nodiscard]] std::optional<Spot> spot_of(Address theirs, const Placement& placement) const;
  [[nodiscard]] ByteView code_at(Spot spot) const;
  [[nodiscard]] bool agrees(const Observation& seen, Spot spot) const;
  [[nodiscard]] bool steps_like(const std::deque<Observation>& run,
                                const Placement& placement) const;

  Cpu cpu_;
  bool has_code_;
  bool exact_bytes_;
  std::vector<Segment> segments_;
  std::vector<Bytes> contents_;
};

}  // namespace latchtrace::logs
