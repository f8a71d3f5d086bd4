#include <gmock/gmock.h>

#include "recorder/rerecord.hpp"
#include "replayer/projector.hpp"
#include "replayer/replay.hpp"
#include "schemas/trace_writer.hpp"
#include "tests/replayer/programs.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using Kind = Loan::Kind;
constexpr std::nullopt_t own = std::nullopt;

Address at(const Trace& trace, std::string_view name) {
  return parse_address(name, trace.header());
}

std::vector<std::uint32_t> writes_to(const Trace& trace, Address address) {
  std::vector<std::uint32_t> values;
  FrameReader reader(trace);
  for (Frame frame; reader.next(frame);) {
    for (const Access access : frame.accesses) {
      if (access.kind() == AccessKind::Write && access.address() == address)
        values.push_back(access.value());
    }
  }
  return values;
}

bool have_equal_chunks(const Trace& a, const Trace& b) {
  return std::ranges::equal(a.chunks(), b.chunks(), {}, &Chunk::hash, &Chunk::hash);
}

TEST(Lending, GivesAC64ItsReadsMemoryAndRegisters) {
  const Trace trace = record_c64(R"(
        lda #0 : sta $d000 : ldy #4
loop    lda $d000 : sta $10
other   lda $d000 : sta $11
load    lda cell : sta $12
index   stx $13
        dey : bne loop
        jmp *
cell    !byte 7)",
                                 {.frames = 1});
  const Trace lent = record_again(
      trace,
      {.loans = {{Kind::Read, at(trace, "loop"), 0xd000, 1, {5, own, 6}},
                 {Kind::Memory, at(trace, "load"), at(trace, "cell"), 1, {own, 9}},
                 {Kind::Register, at(trace, "index"), mos6510_register::X, 1, {1, own, 3}}}});
  EXPECT_THAT(writes_to(lent, 0x10), ElementsAre(5, 0, 6, 0));
  EXPECT_THAT(writes_to(lent, 0x11), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(writes_to(lent, 0x12), ElementsAre(7, 9, 9, 9));
  EXPECT_THAT(writes_to(lent, 0x13), ElementsAre(1, 1, 3, 3));
  EXPECT_EQ(lent.header().loans.size(), 3);
  EXPECT_EQ(lent.name(), trace.name());
  EXPECT_FALSE(Replay(lent).verify());
}

TEST(Lending, LeavesAReadItsSideEffect) {
  const Trace trace = record_c64(R"(
        lda #5 : sta $dd04 : lda #0 : sta $dd05 : lda #$19 : sta $dd0e : nop : nop : nop : nop : nop
first   lda $dd0d : sta $10 : lda $dd0d : sta $10
        jmp *)",
                                 {.frames = 1});
  EXPECT_THAT(writes_to(trace, 0x10), ElementsAre(1, 0));
  const Trace lent =
      record_again(trace, {.loans = {{Kind::Read, at(trace, "first"), 0xdd0d, 1, {2}}}});
  EXPECT_THAT(writes_to(lent, 0x10), ElementsAre(2, 0));
}

TEST(Lending, GivesAnA500ItsReadsMemoryAndRegisters) {
  const Trace trace = record_a500(R"(
beam:   move.l 4(a5),0x40000
timer:  move.b 0xbfe401,0x40004
code:   moveq #1,d0
store:  move.w d0,0x40006; move.w d1,0x40008
1:      bra 1b
)",
                                  {.frames = 1});
  const Trace lent =
      record_again(trace, {.loans = {{Kind::Read, at(trace, "beam"), 0xdff006, 2, {0x1234}},
                                     {Kind::Read, at(trace, "timer"), 0xbfe401, 1, {0x56}},
                                     {Kind::Memory, at(trace, "code"), at(trace, "code+1"), 1, {9}},
                                     {Kind::Register, at(trace, "store"), 1, 4, {0x789a}}}});
  EXPECT_EQ(writes_to(lent, 0x40000), writes_to(trace, 0x40000));
  EXPECT_THAT(writes_to(lent, 0x40002), ElementsAre(0x1234));
  EXPECT_THAT(writes_to(lent, 0x40004), ElementsAre(0x56));
  EXPECT_THAT(writes_to(lent, 0x40006), ElementsAre(9));
  EXPECT_THAT(writes_to(lent, 0x40008), ElementsAre(0x789a));
  EXPECT_FALSE(Replay(lent).verify());
}

TEST(Lending, CountsEachTurnOfAnIdleLoop) {
  const Trace trace = record_a500(R"(
poll:   tst.w 2(a5); bpl poll
flag:   tst.b cell; beq flag
done:   bra done
cell:   .word 0
)",
                                  {.frames = 3});
  Loan read{Kind::Read, at(trace, "poll"), 0xdff002, 2, {}};
  read.values.resize(3000);
  read.values.back() = 0x8000;
  const Loan memory{Kind::Memory, at(trace, "flag"), at(trace, "cell"), 2, read.values};
  const Trace lent = record_again(trace, {.loans = {read, memory}});
  EXPECT_EQ(lent.executions(0, at(trace, "poll")), 3000);
  EXPECT_EQ(lent.executions(0, at(trace, "flag")), 3000);
}

TEST(Lending, PatchesAnImageBeforeTheFirstKeyframe) {
  const Trace trace = record_c64("lda $8000 : sta $10 : jmp *", {.frames = 1});
  Rerun rerun;
  for (Address address = 0x1000; address < 0x9000; ++address) {
    rerun.loans.push_back({Kind::Memory, trace.header().entry, address, 1, {address >> 8U}});
  }
  const Trace lent = record_again(trace, rerun);
  EXPECT_THAT(writes_to(lent, 0x10), ElementsAre(0x80));
  EXPECT_EQ(lent.keyframe(0).memory[0].bytes[0x4321], 0x43);
}

TEST(Lending, GoesOnFromAKeyframe) {
  const Trace trace = record_c64(R"(
main    bit $d011 : bpl main
-       bit $d011 : bmi -
read    lda $d41b : sta $d020 : jmp main)",
                                 past_a_c64_keyframe);
  Loan loan{Kind::Read, at(trace, "read"), 0xd41b, 1, {}};
  for (std::uint32_t i = 0; i < 300; ++i) loan.values.emplace_back(i % 7);
  const Trace lent = record_again(trace, {.loans = {loan}});
  const std::uint64_t frame = second_chunk(lent).first_frame + 4;
  EXPECT_FALSE(Replay(lent).seek_frame(frame));
  EXPECT_TRUE(Projector(lent, {}).picture(frame).pixels ==
              Projector(lent, {}).picture(frame - 7 * 20).pixels);
}

TEST(Lending, RefusesARegisterThatTheCpuLacks) {
  const Trace trace = record_c64("jmp *", {.frames = 1});
  EXPECT_THROW(record_again(trace, {.loans = {{Kind::Register, 0x80d, 5, 1, {0}}}}), Error);
}

TEST(RecordAgain, RepeatsARunWithItsUntilAndTheFramesThatItWasAllowed) {
  const Trace trace =
      record_c64("wait lda $dc00 : and #16 : beq wait\ndone nop", {.frames = 7, .until = "done"});
  const Trace again = record_again(trace, {});
  EXPECT_TRUE(again.header() == trace.header());
  EXPECT_TRUE(have_equal_chunks(again, trace));
  const Rerun held{.input = {{{0, Device::Joystick2, 0, Fire}}}};
  EXPECT_EQ(record_again(trace, held).summary().frames, 7);
  EXPECT_EQ(record_again(trace, {.input = held.input, .frames = 3}).summary().frames, 3);
}

TEST(TodaysModel, GivesOutputsToAStoredTraceOfVersion1) {
  const Trace old(source_path("tests/schemas/version-1/c64.ltr"));
  EXPECT_EQ(old.summary().format_version, 1);
  EXPECT_FALSE(old.has_outputs());
  EXPECT_FALSE(Replay(old).seek(end_of(old)));
  const std::optional<Trace> again = by_todays_model(old, {});
  EXPECT_TRUE(again && again->has_outputs() && again->summary().frames == old.summary().frames);
  EXPECT_TRUE(again && can_run_again(*again, {}));
}

TEST(TodaysModel, GivesNothingIfItDoesOtherwise) {
  const Trace trace = record_c64("lda $dc00 : sta $10 : jmp *", {.frames = 2});
  const auto rewritten = [&](const Header& header,
                             const std::optional<FrameOutputs>& outputs = {}) {
    return scratch_trace("old.ltr",
                         [&](const std::filesystem::path& path) {
                           OutputFile file(path);
                           TraceWriter writer(file, trace.machine());
                           FrameReader reader(trace);
                           for (Frame frame; reader.next(frame);) writer.add_frame(frame, outputs);
                           writer.finish(header, trace.summary().stop);
                           file.commit();
                         },
                         {});
  };
  Header header = trace.header();
  header.model = "c64/0";
  EXPECT_FALSE(can_run_again(rewritten(header), {}));
  EXPECT_TRUE(by_todays_model(rewritten(header), {}));
  EXPECT_FALSE(by_todays_model(rewritten(header, FrameOutputs{.picture = 1}), {}));
  header.input = {{0, Device::Joystick2, 0, Fire}};
  EXPECT_FALSE(by_todays_model(rewritten(header), {}));
  header = trace.header();
  header.firmware = {{"kernal", "mine.bin", 1, true}};
  EXPECT_FALSE(can_run_again(rewritten(header), {}));
  EXPECT_FALSE(by_todays_model(rewritten(header), {}));
}

}  // namespace
}  // namespace latchtrace::test
