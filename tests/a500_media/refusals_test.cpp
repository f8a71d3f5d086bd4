// Programs that cannot run here end in an error that says why; those that only look like them do
// not.

#include "recorder/record.hpp"
#include "tests/a500_media/guest.hpp"

namespace latchtrace::test {
namespace {

StopReason first_run(const std::string& body, std::uint64_t frames = 40) {
  const ScratchFolder folder;
  write_file(folder.path() / "game", as_text(program_of(body)));
  return record_on_the_spot(folder.path() / "game", {.frames = frames, .is_first_run = true}, {})
      .summary()
      .stop.reason;
}

// The opcodes are those of Motorola's manual for the family.
TEST(LaterProcessors, AreNamedByTheirInstructions) {
  EXPECT_REFUSED(first_run(".word 0x49c0 | extb.l d0"), "needs a 68020");
  EXPECT_REFUSED(first_run(".word 0x4c01,0x0800 | muls.l d1,d0"), "needs a 68020");
  EXPECT_REFUSED(first_run(".word 0x61ff,0,4 | bsr.l"), "needs a 68020");
  EXPECT_REFUSED(first_run(".word 0x4e7a,0x0801 | movec vbr,d0"), "needs a 68010");
  EXPECT_REFUSED(first_run(".word 0xf200,0x0422 | fadd.x fp1,fp0"), "needs an FPU");
  EXPECT_EQ(first_run("illegal"), StopReason::Crash);
  EXPECT_EQ(first_run(".word 0,0,0,0,0x49c0"), StopReason::Crash);
}

TEST(LaterProcessors, AreNamedByThreeScaledIndexes) {
  const auto scaling = [](unsigned count) {
    return fmt::format("1: .rept {}\n.word 0x3034,0x1200 | move.w (a4,d1.w*2),d0\n.endr\nbra 1b",
                       count);
  };
  EXPECT_EQ(first_run(scaling(2)), StopReason::Frames);
  EXPECT_REFUSED(first_run(scaling(3)), "needs a 68020: it scales an index");
  EXPECT_REFUSED(first_run("moveq #1,d1\n" + scaling(1)), "needs a 68020");
}

std::string with_copper_moves(std::string_view moves) {
  return fmt::format("move.l #list,0xdff080\n1: bra 1b\n.data\nlist: .word 0x1001,-2,{},-1,-2",
                     moves);
}

TEST(LaterChips, AreNamedByTheirRegisters) {
  EXPECT_REFUSED(first_run(with_copper_moves("0x100,0x210,0xf8,3")), "AGA: it shows more than 6");
  EXPECT_REFUSED(first_run(with_copper_moves("0x100,0x1200,0x1fc,3")), "AGA: it sets FMODE");
  EXPECT_REFUSED(first_run(with_copper_moves("0x180,1,0x106,0x200,0x180,2,0x106,0")),
                 "AGA: it sets colours");
  EXPECT_REFUSED(first_run("move.l #0x10001,0xdff05c\n1: bra 1b"), "ECS or AGA");
}

TEST(LaterChips, AreNotNeededByAListForEveryChipSet) {
  for (const char* moves :
       {"0x100,0x7200,0x1fc,0,0x106,0xc00", "0x106,0x200,0x180,2,0x106,0,0x180,1",
        "0x180,1,0x106,0x200,0x180,1,0x106,0"})
    EXPECT_EQ(first_run(with_copper_moves(moves)), StopReason::Frames) << moves;
}

TEST(Quitting, IsTracedToWhatTheProgramAskedAboutTheMachine) {
  const auto unless = [](const std::string& test) { return test + " 1f\nrts\n1: bra 1b"; };
  EXPECT_REFUSED(first_run(unless("btst #1,297(a6)\nbne")), "needs a 68020");
  EXPECT_REFUSED(first_run(unless("btst #4,297(a6)\nbne")), "needs an FPU");
  EXPECT_REFUSED(first_run(unless("open graphics.library\nbtst #2,236(a6)\nbne")), "needs AGA");
  EXPECT_REFUSED(first_run(unless("open dos.library\ncmp.w #37,20(a6)\nbhs")), "a later system");
  EXPECT_REFUSED(first_run(unless("cmp.b #0xf8,0xdff07d\nbeq")), "DENISEID");
}

TEST(Quitting, IsNoErrorForAProgramThatOnlyTakesAnotherWayOnALaterMachine) {
  EXPECT_EQ(first_run("tst.b 297(a6)\nbeq 1f\n.word 0x4e7a,0x0801\n1: moveq #0,d0\nrts"),
            StopReason::Exit);
  EXPECT_EQ(first_run("cmp.w #36,20(a6)\nblo 1f\njsr -774(a6)\n1: moveq #0,d0\nrts"),
            StopReason::Exit);
}

TEST(Quitting, OverMemoryAtAFixedAddressNamesIt) {
  EXPECT_REFUSED(first_run("moveq #16,d0\nlea 0x1000,a1\njmp -204(a6) | AllocAbs"), "$001000");
}

TEST(Requesters, AreQuoted) {
  EXPECT_REFUSED(first_run(R"(
        open    intuition.library
        lea     1f(pc),a1
        jmp     -348(a6)                | AutoRequest
1:      .long   0,0,0,2f,0
2:      .asciz  "No joystick")"),
                 "a requester to say \"No joystick\"");
}

TEST(Hanging, ForFiveSecondsInAWaitThatNothingEndsIsNamed) {
  const std::string waits = "jsr -666(a6) | CreateMsgPort\nmove.l d0,a0\njmp -384(a6) | WaitPort";
  EXPECT_EQ(first_run(waits, 245), StopReason::Frames);
  EXPECT_REFUSED(first_run(waits, 255), "for a message");
  EXPECT_REFUSED(first_run("move.l #0x10000,d0\njmp -318(a6) | Wait", 255), "signal ($00010000)");
  EXPECT_REFUSED(first_run("open graphics.library\nmove.w #0x20,0xdff09a\njmp -270(a6)", 255),
                 "vertical blank");
}

TEST(Hanging, IsNotWaitingForCtrlCOrForALongDelay) {
  EXPECT_EQ(first_run("move.l #0x1000,d0\njmp -318(a6)", 255), StopReason::Frames);
  EXPECT_EQ(first_run("open dos.library\nmove.l #999,d1\njmp -198(a6)", 255), StopReason::Frames);
}

TEST(Hanging, InALoopOnMemoryThatNothingChangesIsNamed) {
  EXPECT_REFUSED(first_run("1: tst.l 280(a6) | IdleCount\nbeq 1b", 270), "does not change");
  EXPECT_EQ(first_run("1: btst #6,0xbfe001\nbne 1b", 270), StopReason::Frames);
  EXPECT_EQ(first_run("1: add.l 4.w,d0\nbra 1b", 270), StopReason::Frames);
}

}  // namespace
}  // namespace latchtrace::test
