// exec.library: signals, ports and messages.

#include <bit>

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint32_t signal_mask(std::uint8_t signal) { return signal < 32 ? 1U << signal : 0; }

// Gives the old set.
std::uint32_t change_signals(System& os, Address field, std::uint32_t values, std::uint32_t mask) {
  const std::uint32_t old = os.longword(os.task() + field);
  os.put_longword(os.task() + field, (old & ~mask) | (values & mask));
  return old;
}

// A program with one task gets away with not naming it.
void send_signals(System& os, Address task, std::uint32_t signals) {
  if (os.tasks.all.size() == 1 && task == 0) task = os.task();
  if (is_task(os, task)) os.set_bits_at(task + process::SignalsReceived, signals, true);
}

// Any signal if `wanted` is -1. Gives -1 if none is free.
std::int32_t allocate_signal(System& os, std::uint8_t wanted) {
  const std::uint32_t taken = os.longword(os.task() + process::SignalsAllocated);
  const std::uint32_t candidates = ~taken & (wanted == 0xff ? ~0U : signal_mask(wanted));
  if (candidates == 0) return -1;
  change_signals(os, process::SignalsAllocated, ~0U, std::bit_floor(candidates));
  change_signals(os, process::SignalsReceived, 0, std::bit_floor(candidates));
  return 31 - std::countl_zero(candidates);
}

void free_signal(System& os, std::uint8_t signal) {
  change_signals(os, process::SignalsAllocated, 0, signal_mask(signal));
}

void wait_for_signals(System& os) {
  if (await(os, {Awaited::Signals, os.d(0)}))
    os.set_d(0, change_signals(os, process::SignalsReceived, 0, os.d(0)) & os.d(0));
}

void put_own_message(System& os) {
  if (os.a(0) == os.file_port || os.a(0) == os.console_port) return serve_packet(os, os.a(1));
  put_message(os, os.a(0), os.a(1), node_type::Message);
}

void wait_for_port(System& os) {
  os.set_d(0, os.first_node(os.a(0) + port::Messages));
  await(os, {Awaited::Message, os.a(0)});
}

void add_port(System& os) {
  os.new_list(os.a(1) + port::Messages);
  os.enqueue(os.exec + exec_base::PortList, os.a(1));
}

constexpr Function message_table[] = {
    {"AllocSignal", [](System& os) { os.give(allocate_signal(os, os.d(0))); }},
    {"FreeSignal", [](System& os) { free_signal(os, os.d(0)); }},
    {"SetSignal",
     [](System& os) { os.give(change_signals(os, process::SignalsReceived, os.d(0), os.d(1))); }},
    {"Signal", [](System& os) { send_signals(os, os.a(1), os.d(0)); }},
    {"Wait", wait_for_signals, stub::waits},
    {"AddPort", add_port},
    {"RemPort", [](System& os) { os.remove(os.a(1)); }},
    {"FindPort",
     [](System& os) { os.give(os.find_name(os.exec + exec_base::PortList, os.text(os.a(1)))); }},
    {"CreateMsgPort", gives<new_port>},
    {"DeleteMsgPort", [](System& os) { delete_port(os, os.a(0)); }},
    {"PutMsg", put_own_message},
    {"GetMsg", [](System& os) { os.give(os.take_first(os.a(0) + port::Messages)); }},
    {"ReplyMsg", [](System& os) { reply(os, os.a(1)); }},
    {"WaitPort", wait_for_port, stub::waits},
};

}  // namespace

std::span<const Function> message_functions() { return message_table; }

void init_port(System& os, Address at, std::uint8_t signal) {
  os.put_byte(at + node::Type, node_type::Port);
  os.put_byte(at + port::Signal, signal);
  os.put_longword(at + port::Task, os.task());
  os.new_list(at + port::Messages);
}

Address new_port(System& os) {
  const std::int32_t signal = allocate_signal(os, -1);
  const Address at = signal < 0 ? 0 : os.new_structure(port::Size);
  if (at != 0) init_port(os, at, signal);
  return at;
}

void delete_port(System& os, Address at) {
  if (at == 0) return;
  free_signal(os, os.byte(at + port::Signal));
  os.heap.release(at, port::Size);
}

void put_message(System& os, Address to, Address sent, std::uint8_t type) {
  enum Action : std::uint8_t { SignalTask, CauseInterrupt, Mask = 3 };
  os.put_byte(sent + node::Type, type);
  if (to == 0) return;
  os.append(to + port::Messages, sent);
  const unsigned action = os.byte(to + port::Flags) & Mask;
  if (action == CauseInterrupt) cause(os, os.longword(to + port::Task));
  if (action == SignalTask)
    send_signals(os, os.longword(to + port::Task), signal_mask(os.byte(to + port::Signal)));
}

void reply(System& os, Address sent) {
  put_message(os, os.longword(sent + message::ReplyPort), sent, node_type::Reply);
}

}  // namespace latchtrace::a500
