#pragma once

// exec's tasks. The one with the highest priority runs, unless it waits; equals take turns.

#include <array>
#include <vector>

#include "models/state_archive.hpp"

namespace latchtrace::a500 {

class Guest;
class System;

struct Awaited {
  enum Kind : std::uint8_t { Nothing, Signals, Message, Frame, Request, Semaphore, Ended };

  Kind kind = Nothing;
  std::uint32_t value = 0;  // the signals, the frame's number, or the address of the thing
};

struct Task {
  Address address = 0;
  Awaited awaited;
  Cycle waits_since = 0;

  // While another task runs.
  std::array<std::uint32_t, 16> registers{};  // d0 to a7
  Address pc = 0;
  std::uint16_t status = 0;
  std::uint16_t nesting = 0xffff;  // of Disable and of Forbid, as in ExecBase

  void transfer(StateArchive& archive) {
    archive(address, awaited.kind, awaited.value, waits_since, registers, pc, status, nesting);
  }
};

struct Tasks {
  static constexpr std::size_t most = 64;

  std::vector<Task> all{1};      // the running one, and then in the order of their turns
  std::uint32_t turn_began = 0;  // in System::frames

  void transfer(StateArchive& archive) {
    archive(all, turn_began);
    archive.require(!all.empty() && all.size() <= most);
  }
};

// Whether it has come. If not, the function that is being served sleeps, or lets another task run,
// and is then served again.
bool await(System& os, Awaited awaited);
// The same, until that many vertical blanks have passed.
void await_frames(System& os, std::uint32_t count);
// Throws an Error if every task has waited since `before` for what will not come. A program that
// `seems_alive` shows something, and may be waiting for the user.
void check_waits(const System& os, Cycle before, bool seems_alive);

// As AddTask. A `final_pc` of 0 ends the task.
void add_task(System& os, Address task, Address pc, Address final_pc);
[[nodiscard]] bool is_task(const System& os, Address task);
// The running task's part in the program is over.
void return_from_program(System& os, std::uint32_t return_code);
// Whether a shell's command keeps the shell from unloading it, as for a process of its own.
bool has_kept_its_hunks(const Guest& guest, Address task);

// Each lets a task that has become ready run: once the `rts` that is being served is done, and once
// the interrupt that is just being entered is.
void reschedule_after_call(System& os);
void reschedule_after_interrupt(System& os);

}  // namespace latchtrace::a500
