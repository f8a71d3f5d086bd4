// Damaged files, signals and full disks: never a verdict, and nothing lost.

#include <random>

#include "tests/cli/tool_fixture.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Accidents : public ToolTest {
 protected:
  // Sends the signal once the draft of out.ltr exists. Job control lets a background job see
  // SIGINT.
  Outcome record_until_signal(const std::string& signal) const {
    write_file(path("out.ltr"), "older");
    return shell(R"(set -m; "$0" record "$1" -o out.ltr --frames 1000000 &
                    until compgen -G '.latchtrace-*' > /dev/null; do sleep 0.01; done
                    for twice in 1 2; do kill -)" +
                 signal + " $!; done; wait $!");
  }
};

TEST_F(Accidents, AFlippedOrMissingByteNeverGivesAVerdict) {
  record("c64/repaired.prg", "good", "--frames=2");
  const std::string good = read_text(path("good"));
  std::mt19937 random(2);
  std::vector<std::size_t> places{0, 1, 7, 8, good.size() - 1};
  while (places.size() < 16) places.push_back(random() % good.size());
  for (const std::size_t place : places) {
    std::string flipped = good;
    flipped[place] ^= static_cast<char>(1U << random() % 8);
    for (const std::string& damaged : {flipped, std::string(good).erase(place, 1)}) {
      write_file(path("bad"), damaged);
      const Outcome outcome = tool({"diff", "good", "bad"});
      EXPECT_EQ(outcome.status, 2) << place;
      EXPECT_THAT(outcome.err, HasSubstr("bad: "));
      EXPECT_THAT(outcome.out, IsEmpty());
    }
  }
}

TEST_F(Accidents, ABadProgramLeavesNoOutputAndHarmsNoOlderOne) {
  const std::string executable = read_text(example("a500/repaired.exe"));
  const std::pair<std::string, std::string> programs[] = {
      {"empty.prg", ""},
      {"short.prg", read_text(example("c64/repaired.prg")).substr(0, 9)},
      {"short.exe", executable.substr(0, executable.size() / 2)},
      {"short.adf", std::string("DOS\0", 4) + std::string(5000, '\0')},
      {"source.prg", read_text(example("c64/pearls.a"))}};
  write_file(path("old.ltr"), "older");
  for (const auto& [name, content] : programs) {
    write_file(path(name), content);
    for (const std::string trace : {"new.ltr", "old.ltr"}) {
      const Outcome outcome = tool({"record", name, "-o", trace});
      EXPECT_EQ(outcome.status, 2) << name;
      EXPECT_THAT(outcome.err, HasSubstr(name));
    }
    std::filesystem::remove(path(name));
  }
  EXPECT_THAT(files(), ElementsAre("old.ltr"));
  EXPECT_EQ(read_text(path("old.ltr")), "older");
}

TEST_F(Accidents, CtrlCKeepsAPartialTraceThatSaysSo) {
  EXPECT_EQ(record_until_signal("INT").status, 2);
  EXPECT_THAT(files(), ElementsAre("out.ltr", "out.partial.ltr"));
  EXPECT_EQ(read_text(path("out.ltr")), "older");
  EXPECT_THAT(output({"info", "out.partial.ltr", "--json"}),
              HasSubstr(R"("reason": "interrupted")"));
  output({"replay", "out.partial.ltr"});
}

TEST_F(Accidents, AKillLeavesNothingThatPassesForATrace) {
  EXPECT_EQ(record_until_signal("KILL").status, 128 + 9);
  EXPECT_EQ(read_text(path("out.ltr")), "older");
  for (const std::string& name : files()) EXPECT_EQ(tool({"info", name}).status, 2) << name;
}

TEST_F(Accidents, AFullDiskHarmsNoOlderFile) {
  record("c64/repaired.prg", "t.ltr");
  const std::string older = read_text(path("t.ltr"));
  const Outcome full = shell(R"(ulimit -f 1; "$0" record "$1" -o t.ltr)");
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("t.ltr: cannot write"));
  EXPECT_EQ(shell(R"(ulimit -f 1; "$0" export t.ltr -o t.vcd)").status, 2);
  EXPECT_EQ(shell(R"("$0" info t.ltr > /dev/full)").status, 2);
  EXPECT_THAT(files(), ElementsAre("t.ltr"));
  EXPECT_EQ(read_text(path("t.ltr")), older);
}

TEST_F(Accidents, AClosedPipeEndsAListingQuietly) {
  record("c64/repaired.prg", "t.ltr");
  const Outcome outcome = shell(R"(trap '' PIPE; "$0" show t.ltr | head -3 | wc -l)");
  EXPECT_EQ(outcome.out, "3\n");
  EXPECT_THAT(outcome.err, IsEmpty());
}

}  // namespace
}  // namespace latchtrace::test
