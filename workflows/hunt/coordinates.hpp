#pragma once

// Which variables say where the player is: those that one control raises and another lowers.

#include <map>

#include "workflows/hunt/variables.hpp"

namespace latchtrace::hunt {

class Coordinates {
 public:
  explicit Coordinates(const Variables& variables) : variables_(variables) {}

  // What became of the variables from one state, with a control held for a moment and with none.
  // That finds a player who takes one step for each push.
  void learn_from_probe(std::size_t control, const Values& with, const Values& without);
  // What became of them in any try, while a control that was held already stayed so. There is far
  // more of that, and no copy of a port changes in it.
  void learn_from_play(std::size_t control, const Values& now, const Values& before);
  // After each round of probes.
  void choose();

  [[nodiscard]] std::span<const std::size_t> numbers() const { return chosen_; }
  [[nodiscard]] bool are_moved_by(std::size_t control) const;

 private:
  struct Response {
    int rises = 0;
    int falls = 0;

    // In standard deviations of what chance gives.
    [[nodiscard]] double lean() const;
  };
  using Responses = std::map<std::size_t, std::vector<Response>>;  // by control and variable

  static void count(std::vector<Response>& responses, const Values& now, const Values& before);
  static Response response_of(const Responses& all, std::size_t control, std::size_t number);
  [[nodiscard]] double evidence_of_probes(std::size_t number) const;
  [[nodiscard]] double evidence_of_play(std::size_t number) const;
  template <class Evidence>
  void add_best(double least, Evidence evidence);

  const Variables& variables_;
  Responses probed_;
  Responses played_;
  std::vector<std::size_t> chosen_;
  std::uint64_t rounds_ = 0;
  std::uint64_t next_choice_ = 0;  // in rounds
};

}  // namespace latchtrace::hunt
