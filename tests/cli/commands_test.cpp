#include <nlohmann/json.hpp>

#include "tests/cli/png_file.hpp"
#include "tests/cli/tool_fixture.hpp"

namespace latchtrace::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Commands : public ToolTest {
 protected:
  json report(std::vector<std::string> arguments, int status = 0) const {
    arguments.emplace_back("--json");
    return json::parse(output(arguments, status));
  }
};

TEST_F(Commands, TheExamplesAreWhatTheirSourcesAssembleTo) {
  ASSERT_EQ(run({example("build.sh"), path("built")}).status, 0);
  output({"demo", "--keep", "kept"});
  for (const std::string name : {"a500/faulty.exe", "a500/repaired.exe", "c64/faulty.prg",
                                 "c64/faulty.lbl", "c64/repaired.prg", "c64/repaired.lbl"}) {
    EXPECT_EQ(read_text(path("built/" + name)), read_text(example(name))) << name;
    EXPECT_EQ(read_text(path("kept/" + name)), read_text(example(name))) << name;
  }
  write_file(path("kept/c64/pearls.a"), "changed");
  EXPECT_EQ(tool({"demo", "--keep", "kept"}).status, 2);
  EXPECT_EQ(read_text(path("kept/c64/pearls.a")), "changed");
}

TEST_F(Commands, TheDemoFindsBothFaults) {
  const json demo = report({"demo"});
  EXPECT_EQ(demo["a500"]["firstComparison"]["b"]["operands"], json({32, 32}));
  EXPECT_EQ(demo["c64"]["firstLatchRead"]["causes"][0]["at"]["symbol"], "debug_note");
  EXPECT_THAT(output({"demo"}), Not(HasSubstr("\x1b")));
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(Commands, RecordingTwiceGivesTheSameBytes) {
  for (const std::string program : {"c64/repaired.prg", "a500/repaired.exe"}) {
    record(program, "1.ltr");
    record(program, "2.ltr");
    EXPECT_EQ(read_text(path("1.ltr")), read_text(path("2.ltr")));
    EXPECT_THAT(read_text(path("1.ltr")), Not(HasSubstr(example(""))));
  }
}

// A PAL frame is 312 lines of 63 cycles, and the last instruction may end a few cycles later.
TEST_F(Commands, RecordPrintsWhatInfoWould) {
  const json recorded =
      report({"record", example("c64/repaired.prg"), "-o", "t.ltr", "--frames", "010"});
  EXPECT_EQ(recorded, report({"info", "t.ltr"}));
  EXPECT_EQ(recorded["machine"], "c64");
  EXPECT_EQ(recorded["frames"], 10);
  EXPECT_NEAR(recorded["cycles"], 10 * 312 * 63 + 3, 3);
  EXPECT_EQ(recorded["stop"]["reason"], "frames");
}

TEST_F(Commands, UntilStopsAfterAWriteOrKeepsTheTraceAndFails) {
  const std::string program = example("c64/repaired.prg");
  EXPECT_EQ(report({"record", program, "-o", "t.ltr", "--until", "write:$d015"})["stop"]["value"],
            15);
  EXPECT_EQ(
      report({"record", program, "-o", "t.ltr", "--until", "done", "--frames", "3"}, 1)["frames"],
      3);
  EXPECT_EQ(report({"replay", "t.ltr", "--to", "frame:3"})["verified"], true);
  EXPECT_EQ(tool({"replay", "t.ltr", "--to", "frame:4"}).status, 2);
}

TEST_F(Commands, ReplayStopsJustBeforeThePosition) {
  record("a500/faulty.exe", "t.ltr");
  const json hit =
      report({"replay", "--peek", "shields:2", "t.ltr", "--to", "write:shields", "--chips"});
  EXPECT_EQ(hit["memory"]["shields:2"], json({0, 3}));
  EXPECT_EQ(hit["callStack"][0]["routine"]["symbol"], "check_rocks");
  EXPECT_EQ(hit["chips"]["BPLCON0"], 0x1200);
  EXPECT_EQ(
      report({"replay", "t.ltr", "--to", "done", "--peek", "shields:2"})["memory"]["shields:2"],
      json({0, 1}));
}

TEST_F(Commands, InputIsStoredReplayedAndShownOnAContactSheet) {
  assemble_c64(
      path(""), "stick",
      "*=$801\n!byte 11,8,0,0,$9e,50,48,54,49,0,0,0\nsei\n- lda $dc00\nsta $d020\nsta $02\njmp -");
  write_file(path("play.txt"), "2..3 joy2 up+left");
  output({"record", "stick.prg", "-o", "t.ltr", "--frames=8", "--input=play.txt"});
  std::filesystem::remove(path("play.txt"));
  for (const auto& [frame, switches] :
       {std::pair("2", 0x1f), {"3", 0x1a}, {"4", 0x1a}, {"5", 0x1f}}) {
    const json memory =
        report({"replay", "t.ltr", "--to", std::string("frame:") + frame, "--peek=2"})["memory"];
    EXPECT_EQ(memory["2"][0].get<int>() & 0x1f, switches) << frame;
  }
  output({"replay", "t.ltr", "--screenshot=sheet.png", "--every=2"});
  const PngFile sheet(path("sheet.png"));
  const auto border = [&](unsigned column, unsigned row) {
    return sheet.at(sheet.width / 2 * column + 12, sheet.height / 2 * row + 100);
  };
  EXPECT_NE(border(1, 0), border(0, 0));
  EXPECT_EQ(border(0, 1), border(0, 0));
  EXPECT_EQ(border(1, 1), border(0, 0));
}

TEST_F(Commands, DiffGivesOptionsToOneSide) {
  const std::string program = example("c64/repaired.prg");
  const json same = report({"diff", program, program, "--frames=4", "--b-frames=2"});
  EXPECT_EQ(same["complete"], false);
  EXPECT_EQ(report({"diff", program, program, "--frames=2", "--b-machine=c64-ntsc", "--mode=exact"},
                   1)["verdict"],
            "diverged");
}

TEST_F(Commands, AProgramIsRecordedAsTheTraceThatItIsHeldAgainst) {
  const std::string game = "- lda $dc00\nand #16\nbne -\ninc $d020\nfired jmp fired";
  const std::string start = "*=$801\n!byte 11,8,0,0,$9e,50,48,54,49,0,0,0\nsei\n";
  assemble_c64(path(""), "old", start + game);
  assemble_c64(path(""), "new", start + "nop\n" + game);
  write_file(path("play.txt"), "3 joy2 fire");
  output({"record", "old.prg", "-o", "t.ltr", "--until=fired", "--input=play.txt",
          "--machine=c64-ntsc"});
  EXPECT_EQ(report({"diff", "old.prg", "t.ltr"})["verdict"], "identical");
  const json moved = report({"diff", "t.ltr", "new.prg"});
  EXPECT_EQ(moved["verdict"], "equivalent");
  EXPECT_EQ(moved["complete"], true);
  EXPECT_EQ(
      report({"record", "new.prg", "-o", "u.ltr", "--until=fired", "--input=t.ltr"})["frames"], 4);
}

TEST_F(Commands, ShowSelectsEvents) {
  record("c64/repaired.prg", "t.ltr");
  std::vector<int> sprites_on;
  const json accesses = report({"show", "t.ltr", "--register", "d015"});
  for (const json& event : accesses["events"]) {
    if (event["accesses"][0]["kind"] == "write")
      sprites_on.push_back(event["accesses"][0]["value"]);
  }
  EXPECT_THAT(sprites_on, testing::ElementsAre(0b1111, 0b1101, 0b1001, 0b0001));
  EXPECT_THAT(output({"show", "t.ltr", "--latches"}),
              HasSubstr("by sprite 0, sprite 3 at line 14"));
  EXPECT_EQ(report({"show", "t.ltr", "--from", "instruction:5", "--to", "instruction:8"})["events"]
                .size(),
            3);
}

TEST_F(Commands, AnswersQuestionsInJson) {
  record("c64/repaired.prg", "t.ltr");
  EXPECT_EQ(report({"last-write", "t.ltr", "pearls"})["write"]["value"], 3);
  EXPECT_EQ(report({"last-write", "t.ltr", "pearls", "--before", "frame:2"})["write"], nullptr);
  EXPECT_EQ(report({"profile", "t.ltr", "poll_contacts"})["routines"][0]["calls"], (250 - 24) / 2);
  EXPECT_EQ(report({"branches", "t.ltr", "poll_contacts"})["branches"][0]["notTaken"], 3);
}

TEST_F(Commands, ExportedTextAndJsonLinesImportAgain) {
  for (const std::string program : {"c64/repaired.prg", "a500/repaired.exe"}) {
    record(program, "t.ltr", "--frames=2");
    for (const std::string format : {"text", "jsonl"}) {
      output({"export", "t.ltr", "--format", format, "-o", "exported"});
      output({"import", "exported", "-o", "again.ltr"});
      const json compared = report({"diff", "t.ltr", "again.ltr", "--mode=exact"});
      EXPECT_EQ(compared["verdict"], "identical") << program << " as " << format;
      EXPECT_EQ(compared["complete"], true);
    }
  }
}

TEST_F(Commands, GtkWaveAcceptsTheVcd) {
  if (shell("command -v vcd2fst").status != 0) GTEST_SKIP() << "needs gtkwave";
  record("a500/repaired.exe", "t.ltr", "--frames=3");
  output({"export", "t.ltr", "-o", "t.vcd", "--from=frame:1", "--to=frame:2"});
  const Outcome converted =
      shell("vcd2fst t.vcd t.fst && fst2vcd t.fst | grep -c '^#' && grep -c '^#' t.vcd");
  ASSERT_EQ(converted.status, 0) << converted.err;
  const std::string times = converted.out.substr(0, converted.out.size() / 2);
  EXPECT_EQ(converted.out, times + times);
  EXPECT_GT(std::stoi(times), 10000);
}

TEST_F(Commands, MistakesOfUsageGiveStatusTwoAndAMessage) {
  record("c64/repaired.prg", "t.ltr", "--frames=1");
  const std::string program = example("c64/repaired.prg");
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes = {
      {{}, "Usage"},
      {{"recrod"}, "no command 'recrod'"},
      {{"info", "t.ltr", "--jsno"}, "no option --jsno"},
      {{"record", program}, "--output"},
      {{"record", program, "-o", "x", "--frames", "-1"}, "--frames"},
      {{"record", program, "-o", "x", "--frames", "99999999999"}, "from 1 to"},
      {{"record", program, "-o", "x", "--machine", "a500"}, "a program for the c64"},
      {{"record", program, "-o", "x", "--until", "nowhere"}, "'nowhere'"},
      {{"record", "t.ltr", "-o", "x"}, "a trace, not a program"},
      {{"export", "t.ltr", "-o", "./t.ltr"}, "an input"},
      {{"diff", "t.ltr", "t.ltr", "--mode", "fuzzy"}, "exact|aligned"},
      {{"show", "t.ltr", "--register", "CLXDAT"}, "not a chip register"},
      {{"view", "t.ltr"}, "needs a terminal"}};
  for (const auto& [arguments, message] : mistakes) {
    const Outcome outcome = tool(arguments);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_THAT(outcome.out, IsEmpty());
  }
  EXPECT_THAT(files(), testing::ElementsAre("t.ltr"));
}

TEST_F(Commands, TheManualAndCompletionKnowTheOptions) {
  EXPECT_THAT(output({"manual", "man"}), HasSubstr("\\-\\-screenshot"));
  const auto completed = [&](const std::string& words) {
    return shell(R"(source <("$0" manual bash); COMP_WORDS=(latchtrace )" + words +
                 R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _latchtrace; echo "${COMPREPLY[*]}")")
        .out;
  };
  EXPECT_EQ(completed("re"), "record replay\n");
  EXPECT_EQ(completed("diff a b --mode al"), "aligned\n");
  EXPECT_EQ(completed("replay t.ltr --sc"), "--screenshot\n");
  EXPECT_EQ(completed("golden ch"), "check\n");
}

}  // namespace
}  // namespace latchtrace::test
