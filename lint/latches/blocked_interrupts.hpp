#pragma once

#include <map>
#include <vector>

#include "diff/explain/collision_hardware.hpp"
#include "lint/latches/observations.hpp"

namespace latchtrace {

// The rule about a collision interrupt that is enabled and acknowledged while its latch stays full.
// It needs no read to show, so it follows the hardware's state instead.
class BlockedInterrupts {
 public:
  BlockedInterrupts(const Machine& machine, Complaints& complaints);

  // Every event of a LatchHistory that lists all writes.
  void on_event(const LatchEvent& event, const Occasion& when);
  void on_write(Address address, std::uint32_t value, const Occasion& when);
  void finish(std::uint64_t frames);

 private:
  struct Source {
    CollisionInterrupt interrupt;
    bool is_enabled = false;

    bool was_rearmed = false;         // the program has emptied the latch while it was enabled
    std::optional<Occasion> blocked;  // by this write
  };

  void reconsider(const Occasion& when);
  void check(const Source& source, std::uint64_t frames_blocked_at_least, std::uint64_t frame);

  const Machine& machine_;
  const CollisionHardware& hardware_;
  Complaints& complaints_;
  std::vector<Source> sources_;
  std::map<Address, std::uint32_t> values_;  // of the latches, as the last events left them
};

}  // namespace latchtrace
