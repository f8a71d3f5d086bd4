#include "diff/explain/leads.hpp"

#include <gmock/gmock.h>

#include "analysis/history.hpp"
#include "tests/causes/programs.hpp"

namespace latchtrace {
namespace {

// "store A B", "late A B" or "loaded A B", with each run's place, or "-" for none.
std::string first_lead(const Both<Trace>& runs) {
  constexpr std::uint64_t after_setting_up = 2;
  const auto difference = first_output_difference(runs.a, runs.b, after_setting_up);
  if (!difference) return "no difference";
  const std::vector<Lead> leads = leads_to(runs.a, runs.b, *difference, {});
  if (leads.empty()) return "no lead";
  const Lead& lead = leads.front();
  std::string text = lead.late ? "late" : lead.loaded.a || lead.loaded.b ? "loaded" : "store";
  for (const Side side : both_sides) {
    const std::optional<Point>& loaded = lead.loaded[side];
    text += " " + (lead.stores[side] ? History(runs[side]).point(lead.stores[side]).place()
                   : loaded ? fmt::format("{}:{}", loaded->place(), lead.extent[side].size())
                            : "-");
  }
  return text;
}

TEST(Leads, DataThatOnlyMovedShowsNoDifference) {
  EXPECT_EQ(first_lead(c64_pair("", "")), "no difference");
  EXPECT_EQ(first_lead(amiga_pair("", "")), "no difference");
}

TEST(Leads, AVicRegisterLeadsToItsStore) {
  EXPECT_EQ(first_lead(c64_pair(" lda #[2|3]\nput sta $d020", "")), "store put put");
  EXPECT_EQ(first_lead(c64_pair(" lda #[2|3]\nput sta $d027", "")), "store put put");
  EXPECT_EQ(first_lead(c64_pair(" lda #[90|91]\nput sta $d001", "")), "store put put");
  EXPECT_EQ(first_lead(c64_pair(" lda #1\nput [|sta $d01d]", "")), "store - put");
}

TEST(Leads, ARegisterThatCannotMatterToThePixelIsLeftOut) {
  const Both<Trace> runs =
      c64_pair(" lda #[2|3] : sta $d022 : sta $d028 : sta $d002\nput sta $d021", "");
  EXPECT_EQ(first_lead(runs), "store put put");
  EXPECT_EQ(leads_to(runs.a, runs.b, first_output_difference(runs.a, runs.b, 2).value(), {}).size(),
            1);
}

TEST(Leads, ASpritePointerIsBlamedOnlyIfItLeadsToAnotherThing) {
  EXPECT_EQ(first_lead(c64_pair(" lda #[ship|other]/64\npoint sta $07f8", "")),
            "store point point");
  EXPECT_EQ(first_lead(c64_pair(" lda #[$f0|$70]\nedit sta ship+6", "")), "store edit edit");
}

TEST(Leads, ACellLeadsToItsCodeItsColourOrItsCharacter) {
  EXPECT_EQ(first_lead(c64_pair(" lda #[0|1]\nput sta $0429", "")), "store put put");
  EXPECT_EQ(first_lead(c64_pair(" inc $0429 : lda #[4|5]\nput sta $d829", "")), "store put put");
  EXPECT_EQ(
      first_lead(c64_pair(" lda #2 : sta $0429", "", "glyph !byte 0, [1|3], 0, [1|3], 0, 0, 0, 0")),
      "loaded glyph+1:3 glyph+1:3");
}

TEST(Leads, AMulticolourBitmapLeadsToTheColourOfItsPair) {
  EXPECT_EQ(
      first_lead(c64_pair(" lda #$3b : sta $d011 : lda #$18 : sta $d016 : lda #$1c : sta $d018\n"
                          " lda #0 : tax : sta $d015\n- sta $2000,x : sta $2100,x : inx : bne -\n"
                          " lda #$55 : sta $2000+8*201 : lda #[$21|$31]\nput sta $0400+201",
                          "")),
      "store put put");
}

TEST(Leads, TheSameStoreAtAnotherTimeIsLate) {
  EXPECT_EQ(
      first_lead(c64_pair("", " inc count : lda count : cmp #[3|6] : bne main\nput sta $d020")),
      "store put -");
  EXPECT_EQ(first_lead(c64_pair(
                "", " inc count : lda count : cmp #[3|6] : bne main : lda #2\nput sta $d020")),
            "late put put");
}

TEST(Leads, ASoundLeadsToItsStore) {
  EXPECT_EQ(first_lead(c64_pair("", " inc count : lda count : ora #[0|64]\nnote sta $d401")),
            "store note note");
  const std::string play =
      "move.l #wave,0xa0(a5); move.w #64,0xa8(a5); move.w #200,0xa6(a5)\nlength: move.w "
      "#{},0xa4(a5)\n"
      "move.w #0x8001,0x96(a5)";
  const auto sound = [&](const std::string& words, const std::string& wave) {
    return first_lead(
        amiga_pair("", "bsr frame; " + fmt::format(fmt::runtime(play), words), "", wave));
  };
  EXPECT_EQ(sound("2", "wave: .byte 1,2,[3|9],4"), "loaded wave+2:1 wave+2:1");
  EXPECT_EQ(sound("[2|1]", "wave: .byte 1,2,3,4"), "store length length");
}

TEST(Leads, ACopperInstructionAsLoadedIsNamed) {
  EXPECT_EQ(first_lead(amiga_pair("", "", "stop: .word 0x8001,0xfffe\ntint: .word 0x180,[1|2]")),
            "loaded tint:4 tint:4");
  EXPECT_EQ(
      first_lead(amiga_pair("", "", "stop: .word [0x8001|0x9001],0xfffe\ntint: .word 0x180,1")),
      "loaded stop:4 stop:4");
  EXPECT_EQ(first_lead(amiga_pair("", "", "stop: .word 0x8001,0xfffe\n[|tint: .word 0x180,1]")),
            "loaded - tint:4");
}

TEST(Leads, AStoreIntoTheCopperListIsFound) {
  EXPECT_EQ(first_lead(amiga_pair("", "put: move.b #[0x80|0x90],stop",
                                  "stop: .word 0x7001,0xfffe,0x180,1")),
            "store put put");
}

TEST(Leads, AnAmigaPointerIsBlamedOnlyIfItLeadsToAnotherThing) {
  EXPECT_EQ(first_lead(amiga_pair("move.l #[ship|none],d4", "")), "store aim aim");
  EXPECT_EQ(first_lead(amiga_pair("put: move.b #[0x60|0x70],ship+1", "")), "store put put");
}

TEST(Leads, AScrolledOrHiresBitplaneLeadsToTheRightByte) {
  const std::string plot =
      "move.b #1,plane+402\nput: move.b #[1|0x81],plane+403; move.b #1,plane+404\n";
  EXPECT_EQ(first_lead(amiga_pair(plot + "move.w #0x77,0x102(a5)", "")), "store put put");
  EXPECT_EQ(first_lead(amiga_pair(plot + "move.w #0x9200,0x100(a5); move.l #0x003c00d4,0x92(a5)\n"
                                         "move.w #0x2c81,0x8e(a5); move.w #0x80c1,0x90(a5)",
                                  "")),
            "store put put");
}

// Copies `bob` to `buffer`, shifted by 4, and that to the plane.
const std::string two_blits = R"(
        move.l #0x49f00000,0x40(a5); move.l #0,0x64(a5); move.l #bob,0x50(a5); move.l #buffer,0x54(a5)
        move.w #2*64+2,0x58(a5); bsr idle
        move.l #0x09f00000,0x40(a5); move.w #36,0x66(a5); move.l #buffer,0x50(a5)
place:  move.l #plane+{},0x54(a5)
start:  {}; bsr idle)";

std::string lead_of_blits(const std::string& place, const std::string& start,
                          const std::string& bob) {
  return first_lead(amiga_pair("", fmt::format(fmt::runtime(two_blits), place, start), "",
                               "bob: .word 0xff00,0," + bob + ",0\nbuffer: .space 8"));
}

TEST(Leads, DataIsFollowedThroughBlitsInARow) {
  EXPECT_EQ(lead_of_blits("400", "move.w #2*64+2,0x58(a5)", "[0xff01|0xff03]"),
            "loaded bob+5:1 bob+5:1");
}

TEST(Leads, ABlitsOwnDifferenceLeadsToTheStoreThatSetIt) {
  EXPECT_EQ(lead_of_blits("[400|800]", "move.w #2*64+2,0x58(a5)", "0xff00"), "store place place");
  EXPECT_EQ(lead_of_blits("400", "move.w #[2|1]*64+2,0x58(a5)", "0xff00"), "store start start");
  EXPECT_EQ(lead_of_blits("400", "[move.w #2*64+2,0x58(a5)|nop]", "0xff00"), "store start -");
}

TEST(Leads, APlaceOutsideTheRunsGivesNone) {
  const Both<Trace> runs = c64_pair("", "");
  EXPECT_TRUE(leads_to(runs.a, runs.b, {Output::Picture, {99, 99}, PixelDifference{}}, {}).empty());
  EXPECT_TRUE(
      leads_to(runs.a, runs.b, {Output::Picture, {3, 3}, PixelDifference{.x = 9999}}, {}).empty());
}

}  // namespace
}  // namespace latchtrace
