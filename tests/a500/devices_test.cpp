#include "models/a500/io/memory_board.hpp"
#include "tests/a500/rig.hpp"

namespace latchtrace::a500 {
namespace {

using testing::ElementsAre;

constexpr Register bltbpt = reg::BLTCPTH + 4;
constexpr Register bltapt = reg::BLTCPTH + 8;
constexpr Address source = Rig::data_address;
constexpr Address target = Rig::data_address + 0x8000;

void prepare_blit(Rig& rig, std::uint16_t control0, std::uint16_t control1) {
  rig.set(reg::DMACON, set_bits | dmacon::Master | dmacon::Blitter);
  rig.set(reg::BLTCON0, control0);
  rig.set(reg::BLTCON1, control1);
  rig.set(reg::BLTAFWM, 0xffff);
  rig.set(reg::BLTALWM, 0xffff);
  rig.point(bltapt, source);
  rig.point(bltbpt, source + 2);
  rig.point(reg::BLTCPTH, source + 4);
  rig.point(bltdpt, target);
}

void blit(Rig& rig, int words, int rows) {
  rig.set(reg::BLTSIZE, 64 * rows + words);
  rig.run_for(400);
}

// With these sources, bit n of the result is row n of the truth table.
TEST(A500Blitter, EveryMintermGivesItsTruthTable) {
  Rig rig;
  rig.store(source, {0xf0f0, 0xcccc, 0xaaaa});
  for (unsigned minterm = 0; minterm < 256; ++minterm) {
    prepare_blit(rig, 0x0f00 | minterm, 0);
    blit(rig, 1, 1);
    ASSERT_EQ(rig.word_at(target), minterm * 0x0101);
    ASSERT_EQ((rig.get(reg::DMACONR) & dmacon::BlitterZero) != 0, minterm == 0);
  }
}

// The example in the Hardware Reference Manual.
TEST(A500Blitter, FillsWithAllFourChannelsToo) {
  for (const auto& [mode, filled] :
       {std::pair{0x0a, 0x3c18}, {0x12, 0x1c08}, {0x0e, 0xe7ff}, {0x16, 0xe3f7}}) {
    Rig rig;
    rig.store(source, {0x2418});
    prepare_blit(rig, 0x0ff0, mode);
    blit(rig, 1, 1);
    EXPECT_EQ(rig.word_at(target), filled) << mode;
  }
}

// As on the A500 that ran vAmigaTS's line/zero1. The line is level, and only its second dot is set.
TEST(A500Blitter, ALineThatWritesNothingCanStillClearBzero) {
  constexpr std::uint16_t uses_c = 0x0200;
  constexpr std::uint16_t single_dot = 0x0002;
  for (const auto& [c, single] : {std::pair<int, int>{uses_c, 0}, {uses_c, single_dot}, {0, 0}}) {
    for (const std::uint16_t texture : {0x0000, 0x4000}) {
      Rig rig;
      prepare_blit(rig, 0x09ca | c, 0xf051 | single);
      rig.point(bltapt, 0xfff0);
      rig.point(reg::BLTCPTH, target);
      rig.set(reg::BLTADAT, 0x8000);
      rig.set(reg::BLTBDAT, texture);
      blit(rig, 2, 8);
      EXPECT_EQ(rig.word_at(target), c != 0 && single == 0 ? texture : 0);
      EXPECT_EQ((rig.get(reg::DMACONR) & dmacon::BlitterZero) != 0, texture == 0);
    }
  }
}

TEST(A500Blitter, WithPriorityItCanHoldTheCpuUpForFrames) {
  Rig rig;
  rig.execute({0x60fe});  // bra *
  prepare_blit(rig, 0x0ff0, 0);
  rig.set(reg::DMACON, set_bits | dmacon::BlitterPriority);
  rig.set(reg::BLTSIZE, 0);
  // Four slots a word, and all but the four of the refresh in a line.
  constexpr double clocks = 2.0 * 4 * 64 * 1024 * 227 / 223;
  const Frame first = rig.finish_frame();
  EXPECT_NEAR(first.steps.back().stall, clocks, 20);
  EXPECT_EQ(first.accesses.back().offset(), Access::max_offset);
  EXPECT_EQ(first.accesses.back().value(), rig.word_at(Rig::code_address + 2));
  for (int frame = 1; frame < 3; ++frame) {
    EXPECT_TRUE(rig.finish_frame().steps.empty());
    EXPECT_EQ(rig.frame.timing.origin, first.timing.origin + frame * first.timing.length);
  }
  EXPECT_FALSE(rig.finish_frame().steps.empty());
}

class A500Disk : public testing::Test {
 protected:
  static constexpr std::size_t track_size = 11 * 512;
  static constexpr Address cia_b_port_b = 0xbfd100;

  static Bytes numbered_disk() {
    Bytes disk(160 * track_size);
    for (std::size_t i = 0; i < disk.size(); ++i) disk[i] = i * 7 + i / 512;
    return disk;
  }

  // Starts the motor, and steps to the upper side of cylinder 1.
  A500Disk() {
    rig.amiga->write_chip(cia_b_port_b, 0xff);
    rig.amiga->write_chip(0xbfd300, 0xff);
    for (const int lines : {0x7f, 0x71, 0x70, 0x71}) rig.amiga->write_chip(cia_b_port_b, lines);
    rig.set(reg::DMACON, set_bits | dmacon::Master | dmacon::Disk);
    rig.set(reg::ADKCON, set_bits | 0x0500);
  }

  // Returns the logged transfers.
  std::vector<Transfer> transfer(Address address, std::uint16_t length, std::uint16_t sync) {
    rig.set(reg::INTREQ, interrupt::DiskBlock);
    rig.run_for(8);
    rig.point(reg::DSKPTH, address);
    rig.set(reg::DSKSYNC, sync);
    for (int twice = 0; twice < 2; ++twice) rig.set(reg::DSKLEN, 0x8000 | length);
    for (int frame = 0; frame < 20; ++frame) {
      rig.finish_frame();
      if ((rig.get(reg::INTREQR) & interrupt::DiskBlock) != 0) break;
    }
    rig.set(reg::DSKLEN, 0);
    return rig.frame.transfers;
  }

  Rig rig{"a500", numbered_disk()};
};

TEST_F(A500Disk, ASectorDecodesAsTrackdiskWouldDecodeIt) {
  const auto transfers = transfer(target, 1088, 0x4489);
  ASSERT_EQ(transfers.size(), 1);
  EXPECT_EQ(transfers[0].address, target);
  EXPECT_EQ(transfers[0].size, 2 * 1088);

  const Words mfm = rig.load(rig.word_at(target) == 0x4489 ? target + 2 : target, 540);
  const auto decoded = [&](std::size_t at, std::size_t words) {
    return ((mfm[at] & 0x5555) << 1U) | (mfm[at + words] & 0x5555);
  };
  EXPECT_EQ(decoded(0, 2), 0xff03);
  const std::size_t start = 3 * track_size + (decoded(1, 2) >> 8U) * 512;
  const Bytes disk = numbered_disk();
  std::array<unsigned, 2> checksum{};
  for (std::size_t i = 0; i < 256; ++i) {
    ASSERT_EQ(decoded(28 + i, 256), (disk[start + 2 * i] << 8U) | disk[start + 2 * i + 1]) << i;
    checksum[i % 2] ^= (mfm[28 + i] ^ mfm[284 + i]) & 0x5555;
  }
  EXPECT_THAT(checksum, ElementsAre(decoded(24, 2), decoded(25, 2)));
}

TEST_F(A500Disk, WhatIsWrittenComesBackATurnLater) {
  rig.store(source, {0xaaaa, 0xa144, 0x2aa9, 0x5555, 0x4444, 0xaaaa});
  transfer(source, 0x4000 | 6, 0);
  transfer(target, 3, 0xa144);
  EXPECT_THAT(rig.load(target, 3), ElementsAre(0x2aa9, 0x5555, 0x4444));
}

TEST(A500Audio, ALoopingSampleInterruptsOnceALoop) {
  constexpr int words = 50;
  constexpr int period = 200;
  Rig rig;
  rig.store(0x70, {0, Rig::code_address + 6});
  // stop #$2000; bra back; then the handler: move.w #$80,INTREQ; rte
  rig.execute({0x4e72, 0x2000, 0x60fa, 0x33fc, 0x0080, 0x00df, 0xf09c, 0x4e73});
  rig.set(reg::AUD0LCH + 4, words);
  rig.set(reg::AUD0LCH + 6, period);
  rig.set(reg::INTENA, set_bits | interrupt::Master | interrupt::Audio0);
  rig.set(reg::DMACON, set_bits | dmacon::Master | 1);
  std::vector<Step> entries;
  std::ranges::copy_if(rig.finish_frame().steps, std::back_inserter(entries),
                       [](const Step& step) { return step.kind == StepKind::Interrupt; });
  ASSERT_EQ(entries.size(), 4);
  EXPECT_EQ(entries[3].offset - entries[2].offset, 2 * 2 * words * period);
  EXPECT_EQ(entries[3].code, (interrupt::Audio0 << 16U) | 0x70);
}

TEST(A500Cia, TheClocksOfTheDayCountFramesAndLines) {
  constexpr int alarm = 100;
  Rig rig;
  for (const Address low_byte : {0xbfe801, 0xbfd800}) rig.amiga->write_chip(low_byte, 0);
  rig.amiga->write_chip(0xbfdf00, 0x80);
  rig.amiga->write_chip(0xbfd800, alarm);
  rig.amiga->write_chip(0xbfdd00, 0x84);
  rig.set(reg::INTENA, set_bits | interrupt::Master | interrupt::External);
  const auto requests = rig.finish_frame().interrupt_requests;
  ASSERT_EQ(requests.size(), 1);
  EXPECT_EQ(rig.beam_at(requests[0].offset).line, alarm - 1);
  rig.finish_frame();
  EXPECT_EQ(rig.amiga->peek(0xbfe801), 2);
  EXPECT_EQ(rig.amiga->peek(0xbfd800), 2 * 313 % 256);
}

TEST(A500Input, AJoystickReadsAsTheManualSays) {
  Rig rig;
  for (const auto& [stick, bits] :
       {std::pair{Right, 0x0003}, {Left, 0x0300}, {Down, 0x0001}, {Up, 0x0100}, {Fire, 0}}) {
    rig.amiga->apply({.device = Device::Joystick2, .value = stick});
    EXPECT_EQ(rig.get(reg::JOY1DAT), bits);
    EXPECT_EQ(rig.amiga->peek(0xbfe001) >> 7U, stick == Fire ? 0 : 1);
  }
}

TEST(A500Input, EachSecondButtonPullsItsPortsPinNineLow) {
  Rig rig;
  rig.amiga->apply({.device = Device::Joystick2, .value = Fire2});
  EXPECT_EQ(rig.get(reg::POTGOR), 0x1500);
  rig.amiga->apply({.device = Device::Joystick1, .value = Fire2});
  EXPECT_EQ(rig.get(reg::POTGOR), 0x1100);
}

TEST(A500Drive, ItSignalsAChangeUntilItStepsWithADiskIn) {
  Rig rig("a500", Bytes(901120));
  rig.amiga->write_chip(0xbfd100, 0xf7);
  rig.amiga->write_chip(0xbfd300, 0xff);
  const auto signals_after_a_step = [&] {
    for (const int lines : {0xf6, 0xf7}) rig.amiga->write_chip(0xbfd100, lines);
    return (rig.amiga->peek(0xbfe001) & 4) == 0;
  };
  EXPECT_FALSE(signals_after_a_step());
  rig.amiga->apply({.device = Device::Disk, .value = 0});
  for (int frame = 0; frame < 70; ++frame) rig.finish_frame();
  EXPECT_TRUE(signals_after_a_step());
  for (int frame = 0; frame < 10; ++frame) rig.finish_frame();
  EXPECT_EQ(rig.amiga->peek(0xbfe001) & 4, 0);
  EXPECT_FALSE(signals_after_a_step());
}

TEST(A500Fill, TakingTheModeAwayFreezesABlitWithAnExtraTurnUntilItIsBack) {
  for (const auto& [channels, freezes] : {std::pair{0x0100, true}, {0x0300, false}}) {
    Rig rig;
    const auto is_busy_after_writing = [&](std::uint16_t control) {
      rig.set(reg::BLTCON1, control);
      rig.finish_frame();
      return (rig.get(reg::DMACONR) & dmacon::BlitterBusy) != 0;
    };
    rig.set(reg::DMACON, set_bits | dmacon::Master | dmacon::Blitter);
    rig.set(reg::BLTCON0, channels);
    rig.set(reg::BLTCON1, 0x000a);
    rig.point(bltdpt, Rig::data_address);
    rig.set(reg::BLTSIZE, 64 * 16 + 32);
    rig.run_for(200);
    EXPECT_EQ(is_busy_after_writing(0x0002), freezes);
    EXPECT_FALSE(is_busy_after_writing(0x000a));
  }
}

TEST(A500Memory, FastRamAnswersAsABoardUntilItHasAnAddress) {
  // Zorro II, for the list of free memory, and a size.
  for (const auto& [kilobytes, type] : {std::pair{512, 0xe4}, {5120, 0xe7}, {8192, 0xe0}}) {
    MemoryBoard board(kilobytes * kilobyte);
    EXPECT_EQ(board.read(0) >> 8U | board.read(2) >> 12U, type);
    EXPECT_TRUE(board.is_answering());
    board.write(0x48);
    EXPECT_FALSE(board.is_answering());
  }
}

TEST(A500Input, TheMouseCountsAndHasTwoButtons) {
  Rig rig;
  rig.amiga->apply({.device = Device::MouseMove, .code = 5, .value = -2});
  EXPECT_EQ(rig.get(reg::JOY0DAT), 0xfe05);
  rig.amiga->apply({.device = Device::MouseButtons, .value = 3});
  EXPECT_EQ(rig.amiga->peek(0xbfe001) & 0xc0, 0x80);
  EXPECT_EQ(rig.get(reg::POTGOR), 0x5100);
}

TEST(A500Input, TheKeyboardSendsItsNextCodeAfterTheHandshake) {
  constexpr int escape = 0x45;
  Rig rig;
  const auto received = [&] {
    rig.run_for(10'000);
    return std::rotr(static_cast<std::uint8_t>(~rig.amiga->peek(0xbfec01)), 1);
  };
  for (const int down : {1, 0})
    rig.amiga->apply({.device = Device::Key, .code = escape, .value = down});
  EXPECT_EQ(received(), escape);
  EXPECT_EQ(received(), escape);
  for (const int control : {0x40, 0}) rig.amiga->write_chip(0xbfee01, control);
  EXPECT_EQ(received(), escape | 0x80);
}

TEST(A500Memory, ChipRamRepeatsAndTheChipsAnswerWhereSlowRamEnds) {
  Rig rig;
  rig.store(source, {0x1234});
  EXPECT_EQ(rig.word_at(source + 512 * kilobyte), 0x1234);
  rig.set(reg::INTENA, set_bits | interrupt::Blitter);
  rig.run_for(8);
  EXPECT_EQ(rig.word_at(0xc3f01c), 0);
  EXPECT_EQ(rig.word_at(0xcbf01c), interrupt::Blitter);
}

TEST(A500Memory, SizesThatTheMachineCannotHaveAreRefused) {
  const Machine* machine = &machine_named("a500");
  const Bytes rom(256 * kilobyte);
  EXPECT_THROW(A500::create({.machine = machine, .chip_ram = 768 * kilobyte, .rom = rom}), Error);
  EXPECT_THROW(A500::create({.machine = machine, .slow_ram = 2048 * kilobyte, .rom = rom}), Error);
  EXPECT_THROW(A500::create({.machine = machine, .rom = Bytes(1000)}), Error);
}

}  // namespace
}  // namespace latchtrace::a500
