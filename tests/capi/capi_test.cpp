#include <gmock/gmock.h>
#include <latchtrace.h>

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
  expect_to_run({CMAKE_PATH, "--build", "build"});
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
