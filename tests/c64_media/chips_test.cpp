#include <gmock/gmock.h>

#include <random>

#include "models/c64/cartridge.hpp"
#include "models/c64/keyboard.hpp"
#include "models/c64/sid.hpp"

namespace latchtrace::c64 {
namespace {

constexpr unsigned voice3_frequency_high = 0x0f;
constexpr unsigned voice3_control = 0x12;
constexpr unsigned voice3_sustain_release = 0x14;
constexpr unsigned oscillator3 = 0x1b;
constexpr unsigned envelope3 = 0x1c;

TEST(Sid, ASawtoothIsTheTopOfTheAccumulator) {
  Sid sid;
  sid.write(voice3_frequency_high, 0x10, 1);
  sid.write(voice3_control, 0x28, 2);
  sid.write(voice3_control, 0x20, 10);
  EXPECT_EQ(sid.read(oscillator3, 10 + 1000), 1000 * 0x1000 >> 16);
}

TEST(Sid, TheFastestAttackTakesNineCyclesAStepAndDecaysToTheSustainLevel) {
  Sid sid;
  sid.write(voice3_sustain_release, 0x70, 1);
  sid.write(voice3_control, 0x01, 10);
  EXPECT_NEAR(sid.read(envelope3, 10 + 9 * 100), 100, 1);
  EXPECT_EQ(sid.read(envelope3, 1'000'000), 0x77);
  sid.write(voice3_control, 0x00, 1'000'001);
  EXPECT_EQ(sid.read(envelope3, 2'000'000), 0);
}

TEST(Sid, SleepingChangesNothing) {
  std::mt19937 random(6581);
  Sid lazy;
  Sid eager;
  Cycle now = 0;
  for (int round = 0; round < 4000; ++round) {
    const Cycle next = now + 1 + random() % (round % 50 == 0 ? 20'000 : 100);
    while (now < next) eager.read(oscillator3, ++now);
    ASSERT_EQ(lazy.read(oscillator3, now), eager.read(oscillator3, now)) << round;
    ASSERT_EQ(lazy.read(envelope3, now), eager.read(envelope3, now)) << round;
    const unsigned address = random() % 21;
    const std::uint8_t value = random() & (address > voice3_control ? 0x91U : 0xffU);
    lazy.write(address, value, now);
    eager.write(address, value, now);
  }
}

TEST(EasyFlash, IsErasedAndProgrammedAndAKeyframeUndoesThat) {
  Cartridge cartridge(Cartridge::Kind::EasyFlash, {.game = true}, std::vector<Cartridge::Bank>(64));
  const auto command = [&](std::uint8_t code) {
    cartridge.write_rom(0x8555, 0xaa);
    cartridge.write_rom(0x82aa, 0x55);
    cartridge.write_rom(0x8555, code);
  };
  const auto save = [&] {
    Bytes state;
    StateArchive::saving(state)(cartridge);
    return state;
  };
  cartridge.write_io(0xde00, 9);
  const Bytes before = save();
  command(0x90);
  EXPECT_EQ(cartridge.rom_low()[1], 0xa4);
  command(0x80);
  command(0x30);
  command(0xa0);
  cartridge.write_rom(0x8001, 0x5a);
  EXPECT_EQ(cartridge.rom_high()[0], 0x00);
  const Bytes after = save();
  StateArchive::restoring(before)(cartridge);
  EXPECT_EQ(cartridge.rom_low()[1], 0x00);
  StateArchive::restoring(after)(cartridge);
  EXPECT_EQ(cartridge.rom_low()[0], 0xff);
  EXPECT_EQ(cartridge.rom_low()[1], 0x5a);
}

class C64Keyboard : public testing::Test {
 protected:
  void press(int row, int column) { keyboard_.apply({0, Device::Key, 8 * row + column, 1}); }
  Keyboard::Pins select_rows(std::uint8_t rows) {
    cia_.write(cia::DirectionA, 0xff, 0);
    cia_.write(cia::PortA, ~rows, 0);
    return keyboard_.scan(cia_);
  }

  Keyboard keyboard_;
  cia::Cia cia_ = cia::Cia::mos6526(1'000'000, 50);
};

TEST_F(C64Keyboard, AKeyShowsOnlyInItsRow) {
  press(7, 4);
  EXPECT_EQ(select_rows(0x80).b, 0xef);
  EXPECT_EQ(select_rows(0x7f).b, 0xff);
}

TEST_F(C64Keyboard, ThreeCornersOfARectangleFeignTheFourth) {
  press(1, 1);
  press(2, 1);
  press(2, 5);
  EXPECT_EQ(select_rows(0x02).b, 0xdd);
}

TEST_F(C64Keyboard, JoysticksPullTheirPortsLow) {
  keyboard_.apply({0, Device::Joystick1, 0, Stick::Fire});
  keyboard_.apply({0, Device::Joystick2, 0, Stick::Up | Stick::Left});
  EXPECT_EQ(select_rows(0).a, 0xfa);
  EXPECT_EQ(select_rows(0).b, 0xef);
}

}  // namespace
}  // namespace latchtrace::c64
