#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

struct BuildPair {
  std::string name;
  bool is_c64 = true;
  std::string source;
  std::string expected;  // a verdict, or the first finding's kind
  std::string label;     // "-" for anywhere
  int occurrence = 0;
};

void PrintTo(const BuildPair& pair, std::ostream* out) { *out << pair.name; }

std::vector<BuildPair> pairs_in(std::string_view file, char comment) {
  const std::string heading = fmt::format("{}== ", comment);
  std::istringstream lines(read_text(source_path("tests/diff") / file));
  std::vector<BuildPair> pairs;
  std::string prelude;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(heading)) {
      (pairs.empty() ? prelude : pairs.back().source) += line + '\n';
      continue;
    }
    BuildPair& pair = pairs.emplace_back(BuildPair{.is_c64 = comment == ';', .source = prelude});
    std::istringstream words(line.substr(heading.size()));
    std::getline(words, pair.name, ':');
    words >> pair.expected >> pair.label >> pair.occurrence;
  }
  return pairs;
}

class Builds {
 public:
  explicit Builds(const BuildPair& pair) : a_(build(pair, "old", 0)), b_(build(pair, "new", 1)) {}

  [[nodiscard]] Outcome run_diff(std::vector<std::string> options) const {
    options.insert(options.begin(), {"diff", a_, b_, "--frames", "12"});
    return run_tool(std::move(options));
  }

  [[nodiscard]] json diff(std::vector<std::string> options = {}) const {
    options.emplace_back("--json");
    const Outcome outcome = run_diff(std::move(options));
    EXPECT_LT(outcome.status, 2) << outcome.err;
    return json::parse(outcome.out);
  }

  [[nodiscard]] json diff_stripped_and_swapped() {
    for (std::filesystem::path program : {a_, b_}) {
      if (program.extension() == ".prg") {
        std::filesystem::remove(program.replace_extension(".lbl"));
        continue;
      }
      const std::string source = std::filesystem::path(program).replace_extension(".s");
      EXPECT_EQ(
          run({source_path("scripts/assemble_amiga.py"), source, "--strip", "-o", program}).status,
          0);
    }
    std::swap(a_, b_);
    return diff();
  }

 private:
  [[nodiscard]] std::string build(const BuildPair& pair, const std::string& name,
                                  int variant) const {
    const std::string source = fmt::format("B = {}\n{}", variant, pair.source);
    return (pair.is_c64 ? assemble_c64 : assemble_a500)(folder_.path(), name, source);
  }

  ScratchFolder folder_;
  std::string a_;
  std::string b_;
};

class Aligned : public testing::TestWithParam<BuildPair> {};

TEST_P(Aligned, FindsTheSameEitherWayRoundAndWithoutSymbols) {
  const BuildPair& pair = GetParam();
  Builds builds(pair);
  json named = builds.diff();
  json stripped = builds.diff_stripped_and_swapped();
  if (pair.expected == "equivalent") {
    EXPECT_EQ(named["verdict"], "equivalent") << named["first"];
    EXPECT_EQ(stripped["verdict"], "equivalent") << stripped["first"];
    EXPECT_EQ(named["complete"], true);
    return;
  }
  ASSERT_EQ(named["verdict"], "diverged");
  ASSERT_EQ(stripped["verdict"], "diverged");
  EXPECT_EQ(named["first"]["kind"], pair.expected) << named["first"];
  EXPECT_EQ(stripped["first"]["kind"], pair.expected) << stripped["first"];
  if (pair.label == "-") return;
  EXPECT_EQ(named["first"]["a"]["symbol"], pair.label);
  EXPECT_EQ(named["first"]["a"]["occurrence"], pair.occurrence);
  EXPECT_FALSE(stripped["first"]["b"].contains("symbol"));
  EXPECT_EQ(stripped["first"]["b"]["pc"], named["first"]["a"]["pc"]);
  EXPECT_EQ(stripped["first"]["b"]["occurrence"], pair.occurrence);
}

std::string name_of_pair(const testing::TestParamInfo<BuildPair>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(C64, Aligned, testing::ValuesIn(pairs_in("c64_pairs.a", ';')),
                         name_of_pair);
INSTANTIATE_TEST_SUITE_P(A500, Aligned, testing::ValuesIn(pairs_in("a500_pairs.s", '|')),
                         name_of_pair);

BuildPair c64_program(std::string_view body) {
  return {.source = fmt::format(
              "*= $0801\n!byte $0b, 8, 10, 0, $9e, \"2\", \"0\", \"6\", \"1\", 0, 0, 0\n"
              "sei\n{}",
              body)};
}

// The colour differs from the start. The limit does too, which shows when the count is 6 or 7.
const BuildPair two_changes = c64_program(R"(
paint   lda #1 + B : sta $d020
setup   lda #0 : sta $30
loop    lda $d012 : cmp #250 : bne loop
-       lda $d012 : cmp #251 : bne -
        inc $30 : lda $30
limit   cmp #6 + 2 * B
        bcc +
        inc $31
+       lda $31
show    sta $d021
        jmp loop)");

TEST(Sites, SetTheCausesApartFromTheirConsequences) {
  const json result = Builds(two_changes).diff();
  std::vector<std::string> causes;
  for (const json& site : result["sites"]) {
    if (site["consequence"] == false) causes.push_back(site["a"]["symbol"]);
  }
  EXPECT_THAT(causes, testing::ElementsAre("paint+2", "limit"));
  EXPECT_EQ(result["firstComparison"]["count"], 2);
  EXPECT_EQ(result["firstComparison"]["b"]["operands"], json({6, 8}));
  // The increment is first a store that only one run makes, then one of two values: one site.
  EXPECT_EQ(std::ranges::count_if(
                result["sites"], [](const json& site) { return site["a"]["symbol"] == "limit+4"; }),
            1);
}

TEST(Scope, IgnorePassesOverAChangeAndWhatFollowsFromIt) {
  const Builds builds(two_changes);
  EXPECT_EQ(builds.diff({"--ignore", "paint"})["first"]["a"]["symbol"], "limit");
  EXPECT_EQ(builds.diff({"--ignore", "$d020"})["first"]["a"]["symbol"], "limit");
  EXPECT_EQ(builds.diff({"--ignore", "paint", "--ignore", "limit"})["verdict"], "equivalent");
  EXPECT_EQ(builds.run_diff({"--ignore", "nonesuch"}).status, 2);
}

TEST(Scope, FromPassesOverWhatComesBefore) {
  const Builds builds(two_changes);
  // The border's colour was set before, and still shows.
  EXPECT_EQ(builds.diff({"--from", "setup"})["outputs"]["first"]["frame"], 1);
  EXPECT_EQ(builds.diff({"--from", "setup", "--ignore", "$d020"})["first"]["a"]["occurrence"], 6);
  EXPECT_EQ(builds.diff({"--from", "frame:6"})["firstComparison"]["a"]["occurrence"], 7);
  EXPECT_EQ(builds.run_diff({"--from", "frame:99"}).status, 2);
}

TEST(Scope, OnlyLatchesLeavesTheOtherFindingsOut) {
  EXPECT_EQ(Builds(two_changes).diff({"--only", "latches"})["verdict"], "equivalent");
}

TEST(Extent, AShorterRecordingIsComparedAsFarAsItGoes) {
  const json result = Builds(two_changes).diff({"--ignore", "paint", "--b-frames", "4"});
  EXPECT_EQ(result["verdict"], "equivalent");
  EXPECT_EQ(result["complete"], false);
}

TEST(Extent, UnrelatedProgramsCannotBeAligned) {
  const Outcome outcome = Builds(c64_program(R"(
!if B {
-       inc $d020 : ldy $30 : dey : sty $30 : asl $31 : jmp -
} else {
-       txa : eor #5 : sta $0400,x : pha : pla : cmp #3 : inx : jmp -
})"))
                              .run_diff({});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot be aligned"));
}

// A PAL line has 63 cycles and an NTSC line 65, so the two reach line 1 at different times.
TEST(Exact, ReportsTimingAndThenTheFirstValueThatDiffers) {
  const json result =
      Builds(c64_program(R"(
        ldx #0
-       dex : bne -
        lda $d012
keep    sta $30
        jmp *)"))
          .diff({"--a-machine", "c64", "--b-machine", "c64-ntsc", "--mode", "exact"});
  EXPECT_EQ(result["mode"], "exact");
  EXPECT_EQ(result["first"]["kind"], "timing");
  EXPECT_EQ(result["firstWrite"]["a"]["symbol"], "keep");
}

TEST(Exact, ADummyReadOfTheOpenBusDoesNotHideTheTiming) {
  // An indexed store first reads its target, and colour RAM's upper half is the open bus.
  const json result =
      Builds(c64_program(R"(
        ldx #0
-       sta $d800,x : dex : bne -
        lda $d012
keep    sta $30
        jmp *)"))
          .diff({"--a-machine", "c64", "--b-machine", "c64-ntsc", "--mode", "exact"});
  EXPECT_EQ(result["first"]["kind"], "timing");
  EXPECT_EQ(result["firstWrite"]["a"]["symbol"], "keep");
}

TEST(Report, FitsOneScreenAndNamesBothRuns) {
  const Outcome outcome = Builds(two_changes).run_diff({"--ignore", "paint"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              testing::StartsWith("diverged at a comparison in limit, on its 6th execution"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("old +limit +cmp #.06 +6 vs 6 +bcc not taken"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("new +limit +cmp #.08 +6 vs 8 +bcc taken"));
  EXPECT_LE(std::ranges::count(outcome.out, '\n'), 24);
}

}  // namespace
}  // namespace latchtrace::test
