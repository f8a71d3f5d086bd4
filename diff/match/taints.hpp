#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/moment.hpp"
#include "diff/both.hpp"

namespace latchtrace::match {

// A place where a difference between the runs came in.
struct Suspect {
  enum class Kind : std::uint8_t {
    Operand,    // corresponding instructions have different constants
    Operation,  // or do different things
    Place,      // or name different variables
    Decision,   // or go different ways on the same values
    Duration,   // or take different times
    OwnCode,    // only one build has this code
    Data,       // the programs were loaded with different bytes
    Latch,
    Input,
    Blit,  // corresponding blits wrote different data, for no reason that the CPU shows
  };

  Kind kind = Kind::Operand;
  Both<Moment> at;              // the first time; "never" for a build that lacks the code
  Both<Address> address{};      // of data
  std::uint32_t size = 0;       // of that, or of own code
  std::uint32_t change = 0;     // from A's value to B's
  std::uint32_t chosen_by = 0;  // the Taint of the pointer through which data was read
  std::uint8_t votes_for = 0;   // its being a pointer to something that moved
  std::uint8_t votes_against = 0;

  bool in_copied_code = false;  // which is not where the program was loaded with it

  [[nodiscard]] bool is_pointer() const { return votes_for > votes_against; }
};

using SuspectId = std::uint32_t;

// Why a value differs between the runs: a set of suspects, and of these flags. It travels with the
// value through registers and memory, and joins by union, so that no reason hides another.
enum class Taint : std::uint32_t {
  None = 0,
  Moved = 1,    // it is an address of something that moved, or comes from a ROM's workings
  Timing = 2,   // it reflects when things happened
  Ignored = 4,  // the user said that the change is intended
};

inline constexpr unsigned taint_flag_count = 3;

constexpr bool has(Taint taint, Taint flag) {
  return (static_cast<std::uint32_t>(taint) & static_cast<std::uint32_t>(flag)) != 0;
}
constexpr bool has_suspects(Taint taint) {
  return static_cast<std::uint32_t>(taint) >> taint_flag_count != 0;
}

class Taints {
 public:
  // A value that more places have a part in has long since diverged; the first ones say why.
  static constexpr std::size_t largest_set = 8;

  Taint add(const Suspect& suspect);
  Taint join(Taint first, Taint second) {
    const auto one = static_cast<std::uint32_t>(first);
    const auto another = static_cast<std::uint32_t>(second);
    if (!has_suspects(first) || !has_suspects(second) || (one ^ another) >> taint_flag_count == 0) {
      return static_cast<Taint>(one | another);
    }
    return join_sets(one, another);
  }

  // In order of their first appearance.
  [[nodiscard]] std::span<const SuspectId> suspects_in(Taint taint) const {
    return sets_[static_cast<std::uint32_t>(taint) >> taint_flag_count];
  }
  [[nodiscard]] std::span<const Suspect> suspects() const { return suspects_; }
  Suspect& operator[](SuspectId id) { return suspects_[id]; }
  const Suspect& operator[](SuspectId id) const { return suspects_[id]; }

  // `lda #<table` looks like any other changed constant until the program uses it as an address.
  // The two addresses then did or did not name the same thing.
  void vote(Taint taint, bool same_thing);
  [[nodiscard]] bool needs_votes(Taint taint) const;
  // Whether any of its suspects is no pointer, as far as is known yet.
  [[nodiscard]] bool has_cause(Taint taint) const;
  // Whether one of them has been voted down.
  [[nodiscard]] bool is_doubted(Taint taint) const;
  // Whether there were so many suspects or sets that some are missing from later taints.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  Taint join_sets(std::uint32_t first, std::uint32_t second);

  std::vector<Suspect> suspects_;
  std::vector<std::vector<SuspectId>> sets_{{}};
  std::unordered_map<std::uint64_t, std::uint32_t> unions_;
  bool overflowed_ = false;
};

}  // namespace latchtrace::match
