#include <gmock/gmock.h>
#include <latchtrace.h>

#include <csignal>
#include <random>

#include "schemas/trace.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class CApi : public testing::Test {
 protected:
  void expect_to_run(const std::vector<std::string>& command) {
    const Outcome outcome = run(command, scratch_.path());
    ASSERT_EQ(outcome.status, 0) << command[0] << ": " << outcome.out << outcome.err;
  }

  ScratchFolder scratch_;
  fs::path path_ = scratch_.path() / "run.ltr";
};

TEST_F(CApi, TheInstalledPackageBuildsTheExampleWhoseTraceAgreesWithOurModel) {
  const std::string prefix = scratch_.path() / "prefix";
  expect_to_run({CMAKE_PATH, "--install", tool_path().parent_path() / "capi", "--prefix", prefix});
  expect_to_run({CMAKE_PATH, "-S", prefix + "/share/doc/latchtrace/example", "-B", "build",
                 "-DCMAKE_PREFIX_PATH=" + prefix, std::string("-DCMAKE_C_COMPILER=") + C_COMPILER,
                 std::string("-DCMAKE_C_FLAGS=") + C_FLAGS});
  expect_to_run({CMAKE_PATH, "--build", "build", "--target", "all", "tiny6510_static"});
  for (const char* example : {"build/tiny6510", "build/tiny6510_static"}) {
    fs::remove(scratch_.path() / "tiny.ltr");
    expect_to_run({scratch_.path() / example});
    EXPECT_EQ(Trace(scratch_.path() / "tiny.ltr").summary().instructions, 2 + 8 * 4 + 1);
    expect_to_run({tool_path(), "diff", "tiny.prg", "tiny.ltr"});
  }
}

TEST_F(CApi, ReportedAccessesInterruptsAndTheBeamAreInTheTrace) {
  const std::uint8_t read_clxdat[] = {0x30, 0x39, 0x00, 0xdf, 0xf0, 0x0e};
  const std::uint32_t registers[17] = {};
  latchtrace_writer* writer = latchtrace_open(path_.c_str(), "a500", "test 1.0");
  latchtrace_beam(writer, 100, 20);
  latchtrace_instruction(writer, 5000, 0x20000, read_clxdat, sizeof read_clxdat, registers);
  latchtrace_read(writer, 5008, 0xdff00e, 0x8201, 2);
  latchtrace_interrupt(writer, 5016, 0x20006, registers);
  latchtrace_instruction(writer, 5060, 0x30000, read_clxdat, sizeof read_clxdat, registers);
  ASSERT_EQ(latchtrace_close(writer), 0) << latchtrace_error();

  const Trace trace(path_);
  Frame frame;
  ASSERT_TRUE(FrameReader(trace).next(frame));
  ASSERT_EQ(frame.steps.size(), 3);
  EXPECT_EQ(trace.header().producer, "test 1.0");
  EXPECT_EQ(frame.accesses_of(frame.steps[0]).back(),
            Access(AccessKind::Read, Width::Word, Space::Chip, 0xdff00e, 0x8201, 8));
  EXPECT_EQ(frame.steps[1].kind, StepKind::Interrupt);
  EXPECT_EQ(trace.machine().beam(frame.timing, frame.steps[2].offset), (Beam{100, 50}));
}

TEST_F(CApi, FetchesAndDummyAccessesAreToldByTheCode) {
  const std::uint8_t increment[] = {0xfe, 0x19, 0xd0};  // inc $d019,x
  latchtrace_writer* writer = latchtrace_open(path_.c_str(), "c64", "test");
  latchtrace_instruction(writer, 0, 0x1000, increment, 3, nullptr);
  for (unsigned i = 0; i < 3; ++i) latchtrace_read(writer, i, 0x1000 + i, increment[i], 1);
  for (unsigned i = 3; i < 5; ++i) latchtrace_read(writer, i, 0xd019, 5, 1);
  for (unsigned i = 5; i < 7; ++i) latchtrace_write(writer, i, 0xd019, i, 1);
  ASSERT_EQ(latchtrace_close(writer), 0) << latchtrace_error();

  const Trace trace(path_);
  Frame frame;
  ASSERT_TRUE(FrameReader(trace).next(frame));
  std::vector<AccessKind> kinds;
  for (const Access access : frame.accesses) kinds.push_back(access.kind());
  using enum AccessKind;
  EXPECT_THAT(kinds, testing::ElementsAre(Fetch, Fetch, Fetch, DummyRead, Read, DummyWrite, Write));
}

constexpr unsigned turns_in_a_frame = 312 * 63 / 3;

// `jmp *`, with a call of `in_frame` in the middle of each frame.
template <class InFrame>
latchtrace_writer* spin(const fs::path& path, unsigned turns, InFrame in_frame) {
  const std::uint8_t jump[] = {0x4c, 0x00, 0x10};
  latchtrace_writer* writer = latchtrace_open(path.c_str(), "c64", "test");
  latchtrace_include(writer, LATCHTRACE_PICTURES | LATCHTRACE_COLLISIONS);
  latchtrace_beam(writer, 0, 0);
  for (std::uint64_t turn = 0; turn < turns; ++turn) {
    latchtrace_instruction(writer, 3 * turn, 0x1000, jump, 3, nullptr);
    if (turn % turns_in_a_frame == turns_in_a_frame / 3)
      in_frame(writer, turn / turns_in_a_frame, 3 * turn);
  }
  return writer;
}

TEST_F(CApi, AKilledEmulatorLeavesEveryInstructionThatItReported) {
  GTEST_FLAG_SET(death_test_style, "fast");
  for (const unsigned turns : {1, 200'000, 600'000}) {
    const auto crash = [&] {
      spin(path_, turns, [](auto...) {});
      std::raise(SIGKILL);
    };
    EXPECT_EXIT(crash(), testing::KilledBySignal(SIGKILL), "");
    const Outcome info = run_tool({"info", "run.ltr", "--json"}, scratch_.path());
    EXPECT_THAT(info.out, HasSubstr("\"instructions\": " + std::to_string(turns) + ","))
        << info.err;
    EXPECT_THAT(info.out, HasSubstr("interrupted"));
  }
  fs::resize_file(path_, fs::file_size(path_) - 1);
  EXPECT_THAT(run_tool({"info", "run.ltr"}, scratch_.path()).err, HasSubstr("it is cut short"));
}

// Code that changes in place, far jumps, long pauses and any registers.
TEST_F(CApi, AJournalGivesTheTraceThatACloseWould) {
  for (const char* machine : {"c64", "a500"}) {
    latchtrace_writer* writer = latchtrace_open(path_.c_str(), machine, "test");
    std::mt19937 random(1);
    const auto mostly_small = [&](std::uint32_t range) {
      return random() % (random() % 8 == 0 ? range : 4);
    };
    std::array<std::uint32_t, 17> registers{};
    std::array<std::uint8_t, 12> code{};
    std::uint64_t cycle = std::uint64_t{1} << 40U;
    for (std::uint32_t step = 0, pc = 0; step < 5000; ++step) {
      registers.at(random() % registers.size()) = random();
      code.at(random() % code.size()) ^= mostly_small(256) & 0xfcU;
      pc = (pc + 2 * mostly_small(0x8000) - 2) & 0xffffU;
      latchtrace_instruction(writer, cycle += mostly_small(600), pc, code.data(),
                             code.size() - mostly_small(code.size()), registers.data());
      if (step % 7 == 0) latchtrace_write(writer, cycle, pc, step, 1);
    }
    const fs::path journal = scratch_.path() / "journal.ltr";
    fs::copy_file(path_, journal, fs::copy_options::overwrite_existing);
    ASSERT_EQ(latchtrace_close(writer), 0) << latchtrace_error();
    ASSERT_EQ(run_tool({"import", journal, "-o", "whole.ltr"}, scratch_.path()).status, 0);
    const Trace closed(path_);
    const Trace recovered(scratch_.path() / "whole.ltr");
    EXPECT_EQ(recovered.summary().instructions, 5000);
    EXPECT_TRUE(
        std::ranges::equal(closed.chunks(), recovered.chunks(), {}, &Chunk::hash, &Chunk::hash));
  }
}

TEST_F(CApi, InputIsKeptAndPicturesAndChipEventsAreCompared) {
  const auto write = [&](const char* name, unsigned odd_picture, unsigned collision) {
    const auto in_frame = [&](latchtrace_writer* writer, unsigned frame, std::uint64_t cycle) {
      const std::uint8_t pixels[] = {1, 2, 0, 3,
                                     frame == odd_picture ? std::uint8_t{9} : std::uint8_t{4}};
      latchtrace_picture(writer, pixels, 2, 2, 3);
      if (frame == collision) latchtrace_collision(writer, cycle, 0xd01e, 2);
      if (frame == 1) latchtrace_joystick(writer, 2, LATCHTRACE_FIRE);
    };
    EXPECT_EQ(latchtrace_close(spin(scratch_.path() / name, 4 * turns_in_a_frame, in_frame)), 0);
  };
  write("run.ltr", 9, 1);
  write("picture.ltr", 2, 1);
  write("late.ltr", 9, 2);
  EXPECT_THAT(Trace(path_).header().input,
              testing::ElementsAre(InputEvent{1, Device::Joystick2, 0, Fire}));
  const auto diff = [&](const char* name) {
    return run_tool({"diff", "run.ltr", name}, scratch_.path());
  };
  EXPECT_EQ(diff("run.ltr").status, 0);
  EXPECT_EQ(diff("picture.ltr").status, 1);
  EXPECT_THAT(diff("picture.ltr").out, testing::AllOf(HasSubstr("picture"), HasSubstr("frame 2")));
  EXPECT_THAT(diff("late.ltr").out, HasSubstr("a collision sets bit 1 of D01E in only one run"));
}

TEST_F(CApi, AFailureSticksAndLeavesTheOlderFile) {
  write_file(path_, "older");
  latchtrace_writer* writer = latchtrace_open(path_.c_str(), "c64", nullptr);
  EXPECT_EQ(latchtrace_instruction(writer, 10, 0x1000, nullptr, 0, nullptr), 0);
  EXPECT_EQ(latchtrace_instruction(writer, 7, 0x1001, nullptr, 0, nullptr), -1);
  EXPECT_EQ(latchtrace_instruction(writer, 20, 0x1002, nullptr, 0, nullptr), -1);
  EXPECT_EQ(latchtrace_close(writer), -1);
  EXPECT_THAT(latchtrace_error(), HasSubstr("run.ltr: the clock goes back by 3"));
  EXPECT_EQ(read_text(path_), "older");
}

TEST_F(CApi, AFailedOpenShowsAtTheClose) {
  latchtrace_writer* writer = latchtrace_open(path_.c_str(), "zx81", "test");
  EXPECT_EQ(latchtrace_instruction(writer, 0, 0, nullptr, 0, nullptr), -1);
  EXPECT_EQ(latchtrace_close(writer), -1);
  EXPECT_THAT(latchtrace_error(), HasSubstr("'zx81' is not a machine"));
}

TEST_F(CApi, ADiscardedTraceLeavesNothing) {
  latchtrace_writer* writer = latchtrace_open(path_.c_str(), "c64", "test");
  EXPECT_EQ(latchtrace_instruction(writer, LATCHTRACE_NO_CYCLE, 0x1000, nullptr, 0, nullptr), 0);
  latchtrace_discard(writer);
  EXPECT_TRUE(fs::is_empty(scratch_.path()));
}

}  // namespace
}  // namespace latchtrace::test
