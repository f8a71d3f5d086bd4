#pragma once

#include <set>
#include <string>

#include "models/a500/system/guest.hpp"
#include "models/launch.hpp"

namespace latchtrace::a500 {

// Follows a run frame by frame, for the ways in which a program fails to start.
class RunWatch : private Guest {
 public:
  // A pointer that is set in two halves, or before its data is moved, strays for less long.
  static constexpr unsigned longest_stray_frames = 10;
  // No call of the system takes this long unless it waits for the disk or the user.
  static constexpr Cycle longest_stall_seconds = 5;

  // A look at each frame's steps and Copper writes would slow a recording down.
  static constexpr unsigned frames_between_looks = 16;
  // One scaled index may be a test of the processor, or bits that a tiny program uses as data.
  static constexpr std::size_t least_scaled_indexes = 3;

  RunWatch(const LaunchRequest& request, const Launch& launched);

  // Throws MemoryNeeded for an executable whose display lies outside chip RAM.
  void watch_display(const Frame& frame);
  // The same, and an Error for a program that needs a later machine.
  void watch(const Frame& frame);
  // As the last frame ends. Throws an Error for a run that hangs, or that has gone blank for want
  // of something.
  void check_end() const;
  // As the program quits or crashes in `frame`. Throws an Error if that is for want of a later
  // machine.
  void check_halt(Halt halt, const Frame& frame, const LaunchRequest& request);

 private:
  struct Call {
    Address base = 0;
    unsigned offset = 0;
  };

  [[nodiscard]] bool points_outside_chip_ram(Address pointer) const;
  [[nodiscard]] bool has_stray_display(const Frame& frame) const;
  void look_closely(const Frame& frame);
  void note_scaled_indexes(const Frame& frame);
  void check_crash(const Frame& frame);
  void check_quitting(const LaunchRequest& request) const;
  void follow_calls(const Frame& frame);
  void check_call(bool is_blank) const;

  Cycle second_;
  Cycle start_;
  bool has_rom_;
  std::vector<AddressRange> other_ram_;  // empty if the program's place in it is not to be doubted
  unsigned stray_frames_ = 0;
  Cycle last_shown_;
  Cycle last_active_;
  Call open_call_;
  std::uint64_t frames_ = 0;
  bool has_used_later_chips_ = false;  // at the last look
  std::set<Address> scaled_indexes_;
  Cycle last_not_spinning_;
  std::string spin_;
};

}  // namespace latchtrace::a500
