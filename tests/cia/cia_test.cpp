#include "models/cia/cia.hpp"

#include <gmock/gmock.h>

#include <random>

namespace latchtrace::cia {
namespace {

using testing::ElementsAre;

constexpr std::uint32_t clock_hz = 1'000'000;

Cia c64_cia() { return Cia::mos6526(clock_hz, 50); }

// Starts timer A in cycle 10.
void start_timer_a(Cia& cia, std::uint16_t latch, std::uint8_t control = Timer::Start) {
  cia.write(TimerALow, latch, 1);
  cia.write(TimerAHigh, latch >> 8U, 2);
  cia.write(ControlA, control, 10);
}

std::vector<int> readings(const Cia& cia, Register which, Cycle first, Cycle last) {
  std::vector<int> values;
  for (Cycle now = first; now <= last; ++now) values.push_back(cia.peek(which, now));
  return values;
}

TEST(Cia, ATimerStartsTwoCyclesLateAndNeverShowsZero) {
  Cia cia = c64_cia();
  start_timer_a(cia, 2);
  EXPECT_THAT(readings(cia, TimerALow, 11, 19), ElementsAre(2, 2, 1, 2, 2, 1, 2, 2, 1));
}

TEST(Cia, TheInterruptComesOneCycleAfterItsFlag) {
  Cia cia = c64_cia();
  cia.write(InterruptControl, 0x81, 0);
  start_timer_a(cia, 2);
  EXPECT_THAT(readings(cia, InterruptControl, 13, 15), ElementsAre(0x00, 0x01, 0x81));
  cia.read(InterruptControl, 16);
  EXPECT_EQ(cia.request().from, 15);
  EXPECT_EQ(cia.request().until, 16);
}

TEST(Cia, AReadInTheCycleOfTheUnderflowSwallowsTheInterrupt) {
  Cia cia = c64_cia();
  cia.write(InterruptControl, 0x81, 0);
  start_timer_a(cia, 2, Timer::Start | Timer::OneShot);
  EXPECT_EQ(cia.read(InterruptControl, 14), 0x01);
  cia.catch_up(100);
  EXPECT_EQ(cia.request().from, never);
  EXPECT_EQ(cia.read(ControlA, 100), Timer::OneShot);
}

TEST(Cia8521, TheInterruptComesWithItsFlagAndNoReadSwallowsIt) {
  Cia cia = Cia::mos8521(clock_hz, 50);
  cia.write(InterruptControl, 0x81, 0);
  start_timer_a(cia, 2, Timer::Start | Timer::OneShot);
  EXPECT_THAT(readings(cia, InterruptControl, 13, 15), ElementsAre(0x00, 0x81, 0x81));
  EXPECT_EQ(cia.read(InterruptControl, 14), 0x81);
  EXPECT_EQ(cia.request().from, 14);
}

TEST(Cia, CascadedTimersCountThirtyTwoBits) {
  Cia cia = c64_cia();
  cia.write(ControlB, 0x41, 0);
  start_timer_a(cia, 0xffff);
  const Cycle now = 12 + 0x123456;
  EXPECT_EQ(cia.read(TimerBLow, now), 0xff - 0x12);
  EXPECT_EQ(cia.read(TimerAHigh, now), 0xff - 0x34);
  EXPECT_EQ(cia.read(TimerALow, now), 0xff - 0x56);
}

TEST(Cia, TheClockTurnsToTheAfternoonAtTwelveAndIsFrozenWhileRead) {
  Cia cia = c64_cia();
  cia.write(ControlA, 0x80, 0);
  cia.write(Tod3, 0x11, 1);
  cia.write(Tod2, 0x59, 2);
  cia.write(Tod1, 0x59, 3);
  cia.write(Tod0, 0x00, 4);
  EXPECT_EQ(cia.read(Tod3, clock_hz - 10), 0x11);
  EXPECT_EQ(cia.read(Tod0, clock_hz + 10), 0x09);
  EXPECT_EQ(cia.read(Tod3, clock_hz + 11), 0x92);
  EXPECT_EQ(cia.read(Tod2, clock_hz + 12), 0x00);
}

TEST(Cia, AByteLeavesTheSerialPortInFifteenUnderflows) {
  Cia cia = c64_cia();
  start_timer_a(cia, 99, 0x41);
  cia.write(SerialData, 0x55, 20);
  EXPECT_EQ(cia.peek(InterruptControl, 1500) & SerialSource, 0);
  EXPECT_EQ(cia.peek(InterruptControl, 1520) & SerialSource, SerialSource);
}

TEST(Cia8520, CountsPulsesInBinaryUpToItsAlarm) {
  Cia cia = Cia::mos8520();
  cia.write(ControlB, 0x80, 0);
  cia.write(Tod1, 0x12, 1);
  cia.write(ControlB, 0x00, 2);
  cia.write(InterruptControl, 0x84, 3);
  cia.write(Tod0, 0x00, 4);
  EXPECT_EQ(cia.tod_pulses_to_alarm(), 0x1200);
  cia.pulse_tod(0x11ff, 10);
  EXPECT_EQ(cia.read(Tod0, 20), 0xff);
  EXPECT_FALSE(cia.request().active());
  cia.pulse_tod(1, 30);
  EXPECT_EQ(cia.read(InterruptControl, 40), 0x84);
}

TEST(Cia8520, TheAlarmSeesTheCountBeforeItsUpperHalfHasTakenACarry) {
  for (const auto& [alarm, rings] :
       {std::pair{0x1000U, true}, {0x1100U, false}, {0x2000U, true}, {0U, false}}) {
    TimeOfDay clock(Chip::Mos8520);
    for (const unsigned index : {2, 1, 0}) {
      clock.write_alarm(index, alarm >> (8 * index));
      clock.write_time(index, 0x1ff0U >> (8 * index));
    }
    EXPECT_FALSE(clock.count_binary(15));
    EXPECT_EQ(clock.count_binary(1), rings) << alarm;
  }
}

TEST(Cia8520, WritingTheUpperByteStartsAOneShotTimer) {
  for (Cia cia : {Cia::mos8520(), c64_cia()}) {
    const bool is_8520 = cia.peek(Tod3, 0) == 0;
    cia.write(ControlA, Timer::OneShot, 0);
    cia.write(TimerAHigh, 0, 1);
    EXPECT_EQ(cia.read(InterruptControl, 300), is_8520 ? TimerASource : 0);
  }
}

TEST(Cia, SleepingChangesNothingAndNoInterruptComesBeforeTheNextEvent) {
  std::mt19937 random(6526);
  Cia lazy = Cia::mos6526(5000, 50);
  Cia eager = lazy;
  Cycle now = 0;
  for (int round = 0; round < 30'000; ++round) {
    const Cycle next = now + 1 + random() % (random() % 4 == 0 ? 200 : 4);
    while (now < next) {
      eager.catch_up(++now);
      if (now >= lazy.next_event()) lazy.catch_up(now);
      ASSERT_EQ(lazy.request().from, eager.request().from) << now;
    }
    const unsigned address = random() % 16;
    std::uint8_t value = random();
    if (address == TimerAHigh || address == TimerBHigh) value = 0;
    if (address == TimerALow || address == TimerBLow) value >>= random() % 8;
    if (random() % 2 == 0) {
      ASSERT_EQ(lazy.read(address, now), eager.read(address, now)) << now;
    } else {
      lazy.write(address, value, now);
      eager.write(address, value, now);
    }
  }
}

}  // namespace
}  // namespace latchtrace::cia
