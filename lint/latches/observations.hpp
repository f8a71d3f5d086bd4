#pragma once

// What the watcher of a run tells the rules about latches.

#include <map>

#include "analysis/bit_tracker.hpp"
#include "analysis/history.hpp"
#include "lint/complaints.hpp"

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

// Null if that was known; otherwise the caller words it.
inline Complaint* complain(Complaints& complaints, LintRule rule, const Latch& latch,
                           const Occasion& when) {
  Complaint* complaint =
      complaints.add(rule, Moment{when.at.frame(), when.at.step(), when.pc}, latch.address);
  if (complaint != nullptr) {
    complaint->finding.latch = &latch;
    complaint->finding.chip_register = latch.name;
  }
  return complaint;
}

}  // namespace latchtrace
