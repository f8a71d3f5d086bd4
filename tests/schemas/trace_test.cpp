#include "schemas/trace.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "schemas/codec/encoder.hpp"
#include "schemas/container/layout.hpp"
#include "schemas/trace_writer.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Steps that no CPU would make. Each number is mostly a function of earlier ones and sometimes
// noise, so that formulas are learned, contradicted and replaced.
class FrameGenerator {
 public:
  // With `is_unrolled`, the small loop takes turns with one through nearly all of 64 KB.
  FrameGenerator(const Machine& machine, unsigned seed, bool is_unrolled = false)
      : machine_(machine),
        is_unrolled_(is_unrolled),
        random_(seed),
        registers_(machine.cpu.register_names.size()) {}

  Frame next(std::size_t steps) {
    Frame frame{.timing = {origin_, 20000, below(2) == 0}, .register_count = registers_.size()};
    origin_ += 20000;
    frame.registers.assign(registers_);
    frame.end_offset = below(8);
    for (std::size_t i = 0; i < steps; ++i) add_step(frame);
    for (std::uint32_t offset = below(900); offset < 2000; offset += below(900)) {
      frame.copper_writes.push_back({offset, 0xdff180, below(4096), below(1 << 19)});
      frame.blits.push_back({.offset = offset, .duration = below(700), .control = below(2) << 26});
      frame.displayed.push_back({offset, Layer::Bitplane, 1, below(1 << 19), 40, 200, -40});
    }
    return frame;
  }

 private:
  std::uint32_t below(std::uint64_t limit) { return random_() % limit; }
  std::uint32_t mostly(std::uint32_t value) { return below(40) == 0 ? random_() : value; }

  void add_step(Frame& frame) {
    const bool wide = machine_.cpu.id == Cpu::M68000;
    const std::uint32_t register_mask = wide ? ~0U : 0xff;
    const std::uint32_t site = (is_unrolled_ ? pc_ % 74 : pc_) * 2654435761U >> 8;
    const std::uint32_t count = below(200) == 0 ? below(Step::max_accesses + 1) : site % 6;
    Step step{.offset = frame.end_offset,
              .pc = pc_,
              .code = mostly(site << 8),
              .first_access = static_cast<std::uint32_t>(frame.accesses.size()),
              .access_count = static_cast<std::uint16_t>(count),
              .kind = below(60) == 0 ? StepKind(1 + below(2)) : StepKind::Instruction};
    std::uint32_t offset = 0;
    std::uint32_t value = registers_[site % 3];
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t wait = below(30) == 0 ? below(300) : 0;
      const Width width = wide && (site >> i % 32) % 3 != 0 ? Width::Word : Width::Byte;
      const Address address = mostly((site >> 4) % 2 == 0 ? pc_ + i : 0x400 + registers_[1] % 64);
      value = mostly(value + i) & (width == Width::Word ? 0xffff : 0xff);
      step.stall += wait;
      offset += wait;
      frame.accesses.push_back(Access(AccessKind((site + i) % 5), width, Space((site >> 9) % 2),
                                      address & machine_.cpu.address_mask, value, offset));
      offset += machine_.cpu.bus_clocks;
    }
    const std::size_t target = mostly(site >> 3) % registers_.size();
    registers_[target] =
        mostly(site % 2 == 0 ? registers_[target] + value : value ^ registers_[0]) & register_mask;
    frame.registers.append(registers_);
    frame.steps.push_back(step);
    frame.end_offset += offset + (below(50) == 0 ? below(70) : 2);
    if (is_unrolled_ && ++steps_ % 1000 >= 200) {
      pc_ = mostly(far_pc_ += 2) & 0xfffe;
      return;
    }
    pc_ = mostly(0x1000 + (pc_ + ((registers_[2] & 1) != 0 ? 2 : 6)) % 64) & 0xfffe;
  }

  const Machine& machine_;
  bool is_unrolled_;
  std::mt19937 random_;
  std::vector<std::uint32_t> registers_;
  Address pc_ = 0x1000;
  Address far_pc_ = 0;
  unsigned steps_ = 0;
  Cycle origin_ = -7;
};

Header full_header(const Machine& machine) {
  return {.machine = &machine,
          .producer = "a test",
          .model = "none",
          .coverage = {.beam = false, .text_only_code = true, .registers = 5, .status_bits = 3},
          .program_name = "caf\xe9.prg",
          .program = {1, 8, 0x60},
          .loaded_hash = 77,
          .entry = 0x801,
          .firmware = {{"kernal", "k.bin", 9, true}},
          .input = {{3, Device::MouseMove, -4, 5}},
          .settings = {{"file", "game"}},
          .symbols = {{{0x801, 2, 0, {4, 8}}, {0x900, 1}},
                      {{"start", 0x801}},
                      {{0x801, 1, "z.s", 2}, {0x802, 1, "a.s", 9}}}};
}

Keyframe keyframe_at(std::size_t frame) {
  Bytes memory(5000, 7);
  memory[frame % memory.size()] = frame / 128;
  return {{{0x100, memory}}, Bytes(1 + frame % 3, 9)};
}

class TraceFile : public testing::Test {
 protected:
  // Gives the frames as they should come back.
  std::vector<Frame> write(const Machine& machine, unsigned seed, std::size_t frames,
                           std::size_t steps, bool is_unrolled = false) {
    OutputFile file(path_);
    TraceWriter writer(file, machine);
    FrameGenerator generator(machine, seed, is_unrolled);
    std::vector<Frame> written;
    std::uint64_t instructions = 0;
    for (std::size_t i = 0; i < frames; ++i) {
      if (writer.at_chunk_start()) writer.add_keyframe(keyframe_at(i));
      Frame frame = generator.next(i % 17 == 5 ? 0 : steps);
      frame.number = i;
      frame.first_instruction =
          std::exchange(instructions, instructions + frame.instruction_count());
      written.push_back(frame);
      writer.add_frame(frame);
    }
    writer.finish(full_header(machine), stop_);
    file.commit();
    return written;
  }

  static void expect_frames(FrameReader reader, std::span<const Frame> expected) {
    Frame frame;
    for (const Frame& want : expected) {
      ASSERT_TRUE(reader.next(frame));
      ASSERT_TRUE(frame == want) << "frame " << want.number;
    }
    EXPECT_FALSE(reader.next(frame));
  }

  void expect_refused(const std::string& bytes, std::string_view why) const {
    test::write_file(folder_.path() / "bad.ltr", bytes);
    EXPECT_THAT([&] { Trace(folder_.path() / "bad.ltr"); },
                ThrowsMessage<Error>(HasSubstr("bad.ltr: ")))
        << why;
    std::filesystem::remove(folder_.path() / "bad.ltr");
  }

  ScratchFolder folder_;
  std::filesystem::path path_ = folder_.path() / "run.ltr";
  Stop stop_{StopReason::Until, 0x42, 0x1234, "why"};
};

TEST_F(TraceFile, AnyEventsComeBackAsTheyWentIn) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Machine& machine = machines()[seed % machines().size()];
    SCOPED_TRACE(seed);
    const std::vector<Frame> frames = write(machine, seed, 270, 50);
    const Trace trace(path_);
    expect_frames(FrameReader(trace), frames);
    EXPECT_TRUE(trace.header() == full_header(machine));
    EXPECT_TRUE(trace.summary().stop == stop_);
    EXPECT_EQ(trace.summary().frames, 270);
  }
}

TEST_F(TraceFile, SoDoThoseOfTooManyAddressesForARecipeEach) {
  for (const char* name : {"c64", "a500"}) {
    const std::vector<Frame> frames = write(machine_named(name), 3, 280, 300, true);
    const Trace trace(path_);
    expect_frames(FrameReader(trace), frames);
    std::map<Address, std::uint64_t> executions;
    for (const Frame& frame : std::span(frames).first(trace.chunks()[1].first_frame)) {
      for (const Step& step : frame.steps)
        executions[step.pc] += step.kind == StepKind::Instruction ? 1 : 0;
    }
    EXPECT_GT(executions.size(), 20'000);
    for (Address pc = 0; pc < 0x10000; pc += 98) ASSERT_EQ(trace.executions(0, pc), executions[pc]);
  }
}

TEST_F(TraceFile, UnrolledCodeTakesUnderABitAnInstruction) {
  const auto program = test::assemble_a500(folder_.path(), "unrolled", R"(
        lea 0x60000,a0
main:   i = 0
        .rept 14000
        move.w i*14%8000(a0),d0
        add.w d1,d0
        move.w d0,8000+i(a0)
        i = (i+2)%8000
        .endr
        jmp main
)");
  ASSERT_EQ(test::run_tool({"record", program, "--frames", "200", "-o", path_}).status, 0);
  const Trace trace(path_);
  EXPECT_LT(8 * trace.summary().event_size, trace.summary().instructions);
  EXPECT_EQ(test::run_tool({"replay", path_}).status, 0);
}

TEST(Encoder, WideAndNarrowVectorsGiveTheSameBytes) {
  using codec::Encoder;
  for (const Machine& machine : machines()) {
    const auto encoded = [&](Encoder::Vectors vectors) {
      FrameGenerator generator(machine, 1);
      const auto encoder = Encoder::create(machine, vectors);
      for (int frame = 0; frame < 40; ++frame) encoder->encode(generator.next(200), 0);
      return encoder->finish_chunk().events;
    };
    EXPECT_EQ(encoded(Encoder::Vectors::Widest), encoded(Encoder::Vectors::Narrow));
  }
}

TEST_F(TraceFile, EachChunkAndKeyframeReadsByItself) {
  const std::vector<Frame> frames = write(machine_named("a500"), 1, 128 * 35, 2);
  const Trace trace(path_);
  ASSERT_GT(trace.chunks().size(), container::keyframe_stride + 1);
  for (std::size_t chunk = 0; chunk < trace.chunks().size(); ++chunk) {
    const std::uint64_t first = trace.chunks()[chunk].first_frame;
    EXPECT_TRUE(trace.keyframe(chunk) == keyframe_at(first));
    EXPECT_EQ(trace.chunk_for({Position::Kind::Frame, first + 1}), chunk);
    if (chunk % 16 == 1) expect_frames(FrameReader(trace, chunk), std::span(frames).subspan(first));
  }
}

TEST_F(TraceFile, TheIndexKnowsWhatRanAndWhatWasWritten) {
  const std::vector<Frame> frames = write(machine_named("c64"), 2, 20, 50);
  std::map<Address, std::uint64_t> executions;
  std::vector<bool> written(0x10000);
  for (const Frame& frame : frames) {
    for (const Step& step : frame.steps)
      executions[step.pc] += step.kind == StepKind::Instruction ? 1 : 0;
    for (const Access access : frame.accesses) {
      if (access.is_write()) written[access.address()] = true;
    }
  }
  const Trace trace(path_);
  for (const auto& [pc, count] : executions) EXPECT_EQ(trace.executions(0, pc), count);
  EXPECT_EQ(trace.executions(0, 0x1001), 0);
  for (Address at = 0x3c0; at < 0x1100; ++at)
    ASSERT_EQ(trace.writes_to(0, {at, at}), written[at]) << at;
}

TEST_F(TraceFile, EveryFlippedOrMissingByteIsRefused) {
  write(machine_named("c64"), 3, 2, 8);
  const std::string whole = test::read_text(path_);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    expect_refused(flipped, fmt::format("flipped at {}", at));
    expect_refused(std::string(whole).erase(at, 1), fmt::format("missing at {}", at));
    expect_refused(whole.substr(0, at), fmt::format("cut at {}", at));
  }
  expect_refused(whole + '\n', "one more");
}

TEST_F(TraceFile, ABlockThatInflatesPastItsStatedSizeIsRefused) {
  // A zstd frame that states 16 bytes, then has run-length blocks of 128 KB each.
  std::string bomb("\x28\xb5\x2f\xfd\x20\x10", 6);
  for (int i = 0; i < 100000; ++i) bomb.append("\x02\x00\x10\x00", 4);
  const auto text = [](ByteView bytes) { return std::string(bytes.begin(), bytes.end()); };
  for (const std::uint32_t claim : {16U, 0xffffffffU}) {
    const container::Footer footer{
        {static_cast<std::uint32_t>(bomb.size()), claim, hash_of(Bytes(bomb.begin(), bomb.end()))}};
    expect_refused(
        text(container::bytes_of(container::Preamble{})) + bomb + text(container::bytes_of(footer)),
        "a bomb");
  }
}

TEST_F(TraceFile, AnAbandonedWriterLeavesTheOlderFileAlone) {
  test::write_file(path_, "older");
  {
    OutputFile file(path_);
    TraceWriter writer(file, machines()[0]);
    Frame frame = FrameGenerator(machines()[0], 4).next(10);
    writer.add_frame(frame);
  }
  EXPECT_EQ(test::read_text(path_), "older");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
}

}  // namespace
}  // namespace latchtrace
