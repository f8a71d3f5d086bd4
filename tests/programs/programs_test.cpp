#include "tests/replayer/programs.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "diff/programs/never_ran.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string edited(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::vector<std::string> names_of(const std::vector<Unreached>& places) {
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const Unreached& place : places)
    names.push_back((place.side == Side::A ? "a:" : "b:") + place.symbol);
  return names;
}

const std::string c64_game = R"(
score = $fb
        ; start
main    lda #<text : sta $fd : lda #>text : sta $fe
        ldy #0 : lda ($fd),y : sta $0400
        jsr update
        lda $02 : beq main
        ldx $03 : lda low,x : sta $fd : lda high,x : sta $fe : jmp ($fd)
update  inc score : lda $02 : beq +
        lda #5 : sta $d020
+       lda speeds : sta $d000 : rts
win     lda #7 : sta $d021 : ldx #3 : stx score : rts
lose    lda #2 : sta $d021 : dec score : rts
draw    lda score : sta $0401 : jsr win : rts
low     !byte <win, <lose, <draw
high    !byte >win, >lose, >draw
table   !word lose, win
text    !byte 8, 9
speeds  !byte 1, 2, 3
)";

ProgramChanges c64_changes(const std::string& a, const std::string& b) {
  return compare_programs(record_c64(a, {.frames = 2}), record_c64(b, {.frames = 2}));
}

TEST(NeverRan, CodeDataAndVariablesThatMovedAreNoDifference) {
  for (const char* padding : {"jmp main : !fill 1", "jmp main : !fill 230"}) {
    const std::string moved = edited(edited(c64_game, "; start", padding), "$fb", "$f7");
    const ProgramChanges changes = c64_changes(edited(c64_game, "; start", "jmp main"), moved);
    EXPECT_THAT(names_of(changes.never_ran), IsEmpty());
    EXPECT_THAT(names_of(changes.edited_and_ran), IsEmpty());
    EXPECT_FALSE(changes.unrelated);
  }
}

TEST(NeverRan, AnEditIsGivenByItsRoutineThoughAllElseMoved) {
  const std::string moved = edited(c64_game, "; start", "nop");
  const auto never_ran = [&](const char* from, const char* to) {
    return names_of(c64_changes(c64_game, edited(moved, from, to)).never_ran);
  };
  EXPECT_THAT(never_ran("lda #7", "lda #8"), ElementsAre("b:win"));
  EXPECT_THAT(never_ran("lda #5", "lda #6"), ElementsAre("b:update"));  // an arm of it
  EXPECT_THAT(never_ran("jsr win", "jsr lose"), ElementsAre("b:draw"));
  EXPECT_THAT(never_ran(": dec score", ""), ElementsAre("a:lose"));
  EXPECT_THAT(never_ran("text    !", "bonus inc score : rts\ntext !"), ElementsAre("b:bonus"));
  EXPECT_THAT(never_ran("1, 2, 3", "1, 2, 4"), ElementsAre("b:speeds"));
}

TEST(NeverRan, WhatWasExecutedOrReadIsListedApart) {
  const ProgramChanges changes = c64_changes(
      c64_game, edited(edited(c64_game, "inc score", "dec score"), "1, 2, 3", "9, 2, 3"));
  EXPECT_THAT(changes.never_ran, IsEmpty());
  ASSERT_THAT(names_of(changes.edited_and_ran),
              ElementsAre("b:update", "b:speeds", "a:update", "a:speeds"));
  EXPECT_EQ(changes.edited_and_ran[0].bytes, 2);
}

Trace record_without_symbols(const std::string& code) {
  const ScratchFolder folder;
  const auto program = assemble_c64(folder.path(), "program",
                                    "*=$801\n!byte 11,8,0,0,$9e,50,48,54,49,0,0,0\nsei\n" + code);
  std::filesystem::remove(folder.path() / "program.lbl");
  return record_on_the_spot(program, {.frames = 2});
}

TEST(NeverRan, NeedsNoSymbols) {
  const Trace base = record_without_symbols(c64_game);
  const std::string moved = edited(c64_game, "; start", "nop : nop : nop");
  EXPECT_THAT(compare_programs(base, record_without_symbols(moved)).never_ran, IsEmpty());
  const auto never_ran =
      compare_programs(base, record_without_symbols(edited(moved, "lda #5", "lda #6"))).never_ran;
  ASSERT_EQ(never_ran.size(), 1);
  // SEI and 3 NOPs, 37 bytes of `main`, and 6 of `update`.
  EXPECT_EQ(never_ran[0].address, 0x80d + 4 + 37 + 6);
  EXPECT_EQ(never_ran[0].bytes, 2);
}

TEST(NeverRan, UnpackedCodeIsTakenFromALaterKeyframe) {
  const std::string packed = R"(
        ldx #0
-       lda load,x : eor #$55 : sta $c000,x : inx : bne -
        jmp $c000
load    !xor $55 { !pseudopc $c000 {
loop    !fill 40, $e8
        lda $02 : beq loop
secret  lda #1 : sta $d020 : jmp loop
} })";
  const ProgramChanges changes =
      compare_programs(record_c64(packed, past_a_c64_keyframe),
                       record_c64(edited(packed, "lda #1", "lda #2"), past_a_c64_keyframe));
  EXPECT_THAT(names_of(changes.never_ran), ElementsAre("b:secret"));
}

TEST(NeverRan, FollowsTheAmigasPointersAndOffsetTables) {
  const std::string game = R"(
main:   move.l #text,a0; move.b (a0),d1
        tst.w flag
        beq main
        lea cases(pc),a1; add.w (a1,d0.w),a1; jmp (a1)
cases:  .word win-cases, lose-cases
win:    move.w #0x0f0,0x180(a5); rts
lose:   move.w #0xf00,0x180(a5); bsr win; rts
table:  .long lose, text
flag:   .word 0
text:   .word 0x4142
)";
  const Trace base = record_a500(game, {.frames = 2});
  const auto never_ran = [&](const std::string& other) {
    return names_of(compare_programs(base, record_a500(other, {.frames = 2})).never_ran);
  };
  const std::string moved = edited(game, "lose: ", ".space 300\nlose: ");
  EXPECT_THAT(never_ran(moved), IsEmpty());
  EXPECT_THAT(never_ran(edited(moved, "0xf00,0x180", "0xf00,0x182")), ElementsAre("b:lose"));
}

std::string stalling_program(unsigned seed) {
  std::mt19937 random(seed);
  std::string code = "stall jmp stall\n";
  for (int n = 0; n < 400; ++n) code += fmt::format("!byte {}\n", random() % 256);
  return code;
}

TEST(Unrelated, MostOfEachHasNoCounterpart) {
  EXPECT_TRUE(c64_changes(stalling_program(1), stalling_program(2)).unrelated);
  const std::string grown =
      stalling_program(1) + edited(stalling_program(2), "stall jmp stall", "");
  EXPECT_FALSE(c64_changes(stalling_program(1), grown).unrelated);
}

TEST(Unrelated, OneCProgramAtTwoOptimisationLevelsIsNot) {
  if (run({"sh", "-c", "command -v cl65"}).status != 0) GTEST_SKIP() << "needs cc65";
  const ScratchFolder folder;
  write_file(folder.path() / "game.c", R"(#include <c64.h>
unsigned char x = 30, y = 60;
void plot(unsigned char at, unsigned char what) { ((char*)0x0400)[at] = what; }
void move(void) { if (++x > 200) x = 30; y += x & 1; VIC.spr0_x = x; VIC.spr0_y = y; }
void main(void) {
  unsigned char i;
  VIC.spr_ena = 1;
  for (;;) { for (i = 0; i < 40; ++i) plot(i, i + x); move(); VIC.bordercolor = y; }
})");
  const auto build = [&](const char* flag) {
    EXPECT_EQ(run({"cl65", "-t", "c64", flag, "-o", "game.prg", "game.c"}, folder.path()).status,
              0);
    return record_on_the_spot(folder.path() / "game.prg", {.frames = 3});
  };
  const Trace plain = build("-T");
  EXPECT_FALSE(compare_programs(plain, build("-Oirs")).unrelated);
}

TEST(InputUnread, HoldsUnlessTheProgramReadsAPort) {
  const ScratchFolder folder;
  write_file(folder.path() / "play.input", "1..2 joy2 fire\n");
  const RecordOptions options{.frames = 4, .input = folder.path() / "play.input"};
  const ProgramChanges changes = compare_programs(record_c64("- lda $d012 : jmp -", options),
                                                  record_c64("- lda $dc00 : jmp -", options));
  EXPECT_TRUE(changes.input_unread.a);
  EXPECT_FALSE(changes.input_unread.b);
}

}  // namespace
}  // namespace latchtrace::test
