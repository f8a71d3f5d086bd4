#include "replayer/replay.hpp"

#include <gmock/gmock.h>

#include <random>

#include "recorder/request.hpp"
#include "recorder/run.hpp"
#include "schemas/trace_writer.hpp"
#include "tests/replayer/programs.hpp"

namespace latchtrace::test {
namespace {

// The oracle for a seek: a new machine run from the entry, with no keyframe.
class StraightRun {
 public:
  explicit StraightRun(const Header& header)
      : run_(launch({header.machine, {header.program_name, header.program}}).model, header.input) {}

  Model& to(const Place& place) {
    while (run_.frame() < place.frame) {
      if (run_.frame() + 3 >= place.frame) run_.model().start_drawing();
      run_.advance();
      run_.take_frame(frame_);
    }
    run_.advance({.cycle = place.cycle});
    run_.take_frame(frame_);
    return run_.model();
  }

 private:
  Run run_;
  Frame frame_;
};

void expect_same_state(Model& sought, Model& straight) {
  EXPECT_EQ(sought.now(), straight.now());
  EXPECT_EQ(sought.pc(), straight.pc());
  EXPECT_TRUE(std::ranges::equal(sought.registers(), straight.registers()));
  EXPECT_TRUE(sought.chip_state() == straight.chip_state());
  EXPECT_TRUE(sought.picture().pixels == straight.picture().pixels);
  EXPECT_TRUE(std::ranges::equal(sought.ram(), straight.ram(), [](RamRegion a, RamRegion b) {
    return std::memcmp(a.bytes.data(), b.bytes.data(), a.bytes.size()) == 0;
  }));
}

// Seeks, in no order, to random cycles and to random slots of each DMA channel.
void check_seeks(const Trace& trace, const std::vector<std::string_view>& channels) {
  const Chunk& second = second_chunk(trace);
  ASSERT_TRUE(second.has_keyframe);
  std::mt19937 random(7);
  Replay replay(trace, {.draws = true});
  std::vector<Cycle> cycles{second.first_cycle};
  for (int i = 0; i < 3; ++i)
    cycles.push_back(second.first_cycle + random() % (trace.summary().cycles - second.first_cycle));
  for (const std::string_view channel : channels) {
    std::vector<DmaAccess> slots = replay.dma_of(second.first_frame + 2);
    std::erase_if(slots, [&](const DmaAccess& slot) { return !slot.channel.starts_with(channel); });
    ASSERT_FALSE(slots.empty()) << channel;
    for (int i = 0; i < 3; ++i) cycles.push_back(slots[random() % slots.size()].at);
  }
  std::ranges::sort(cycles);

  StraightRun straight(trace.header());
  for (const Cycle cycle : cycles) {
    SCOPED_TRACE(cycle);
    const Place place = place_named(trace, fmt::format("cycle:{}", cycle));
    ASSERT_FALSE(replay.seek_frame(random() % 2 == 0 ? 1 : second.first_frame + 3));
    ASSERT_FALSE(replay.seek(place));
    expect_same_state(replay.model(), straight.to(place));
  }
}

TEST(Seek, EqualsRunningStraightThereOnTheC64) {
  check_seeks(record_c64(busy_c64, past_a_c64_keyframe), {"sprite", "bad line"});
}

TEST(Seek, EqualsRunningStraightThereOnTheA500) {
  check_seeks(record_a500(busy_a500, past_an_a500_keyframe), {"sprite", "blitter"});
}

// What another version of the model might have recorded: other keyframes, one other value.
Trace with_one_read_changed(const Trace& trace, std::uint64_t in_frame, std::size_t& step) {
  return scratch_trace("older.ltr", [&](const std::filesystem::path& path) {
    OutputFile file(path);
    TraceWriter writer(file, trace.machine());
    FrameReader reader(trace);
    for (Frame frame; reader.next(frame); writer.add_frame(frame)) {
      if (writer.at_chunk_start()) writer.add_keyframe({.state = {1, 2, 3}});
      if (frame.number != in_frame) continue;
      step = find_step(frame, parse_event("inner+3", trace.header())).value_or(0);
      Access& read = frame.accesses[frame.steps[step].first_access + 3];
      read = Access(read.bits() ^ (std::uint64_t{1} << Access::value_shift));
    }
    Header header = trace.header();
    header.model = "c64/0";
    writer.finish(header, trace.summary().stop);
    file.commit();
  });
}

TEST(Replay, RunsAnotherModelsTraceFromItsStartToWhereTheyPart) {
  std::size_t step = 0;
  const Trace today = record_c64(busy_c64, past_a_c64_keyframe);
  const std::uint64_t changed = second_chunk(today).first_frame + 5;
  const Trace older = with_one_read_changed(today, changed, step);
  Replay replay(older);
  EXPECT_FALSE(replay.seek_frame(changed - 1));
  const Mismatch mismatch = replay.verify().value_or(Mismatch{});
  EXPECT_EQ(mismatch.place.frame, changed);
  EXPECT_EQ(mismatch.place.step, step);
  EXPECT_EQ(mismatch.what, "the bus accesses");
}

TEST(Replay, DrawingChangesNoEvent) {
  REQUIRE_SHARED("cases/busy");
  for (const char* program : {"cases/busy/c64.prg", "cases/busy/a500.exe"}) {
    const Trace trace = record_on_the_spot(shared_path(program), {.frames = 140});
    Replay replay(trace, {.draws = true});
    for (std::uint64_t frame = 0; frame < 140; ++frame)
      ASSERT_FALSE(replay.seek_frame(frame)) << program << ", frame " << frame;
  }
}

TEST(Replay, VerifiesARunThatEndsInAnyWay) {
  const std::pair<const char*, StopReason> endings[] = {{"rts", StopReason::Exit},
                                                        {"!byte 2", StopReason::Crash}};
  for (const auto& [code, reason] : endings) {
    const Trace trace = record_c64(std::string("lda #$37\nsta 1\n") + code, {});
    EXPECT_EQ(trace.summary().stop.reason, reason);
    EXPECT_FALSE(Replay(trace).verify());
    EXPECT_FALSE(Replay(trace).seek(end_of(trace)));
  }
  EXPECT_FALSE(Replay(record_c64("nop", {.until = "$080d"})).verify());
}

}  // namespace
}  // namespace latchtrace::test
