#pragma once

#include <map>
#include <unordered_set>

#include "diff/match/alignment.hpp"

namespace latchtrace::match {

// What each run displayed, so that a store can be held against it when the runs have ended.
class DisplayLog {
 public:
  void observe(Side side, const Frame& frame);

  // A lone store that changed memory, or a pair of stores to a new place. One of each kind is kept
  // for each instruction and neighbourhood. `doubtful` says that the places may not correspond.
  void sample(const Candidate& store, bool doubtful);

  // The lone stores that were displayed, and the pairs that were displayed at different places.
  [[nodiscard]] std::vector<Candidate> visible_differences() const;
  [[nodiscard]] const std::vector<Candidate>& lone_stores() const { return lone_; }

 private:
  using Object = std::pair<Layer, std::uint32_t>;
  using Shape = std::tuple<Address, std::uint32_t, std::uint32_t, std::int32_t>;
  using LastFrames = std::map<Shape, std::uint64_t>;

  [[nodiscard]] bool shows(Side side, const Object& object, const Candidate& store) const;
  [[nodiscard]] bool moved_by(const Object& object, Address distance) const;
  [[nodiscard]] bool is_misplaced(const Candidate& store, bool doubtful) const;

  Both<std::map<Object, LastFrames>> shown_;
  std::unordered_set<std::uint64_t> sampled_;
  std::vector<Candidate> lone_;
  std::vector<std::pair<Candidate, bool>> pairs_;
  mutable std::map<std::pair<Object, Address>, bool> moves_;
};

}  // namespace latchtrace::match
