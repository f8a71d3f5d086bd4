#include <gtest/gtest.h>

#include "recorder/record.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

TEST(Cancelling, EndsOnlyTheWorkThatWasGivenTheToken) {
  const ScratchFolder scratch;
  const std::filesystem::path program = source_path("tests/cases/c64/base.prg");
  CancelSource source;
  const auto cancel_at_frame_3 = [&](std::uint64_t done, std::uint64_t /*total*/) {
    if (done != 3) return;
    EXPECT_TRUE(source.request()) << "a recording has something to save";
  };
  EXPECT_THROW(record_to_file(program, {.frames = 10}, scratch.path() / "run.ltr",
                              {cancel_at_frame_3, CancelToken(source)}),
               Interrupted);
  EXPECT_EQ(Trace(scratch.path() / "run.partial.ltr").summary().frames, 3);
  EXPECT_FALSE(source.request()) << "nothing is left to wait for";

  EXPECT_EQ(record_on_the_spot(program, {.frames = 10}).summary().frames, 10);
}

}  // namespace
}  // namespace latchtrace::test
