// libFuzzer's entry. The environment variable FUZZ_TARGET names the target.

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "tests/fuzz/targets.hpp"

namespace latchtrace::fuzz {
namespace {

const Target& chosen_target() {
  const char* name = std::getenv("FUZZ_TARGET");
  const auto found = std::ranges::find(targets(), name != nullptr ? name : "", &Target::name);
  if (found == targets().end()) fail("set FUZZ_TARGET to a target of tests/fuzz/targets.cpp");
  return *found;
}

}  // namespace
}  // namespace latchtrace::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const latchtrace::fuzz::Target& target = latchtrace::fuzz::chosen_target();
  try {
    target.run({data, size});
  } catch (const latchtrace::Error&) {
  }
  return 0;
}
