#pragma once

#include "diff/explain/collision_hardware.hpp"
#include "lint/latches/observations.hpp"

namespace latchtrace {

// Judges the latch reads of a run in order, each when its uses are known.
class ReadRules {
 public:
  ReadRules(const Machine& machine, Complaints& complaints);

  void judge(const LatchRead& read);
  void finish();

 private:
  // A read that found bits set, for as long as they could not have been set again.
  struct Emptying {
    LatchRead read;
    bool is_habit = false;  // that instruction reads the latch in frame after frame
    bool is_first = false;  // no read before it was used
    bool sprites_drawn = false;
    bool sprites_placed = false;
    std::uint32_t sprites_begun = 0;
  };

  struct LatchState {
    std::vector<Emptying> emptyings;
    std::optional<Cycle> last_consulted;
    Cycle consulted_every = 0;
  };

  // A collision bit of the interrupt register, since it was last acknowledged.
  struct PolledBit {
    std::optional<LatchRead> repeat;  // the first test in a later frame than the first
    std::uint64_t frames = 0;
    std::uint64_t last_frame = 0;
    bool latch_was_read = false;
  };

  void judge_emptied_latch(const LatchRead& read);
  bool check_thrown_away(const Emptying& earlier, const LatchRead& read);
  bool check_read_twice(const Emptying& earlier, const LatchRead& read);
  void check_stale(const LatchRead& read);
  void check_left_out(const LatchRead& read);
  void check_blitter(const LatchRead& read);
  void judge_poll(const LatchRead& read);
  void complain_of_poll(const CollisionInterrupt& interrupt, const PolledBit& polled);
  void note_consulted(Address latch, Cycle now);

  [[nodiscard]] std::string name(const LatchRead& read) const;
  [[nodiscard]] std::string hex(std::uint32_t value) const;

  const Machine& machine_;
  const CollisionHardware& hardware_;
  Complaints& complaints_;
  Cycle frame_length_;
  std::map<Address, LatchState> latches_;
  std::map<std::uint32_t, PolledBit> polled_;
  std::map<Address, std::uint64_t> last_frames_;  // in which each instruction read a latch
};

}  // namespace latchtrace
