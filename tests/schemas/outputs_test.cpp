#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "schemas/container/outputs_block.hpp"
#include "schemas/trace.hpp"
#include "schemas/trace_writer.hpp"

namespace latchtrace {
namespace {

Bytes block_of(const std::vector<FrameOutputs>& frames) {
  Bytes block;
  for (const Bytes& part : container::outputs_to_parts(frames))
    block.insert(block.end(), part.begin(), part.end());
  return block;
}

std::vector<FrameOutputs> random_outputs(std::size_t count) {
  std::mt19937_64 random(1);
  std::vector<FrameOutputs> frames(count);
  for (std::size_t i = 0; i < count; ++i) {
    frames[i].picture = i > 0 && random() % 2 == 0 ? frames[random() % i].picture : random();
    for (std::uint32_t offset = 0; random() % 4 != 0; offset += random() % 5000) {
      frames[i].sound.push_back({offset, static_cast<Address>(random() % 0x1000000),
                                 static_cast<std::uint32_t>(random())});
    }
  }
  return frames;
}

Trace trace_with(const std::vector<std::optional<FrameOutputs>>& frames, const Header& header) {
  const ScratchFolder folder;
  OutputFile file(folder.path() / "run.ltr");
  TraceWriter writer(file, *header.machine);
  for (const std::optional<FrameOutputs>& outputs : frames) {
    Frame frame{.register_count = header.machine->cpu.register_names.size()};
    frame.registers.assign(std::vector<std::uint32_t>(frame.register_count));
    writer.add_frame(frame, outputs);
  }
  writer.finish(header, {});
  file.commit();
  return Trace(folder.path() / "run.ltr");
}

TEST(Outputs, ComeBackChunkByChunkAndSoDoLoans) {
  const std::vector<FrameOutputs> frames = random_outputs(300);
  const Header header{
      .machine = &machine_named("a500"),
      .loans = {{Loan::Kind::Register, 0x1234, 3, 4, {1, std::nullopt, 0, 0xffffffff}}},
      .frame_limit = 300};
  const Trace trace = trace_with({frames.begin(), frames.end()}, header);
  EXPECT_EQ(trace.summary().format_version, 2);
  EXPECT_TRUE(trace.header() == header);
  ASSERT_TRUE(trace.has_outputs());
  for (std::size_t i = 0; i < trace.chunks().size(); ++i) {
    const Chunk& chunk = trace.chunks()[i];
    EXPECT_TRUE(std::ranges::equal(trace.outputs(i),
                                   std::span(frames).subspan(chunk.first_frame, chunk.frames)));
  }
}

TEST(Outputs, ADigestThatRepeatsCostsNextToNothing) {
  const std::vector<std::optional<FrameOutputs>> still(256, FrameOutputs{0x123456789abcdef});
  const Header header{.machine = &machine_named("c64")};
  EXPECT_LT(trace_with(still, header).summary().output_size,
            trace_with({still.front()}, header).summary().output_size + 48);
}

TEST(Outputs, AreInEveryChunkOrInNone) {
  const Header header{.machine = &machine_named("a500")};
  std::vector<std::optional<FrameOutputs>> frames(130);
  EXPECT_FALSE(trace_with(frames, header).has_outputs());
  EXPECT_THROW(std::ignore = trace_with(frames, header).outputs(0), Error);
  frames[128] = frames[129] = FrameOutputs{};
  EXPECT_THROW(trace_with(frames, header), Error);
}

TEST(Outputs, ABlockThatNoWriterMakesIsRefused) {
  const Bytes block = block_of(random_outputs(12));
  EXPECT_THROW(container::outputs_from(block, 11), Error);
  EXPECT_THROW(container::outputs_from(block, 13), Error);
  for (std::size_t size = 0; size < block.size(); ++size) {
    EXPECT_THROW(container::outputs_from(ByteView(block).first(size), 12), Error) << size;
  }
  // The columns' sizes, then a repeat of the frame before the first.
  EXPECT_THROW(container::outputs_from(Bytes{1, 0, 1, 0, 0, 0, 1, 0}, 1), Error);
  // A new digest, and more changes of sound than there are bytes.
  EXPECT_THROW(
      container::outputs_from(Bytes{1, 8, 3, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 255, 255, 127}, 1),
      Error);
}

}  // namespace
}  // namespace latchtrace
