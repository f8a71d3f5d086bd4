// exec.library's interrupt vectors, servers and processor modes, and the CIAs' resources.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::uint16_t master_bit = 1U << interrupt_bit::Master;
constexpr unsigned cia_sources = 5;
constexpr std::uint8_t cia_set_bits = 0x80;

// clang-format off
constexpr std::uint16_t supervisor_code[] = {
    0x007c, 0x2000,  //       ori.w #$2000,sr
    0x487a, 0x0006,  //       pea back(pc)
    0x40e7,          //       move.w sr,-(sp)
    0x4ed5,          //       jmp (a5)
    0x4e75,          // back: rts
};
// clang-format on
static_assert(supervisor_code[supervisor_return / 2] == stub::returns[0]);

Address exec_vector(const System& os, unsigned source) {
  return os.exec + exec_base::InterruptVectors +
         source % interrupt_bit::Count * interrupt_vector::Size;
}

Address servers_of(const System& os, unsigned source) {
  return os.longword(exec_vector(os, source) + interrupt_vector::Data);
}

void set_vector(System& os, Address vector, Address data, Address code, Address handler) {
  os.put_longword(vector + interrupt_vector::Data, data);
  os.put_longword(vector + interrupt_vector::Code, code);
  os.put_longword(vector + interrupt_vector::Node, handler);
}

void install(System& os, Address vector, Address handler) {
  if (handler == 0) return set_vector(os, vector, 0, Rom::address_of(Routine::Ignore), 0);
  set_vector(os, vector, os.longword(handler + interrupt::Data),
             os.longword(handler + interrupt::Code), handler);
}

void set_int_vector(System& os) {
  const Address vector = exec_vector(os, os.d(0));
  const Address old = os.longword(vector + interrupt_vector::Node);
  install(os, vector, os.a(1));
  os.give(old);
}

void add_server(System& os, unsigned source, Address server) {
  os.enqueue(servers_of(os, source), server);
  os.machine().write_chip(chip_register::Intena,
                          set_bits | (1U << (source % interrupt_bit::Count)));
}

void rem_int_server(System& os) {
  os.remove(os.a(1));
  if (os.first_node(servers_of(os, os.d(0))) != 0) return;
  os.machine().write_chip(chip_register::Intena, 1U << (os.d(0) % interrupt_bit::Count));
}

void disable(System& os) {
  os.machine().write_chip(chip_register::Intena, master_bit);
  os.put_byte(os.exec + exec_base::DisableCount, os.byte(os.exec + exec_base::DisableCount) + 1);
}

void enable(System& os) {
  const auto count = static_cast<std::int8_t>(os.byte(os.exec + exec_base::DisableCount) - 1);
  os.put_byte(os.exec + exec_base::DisableCount, count);
  if (count < 0) os.machine().write_chip(chip_register::Intena, set_bits | master_bit);
}

// The program stays on its own stack, and gets the system's to give back.
void super_state(System& os) {
  if ((os.status() & m68000::Supervisor) != 0) return os.give(0);
  const Address own = os.a(7);
  os.set_status(os.status() | m68000::Supervisor);
  os.give(os.a(7));
  os.set_a(7, own);
}

void user_state(System& os) {
  if (os.d(0) == 0) return;
  const Address own = os.a(7);
  os.set_a(7, os.d(0));
  os.set_status(os.status() & ~m68000::Supervisor);
  os.set_a(7, own);
}

void set_sr(System& os) {
  const std::uint32_t old = os.status();
  os.set_status((old & ~os.d(1)) | (os.d(0) & os.d(1)));
  os.set_d(0, old);
}

constexpr Function interrupt_table[] = {
    {"SetIntVector", set_int_vector},
    {"AddIntServer", [](System& os) { add_server(os, os.d(0), os.a(1)); }},
    {"RemIntServer", rem_int_server},
    {"Cause", [](System& os) { cause(os, os.a(1)); }},
    {"Disable", disable},
    {"Enable", enable},
    {"Supervisor", nullptr, supervisor_code},
    {"SuperState", super_state},
    {"UserState", user_state},
    {"SetSR", set_sr},
    {"GetCC", [](System& os) { os.set_d(0, os.status() & m68000::ConditionCodes); }},
};

// `change` is as for the chip's register. Gives the sources that were enabled.
std::uint8_t enable_cia_sources(System& os, Address resource, std::uint8_t change) {
  const std::uint8_t old = os.byte(resource + cia_base::Enabled);
  const std::uint8_t bits = change & ((1U << cia_sources) - 1);
  os.put_byte(resource + cia_base::Enabled,
              (change & cia_set_bits) != 0 ? old | bits : old & ~bits);
  os.machine().write_chip(os.longword(resource + cia_base::IcrAddress), change);
  return old;
}

Address cia_vector(Address resource, unsigned source) {
  return resource + cia_base::Vectors + source * interrupt_vector::Size;
}

// Gives the handler that already has the source, if any.
Address add_cia_handler(System& os, Address resource, unsigned source, Address handler) {
  const Address owner = os.longword(cia_vector(resource, source) + interrupt_vector::Node);
  if (owner != 0) return owner;
  install(os, cia_vector(resource, source), handler);
  os.put_byte(resource + cia_base::Requested,
              os.byte(resource + cia_base::Requested) & ~(1U << source));
  enable_cia_sources(os, resource, cia_set_bits | (1U << source));
  return 0;
}

unsigned cia_source_asked(const System& os) { return (os.d(0) & 0xffU) % cia_sources; }

void rem_icr_vector(System& os) {
  enable_cia_sources(os, os.a(6), 1U << cia_source_asked(os));
  install(os, cia_vector(os.a(6), cia_source_asked(os)), 0);
}

// The chip forgets its requests when they are read, so the resource keeps them. The handlers of
// those that are enabled run as soft interrupts.
void keep_cia_requests(System& os, Address resource, std::uint8_t requests) {
  const std::uint8_t enabled = os.byte(resource + cia_base::Enabled);
  os.put_byte(resource + cia_base::Requested, requests & ~enabled & ((1U << cia_sources) - 1));
  for (unsigned source = 0; source < cia_sources; ++source) {
    const Address handler = os.longword(cia_vector(resource, source) + interrupt_vector::Node);
    if (((requests & enabled) >> source & 1U) != 0 && handler != 0) cause(os, handler);
  }
}

void set_icr(System& os) {
  const Address resource = os.a(6);
  const std::uint8_t in_chip = os.machine().read_cia(os.longword(resource + cia_base::IcrAddress));
  const std::uint8_t old = os.byte(resource + cia_base::Requested) | (in_chip & ~cia_set_bits);
  keep_cia_requests(os, resource, (os.d(0) & cia_set_bits) != 0 ? old | os.d(0) : old & ~os.d(0));
  os.give(old);
}

void able_icr(System& os) {
  os.give(enable_cia_sources(os, os.a(6), os.d(0)));
  keep_cia_requests(os, os.a(6), os.byte(os.a(6) + cia_base::Requested));
}

constexpr Function cia_table[] = {
    {"AddICRVector",
     [](System& os) { os.give(add_cia_handler(os, os.a(6), cia_source_asked(os), os.a(1))); }},
    {"RemICRVector", rem_icr_vector},
    {"AbleICR", able_icr},
    {"SetICR", set_icr},
};

Address new_handler(System& os, Routine routine, Address data, std::int8_t priority) {
  const Address handler = os.new_structure(interrupt::Size);
  os.put_byte(handler + node::Type, node_type::Interrupt);
  os.put_byte(handler + node::Priority, priority);
  os.put_longword(handler + interrupt::Data, data);
  os.put_longword(handler + interrupt::Code, Rom::address_of(routine));
  return handler;
}

Address set_up_cia(System& os, std::string_view name, Address icr, unsigned source) {
  constexpr std::int8_t priority = 120;
  const Address resource = os.base_of(name, cia_base::Size);
  os.put_longword(resource + cia_base::IcrAddress, icr);
  for (unsigned n = 0; n < cia_sources; ++n) install(os, cia_vector(resource, n), 0);
  add_server(os, source, new_handler(os, Routine::CiaInterrupt, resource, priority));
  return resource;
}

void set_up_keyboard(System& os, Address cia) {
  constexpr unsigned serial_source = 3;
  os.input_handlers = os.new_structure(list::Size);
  os.new_list(os.input_handlers);
  os.input_event = os.new_structure(input_event::Size);
  os.key_matrix = os.new_structure(key_matrix_size);
  add_cia_handler(os, cia, serial_source, new_handler(os, Routine::Keyboard, 0, 0));
}

}  // namespace

std::span<const Function> interrupt_functions() { return interrupt_table; }
std::span<const Function> cia_functions() { return cia_table; }

void cause(System& os, Address handler) {
  if (os.byte(handler + node::Type) == node_type::SoftInterrupt) return;  // already pending
  os.put_byte(handler + node::Type, node_type::SoftInterrupt);
  os.enqueue(os.exec + exec_base::SoftInterrupts, handler);
  os.machine().write_chip(chip_register::Intreq, set_bits | (1U << interrupt_bit::Soft));
}

void set_up_interrupts(System& os) {
  constexpr std::int8_t graphics_priority = 10;
  for (unsigned vector = 2; vector < Rom::vector_count; ++vector) {
    os.put_longword(4 * vector, Rom::slot_address(Rom::vector_slot(vector)));
  }
  // Every source starts with an empty chain of servers, which acknowledges it.
  for (unsigned source = 0; source < interrupt_bit::Count; ++source) {
    const Address servers = os.new_structure(server_list::Size);
    os.new_list(servers);
    os.put_word(servers + server_list::Acknowledge, 1U << source);
    set_vector(os, exec_vector(os, source), servers, Rom::address_of(Routine::RunServers), 0);
  }
  install(os, exec_vector(os, interrupt_bit::Soft), new_handler(os, Routine::SoftInterrupt, 0, 0));
  // Boot blocks take GfxBase from this vector's data.
  install(os, exec_vector(os, interrupt_bit::Blit),
          new_handler(os, Routine::BlitDone, os.graphics, 0));
  add_server(os, interrupt_bit::VerticalBlank,
             new_handler(os, Routine::VerticalBlank, os.graphics, graphics_priority));
  set_up_keyboard(os,
                  set_up_cia(os, "ciaa.resource", chip_register::CiaAIcr, interrupt_bit::Ports));
  set_up_cia(os, "ciab.resource", chip_register::CiaBIcr, interrupt_bit::External);
  os.machine().write_chip(chip_register::Intena,
                          set_bits | master_bit | (1U << interrupt_bit::Soft));
}

}  // namespace latchtrace::a500
