#include "schemas/notation.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Header amiga_program() {
  return {
      .machine = &machine_named("A500"),
      .program_name = "game.exe",
      .symbols = {{{.address = 0x1000, .size = 0x200, .hunk = 0}},
                  {{"start", 0x1000}, {"results", 0x1100}, {"FRAMES", 100}, {"player::x", 0x1180}},
                  {{0x1000, 4, "game.s", 19}}}};
}

TEST(Notation, AnAddressTakesEveryDocumentedForm) {
  const Header header = amiga_program();
  for (const char* text : {"$1104", "0x1104", "0X1104", "4356", "results+4", " Results + $4 ",
                           "hunk0+0x104", "player::x-124"}) {
    EXPECT_EQ(parse_address(text, header), 0x1104) << text;
  }
  EXPECT_EQ(parse_address("clxdat", header), 0xdff00e);
}

TEST(Notation, RangesIncludeBothEnds) {
  const Header header = amiga_program();
  EXPECT_EQ(parse_range("results:184", header), (AddressRange{0x1100, 0x1100 + 183}));
  EXPECT_EQ(parse_range("start..results", header), (AddressRange{0x1000, 0x1100}));
  EXPECT_EQ(parse_range("player::x", header), (AddressRange{0x1180, 0x1180}));
}

TEST(Notation, PositionsNameTheirKind) {
  const Header header = amiga_program();
  EXPECT_EQ(parse_position("Frame: 7", header), (Position{Position::Kind::Frame, 7}));
  EXPECT_EQ(parse_position("write:results", header), (Position{Position::Kind::Write, 0x1100}));
  EXPECT_EQ(parse_position("start", header), (Position{Position::Kind::Execute, 0x1000}));
}

TEST(Notation, AMistakeIsQuoted) {
  for (const char* text : {"nowhere", "$1000000", "results:0", "results..start", "hunk1+2",
                           "start-$2000", "$ffffff:2", ""}) {
    EXPECT_THAT([&] { parse_range(text, amiga_program()); },
                ThrowsMessage<Error>(HasSubstr(fmt::format("'{}'", text))));
  }
}

TEST(Symbols, AConstantDoesNotNameTheMemoryAfterIt) {
  const SymbolTable symbols = amiga_program().symbols;
  EXPECT_EQ(symbols.describe(0x1036), "start+54");
  EXPECT_EQ(symbols.describe(0x400), "");
  EXPECT_EQ(symbols.describe(0x1200), "");
  EXPECT_EQ(symbols.source_of(0x1002), "game.s:19");
  EXPECT_EQ(symbols.source_of(0x1004), "");
}

TEST(Machines, MirrorsReachTheSameRegister) {
  EXPECT_EQ(machine_named("c64").latch_at(0xd35e)->name, "D01E");
  EXPECT_EQ(machine_named("c64").chip_register_name(0xdd2d), "DD0D");
  EXPECT_EQ(machine_named("a500").latch_at(0xdff20f)->name, "CLXDAT");
  EXPECT_EQ(machine_named("a500").chip_register_name(0xdff15a), "SPR3CTL");
  EXPECT_EQ(machine_named("a500").chip_register_name(0xbfed01), "CIAAICR");
}

TEST(Machines, NtscAmigaLinesAlternateBetween227And228ColourClocks) {
  const Machine& ntsc = machine_named("a500-ntsc");
  const FrameTiming long_first{.length = 2 * (132 * 228 + 131 * 227), .first_line_long = true};
  EXPECT_EQ(ntsc.beam(long_first, 2 * 227), (Beam{0, 227}));
  EXPECT_EQ(ntsc.beam(long_first, 2 * (228 + 227)), (Beam{2, 0}));
  EXPECT_EQ(ntsc.beam(long_first, long_first.length + 2 * 227), (Beam{1, 0}));
}

TEST(BlitArea, ADescendingBlitCoversItsRowsAndNotTheModulo) {
  const Blit blit{.control = 0x01000002, .size = 3 * 64 + 2, .d = 0x1000, .modulos_cd = 36};
  EXPECT_EQ(blit_bounds(blit, BlitChannel::D), (AddressRange{0x1000 - 82, 0x1001}));
  EXPECT_TRUE(blit_touches(blit, BlitChannel::D, {0x1000 - 42, 0x1000 - 42}));
  EXPECT_FALSE(blit_touches(blit, BlitChannel::D, {0x1000 - 38, 0x1000 - 3}));
  EXPECT_FALSE(blit_bounds(blit, BlitChannel::A));
}

TEST(Text, LinesLoseTheirMarksAndEnds) {
  const std::string text = "\xef\xbb\xbfone\r\ntwo\rthree\n\nfive";
  const Bytes bytes(text.begin(), text.end());
  EXPECT_THAT(text_lines(bytes, "f"), ElementsAre("one", "two", "three", "", "five"));
}

TEST(Text, ControlsAndStrayBytesAreSpelledOut) {
  EXPECT_EQ(printable("caf\xc3\xa9 \x1b[2J \xe9 \xc2\x9b"),
            "caf\xc3\xa9 \\x1b[2J \\xe9 \\xc2\\x9b");
}

}  // namespace
}  // namespace latchtrace
