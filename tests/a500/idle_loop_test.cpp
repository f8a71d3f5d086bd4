// Turns of an idle loop are repeated without being run, and none of it may show. A machine that is
// run one step at a time never repeats any.

#include "tests/a500/rig.hpp"

namespace latchtrace::a500 {
namespace {

constexpr Address flag = 0x3000;
constexpr Address blitted_flag = 0x3f00;
constexpr Address handler = 0x3010;

// It waits in turn for an interrupt, for a word that the Blitter writes, for the Blitter, and twice
// for a line.
Words waiting_program() {
  // clang-format off
  return {0x4bf9, 0xdf, 0xf000, 0x46fc, 0x2000,  // lea $dff000,a5; move #$2000,sr
          0x4a78, flag, 0x67fa, 0x4278, flag,    // tst.w flag; beq.s; clr.w flag
          0x2b7c, 0, 0x3800, bltdpt,             // move.l #$3800,BLTDPT(a5)
          0x3b7c, 64 * 60 + 20, reg::BLTSIZE,    // move.w #size,BLTSIZE(a5)
          0x4a78, blitted_flag, 0x67fa,          // tst.w blitted_flag; beq.s
          0x082d, 6, reg::DMACONR, 0x66f8,       // btst #6,DMACONR(a5); bne.s
          0x4278, blitted_flag,                  // clr.w blitted_flag
          0x4e71, 0x0c2d, 120, reg::VHPOSR, 0x66f6,  // nop; cmp.b #120,VHPOSR(a5); bne.s
          0x202d, reg::VPOSR, 0x4200, 0x0c40, 0x9600, 0x66f4,  // move.l; clr.b; cmp.w; bne.s
          0x60be};                               // bra.s to the first tst
  // clang-format on
}

void start(Rig& rig, Address code, std::size_t planes) {
  rig.show_planes(Words(planes, 0x1234));
  Words list;
  for (std::uint16_t line = 20; line < 250; line += 7) {
    list.insert(list.end(),
                {static_cast<std::uint16_t>(line << 8U | line | 1U), 0xfffe, reg::COLOR00, line});
  }
  rig.run_copper(list);
  rig.set(reg::BLTCON0, 0x01ff);
  rig.set(reg::DMACON, set_bits | dmacon::Blitter);
  rig.set(reg::INTENA, set_bits | interrupt::Master | interrupt::VerticalBlank);
  rig.store(0x6c, {0, handler});
  // addq.w #1,flag; move.w #$20,INTREQ(a5); rte
  rig.store(handler, {0x5278, flag, 0x3b7c, interrupt::VerticalBlank, reg::INTREQ, 0x4e73});
  rig.store(code, waiting_program());
  rig.amiga->enter(code, {});
}

TEST(A500IdleLoop, RepeatedTurnsAreWhatRunningThemGives) {
  for (const Address code : {Rig::code_address, fast_ram_base}) {
    for (const std::size_t planes : {0, 4, 5, 6}) {
      Rig whole;
      Rig stepped;
      start(whole, code, planes);
      start(stepped, code, planes);
      for (int number = 0; number < 4; ++number) {
        while (stepped.amiga->run({.cycle = stepped.amiga->now() + 1}) == Halt::CycleLimit) {
        }
        stepped.amiga->take_frame(stepped.frame);
        ASSERT_TRUE(whole.finish_frame() == stepped.frame) << planes << " planes, frame " << number;
        ASSERT_EQ(whole.frame.blits.size(), 1);
      }
    }
  }
}

TEST(A500IdleLoop, AnAddressInTheLoopStillStopsTheRun) {
  Rig rig;
  rig.execute({0x4e71, 0x4e71, 0x60fa});  // nop; nop; bra.s
  rig.run_to(100);
  EXPECT_EQ(rig.amiga->run({.pc = Rig::code_address + 2}), Halt::PcReached);
  EXPECT_LT(rig.amiga->now() - rig.amiga->log().frame().timing.origin, 2 * 227 * 101);
}

}  // namespace
}  // namespace latchtrace::a500
