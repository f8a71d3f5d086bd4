// Turns of an idle loop are repeated without being run, and none of it may show.

#include "tests/a500/rig.hpp"
#include "tests/support/repeats.hpp"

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

void start(Rig& rig, const Words& program, Address code, std::size_t planes) {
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
  rig.store(code, program);
  rig.amiga->enter(code, {});
}

std::size_t percent_repeated(const Words& program, Address code, std::size_t planes, int frames) {
  Rig whole;
  Rig stepped;
  start(whole, program, code, planes);
  start(stepped, program, code, planes);
  return test::percent_repeated(whole.machine, *whole.amiga, *stepped.amiga, frames);
}

TEST(A500IdleLoop, RepeatedTurnsAreWhatRunningThemGives) {
  for (const Address code : {Rig::code_address, fast_ram_base}) {
    for (const std::size_t planes : {0, 4, 5, 6}) {
      SCOPED_TRACE(planes);
      EXPECT_GT(percent_repeated(waiting_program(), code, planes, 3), 30);
    }
  }
}

struct Loop {
  std::string_view name;
  Words body;
  bool repeats;
};

TEST(A500IdleLoop, TheUsualPollsAreRepeatedAndThoseThatKeepTheColumnAreNot) {
  // clang-format off
  const Words set_up{0x4bf9, 0xdf, 0xf000, 0x46fc, 0x2000,  // lea $dff000,a5; move #$2000,sr
                     0x223c, 1, 0xff00, 0x263c, 1, 0xfff0};  // move.l #$1ff00,d1; move.l #$1fff0,d3
  const Loop loops[] = {
      {"move.l, and.l d1", {0x202d, reg::VPOSR, 0xc081}, true},
      {"nop, move.l, andi.l", {0x4e71, 0x2039, 0xdf, 0xf004, 0x0280, 1, 0xff00}, true},
      {"move.w, and.w #", {0x382d, reg::VHPOSR, 0xc87c, 0xff00}, true},
      {"move.w, lsr.w #8", {0x302d, reg::VHPOSR, 0xe048}, true},
      {"move.l, asr.l #8", {0x202d, reg::VPOSR, 0xe080}, true},
      {"move.b of the line", {0x102d, reg::VHPOSR}, true},
      {"btst of the mouse button", {0x0839, 6, 0xbf, 0xe001}, true},
      {"lea, jmp (a0)", {0x41fa, 4, 0x4ed0}, true},
      {"move.l, and.l d3", {0x202d, reg::VPOSR, 0xc083}, false},
      {"move.w, lsr.w #4", {0x302d, reg::VHPOSR, 0xe848}, false},
      {"move.w to d4, clr.b d0", {0x382d, reg::VHPOSR, 0x4200}, false},
      {"move.b of the column", {0x102d, reg::VHPOSR + 1}, false},
      {"move.l from the column on", {0x202d, reg::VHPOSR, 0xc081}, false},
      {"the interrupt mask goes up and down", {0x46fc, 0x2000, 0x46fc, 0x2700}, false}};
  // clang-format on
  for (const auto& [name, body, repeats] : loops) {
    SCOPED_TRACE(name);
    Words program = set_up;
    program.insert(program.end(), body.begin(), body.end());
    program.push_back(0x6100 - 2 * (body.size() + 1));  // bra.s to the body
    for (const std::size_t planes : {0, 6}) {
      const std::size_t percent = percent_repeated(program, Rig::code_address, planes, 1);
      EXPECT_TRUE(repeats ? percent > 15 : percent == 0) << percent << "% with " << planes;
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
