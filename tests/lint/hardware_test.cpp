// Each rule about the hardware, with the mistake and with the same thing done safely.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "lint/lint.hpp"
#include "recorder/record.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// "rule at PLACE, relation PLACE: message" for each finding.
std::vector<std::string> said_of(const std::filesystem::path& program,
                                 const RecordOptions& options) {
  std::vector<std::string> said;
  for (const LintFinding& finding : lint(record_on_the_spot(program, options))) {
    EXPECT_FALSE(finding.advice.empty());
    said.push_back(fmt::format(
        "{} at {}{}: {}", name_of(finding.rule), finding.at.place(),
        finding.related ? fmt::format(", {} {}", finding.relation, finding.related->place()) : "",
        finding.message));
  }
  return said;
}

auto says_only(const auto&... parts) {
  return ElementsAre(AllOf(HasSubstr(" at "), HasSubstr(parts)...));
}

// `+raster LINE` has `irq` called there, and `jsr frame` waits for line 251.
std::vector<std::string> c64(const std::string& code, std::uint64_t frames = 20,
                             const std::string& machine = "c64") {
  const ScratchFolder folder;
  return said_of(test::assemble_c64(folder.path(), "game", R"(
!macro raster .line {
        lda #<irq : sta $fffe : lda #>irq : sta $ffff
        lda #.line : sta $d012 : lda #1 : sta $d01a : sta $d019 : cli
}
        * = $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$35 : sta 1 : lda #$7f : sta $dc0d : bit $dc0d : lda #$1b : sta $d011
        jmp start
frame   lda #250
before  cmp $d012 : bne before
        lda #251
poll    cmp $d012 : bne poll : rts
count   !byte 0
flag    !byte 0
start   nop
)" + code + "\n"),
                 {.machine = machine, .frames = frames});
}

// The chips are at a5. `vertb` has `irq` called in each frame, and `bsr frame` waits for line 200.
std::vector<std::string> amiga(const std::string& code, std::uint64_t frames = 14) {
  const ScratchFolder folder;
  return said_of(test::assemble_a500(folder.path(), "game", R"(
        .macro vertb
        move.l #irq,0x6c; move.w #0xc020,0x9a(a5)
        .endm
        .macro waitblit
9:      btst #6,2(a5); bne 9b
        .endm
first:  lea 0xdff000,a5; move.w #0x7fff,0x9a(a5); move.w #0x7fff,0x96(a5); move.w #0x8240,0x96(a5)
        move.l #-1,0x44(a5); move.l #0,0x60(a5); move.l #0,0x64(a5); bra start
frame:  cmp.b #199,6(a5); bne frame
poll:   cmp.b #200,6(a5); bne poll; rts
count:  .word 0
canvas: .space 4096
start:  nop
)" + code + "\n"),
                 {.frames = frames});
}

// A copy from A to D that takes some 4,000 cycles, and then `next`.
std::vector<std::string> after_a_blit(const std::string& next) {
  return amiga(R"(
        move.l #0x09f00000,0x40(a5); move.l #canvas,0x50(a5); move.l #canvas+2048,0x54(a5)
go:     move.w #32*64+32,0x58(a5)
next:   )" + next + "\nend: bra end",
               2);
}

TEST(BusyBlitterWritten, ARegisterThatTheBlitUsesMustWait) {
  EXPECT_THAT(after_a_blit("move.w #2,0x66(a5)"),
              says_only("busy-blitter-written at next, started by go", "BLTDMOD"));
  EXPECT_THAT(after_a_blit("move.w #65,0x58(a5)"), says_only("at next", "BLTSIZE"));
  EXPECT_THAT(after_a_blit("move.l #canvas,0x50(a5); move.w #65,0x58(a5)"), says_only("BLTAPT"));
  EXPECT_THAT(after_a_blit("waitblit; move.w #2,0x66(a5); move.w #65,0x58(a5)"), IsEmpty());
}

TEST(BusyBlitterWritten, AnUnusedRegisterOrTheSameValueDoesNoHarm) {
  EXPECT_THAT(after_a_blit("move.l #canvas,0x4c(a5); move.w #2,0x62(a5); move.w #7,0x70(a5)"),
              IsEmpty());
  EXPECT_THAT(after_a_blit("move.l #0x09f00000,0x40(a5); move.l #-1,0x44(a5)"), IsEmpty());
}

TEST(BusyBlitterWritten, WithPriorityTheCpuCannotComeTooSoon) {
  const std::string twice = R"(
        move.l #0x0ff00000,0x40(a5); moveq #1,d0
1:      move.l #canvas,0x48(a5); move.l #canvas,0x4c(a5); move.l #canvas,0x50(a5)
        move.l #canvas,0x54(a5); move.w #32*64+32,0x58(a5); nop; nop; dbra d0,1b
end:    bra end)";
  EXPECT_THAT(amiga(twice, 2), says_only("busy-blitter-written"));
  EXPECT_THAT(amiga("move.w #0x8400,0x96(a5)" + twice, 2), IsEmpty());
}

TEST(DmaOutsideChipRam, OnlyAPointerThatIsUsedCounts) {
  const auto copy_with = [](const std::string& pointer) {
    return amiga(
        "move.l #0x09f00000,0x40(a5); move.l #canvas,0x50(a5); move.l #canvas,0x54(a5)\n"
        "set: move.l #0xc40000," +
            pointer + "(a5); move.w #65,0x58(a5)\nend: bra end",
        2);
  };
  EXPECT_THAT(copy_with("0x50"), says_only("dma-outside-chip-ram at set", "BLTAPTH", "$c40000"));
  EXPECT_THAT(copy_with("0x4c"), IsEmpty());
}

TEST(DmaOutsideChipRam, TheCopperAndTheSoundNeedChipRamToo) {
  const std::string copper = "set: move.l #0xc40000,0x80(a5)\n";
  EXPECT_THAT(amiga(copper + "move.w #0x8080,0x96(a5)\nend: bra end", 3),
              says_only("at set", "COP1LC"));
  EXPECT_THAT(amiga(copper + "end: bra end", 3), IsEmpty());
  const auto play_at = [](int volume) {
    return amiga(fmt::format("set: move.l #0xc40000,0xb0(a5); move.l #0x00100100,0xb4(a5)\n"
                             "move.w #{},0xb8(a5); move.w #0x8002,0x96(a5)\nend: bra end",
                             volume),
                 3);
  };
  EXPECT_THAT(play_at(64), says_only("at set", "AUD1LC"));
  EXPECT_THAT(play_at(0), IsEmpty());
}

TEST(DmaOutsideChipRam, ABitplanePointerIsFoundInTheCopperList) {
  const auto show_from = [](int high) {
    return amiga(fmt::format(R"(
        move.l #list,0x80(a5); move.w #0x8180,0x96(a5)
end:    bra end
list:   .word 0x100,0x1200,0xe0,{},0xe2,0,0xffff,0xfffe)",
                             high),
                 4);
  };
  EXPECT_THAT(show_from(0xc4), says_only("dma-outside-chip-ram at list+4", "BPL1PTH"));
  EXPECT_THAT(show_from(0), IsEmpty());
}

TEST(DmaOutsideChipRam, ATraceThatWasGivenChipRamOnlyStillTellsOfIt) {
  const ScratchFolder folder;
  test::assemble_a500(folder.path(), "game", R"(
set:    move.l #list,0xdff080; move.w #0x8280,0xdff096
end:    bra end
        .section .public,"aw"
list:   .word 0x180,0xf00,0xffff,0xfffe)");
  const test::Outcome recorded =
      test::run_tool({"record", "game.exe", "--frames", "14", "-o", "game.ltr"}, folder.path());
  ASSERT_THAT(recorded.out + recorded.err, HasSubstr("--slow-ram 0"));
  const test::Outcome linted = test::run_tool({"lint", "game.ltr"}, folder.path());
  EXPECT_EQ(linted.status, 1);
  EXPECT_THAT(linted.out,
              AllOf(HasSubstr("COP1LCH points to $c"), HasSubstr("(list)"), HasSubstr(" set ")));
}

TEST(DmaOutsideChipRam, ASpriteIsMissedOnlyIfItHadAPosition) {
  const auto with_control = [](std::string_view words) {
    return amiga(fmt::format(R"(
        move.w #0x8120,0x96(a5)
set:    move.l #sprite,0x120(a5); bsr frame; bra set
        .section .fast,"aw"
sprite: .word {},-1,0,0,0)",
                             words),
                 4);
  };
  EXPECT_THAT(with_control("0x6060,0x6100"), says_only("dma-outside-chip-ram at set", "SPR0PTH"));
  EXPECT_THAT(with_control("0,0"), IsEmpty());
}

TEST(WriteOnlyRead, AnAmigaRegisterIsReadThroughItsTwin) {
  const auto doing = [](const std::string& code) {
    return amiga("it: " + code + "\nend: bra end", 2);
  };
  EXPECT_THAT(doing("move.w 0x96(a5),count"), says_only("write-only-read at it", "DMACON"));
  EXPECT_THAT(doing("or.w #0x200,0x100(a5)"), says_only("write-only-read at it", "BPLCON0"));
  EXPECT_THAT(doing("clr.w 0x9a(a5)"), says_only("write-only-read at it", "`clr`"));
  EXPECT_THAT(doing("move.w 2(a5),count; clr.w 0x180(a5); tst.w 0x88(a5); tst.w (a5)"), IsEmpty());
  EXPECT_THAT(doing("move.w 0x7c(a5),count"), IsEmpty());
}

TEST(WriteOnlyRead, TheSidGivesBackOnlyItsLastByte) {
  const std::string gate = "\nit lda $d404 : ora #1 : sta $d404 : jmp *";
  EXPECT_THAT(c64(" lda #$20 : sta $d404 : lda #15 : sta $d418" + gate, 2),
              says_only("write-only-read at it", "holds $20", "gives $0f"));
  EXPECT_THAT(c64(" lda #15 : sta $d418 : lda #$20 : sta $d404" + gate, 2), IsEmpty());
  EXPECT_THAT(c64(" lda #15 : sta $d418 : ldx #4 : sta $d400,x : bit $d401 : lda #0 : jmp *", 2),
              IsEmpty());
}

TEST(UninitialisedRead, ABranchOrAChipMustNotDependOnIt) {
  const std::string test =
      "\nread lda $c000 : sta count : ldx count\nuse beq + : inc flag\n+ jmp *";
  EXPECT_THAT(c64(test, 2),
              says_only("uninitialised-read at read, used by use", "$c000", "branch"));
  EXPECT_THAT(c64(" lda #0 : sta $c000" + test, 2), IsEmpty());
  EXPECT_THAT(c64("read inc $c000 : lda $c000\nuse sta $d020 : jmp *", 2),
              says_only("at read, used by use", "chip"));
}

TEST(UninitialisedRead, CopyingMaskingAndShiftingItOutAreHarmless) {
  EXPECT_THAT(c64(" ldx #9\n- lda $c000,x : sta $c100,x : dex : bpl - : jmp *", 2), IsEmpty());
  EXPECT_THAT(c64(" lda $c000 : and #$f0 : ora #5 : sta $d020 : and #1 : beq * : jmp *", 2),
              IsEmpty());
  const auto shifting = [](int times) {
    return c64(fmt::format(" ldx #{}\n- sec : rol $c000 : dex : bne - : lda $c000 : bmi +\n+ jmp *",
                           times),
               2);
  };
  EXPECT_THAT(shifting(8), IsEmpty());
  EXPECT_THAT(shifting(7), says_only("uninitialised-read"));
}

TEST(UninitialisedRead, WhatTheKernalClearsAndTheColourRamAreKnown) {
  EXPECT_THAT(c64(" lda $fb : ora $0340 : ora $d800 : sta $d020 : jmp *", 2), IsEmpty());
}

TEST(UninitialisedRead, AScreenMustBeFilledBeforeItIsShownForLong) {
  const std::string show = " lda #$c4\nshow sta $d018\n";
  EXPECT_THAT(c64(show + " jmp *", 34), says_only("uninitialised-read at show", "the screen"));
  EXPECT_THAT(
      c64(show + " ldy #10\n- jsr frame : dey : bne -\n"
                 "- sta $3000,y : sta $3100,y : sta $3200,y : sta $3300,y : iny : bne - : jmp *",
          34),
      IsEmpty());
}

TEST(UninitialisedRead, OneByteThatIsCopiedToTheScreenIsAnOutput) {
  EXPECT_THAT(c64("read lda $c000 : sta $0500 : jmp *"),
              says_only("at read", "shown in the screen"));
  EXPECT_THAT(c64("read lda $c000 : and #$f0 : sta $d900 : jmp *"), IsEmpty());
}

TEST(UninitialisedRead, ACharacterSetMustBeLoadedAndTheColourOfASpaceIsNotSeen) {
  EXPECT_THAT(c64(" lda #$1c\nshow sta $d018 : jmp *", 34), says_only("at show", "character set"));
  EXPECT_THAT(c64(" lda #$1c : sta $d018 : sta $3000 : jmp *", 34), IsEmpty());
  const std::string colour = " sta $0700\nread lda $c000 : sta $db00 : jmp *";
  EXPECT_THAT(c64(" lda #1 :" + colour), says_only("at read", "colour RAM"));
  EXPECT_THAT(c64(" lda #32 :" + colour), IsEmpty());
}

TEST(UninitialisedRead, ASampleMustBeFilledButTheLoaderFillsTheSegmentList) {
  const auto playing = [](int words) {
    return amiga(fmt::format("move.l first-4,d0; beq set\nset: move.l #0x70000,0xa0(a5)\n"
                             "move.w #{},0xa4(a5); move.l #0x01000040,0xa6(a5)\n"
                             "move.w #0x8001,0x96(a5)\nend: bra end",
                             words),
                 26);
  };
  EXPECT_THAT(playing(100), says_only("uninitialised-read at set", "plays 200 bytes"));
  EXPECT_THAT(playing(1), IsEmpty());
}

TEST(UninitialisedRead, AllocMemClearsOnlyOnRequest) {
  const auto allocating = [](std::string_view flags) {
    return amiga(
        fmt::format("move.l 4,a6; moveq #64,d0; move.l #{},d1; jsr -198(a6); move.l d0,a0\n"
                    "moveq #0,d0\nread: move.w 8(a0),d0; swap d0; tst.l d0\nuse: beq end; "
                    "nop\nend: bra end",
                    flags),
        2);
  };
  EXPECT_THAT(allocating("1"), says_only("uninitialised-read at read, used by use"));
  EXPECT_THAT(allocating("0x10001"), IsEmpty());
}

std::vector<std::string> beside_a_decimal_loop(const std::string& handler) {
  return c64(" +raster 100\nset sed\n jmp *\nirq pha : " + handler + " : asl $d019 : pla : rti", 4);
}

TEST(DecimalInHandler, ArithmeticNeedsCldFirst) {
  const std::string sum = "clc : lda #9\nsum adc #7 : sta $d000";
  EXPECT_THAT(beside_a_decimal_loop(sum),
              says_only("decimal-in-handler at sum", "gives $16, not $10"));
  EXPECT_THAT(beside_a_decimal_loop("cld : " + sum), IsEmpty());
  EXPECT_THAT(beside_a_decimal_loop("sed : " + sum), IsEmpty());
}

TEST(DecimalInHandler, AResultThatIsTheSameOrIsDroppedDoesNoHarm) {
  EXPECT_THAT(beside_a_decimal_loop("clc : lda #1 : adc #7 : sta $d000"), IsEmpty());
  EXPECT_THAT(beside_a_decimal_loop("sec : lda #$10 : sbc #1 : bcc + : nop\n+ lda #0"), IsEmpty());
}

TEST(DecimalInHandler, OnlyTheProgramsOwnCldCounts) {
  const auto through_the_kernal = [](const std::string& first) {
    return c64(
        " lda #$37 : sta 1 : lda #<irq : sta $0314 : lda #>irq : sta $0315\n"
        " lda #$81 : sta $dc0d : cli : sed : jmp *\nirq " +
            first + " : clc : lda #9\nsum adc #7 : sta $d000 : jmp $ea31",
        4);
  };
  EXPECT_THAT(through_the_kernal("nop"),
              says_only("decimal-in-handler at sum", "gives $16, not $10"));
  EXPECT_THAT(through_the_kernal("cld"), IsEmpty());
}

TEST(HandlerClobbersRegister, ALiveRegisterMustBeRestored) {
  const std::string main = " +raster 100\nmain ldx #3 : jsr frame\nuse stx $d020 : jmp main\n";
  EXPECT_THAT(
      c64(main + "irq pha\nset ldx #1 : stx $d019 : pla : rti", 4),
      says_only("handler-clobbers-register at set, used by use", "x changed from $03 to $01"));
  EXPECT_THAT(c64(main + "irq pha : txa : pha : ldx #1 : stx $d019 : pla : tax : pla : rti", 4),
              IsEmpty());
  EXPECT_THAT(c64(main + "irq ldy #1 : sty $d019 : rti", 4), IsEmpty());
}

TEST(HandlerClobbersRegister, ACounterInARegisterIsSharedOnPurpose) {
  const std::string main =
      "vertb\nmain: moveq #0,d7; moveq #5,d6; bsr frame; add.w d7,count\n"
      "use: add.w d6,count; bra main\nirq: move.w #0x20,0x9c(a5)\n";
  EXPECT_THAT(amiga(main + "addq.w #1,d7; rte", 4), IsEmpty());
  EXPECT_THAT(amiga(main + "set: moveq #1,d6; rte", 4), says_only("at set, used by use", "d6"));
  EXPECT_THAT(amiga(main + "move.l #0x10005,d6; rte", 4), IsEmpty());
}

TEST(HandlerClobbersRegister, ALoopMayWaitForARegisterButNotCountInOneThatAHandlerSteps) {
  const std::string handler = "\nirq inx : asl $d019 : rti";
  EXPECT_THAT(c64(" +raster 100\nmain ldx #0\n- cpx #0 : beq - : jmp main" + handler, 4),
              IsEmpty());
  EXPECT_THAT(c64(" +raster 100\nmain sta $0400,x : inx : jmp main" + handler, 4),
              says_only("handler-clobbers-register at irq"));
  EXPECT_THAT(amiga("vertb\nmain: dbra d1,main; bra main\n"
                    "irq: addq.w #1,d1; move.w #0x20,0x9c(a5); rte",
                    4),
              says_only("handler-clobbers-register at irq", "d1"));
}

TEST(InterruptStorm, AHandlerMustAcknowledge) {
  const std::string main = " +raster 100\nmain inc count : jmp main\n";
  EXPECT_THAT(c64(main + "irq inc flag : rti", 4),
              says_only("interrupt-storm at irq", "raster", "starves"));
  EXPECT_THAT(c64(main + "irq inc flag : asl $d019 : rti", 4), IsEmpty());
  EXPECT_THAT(c64(" lda #$81 : sta $dc0d\n" + main + "irq asl $d019 : rti", 4), says_only("CIA 1"));
  const std::string on_amiga = "vertb\nmain: addq.w #1,count; bra main\nirq: ";
  EXPECT_THAT(amiga(on_amiga + "rte", 4), says_only("interrupt-storm at irq", "VERTB"));
  EXPECT_THAT(amiga(on_amiga + "move.w #0x20,0x9c(a5); rte", 4), IsEmpty());
}

TEST(InterruptStorm, AHandlerThatPacesItselfStarvesNobodyInAnIdleProgram) {
  EXPECT_THAT(c64(" +raster 100 : jmp *\nirq jsr frame : inc count : rti"), IsEmpty());
}

TEST(InterruptStorm, OneIdleEntryMoreIsNoStorm) {
  const std::string timer = R"(
        move.l #irq,0x78; move.b #0,0xbfd400; move.b #40,0xbfd500; move.b #0x81,0xbfdd00
        move.b #0x11,0xbfde00; move.w #0xe000,0x9a(a5)
main:   addq.w #1,count; bra main
irq:    move.w #0x2000,0x9c(a5)
)";
  EXPECT_THAT(amiga(timer + "tst.b 0xbfdd00; rte", 8), IsEmpty());
  EXPECT_THAT(amiga(timer + "rte", 8), says_only("interrupt-storm at irq", "EXTER", "starves"));
}

TEST(WaitNeverEnds, TheLineMustExistAndNotBeCovered) {
  const std::string for_300 =
      "main jsr frame\nwait lda $d012 : cmp #44 : bne wait : bit $d011 : bpl wait\n"
      " inc $0400 : jmp main";
  EXPECT_THAT(c64(for_300), IsEmpty());
  EXPECT_THAT(c64(for_300, 20, "c64-ntsc"),
              says_only("wait-never-ends at wait", "line 300", "does not exist"));
  const std::string rest =
      "\nmain jsr frame : inc $0400 : jmp main\nirq ldx #99\n- dex : bne - : asl $d019 : rti";
  EXPECT_THAT(c64(" +raster 247" + rest), says_only("wait-never-ends at before", "handler irq"));
  EXPECT_THAT(c64(" +raster 47" + rest), IsEmpty());
}

TEST(WaitNeverEnds, AFlagNeedsAHandlerThatCanSetIt) {
  const std::string wait = "\nwait lda flag : beq wait : dec flag : inc $0400 : jmp wait\n";
  const std::string handler = "irq inc flag : asl $d019 : rti";
  EXPECT_THAT(c64(" +raster 100" + wait + handler), IsEmpty());
  EXPECT_THAT(c64(" +raster 100 : sei" + wait + handler),
              says_only("wait-never-ends at wait", "masked"));
  EXPECT_THAT(c64(" +raster 100" + wait + "irq inc count : asl $d019 : rti"),
              says_only("at wait", "flag"));
}

TEST(WaitNeverEnds, WaitingForThePlayerOrCountingOrIdlingIsNoMistake) {
  EXPECT_THAT(c64("- lda $dc00 : and #16 : bne - : rts"), IsEmpty());
  EXPECT_THAT(c64(" ldx #200\n- jsr frame : dex : bne - : rts"), IsEmpty());
  EXPECT_THAT(c64("- jsr frame : dec count : bne - : rts"), IsEmpty());
  EXPECT_THAT(c64("- jsr frame : jmp -"), IsEmpty());
  EXPECT_THAT(c64(" +raster 100\n- lda flag : beq - : rts\n"
                  "irq pha : lda $dc00 : and #16 : bne + : inc flag\n+ asl $d019 : pla : rti"),
              IsEmpty());
}

TEST(WaitNeverEnds, SaysWhyAHandlerOrATimerDoesNotRun) {
  const std::string wait =
      " +raster 44 : lda #$9b : sta $d011\nwait lda flag : beq wait : dec flag : inc $0400 : jmp "
      "wait\n"
      "irq inc flag : asl $d019 : rti";
  EXPECT_THAT(c64(wait), IsEmpty());
  EXPECT_THAT(c64(wait, 20, "c64-ntsc"),
              says_only("at wait", "at irq", "line 300", "does not exist"));
  EXPECT_THAT(c64(" lda #9 : sta $dd05\nwait lda $dd05 : bne wait : rts"),
              says_only("at wait", "$DD05", "stopped"));
  EXPECT_THAT(c64("wait bit $d011 : bpl wait : lda $d012 : cmp #64 : bne wait : rts"),
              says_only("line 320"));
  EXPECT_THAT(amiga("lea count,a4; move.l #irq,0x6c; move.w #0x8020,0x9a(a5)\n"
                    "wait: tst.w 2(a4); beq wait; rts\nirq: st 2(a4); rte"),
              says_only("at wait", "at irq", "master switch"));
}

TEST(WaitNeverEnds, OnlyCodeThatAHandlerCanReachMaySetTheFlag) {
  const auto on_fire = [](const std::string& code) {
    return c64(
        " +raster 100\nwait lda flag : beq wait : rts\n"
        "irq pha : lda $dc00 : and #16 : bne + : " +
        code + "\n+ asl $d019 : pla : rti\n !fill 32\nraise inc flag : rts\nvector !word raise");
  };
  EXPECT_THAT(on_fire("inc count"), says_only("wait-never-ends at wait"));
  EXPECT_THAT(on_fire("jsr raise"), IsEmpty());
  EXPECT_THAT(on_fire("jmp (vector)"), IsEmpty());
  EXPECT_THAT(on_fire("sta count,x"), IsEmpty());
}

TEST(WaitNeverEnds, AKeyMayStartAHandlerThatHasNeverRun) {
  EXPECT_THAT(c64(" lda #<nmi : sta $fffa : lda #>nmi : sta $fffb\n- lda flag : beq - : rts\n"
                  "nmi inc flag : rti"),
              IsEmpty());
  EXPECT_THAT(amiga("move.l #key,0x68; move.w #0xc008,0x9a(a5)\n1: tst.b canvas+69; beq 1b; rts\n"
                    "key: lea canvas,a0; st (a0,d0.w); rte"),
              IsEmpty());
}

TEST(WaitNeverEnds, AMainLoopWithABranchThatIsNeverTakenDoesNotWait) {
  EXPECT_THAT(c64("- jsr frame : inc $d020 : lda flag : beq - : rts"), IsEmpty());
  EXPECT_THAT(c64("- jsr frame : inc count : lda $d012 : cmp #9 : bne - : rts"), IsEmpty());
  EXPECT_THAT(c64("- inc $d020\nwait lda flag : beq - : rts"), says_only("at wait"));
}

TEST(WaitNeverEnds, TheBlitterNeedsItsDma) {
  const std::string blit =
      "move.l #0x01000000,0x40(a5); move.l #canvas,0x54(a5); move.w #65,0x58(a5)\n"
      "wait: waitblit\nend: bra end";
  EXPECT_THAT(amiga("off: move.w #0x40,0x96(a5)\n" + blit),
              says_only("wait-never-ends at wait, the store off"));
  EXPECT_THAT(amiga(blit), IsEmpty());
}

TEST(IndirectJumpWraps, TheVectorMustLieInOnePage) {
  const auto through = [](std::string_view vector, std::string_view high) {
    return c64(fmt::format(" lda #<there : sta {0} : lda #>there : sta {1} : lda #$4c : sta $ff20\n"
                           " lda #$20 : sta $ff21 : lda #$ff : sta $ff22\nit jmp ({0})\n"
                           " * = $0920\nthere jmp there\n * = $0a00\n !fill 512, $ff",
                           vector, high),
               2);
  };
  EXPECT_THAT(through("$0aff", "$0b00"),
              says_only("indirect-jump-wraps at it", "holds there", "$ff20"));
  EXPECT_THAT(through("$0afe", "$0aff"), IsEmpty());
  EXPECT_THAT(through("$0aff", "$0a00"), IsEmpty());
}

// Calls itself `depth` times, and then runs `after`.
std::vector<std::string> recursing(int depth, const std::string& after) {
  return c64(fmt::format(" lda #7 : sta $0180 : ldx #{} : jsr deep\n{} : jmp *\n"
                         "deep dex : beq +\ncall jsr deep\n+ rts",
                         depth, after),
             3);
}

TEST(StackOverrun, TheStackMustNotReachDataThatIsReadLater) {
  EXPECT_THAT(recursing(70, "use lda $0180"),
              says_only("stack-overrun at call, read by use", "$0180"));
  EXPECT_THAT(recursing(50, "use lda $0180"), IsEmpty());
  EXPECT_THAT(recursing(70, "use nop"), IsEmpty());
  const auto on_amiga = [](int depth) {
    return amiga(
        fmt::format("lea top,sp; moveq #{},d0; bsr deep\nuse: move.w table,count\nend: bra end\n"
                    "deep: subq.w #1,d0; beq 1f\ncall: bsr deep\n1: rts\n"
                    ".space 256\ntable: .word 7\n.space 64\ntop: .word 0",
                    depth),
        2);
  };
  EXPECT_THAT(on_amiga(20), says_only("stack-overrun at call, read by use", "table"));
  EXPECT_THAT(on_amiga(10), IsEmpty());
}

TEST(StackOverrun, AWrapCountsIfItLosesAnything) {
  EXPECT_THAT(recursing(140, "use nop"), says_only("stack-overrun at call", "wraps"));
  EXPECT_THAT(c64("- jsr frame : ldx #20\n-- pha : dex : bne -- : jmp -"), IsEmpty());
  EXPECT_THAT(
      c64(" jsr + : jmp *\n+ ldy #15\n- jsr frame : ldx #20\n-- pha : dex : bne -- : dey : bne -\n"
          " ldx #150\n- pla : pla : dex : bne - : jmp *"),
      says_only("stack-overrun", "pulled by"));
}

TEST(StackOverrun, AVariableMayLieInTheStacksWayBeforeItIsWritten) {
  EXPECT_THAT(recursing(9, "use lda $01f0"), says_only("stack-overrun at call, read by use"));
  EXPECT_THAT(recursing(9, " tsx : lda $0100,x"), IsEmpty());
}

TEST(StackOverrun, TheStackThatTheSystemGaveHasAnEnd) {
  const auto reserving = [](int bytes) {
    return amiga(fmt::format("grow: link a6,#-{}; bsr frame\nend: bra end", bytes), 2);
  };
  EXPECT_THAT(reserving(17000), says_only("stack-overrun at grow", "16384 bytes"));
  EXPECT_THAT(reserving(16000), IsEmpty());
}

TEST(StackOverrun, TheDisplayUsesDataTooButAnotherTaskMayLookAtAStack) {
  const auto with_stack_at = [](int offset) {
    return amiga(fmt::format(R"(
        bsr frame; move.l #0xd081e0c1,0x8e(a5); move.l #0x003800d0,0x92(a5); move.w #0x1200,0x100(a5)
        move.w #0x8100,0x96(a5); move.l sp,a3; lea canvas+{},sp
call:   bsr 1f
1:      move.l sp,a0; move.l a3,sp; move.l (a0),d0
2:      move.l #canvas+2000,0xe0(a5); bsr frame; bra 2b)",
                             offset),
                 3);
  };
  EXPECT_THAT(with_stack_at(2040), says_only("stack-overrun at call", "shown"));
  EXPECT_THAT(with_stack_at(1000), IsEmpty());
}

// Each `every` frames, `think` takes about 20 lines for each of `length`.
std::vector<std::string> thinking(int every, int length, const std::string& wait = " jsr frame") {
  return c64(fmt::format(R"(
        +raster 20
main    {}
        jsr move : dec turns : bne main
        lda #{} : sta turns : jsr think : jmp main
move    inc $d000 : rts
think   ldy #{}
-       dex : bne - : dey : bne - : rts
irq     inc flag : asl $d019 : rti
turns   !byte 10)",
                         wait, every, length),
             60);
}

TEST(FrameOverrun, NamesTheRoutineThatTookTheTime) {
  EXPECT_THAT(thinking(10, 20), says_only("frame-overrun", "as think takes", "2 frames"));
  EXPECT_THAT(thinking(10, 20, "lda flag : beq main : lda #0 : sta flag"),
              says_only("frame-overrun at main", "think"));
  EXPECT_THAT(thinking(10, 10), IsEmpty());
}

TEST(FrameOverrun, ASteadyLowerRateOrOnePauseOrALongOneIsNoMistake) {
  EXPECT_THAT(thinking(1, 20), IsEmpty());
  EXPECT_THAT(thinking(200, 20), IsEmpty());
  EXPECT_THAT(thinking(10, 100), IsEmpty());
}

TEST(FrameOverrun, AChangeOfSceneMayTakeItsTime) {
  EXPECT_THAT(c64(R"(
main    lda #9 : sta count
-       jsr frame : !fill 30, $ea : dec count : bne -
        jsr think : lda #9 : sta count
-       jsr frame : !fill 30, $ea : dec count : bne -
        jsr think : jmp main
think   ldy #20
-       dex : bne - : dey : bne - : rts)",
                  60),
              IsEmpty());
}

TEST(FrameOverrun, AStillSceneOfAMovingProgramCannotStutter) {
  const auto then = [](const std::string& scene) {
    return c64(R"(
-       jsr frame : inc $d020 : inc flag : lda flag : cmp #20 : bne -
main    jsr frame : )" +
                   scene + R"( : inc count : lda count : and #15 : bne main
        ldy #20
-       dex : bne - : dey : bne - : jmp main)",
               90);
  };
  EXPECT_THAT(then("inc $d020"), says_only("frame-overrun"));
  EXPECT_THAT(then("nop"), IsEmpty());
}

TEST(FrameOverrun, AGameMayWaitTwiceInATurnAndAHandlerMayWaitForTheBeam) {
  EXPECT_THAT(thinking(5, 20, " jsr frame : jsr frame"), says_only("frame-overrun", "think"));
  EXPECT_THAT(c64(R"(
        +raster 20 : jmp *
irq     inc count : lda count : and #7 : bne + : jsr frame : jsr frame
+       asl $d019 : rti)",
                  50),
              IsEmpty());
}

TEST(FrameOverrun, AHandlerMayCoverTheLineNowAndThen) {
  EXPECT_THAT(c64(R"(
        +raster 248
main    jsr frame : inc $d000 : jmp main
irq     pha : inc count : lda count : and #7 : bne +
        ldx #60
-       dex : bne -
+       asl $d019 : pla : rti)",
                  50),
              says_only("frame-overrun", "covered by irq"));
}

TEST(FrameOverrun, AnAmigaLoopOrAHandlerCanBeLateToo) {
  const std::string work =
      "work: addq.w #1,count; moveq #7,d0; and.w count,d0; bne 1f; bsr think\n1: rts\n"
      "think: move.w #16000,d0\n2: dbra d0,2b; rts";
  EXPECT_THAT(amiga("main: bsr frame; bsr work; bra main\n" + work, 40),
              says_only("frame-overrun", "think"));
  EXPECT_THAT(
      amiga("vertb\nmain: bra main\nirq: bsr work; move.w #0x20,0x9c(a5); rte\n" + work, 40),
      says_only("frame-overrun at irq", "think"));
}

}  // namespace
}  // namespace latchtrace
