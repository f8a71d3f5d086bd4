#include "tests/a500/rig.hpp"

namespace latchtrace::a500 {
namespace {

using testing::ElementsAre;
using testing::Field;

// CLXDAT
constexpr std::uint16_t playfields_meet = 0x0001;
constexpr std::uint16_t odd_meets_sprite0 = 0x0002;
constexpr std::uint16_t even_meets_sprite0 = 0x0020;
constexpr std::uint16_t sprite0_meets_sprite2 = 0x0200;
// CLXCON
constexpr std::uint16_t plane1_set = 0x0041;
constexpr std::uint16_t plane1_clear = 0x0040;
constexpr std::uint16_t plane2_set = 0x0082;

std::uint16_t collisions(Rig& rig) {
  rig.run_to(Rig::top + 5);
  return rig.get(reg::CLXDAT) & 0x7fff;
}

std::uint32_t colour_at(Rig& rig, int line, int x) {
  const Picture& picture = rig.amiga->picture();
  return picture.pixels[(line - picture.first_line) * picture.width +
                        (x - picture.first_x) * picture.pixels_per_x];
}

// As on the A500 that ran vAmigaTS's sprcollbrd tests.
TEST(A500Collisions, TheBorderGivesNoPlayfieldHit) {
  constexpr int window_end = 0x1c0;
  for (const int x : {Rig::left - 1, Rig::left, window_end - 1, window_end}) {
    Rig rig;
    rig.set(reg::CLXCON, plane1_clear);
    rig.show_planes({0});
    rig.show_dot(0, x);
    EXPECT_EQ((collisions(rig) & odd_meets_sprite0) != 0, x >= Rig::left && x < window_end) << x;
  }
}

// The values are vAmiga's.
TEST(A500Collisions, OnlyInDualPlayfieldDoTheOddPlanesHitWithoutTheEven) {
  for (const bool dual : {false, true}) {
    Rig rig;
    rig.set(reg::CLXCON, plane2_set);
    rig.show_planes({0, 0}, dual ? bplcon0::DualPlayfield : 0);
    rig.show_dot(0, 200);
    EXPECT_EQ(collisions(rig), dual ? odd_meets_sprite0 : 0);
  }
}

TEST(A500Collisions, PrioritiesAndAttachmentChangeNothing) {
  for (const std::uint16_t priorities : {0x00, 0x24, 0x40, 0x64}) {
    Rig rig;
    rig.set(reg::CLXCON, plane1_set | plane2_set);
    rig.set(reg::BPLCON2, priorities);
    rig.show_planes({0xffff, 0}, bplcon0::DualPlayfield);
    rig.show_dot(0, 200);
    rig.show_dot(1, 300, true);
    EXPECT_EQ(collisions(rig), odd_meets_sprite0) << priorities;
  }
}

TEST(A500Collisions, AReadInMidLineSeesOnlyWhatTheBeamHasPassed) {
  Rig rig;
  rig.show_planes({0});
  rig.show_dot(0, 300);
  rig.show_dot(2, 300);
  rig.run_to(Rig::top, 140);
  EXPECT_EQ(rig.get(reg::CLXDAT) & sprite0_meets_sprite2, 0);
  rig.run_to(Rig::top, 160);
  EXPECT_NE(rig.get(reg::CLXDAT) & sprite0_meets_sprite2, 0);
}

TEST(A500Collisions, ClxconWrittenInMidLineRulesTheRestOfIt) {
  Rig rig;
  rig.set(reg::CLXCON, plane1_clear);
  rig.show_planes({0xffff});
  rig.show_dot(0, 200);
  rig.show_dot(2, 400);
  rig.run_copper({(Rig::top << 8U) | 0x91, 0xfffe, reg::CLXCON, plane1_set});
  rig.run_to(Rig::top + 1);
  constexpr std::uint16_t both_meet_sprite2 = 0x0044;
  EXPECT_EQ(rig.get(reg::CLXDAT),
            0x8000 | playfields_meet | even_meets_sprite0 | both_meet_sprite2);
}

TEST(A500Collisions, AHitIsLoggedOnceAndSoIsOneThatClxconLeavesOut) {
  Rig rig;
  rig.set(reg::CLXCON, plane1_set | plane2_set);
  rig.show_planes({0, 0});
  for (const int sprite : {0, 2}) rig.show_dot(sprite, 300);
  for (const int sprite : {4, 7}) rig.show_dot(sprite, 333);
  const Frame& frame = rig.finish_frame();
  ASSERT_EQ(frame.latch_sets.size(), 2);
  const auto facts = [](const LatchSet& set) {
    return std::array{set.address - custom_base, set.bits, set.objects, set.line, set.x};
  };
  EXPECT_THAT(facts(frame.latch_sets[0]), ElementsAre(reg::CLXDAT, 0x0200, 0x05, Rig::top, 300));
  EXPECT_THAT(facts(frame.latch_sets[1]), ElementsAre(reg::CLXCON, 0x4000, 0x90, Rig::top, 333));
  EXPECT_EQ(rig.beam_at(frame.latch_sets[0].offset), (Beam{Rig::top, 150}));
}

TEST(A500Video, MemoryWrittenInMidLineShowsOnlyWhereItHasYetToBeFetched) {
  Rig rig;
  rig.amiga->start_drawing();
  rig.set(reg::COLOR00 + 2, 0xfff);
  rig.show_planes({0});
  rig.run_to(Rig::top, 0x80);
  rig.point(reg::BLTDPTL - 2, Rig::plane_address(0));
  rig.set(reg::BLTCON0, 0x01ff);
  rig.set(reg::DMACON, set_bits | dmacon::Blitter);
  rig.set(reg::BLTSIZE, 64 + 20);
  rig.finish_frame();
  EXPECT_EQ(colour_at(rig, Rig::top, Rig::left), 0);
  EXPECT_EQ(colour_at(rig, Rig::top, Rig::left + 319), 0xffffff);
}

TEST(A500Video, SixPlanesHalveTheColourOrModifyIt) {
  for (const bool modifies : {false, true}) {
    Rig rig;
    rig.amiga->start_drawing();
    rig.set(reg::COLOR00, 0x246);
    rig.set(reg::COLOR00 + 2, 0xe82);
    rig.show_planes({0xffff, 0, 0, 0, 0, 0xffff}, modifies ? bplcon0::HoldAndModify : 0);
    rig.finish_frame();
    EXPECT_EQ(colour_at(rig, Rig::top, Rig::left - 1), 0x224466);
    EXPECT_EQ(colour_at(rig, Rig::top, Rig::left), modifies ? 0x114466 : 0x774411);
  }
}

// As in vAmiga. The Scorpion engine parks its sprites so, and turns their DMA on late.
TEST(A500Video, ASpriteThatBeginsInTheVerticalBlankIsNotFetchedAfterIt) {
  for (const int first_line : {0, 30}) {
    Rig rig;
    rig.store(Rig::plane_address(1), Words(200, 0xffff));
    rig.show_planes({0});
    rig.point(reg::SPR0PTH, Rig::plane_address(1));
    rig.set(reg::SPR0POS, (first_line << 8U) | 100);
    rig.set(reg::SPR0POS + 2, 0x8000);
    rig.show_dot(2, 200);
    rig.set(reg::SPR0POS + 16, 0xf000 | 100);
    rig.run_to(40);
    rig.set(reg::DMACON, set_bits | dmacon::Sprites);
    EXPECT_EQ((collisions(rig) & sprite0_meets_sprite2) != 0, first_line != 0) << first_line;
  }
}

TEST(A500Video, APlaneIsLoggedAsOneBlockOfRows) {
  Rig rig;
  rig.set(reg::BPL1MOD, 24);
  rig.show_planes({0});
  const Frame& frame = rig.finish_frame();
  ASSERT_EQ(frame.displayed.size(), 1);
  EXPECT_EQ(frame.displayed[0], (Displayed{frame.displayed[0].offset, Layer::Bitplane, 0,
                                           Rig::plane_address(0), 40, 0xf0 - Rig::top, 64}));
  EXPECT_EQ(rig.beam_at(frame.displayed[0].offset), (Beam{Rig::top, 0x3f}));
}

// Six planes leave the Copper only the first and fifth slots of every eight.
TEST(A500Copper, AMoveLandsTwoClocksAfterItsWaitUnlessBitplanesTakeItsSlots) {
  for (const auto& [planes, column] : {std::pair{0U, 0x62U}, {4, 0x62}, {6, 0x68}}) {
    Rig rig;
    rig.show_planes(Words(planes));
    rig.run_copper({(Rig::top << 8U) | 0x61, 0xfffe, reg::COLOR00, 0x123});
    const Frame& frame = rig.finish_frame();
    ASSERT_EQ(frame.copper_writes.size(), 1);
    EXPECT_EQ(rig.beam_at(frame.copper_writes[0].offset), (Beam{Rig::top, column})) << planes;
    EXPECT_EQ(frame.copper_writes[0].source, Rig::list_address + 4);
  }
}

TEST(A500Copper, StopsAtTheBlittersRegistersUnlessCopconAllowsThem) {
  for (const std::uint16_t copcon : {0, 2}) {
    Rig rig;
    rig.set(reg::COPCON, copcon);
    rig.run_copper({reg::BLTCON0, 0, reg::COLOR00, 0});
    EXPECT_EQ(rig.finish_frame().copper_writes.size(), copcon);
  }
}

TEST(A500Copper, SkipsOneMoveOnceTheBeamHasPassed) {
  Rig rig;
  rig.run_copper({0x4001, 0xffff, reg::COLOR00, 1, 0x4001, 0xfffe, 0x4001, 0xffff,  //
                  reg::COLOR00, 2, reg::COLOR00, 3});
  EXPECT_THAT(rig.finish_frame().copper_writes,
              ElementsAre(Field(&CopperWrite::value, 1), Field(&CopperWrite::value, 3)));
}

TEST(A500Beam, InterlaceAlternatesLongAndShortFrames) {
  Rig pal;
  pal.set(reg::BPLCON0, bplcon0::Interlace);
  for (const unsigned lines : {313, 312, 313}) {
    EXPECT_EQ(pal.finish_frame().timing.length, 2 * 227 * lines);
  }
  Rig ntsc("a500-ntsc");
  ntsc.set(reg::BPLCON0, bplcon0::Interlace);
  Cycle clocks = 0;
  for (int frame = 0; frame < 4; ++frame) clocks += ntsc.finish_frame().timing.length;
  EXPECT_EQ(clocks, 2 * 525 * (227 + 228));
}

TEST(A500Beam, MovingItAlongALineIsRefused) {
  Rig rig;
  EXPECT_THROW(rig.set(reg::VHPOSW, 0x0080), Error);
}

}  // namespace
}  // namespace latchtrace::a500
