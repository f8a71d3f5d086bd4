// Expected values are from Christian Bauer's "The MOS 6567/6569 video controller (VIC-II) and its
// application in the Commodore 64", unless a test names x64sc.

#include <gmock/gmock.h>

#include "tests/c64/bench.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr unsigned left_edge = 24;
constexpr std::uint8_t top_edge = 50;

// Two sprites meet in line 11, where the CPU reads $D01E in column 30 and again in column 34.
// As in x64sc, the read sees what was drawn up to x = 135. It loses the next 12 pixels, as VICE's
// test spritevssprite does on hardware.
TEST(C64Collisions, AReadInMidLineSeesEarlierHitsAndLosesTheNextPixels) {
  for (unsigned x = 120; x < 160; ++x) {
    // The sprites' fetch at the end of line 10 halts the CPU for 7 of these 93 cycles.
    Bench bench("!fill 40, $ea\n bit 2 : lda $d01e : ldx $d01e : jmp *", {10, 0});
    bench.place_sprite(0, x, 10);
    bench.place_sprite(1, x, 10);
    const Frame& frame = bench.run_frame();
    const Step& read = frame.steps[41];
    ASSERT_EQ(read.offset + frame.accesses_of(read).back().offset(), 11 * 63 + 30);
    EXPECT_EQ(bench->cpu_registers().a, x <= 135 ? 3 : 0) << x;
    EXPECT_EQ(bench->cpu_registers().x, x >= 148 ? 3 : 0) << x;
  }
}

TEST(C64Collisions, FlagsRiseUnderAnyMaskAndInterruptOnlyUnderTheirOwn) {
  for (std::uint8_t mask = 0; mask < 16; mask += 2) {
    Bench bench("cli : jmp *\n *= $1100\n inc 2 : jmp *");
    bench->store(0xfffe, Bytes{0x00, 0x11});
    bench.fill(Bench::characters, 8, 0xff);
    bench.place_sprite(0, 100, 100);
    bench.place_sprite(1, 100, 100);
    bench->poke(0xd01a, mask);
    bench.run_frame();
    const bool interrupts = (mask & 6) != 0;
    EXPECT_EQ(bench->peek(0xd019) & 0x86, interrupts ? 0x86 : 0x06) << int{mask};
    EXPECT_EQ(bench->peek(2), interrupts ? 1 : 0) << int{mask};
  }
}

TEST(C64Collisions, SpritesMeetEachOtherInTheBlanking) {
  Bench bench;
  bench.place_sprite(2, 0x1d0, 5);
  bench.place_sprite(3, 0x1d0, 5);
  const Frame& frame = bench.run_frame();
  EXPECT_EQ(bench->peek(0xd01e), 0x0c);
  EXPECT_EQ(frame.latch_sets.at(0).x, 0x1d0);
}

TEST(C64Collisions, ALatchKeepsOldHitsUntilItIsRead) {
  Bench bench("\n- lda 2 : beq -\n lda $d01e : ldx $d01e : jmp *");
  bench.place_sprite(0, 100, 100);
  bench.place_sprite(7, 100, 100);
  bench.run_frame();
  bench.place_sprite(7, 200, 100);
  bench.run_frame();
  bench->poke(2, 1);
  bench.run_frame();
  EXPECT_EQ(bench->cpu_registers().a, 0x81);
  EXPECT_EQ(bench->cpu_registers().x, 0);
}

TEST(C64Collisions, OnlyAHitOnAnEmptyLatchRaisesItsFlagAndOnlyAWriteClearsThat) {
  Bench bench("\n- lda $d019 : jmp -");
  bench.place_sprite(0, 100, 100);
  bench.place_sprite(1, 100, 100);
  bench.run_frame();
  EXPECT_EQ(bench->peek(0xd019) & 4, 4);
  bench->poke(0xd019, 4);
  bench.place_sprite(2, 100, 100);
  bench.run_frame();
  EXPECT_EQ(bench->peek(0xd01e), 7);
  EXPECT_EQ(bench->peek(0xd019) & 4, 0);
}

TEST(C64Collisions, EachHitIsLoggedWithItsPixelAndObjects) {
  Bench bench;
  bench.fill(Bench::screen + 2 * 40 + 5, 1, 1);
  bench.fill(Bench::characters + 8 + 3, 1, 0x10);
  const std::uint32_t x = left_edge + 5 * 8 + 3;
  const std::uint32_t line = top_edge + 1 + 2 * 8 + 3;
  bench.place_sprite(1, x, line - 1);
  bench.place_sprite(4, x, line - 1);
  const std::uint32_t offset = line * 63 + 22;
  EXPECT_THAT(bench.run_frame().latch_sets,
              ElementsAre(LatchSet{offset, 0xd01e, 0x12, 0x12, line, x},
                          LatchSet{offset, 0xd01f, 0x12, 0x12 | LatchSet::playfield1, line, x}));
}

// Which of a cell's eight pixels, with the pairs 00 01 10 11, a sprite hits.
std::uint8_t foreground_of(std::uint8_t control1, std::uint8_t control2, std::uint8_t colour) {
  Bench bench;
  bench.fill(Bench::characters, 1, 0b00'01'10'11);
  bench->poke(0xd011, control1);
  bench->poke(0xd016, control2);
  bench->poke(0xd800, colour);
  for (unsigned sprite = 0; sprite < 8; ++sprite) {
    bench.place_sprite(sprite, left_edge + 7 - sprite, top_edge);
  }
  bench.run_frame();
  return bench->peek(0xd01f);
}

TEST(C64Collisions, PairsOneZeroAndOneOneAreForegroundInEveryModeTheInvalidOnesToo) {
  for (const std::uint8_t control1 : {0x1b, 0x3b, 0x5b, 0x7b}) {
    const bool bitmap = (control1 & 0x20) != 0;
    EXPECT_EQ(foreground_of(control1, 0x08, 9), 0b00'01'10'11) << int{control1};
    EXPECT_EQ(foreground_of(control1, 0x18, 9), 0b00'00'11'11) << int{control1};
    EXPECT_EQ(foreground_of(control1, 0x18, 1), bitmap ? 0b00'00'11'11 : 0b00'01'10'11);
  }
}

TEST(C64Collisions, GraphicsCollideUnderTheSideBorderButNotUnderTheUpperOne) {
  Bench bench;
  bench.fill(Bench::characters, 8, 0xff);
  bench->poke(0xd011, 0x13);
  bench->poke(0xd016, 0x00);
  bench.place_sprite(0, left_edge, 100);
  bench.place_sprite(1, 100, top_edge + 3);
  bench.place_sprite(2, 100, top_edge + 4);
  bench.run_frame();
  EXPECT_EQ(bench->peek(0xd01f), 0b101);
}

TEST(C64Collisions, AnOpenLowerBorderShowsTheIdleByte) {
  Bench bench("lda #249\n- cmp $d012 : bne -\n lda #$13 : sta $d011 : jmp *");
  bench.fill(0x3fff, 1, 0x80);
  bench.place_sprite(0, left_edge + 8, 254);
  bench.place_sprite(1, left_edge + 9, 254);
  bench.run_frame();
  EXPECT_EQ(bench->peek(0xd01f), 0b01);
}

TEST(C64Collisions, OnlyThePalChipSkipsTheLastEightPositions) {
  for (const char* machine : {"c64", "c64-ntsc", "c64-ntsc-old"}) {
    Bench bench("jmp *", {}, machine);
    bench.place_sprite(0, 0x1f7, 100);
    bench.place_sprite(1, 0x1f7, 100);
    bench.place_sprite(2, 0x1f8, 100);
    bench.place_sprite(3, 0x1f8, 100);
    bench.run_frame();
    EXPECT_EQ(bench->peek(0xd01e), machine == std::string_view("c64") ? 0x03 : 0x0f) << machine;
  }
}

TEST(C64Collisions, AReadThatAMissingGlyphDecidesIsAnError) {
  const auto read_latch_over = [](std::uint8_t code) {
    Bench bench("\n- lda $d011 : bpl -\n lda $d01f : jmp *");
    bench.fill(Bench::screen, 1000, code);
    bench->poke(0xd018, 0x14);
    bench.place_sprite(3, 100, 100);
    bench.run_frame();
    return bench->cpu_registers().a;
  };
  EXPECT_EQ(read_latch_over(0x20), 0);
  EXPECT_EQ(read_latch_over(0xa0), 8);
  EXPECT_THAT([&] { read_latch_over(1); },
              ThrowsMessage<Error>(HasSubstr("sprite 3 meets a glyph")));
}

// `code` runs after a sprite has crossed the glyphs of one frame.
std::string error_after_glyphs(std::string_view code, std::uint8_t glyph = 1) {
  Bench bench(fmt::format("\n- lda $d011 : bpl -\n {}\n+ jmp *", code));
  bench.fill(Bench::screen, 1000, glyph);
  bench->poke(0xd018, 0x14);
  bench.place_sprite(3, 100, 100);
  try {
    bench.run_frame();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(C64Collisions, AFlagThatAMissingGlyphDecidesIsAnErrorOnceItIsUsed) {
  for (const char* code :
       {"lda $d019 : and #2 : beq +", "lda #2 : bit $d019 : bne +", "lda $d019 : lsr : lsr : bcc +",
        "ldx $d019 : lda $0800,x", "lda $d019 : sta $d020", "lda $d019 : cmp #$f1 : beq +",
        "lda $d019 : sta $d019 : sta 9 : lda #0 : pha : lda 9 : pha : pla : and #6 : bne +",
        "lda #2 : sta $d01a"}) {
    EXPECT_THAT(error_after_glyphs(code), HasSubstr("--rom")) << code;
    EXPECT_EQ(error_after_glyphs(code, 0xa0), "") << code;
  }
  for (const char* code :
       {"lda $d019 : sta $d019 : bpl +", "inc $d019", "asl $d019 : bcc +", "lsr $d019 : bcc +",
        "lda $d019 : and #1 : beq +", "lda $d019 : lsr : bcs +", "lda $d019 : ora #2 : sta $d020",
        "lda $d019 : sta 9 : lda #1 : bit 9 : beq +", "dec $d019 : lda $d019 : and #2 : beq +"}) {
    EXPECT_EQ(error_after_glyphs(code), "") << code;
  }
}

}  // namespace
}  // namespace latchtrace::test
