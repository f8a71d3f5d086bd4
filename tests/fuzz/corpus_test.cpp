#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::fuzz {
namespace {

bool is_accepted(const Target& target, ByteView input) {
  try {
    target.run(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

class FuzzTarget : public testing::TestWithParam<Target> {};

// corpus/TARGET holds sound inputs to start from, and each input that ever found a fault.
TEST_P(FuzzTarget, TakesOrRefusesItsCorpusAndMutationsOfIt) {
  int accepted = 0;
  const auto folder = test::source_path("tests/fuzz/corpus") / GetParam().name;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    SCOPED_TRACE(entry.path());
    Bytes input = read_file(entry, 1U << 20U);
    ASSERT_NO_THROW(accepted += is_accepted(GetParam(), input) ? 1 : 0);
    std::mt19937 random(hash_of(input));
    for (int round = 0; round < 8; ++round) {
      input[random() % input.size()] = random();
      ASSERT_NO_THROW(is_accepted(GetParam(), input));
    }
  }
  EXPECT_GT(accepted, 0);
}

INSTANTIATE_TEST_SUITE_P(Each, FuzzTarget, testing::ValuesIn(targets().begin(), targets().end()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace latchtrace::fuzz
