#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Golden : public testing::Test {
 protected:
  Outcome golden(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "golden");
    return run_tool(arguments, folder_);
  }

  void write_suite(const std::string& text) { write_file(folder_ / "latchtrace.toml", text); }

  void edit(const std::string& file, const std::string& from, const std::string& to) {
    std::string text = read_text(folder_ / file);
    write_file(folder_ / file, text.replace(text.find(from), from.size(), to));
  }

  ScratchFolder scratch_;
  fs::path folder_ = scratch_.path();
};

// A game whose builds are those of tests/cases/c64.
class GoldenGame : public Golden {
 protected:
  GoldenGame() { build("base"); }

  void build(const std::string& version) {
    for (const std::string extension : {".prg", ".lbl"}) {
      write_file(folder_ / ("game" + extension),
                 read_text(source_path("tests/cases/c64") / (version + extension)));
    }
  }

  void record_case(const std::string& keys) {
    write_suite(std::string(start) + keys);
    const Outcome outcome = golden({"record"});
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }

  std::string stored() { return read_text(folder_ / "golden/game.ltr"); }

  static constexpr std::string_view start = "[[case]]\nname = 'game'\nprogram = 'game.prg'\n";
};

TEST(OurOwnSuite, Passes) {
  const Outcome outcome = run_tool({"golden", "check"}, source_path("traces"));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(GoldenGame, InitFindsTheProgramAndNeverReplacesASuite) {
  ASSERT_EQ(golden({"init"}).status, 0);
  EXPECT_EQ(golden({"list"}).out, "game  game.prg  golden/game.ltr (not recorded)\n");
  write_suite("# mine");
  EXPECT_EQ(golden({"init"}).status, 2);
  EXPECT_EQ(read_text(folder_ / "latchtrace.toml"), "# mine");
}

TEST_F(GoldenGame, OnlyAcceptReplacesAGoldenAndItShowsWhatChanges) {
  record_case("until = 'hold'");
  const std::string first = stored();
  build("moved");
  EXPECT_EQ(golden({"check"}).status, 0);
  build("moved-pixel");
  for (const char* job : {"check", "record"}) {
    const Outcome outcome = golden({job, "--keep", "failed"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("read_d01e"));
    EXPECT_EQ(stored(), first);
  }
  const Outcome accepted = golden({"accept"});
  EXPECT_EQ(accepted.status, 0);
  EXPECT_THAT(accepted.out, HasSubstr("read_d01e"));
  EXPECT_EQ(stored(), read_text(folder_ / "failed/game.ltr"));
  EXPECT_EQ(golden({"check"}).status, 0);
}

// By tests/cases/c64/expected.json the first hit is read 83, which frame 84 makes, or one later.
TEST_F(GoldenGame, AnOutlineChangesOnlyWhereACollisionDoes) {
  const auto latches_of = [&](const char* version) {
    build(version);
    write_suite(std::string(start) + "until = 'hold'");
    golden({"accept"});
    const std::string outline = golden({"outline", "golden/game.ltr"}).out;
    return outline.substr(outline.find("\n\n"));
  };
  const std::string base = latches_of("base");
  EXPECT_THAT(base, HasSubstr("from frame 84, D01E is $03 in read_d01e"));
  EXPECT_EQ(latches_of("moved"), base);
  EXPECT_THAT(latches_of("moved-pixel"), HasSubstr("from frame 85, D01E is $03 in read_d01e"));
}

TEST_F(GoldenGame, AnExactCaseFailsOnAHarmlessEdit) {
  record_case("frames = 5\ncompare = 'exact'");
  build("moved");
  EXPECT_EQ(golden({"check"}).status, 1);
}

// The border takes a number from the SID's noise each frame. `unseen` goes only to a variable.
class GoldenNoise : public Golden {
 protected:
  void build(int delay, int unseen, int secret) {
    assemble_c64(folder_, "game",
                 fmt::format(R"(
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$ff : sta $d40e : sta $d40f : lda #$80 : sta $d412
main    lda #10 : jsr line
        !fill {}, $ea
        lda $d41b : sta $fb
        lda #2 : jsr line : lda $fb : sta $d020
        lda #{} : sta unseen
        lda $02 : beq main
secret  lda #{} : sta $d021 : jmp main
line    cmp $d012 : bne line : rts
unseen  !byte 0
)",
                             delay, unseen, secret));
  }

  void record_case(const std::string& keys) {
    build(0, 1, 1);
    write_suite("[[case]]\nname = 'game'\nprogram = 'game.prg'\nframes = 20\n" + keys);
    ASSERT_EQ(golden({"record"}).status, 0);
  }
};

TEST_F(GoldenNoise, APassSaysWhatItCoversWaivesAndNeverRan) {
  record_case("");
  build(40, 1, 2);
  const Outcome outcome = golden({"check", "--junit", "results.xml"});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  for (const std::string& text : {outcome.out, read_text(folder_ / "results.xml")}) {
    EXPECT_THAT(text, HasSubstr("picture, sound"));
    EXPECT_THAT(text, HasSubstr("20 frames"));
    EXPECT_THAT(text, HasSubstr("random"));
    EXPECT_THAT(text, HasSubstr("secret"));
  }
  const Json diff = Json::parse(golden({"check", "--json"}).out)["cases"][0]["diff"];
  EXPECT_EQ(diff["outputs"]["frames"], 20);
  EXPECT_EQ(diff["waivers"][0]["rule"], "random");
}

TEST_F(GoldenNoise, TheRunThatIsStoredWasLentNothing) {
  record_case("");
  build(40, 1, 1);
  ASSERT_EQ(golden({"accept"}).status, 0);
  ASSERT_EQ(run_tool({"record", "game.prg", "--frames", "20", "-o", "own.ltr"}, folder_).status, 0);
  EXPECT_EQ(read_text(folder_ / "golden/game.ltr"), read_text(folder_ / "own.ltr"));
}

TEST_F(GoldenNoise, OutputsAlonePassOverAnInnerFinding) {
  record_case("compare = 'outputs'");
  build(0, 2, 1);
  EXPECT_EQ(golden({"check"}).status, 0);
  edit("latchtrace.toml", "'outputs'", "'aligned'");
  EXPECT_EQ(golden({"check"}).status, 1);
}

TEST_F(Golden, AVersion1GoldenServesAndAcceptUpgradesIt) {
  fs::copy(source_path("traces"), folder_, fs::copy_options::recursive);
  const Json first = Json::parse(golden({"list", "--json"}).out)["cases"][0];
  const auto version = [&] {
    return Json::parse(run_tool({"info", first["golden"], "--json"}, folder_).out)["formatVersion"];
  };
  ASSERT_EQ(version(), 1);
  const Outcome checked = golden({"check", first["name"]});
  EXPECT_EQ(checked.status, 0) << checked.out;
  EXPECT_THAT(checked.out, HasSubstr("picture, sound"));
  EXPECT_THAT(checked.out, HasSubstr("upgrades it"));
  EXPECT_EQ(golden({"accept", first["name"]}).status, 0);
  EXPECT_EQ(version(), 2);
  EXPECT_THAT(golden({"accept", first["name"]}).out, HasSubstr("1 passed"));
}

TEST_F(GoldenGame, AShorterRunFails) {
  record_case("frames = 9");
  edit("latchtrace.toml", "frames = 9", "frames = 5");
  const Outcome outcome = golden({"check"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("could not be compared to the end"));
}

TEST_F(GoldenGame, AMissingGoldenFailsAndADamagedOneIsAnError) {
  record_case("frames = 2");
  write_file(folder_ / "golden/game.ltr", stored().substr(0, 100));
  EXPECT_EQ(golden({"check"}).status, 2);
  EXPECT_EQ(golden({"accept"}).status, 0);
  fs::remove(folder_ / "golden/game.ltr");
  EXPECT_EQ(golden({"check"}).status, 1);
  EXPECT_FALSE(fs::exists(folder_ / "golden/game.ltr"));
}

TEST_F(GoldenGame, AWrongRunCannotBecomeGolden) {
  const std::pair<const char*, const char*> cases[] = {
      {"until = 'hold'", "stop: the run never reached 'hold'"},
      {"expect.stop = 'exit'", "stop: the run ended by 'frames', not by 'exit'"},
      {"expect.reaches = 'hold'", "reaches: the run never reached 'hold'"},
      {"expect.markers = { '$07f8' = 0x8080 }", "marker: $07f9 is $81, not $80"},
      {"expect.memory = { at = 0x2000, hex = 'ff 00 01' }", "is $00, not $01; 1 of 3 bytes differ"},
      {"expect.signature = 'LATCH'", "signature: \"LATCH\" stands 0 times"}};
  for (const auto& [keys, message] : cases) {
    write_suite(std::string(start) + "frames = 2\n" + keys);
    const Outcome outcome = golden({"accept"});
    EXPECT_EQ(outcome.status, 1) << keys << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr(message));
    EXPECT_FALSE(fs::exists(folder_ / "golden"));
  }
}

TEST_F(GoldenGame, AScreenshotServesAsTheExpectedPicture) {
  record_case("frames = 4");
  ASSERT_EQ(run_tool({"replay", "golden/game.ltr", "--screenshot", "end.png"}, folder_).status, 0);
  record_case("frames = 4\nexpect.picture = { file = 'end.png' }");
  edit("latchtrace.toml", "'end.png'", "'end.png', when = 'frame:1'");
  EXPECT_THAT(golden({"check"}).out, HasSubstr("pixels differ from end.png"));
}

TEST_F(GoldenGame, AMistakeInTheSuiteIsNamedWithItsLine) {
  std::string deep_key = "a";
  for (int part = 0; part < 300; ++part) deep_key += ".'.'";
  const std::pair<std::string, const char*> cases[] = {
      {deep_key + " = 1", "a key has more than 256 parts"},
      {"until = '" + std::string(300, '.') + "'\nx = 1", "'x' means nothing here"},
      {"expect.picture = { scale = 16, colours = { x = 0 }, rows = '" + std::string(300, 'x') +
           "' }",
       "a larger picture than any"},
      {"untill = 'hold'", "latchtrace.toml:4: 'untill' means nothing here"},
      {"frames = 'ten'", "latchtrace.toml:4: 'frames' takes numbers"},
      {"compare = 'fuzzy'", "'compare' is one of exact, aligned, latches"},
      {"golden = 'game.prg'", "ends in .ltr"},
      {"expect.memory = { at = 'hits' }", "memory needs one of"},
      {"expect.identical-to = 'other'", "there is no other case named 'other'"},
      {"[[case]]\nname = 'game'\nprogram = 'b.prg'",
       "latchtrace.toml:4: another case has this name"},
      {"[[case]]\nname = '../up'\nprogram = 'b.prg'", "a case's name is made of"},
      {"frames = = 1", "latchtrace.toml:4: "}};
  for (const auto& [keys, message] : cases) {
    write_suite(std::string(start) + keys);
    const Outcome outcome = golden({"check"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(GoldenGame, ShardsDivideTheCasesAndJunitHoldsTheirFailures) {
  std::string suite = "[defaults]\nprogram = 'game.prg'\nframes = 1\ngolden = false\n";
  for (const std::string name : {"a", "b", "c", "d", "e"})
    suite += "[[case]]\nname = '" + name + "'\n";
  write_suite(suite + "expect.signature = '<&\">'");
  const auto names_in = [&](const char* shard) {
    const Json report =
        Json::parse(golden({"check", "--shard", shard, "--json", "--junit", "out.xml"}).out);
    std::vector<std::string> names;
    for (const Json& one : report["cases"]) names.push_back(one["name"]);
    return names;
  };
  EXPECT_THAT(names_in("2/2"), ElementsAre("b", "d"));
  EXPECT_THAT(names_in("1/2"), ElementsAre("a", "c", "e"));
  const Outcome parsed =
      run({"python3", "-c",
           "from xml.etree.ElementTree import parse; suite = parse('out.xml').find('testsuite');"
           "print(suite.get('tests'), suite.get('failures'), suite.find('*/failure').text)"},
          folder_);
  EXPECT_THAT(parsed.out, HasSubstr("3 1 signature: \"<&\">\" stands")) << parsed.err;
  EXPECT_EQ(golden({"check", "--shard", "0/2"}).status, 2);
  EXPECT_EQ(golden({"check", "f"}).status, 2);
}

TEST_F(Golden, ACommandRecordsAnotherEmulator) {
  fs::copy(source_path("tests/import/logs/vice-x64sc.log"), folder_ / "run.log");
  write_suite("[[case]]\nname = 'vice'\nrecord = 'cp run.log \"$LATCHTRACE_OUT\"'");
  ASSERT_EQ(golden({"record"}).status, 0);
  EXPECT_EQ(golden({"check"}).status, 0);
  edit("run.log", "STA $0400      - A:03", "STA $0400      - A:01");
  EXPECT_EQ(golden({"check"}).status, 1);
}

class GoldenBoxes : public Golden {
 protected:
  void SetUp() override {
    REQUIRE_SHARED("cases/boxes");
    for (const fs::directory_entry& file : fs::directory_iterator(shared_path("cases/boxes"))) {
      write_file(folder_ / file.path().filename(), read_text(file));
    }
    write_suite(read_text(source_path("tests/golden/boxes.toml")));
    write_file(folder_ / "results.bin", interval_oracle(read_text(folder_ / "cases.bin")));
    const Outcome outcome = golden({"record"});
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }

  // Each case is two boxes of four big-endian words: left, top, right, bottom.
  static std::string interval_oracle(const std::string& cases) {
    std::string results;
    for (std::size_t start = 0; start < cases.size(); start += 16) {
      const auto edge = [&](std::size_t i) {
        return 256 * std::uint8_t(cases[start + 2 * i]) + std::uint8_t(cases[start + 2 * i + 1]);
      };
      const auto share = [&](std::size_t i) {
        return std::max(edge(i), edge(i + 4)) < std::min(edge(i + 2), edge(i + 6));
      };
      results += share(0) && share(1) ? '\1' : '\0';
    }
    return results;
  }

  // Makes the change, and then takes it back.
  std::string failure_after(const std::string& file, const std::string& from,
                            const std::string& to) {
    const std::string sound = read_text(folder_ / file);
    edit(file, from, to);
    const Outcome outcome = golden({"check", "custom", "wrong"});
    EXPECT_EQ(outcome.status, 1) << outcome.out << outcome.err;
    write_file(folder_ / file, sound);
    return outcome.out;
  }
};

TEST_F(GoldenBoxes, EachCorruptionFailsTheQualificationByName) {
  using namespace std::string_literals;
  EXPECT_EQ(golden({"check"}).status, 0);
  const std::string moveq_1_rts = "\x70\x01\x4e\x75";
  EXPECT_THAT(failure_after("custom.exe", moveq_1_rts, "\x70\x02\x4e\x75"),
              HasSubstr("code: boxes_overlap+"));
  EXPECT_THAT(failure_after("results.bin", "\1\0"s, "\1\1"),
              HasSubstr("memory 'observations': results+1 is $00, not $01; 1 of 184 bytes differ"));
  EXPECT_THAT(failure_after("boxes.s", "CASE_COUNT = 184", "CASE_COUNT = 183"),
              HasSubstr("source pin: boxes.s"));
  EXPECT_THAT(failure_after("cases.bin", "\0"s, "\1"),
              HasSubstr("memory 'case table': case_table"));
  const std::string pixels = failure_after("latchtrace.toml", "..####..", "...###..");
  EXPECT_THAT(pixels, HasSubstr("picture 'glyph': the pixel at"));
  EXPECT_THAT(pixels, Not(HasSubstr("memory")));
  EXPECT_THAT(
      failure_after("latchtrace.toml", "boxes_overlap+56", "boxes_overlap+44"),
      HasSubstr("expected divergence: it parts from repaired, but not at boxes_overlap+44"));
}

}  // namespace
}  // namespace latchtrace::test
