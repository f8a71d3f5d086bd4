#pragma once

// Where the player is. New code leads nowhere in a maze, in which every step runs the same.

#include <map>

#include "workflows/hunt/variables.hpp"

namespace latchtrace::hunt {

class Places {
 public:
  enum class News : std::uint8_t { None, Spot, Region };

  explicit Places(const Variables& variables);

  // What became of the variables from one state, with a control held for a moment and with none.
  void learn(std::size_t control, const Values& with, const Values& without);
  // After each round of that.
  void choose_coordinates();
  [[nodiscard]] bool is_moved_by(std::size_t control) const;

  // A place is new again when any slow variable has a value that it never had there.
  News visit(const Values& values, Lateness lateness);
  [[nodiscard]] bool are_at_one_spot(const Values& a, const Values& b) const {
    return spot(a, 0) == spot(b, 0);
  }
  // Equal for two states at the same spot whose slow variables are all the same.
  [[nodiscard]] std::uint64_t situation(const Values& values) const;

 private:
  struct Response {
    int rises = 0;
    int falls = 0;
  };

  [[nodiscard]] std::uint64_t spot(const Values& values, unsigned shift) const;
  bool is_new(std::uint64_t place, const Values& values, Lateness lateness);

  const Variables& variables_;
  std::map<std::size_t, std::map<std::size_t, Response>> responses_;  // by variable and control
  std::vector<std::size_t> coordinates_;
  std::uint64_t rounds_ = 0;
  std::uint64_t next_choice_ = 0;  // in rounds
  std::vector<Lateness> visits_;   // by a hash
  std::size_t visited_ = 0;        // how many of those are in use
};

}  // namespace latchtrace::hunt
