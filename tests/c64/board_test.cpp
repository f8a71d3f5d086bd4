// Expected values are from the Programmer's Reference Guide and Christian Bauer's VIC-II article.

#include <gmock/gmock.h>

#include <numeric>

#include "models/c64/cartridge.hpp"
#include "tests/c64/bench.hpp"

namespace latchtrace::test {
namespace {

using c64::Bank;
using testing::_;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;

using Banks = std::array<Bank, 4>;

// At $8000, $A000, $D000 and $E000.
Banks banks_with(std::uint8_t port, c64::Cartridge::Lines lines) {
  auto cartridge = std::make_unique<c64::Cartridge>(c64::Cartridge::Kind::Normal, lines,
                                                    std::vector<c64::Cartridge::Bank>(1));
  const auto machine = c64::make_c64(machine_named("c64"), {}, std::move(cartridge));
  machine->poke(1, port);
  machine->poke(0, 7);
  return {machine->bank_at(0x8000), machine->bank_at(0xa000), machine->bank_at(0xd000),
          machine->bank_at(0xe000)};
}

TEST(C64Board, ThePortAndTheCartridgeSelectTheBanks) {
  using enum Bank;
  EXPECT_EQ(banks_with(7, {}), (Banks{Ram, Basic, Io, Kernal}));
  EXPECT_EQ(banks_with(6, {}), (Banks{Ram, Ram, Io, Kernal}));
  EXPECT_EQ(banks_with(5, {}), (Banks{Ram, Ram, Io, Ram}));
  EXPECT_EQ(banks_with(4, {}), (Banks{Ram, Ram, Ram, Ram}));
  EXPECT_EQ(banks_with(3, {}), (Banks{Ram, Basic, Characters, Kernal}));
  EXPECT_EQ(banks_with(1, {}), (Banks{Ram, Ram, Characters, Ram}));
  EXPECT_EQ(banks_with(7, {.exrom = true}), (Banks{Cartridge, Basic, Io, Kernal}));
  EXPECT_EQ(banks_with(7, {true, true}), (Banks{Cartridge, Cartridge, Io, Kernal}));
  EXPECT_EQ(banks_with(6, {true, true}), (Banks{Ram, Cartridge, Io, Kernal}));
  EXPECT_EQ(banks_with(1, {true, true}), (Banks{Ram, Ram, Ram, Ram}));
  EXPECT_EQ(banks_with(0, {.game = true}), (Banks{Cartridge, Open, Io, Cartridge}));
}

TEST(C64Board, AWriteUnderARomReachesRamAndAReadOfAnAbsentRomThrows) {
  Bench bench("lda #$37 : sta 1 : sta $a000,x : lda $e000");
  EXPECT_THROW(bench.run_frame(), c64::FirmwareNeeded);
  EXPECT_EQ(bench->memory()[0xa000], 0x37);
}

TEST(C64Board, ThePortsUnconnectedBitsFade) {
  Bench bench("lda #$f5 : sta 1 : lda #$ef : sta 0 : lda #$2f : sta 0 : jmp *");
  bench.run_frame();
  EXPECT_EQ(bench->peek(1), 0xf5);
  for (int frame = 0; frame < 50; ++frame) bench.run_frame();
  EXPECT_EQ(bench->peek(1), 0x35);
}

TEST(C64Board, AnOpenBusHoldsWhatTheVideoChipFetched) {
  Bench bench("lda $de00 : ldx $d800 : jmp *", {5, 20});
  bench.fill(0x3fff, 1, 0xa7);
  bench->poke(0xd800, 0x35);
  bench.run_frame();
  EXPECT_EQ(bench->cpu_registers().a, 0xa7);
  EXPECT_EQ(bench->cpu_registers().x, 0xa5);
}

std::uint32_t stalls_in(const Frame& frame) {
  return std::accumulate(frame.steps.begin(), frame.steps.end(), 0U,
                         [](std::uint32_t sum, const Step& step) { return sum + step.stall; });
}

TEST(C64Board, BadLinesAndSpritesHaltACpuThatOnlyReads) {
  for (const char* machine : {"c64", "c64-ntsc", "c64-ntsc-old"}) {
    Bench bench("jmp *", {}, machine);
    EXPECT_EQ(stalls_in(bench.run_frame()), 25 * 43) << machine;
    bench->poke(0xd011, 0x0b);
    bench.place_sprite(3, 0, 100);
    bench.place_sprite(4, 0, 100);
    EXPECT_EQ(stalls_in(bench.run_frame()), 21 * (3 + 2 * 2)) << machine;
  }
}

TEST(C64Board, EachStolenCycleIsReported) {
  Bench bench;
  bench.fill(Bench::screen + 41, 1, 7);
  bench.place_sprite(0, 0, 100);
  std::vector<DmaAccess> accesses;
  bench->report_dma(&accesses);
  const Cycle origin = bench.run_frame().timing.origin;
  EXPECT_EQ(accesses.size(), 1000 + 21 * 2);
  EXPECT_THAT(accesses,
              Contains(FieldsAre(origin + 59 * 63 + 15, "bad line", Bench::screen + 41, 7, false)));
  EXPECT_THAT(accesses, Contains(FieldsAre(origin + 100 * 63 + 57, "sprite", Bench::sprite_image,
                                           0x80, false)));
}

TEST(C64Board, ARasterInterruptIsLoggedFromItsLineToItsAcknowledgement) {
  Bench bench("cli : jmp *\n *= $1100\n lda #1 : sta $d019 : rti");
  bench->store(0xfffe, Bytes{0x00, 0x11});
  bench->poke(0xd012, 20);
  bench->poke(0xd019, 0x0f);
  bench->poke(0xd01a, 1);
  const Frame& frame = bench.run_frame();
  const auto entry = std::ranges::find(frame.steps, StepKind::Interrupt, &Step::kind);
  ASSERT_NE(entry, frame.steps.end());
  EXPECT_EQ(entry->code, 0x0001fffeU);
  EXPECT_THAT(
      frame.interrupt_requests,
      ElementsAre(InterruptRequest{20 * 63, 1}, InterruptRequest{entry->offset + 7 + 2 + 3, 0}));
}

TEST(C64Board, HoldingRestoreGivesOneNmi) {
  Bench bench("jmp *\n *= $1100\n inc 2 : rti");
  bench->store(0xfffa, Bytes{0x00, 0x11});
  for (int frame = 0; frame < 3; ++frame) {
    bench->apply({.device = Device::Key, .code = 64, .value = 1});
    bench.run_frame();
  }
  EXPECT_EQ(bench->peek(2), 1);
}

TEST(C64Board, DisplayedMemoryIsLoggedOnceAFrame) {
  Bench bench;
  bench.place_sprite(5, 100, 100);
  bench.run_frame();
  EXPECT_THAT(bench.run_frame().displayed,
              ElementsAre(FieldsAre(_, Layer::Screen, 0, Bench::screen, 40, 25, 40),
                          FieldsAre(_, Layer::Colours, 0, 0xd800, 40, 25, 40),
                          FieldsAre(_, Layer::Characters, 0, Bench::characters, 8, 256, 8),
                          FieldsAre(_, Layer::SpritePointer, 5, Bench::screen + 0x3fd, 1, 1, 1),
                          FieldsAre(_, Layer::Sprite, 5, Bench::sprite_image, 3, 21, 3)));
}

TEST(C64Board, ThePictureIsThisFrameUpToTheBeamOverTheLast) {
  constexpr std::uint32_t black = 0x000000;
  constexpr std::uint32_t white = 0xffffff;
  Bench bench;
  bench.place_sprite(6, 100, 60);
  bench->start_drawing();
  bench.run_frame();
  bench->poke(0xd020, 1);
  bench->run({.cycle = bench->now() + 100 * 63});
  const Picture& picture = bench->picture();
  const auto at = [&](int x, int line) {
    return (line - picture.first_line) * picture.width + x - picture.first_x;
  };
  EXPECT_EQ(picture.pixels[at(0, 99)], white);
  EXPECT_EQ(picture.pixels[at(0, 101)], black);
  EXPECT_EQ(picture.pixels[at(23, 60)], white);
  EXPECT_EQ(picture.pixels[at(24, 60)], black);
  EXPECT_EQ(picture.objects[at(100, 61)], 0x40);
  EXPECT_EQ(picture.objects[at(101, 61)], 0);
}

}  // namespace
}  // namespace latchtrace::test
