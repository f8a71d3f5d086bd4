#pragma once

// The test programs of conformance/, as their sources describe them.

#include <string>
#include <vector>

#include "machines/machine.hpp"
#include "workflows/embedded_file.hpp"

namespace latchtrace::conform {

using Answer = std::uint16_t;

struct Check {
  std::string text;  // no other of its test has the same
  Answer expected = 0;
  std::size_t hex_digits = 0;  // 0 for a count, which is decimal
  std::size_t line = 0;        // in the source

  // As the source writes its value.
  [[nodiscard]] std::string written(Answer answer) const;
};

struct ProgramTest {
  std::string name;  // "latch-sprites"
  std::string title;
  std::uint32_t frames = 0;  // from its entry, until it has reported
  std::vector<Check> checks;
  EmbeddedFile source;
  EmbeddedFile program;
};

// A machine's tests, latches first. `names` may have * and ?; none means all. Throws for a name
// that no test has.
std::vector<ProgramTest> tests_for(const Machine& machine, const std::vector<std::string>& names);

// With their paths below conformance/.
std::span<const EmbeddedFile> conformance_files();

}  // namespace latchtrace::conform
