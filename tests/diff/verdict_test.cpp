// The verdict's rules, each on a program that is built to be on one side of it. `[x|y]` is x in the
// first build and y in the second.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view game_prelude = R"(
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$35 : sta 1 : lda #$7f : sta $dc0d : bit $dc0d : lda #$1b : sta $d011
        ldx #62 : lda #$ff
-       sta $2000,x : dex : bpl -
        lda #$80 : sta $07f8 : lda #100 : sta $d000 : sta $d001 : lda #1 : sta $d015
        jmp main
!macro line .n {
-       lda $d012 : cmp #.n : bne -
}
!macro delay .turns {  ; of five cycles
        ldx #.turns
-       dex : bne -
}
!macro work .pages {  ; of 2,560 cycles, an eighth of a frame
        ldy #.pages : ldx #0
-       sta $4000,x : inx : bne - : dey : bne -
}
frame   +line 250 : +line 251
        rts
)";

class Verdict : public testing::Test {
 protected:
  Outcome run_diff(std::string_view body, std::vector<std::string> options) {
    const std::regex choice(R"(\[([^|\]]*)\|([^\]]*)\])");
    const auto build = [&](const std::string& name, const char* which) {
      const std::string source = fmt::format("{}{}\n", game_prelude, body);
      return assemble_c64(folder_.path(), name, std::regex_replace(source, choice, which)).string();
    };
    options.insert(options.begin(), {"diff", build("a", "$1"), build("b", "$2"), "--frames", "30"});
    return run_tool(std::move(options));
  }

  json diff(std::string_view body, std::vector<std::string> options = {}) {
    options.emplace_back("--json");
    const Outcome outcome = run_diff(body, std::move(options));
    EXPECT_LT(outcome.status, 2) << outcome.err;
    return json::parse(outcome.out);
  }

  std::string input(std::string_view script) {
    write_file(folder_.path() / "play.txt", script);
    return folder_.path() / "play.txt";
  }

 private:
  ScratchFolder folder_;
};

std::vector<std::string> waivers_of(const json& result) {
  std::vector<std::string> rules;
  for (const json& waiver : result["waivers"]) rules.push_back(waiver["rule"]);
  return rules;
}

TEST_F(Verdict, LoadedGraphicsDifferWhereNoInstructionDoes) {
  const json result = diff(R"(
main    lda #$84 : sta $07f8 : jmp *
        *= $2100
shape   !byte [$ff|$0f] : !fill 62)");
  EXPECT_EQ(result["outputs"]["first"]["kind"], "picture");
  EXPECT_EQ(result["outputs"]["first"]["pixels"], 4);
  EXPECT_EQ(result["first"]["kind"], "picture");
  EXPECT_EQ(result["first"]["b"]["symbol"], "shape");
}

// The sprite is shown once, from line 101 on, before the loop that waits for nothing wipes it.
TEST_F(Verdict, GraphicsThatShowForOneFrameAreNoJitter) {
  const json result = diff(R"(
main    jsr frame : lda #$84 : sta $07f8 : +work 5
        lda #0 : sta $2100 : jmp *
        *= $2100
shape   !byte [$ff|$0f] : !fill 62)");
  EXPECT_EQ(result["outputs"]["first"]["pixels"], 4);
}

TEST_F(Verdict, APassSaysWhatItCovers) {
  const json result = diff("main [|nop]\n-  jsr frame : inc $d000 : jmp -");
  EXPECT_EQ(result["verdict"], "equivalent");
  EXPECT_EQ(result["outputs"]["frames"], 30);
  EXPECT_EQ(result["outputs"]["compared"], json({"picture", "sound", "collision", "pace", "end"}));
  EXPECT_THAT(waivers_of(result), IsEmpty());
}

TEST_F(Verdict, AnEventThatNeverComesFails) {
  const Outcome outcome = run_diff("main jmp *\nnever rts", {"--until", "never"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("never came"));
}

// The sprite begins in line 101, and takes its colour as it is drawn.
TEST_F(Verdict, ALastingValueMayFallOnTheOtherSideOfTheBeam) {
  const json result = diff(R"(
main    jsr frame : +line 96
        [+delay 1|+delay 255 : +delay 255]
        inc $d027 : jmp main)",
                           {"--only", "outputs"});
  EXPECT_EQ(result["verdict"], "equivalent");
  EXPECT_THAT(waivers_of(result), ElementsAre("jitter"));
}

TEST_F(Verdict, WaitingForAnotherLineIsNoJitter) {
  EXPECT_EQ(diff("main jsr frame : +line [96|130]\n inc $d027 : jmp main",
                 {"--only", "outputs"})["verdict"],
            "diverged");
}

// Each picture of one run is a picture of the other, a frame later.
TEST_F(Verdict, AThingThatIsOneStepAheadIsNoJitter) {
  EXPECT_EQ(diff("main lda #[50|51] : sta $d000\n-  jsr frame : inc $d000 : jmp -",
                 {"--only", "outputs"})["verdict"],
            "diverged");
}

TEST_F(Verdict, ATearThatRecursInOneRunIsNoJitter) {
  const json result = diff(R"(
main    jsr frame : +line 96
        [+delay 1|+delay 180]
        inc $d027 : jmp main)");
  EXPECT_THAT(result["outputs"]["first"]["detail"].get<std::string>(), HasSubstr("tears"));
}

// Each turn sets a cell and clears it again, so the beam meets other half-drawn states at any other
// pace.
TEST_F(Verdict, FreeRunningDrawingMayDriftByLessThanAFrame) {
  const auto drawn = [&](std::string_view extra, std::string_view colour) {
    return diff(fmt::format(R"(
main    jsr frame : lda #$18 : sta $d018 : lda #0 : tax
        sta $30 : sta $d015 : sta $2008 : sta $2011
-       sta $0400,x : sta $0500,x : sta $0600,x : sta $0700,x : inx : bne -
turn    lda #{} : ldx #0
-       sta $0500,x : inx : bne -
        ldy $30 : inc $30 : sta $0400,y : lda #0
-       sta $0500,x : inx : bne -
        {} : jmp turn)",
                            colour, extra),
                {"--only", "outputs"});
  };
  const json drifting = drawn("[|+delay 10]", "1");
  EXPECT_EQ(drifting["verdict"], "equivalent");
  EXPECT_THAT(waivers_of(drifting), Contains("jitter"));
  EXPECT_EQ(drawn("[|+delay 200]", "1")["verdict"], "diverged");
  EXPECT_EQ(drawn("[|+delay 10]", "[1|2]")["verdict"], "diverged");
}

// In the first pair the work ends in line 234 or 240, on either side of the line awaited.
TEST_F(Verdict, AFrameIsLostInSettingUpOnlyByMissingALine) {
  const auto verdict = [&](std::string_view start) {
    return diff(
        fmt::format(
            "main jsr frame : +line 100\n {}\nplay +line 250 : +line 251 : inc $d000 : jmp play",
            start),
        {"--only", "outputs"})["verdict"];
  };
  EXPECT_EQ(verdict("+work 3 : +delay [1|80] : +line 238"), "equivalent");
  EXPECT_EQ(verdict("+work 1 : +delay [2|1] : +line [252|200]"), "diverged");
}

// The poll's turn is nine cycles, so the split wanders by up to eight.
TEST_F(Verdict, ARasterEffectMayMoveOnlyAsFarAsItWanders) {
  const auto moved_by = [&](std::string_view code) {
    return diff(fmt::format(R"(
main    inc $30 : lda $30 : and #3 : tax
-       dex : bpl -
        +line 140
        +delay 3 : [|{}]
        lda #2 : sta $d021 : jsr frame : lda #6 : sta $d021 : jmp main)",
                            code))["verdict"];
  };
  EXPECT_EQ(moved_by("nop"), "equivalent");
  EXPECT_EQ(moved_by("!fill 8, $ea"), "diverged");
}

TEST_F(Verdict, ALongerSetUpIsLagAndTheInputKeepsStep) {
  const json result = diff(R"(
main    +work [10|34]
-       jsr frame : inc $d001 : lda $dc00 : and #8 : bne - : inc $d000 : jmp -)",
                           {"--input", input("10..14 joy2 right\n")});
  EXPECT_EQ(result["verdict"], "equivalent");
  EXPECT_THAT(waivers_of(result), ElementsAre("lag"));
  EXPECT_EQ(result["outputs"]["frames"], 30);
  EXPECT_EQ(result["complete"], true);
}

TEST_F(Verdict, ADelayAtTheStartIsLagOnlyIfItIsShort) {
  const auto delayed_by = [&](int turns) {
    return diff(fmt::format(R"(
main    ldy #[1|{}]
--      +delay 255
        dey : bne --
-       jsr frame : inc $d000 : jmp -)",
                            turns))["verdict"];
  };
  EXPECT_EQ(delayed_by(60), "equivalent");  // four frames
  EXPECT_EQ(delayed_by(255), "diverged");   // seventeen
}

TEST_F(Verdict, APauseOfOneMoreFrameIsNoLagEvenAfterSlowerWork) {
  const json result = diff(R"(
main    [|!fill 20, $ea]
        ldy #[5|6]
pause   jsr frame : dey : bne pause
-       jsr frame : inc $d000 : jmp -)");
  EXPECT_EQ(result["outputs"]["first"]["kind"], "pace");
  EXPECT_EQ(result["first"]["kind"], "comparison");
}

TEST_F(Verdict, AFrameThatIsDroppedInPlayIsNoLag) {
  const json result = diff(R"(
main    jsr frame : inc $d000 : lda $d000 : cmp #115 : bne main
        +work [1|10]
        jmp main)");
  EXPECT_EQ(result["outputs"]["first"]["kind"], "pace");
}

// A page takes 0.14 frames, so one build comes to the wait below line 255 and the other above it.
TEST_F(Verdict, AWaitThatIsOverAtOnceInOneBuildIsNoPauseInTheOther) {
  const auto with = [&](std::string_view pause) {
    return diff(fmt::format(R"(
main    +work [11|21]
-       bit $d011 : bpl -
        +work 1 : {}
-       jsr frame : inc $d000 : jmp -)",
                            pause),
                {"--only", "outputs"})["verdict"];
  };
  EXPECT_EQ(with("nop"), "equivalent");
  EXPECT_EQ(with("[|jsr frame]"), "diverged");
}

TEST_F(Verdict, OneSetUpMayBeSlowerAndTheNextQuicker) {
  EXPECT_EQ(diff(R"(
main    lda #0 : sta $d015 : +work [12|22]
-       bit $d011 : bpl -
-       bit $d011 : bmi -
        +work [20|11] : inc $d015
-       jsr frame : inc $d000 : jmp -)")["verdict"],
            "equivalent");
}

// The recordings last 30 frames, and 255 pages take 35.
TEST_F(Verdict, ARecordingThatEndsInASlowerSetUpIsMadeLonger) {
  const auto with = [&](std::string_view work, std::string_view step) {
    return diff(
        fmt::format("main {} : lda #2 : sta $d020\n- jsr frame : {} $d000 : jmp -", work, step));
  };
  for (const std::string_view work : {"+work [40|255]", "+work [255|40]"}) {
    const json result = with(work, "inc");
    EXPECT_EQ(result["verdict"], "equivalent") << work;
    EXPECT_THAT(waivers_of(result), ElementsAre("lag")) << work;
    EXPECT_EQ(result["complete"], true) << work;
    EXPECT_EQ(with(work, "[inc|dec]")["verdict"], "diverged") << work;
  }
}

TEST_F(Verdict, ASetUpThatNeverEndsIsNoLag) {
  EXPECT_EQ(diff(R"(
main    +work 40 : [|jmp main]
        lda #2 : sta $d020
-       jsr frame : inc $d000 : jmp -)")["verdict"],
            "diverged");
}

TEST_F(Verdict, ASetUpMayNotShowWhatTheOtherNeverDoes) {
  EXPECT_EQ(diff(R"(
main    lda #[2|5] : sta $d020 : +work [20|40]
        lda #0 : sta $d020 : jsr frame : jmp *)")["verdict"],
            "diverged");
}

constexpr std::string_view noise = "lda #$ff : sta $d40e : sta $d40f : lda #$80 : sta $d412";

TEST_F(Verdict, RandomNumbersAreLentAndAFaultBesideThemIsFound) {
  for (const std::string_view source : {"$d41b", "$dc04"}) {
    const auto with_offset = [&](int offset) {
      return diff(fmt::format(R"(
main    {}
-       jsr frame : [|!fill 30, $ea]
        lda {} : and #63 : clc
here    adc #[40|{}] : sta $d000 : jmp -)",
                              noise, source, offset));
    };
    EXPECT_THAT(waivers_of(with_offset(40)), ElementsAre("random")) << source;
    EXPECT_EQ(with_offset(40)["verdict"], "equivalent") << source;
    EXPECT_EQ(with_offset(41)["first"]["causes"][0]["at"]["symbol"], "here") << source;
  }
}

TEST_F(Verdict, NumbersThatDifferOnlyAfterAFaultAreLentToItsProof) {
  const json result = diff(fmt::format(R"(
main    {} : jsr frame
here    lda #[2|3] : sta $d020 : ldy #12
-       jsr frame : dey : bne -
-       jsr frame : [|!fill 30, $ea]
        lda $d41b : sta $d000 : jmp -)",
                                       noise));
  EXPECT_EQ(result["first"]["causes"][0]["at"]["symbol"], "here");
  EXPECT_THAT(result["first"]["causes"].back()["what"].get<std::string>(),
              HasSubstr("the outputs agree"));
  EXPECT_THAT(waivers_of(result), IsEmpty());
}

TEST_F(Verdict, ATimerThatIsSetUpAnotherWayIsNotLent) {
  EXPECT_EQ(diff(R"(
main    lda #$ff : sta $dd04 : sta $dd05 : lda #[$11|$10] : sta $dd0e
-       jsr frame : lda $dd04 : sta $d000 : jmp -)")["verdict"],
            "diverged");
}

TEST_F(Verdict, ACounterThatAWaitStirsIsLent) {
  const json result = diff(R"(
main    +line 100
        [|+delay 9]
-       inc $30 : lda $d012 : cmp #250 : bcc -
        lda $30 : sta $d000
        jmp main)");
  EXPECT_EQ(result["verdict"], "equivalent");
  EXPECT_THAT(waivers_of(result), Contains("random"));
}

TEST_F(Verdict, NumbersAreLentToARoutineAndToItsInlinedCopy) {
  const json result = diff(R"(
main    lda #$91 : sta $dc04 : sta $dc05 : sta $dc0e : jsr roll
play    jsr frame : [jsr roll|lda $dc04 : sta $d000] : jmp play
roll    lda $dc04 : sta $d000 : rts)");
  EXPECT_EQ(result["verdict"], "equivalent");
  EXPECT_THAT(waivers_of(result), Contains("random"));
}

TEST_F(Verdict, AStirredCounterIsLentToEachCopyOfAnUnrolledReader) {
  const auto with = [&](int flipped) {
    return diff(fmt::format(R"(
main    +line 100
        [|+delay 9]
-       inc $30 : lda $d012 : cmp #250 : bcc -
        [|lda $30 : eor #{} : sta $d001]
        ldx #[1|0]
-       lda $30 : sta $d000,x : dex : bpl -
        jmp main)",
                            flipped),
                {"--only", "outputs"});
  };
  EXPECT_EQ(with(0)["verdict"], "equivalent");
  EXPECT_EQ(with(1)["verdict"], "diverged");
}

TEST_F(Verdict, ANoteThatDiffersIsHeardButAnUnusedBitIsNot) {
  const auto with = [&](std::string_view store) {
    return diff(fmt::format("main jsr frame : {} : jmp *", store));
  };
  EXPECT_EQ(with("lda #[17|18] : sta $d401")["outputs"]["first"]["kind"], "sound");
  EXPECT_EQ(with("lda #[$08|$f8] : sta $d403")["verdict"], "equivalent");
  EXPECT_EQ(with("[|jsr frame]\n lda #17 : sta $d401")["outputs"]["first"]["kind"], "sound");
}

TEST_F(Verdict, AVariableThatNeverShowsIsAnInnerFinding) {
  const std::string_view body = "main jsr frame : lda $30 : clc : adc #[1|2] : sta $30 : jmp main";
  const Outcome outcome = run_diff(body, {});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out.substr(0, outcome.out.find('\n')), HasSubstr("the outputs agree"));
  EXPECT_EQ(diff(body, {"--only", "outputs"})["verdict"], "equivalent");
}

TEST_F(Verdict, ScratchAndTheWayToAValueAreNoInnerFindings) {
  EXPECT_EQ(diff(R"(
main    jsr frame
        [inc $30|lda $30 : clc : adc #1 : sta $30]
        lda #[3|5] : sta $31 : lda $31 : and #1 : sta $31 : ora $31 : sta $31 : eor $31 : sta $31
        jmp main)")["verdict"],
            "equivalent");
}

TEST_F(Verdict, StoresMayChangePlacesWhileTheirVariablesMove) {
  const auto with = [&](std::string_view stores) {
    return diff(fmt::format(R"(
main    lda #1 : sta [$10|$c0]
        [lda #12 : sta $11 : lda #0 : sta $12|{}]
        lda #$50 : sta [$13|$c3] : ldy #8
-       lda ([$10|$c0]),y : sta ([$12|$c2]),y : dey : bpl -
-       jsr frame : inc $d000 : jmp -)",
                            stores))["verdict"];
  };
  EXPECT_EQ(with("lda #0 : sta $c2 : lda #12 : sta $c1"), "equivalent");
  EXPECT_EQ(with("lda #0 : sta $c1 : lda #12 : sta $c2"), "diverged");
}

constexpr std::string_view ticking = R"(
irq     inc $30 : asl $d019 : rti
main    lda #<irq : sta $fffe : lda #>irq : sta $ffff
        lda #255 : sta $d012 : lda #1 : sta $d019 : sta $d01a : cli)";

TEST_F(Verdict, HowAWaitKeepsItsFlagIsNoInnerFindingButWhatIsMadeOfTheFlagIs) {
  const auto with = [&](std::string_view use) {
    return diff(fmt::format(R"({}
play    [lda $30|lda #0 : sta $30]
-       [cmp $30|lda $30]
        beq -
        inc $d000 : {} : jmp play)",
                            ticking, use))["verdict"];
  };
  EXPECT_EQ(with("nop"), "equivalent");
  EXPECT_EQ(with("lda $30 : sta $31"), "diverged");
}

// The pictures are the same, and so is the row of values that the latch gives.
TEST_F(Verdict, OutputsIncludeWhichReadGetsACollision) {
  const auto with = [&](std::string_view calls) {
    return diff(fmt::format(R"(
main    lda #$80 : sta $07f9 : lda #100 : sta $d002 : sta $d003 : lda #3 : sta $d015
-       jsr frame : {} : jmp -
hits    ldx #1 : ldy #2 : stx $40 : sty $41 : lda $d01e : sta $30 : inx : iny : stx $42 : rts
wipe    lda #7 : and $d01e : ora #4 : lsr : eor #9 : sta $31 : asl : adc #3 : sta $32 : rts)",
                            calls),
                {"--only", "outputs"});
  };
  EXPECT_EQ(with("[|nop]\n jsr hits : jsr wipe")["verdict"], "equivalent");
  EXPECT_EQ(with("[jsr hits : jsr wipe|jsr wipe : jsr hits]")["verdict"], "diverged");
}

TEST_F(Verdict, OutputsIncludeAHangUnderAStillPicture) {
  const json result = diff(R"(
main    lda #0 : sta $30
-       jsr frame : inc $30 : lda $30 : ldx #1 : ldy #2 : stx $40 : sty $41 : inx : iny : stx $42
        cmp #[200|20] : bne -
        jmp *)",
                           {"--only", "outputs"});
  EXPECT_EQ(result["outputs"]["first"]["kind"], "end");
}

TEST_F(Verdict, ACallThatWasRemovedIsNamedAndNotTheStoreThatItLedTo) {
  const json result = diff(R"(
main    jsr frame : jsr frame : jsr flash
play    jsr frame : inc $d000
call    [jsr flash|]
        inc $d001 : jmp play
flash   inc $30 : lda $30 : and #7 : tax : inx : txa : sta $d020 : rts)");
  EXPECT_EQ(result["first"]["a"]["symbol"], "call");
}

TEST_F(Verdict, ThreeEditsGiveThreeCauses) {
  const json result = diff(R"(
main    jsr frame
one     lda #[2|3] : sta $d020 : jsr frame : jsr frame
two     lda #[5|7] : sta $d027 : jsr frame : jsr frame
three   lda #[60|90] : sta $30
-       jsr frame : inc $30 : lda $30 : sta $d000 : sta $d001 : jmp -)");
  std::vector<std::string> causes;
  for (const json& site : result["sites"]) {
    if (site["consequence"] == false) causes.push_back(site["a"]["symbol"]);
  }
  EXPECT_THAT(causes, ElementsAre("one+2", "two+2", "three+2"));
  EXPECT_THAT(result["sites"][2]["causes"].back()["what"].get<std::string>(),
              HasSubstr("the outputs agree"));
}

TEST_F(Verdict, IgnoringOneChangeLeavesTheRestOfThePictureCompared) {
  const auto with_sprite_colour = [&](int colour) {
    return diff(fmt::format(R"(
main    jsr frame
border  lda #[2|3] : sta $d020
rest    jsr frame : jsr frame : lda #[5|{}] : sta $d027 : jmp *)",
                            colour),
                {"--ignore", "border", "--only", "outputs"});
  };
  EXPECT_EQ(with_sprite_colour(5)["verdict"], "equivalent");
  EXPECT_EQ(with_sprite_colour(7)["verdict"], "diverged");
}

TEST_F(Verdict, TheReportCountsThePixelsThatDiffer) {
  // The prelude's sprite is a block of 24 by 21 pixels.
  const Outcome outcome = run_diff("main lda #[2|7] : sta $d027\n- jsr frame : jmp -", {});
  EXPECT_THAT(outcome.out, HasSubstr("the picture differs in frame 0: 504 pixels, within x "));
}

TEST_F(Verdict, AnAddedReadOfALatchIsSaidToHaveEmptiedIt) {
  const Outcome outcome = run_diff(R"(
main    lda #$80 : sta $07f9 : lda #100 : sta $d002 : sta $d003 : lda #3 : sta $d015
-       jsr frame
        [|jsr peek]
        lda $d01e : sta $d020
        jmp -
peek    lda $d01e : sta $fb
        rts)",
                                   {});
  EXPECT_THAT(outcome.out,
              HasSubstr("an extra read of $D01E got $03 and emptied the latch first, at peek"));
}

TEST_F(Verdict, GraphicsWithoutALabelDoNotTakeThatOfTheCodeBeforeThem) {
  const auto symbol_with = [&](std::string_view label) {
    const json result =
        diff(fmt::format("main lda #$c0 : sta $07f8\n- jsr frame : jmp -\n*= $2800\n{} !byte 1\n*= "
                         "$3000\n!byte [$ff|$7f]",
                         label));
    return result.at("first").at("b").value("symbol", "");
  };
  EXPECT_EQ(symbol_with("shapes"), "shapes+2048");
  EXPECT_EQ(symbol_with(""), "");
}

json diff_of_printers(char letter_a, char letter_b, std::string_view ending) {
  const ScratchFolder folder;
  const auto build = [&](const std::string& name, char letter) {
    const std::string source =
        fmt::format("move.l 4.w,a6\nmoveq #{},d0\njsr -516(a6)\n{}\n", int{letter}, ending);
    return assemble_a500(folder.path(), name, source).string();
  };
  return json::parse(run_tool({"diff", build("a", letter_a), build("b", letter_b), "--frames", "3",
                               "--only", "outputs", "--json"})
                         .out);
}

TEST(PrintedText, IsPartOfAnExit) {
  const json result = diff_of_printers('Y', '{', "moveq #0,d0\nrts");
  EXPECT_EQ(result["verdict"], "diverged");
  EXPECT_EQ(result["outputs"]["first"]["kind"], "end");
  EXPECT_THAT(result["notes"], Contains("only b printed: {"));
}

TEST(PrintedText, OfAGameThatGoesOnIsOnlyNoted) {
  const json result = diff_of_printers('Y', 'N', "1: bra 1b");
  EXPECT_EQ(result["verdict"], "equivalent");
  EXPECT_THAT(result["notes"], Contains("only a printed: Y"));
}

TEST(PrintedText, IsShownWhereBothBuildsGiveUp) {
  EXPECT_THAT(diff_of_printers('N', 'N', "moveq #0,d0\nrts")["notes"],
              Contains("both last printed: N"));
}

}  // namespace
}  // namespace latchtrace::test
