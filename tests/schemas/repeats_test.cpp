#include "schemas/repeats.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "tests/support/codec.hpp"

namespace latchtrace {
namespace {

using testing::ElementsAre;

constexpr std::size_t register_count = m68000_register::Count;

Access word_read(Address address, std::uint16_t value, std::uint32_t offset) {
  return {AccessKind::Read, Width::Word, Space::Chip, address, value, offset};
}

// A turn of 20 clocks from offset 100, which ran 4 clocks late. Its first step reads column $10
// into D2. Of two more turns, the second waits for 6 clocks at its first access.
Frame frame_with_a_repeat() {
  Frame frame{.end_offset = 170, .register_count = register_count};
  frame.steps.push_back({.offset = 100, .pc = 0x400, .access_count = 2});
  frame.steps.push_back(
      {.offset = 108, .pc = 0x404, .stall = 4, .first_access = 2, .access_count = 1});
  for (const Access access : {word_read(2, 7, 0), word_read(6, 0x2c10, 4), word_read(8, 9, 6)})
    frame.accesses.push_back(access);
  for (std::size_t i = 0; i < 3 * register_count; ++i) frame.registers.push_back(0);
  frame.registers[register_count + 2] = 0x2c10;
  frame.turn_waits.push_back({.turn = 0, .step = 1, .access = 2, .clocks = 4, .is_stall = 1});
  frame.turn_waits.push_back({.turn = 2, .step = 0, .access = 0, .clocks = 6, .is_stall = 1});
  frame.repeats.push_back({.position = 2,
                           .offset = 124,
                           .wait_count = 2,
                           .turns = 2,
                           .step_count = 2,
                           .counts_columns = true,
                           .column_access = 1,
                           .column_register = 2});
  return frame;
}

TEST(Repeats, EachTurnHasItsOwnWaitsAndColumn) {
  Frame whole;
  unroll(frame_with_a_repeat(), whole);
  std::vector<std::uint32_t> offsets;
  std::vector<std::uint32_t> stalls;
  std::vector<std::uint32_t> access_offsets;
  for (const Step& step : whole.steps) {
    offsets.push_back(step.offset);
    stalls.push_back(step.stall);
    for (const Access access : whole.accesses_of(step)) access_offsets.push_back(access.offset());
  }
  EXPECT_THAT(offsets, ElementsAre(100, 108, 124, 132, 144, 158));
  EXPECT_THAT(stalls, ElementsAre(0, 4, 0, 0, 6, 0));
  EXPECT_THAT(access_offsets, ElementsAre(0, 4, 6, 0, 4, 2, 6, 10, 2));
  EXPECT_EQ(whole.accesses[4].value(), 0x2c10 + (128 - 104) / 2);
  EXPECT_EQ(whole.after(4)[2], 0x2c10 + (154 - 104) / 2);
  EXPECT_EQ(whole.after(5)[2], 0);
  EXPECT_TRUE(test::stored_and_read(machine_named("a500"), frame_with_a_repeat()) == whole);
}

TEST(Repeats, OneThatNamesWhatItsTurnLacksIsRefused) {
  const std::function<void(Frame&)> mistakes[] = {
      [](Frame& frame) { frame.turn_waits[1].step = 2; },
      [](Frame& frame) { frame.repeats[0].column_access = 2; },
      [](Frame& frame) { frame.repeats[0].column_register = register_count; },
      [](Frame& frame) { frame.repeats[0].turns = 0; }};
  for (const auto& mistake : mistakes) {
    Frame frame = frame_with_a_repeat();
    frame.steps.push_back({.offset = 170, .pc = 0x400, .first_access = 3});
    for (std::size_t i = 0; i < register_count; ++i) frame.registers.push_back(0);
    mistake(frame);
    EXPECT_THAT([&] { test::stored_and_read(machine_named("a500"), frame); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("a repeat does not fit")));
  }
}

// Each frame brings another pattern, so the list of them fills and starts again.
TEST(Repeats, MorePatternsThanAreKeptAllComeBack) {
  const Machine& machine = machine_named("a500");
  const auto frame_at = [](unsigned number) {
    Frame frame = frame_with_a_repeat();
    frame.turn_waits[1].clocks = 2 * (number % 4200);
    frame.end_offset += frame.turn_waits[1].clocks - 6;
    return frame;
  };
  const auto encoder = codec::Encoder::create(machine);
  for (unsigned number = 0; number < 4300; ++number) encoder->encode(frame_at(number), 0x400);
  const Bytes columns = test::joined(encoder->finish_chunk().events);
  const auto decoder = codec::Decoder::create(machine);
  decoder->begin_chunk(columns);
  Frame read;
  for (unsigned number = 0; number < 4300; ++number) {
    decoder->decode(read);
    ASSERT_EQ(read.steps.back().offset, 152 + 2 * (number % 4200));
  }
}

}  // namespace
}  // namespace latchtrace
