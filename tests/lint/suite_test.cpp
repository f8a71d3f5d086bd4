// Turning findings off, expecting none, and SARIF, as a user meets them.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

using testing::HasSubstr;

// Two reads of DMACON and INTENA, in lines 2 and 3.
class LintInAProject : public testing::Test {
 protected:
  LintInAProject() {
    std::filesystem::create_directories(root() / "my src");
    test::assemble_a500(
        root() / "my src", "game",
        "start: nop\nsave_dma: move.w 0xdff096,old\nsave_interrupts: move.w 0xdff09a,old\n"
        "end: bra end\nold: .word 0\n");
  }

  [[nodiscard]] const std::filesystem::path& root() const { return folder_.path(); }

  void write_suite(const std::string& defaults, const std::string& own) const {
    test::write_file(
        root() / "latchtrace.toml",
        "[defaults]\nframes = 2\n" + defaults +
            "\n[[case]]\nname = 'game'\nprogram = 'my src/game.exe'\ngolden = false\n" + own +
            "\n");
  }
  [[nodiscard]] test::Outcome tool(std::vector<std::string> arguments) const {
    return test::run_tool(std::move(arguments), root());
  }
  [[nodiscard]] std::size_t findings_with(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"lint", "my src/game.exe", "--frames", "2", "--json"});
    return nlohmann::json::parse(tool(arguments).out)["findings"].size();
  }

 private:
  ScratchFolder folder_;
};

TEST_F(LintInAProject, ARuleOrOneFindingCanBeTurnedOff) {
  EXPECT_EQ(findings_with({}), 2);
  EXPECT_EQ(findings_with({"--off", " Write-Only-Read "}), 0);
  EXPECT_EQ(findings_with({"--off", "write-only-read at save_dma"}), 1);
  EXPECT_EQ(findings_with({"--off", "write-only-read at game.s:3"}), 1);
  EXPECT_EQ(findings_with({"--off", "write-only-read at elsewhere", "--off", "frame-overrun"}), 2);
}

TEST_F(LintInAProject, TheSuiteTurnsOffForItsDefaultsAndItsCaseTogether) {
  write_suite("lint-off = 'write-only-read at save_dma'", "");
  EXPECT_EQ(findings_with({}), 1);
  EXPECT_EQ(tool({"lint", "--case", "game"}).status, 1);
  write_suite("lint-off = 'write-only-read at save_dma'",
              "lint-off = ['write-only-read at save_interrupts']");
  const test::Outcome outcome = tool({"lint", "--case", "game"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("2 findings turned off"));
}

TEST_F(LintInAProject, ASuiteCanExpectACleanLint) {
  write_suite("", "expect = { lint = 'clean' }");
  const test::Outcome outcome = tool({"golden", "check"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("write-only-read: DMACON"));
  write_suite("lint-off = ['write-only-read']", "expect = { lint = true }");
  EXPECT_EQ(tool({"golden", "check"}).status, 0);
}

TEST_F(LintInAProject, ASuiteThatDoesNotAskIsNotLinted) {
  write_suite("", "expect = { stop = 'frames' }");
  EXPECT_EQ(tool({"golden", "check"}).status, 0);
}

TEST_F(LintInAProject, ABrokenSuiteStopsLintOnlyIfItWasAskedFor) {
  write_suite("frames = [", "");
  EXPECT_EQ(findings_with({}), 2);
  EXPECT_EQ(tool({"lint", "my src/game.exe", "--suite", "latchtrace.toml"}).status, 2);
}

TEST_F(LintInAProject, AMistypedRuleOrCaseIsAnError) {
  write_suite("lint-off = ['write-only']", "");
  const test::Outcome outcome = tool({"golden", "check"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("latchtrace.toml:3: 'write-only' is not a lint rule"));
  write_suite("", "");
  EXPECT_EQ(tool({"lint", "--case", "other"}).status, 2);
  EXPECT_EQ(tool({"lint", "--case", "game", "--frames", "9"}).status, 2);
  EXPECT_EQ(tool({"lint", "my src/game.exe", "--sarif", "my src/game.exe"}).status, 2);
}

TEST_F(LintInAProject, SarifPutsEachFindingOnItsSourceLine) {
  EXPECT_EQ(findings_with({"--sarif", "lint.sarif"}), 2);
  const auto log = nlohmann::json::parse(test::read_text(root() / "lint.sarif"));
  EXPECT_EQ(log["version"], "2.1.0");
  const nlohmann::json& run = log["runs"][0];
  ASSERT_EQ(run["results"].size(), 2);
  const nlohmann::json& result = run["results"][1];
  EXPECT_EQ(result["ruleId"], "write-only-read");
  EXPECT_EQ(run["tool"]["driver"]["rules"][result["ruleIndex"].get<int>()]["id"],
            "write-only-read");
  EXPECT_THAT(result["message"]["text"].get<std::string>(), HasSubstr("INTENAR"));
  const nlohmann::json& place = result["locations"][0]["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"], "my%20src/game.s");
  EXPECT_EQ(place["region"]["startLine"], 3);
}

}  // namespace
}  // namespace latchtrace
