#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/call_stack.hpp"
#include "replayer/export/export.hpp"
#include "replayer/pictures/frame_map.hpp"
#include "replayer/queries/branches.hpp"
#include "replayer/queries/last_write.hpp"
#include "replayer/queries/profile.hpp"
#include "replayer/replay.hpp"
#include "tests/replayer/programs.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

PlacedWrite write_before(const Trace& trace, const std::string& range,
                         const std::string& position) {
  return last_write(trace, parse_range(range, trace.header()), place_named(trace, position))
      .value_or(PlacedWrite{{.cycle = -1}});
}

TEST(LastWrite, LooksBackThroughChunksAndNotAtThePositionItself) {
  const Trace trace = record_c64("lda #5\nfirst sta $20\nlda #6\nsecond sta $20\n- inc $21\njmp -",
                                 past_a_c64_keyframe);
  const std::uint64_t frame = second_chunk(trace).first_frame + 3;
  const std::string late = fmt::format("frame:{}", frame);
  EXPECT_EQ(write_before(trace, "$20", late).source, parse_address("second", trace.header()));
  EXPECT_EQ(write_before(trace, "$20", "second").value, 5);
  EXPECT_EQ(write_before(trace, "$20", "first").cycle, -1);
  EXPECT_EQ(write_before(trace, "$20:2", late).place.frame, frame - 1);
}

TEST(LastWrite, TellsAChipFromTheRamUnderIt) {
  const Trace trace =
      record_c64("lda #5 : sta $d020 : lda #$34 : sta 1 : lda #9 : sta $d020 : sta $d021\n- jmp -",
                 {.frames = 2});
  EXPECT_EQ(write_before(trace, "$d020", "frame:1").value, 5);
  EXPECT_EQ(write_before(trace, "$d020", "frame:1").space, Space::Chip);
  EXPECT_EQ(write_before(trace, "$d021", "frame:1").value, 9);
  EXPECT_EQ(write_before(trace, "$d021", "frame:1").space, Space::Memory);
}

TEST(LastWrite, KnowsTheCopperAndABlitThatIsUnderWay) {
  const Trace trace = record_a500(busy_a500, {.frames = 4});
  const PlacedWrite colour = write_before(trace, "COLOR01", "frame:3");
  EXPECT_EQ(colour.by, Write::By::Copper);
  EXPECT_EQ(colour.value, 0xfff);

  // The first blit writes A xor B, which is 1, into every word, from the first to the last.
  const std::string midway = fmt::format("cycle:{}", place_named(trace, "go").cycle + 5000);
  const PlacedWrite blitted = write_before(trace, "plane", midway);
  EXPECT_EQ(blitted.by, Write::By::Blitter);
  EXPECT_EQ(blitted.value, 1);
  EXPECT_EQ(write_before(trace, "plane+10238", midway).cycle, -1);
  EXPECT_EQ(write_before(trace, "plane+10238", "write:hits").by, Write::By::Blitter);
  EXPECT_EQ(write_before(trace, "plane+10238", "write:hits").place.frame, 0);
}

std::vector<std::string> routines_at(const Trace& trace, const std::string& event) {
  const std::string start = fmt::format("frame:{}", second_chunk(trace).first_frame + 3);
  std::vector<std::string> names;
  for (const Call& call : call_stack_at(
           trace, stretch_named(trace, start, event).to.value_or(Place{}).moment_with_pc())) {
    names.push_back(trace.header().symbols.describe(call.routine.value_or(0)));
  }
  return names;
}

TEST(CallStack, HoldsCallsFromBeforeTheKeyframe) {
  const Trace c64 = record_c64(busy_c64, past_a_c64_keyframe);
  EXPECT_THAT(routines_at(c64, "inner"), ElementsAre("inner", "outer"));
  EXPECT_EQ(routines_at(c64, "irq+3").front(), "irq");
  EXPECT_THAT(routines_at(record_a500(busy_a500, past_an_a500_keyframe), "go"),
              ElementsAre("paint", "outer"));
}

// JSR and RTS take 6 cycles each, and the loop 5 a turn but 4 for the last: 5 * x + 11 in all.
TEST(Profile, CountsCyclesApartFromStallsAndInterrupts) {
  const Trace trace = record_c64(R"(
        lda #<irq : sta $fffe : lda #>irq : sta $ffff
        lda #$1b : sta $d011 : lda #100 : sta $d012 : lda #1 : sta $d01a : sta $d019 : cli
-       ldx #10 : jsr delay : ldx #250 : jsr delay : ldx #20 : jsr delay : jmp -
delay   dex : bne delay : rts
irq     asl $d019 : rti)",
                                 {.frames = 5});
  const std::vector<RoutineProfile> profiles = profile_routines(trace, {});
  ASSERT_EQ(profiles.size(), 2);
  EXPECT_THAT(profiles[0].cycles, FieldsAre(61, 111, 1261, testing::_));
  EXPECT_EQ(profiles[0].stalls.minimum, 0);
  EXPECT_GE(profiles[0].stalls.maximum, 80);  // two bad lines at least
  EXPECT_TRUE(profiles[1].is_interrupt);
  EXPECT_THAT(profiles[1].cycles, FieldsAre(7 + 6 + 6, 19, 19, 5 * 19));
}

TEST(Branches, TellsNeverTakenFromNeverReached) {
  const Trace trace = record_c64(R"(
        ldx #3
-       jsr check : dex : bne -
done    jmp done
check   cpx #9 : beq rare
local   cpx #2 : bne + : nop
+       rts
rare    bmi local : rts)",
                                 {.until = "done"});
  EXPECT_THAT(
      count_branches(trace, {}, parse_range("check", trace.header())),
      ElementsAre(FieldsAre(testing::_, "beq rare", 0, 3), FieldsAre(testing::_, testing::_, 2, 1),
                  FieldsAre(testing::_, "bmi local", 0, 0)));
}

void expect_reads_to_follow_from_history(const Trace& trace, Address address) {
  LatchHistory history(trace.header());
  std::uint32_t latched = 0;
  int hits = 0;
  for_each_part(trace, {}, {}, [&](const FramePart& part) {
    for (const LatchEvent& event : history.events_of(part.frame)) {
      if (event.latch->address != address) continue;
      if (event.kind == LatchEvent::Kind::Set) latched |= event.bits;
      if (event.kind == LatchEvent::Kind::Cleared) latched &= ~event.bits;
      if (event.kind != LatchEvent::Kind::Read) continue;
      ASSERT_EQ(event.bits, latched) << "at cycle " << part.frame.cycle_of(event.offset);
      hits += latched != 0 ? 1 : 0;
    }
  });
  EXPECT_GT(hits, 2);
}

TEST(LatchHistory, EachReadReturnsWhatWasSetSinceTheLastClearing) {
  expect_reads_to_follow_from_history(record_c64(busy_c64, {.frames = 4}), 0xd01e);
  expect_reads_to_follow_from_history(record_a500(busy_a500, {.frames = 6}), 0xdff00e);
}

std::string exported(void (*write)(Walk, TextOutput&), const Walk& walk) {
  std::string text;
  TextOutput out([&](std::string_view block) { text += block; });
  write(walk, out);
  out.flush();
  return text;
}

TEST(Export, PerfettoSlicesNestAndKeepToTheStretch) {
  const Trace trace = record_a500(busy_a500, {.frames = 6});
  const auto file = nlohmann::json::parse(
      exported(write_perfetto, {trace, stretch_named(trace, "frame:1", "frame:5")}));
  constexpr double frame_in_microseconds = 313 * 454 / 7.09379;
  std::map<std::string, int> categories;
  int depth = 0;
  for (const auto& event : file["traceEvents"]) {
    const std::string phase = event["ph"];
    if (phase == "M") continue;
    ASSERT_TRUE(event["pid"].is_number() && event["tid"].is_number());
    EXPECT_NEAR(event["ts"].get<double>() + event.value("dur", 0.0), 3 * frame_in_microseconds,
                2.01 * frame_in_microseconds);
    depth += phase == "B" ? 1 : phase == "E" ? -1 : 0;
    ASSERT_GE(depth, 0);
    if (phase != "E") ++categories[event["cat"]];
  }
  EXPECT_EQ(depth, 0);
  EXPECT_EQ(categories["frame"], 4);
  for (const char* category : {"call", "blit", "latch"})
    EXPECT_GT(categories[category], 2) << category;
}

TEST(Listing, GivesABlitsAccesses) {
  const Trace trace = record_a500(busy_a500, {.until = "write:hits"});
  struct : EventVisitor {
    void step(const ListedStep& /*step*/) override { ++counts["step"]; }
    void chip_event(const Frame& /*frame*/, const ChipEvent& event) override {
      const auto* dma = std::get_if<DmaAccess>(&event.what);
      ++counts[dma == nullptr ? "blit" : dma->is_write ? "write" : "read"];
    }
    std::map<std::string, int> counts;
  } counter;
  visit_events({trace, {}, {.blits = true}}, counter);
  EXPECT_EQ(counter.counts,
            (std::map<std::string, int>{{"blit", 1}, {"read", 2 * 5120}, {"write", 5120}}));
}

TEST(FrameMap, ShowsAccessesDmaAndCollisions) {
  const std::string map = frame_map(record_c64(busy_c64, {.frames = 3}), 2, {});
  for (const char* part : {"write D020 = ", "sprite DMA", "bad line DMA", "interrupt handler",
                           "by sprite 0, sprite 1"}) {
    EXPECT_THAT(map, HasSubstr(part));
  }
}

}  // namespace
}  // namespace latchtrace::test
