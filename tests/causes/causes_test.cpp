#include <fmt/core.h>
#include <gmock/gmock.h>

#include "diff/diff.hpp"
#include "recorder/record.hpp"
#include "tests/causes/pairs.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

using testing::_;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = Finding::Kind;
using Causes = std::vector<std::string>;

// "side: what @ place" for each cause of the first finding of a kind.
Causes causes_of(const Trace& a, const Trace& b, Kind kind) {
  const DiffResult result = diff_traces(a, b, {.mode = DiffMode::Aligned});
  Causes causes;
  if (const Finding* finding = result.first(kind)) {
    for (const Cause& cause : finding->causes) {
      causes.push_back(fmt::format("{}: {}{}", cause.side == Side::A ? 'a' : 'b', cause.what,
                                   cause.at ? " @ " + cause.at->place() : ""));
    }
  }
  return causes;
}

// `loop` runs at line 251 of each frame. The second build's routines and data have moved.
Causes causes_on_c64(const std::string& setup, const std::string& loop, Kind kind,
                     std::uint64_t frames = 30, const std::string& input_b = "") {
  const std::string source = fmt::format(R"(
        * = $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$1b : sta $d011 : lda #$80 : sta $07f8 : sta $07f9
        lda #100 : sta $d001 : sta $d003 : lda #3 : sta $d015
{}
main    jsr frame
{}
        jmp main
        !fill [1|38]
frame   lda #250 : jsr line : lda #251
line    cmp $d012 : bne line : rts
hits    !byte 0
speed   !byte 2
place   !byte 0
copy    !byte 0
table   !byte 1, 2, [3|9], 4
        * = $2000
        !for row, 1, 21 {{ !byte $ff, 0, 0 }}
)",
                                         setup, loop);
  const ScratchFolder folder;
  const auto run = [&](Side side, const std::string& input) {
    const auto script = folder.path() / "input";
    test::write_file(script, "0 joy2 none\n" + input);
    return record_on_the_spot(test::assemble_c64(folder.path(), "game", build_of(source, side)),
                              {.frames = frames, .input = script});
  };
  return causes_of(run(Side::A, ""), run(Side::B, input_b), kind);
}

const std::string in_operand = "b: so an operand differs";
const std::string count_hits = " : bcc + : inc hits\n+";

TEST(Causes, AChangedConstantIsADifferenceInTheCode) {
  EXPECT_THAT(
      causes_on_c64("", " inc place : lda place\ntest cmp #[9|8]" + count_hits, Kind::Comparison),
      ElementsAre(
          "b: the code differs, with `cmp #$08` where the other run has `cmp #$09` @ test"));
}

TEST(Causes, AChangedBranchIsADifferenceInTheCode) {
  EXPECT_THAT(
      causes_on_c64("", " inc place : lda place : cmp #9\ngo [|beq + : ]bcc + : inc hits\n+",
                    Kind::Comparison),
      ElementsAre(testing::MatchesRegex("b: the code differs, .*`beq.*`bcc.* @ go")));
}

TEST(Causes, AWrongVariableIsNamed) {
  EXPECT_THAT(
      causes_on_c64("",
                    " inc place : inc copy : dec copy\nload lda [place|copy] : cmp #5" + count_hits,
                    Kind::Comparison),
      ElementsAre(testing::MatchesRegex("b: the code differs, .*copy.* other run .*place.* @ load"),
                  in_operand));
}

TEST(Causes, AnOperandIsFollowedThroughStoresToTheProgramsData) {
  EXPECT_THAT(causes_on_c64(" ldx #2 : lda table,x\nfirst sta place",
                            " ldy place : iny\nsecond sty copy : lda copy : cmp #7" + count_hits,
                            Kind::Comparison),
              ElementsAre("b: table+2 is 9, not 3, in the program as loaded",
                          "b: place is 9, not 3, as stored @ first",
                          "b: copy is $0a, not 4, as stored @ second", in_operand));
}

TEST(Causes, ASumThatDriftsIsFollowedBackAcrossChunks) {
  const std::string every_other_frame = " inc copy : lda copy : lsr : bcc main\n";
  EXPECT_THAT(
      causes_on_c64("start lda #[0|1] : sta place",
                    every_other_frame + "step inc place : lda place : cmp #150" + count_hits,
                    Kind::Comparison, 310),
      ElementsAre(HasSubstr("the code differs, with `lda #$01`"),
                  HasSubstr("place has differed since"),
                  "b: place is $96, not $95, as stored @ step", in_operand));
}

TEST(Causes, AChainPassesThroughARegisterThatReadsBack) {
  EXPECT_THAT(
      causes_on_c64("set lda #[50|51]\nput sta $d000", " lda $d000 : cmp #51" + count_hits,
                    Kind::Comparison),
      ElementsAre(HasSubstr("@ set"), "b: $D000 is $33, not $32, as stored @ put", in_operand));
}

TEST(Causes, AChainEndsAtAnInput) {
  EXPECT_THAT(causes_on_c64("", "stick lda $dc00\nkeep sta copy : lda copy : lsr" + count_hits,
                            Kind::Comparison, 30, "10 joy2 up\n"),
              ElementsAre(testing::MatchesRegex("b: the input differs: .DC00 reads .* @ stick"),
                          HasSubstr("@ keep"), in_operand));
}

TEST(Causes, ASpritePositionIsTracedToItsRegisterWrite) {
  // Eight pixels wide, sprite 0 first reaches x 95 from x 88.
  const Causes causes = causes_on_c64(" lda #80 : sta $d000\nset lda #[95|96]\nput sta $d002",
                                      " inc $d000 : lda $d01e : sta copy", Kind::LatchRead);
  EXPECT_THAT(causes, ElementsAre("b: sprite 1's x differs: $D002 is $60, not $5f @ put",
                                  HasSubstr("a: sprites 0 and 1 meet at line 101, x 95"),
                                  HasSubstr("@ set")));
}

TEST(Causes, AReadAheadOfTheBeamIsNamed) {
  EXPECT_THAT(causes_on_c64(" lda #90 : sta $d000 : sta $d002",
                            " bit $d01e : lda #[130|90] : jsr line : lda $d01e : sta copy",
                            Kind::LatchRead),
              Contains(HasSubstr("cycles before the beam draws that collision")));
}

TEST(Causes, AnExtraAcknowledgementIsNamed) {
  EXPECT_THAT(
      causes_on_c64(" lda #90 : sta $d000 : sta $d002",
                    " lda #4\nack [|sta $d019]\n and $d019 : sta copy : sta $d019 : bit $d01e",
                    Kind::LatchRead),
      Contains("b: an extra write to $D019 acknowledged the collision first @ ack"));
}

// Sprite 0 stands over the bitplane's one set byte, from x 8 and line 10 of the picture on. `loop`
// runs at line 200 of each frame, with the chips at a5.
Causes causes_on_amiga(const std::string& setup, const std::string& loop, Kind kind) {
  const std::string source = fmt::format(R"(
        lea 0xdff000,a5; move.w #0x7fff,0x9a(a5); move.w #0x7fff,0x96(a5)
        move.w #0x1200,0x100(a5); move.l #0x2c812cc1,0x8e(a5); move.l #0x003800d0,0x92(a5)
        move.w #0x41,0x98(a5); move.b #0x0f,plane+401
{}
        bsr frame; move.w #305,d2; bsr line; move.w #0x8320,0x96(a5)
main:   bsr frame
{}
        bra main
        .space [2|70]
frame:  moveq #5,d2; bsr line
        lea 0x120(a5),a0; moveq #7,d0
1:      move.l #none,(a0)+; dbra d0,1b
        move.l #plane,0xe0(a5); move.l #player,0x120(a5); move.w #200,d2
line:   move.l 4(a5),d1; lsr.l #8,d1; and.w #511,d1; cmp.w d2,d1; bne line
        rts
copy:   .word 0
index:  .word [0|8]
table:  .byte 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16
none:   .long 0,0
player: .word 0x3644,0x3800; .fill 2,4,0xff000000; .long 0
plane:  .space 10240
)",
                                         setup, loop);
  const ScratchFolder folder;
  const auto run = [&](Side side) {
    return record_on_the_spot(test::assemble_a500(folder.path(), "game", build_of(source, side)),
                              {.frames = 6});
  };
  return causes_of(run(Side::A), run(Side::B), kind);
}

TEST(Causes, ChangedBitplaneDataIsTracedToItsStore) {
  EXPECT_THAT(
      causes_on_amiga("draw: move.b #[0x0f|0],plane+401", "move.w 14(a5),copy", Kind::LatchRead),
      ElementsAre("b: bitplane 1 has the pixels 00000000 there, not 00001111",
                  HasSubstr("a: sprite 0 and playfield 1 meet at line 54"),
                  HasSubstr("the code differs"), "b: plane+401 is 0, not $0f, as stored @ draw"));
}

TEST(Causes, AnAmigaSpritesPlaceIsInItsControlWords) {
  EXPECT_THAT(
      causes_on_amiga("move.b #[0x44|0x60],player+1", "move.w 14(a5),copy", Kind::LatchRead),
      Contains(HasSubstr("its control words are $36603800, not $36443800")));
}

TEST(Causes, APointerIsFollowedToTheIndexThatMadeIt) {
  EXPECT_THAT(causes_on_amiga("", "lea table,a0; add.w index,a0; move.b (a0)+,copy", Kind::Write),
              ElementsAre("b: index is 8, not 0, in the program as loaded @ index+1"));
}

Causes causes_in_case(const std::string& a, const std::string& b, const std::string& until) {
  const auto run = [&](const std::string& name) {
    return record_on_the_spot(test::shared_path("cases/" + name), {.until = until});
  };
  return causes_of(run(a), run(b), Kind::LatchRead);
}

// What each must convey is the `why` of its expected.json.
TEST(Causes, TheC64CasesAreExplained) {
  REQUIRE_SHARED("cases/c64");
  const auto against_base = [](const std::string& name) {
    return causes_in_case("c64/base.prg", "c64/" + name + ".prg", "write:$d7ff");
  };
  EXPECT_THAT(against_base("moved-pixel"),
              ElementsAre("b: sprite 1 lacks one pixel in its row 10, column 0",
                          HasSubstr("a: sprites 0 and 1 meet at line 111, x 150"),
                          HasSubstr("is $7f, not $ff, in the program as loaded")));
  EXPECT_THAT(
      against_base("stolen"),
      ElementsAre("b: an extra read of $D01E got $03 and emptied the latch first @ thief", _));
  EXPECT_THAT(against_base("pairs"),
              Contains(HasSubstr("multicolour pair 01, which is background")));
}

TEST(Causes, TheAmigaCasesAreExplained) {
  REQUIRE_SHARED("cases/a500");
  EXPECT_THAT(
      causes_in_case("a500/base.exe", "a500/clxcon.exe", "hold"),
      Contains(HasSubstr("b: sprite 3 is left out of collisions: CLXCON is $0041, not $2041")));
  EXPECT_THAT(causes_in_case("a500/base.exe", "a500/moved-mask.exe", "hold"),
              Contains("b: the Blitter's source A (stencil) lacks one bit in its row 1, column 5"));
}

}  // namespace
}  // namespace latchtrace
