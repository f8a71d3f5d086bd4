// Turns of an idle loop are not run again, and rows that are as in the last frame are not painted
// again. None of that may show.

#include <gtest/gtest.h>

#include "models/canvas.hpp"
#include "tests/c64/bench.hpp"
#include "tests/support/repeats.hpp"

namespace latchtrace::test {
namespace {

// Raster interrupts and a timer's NMIs each raise a flag. It waits for them in turn, with IRQ
// masked, unmasked, and both within a turn.
constexpr std::string_view waiting_program = R"(
        lda #<irq : sta $fffe : lda #>irq : sta $ffff : lda #<nmi : sta $fffa : lda #>nmi : sta $fffb
        lda #1 : sta $d01a
        lda #$77 : sta $dd04 : lda #$0b : sta $dd05 : lda #$81 : sta $dd0d : lda #$11 : sta $dd0e
again   cli : lda $10
-       cmp $10 : beq -
        sei : lda #0 : sta $11
-       ldx $11 : beq -
        sta $10
-       cli : nop : sei : lda $10 : beq -
        jmp again
irq     pha : lda $d012 : adc #37 : sta $d012 : inc $10 : asl $d019 : pla : rti
nmi     inc $11 : bit $dd0d : rti
)";

std::size_t percent_repeated(std::string_view program, int frames) {
  Bench whole(program);
  Bench stepped(program);
  for (Bench* bench : {&whole, &stepped}) {
    bench->place_sprite(0, 100, 100);
    bench->place_sprite(5, 100, 150);
  }
  return test::percent_repeated(machine_named("c64"), *whole, *stepped, frames);
}

TEST(C64IdleLoop, RepeatedTurnsAreWhatRunningThemGives) {
  EXPECT_GT(percent_repeated(waiting_program, 12), 50);
}

TEST(C64IdleLoop, PollsOfTheBeamAndTheKeyboardAreRepeated) {
  for (const std::string_view loop :
       {"- lda $d012 : cmp #$fb : bne - : jmp -", "lda #$80\n- cmp $d012 : bne - : jmp -",
        "- bit $d011 : bpl - : jmp -", "- lda $dc01 : cmp #$ef : bne -", "- ldx $d012 : jmp -"}) {
    SCOPED_TRACE(loop);
    EXPECT_GT(percent_repeated(loop, 2), 40);
  }
}

TEST(C64IdleLoop, PollsOfWhatATimerChangesAreNotRepeated) {
  const std::string timer = "lda #200 : sta $dc04 : lda #0 : sta $dc05 : lda #$17 : sta $dc0e\n";
  for (const char* loop : {"- lda $dc01 : jmp -", "- lda $dc0d : jmp -", "- lda $dc05 : jmp -"})
    EXPECT_EQ(percent_repeated(timer + loop, 1), 0) << loop;
}

TEST(C64IdleLoop, AnAddressInTheLoopStillStopsTheRun) {
  Bench bench("- nop : nop : jmp -");
  ASSERT_EQ(bench->run({.cycle = 5000}), Halt::CycleLimit);
  EXPECT_EQ(bench->run({.pc = Bench::code_address + 1}), Halt::PcReached);
  EXPECT_LT(bench->now(), 5060);
}

struct Poke {
  Address address;
  std::uint8_t value;
};

// Of the last of four frames. The poke is made after `frames_before` of them.
std::uint64_t digest_after(Bench& bench, Poke poke, int frames_before) {
  bench->draw(Drawing::Digests);
  for (int number = 0; number < 4; ++number) {
    if (number == frames_before) bench->poke(poke.address, poke.value);
    bench.run_frame();
  }
  const Cycle length = machine_named("c64").frame_clocks();
  return bench->canvas()->digest_of(bench->now() / length * length);
}

TEST(C64Painter, PaintsARowAgainWhenAnythingInItChanges) {
  const auto digest_with = [](Poke poke, int frames_before) {
    Bench bench;
    bench.fill(Bench::characters, 16, 0x1b);
    bench.fill(Bench::screen, 1000, 0);
    bench->poke(0xd800, 9);
    bench->poke(0xd016, 0x18);
    bench.place_sprite(0, 100, 100);
    bench->poke(0xd027, 7);
    return digest_after(bench, poke, frames_before);
  };
  const std::uint64_t plain = digest_with({0x10, 0}, 0);
  const Poke pokes[] = {{0xd020, 5},
                        {0xd021, 5},
                        {0xd022, 5},
                        {0xd023, 5},
                        {0xd016, 0x08},
                        {0xd016, 0x10},
                        {0xd016, 0x19},
                        {0xd011, 0x3b},
                        {0xd011, 0x0b},
                        {0xd015, 0},
                        {0xd800, 10},
                        {Bench::screen, 2},
                        {Bench::characters + 3, 0}};
  for (const Poke poke : pokes) {
    const std::uint64_t changed = digest_with(poke, 2);
    EXPECT_NE(changed, plain) << std::hex << poke.address;
    EXPECT_EQ(changed, digest_with(poke, 0)) << std::hex << poke.address;
  }
}

}  // namespace
}  // namespace latchtrace::test
