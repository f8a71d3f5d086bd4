#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace latchtrace::match {

// Why a value differs between the runs. It travels with the value through registers and memory.
// Every value past the named ones is a suspect: a place where a difference came in, such as an
// immediate operand, a byte of data or a latch read.
enum class Taint : std::uint32_t {
  None,
  Moved,    // it is the address of something that moved
  Timing,   // it reflects only when things happened
  Ignored,  // the user said that the change is intended
};

constexpr bool is_suspect(Taint taint) { return taint > Taint::Ignored; }
constexpr bool is_excuse(Taint taint) { return taint == Taint::Timing || taint == Taint::Ignored; }

// The evidence on each suspect. `lda #<table` looks like any other changed constant until the
// program uses it as an address, so a suspect is judged only when the runs have ended.
class Taints {
 public:
  // `parent` is what chose it, as a differing index chooses a byte of a table.
  Taint add(Taint parent = Taint::None);
  // The taint of a value made from two others.
  Taint join(Taint first, Taint second) {
    if (first == second || second == Taint::None) return first;
    return first == Taint::None ? second : join_distinct(first, second);
  }

  // It served as an address, and the two addresses did or did not name the same thing.
  void vote(Taint taint, bool same_thing);
  [[nodiscard]] bool needs_votes(Taint taint) const {
    constexpr unsigned enough_votes = 32;
    return is_suspect(taint) && !at(taint).confirmed &&
           unsigned{at(taint).votes_for} + at(taint).votes_against < enough_votes;
  }
  // It made the runs behave differently, so it is no pointer.
  void confirm(Taint taint);
  // It is harmless whatever else speaks against it.
  void dismiss(Taint taint);

  [[nodiscard]] bool is_confirmed(Taint taint) const;
  [[nodiscard]] bool is_doubted(Taint taint) const;  // confirmed or voted against
  [[nodiscard]] bool is_harmless(Taint taint) const;
  // The suspects that it was made from or chosen by, itself included.
  [[nodiscard]] std::vector<Taint> ancestry(Taint taint) const;

 private:
  struct Suspect {
    Taint first = Taint::None;   // the parent, or one part of a joint taint
    Taint second = Taint::None;  // the other part
    std::uint8_t votes_for = 0;
    std::uint8_t votes_against = 0;
    std::uint8_t depth = 0;  // of joins
    bool confirmed = false;
    bool dismissed = false;
  };

  Taint join_distinct(Taint first, Taint second);
  [[nodiscard]] bool contains(Taint whole, Taint part) const;
  [[nodiscard]] const Suspect& at(Taint taint) const {
    return suspects_[static_cast<std::size_t>(taint)];
  }
  Suspect& at(Taint taint) { return suspects_[static_cast<std::size_t>(taint)]; }

  std::vector<Suspect> suspects_{static_cast<std::size_t>(Taint::Ignored) + 1};
  std::unordered_map<std::uint64_t, Taint> joints_;
};

}  // namespace latchtrace::match
