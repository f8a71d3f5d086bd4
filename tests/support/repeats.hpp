#pragma once

#include <gtest/gtest.h>

#include "models/model.hpp"
#include "schemas/repeats.hpp"
#include "tests/support/codec.hpp"

namespace latchtrace::test {

inline Bytes state_of(Model& model) {
  Bytes state;
  StateArchive archive = StateArchive::saving(state);
  model.transfer(archive);
  return state;
}

// Of two like machines, the one that is run a step at a time never repeats a turn. Expects the same
// of the other, and gives the percentage of its instructions that were repeats.
inline std::size_t percent_repeated(const Machine& machine, Model& whole, Model& stepped,
                                    int frames) {
  whole.log().keep_repeats(true);
  std::size_t repeated = 0;
  std::size_t all = 0;
  Frame expected;
  Frame frame;
  Frame unrolled;
  for (int number = 0; number < frames; ++number) {
    while (stepped.run({.cycle = stepped.now() + 1}) == Halt::CycleLimit) {
    }
    stepped.take_frame(expected);
    EXPECT_EQ(whole.run({}), Halt::FrameEnd);
    whole.take_frame(frame);
    unroll(frame, unrolled);
    EXPECT_TRUE(unrolled == expected) << "frame " << number;
    EXPECT_TRUE(stored_and_read(machine, frame) == expected) << "frame " << number;
    EXPECT_TRUE(state_of(whole) == state_of(stepped)) << "frame " << number;
    repeated += frame.repeated_steps();
    all += expected.steps.size();
  }
  return 100 * repeated / all;
}

}  // namespace latchtrace::test
