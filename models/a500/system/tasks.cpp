#include "models/a500/system/tasks.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "isa/instruction.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint32_t frames_a_turn = 4;  // exec's quantum
constexpr std::uint16_t uninterrupted = m68000::Supervisor | m68000::InterruptMask;

// clang-format off
constexpr std::uint16_t dispatch_code[] = {0x4e73};  // rte
constexpr std::uint16_t sleep_code[] = {
    0x4e72, 0x2000,  // stop #$2000
    0x46df,          // move.w (sp)+,sr
    0x4e75,          // rts
};
// clang-format on

Task& running(System& os) { return os.tasks.all.front(); }

bool is_in_user_mode(const System& os) { return (os.status() & m68000::Supervisor) == 0; }

bool is_nested(const System& os, Address count) {
  return static_cast<std::int8_t>(os.byte(os.exec + count)) >= 0;
}

bool is_ready(const System& os, const Task& task) {
  const std::uint32_t value = task.awaited.value;
  switch (task.awaited.kind) {
    case Awaited::Nothing:
      return true;
    case Awaited::Signals:
      return (os.longword(task.address + process::SignalsReceived) & value) != 0;
    case Awaited::Message:
      return os.first_node(value + port::Messages) != 0;
    case Awaited::Frame:
      return os.frames >= value;
    case Awaited::Request:
      return !is_pending(os, value);
    case Awaited::Semaphore:
      return is_free_for(os, value, task.address);
    case Awaited::Ended:
      break;
  }
  return false;
}

// Its place in Tasks::all.
std::size_t next_to_run(const System& os) {
  const std::vector<Task>& all = os.tasks.all;
  const auto priority = [&](std::size_t n) { return os.priority_of(all[n].address); };
  std::size_t best = 0;
  for (std::size_t n = 1; n < all.size(); ++n) {
    if (is_ready(os, all[n]) && (best == 0 || priority(n) > priority(best))) best = n;
  }
  if (best == 0 || !is_ready(os, all.front())) return best;
  if (is_nested(os, exec_base::ForbidCount) || is_nested(os, exec_base::DisableCount)) return 0;
  const bool is_turn_over = os.frames - os.tasks.turn_began >= frames_a_turn;
  return priority(best) > priority(0) || (priority(best) == priority(0) && is_turn_over) ? best : 0;
}

// Goes into supervisor mode with all interrupts held off, and gives the status that it had.
std::uint16_t hold_interrupts(System& os) {
  const std::uint16_t before = os.status();
  os.set_status(uninterrupted);
  return before;
}

// The next `rts` leads to Dispatch, as if an exception had come at `pc`.
void leave_for_dispatch(System& os, Address pc) {
  const std::uint16_t status = hold_interrupts(os);
  os.push_longword(pc);
  os.push_word(status);
  os.push_longword(Rom::instance().entry_of("Dispatch"));
}

void let_interrupts_in(System& os) {
  os.machine().write_chip(chip_register::Intena, set_bits | (1U << interrupt_bit::Master));
}

// Exchanges the registers, and the frame that its `rte` will take.
void dispatch(System& os) {
  const std::size_t next = next_to_run(os);
  if (next == 0) return;
  std::vector<Task>& all = os.tasks.all;
  Task left = all.front();
  const Task entered = all[next];
  for (unsigned n = 0; n < left.registers.size(); ++n) {
    const unsigned index = n == m68000_register::Sp ? unsigned{m68000_register::InactiveSp} : n;
    left.registers[n] = os.machine().registers()[index];
    os.machine().set_register(index, entered.registers[n]);
  }
  left.status = os.word(os.a(7));
  left.pc = os.longword(os.a(7) + 2);
  left.nesting = os.word(os.exec + exec_base::DisableCount);
  if (is_nested(os, exec_base::DisableCount)) let_interrupts_in(os);
  os.put_word(os.a(7), entered.status);
  os.put_longword(os.a(7) + 2, entered.pc);
  os.put_word(os.exec + exec_base::DisableCount, entered.nesting);
  os.put_longword(os.exec + exec_base::ThisTask, entered.address);

  all.erase(all.begin() + static_cast<std::ptrdiff_t>(next));
  all.front() = entered;
  if (left.awaited.kind != Awaited::Ended) all.push_back(left);
  os.tasks.turn_began = os.frames;
}

bool has_own_loop(const System& os) { return os.serving().function->code.data() == stub::waits; }

// As in exec, waiting lets interrupts in even after Disable. The mask is raised until the STOP,
// so that none can slip in between.
void sleep_until_interrupt(System& os) {
  if (!has_own_loop(os)) os.push_longword(os.machine().pc());
  os.push_word(hold_interrupts(os));
  if (!has_own_loop(os)) os.push_longword(Rom::instance().entry_of("Sleep"));
  let_interrupts_in(os);
  // No interrupt marks the end of a short time, so a soft one keeps the processor looking.
  if (is_timer_nearly_due(os))
    os.machine().write_chip(chip_register::Intreq, set_bits | (1U << interrupt_bit::Soft));
}

void end_running_task(System& os) {
  if (os.tasks.all.size() == 1) return os.exit(0);
  await(os, {Awaited::Ended});
}

void remove_task(System& os) {
  const Address removed = os.a(1) != 0 ? os.a(1) : os.task();
  if (!is_task(os, removed)) return;
  while (const Address memory = os.take_first(removed + process::OwnMemory)) {
    if (!os.heap.contains(memory) || os.first_node(removed + process::OwnMemory) == memory) break;
    free_entries(os, memory);
  }
  if (removed == os.task()) return end_running_task(os);
  std::erase_if(os.tasks.all, [&](const Task& task) { return task.address == removed; });
}

std::uint32_t find_task(System& os) {
  if (os.a(1) == 0) return os.task();
  for (const Task& task : os.tasks.all) {
    if (os.text(os.longword(task.address + node::Name)) == os.text(os.a(1))) return task.address;
  }
  return 0;
}

void set_task_priority(System& os) {
  const int old = os.priority_of(os.a(1));
  os.put_byte(os.a(1) + node::Priority, os.d(0));
  os.give(old);
}

// Exchanges the bounds and the pointer, and takes the return address across.
void stack_swap(System& os) {
  const Address swapped = os.a(0);
  const Address caller = os.longword(os.a(7));
  const Bytes bounds = os.bytes(swapped, 8);
  const Address pointer = os.longword(swapped + 8);
  os.put_bytes(swapped, os.bytes(os.task() + process::StackLower, 8));
  os.put_longword(swapped + 8, os.a(7) + 4);
  os.put_bytes(os.task() + process::StackLower, bounds);
  os.set_a(7, pointer);
  os.push_longword(caller);
}

template <int Step>
void count_forbid(System& os) {
  os.put_byte(os.exec + exec_base::ForbidCount, os.byte(os.exec + exec_base::ForbidCount) + Step);
}

constexpr Function task_table[] = {
    {"AddTask",
     [](System& os) {
       add_task(os, os.a(1), os.a(2), os.a(3));
       os.give(os.a(1));
     }},
    {"RemTask", remove_task},
    {"FindTask", gives<find_task>},
    {"SetTaskPri", set_task_priority},
    {"StackSwap", stack_swap},
    {"Forbid", count_forbid<1>},
    {"Permit", count_forbid<-1>},
};

constexpr Function task_routine_table[] = {
    {"Dispatch", dispatch, dispatch_code},
    {"Sleep", nullptr, sleep_code},
    {"EndTask",
     [](System& os) {
       os.set_a(1, 0);
       remove_task(os);
     }},
};

// Nothing if it may yet come, or the task means to wait for ever.
std::optional<std::string> vain_wait(const System& os, Awaited awaited, Cycle before,
                                     bool seems_alive) {
  constexpr std::uint32_t break_signals = 0xf000;
  if (awaited.kind == Awaited::Frame || awaited.kind == Awaited::Request) {
    if (os.last_vertical_blank >= before) return std::nullopt;
    return "for time to pass, but keeps the vertical blank's interrupt from the system";
  }
  if (awaited.kind == Awaited::Semaphore) return "for a semaphore that another task holds";
  if (!os.devices.timers.empty() || (seems_alive && listens_to_input(os))) return std::nullopt;
  constexpr std::string_view never = "that the built-in system does not send; boot it with --rom";
  if (awaited.kind == Awaited::Message)
    return fmt::format("at the port ${:06x} for a message {}", awaited.value, never);
  if (awaited.value == 0 || (awaited.value & break_signals) != 0) return std::nullopt;
  return fmt::format("for a signal (${:08x}) {}", awaited.value, never);
}

}  // namespace

std::span<const Function> task_functions() { return task_table; }
std::span<const Function> task_routines() { return task_routine_table; }

bool await(System& os, Awaited awaited) {
  Task& task = running(os);
  const bool has_waited = std::exchange(task.awaited, awaited).kind != Awaited::Nothing;
  if (!has_waited) task.waits_since = os.machine().now();
  const bool has_come = is_ready(os, task);
  if (has_come) {
    task.awaited = {};
    if ((has_waited || has_own_loop(os)) && is_nested(os, exec_base::DisableCount))
      os.machine().write_chip(chip_register::Intena, 1U << interrupt_bit::Master);
  } else if (is_in_user_mode(os) && next_to_run(os) != 0) {
    leave_for_dispatch(os, os.machine().pc());
  } else {
    sleep_until_interrupt(os);
    return false;
  }
  if (has_own_loop(os)) os.set_status(os.status() | isa::Zero);
  return has_come;
}

void await_frames(System& os, std::uint32_t count) {
  const Awaited so_far = running(os).awaited;
  await(os, so_far.kind == Awaited::Frame ? so_far : Awaited{Awaited::Frame, os.frames + count});
}

void check_waits(const System& os, Cycle before, bool seems_alive) {
  std::optional<std::string> first;
  for (const Task& task : os.tasks.all) {
    if (task.awaited.kind == Awaited::Ended) continue;
    if (task.awaited.kind == Awaited::Nothing || task.waits_since >= before) return;
    const auto wait = vain_wait(os, task.awaited, before, seems_alive);
    if (!wait) return;
    if (!first || task.address == os.first_task) first = wait;
  }
  if (first) fail("the program hangs: it waits {}", *first);
}

void add_task(System& os, Address task, Address pc, Address final_pc) {
  if (is_task(os, task)) return os.crash("AddTask was given a task that already runs");
  if (os.tasks.all.size() == Tasks::most) os.refuse(fmt::format("more than {} tasks", Tasks::most));
  if (os.longword(task + process::SignalsAllocated) == 0)
    os.put_longword(task + process::SignalsAllocated, signals_of_the_system);
  Task added{.address = task, .pc = pc};
  const Address stack = os.longword(task + process::StackPointer) - 4;
  os.put_longword(stack, final_pc != 0 ? final_pc : Rom::instance().entry_of("EndTask"));
  added.registers[m68000_register::A0 + 6] = os.exec;
  added.registers[m68000_register::Sp] = stack;
  os.tasks.all.push_back(added);
}

bool is_task(const System& os, Address task) {
  return std::ranges::count(os.tasks.all, task, &Task::address) > 0;
}

void return_from_program(System& os, std::uint32_t return_code) {
  const bool goes_on =
      os.tasks.all.size() > 1 && (os.task() != os.first_task || has_kept_its_hunks(os, os.task()));
  if (goes_on) return end_running_task(os);
  os.exit(return_code);
}

// Either all of them, or those after the first.
bool has_kept_its_hunks(const Guest& guest, Address task) {
  const Address shell = from_bptr(guest.longword(task + process::Cli));
  const Address hunks = from_bptr(guest.longword(shell + cli::Module));
  return hunks == 0 || guest.longword(hunks) == 0;
}

void reschedule_after_call(System& os) {
  if (is_in_user_mode(os) && next_to_run(os) != 0)
    leave_for_dispatch(os, Rom::address_of(Routine::Ignore));
}

// The handler's `rte` finds a second frame, which leads to Dispatch.
void reschedule_after_interrupt(System& os) {
  if (os.tasks.all.size() == 1 || (os.word(os.a(7)) & m68000::Supervisor) != 0) return;
  os.push_longword(Rom::instance().entry_of("Dispatch"));
  os.push_word(uninterrupted);
}

}  // namespace latchtrace::a500
