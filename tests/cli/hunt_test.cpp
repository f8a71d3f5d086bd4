#include "tests/cli/small_games.hpp"

namespace latchtrace::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Hunt : public SmallGames {
 protected:
  // Its scripts are short and its tries counted, so it does the same on a host of any speed.
  nlohmann::json hunt(std::vector<std::string> arguments, int status, int tries = 3000,
                      int frames = 12) const {
    arguments.insert(arguments.begin(),
                     {"hunt", "-o", "found", "--jobs", "1", "--seconds", "100", "--tries",
                      std::to_string(tries), "--frames", std::to_string(frames)});
    return json_from(arguments, status);
  }
};

TEST_F(Hunt, FindsTheInputOnWhichBuildsDivergeAndDiffRepeatsIt) {
  c64("old", after_secret(" lda #1\n sta $d020"));
  c64("new", after_secret(" lda #2\n sta $d020"));
  const nlohmann::json result = hunt({"old.prg", "new.prg"}, 1);
  EXPECT_EQ(result["diff"]["verdict"], "diverged");
  EXPECT_LE(result["frames"], 6);  // three moves, the frame of the entry, and the picture's own
  EXPECT_THAT(result["controls"], Contains("joy2 up"));
  EXPECT_EQ(json_from({"diff", "old.prg", "new.prg", "--input", "found"}, 1)["first"],
            result["diff"]["first"]);
}

TEST_F(Hunt, EquivalentBuildsGiveNoFindAndItNamesTheChangeThatNeverRan) {
  const std::string game = R"(
 beq next
 lda $d012
 eor $dc04
 sta $d020
 lda row
 beq next
unreachable
 lda #)";
  c64("old", game + "1\n sta $d021");
  c64("new", " nop\n nop\n" + game + "2\n sta $d021");
  const nlohmann::json result = hunt({"old.prg", "new.prg"}, 0, 10, 6);
  EXPECT_EQ(result["found"], false);
  ASSERT_EQ(result["neverRan"].size(), 1);
  EXPECT_EQ(result["neverRan"][0]["symbol"], "unreachable");
  EXPECT_THAT(files(), Not(Contains("found")));
}

// Frame by frame they differ in every picture, and in a run that ends during the set-up, in that.
TEST_F(Hunt, ASlowerSetUpIsNoFindAndHidesNone) {
  const auto build = [&](const std::string& name, int rounds, int colour) {
    c64(name,
        " inc column\n ldx column\n stx $d020\n and #16\n beq next\n lda #" +
            std::to_string(colour) + "\n sta $d021",
        " ldy #" + std::to_string(rounds) +
            "\n ldx #0\n txa\n- sta $c000,x\n inx\n bne -\n dey\n bne -");
  };
  build("old", 10, 1);

  build("faulty", 34, 2);

  hunt({"old.prg", "faulty.prg"}, 1, 3000, 12);
  EXPECT_THAT(text_of("found"), HasSubstr("fire"));
}

TEST_F(Hunt, FindsACrashAndTheSameSeedFindsItTheSameWay) {
  c64("game", " cmp #16+4\n bne next\n !byte 2");
  const nlohmann::json first = hunt({"game.prg", "--seed", "5"}, 1);
  EXPECT_EQ(first["kind"], "crash");
  EXPECT_EQ(
      json_from({"record", "game.prg", "--input", "found", "-o", "run.ltr"}, 0)["stop"]["reason"],
      "crash");
  EXPECT_EQ(hunt({"game.prg", "--seed", "5"}, 1)["search"]["frames"], first["search"]["frames"]);
}

TEST_F(Hunt, ThatFindsNothingTellsOfACrashInItsWay) {
  c64("game", " and #16\n beq next\n !byte 2");
  EXPECT_THAT(hunt({"game.prg", "--reach", "3"}, 1)["notes"].dump(), HasSubstr("in a crash"));
  EXPECT_THAT(hunt({"game.prg", "game.prg"}, 0)["notes"].dump(), HasSubstr("in a crash"));
  c64("sound", " nop");
  EXPECT_TRUE(hunt({"sound.prg", "--reach", "3"}, 1)["notes"].empty());
}

TEST_F(Hunt, ThatFindsNothingTellsWhenItStartedOver) {
  c64("game", " and #16\n beq next\n lda $e000");
  EXPECT_THAT(hunt({"game.prg", "--reach", "3"}, 1)["notes"].dump(), HasSubstr("started over"));
}

TEST_F(Hunt, FindsAHangAndALintFindingUnlessTheyAreTurnedOff) {
  c64("hangs", " and #16\n beq next\nstuck jmp stuck");
  EXPECT_THAT(hunt({"hangs.prg"}, 1, 100, 3)["detail"].get<std::string>(), HasSubstr("stuck"));
  EXPECT_EQ(hunt({"hangs.prg", "--off", "hang"}, 0, 10, 3)["found"], false);

  c64("guesses", " and #16\n beq next\n lda $c000\n sta $d020");
  EXPECT_EQ(hunt({"guesses.prg"}, 1, 100, 3)["findings"][0]["rule"], "uninitialised-read");
  hunt({"guesses.prg", "--off", "uninitialised-read"}, 0, 10, 3);
}

// Every step runs the same code, and the way out leads first away from it, to the key.
TEST_F(Hunt, WalksAMazeWithAKeyAndADoor) {
  c64("maze", R"(
 ldx column
 ldy row
 lsr
 bcc +
 dey
+ lsr
 bcc +
 iny
+ lsr
 bcc +
 dex
+ lsr
 bcc +
 inx
+ txa
 clc
 adc rows+1,y
 stx $02
 tax
 lda map+9,x
 ora count
 cmp #"K"
 bne +
 lda #1
 sta count
 lda #"!"
+ cmp #"E"
 beq +
 cmp #"%"
 beq out
 ora #1
 cmp #"!"
 bne next
+ sty row
 lda $02
 sta column
 jmp next
out jmp out
rows !byte 0, 0, 8, 16, 24, 32, 40
map !text "########", "#    K##", "# ######", "#D######", "# %#####", "########")");
  const nlohmann::json result = hunt({"maze.prg", "--reach", "out"}, 0, 20'000, 40);
  EXPECT_EQ(result["kind"], "reached");
  output({"record", "maze.prg", "--input", "found", "--until", "out", "-o", "run.ltr"});
}

// A point comes for each eight frames with fire. At every fourth, the stick must point to the side
// that a table gives, or the score is lost. Unless fire is pressed at once, a demonstration first
// shows each score, so that none is new.
TEST_F(Hunt, ClimbsAScoreThatRandomInputSoonLoses) {
  c64("game", R"(
 inc count
 ldx row
 bne playing
 and #16
 beq +
 inc row
 jmp lost
+ lda count
 and #7
 bne next
 inc score
 jmp next
playing
 and #16
 beq next
 lda count
 and #7
 bne next
 inc score
 lda score
 cmp #100
 beq won
 cmp #36
 bcc next
 and #3
 bne next
 lda score
 lsr
 lsr
 and #7
 tax
 lda sides,x
 and stick
 bne next
lost lda #0
 sta score
 jmp next
won jmp won
sides !byte 4, 8, 8, 4, 8, 4, 4, 8
 !byte 0
score !byte 0, 0)");
  // To reach `won` itself would leave a long script to shorten.
  EXPECT_THAT(hunt({"game.prg", "--reach", "write:$c000"}, 1, 900, 2500)["neverRan"],
              testing::IsEmpty());
}

TEST_F(Hunt, ChangesTheDisk) {
  game_with_disks();
  hunt({"game.prg", "--disk", "one.d64", "--disk", "two.d64", "--reach", "second"}, 0);
  EXPECT_THAT(text_of("found"),
              testing::MatchesRegex("[0-9]+ +disk 2\n[0-9.]+ +joy2 fire\nframes [0-9]+\n"));
}

// No picture shows this difference, so only `diff` itself can say which lines it takes.
TEST_F(Hunt, NoLineOfAScriptIsNeedless) {
  c64("old", after_secret(" lda #1\n sta row"));
  c64("new", after_secret(" lda #2\n sta row"));
  EXPECT_THAT(hunt({"old.prg", "new.prg"}, 1, 3000, 60)["notes"], testing::IsEmpty());
  EXPECT_THAT(text_of("found"), testing::MatchesRegex("[0-9.]+ +joy2 up\n[0-9.]+ +joy2 down\n"
                                                      "[0-9.]+ +joy2 fire\nframes [0-9]+\n"));
}

TEST_F(Hunt, FindsTheKeyThatAnAmigaProgramWaitsFor) {
  // The keyboard sends F5's code, $54, turned left by a bit and inverted.
  a500("game",
       " cmp.b #0x57,0xbfec01\n bne.s 2f\nstarted: nop\n2: bset #6,0xbfee01\n"
       " moveq #60,d0\n3: dbra d0,3b\n bclr #6,0xbfee01");
  hunt({"game.exe", "--reach", "started"}, 0, 3000, 8);
  EXPECT_THAT(text_of("found"), AllOf(HasSubstr("key f5"), Not(HasSubstr("joy"))));
}

TEST_F(Hunt, GivesAnAmigaProgramTheMemoryThatItTurnsOutToNeed) {
  const std::string on_fire = " btst #7,0xbfe001\n bne next\n";
  a500("large",
       on_fire +
           "started: illegal\n .section .bss.MEMF_CHIP,\"aw\",@nobits\n .space 700000\n .text");
  hunt({"large.exe", "--reach", "started"}, 0);
  output({"record", "large.exe", "--input", "found", "--until", "started", "-o", "run.ltr"});
  EXPECT_THAT(hunt({"large.exe"}, 1)["notes"][0].get<std::string>(), HasSubstr("--chip-ram 1024"));

  // Its Copper list shows only from chip RAM, which it has once the list has strayed for a while.
  a500("stray", on_fire + R"(
 lea list,a0
 move.l a0,0xdff080
 move.w #0x8280,0xdff096
 cmp.l #0x200000,a0
 bcc next
shown: bra next
list: .long 0x01800f00,-2)");
  hunt({"stray.exe", "--reach", "shown"}, 0, 3000, 30);
  output({"record", "stray.exe", "--input", "found", "--until", "shown", "-o", "run.ltr"});
}

TEST_F(Hunt, GoesOnFromAScriptAndKeepsItsLines) {
  c64("game", " ldx row\n beq next\n and #8\n beq next\nthere nop");
  write_file(path("start"), "after next  # no input does this\n2 poke row 1\n");
  EXPECT_EQ(hunt({"game.prg", "--reach", "there"}, 1, 10, 10)["neverRan"][0]["symbol"], "next");
  hunt({"game.prg", "--reach", "there", "--input", "start"}, 0);
  EXPECT_THAT(text_of("found"), AllOf(HasSubstr(text_of("start")), HasSubstr("right")));
  output({"record", "game.prg", "--input", "found", "--until", "there", "-o", "run.ltr"});
}

TEST_F(Hunt, ALaterHuntStartsFromTheCorpus) {
  c64("game", after_secret(" inc row"));
  hunt({"game.prg", "--reach", "write:$c000", "--corpus", "corpus", "--seed", "1"}, 1, 600, 12);
  write_file(path("corpus/junk.input"), "no script");
  const nlohmann::json later =
      hunt({"game.prg", "--reach", "unlocked", "--corpus", "corpus"}, 0, 8);
  EXPECT_EQ(later["found"], true);
}

TEST_F(Hunt, SeveralJobsFindItToo) {
  c64("old", " cmp #16+8\n bne next\n lda #1\n sta $d020");
  c64("new", " cmp #16+8\n bne next\n lda #2\n sta $d020");
  output({"hunt", "old.prg", "new.prg", "-o", "found", "-j", "3", "--frames", "12", "--seconds",
          "600"},
         1);
  output({"diff", "old.prg", "new.prg", "--input", "found"}, 1);
}

TEST_F(Hunt, RefusesWhatItCannotDoBeforeItSearches) {
  c64("game", " nop");
  const std::pair<std::vector<std::string>, const char*> mistakes[] = {
      {{"game.prg", "-o", "game.prg"}, "an input of the command"},
      {{"game.prg", "-o", "nowhere/found"}, "cannot write"},
      {{"game.prg", "-o", "found.ltr"}, "writes an input script"},
      {{"game.prg", "-o", "found", "--reach", "nothing"}, "nothing"},
      {{"game.prg", "game.prg", "-o", "found", "--reach", "next"}, "excludes"},
      {{"game.prg", "-o", "found", "--jobs", "9999"}, "at most 256"}};
  for (auto [arguments, cause] : mistakes) {
    arguments.insert(arguments.begin(), "hunt");
    const Outcome outcome = tool(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(Hunt, GoldenInitMakesASuiteThatCatchesWhatNeedsInput) {
  c64("game", " and #16\n beq next\n lda #1\n sta $d020");
  output({"golden", "init", "--hunt", "--tries", "12", "--jobs", "1", "--seconds", "100"});
  c64("game", " and #16\n beq next\n lda #2\n sta $d020");
  EXPECT_THAT(output({"golden", "check", "game-play*"}, 1), HasSubstr("failed   game-play"));
}

}  // namespace
}  // namespace latchtrace::test
