#include "lint/lint.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "recorder/record.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Rules = std::vector<std::string>;

// "rule REGISTER place" for each finding.
Rules rules_of(const std::vector<LintFinding>& findings) {
  Rules rules;
  for (const LintFinding& finding : findings) {
    rules.push_back(
        fmt::format("{} {} {}", name_of(finding.rule), finding.chip_register, finding.at.place()));
  }
  return rules;
}

// Sprite 0 walks right from x 80 and touches sprite 1 from its 8th step to its 22nd. `loop` runs at
// line 251 of each frame; `irq` is for a handler, if `setup` enables an interrupt.
struct C64Game {
  std::string setup = "bit $d01e";
  std::string loop;
  std::string irq;
};

Rules lint_of(const C64Game& game) {
  const ScratchFolder folder;
  const auto program = test::assemble_c64(folder.path(), "game",
                                          fmt::format(R"(
        * = $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$35 : sta 1 : lda #$7f : sta $dc0d : bit $dc0d
        lda #<irq : sta $fffe : lda #>irq : sta $ffff
        lda #$1b : sta $d011 : lda #$80 : sta $07f8 : sta $07f9
        lda #80 : sta $d000 : lda #95 : sta $d002 : lda #100 : sta $d001 : sta $d003
        lda #3 : sta $d015
        {}
        cli
main    inc $d000 : jsr frame
{}
        jmp main
irq     pha
{}
        pla : rti
frame   lda #250 : jsr line : lda #251
line    cmp $d012 : bne line : rts
hits    !byte 0
copy    !byte 0
masks   !byte 1, 2, 4
        * = $2000
        !for row, 1, 21 {{ !byte $ff, 0, 0 }}
)",
                                                      game.setup, game.loop, game.irq));
  return rules_of(lint(record_on_the_spot(program, {.frames = 30})));
}

const std::string test_sprite_0 = "read lda $d01e : and #1 : beq + : inc hits\n+\n";
const std::string raster_interrupt = "lda #200 : sta $d012 : lda #1 : sta $d01a : sta $d019";
const std::string acknowledge_raster = "\n lda #1 : sta $d019";

TEST(Lint, OneReadAFrameIsCorrect) { EXPECT_THAT(lint_of({.loop = test_sprite_0}), IsEmpty()); }

TEST(Lint, APolledBitMustBeAcknowledged) {
  const auto poll = [](std::string_view then) {
    return C64Game{.loop = fmt::format("poll lda $d019 : and #4 : beq + : {} : inc hits\n+", then)};
  };
  EXPECT_THAT(lint_of(poll("bit $d01e")), ElementsAre("never-acknowledged D019 poll"));
  EXPECT_THAT(lint_of(poll("nop")), ElementsAre("never-acknowledged D019 poll"));
  EXPECT_THAT(lint_of(poll("sta $d019 : bit $d01e")), IsEmpty());
}

TEST(Lint, PollingOnlyTheRasterBitLeavesTheCollisionBitsAlone) {
  EXPECT_THAT(lint_of({.loop = " lda $d019 : lsr : bcc + : lda #1 : sta $d019\n+"}), IsEmpty());
}

TEST(Lint, ASecondReadFindsTheLatchEmpty) {
  EXPECT_THAT(lint_of({.loop = " lda $d01e : beq +\nagain lda $d01e : lsr : bcc + : inc hits\n+"}),
              ElementsAre("read-twice D01E again"));
}

TEST(Lint, ASecondReadIsCorrectIfItIsDroppedOrAccumulated) {
  EXPECT_THAT(lint_of({.loop = test_sprite_0 + " lda $d01e"}), IsEmpty());
  EXPECT_THAT(
      lint_of({.loop = " lda $d01e : sta copy : lda $d01e : ora copy : beq + : inc hits\n+"}),
      IsEmpty());
}

TEST(Lint, ReadingAfterEachZoneOfAMultiplexerIsCorrect) {
  EXPECT_THAT(lint_of({.loop = R"(
        lda $d01e : beq + : inc hits
+       lda #100 : sta $d001 : sta $d003 : lda #130 : jsr line
        lda $d01e : beq + : inc hits
+       lda #150 : sta $d001 : lda #190 : sta $d003)"}),
              IsEmpty());
}

TEST(Lint, ASecondReadMissesOnlyTheBitsThatItUses) {
  const auto testing_next = [](int mask) {
    return lint_of({.loop = fmt::format(" lda $d01e : sta copy\n"
                                        "read lda $d01e : and #{} : beq + : inc hits\n+",
                                        mask)});
  };
  EXPECT_THAT(testing_next(1), ElementsAre("read-twice D01E read"));
  EXPECT_THAT(testing_next(4), IsEmpty());
}

TEST(Lint, WaitingForACollisionIsCorrect) {
  EXPECT_THAT(lint_of({.loop = " ldx #9\n- lda $d01e : beq + : inc hits\n+ dex : bne -"}),
              IsEmpty());
}

TEST(Lint, MaskingOneSpriteThrowsTheOthersAway) {
  EXPECT_THAT(lint_of({.loop = " ldx #2\nread lda $d01e : and masks,x : beq + : inc hits\n"
                               "+ dex : bpl read"}),
              ElementsAre("hits-thrown-away D01E read"));
  EXPECT_THAT(lint_of({.loop = " lda $d01e : sta copy : ldx #2\n"
                               "- lda copy : and masks,x : beq + : inc hits\n+ dex : bpl -"}),
              IsEmpty());
}

TEST(Lint, AHandlerThatEmptiesTheLatchRobsTheMainLoop) {
  EXPECT_THAT(lint_of({raster_interrupt, test_sprite_0, " lda $d01e" + acknowledge_raster}),
              ElementsAre("hits-thrown-away D01E read"));
}

TEST(Lint, EmptyingTheLatchBeforeTheSpritesAreDrawnIsCorrect) {
  EXPECT_THAT(lint_of({"lda #40 : sta $d012 : lda #1 : sta $d01a : sta $d019", test_sprite_0,
                       " lda $d01e" + acknowledge_raster}),
              IsEmpty());
}

TEST(Lint, AHitFromBeforeTheSpritesWerePlacedIsStale) {
  const std::string set_up = "lda #95 : sta $d000 : jsr frame : lda #200 : sta $d000";
  EXPECT_THAT(lint_of({set_up, test_sprite_0}), ElementsAre("stale-latch D01E read"));
  EXPECT_THAT(lint_of({set_up + " : bit $d01e", test_sprite_0}), IsEmpty());
  EXPECT_THAT(lint_of({set_up + " : bit $d01e : jmp read", test_sprite_0}), IsEmpty());
}

TEST(Lint, AHitFromBeforeAShortPauseAndARespawnIsStale) {
  const std::string respawn =
      "read lda $d01e : and #1 : beq main : ldx #6\n"
      "- jsr frame : dex : bne - : lda #20 : sta $d000";
  EXPECT_THAT(lint_of({.loop = respawn}), ElementsAre("stale-latch D01E read"));
  EXPECT_THAT(lint_of({.loop = respawn + " : bit $d01e"}), IsEmpty());
}

TEST(Lint, AskingD019FirstDoesNotMakeAStaleHitFresh) {
  EXPECT_THAT(lint_of({"lda #95 : sta $d000 : jsr frame : lda #55 : sta $d000",
                       " lda $d019 : and #4 : beq + : sta $d019\n" + test_sprite_0}),
              ElementsAre("stale-latch D01E read"));
}

TEST(Lint, AFirstHitWhereTheSpritesStillAreIsNotStale) {
  EXPECT_THAT(lint_of({"lda #95 : sta $d000 : jsr frame", test_sprite_0}), IsEmpty());
}

TEST(Lint, ACollisionInterruptNeedsAnEmptyLatch) {
  const std::string enable = "lda #4 : sta $d019 : sta $d01a";
  const std::string handler = " inc hits : lda #4\nack sta $d019";
  EXPECT_THAT(lint_of({enable, "", handler}), ElementsAre("interrupt-blocked D01E ack"));
  EXPECT_THAT(lint_of({enable, "", handler + " : lda $d01e"}), IsEmpty());
  EXPECT_THAT(lint_of({enable, " lda $d01e", handler}), IsEmpty());
}

// Sprites 0 and 3 overlap. `loop` runs at line 200 of each frame, with the chips at a5.
Rules lint_of_amiga(std::string_view setup, std::string_view loop) {
  const ScratchFolder folder;
  const auto program = test::assemble_a500(folder.path(), "game",
                                           fmt::format(R"(
        lea 0xdff000,a5; move.w #0x7fff,0x9a(a5); move.w #0x7fff,0x96(a5)
        move.w #0x1200,0x100(a5); move.l #0x2c812cc1,0x8e(a5); move.l #0x003800d0,0x92(a5)
        move.w #0x2041,0x98(a5); bsr frame; move.w #0x8360,0x96(a5)
        {}
main:   bsr frame
{}
        bra main
frame:  moveq #5,d2; bsr line
        lea 0x120(a5),a0; moveq #7,d0
1:      move.l #none,(a0)+; dbra d0,1b
        move.l #plane,0xe0(a5); move.l #player,0x120(a5); move.l #enemy,0x12c(a5)
        move.w #200,d2
line:   move.l 4(a5),d1; lsr.l #8,d1; and.w #511,d1; cmp.w d2,d1; bne line
        rts
blit:   move.l #0x08f00000,0x40(a5); move.l #-1,0x44(a5); move.l #plane,0x50(a5)
        move.w #40*64+20,0x58(a5); rts
hits:   .word 0
none:   .long 0,0
player: .word 0x6460,0x6c00; .fill 8,4,0xff000000; .long 0
enemy:  .word 0x6461,0x6c00; .fill 8,4,0xff000000; .long 0
plane:  .space 10240
)",
                                                       setup, loop));
  return rules_of(lint(record_on_the_spot(program, {.frames = 8})));
}

const std::string test_sprites_0_and_3 =
    "read: move.w 14(a5),d0; btst #9,d0; beq 1f; addq.w #1,hits\n1:";

TEST(Lint, AnOddSpriteMustBeEnabledInClxcon) {
  const std::string left_out = "move.w #0x41,0x98(a5)";
  EXPECT_THAT(lint_of_amiga("", test_sprites_0_and_3), IsEmpty());
  EXPECT_THAT(lint_of_amiga(left_out, test_sprites_0_and_3),
              ElementsAre("odd-sprite-left-out CLXDAT read"));
  EXPECT_THAT(lint_of_amiga(left_out, "btst #2,14(a5); beq 1f; addq.w #1,hits\n1:"), IsEmpty());
}

TEST(Lint, EachByteTestOfClxdatEmptiesAllOfIt) {
  EXPECT_THAT(lint_of_amiga("", "btst #1,15(a5); bne 1f\nhigh: btst #1,14(a5); beq 1f; nop\n1:"),
              ElementsAre("hits-thrown-away CLXDAT high"));
}

TEST(Lint, AnAmigaSpriteIsPlacedThroughItsControlWords) {
  const std::string set_up = "bsr frame; bsr frame; move.b #0xb0,player+1";
  EXPECT_THAT(lint_of_amiga(set_up, test_sprites_0_and_3), ElementsAre("stale-latch CLXDAT read"));
  EXPECT_THAT(lint_of_amiga(set_up + "; tst.w 14(a5)", test_sprites_0_and_3), IsEmpty());
}

TEST(Lint, BzeroNeedsAnIdleBlitter) {
  const std::string test_zero = "zero: btst #5,2(a5); bne 2f; addq.w #1,hits\n2:";
  EXPECT_THAT(lint_of_amiga("", "bsr blit\n" + test_zero),
              ElementsAre("blitter-busy DMACONR zero"));
  EXPECT_THAT(lint_of_amiga("", "bsr blit; tst.w 2(a5)\n1: btst #6,2(a5); bne 1b\n" + test_zero),
              IsEmpty());
  EXPECT_THAT(lint_of_amiga("",
                            "bsr blit\n1: move.w 2(a5),d0; move.w d0,hits; btst #14,d0; bne 1b\n"
                            "btst #13,d0; bne 2f; nop\n2:"),
              IsEmpty());
}

TEST(Lint, SavingTheDmaSwitchesIsNoUseOfBzero) {
  EXPECT_THAT(lint_of_amiga("", "bsr blit; move.w 2(a5),d0; or.w #0x8000,d0; move.w d0,hits"),
              IsEmpty());
  EXPECT_THAT(
      lint_of_amiga("", "bsr blit\nzero: move.w 2(a5),d0; and.w #0x2000,d0; move.w d0,hits"),
      ElementsAre("blitter-busy DMACONR zero"));
}

TEST(Lint, TheReportNamesBothReadsAndWhatToChange) {
  REQUIRE_SHARED("cases/c64/stolen.prg");
  const Trace trace =
      record_on_the_spot(test::shared_path("cases/c64/stolen.prg"), {.until = "write:$d7ff"});
  const std::vector<LintFinding> findings = lint(trace);
  ASSERT_THAT(rules_of(findings), ElementsAre("hits-thrown-away D01E read_d01e"));
  EXPECT_EQ(findings[0].at.occurrence, 83);  // where VICE's log of `base` first has a hit
  const std::string report = lint_report(findings, false);
  EXPECT_THAT(report, HasSubstr("sprites 0 and 1 met"));
  EXPECT_THAT(report, HasSubstr("emptied by  thief"));
  EXPECT_THAT(report, HasSubstr("remove the earlier read"));
}

}  // namespace
}  // namespace latchtrace
