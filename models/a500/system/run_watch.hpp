#pragma once

#include <string>

#include "models/a500/system/guest.hpp"
#include "models/launch.hpp"

namespace latchtrace::a500 {

// Follows a run frame by frame, for the ways in which a program fails to start without ending.
class RunWatch : private Guest {
 public:
  // A pointer that is set in two halves, or before its data is moved, strays for less long.
  static constexpr unsigned longest_stray_frames = 10;
  // No call of the system takes this long unless it waits for the disk or the user.
  static constexpr Cycle longest_stall_seconds = 5;

  RunWatch(const LaunchRequest& request, const Launch& launched);

  // Throws MemoryNeeded for an executable whose display lies outside chip RAM.
  void watch(const Frame& frame);
  // As the last frame ends. Throws an Error for a run that hangs in a ROM, or that has gone blank
  // for want of something.
  void check_end() const;

 private:
  struct Call {
    Address base = 0;
    unsigned offset = 0;
  };

  [[nodiscard]] bool points_outside_chip_ram(Address pointer) const;
  [[nodiscard]] bool has_stray_display(const Frame& frame) const;
  void follow_calls(const Frame& frame);
  void check_call(bool is_blank) const;

  Cycle longest_stall_;
  bool has_rom_;
  std::vector<AddressRange> other_ram_;  // empty if the program's place in it is not to be doubted
  unsigned stray_frames_ = 0;
  Cycle last_shown_;
  Cycle last_active_;
  Call open_call_;
};

}  // namespace latchtrace::a500
