#pragma once

#include <gmock/gmock.h>

#include <set>

#include "tests/support/support.hpp"

namespace latchtrace::test {

// An empty folder to run the tool in.
class ToolTest : public testing::Test {
 protected:
  static std::string example(const std::string& name) { return source_path("traces/" + name); }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return folder_.path() / name;
  }
  Outcome tool(std::vector<std::string> arguments) const {
    return run_tool(std::move(arguments), folder_.path());
  }

  // What it printed; it must end with `status`.
  std::string output(std::vector<std::string> arguments, int status = 0) const {
    const Outcome outcome = tool(std::move(arguments));
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome.out;
  }

  // In `script`, "$0" is the tool and "$1" the C64 example.
  Outcome shell(const std::string& script) const {
    return run({"bash", "-c", script, tool_path(), example("c64/repaired.prg")}, folder_.path());
  }

  void record(const std::string& program, const std::string& trace,
              const std::string& stop = "--until=done") const {
    output({"record", example(program), "-o", trace, stop});
  }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
      names.insert(entry.path().filename());
    return names;
  }

 private:
  ScratchFolder folder_;
};

}  // namespace latchtrace::test
