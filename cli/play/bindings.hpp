#pragma once

// What the host's keys, mouse and gamepads mean to the machine.

#include <string>

#include "recorder/live/moves.hpp"

namespace latchtrace::cli {

class Bindings {
 public:
  Bindings(const Machine& machine, std::size_t further_disks)
      : machine_(machine), further_disks_(further_disks) {}

  // Names are the window's, in lower case.
  void press(const std::string& name);
  void release(const std::string& name);
  void move_mouse(int right, int down);

  // The cursor keys are joystick 2, then joystick 1, and then the machine's own keys.
  void switch_port();
  void insert_next_disk();
  // "joy2", or "keys, disk 1"
  [[nodiscard]] std::string state() const;

  // For the frame that is about to run.
  Controls take_controls();

 private:
  enum class Port : std::uint8_t { Second, First, None };
  struct Press {
    std::string name;
    bool is_down = true;
    unsigned frames = 0;  // that the machine has had it
  };

  void add_to(Controls& held, const std::string& name) const;

  const Machine& machine_;
  std::size_t further_disks_;
  Port port_ = Port::Second;
  std::vector<Press> presses_;  // in order of time
  int right_ = 0;               // that the machine has not been given yet
  int down_ = 0;
  std::uint8_t disk_ = 0;
  bool disk_is_new_ = false;
};

}  // namespace latchtrace::cli
