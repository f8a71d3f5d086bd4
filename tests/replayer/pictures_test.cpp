#include <gmock/gmock.h>

#include <map>
#include <set>

#include "models/c64/c64.hpp"
#include "models/c64/cartridge.hpp"
#include "recorder/rerecord.hpp"
#include "replayer/projector.hpp"
#include "replayer/repainter.hpp"
#include "tests/replayer/programs.hpp"
#include "tests/replayer/random_scenes.hpp"

namespace latchtrace::test {
namespace {

std::uint64_t hash_of_pixels(const Picture& picture) {
  return hash_of(
      {reinterpret_cast<const std::uint8_t*>(picture.pixels.data()), 4 * picture.pixels.size()});
}

std::vector<Trace> random_scenes() {
  std::vector<Trace> scenes;
  unsigned seed = 0;
  for (const char* machine : {"c64", "c64", "c64-ntsc"})
    scenes.push_back(record_c64(random_c64_scene(++seed), {.machine = machine, .frames = 20}));
  for (const char* machine : {"a500", "a500", "a500-ntsc"})
    scenes.push_back(record_a500(random_a500_scene(++seed), {.machine = machine, .frames = 20}));
  return scenes;
}

std::vector<TimedStore> stores_of(const Frame& frame) {
  std::vector<TimedStore> stores;
  for (const Step& step : frame.steps) {
    for (const Access access : frame.accesses_of(step)) {
      if (access.is_write())
        stores.push_back({frame.cycle_of(step.offset) + access.offset(), access});
    }
  }
  return stores;
}

// The recording reuses rows and spans. The projector paints every one.
TEST(PictureDigest, IsEqualExactlyWhereThePixelsAre) {
  for (const Trace& trace : random_scenes()) {
    Projector projector(trace, {});
    std::set<std::uint64_t> digests;
    std::set<std::uint64_t> pictures;
    std::set<std::pair<std::uint64_t, std::uint64_t>> pairs;
    std::uint64_t frame = 0;
    for (const FrameOutputs& outputs : all_outputs(trace)) {
      const std::uint64_t picture = hash_of_pixels(projector.picture(frame++));
      digests.insert(outputs.picture);
      pictures.insert(picture);
      pairs.emplace(outputs.picture, picture);
    }
    EXPECT_EQ(digests.size(), pairs.size());
    EXPECT_EQ(pictures.size(), pairs.size());
    EXPECT_THAT(pairs.size(), testing::AllOf(testing::Gt(5), testing::Lt(frame)));
  }
}

TEST(PictureDigest, IsThatOfThePixelsThatAreProjected) {
  for (const Trace& trace : random_scenes()) {
    latchtrace::Run run(launch_again(trace, {}, Start::AtEntry).model, trace.header());
    run.draw(Drawing::Pictures);
    Frame frame;
    for (const FrameOutputs& outputs : all_outputs(trace)) {
      run.advance();
      run.take_frame(frame);
      ASSERT_EQ(run.picture_digest(), outputs.picture)
          << trace.machine().name << " " << frame.number;
    }
  }
}

std::uint64_t last_digest(const Trace& trace) { return all_outputs(trace).back().picture; }

TEST(PictureDigest, DoesNotDependOnHowThePixelsWereMade) {
  const auto c64 = [](const std::string& code) {
    return last_digest(record_c64(code + "\njmp *", {.frames = 3}));
  };
  const std::uint64_t by_border = c64("lda #2 : sta $d020 : lda #0 : sta $d011");
  EXPECT_EQ(c64("lda #2 : sta $d020 : sta $d021"), by_border);
  EXPECT_NE(c64("lda #2 : sta $d020 : sta $d021 : sta $0400"), by_border);

  const auto a500 = [](const std::string& code) {
    return last_digest(record_a500(code + "\n1: bra 1b", {.frames = 3}));
  };
  // One line of a hires plane, shown again and again.
  const std::string planes = R"(
        move.l #0x2c812cc1,0x8e(a5); move.l #0x003c00d4,0x92(a5); move.w #-80,0x108(a5)
        move.l #0x40000,0xe0(a5); move.w #0x5a5a,0x40010
        move.w #0x9200,0x100(a5); move.w #0x8300,0x96(a5)
)";
  EXPECT_EQ(a500(planes + "move.l #0x01230123,0x180(a5)"), a500("move.w #0x123,0x180(a5)"));
  EXPECT_NE(a500(planes + "move.l #0x01230124,0x180(a5)"), a500("move.w #0x123,0x180(a5)"));
}

// A white character at the top left of a black screen.
std::uint64_t digest_of_character(const c64::Roms& roms, std::uint8_t code, bool lower_case) {
  const auto machine = c64::make_c64(machine_named("c64"), roms, nullptr);
  machine->store(0x400, Bytes(1000, code));
  machine->poke(0xd800, 1);
  machine->poke(0xd011, 0x1b);
  machine->poke(0xd016, 0x08);
  machine->poke(0xd018, lower_case ? 0x16 : 0x14);
  machine->draw(Drawing::Digests);
  machine->idle_to_frame_end();
  Frame frame;
  machine->take_frame(frame);
  return machine->canvas()->digest_of(machine->now());
}

TEST(PictureDigest, HasAStandInForEachScreenCodeWhateverGlyphsTheHostHas) {
  const c64::Roms none{.characters_are_stand_ins = true, .absent = true};
  c64::Roms borrowed = none;
  borrowed.characters.fill(0x5a);
  std::set<std::uint64_t> digests;
  for (unsigned glyph = 0; glyph < 512; ++glyph)
    digests.insert(digest_of_character(none, glyph, glyph >= 256));
  // Each set has two spaces and two reversed ones.
  EXPECT_EQ(digests.size(), 512 - 8 + 2);
  EXPECT_EQ(digest_of_character(none, ' ', false), digest_of_character({}, 1, false));
  EXPECT_EQ(digest_of_character(borrowed, 1, false), digest_of_character(none, 1, false));
  borrowed.absent = false;
  EXPECT_EQ(digest_of_character(borrowed, 1, false), digest_of_character(none, 1, false));
  borrowed.characters_are_stand_ins = false;
  EXPECT_NE(digest_of_character(borrowed, 1, false), digest_of_character(none, 1, false));
}

TEST(PictureDigest, OfALastFrameDoesNotDependOnWhereTheBeamWas) {
  const auto c64 = [](int delay, const RecordOptions& options) {
    return record_c64(
        fmt::format("ldy #{}\n- dex : bne - : dey : bne -\nlda #5 : sta $d020\ndone jmp done",
                    delay),
        options);
  };
  const auto a500 = [](int delay, const RecordOptions& options) {
    return record_a500(
        fmt::format("move.w #{},d0\n1: dbra d0,1b\nmove.w #0x5a5,0x180(a5)\ndone: bra done",
                    700 * delay),
        options);
  };
  for (const auto record : {+c64, +a500}) {
    const Trace whole = record(1, {.frames = 3});
    for (const int delay : {1, 9, 25}) {
      const Trace cut = record(delay, {.until = "done"});
      EXPECT_EQ(last_digest(cut), last_digest(whole));
      EXPECT_TRUE(Projector(cut, {}).picture(cut.summary().frames - 1).pixels ==
                  Projector(whole, {}).picture(2).pixels);
    }
  }
}

TEST(PictureDigest, OfAFirstFrameDoesNotDependOnWhereInItTheProgramWasEntered) {
  for (const char* beam : {"3,0", "150,20"}) {
    const Trace trace = record_c64("jmp *", {.frames = 2, .settings = {{"entry-beam", beam}}});
    Projector projector(trace, {});
    EXPECT_THAT(projector.picture(0).pixels, testing::Each(0));
    EXPECT_NE(projector.picture(1).pixels.front(), 0);
    const Trace black = record_c64("lda #0 : sta $d020 : sta $d021 : jmp *", {.frames = 2});
    EXPECT_EQ(all_outputs(trace).front().picture, last_digest(black));
  }
}

// The CPU waits for the bus for three frames at a time.
constexpr const char* starved_a500 = R"(
        move.w #0x8640,0x96(a5); move.l #0x0f000000,0x40(a5); clr.l 0x60(a5); clr.l 0x64(a5)
main:   addq.w #1,d7; move.w d7,0x180(a5); move.l #0x40000,0x54(a5)
        move.w #0,0x58(a5); nop; nop; nop; nop; bra main
)";

void expect_any_order(const Trace& trace, const std::vector<std::uint64_t>& frames) {
  latchtrace::Run run(launch_again(trace, {}, Start::AtEntry).model, trace.header());
  run.draw(Drawing::Pictures);
  std::map<std::uint64_t, Picture> expected;
  for (Frame frame; run.frame() < trace.summary().frames;) {
    run.advance();
    run.take_frame(frame);
    if (std::ranges::count(frames, frame.number) != 0) run.show_picture(expected[frame.number]);
  }
  Projector projector(trace, {});
  for (const std::uint64_t frame : frames) {
    if (frame % 2 == 0) {
      EXPECT_EQ(projector.snapshot(frame).frame, frame);
    }
    const Picture& picture = projector.picture(frame);
    EXPECT_TRUE(picture.pixels == expected[frame].pixels) << frame;
    EXPECT_TRUE(picture.objects == expected[frame].objects) << frame;
  }
}

TEST(Projector, GivesTheSamePicturesInAnyOrder) {
  expect_any_order(record_c64(busy_c64, {.machine = "c64-ntsc", .frames = 260}),
                   {257, 256, 258, 259, 258, 3, 0, 1, 255});
  expect_any_order(record_a500(starved_a500, past_an_a500_keyframe),
                   {130, 129, 128, 135, 131, 7, 0, 2, 2, 11});
}

TEST(Repainter, GivesTheTruePicturesWithEachStoreAtItsTrueTime) {
  std::vector<Trace> traces = random_scenes();
  traces.push_back(record_c64(busy_c64, {.frames = 8}));
  traces.push_back(record_a500(starved_a500, {.frames = 12}));
  for (const Trace& trace : traces) {
    Projector projector(trace, {});
    Repainter repainter(trace, {});
    FrameReader reader(trace);
    for (Frame frame; reader.next(frame);) {
      if (frame.number % 7 == 0) repainter.start(projector.snapshot(frame.number));
      EXPECT_TRUE(repainter.next_frame(stores_of(frame)).pixels ==
                  projector.picture(frame.number).pixels)
          << trace.machine().name << ", frame " << frame.number;
    }
  }
}

// Two blits, of which the second reads what the first wrote, and then the display that shows them.
constexpr const char* blits_a500 = R"(
        move.w #0x83c0,0x96(a5); move.l #-1,0x44(a5); clr.l 0x64(a5); move.w #0xf0f0,0x74(a5)
        move.l #0x01f00000,0x40(a5); move.l #0x40000,0x54(a5); move.w #100*64+20,0x58(a5)
        bsr wait
        move.l #0x29f00000,0x40(a5); move.l #0x40000,0x50(a5); move.l #0x50000,0x54(a5)
        move.w #100*64+20,0x58(a5)
        bsr wait
        move.l #0x2c812cc1,0x8e(a5); move.l #0x003800d0,0x92(a5); move.w #0x1200,0x100(a5)
        move.w #0xfff,0x182(a5); move.l #copper,0x80(a5)
1:      bra 1b
wait:   tst.w 2(a5)
1:      btst #6,2(a5); bne 1b; rts
copper: .word 0xe0,5,0xe2,0,0xffff,0xfffe
)";

TEST(Repainter, MakesABurstOfStoresAndItsBlitsInOrder) {
  const Trace trace = record_a500(blits_a500, {.frames = 2});
  Frame frame;
  FrameReader(trace).next(frame);
  std::vector<TimedStore> stores = stores_of(frame);
  Projector projector(trace, {});
  Repainter repainter(trace, {});
  const MachineSnapshot start = projector.snapshot(0);
  ASSERT_GT(std::ranges::count(projector.picture(1).pixels, 0xffffff), 100 * 300);
  for (const Cycle at : {Cycle{-5}, Cycle{50'001}, Cycle{frame.timing.length - 4}}) {
    for (TimedStore& store : stores) store.at = at;
    repainter.start(start);
    repainter.next_frame(stores);
    EXPECT_TRUE(repainter.next_frame({}).pixels == projector.picture(1).pixels) << at;
  }
}

TEST(Repainter, TellsAChipFromTheRamBelowIt) {
  const Trace trace = record_c64("jmp *", {.frames = 2});
  Projector projector(trace, {});
  Repainter repainter(trace, {});
  const auto border_after = [&](Space space) {
    repainter.start(projector.snapshot(1));
    const TimedStore stores[] = {
        {0,
         {AccessKind::Write, Width::Byte, Space::Memory, 1,
          space == Space::Chip ? std::uint16_t{0x34} : std::uint16_t{0x35}, 0}},
        {0, {AccessKind::Write, Width::Byte, space, 0xd020, 1, 0}}};
    return repainter.next_frame(stores).pixels.front();
  };
  EXPECT_EQ(border_after(Space::Chip), 0xffffff);
  EXPECT_EQ(border_after(Space::Memory), projector.picture(1).pixels.front());
}

TEST(Repainter, TakesAnyStoresAtAnyTimes) {
  std::mt19937 random(3);
  for (const bool is_c64 : {true, false}) {
    const Trace trace =
        is_c64 ? record_c64(busy_c64, {.frames = 3}) : record_a500(busy_a500, {.frames = 3});
    Repainter repainter(trace, {});
    const MachineSnapshot start = Projector(trace, {}).snapshot(2);
    repainter.start(start);
    Cycle at = start.cycle;
    for (int frame = 0; frame < 12; ++frame) {
      std::vector<TimedStore> stores;
      for (int i = 0; i < 1500; ++i) {
        at += random() % 2 == 0 ? 0 : static_cast<Cycle>(random() % (is_c64 ? 60 : 400));
        const Address amiga =
            random() % 8 == 0 ? 0xbfc000 + random() % 0x4000 : 0xdff000 + random() % 0x200;
        stores.push_back({at,
                          {AccessKind::Write, is_c64 ? Width::Byte : Width::Word, Space::Chip,
                           is_c64 ? static_cast<Address>(0xd000 + random() % 0x1000) : amiga,
                           static_cast<std::uint16_t>(random()), 0}});
      }
      EXPECT_FALSE(repainter.next_frame(stores).pixels.empty());
    }
  }
}

}  // namespace
}  // namespace latchtrace::test
