#include <gmock/gmock.h>

#include <map>

#include "replayer/replay.hpp"
#include "schemas/trace_writer.hpp"
#include "tests/replayer/programs.hpp"

namespace latchtrace::test {
namespace {

using Streams = std::map<std::string, std::vector<std::uint32_t>>;

Streams streams_of(const Trace& trace) {
  Streams streams;
  for (const FrameOutputs& outputs : all_outputs(trace)) {
    for (const SoundChange& change : outputs.sound) {
      streams[name_of_sound(trace.machine(), change.address)].push_back(change.value);
    }
  }
  return streams;
}

TEST(Sound, OfTheSidIsEachChangeOfBitsThatCount) {
  const Trace trace = record_c64(R"(
        lda #$21 : sta $d401 : sta $d401 : sta $d421 : lda #$22 : sta $d7e1
        lda #$f8 : sta $d403 : sta $d415 : lda #$08 : sta $d403 : lda #$ff : sta $d415
        sta $d419 : sta $d41f : lda #$34 : sta 1 : sta $d400
        jmp *)",
                                 {.frames = 1});
  EXPECT_EQ(streams_of(trace), (Streams{{"D401", {0x21, 0x22}}, {"D403", {8}}, {"D415", {7}}}));
  // The 17 cycles of record_c64(), two of LDA, and three before STA's write.
  EXPECT_EQ(trace.outputs(0)[0].sound[0].offset, 17 + 2 + 3);
}

// Plays `first` once and then `second` for ever, on channel 1.
Streams played(const std::string& padding, const std::string& first, const std::string& second) {
  return streams_of(record_a500(fmt::format(R"(
        move.l #first,0xb0(a5); move.w #2,0xb4(a5); move.w #200,0xb6(a5); move.w #0x17f,0xb8(a5)
        move.w #0x40,0xb8(a5); move.w #0x7fff,0x9c(a5); move.w #0x8202,0x96(a5)
1:      btst #0,0x1e(a5); beq 1b
        move.l #second,0xb0(a5); move.w #2000,d0
1:      dbra d0,1b
        move.w #2,0x96(a5); move.w #2000,d0
1:      dbra d0,1b
        move.w #0x8002,0x96(a5)
1:      bra 1b
        {}
first:  .long {}
second: .long {}
)",
                                            padding, first, second),
                                {.frames = 2}));
}

TEST(Sound, OfPaulaHasEachNewBlockByItsBytesAndNotItsAddress) {
  Streams streams = played("", "0x01020304", "0x05060708");
  EXPECT_EQ(played(".space 10", "0x01020304", "0x05060708"), streams);
  const auto digest = [](const Bytes& bytes) { return static_cast<std::uint32_t>(hash_of(bytes)); };
  const std::uint32_t second = digest({5, 6, 7, 8});
  EXPECT_EQ(streams, (Streams{{"AUD1PER", {200}},
                              {"AUD1VOL", {64}},
                              {"channel 1's DMA", {1, 0, 1}},
                              {"channel 1's samples", {digest({1, 2, 3, 4}), second, second}}}));
}

TEST(Sound, OfPaulaHasTheCoppersWritesTheFilterAndModulation) {
  const Trace trace = record_a500(R"(
        bset #1,0xbfe001; bclr #1,0xbfe001; bclr #1,0xbfe001; bset #1,0xbfe001
        move.w #0x8100,0x9e(a5); move.w #0x8011,0x9e(a5)
        move.w #0x0505,0xda(a5); move.w #0x0505,0xda(a5); move.w #0x7f80,0xda(a5); move.w #0x7f80,0xda(a5)
        move.l #copper,0x80(a5); move.w d0,0x88(a5); move.w #0x8280,0x96(a5)
1:      bra 1b
copper: .word 0x8001,0xfffe,0xa8,10,0xa8,20,0xffff,0xfffe
)",
                                  {.frames = 2});
  Streams streams = streams_of(trace);
  ASSERT_GE(streams["the filter"].size(), 2);
  EXPECT_THAT(std::span(streams["the filter"]).last(2), testing::ElementsAre(1, 0));
  streams.erase("the filter");
  EXPECT_EQ(streams, (Streams{{"ADKCON", {0x11}},
                              {"AUD3DAT", {0x0505, 0x7f80, 0x7f80}},
                              {"AUD0VOL", {10, 20, 10, 20}}}));
}

Trace with_other_outputs(const Trace& trace,
                         const std::function<void(std::vector<FrameOutputs>&)>& change) {
  std::vector<FrameOutputs> outputs = all_outputs(trace);
  change(outputs);
  return scratch_trace("other.ltr",
                       [&](const std::filesystem::path& path) {
                         OutputFile file(path);
                         TraceWriter writer(file, trace.machine());
                         FrameReader reader(trace);
                         for (Frame frame; reader.next(frame);)
                           writer.add_frame(frame, outputs[frame.number]);
                         writer.finish(trace.header(), trace.summary().stop);
                         file.commit();
                       },
                       {});
}

TEST(Replay, HoldsTheOutputsAgainstTheModel) {
  const Trace trace = record_c64(
      "ldy #40\n- dex : bne - : sty $d400 : sty $d020 : dey : bne -\ndone nop", {.until = "done"});
  EXPECT_FALSE(Replay(trace).verify());
  for (const std::uint64_t frame : {std::uint64_t{1}, trace.summary().frames - 1}) {
    const Trace picture =
        with_other_outputs(trace, [&](auto& outputs) { ++outputs[frame].picture; });
    const Mismatch mismatch = Replay(picture).verify().value_or(Mismatch{});
    EXPECT_EQ(mismatch.what, "the pixels");
    EXPECT_EQ(mismatch.place.frame, frame);
  }
  const Trace sound =
      with_other_outputs(trace, [](auto& outputs) { ++outputs[1].sound.at(0).value; });
  EXPECT_EQ(Replay(sound).verify().value_or(Mismatch{}).what, "the changes of sound");
}

}  // namespace
}  // namespace latchtrace::test
