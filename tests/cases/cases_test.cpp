// Each folder's expected.json, through the built tool. Its answers are those of VICE x64sc, of
// vAmiga, and of an arithmetic oracle.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/png_file.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::string hex_of(const json& bytes) {
  std::string digits;
  for (const int byte : bytes) digits += fmt::format("{:02x}", byte);
  return digits;
}

// Each element of an expected list must be somewhere in the actual one.
bool holds_all_of(const json& actual, const json& expected) {
  if (expected.is_array() && !expected.empty() && expected[0].is_object()) {
    return std::all_of(expected.begin(), expected.end(), [&](const json& wanted) {
      return std::any_of(actual.begin(), actual.end(),
                         [&](const json& one) { return holds_all_of(one, wanted); });
    });
  }
  if (!expected.is_object()) return actual == expected;
  for (auto item = expected.begin(); item != expected.end(); ++item) {
    if (!actual.contains(item.key()) || !holds_all_of(actual[item.key()], *item)) return false;
  }
  return true;
}

class CaseFolder {
 public:
  CaseFolder(const fs::path& folder, std::string extension)
      : folder_(folder),
        extension_(std::move(extension)),
        expected_(json::parse(read_text(folder / "expected.json"))) {}

  [[nodiscard]] const json& expected() const { return expected_; }
  [[nodiscard]] std::string program(const std::string& build) const {
    return folder_ / (build + extension_);
  }
  [[nodiscard]] std::string scratch(const std::string& name) const {
    return scratch_.path() / name;
  }

  [[nodiscard]] std::string trace(const std::string& build) const {
    std::string path = scratch(build + ".ltr");
    if (!fs::exists(path))
      report({"record", program(build), "-o", path, "--until", expected_["until"]}, 0);
    return path;
  }

  static json report(std::vector<std::string> arguments, int status) {
    arguments.emplace_back("--json");
    const Outcome outcome = run_tool(arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return json::parse(outcome.out);
  }

  void check_memory() const {
    for (const auto& build : expected_["memory"].items()) {
      std::vector<std::string> arguments{"replay", trace(build.key())};
      for (const auto& range : build.value().items()) arguments.push_back("--peek=" + range.key());
      const json replayed = report(arguments, 0);
      EXPECT_EQ(replayed["verified"], true);
      for (const auto& range : build.value().items()) {
        EXPECT_EQ(hex_of(replayed["memory"][range.key()]), range.value())
            << build.key() << ' ' << range.key();
      }
    }
  }

  void check_diffs() const {
    for (json wanted : expected_["diffs"]) {
      SCOPED_TRACE(wanted["a"].dump() + " against " + wanted["b"].dump());
      json found = report({"diff", trace(wanted["a"]), trace(wanted["b"])},
                          wanted["verdict"] == "diverged" ? 1 : 0);
      for (const char* key : {"a", "b", "why"}) wanted.erase(key);
      found.erase("sites");
      EXPECT_TRUE(holds_all_of(found, wanted)) << "wanted " << wanted << "\nfound " << found;
    }
  }

  void check_lint() const {
    for (const auto& build : expected_["lint"].items()) {
      SCOPED_TRACE(build.key());
      const json found =
          report({"lint", trace(build.key())}, build.value().empty() ? 0 : 1)["findings"];
      EXPECT_TRUE(holds_all_of(found, build.value())) << found;
    }
  }

 private:
  fs::path folder_;
  std::string extension_;
  json expected_;
  ScratchFolder scratch_;
};

class Game : public testing::TestWithParam<std::string> {
 protected:
  CaseFolder cases{source_path("tests/cases") / GetParam(), GetParam() == "c64" ? ".prg" : ".exe"};
};

TEST_P(Game, LeavesInMemoryWhatTheReferenceEmulatorDoes) { cases.check_memory(); }
TEST_P(Game, DivergesWhereItsFaultIs) { cases.check_diffs(); }
TEST_P(Game, GetsItsLintFindings) { cases.check_lint(); }

INSTANTIATE_TEST_SUITE_P(Cases, Game, testing::Values("c64", "a500"),
                         [](const auto& test) { return test.param; });

class Boxes : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { REQUIRE_SHARED("cases/boxes"); }
  static CaseFolder folder() { return {shared_path("cases/boxes"), "." + GetParam()}; }
};

TEST_P(Boxes, LeavesItsResultsMarkersAndGlyphInMemory) {
  const CaseFolder cases = folder();
  const json& expected = cases.expected();
  const std::string glyph_range = expected["glyph"]["at"].get<std::string>() + ":320";
  for (const auto& build : expected["programs"].items()) {
    SCOPED_TRACE(build.key());
    const json memory = CaseFolder::report(
        {"replay", cases.trace(build.key()), "--peek=results:184", "--peek=completed:2",
         "--peek=ready:2", "--peek=signature:14", "--peek=" + glyph_range},
        0)["memory"];
    std::string results;
    for (const int result : memory["results:184"]) results += std::to_string(result);
    EXPECT_EQ(results, build.value()["results"]);
    EXPECT_EQ(std::stoi(hex_of(memory["completed:2"]), nullptr, 16), expected["completed"]);
    EXPECT_EQ(std::stoi(hex_of(memory["ready:2"]), nullptr, 16), expected["ready"]);
    const Bytes signature = memory["signature:14"];
    EXPECT_EQ(std::string(signature.begin(), signature.end()), expected["signature"]);
    for (int row = 0; row < 8; ++row) {
      EXPECT_EQ(memory[glyph_range][row * expected["glyph"]["stride"].get<int>()],
                expected["glyph"][build.value()["result"].dump()][row]);
    }
  }
}

// The glyph is looked for anywhere in the picture, in any two colours.
bool shows_glyph(const PngFile& picture, const Bytes& rows) {
  const unsigned scale = picture.width > 500 ? 2 : 1;
  const auto is_at = [&](unsigned left, unsigned top) {
    for (unsigned dot = 0; dot < 64; ++dot) {
      const bool ink =
          picture.at(left + dot % 8 * scale, top + dot / 8 * scale) != picture.at(left, top);
      if (ink != (((rows[dot / 8] << dot % 8) & 0x80) != 0)) return false;
    }
    return true;
  };
  for (unsigned top = 0; top + 8 * scale <= picture.height; top += scale) {
    for (unsigned left = 0; left + 8 * scale <= picture.width; left += scale) {
      if (is_at(left, top)) return true;
    }
  }
  return false;
}

TEST_P(Boxes, ShowsTheGlyphOfItsResult) {
  const CaseFolder cases = folder();
  for (const auto& build : cases.expected()["programs"].items()) {
    CaseFolder::report(
        {"record", cases.program(build.key()), "-o", cases.scratch("t.ltr"), "--frames=10"}, 0);
    CaseFolder::report({"replay", cases.scratch("t.ltr"), "--screenshot", cases.scratch("t.png")},
                       0);
    const PngFile picture(cases.scratch("t.png"));
    for (const int digit : {0, 1}) {
      EXPECT_EQ(shows_glyph(picture, cases.expected()["glyph"][std::to_string(digit)]),
                build.value()["result"] == digit)
          << build.key() << ", digit " << digit;
    }
  }
}

TEST_P(Boxes, DivergesAtTheComparison) { folder().check_diffs(); }

INSTANTIATE_TEST_SUITE_P(Cases, Boxes, testing::Values("exe", "adf"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace latchtrace::test
