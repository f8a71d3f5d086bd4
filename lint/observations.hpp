#pragma once

// What the watcher of a run tells the rules, and what they find.

#include <map>

#include "analysis/bit_tracker.hpp"
#include "analysis/history.hpp"
#include "lint/lint.hpp"

namespace latchtrace {

struct Occasion {
  Moment at;
  Address pc = 0;
  Cycle cycle = 0;
};

// A collision that set bits of a latch.
struct Hit {
  LatchSet set{};
  std::uint64_t frame = 0;
  bool is_left = false;  // one of its sprites has been put somewhere else
  std::optional<Moment> left_by;
  bool is_multiplexed = false;  // that sprite is shown several times a frame
};

// "Since" means since the previous read of the same latch.
struct LatchRead {
  const Latch* latch = nullptr;
  Occasion when;
  std::uint32_t value = 0;  // of the whole register
  BitUses uses;
  std::vector<Hit> hits;            // that it emptied
  std::vector<LatchSet> left_out;   // collisions since, that an odd sprite's switch suppressed
  std::uint32_t sprites_begun = 0;  // since
  bool sprites_drawn = false;       // for long enough since to have collided anew
  bool sprites_placed = false;      // since, far from the hits that the previous read emptied
  std::uint32_t acknowledged = 0;   // bits since
  bool follows_blit = false;        // the program has started the Blitter

  [[nodiscard]] std::uint32_t set_bits() const { return value & latch->bits; }
};

// Keeps the first of each rule and place, and counts the rest.
class Complaints {
 public:
  struct Complaint {
    LintFinding finding;  // without its points
    Moment at;
    std::optional<Moment> related;
  };

  // Null if that was known; otherwise the caller words it.
  Complaint* add(LintRule rule, const Latch& latch, const Occasion& when) {
    const auto [entry, is_new] =
        complaints_.try_emplace({rule, latch.address, when.pc},
                                Complaint{{.rule = rule, .latch = &latch, .count = 0}, when.at});
    ++entry->second.finding.count;
    return is_new ? &entry->second : nullptr;
  }

  [[nodiscard]] const auto& all() const { return complaints_; }

 private:
  std::map<std::tuple<LintRule, Address, Address>, Complaint> complaints_;
};

}  // namespace latchtrace
