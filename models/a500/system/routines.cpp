// What the system runs without being called: exception and interrupt handlers, and the way out.
// The registers that a program's handlers receive are those that exec documents.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/services.hpp"
#include "models/a500/system/system.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

// clang-format off
constexpr std::uint16_t leave_boot_block[] = {
    0x4ed0,                  // jmp (a0)
};

// a1 is a server list. The first server that returns with Z clear ends the chain.
constexpr std::uint16_t run_servers[] = {
    0x3f29, server_list::Acknowledge,  //       move.w Acknowledge(a1),-(sp)
    0x2f0a,                            //       move.l a2,-(sp)
    0x2451,                            //       move.l (a1),a2
    0x2012,                            // next: move.l (a2),d0
    0x6712,                            //       beq.s done
    0x4cea, 0x2200, interrupt::Data,   //       movem.l Data(a2),a1/a5
    0x2440,                            //       move.l d0,a2
    0x41f9, 0x00df, 0xf000,            //       lea $dff000,a0
    0x4e95,                            //       jsr (a5)
    0x67ea,                            //       beq.s next
    0x245f,                            // done: move.l (sp)+,a2
    0x33df, 0x00df, 0xf09c,            //       move.w (sp)+,INTREQ
    0x4e75,                            //       rts
};

// a1 is GfxBase. The shift makes its length vary, as that of Kickstart's servers does: a program
// that polls INTREQR with this interrupt still on would otherwise miss the bit in every frame.
constexpr std::uint16_t vertical_blank[] = {
    0x2169, graphics_base::LongFrameList, 0x0084,  // move.l LongFrameList(a1),COP2LC(a0)
    0x5269, graphics_base::Spare,                  // addq.w #1,Spare(a1)
    0x3229, graphics_base::Spare,                  // move.w Spare(a1),d1
    0x7000,                                        // moveq #0,d0
    0xe268,                                        // lsr.w d1,d0
    0x4e75,                                        // rts
};

constexpr std::uint16_t blit_done[] = {
    0x317c, 1U << interrupt_bit::Blit, 0x009c,  // move.w #BLIT,INTREQ(a0)
    0x4e75,                                     // rts
};

// a1 is the CIA's resource.
constexpr std::uint16_t cia_interrupt[] = {
    0x48e7, 0x2020,                  //       movem.l d2/a2,-(sp)
    0x2069, cia_base::IcrAddress,    //       move.l IcrAddress(a1),a0
    0x1410,                          //       move.b (a0),d2
    0xc429, cia_base::Enabled,       //       and.b Enabled(a1),d2
    0x45e9, cia_base::Vectors - 12,  //       lea Vectors-12(a1),a2
    0x45ea, 0x000c,                  // next: lea 12(a2),a2
    0xe20a,                          //       lsr.b #1,d2
    0x6406,                          //       bcc.s idle
    0x4cd2, 0x2200,                  //       movem.l (a2),a1/a5
    0x4e95,                          //       jsr (a5)
    0x4a02,                          // idle: tst.b d2
    0x66ee,                          //       bne.s next
    0x4cdf, 0x0404,                  //       movem.l (sp)+,d2/a2
    0x4e75,                          //       rts
};

// The keyboard wants its data line pulled low for 85 microseconds.
constexpr std::uint16_t keyboard[] = {
    0x08f9, 0x0006, 0x00bf, 0xee01,  //       bset #6,CIAA_CRA
    0x723c,                          //       moveq #60,d1
    0x51c9, 0xfffe,                  // hold: dbra d1,hold
    0x08b9, 0x0006, 0x00bf, 0xee01,  //       bclr #6,CIAA_CRA
    0x4ed5,                          //       jmp (a5)
};
// clang-format on

void run_soft_interrupt(System& os) {
  const Address pending = os.exec + exec_base::SoftInterrupts;
  const Address handler = os.take_first(pending);
  if (handler != 0) os.put_byte(handler + node::Type, node_type::Interrupt);
  if (os.first_node(pending) == 0)
    os.machine().write_chip(chip_register::Intreq, 1U << interrupt_bit::Soft);
  call_back(os, handler);
}

void count_frame(System& os) {
  ++os.frames;
  os.last_vertical_blank = os.machine().now();
  watch_mouse(os);
  tick_active_window(os);
}

// The code that follows reads the chip, which then forgets them.
void keep_masked_requests(System& os) {
  constexpr std::uint8_t all_sources = 0x1f;
  const Address resource = os.a(1);
  const std::uint8_t masked = os.byte(os.longword(resource + cia_base::IcrAddress)) & all_sources &
                              ~os.byte(resource + cia_base::Enabled);
  os.put_byte(resource + cia_base::Requested, os.byte(resource + cia_base::Requested) | masked);
}

void check_boot_result(System& os) {
  if (os.d(0) != 0) os.crash("the boot block returned with an error in d0");
}

constexpr Function routine_table[] = {
    {"Exit", [](System& os) { return_from_program(os, os.d(0)); }},
    {"LeaveBootBlock", check_boot_result, leave_boot_block},
    {"Ignore"},
    {"RunServers", nullptr, run_servers},
    {"SoftInterrupt", run_soft_interrupt, stub::calls_back},
    {"VerticalBlank", count_frame, vertical_blank},
    {"BlitDone", nullptr, blit_done},
    {"CiaInterrupt", keep_masked_requests, cia_interrupt},
    {"Keyboard", receive_key, keyboard},
};

std::string name_of_exception(unsigned vector) {
  namespace vectors = m68000::vectors;
  switch (vector) {
    case vectors::AddressError:
      return "address error";
    case vectors::IllegalInstruction:
      return "illegal instruction";
    case vectors::DivideByZero:
      return "division by zero";
    case vectors::Chk:
      return "CHK out of bounds";
    case vectors::Trapv:
      return "TRAPV on overflow";
    case vectors::PrivilegeViolation:
      return "privilege violation";
    case vectors::Trace:
      return "trace exception";
    case vectors::LineA:
      return "line A instruction";
    case vectors::LineF:
      return "line F instruction";
    default:
      break;
  }
  if (vector >= vectors::Trap) return fmt::format("TRAP #{}", vector - vectors::Trap);
  return fmt::format("exception {}", vector);
}

// Leaves on the stack the address to go on at: the routine given to Supervisor, which gets here by
// a privilege violation, or the task's own trap code.
void take_exception(System& os) {
  const unsigned vector = os.serving().offset;
  const Address pc = exception_address(os, vector);
  if (vector == m68000::vectors::PrivilegeViolation &&
      pc == Rom::instance().entry_of("Supervisor")) {
    os.put_longword(os.a(7) + 2, pc + supervisor_return);
    return os.push_longword(os.a(5));
  }
  const Address trap_code = os.longword(os.task() + process::TrapCode);
  if (trap_code == 0) return os.crash(describe_exception(os, vector));
  os.push_longword(vector);
  os.push_longword(trap_code);
}

}  // namespace

std::span<const Function> routines() { return routine_table; }

void call_back(System& os, Address handler) {
  if (handler != 0) os.set_a(1, os.longword(handler + interrupt::Data));
  os.set_a(
      5, handler != 0 ? os.longword(handler + interrupt::Code) : Rom::address_of(Routine::Ignore));
}

Address exception_address(const Guest& guest, unsigned vector) {
  constexpr Address fault_description_size = 8;
  return guest.longword(guest.a(7) + 2 +
                        (vector == m68000::vectors::AddressError ? fault_description_size : 0));
}

std::string describe_exception(const Guest& guest, unsigned vector) {
  return fmt::format("{} near ${:06x}, which nothing handles", name_of_exception(vector),
                     exception_address(guest, vector));
}

std::string describe_alert(std::uint32_t number) {
  constexpr std::uint32_t general_cause = 0x00ff0000;
  constexpr std::uint32_t no_memory = 0x00010000;
  return fmt::format("guru meditation, alert {:08x}{}", number,
                     (number & general_cause) == no_memory ? " (out of memory)" : "");
}

const Function& exception_handler() {
  static constexpr Function handler{"Exception", take_exception};
  return handler;
}

std::vector<std::uint16_t> interrupt_handler(unsigned level) {
  constexpr std::uint16_t highest_source[] = {0, 2, 3, 6, 10, 12, 13};
  const std::uint16_t moveq = 0x7000 + highest_source[level];
  // clang-format off
  return {
      0x48e7, 0xc0c6,                               //       movem.l d0-d1/a0-a1/a5-a6,-(sp)
      moveq,                                        //       moveq #highest_source,d0
      0x41f9, 0x00df, 0xf000,                       //       lea $dff000,a0
      0x3228, 0x001c,                               //       move.w INTENAR(a0),d1
      0x0801, interrupt_bit::Master,                //       btst #Master,d1
      0x671c,                                       //       beq.s done
      0xc268, 0x001e,                               //       and.w INTREQR(a0),d1
      0x0101,                                       // scan: btst d0,d1
      0x56c8, 0xfffc,                               //       dbne d0,scan
      0x6710,                                       //       beq.s done
      0x2c78, exec_base_pointer,                    //       move.l 4.w,a6
      0xc0fc, interrupt_vector::Size,               //       mulu #12,d0
      0x4cf6, 0x2200, exec_base::InterruptVectors,  //       movem.l InterruptVectors(a6,d0.w),a1/a5
      0x4e95,                                       //       jsr (a5)
      0x4cdf, 0x6303,                               // done: movem.l (sp)+,d0-d1/a0-a1/a5-a6
      0x4e73,                                       //       rte
  };
  // clang-format on
}

}  // namespace latchtrace::a500
