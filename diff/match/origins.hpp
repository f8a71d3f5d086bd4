#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace latchtrace::align {

// Why a value differs between the runs. It travels with the value through registers and memory.
// Every value past the named ones is a suspect: a place where a difference came in, such as an
// immediate operand, a byte of data or a latch read.
enum class Origin : std::uint32_t {
  None,
  Moved,    // it is the address of something that moved
  Timing,   // it reflects only when things happened
  Ignored,  // the user said that the change is intended
};

constexpr bool is_suspect(Origin origin) { return origin > Origin::Ignored; }
constexpr bool is_excuse(Origin origin) {
  return origin == Origin::Timing || origin == Origin::Ignored;
}

// The evidence on each suspect. `lda #<table` looks like any other changed constant until the
// program uses it as an address, so a suspect is judged only when the runs have ended.
class Origins {
 public:
  // `parent` is what chose it, as a differing index chooses a byte of a table.
  Origin add(Origin parent = Origin::None);
  // The origin of a value made from two others.
  Origin join(Origin first, Origin second) {
    if (first == second || second == Origin::None) return first;
    return first == Origin::None ? second : join_distinct(first, second);
  }

  // It served as an address, and the two addresses did or did not name the same thing.
  void vote(Origin origin, bool same_thing);
  [[nodiscard]] bool needs_votes(Origin origin) const {
    constexpr unsigned enough_votes = 32;
    return is_suspect(origin) && !at(origin).convicted &&
           unsigned{at(origin).votes_for} + at(origin).votes_against < enough_votes;
  }
  // It made the runs behave differently, so it is no pointer.
  void convict(Origin origin);
  // It is harmless whatever else speaks against it.
  void pardon(Origin origin);

  [[nodiscard]] bool is_convicted(Origin origin) const;
  [[nodiscard]] bool is_doubted(Origin origin) const;  // convicted or voted against
  [[nodiscard]] bool is_harmless(Origin origin) const;
  // The suspects that it was made from or chosen by, itself included.
  [[nodiscard]] std::vector<Origin> ancestry(Origin origin) const;

 private:
  struct Suspect {
    Origin first = Origin::None;   // the parent, or one part of a joint origin
    Origin second = Origin::None;  // the other part
    std::uint8_t votes_for = 0;
    std::uint8_t votes_against = 0;
    std::uint8_t depth = 0;  // of joins
    bool convicted = false;
    bool pardoned = false;
  };

  Origin join_distinct(Origin first, Origin second);
  [[nodiscard]] bool contains(Origin whole, Origin part) const;
  [[nodiscard]] const Suspect& at(Origin origin) const {
    return suspects_[static_cast<std::size_t>(origin)];
  }
  Suspect& at(Origin origin) { return suspects_[static_cast<std::size_t>(origin)]; }

  std::vector<Suspect> suspects_{static_cast<std::size_t>(Origin::Ignored) + 1};
  std::unordered_map<std::uint64_t, Origin> joints_;
};

}  // namespace latchtrace::align
