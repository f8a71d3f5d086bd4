#pragma once

// Where the player is. New code leads nowhere in a maze, in which every step runs the same.

#include "workflows/hunt/coordinates.hpp"

namespace latchtrace::hunt {

class Places {
 public:
  enum class News : std::uint8_t { None, Spot, Region };

  // Both must outlive it.
  Places(const Variables& variables, const Coordinates& coordinates);

  // A place is new again when any slow variable has a value that it never had there.
  News visit(const Values& values, Lateness lateness);
  // These two give nothing while no coordinates are known.
  [[nodiscard]] std::optional<std::uint64_t> exact_spot(const Values& values) const;
  // Of two characters by two, if those count pixels.
  [[nodiscard]] std::optional<std::uint64_t> wide_region(const Values& values) const;
  // The part of the screen in which the player is, roughly.
  [[nodiscard]] std::uint64_t area(const Values& values) const;
  // Whether the player has come here from an area in fewer frames than before. A change often shows
  // only if it runs again while its last run still has an effect, and that takes a quick way to
  // the next place where it does.
  bool is_reached_sooner(const Values& values, std::uint64_t from, std::uint64_t frames);
  // Equal for two states at the same spot whose slow variables are all the same.
  [[nodiscard]] std::uint64_t situation(const Values& values) const;

 private:
  [[nodiscard]] std::uint64_t spot(const Values& values, unsigned shift) const;
  bool is_new(std::uint64_t place, const Values& values, Lateness lateness);

  const Variables& variables_;
  const Coordinates& coordinates_;
  std::vector<Lateness> visits_;                               // by a hash
  std::size_t visited_ = 0;                                    // how many of those are in use
  std::unordered_map<std::uint64_t, std::uint64_t> quickest_;  // frames, by a hash of both ends
};

}  // namespace latchtrace::hunt
