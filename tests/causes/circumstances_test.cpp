#include "diff/explain/circumstances.hpp"

#include <gmock/gmock.h>

#include "diff/explain/causes.hpp"
#include "diff/explain/hangs.hpp"
#include "tests/causes/programs.hpp"

namespace latchtrace {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

// The first execution of a label from a frame on.
Point point_of_label(const Trace& trace, const std::string& label, std::uint64_t from) {
  History history(trace);
  for (std::uint64_t number = from;; ++number) {
    const Frame& frame = history.frame(number);
    if (const auto step = find_step(frame, parse_event(label, trace.header())))
      return history.point({number, *step});
  }
}

std::vector<std::string> phrases(const std::vector<Cause>& causes) {
  std::vector<std::string> lines;
  lines.reserve(causes.size());
  for (const Cause& cause : causes) {
    lines.push_back(fmt::format("{}: {}{}", cause.side == Side::A ? 'a' : 'b', cause.what,
                                cause.at ? " @ " + cause.at->place() : ""));
  }
  return lines;
}

Finding finding_at(const Both<Trace>& runs, const std::string& label, Finding::Kind kind,
                   std::uint64_t frame = 2) {
  Finding finding{kind, point_of_label(runs.a, label, frame), point_of_label(runs.b, label, frame)};
  if (kind == Finding::Kind::LatchRead) finding.latch = runs.a.machine().latch_at(0xdff002);
  return finding;
}

std::vector<std::string> said_of(const Both<Trace>& runs, const std::string& label,
                                 Finding::Kind kind = Finding::Kind::Write,
                                 std::uint64_t frame = 2) {
  Both<History> histories{History(runs.a), History(runs.b)};
  return phrases(circumstances_of(histories, finding_at(runs, label, kind, frame)));
}

const std::string long_blit =
    "move.l #0x01000000,0x40(a5); move.w #0,0x66(a5); move.l #plane,0x54(a5); move.w "
    "#50*64+20,0x58(a5)\n";

TEST(Circumstances, AStoreToABusyBlitterIsNamedThereAndAtTheReadThatItMisleads) {
  const Both<Trace> runs = amiga_pair(
      "", long_blit + "[bsr idle|nop]\nearly: move.w #2,0x66(a5); bsr idle\ncheck: btst #5,2(a5)");
  const auto spoils =
      ElementsAre("b: BLTDMOD is written while the Blitter is busy, which spoils the blit @ early");
  EXPECT_THAT(said_of(runs, "early"), spoils);
  EXPECT_THAT(said_of(runs, "check", Finding::Kind::LatchRead), spoils);
}

TEST(Circumstances, AnEarlyReadOfBzeroIsNamedUnlessBothRunsMakeIt) {
  const auto said = [](const std::string& wait) {
    return said_of(amiga_pair("", long_blit + wait + "\ncheck: btst #5,2(a5); bsr idle"), "check",
                   Finding::Kind::LatchRead);
  };
  EXPECT_THAT(said("[bsr idle|nop]"),
              ElementsAre("b: BZERO is read while the Blitter is still busy @ check"));
  EXPECT_THAT(said("nop"), IsEmpty());
}

TEST(Circumstances, APointerOutsideChipRamIsNamed) {
  EXPECT_THAT(said_of(amiga_pair("put: move.l #[0x7f000|0x80000],0x84(a5)", ""), "put",
                      Finding::Kind::Write, 0),
              ElementsAre(HasSubstr("b: COP2LCH is $0008, which points outside chip RAM")));
}

const std::string raster_handler =
    " lda #<irq : sta $fffe : lda #>irq : sta $ffff : lda #100 : sta $d012\n"
    " lda #1 : sta $d01a : sta $d019 : cli\n";

TEST(Circumstances, TheDecimalFlagIsTracedToTheCodeThatAHandlerInterrupted) {
  const Both<Trace> runs = c64_pair(raster_handler, "bcd sed : jsr frame : cld",
                                    "irq pha : [cld|nop] : lda count\nsum adc #7 : sta count\n"
                                    "put sta $d000 : lda #1 : sta $d019 : pla : rti");
  EXPECT_THAT(said_of(runs, "put", Finding::Kind::Write, 3),
              ElementsAre(AllOf(HasSubstr("b: the decimal flag is set in `adc #$07`"),
                                HasSubstr("handler"), EndsWith("@ sum")),
                          EndsWith("@ bcd")));
}

TEST(Circumstances, APageIsNamedOnlyWhereTheTimeDiffers) {
  const Both<Trace> runs =
      c64_pair("", " jsr bars",
               " * = [$3180|$31fd]\nbars ldx #3\nturn dex\nback bne turn\nput stx $d020 : rts");
  EXPECT_THAT(
      said_of(runs, "put", Finding::Kind::Timing),
      ElementsAre("b: the branch `bne turn` crosses a page, which takes a cycle more @ back"));
  EXPECT_THAT(said_of(runs, "put", Finding::Kind::Comparison), IsEmpty());
  EXPECT_THAT(
      said_of(c64_pair("", " ldx #2\nload lda [$30f0|$30ff],x"), "load", Finding::Kind::Timing),
      ElementsAre(HasSubstr("b: the operand of `lda")));
}

TEST(Circumstances, TheyComeBeforeTheCausesThatAFindingHasWhichAreKept) {
  const Both<Trace> runs = c64_pair("", " [cld|sed] : clc : lda #9 : adc #1\nput sta count : cld");
  Finding finding = finding_at(runs, "put", Finding::Kind::Write);
  finding.causes = {{Side::B, "known"}};
  explain(runs.a, runs.b, {}, std::array{&finding});
  ASSERT_GE(finding.causes.size(), 3);
  EXPECT_THAT(finding.causes[0].what, HasSubstr("decimal"));
  EXPECT_EQ(finding.causes[2].what, "known");
}

std::vector<std::string> reasons_at(const Trace& trace, const std::string& label) {
  return phrases(reason_for_hang(trace, Side::B, point_of_label(trace, label, 3).moment()));
}

// The handler lasts 16 lines from line 100.
TEST(Hangs, ALineThatPassesInAHandlerIsNamedWithIt) {
  const Both<Trace> runs = c64_pair(raster_handler, " lda #105\nwait cmp $d012 : bne wait",
                                    "irq ldx #200\n- dex : bne - : asl $d019 : rti");
  EXPECT_THAT(
      reasons_at(runs.b, "wait"),
      ElementsAre(
          "b: the loop waits for line 105, which always passes inside the interrupt handler irq"));
}

TEST(Hangs, ALineMayNotExist) {
  EXPECT_THAT(
      reasons_at(amiga_pair("", "move.w #320,d2; bsr line").b, "line"),
      ElementsAre(HasSubstr("line 320, which does not exist on the a500: its last is 312")));
  EXPECT_THAT(
      reasons_at(c64_pair("", "wait lda $d012 : cmp #60 : bne wait : bit $d011 : bpl wait").b,
                 "wait"),
      ElementsAre(HasSubstr("line 316, which does not exist")));
}

TEST(Hangs, AFlagWaitsForAnInterruptThatIsMaskedOrNeverRequested) {
  const std::string wait = "wait lda count : beq wait";
  EXPECT_THAT(
      reasons_at(c64_pair("", wait).b, "wait"),
      ElementsAre("b: the loop waits for count, which is never written", HasSubstr("masked")));
  EXPECT_THAT(reasons_at(c64_pair(" cli\nzero stx count", wait).b, "wait"),
              ElementsAre(EndsWith("after this store @ zero"), "b: no interrupt is requested"));
}

TEST(Hangs, OnlyALoopThatChangesNothingIsSaidToHaveNoEnd) {
  EXPECT_THAT(reasons_at(c64_pair("", "wait jmp wait").b, "wait"),
              ElementsAre(HasSubstr("reads nothing"), HasSubstr("masked")));
  EXPECT_THAT(reasons_at(c64_pair("", "wait dex : bne wait : dey : bne wait").b, "wait"),
              IsEmpty());
}

TEST(Hangs, ABlitterWithoutDmaIsNamedWithTheStoreThatTookIt) {
  EXPECT_THAT(
      reasons_at(amiga_pair("", "off: move.w #0x40,0x96(a5)\n" + long_blit + "bsr idle").b, "idle"),
      ElementsAre("b: the loop waits for the Blitter, which has no DMA since this store @ off"));
}

}  // namespace
}  // namespace latchtrace
