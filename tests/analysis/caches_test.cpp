#include <gtest/gtest.h>

#include "analysis/decode_cache.hpp"
#include "analysis/frame_source.hpp"
#include "analysis/moment.hpp"
#include "analysis/write_log.hpp"
#include "base/error.hpp"
#include "schemas/trace_writer.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

// One `lda #value` at `pc`.
Frame frame_that_loads(Address pc, std::uint8_t value) {
  Frame frame;
  frame.register_count = mos6510_register::Count;
  frame.steps.push_back({.pc = pc, .code = 0xa9000000U | value << 16U});
  frame.registers.assign(std::vector<std::uint32_t>(2 * mos6510_register::Count));
  frame.end_offset = 2;
  return frame;
}

// The only instruction of frame N lies at address N.
class NumberedFrames : public testing::Test {
 protected:
  static constexpr std::uint64_t frame_count = 600;  // three chunks on the C64

  static Trace write_trace(const std::filesystem::path& path) {
    const Machine& machine = usual_machine(Family::C64);
    OutputFile file(path);
    TraceWriter writer(file, machine);
    for (std::uint64_t number = 0; number < frame_count; ++number) {
      Frame frame = frame_that_loads(number, 0);
      frame.timing.origin = 2 * number;
      writer.add_frame(frame);
    }
    writer.finish({.machine = &machine}, {});
    file.commit();
    return Trace(path);
  }

  static constexpr std::uint64_t back_and_forth[] = {0, 1, 300, 299, 255, 256, 599, 3, 512, 511, 4};

  ScratchFolder scratch_;
  Trace trace_ = write_trace(scratch_.path() / "run.ltr");
};

// Step N begins in cycle N, and stores to one of 4,096 bytes in turn.
TEST(WriteLog, FindsAnyWriteInAChunkWithMoreThanItKeeps) {
  constexpr std::uint32_t steps_a_frame = 16'000;
  constexpr std::uint32_t steps = 60 * steps_a_frame;
  const auto address_of = [](std::uint32_t step) { return step % 4096 * 16; };
  const ScratchFolder scratch;
  const Machine& machine = usual_machine(Family::C64);
  OutputFile file(scratch.path() / "run.ltr");
  TraceWriter writer(file, machine);
  for (std::uint32_t step = 0; step < steps;) {
    Frame frame{.timing = {.origin = step},
                .end_offset = steps_a_frame,
                .register_count = mos6510_register::Count};
    frame.registers.assign(std::vector<std::uint32_t>((steps_a_frame + 1) * frame.register_count));
    for (std::uint32_t n = 0; n < steps_a_frame; ++n, ++step) {
      frame.steps.push_back({.offset = n, .first_access = n, .access_count = 1});
      frame.accesses.push_back(
          {AccessKind::Write, Width::Byte, Space::Memory, address_of(step), 0, 0});
    }
    writer.add_frame(frame);
  }
  writer.finish({.machine = &machine}, {});
  file.commit();

  const Trace trace(scratch.path() / "run.ltr");
  ASSERT_EQ(trace.chunks().size(), 1);
  WriteLog writes(trace);
  EXPECT_EQ(writes.span_at(steps - 1).number, 59);
  for (const std::uint32_t step : {steps - 5, steps - 6, steps - 3000, 77U}) {
    const Location place = byte_at(address_of(step));
    EXPECT_EQ(writes.last(place, step + 4096).value_or(Write{}).cycle, step);
    EXPECT_EQ(writes.all(place, 0, steps).size(), (steps - 1 - step % 4096) / 4096 + 1);
  }
}

TEST_F(NumberedFrames, ACacheServesThemInAnyOrder) {
  ASSERT_EQ(trace_.chunks().size(), 3);
  for (const std::size_t kept : {1, 4}) {
    FrameCache frames(trace_, kept);
    for (const std::uint64_t number : back_and_forth)
      EXPECT_EQ(frames.frame(number).steps.front().pc, number);
    EXPECT_EQ(frames.get(frame_count), nullptr);
    EXPECT_THROW(frames.frame(frame_count), Error);
  }
}

TEST_F(NumberedFrames, ACacheKeepsTheLastFewAndNeverReusesOneThatIsHeld) {
  FrameCache frames(trace_, 2);
  const SharedFrame held = frames.get(10);
  frames.get(20);
  EXPECT_TRUE(frames.holds(19));
  EXPECT_FALSE(frames.holds(18));
  EXPECT_EQ(held->steps.front().pc, 10);
}

TEST_F(NumberedFrames, ASourceServesStragglersAndShowsEachFrameOnce) {
  FrameSource frames(trace_);
  std::uint64_t observed = 0;
  frames.observe([&](const Frame& frame) { EXPECT_EQ(frame.number, observed++); });
  for (const std::uint64_t number : back_and_forth)
    EXPECT_EQ(frames.get(number)->steps.front().pc, number);
  EXPECT_EQ(observed, frame_count);
  EXPECT_EQ(frames.get(frame_count), nullptr);
}

TEST(DecodeCache, DecodesAgainOnlyWhenTheCodeChanges) {
  struct Counted {
    isa::Instruction instruction;
  };
  DecodeCache<Counted> cache;
  int decodings = 0;
  const auto operand_of = [&](const Frame& frame) {
    const auto decode = [&](Address pc, ByteView bytes) {
      ++decodings;
      return Counted{isa::decode(Cpu::Mos6510, pc, bytes)};
    };
    return cache.of(frame, frame.steps[0], decode).instruction.source.value;
  };
  EXPECT_EQ(operand_of(frame_that_loads(0x1000, 7)), 7);
  EXPECT_EQ(operand_of(frame_that_loads(0x1000, 7)), 7);
  EXPECT_EQ(decodings, 1);
  EXPECT_EQ(operand_of(frame_that_loads(0x1000, 8)), 8);
}

TEST(Moment, SortsByTimeWithNeverFirst) {
  EXPECT_FALSE(Moment());
  EXPECT_LT(Moment(), Moment::first());
  EXPECT_LT(Moment(1, Frame::max_steps - 1, 0xffffff), Moment(2, 0));
  EXPECT_LT(Moment(2, 0), Moment::last());
}

}  // namespace
}  // namespace latchtrace::test
