#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/cli/tool_fixture.hpp"

namespace latchtrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Conform : public ToolTest {
 protected:
  // latchtrace stands in for the emulator.
  static std::string model(std::string_view machine,
                           std::string_view frames = "$LATCHTRACE_FRAMES") {
    return fmt::format(
        R"('{}' record "$LATCHTRACE_PROGRAM" --machine {} --frames {} -o "$LATCHTRACE_OUT")",
        tool_path().string(), machine, frames);
  }

  Outcome conform(const std::string& machine, const std::string& command,
                  std::vector<std::string> more) const {
    more.insert(more.begin(), {"conform", "--machine", machine, "--record", command});
    return tool(std::move(more));
  }

  void expect_model_passes(const std::string& machine,
                           const std::vector<std::string>& names) const {
    const Outcome outcome = conform(machine, model("$LATCHTRACE_MACHINE"), names);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
};

// The answers are x64sc's and vAmiga's, so this holds our models against those.
TEST_F(Conform, OurModelsGiveEveryAnswerInTime) {
  for (const char* machine : {"c64", "a500"}) expect_model_passes(machine, {"-j2"});
  for (const char* machine : {"c64c", "c64c-ntsc", "c64-ntsc-old"})
    expect_model_passes(machine, {"*-cycle", "*-raster", "*-pen"});
  expect_model_passes("a500-ntsc", {"copper-wait", "display-cycles"});
}

TEST_F(Conform, TheProgramsAreWhatTheirSourcesAssembleToAndEachCheckHasATextOfItsOwn) {
  ASSERT_EQ(run({source_path("conformance/build.sh"), path("built")}).status, 0);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path("built"))) {
    if (entry.is_directory()) continue;
    const std::string name = entry.path().lexically_relative(path("built"));
    EXPECT_EQ(read_text(entry.path()), read_text(source_path("conformance/" + name))) << name;
  }
  for (const char* machine : {"c64", "a500"}) {
    const auto tests = nlohmann::json::parse(
        output({"conform", "--machine", machine, "--list", "--json"}))["tests"];
    EXPECT_THAT(tests.front()["name"].get<std::string>(), testing::StartsWith("latch-"));
    for (const auto& test : tests) {
      std::set<std::string> texts;
      for (const auto& check : test["checks"])
        EXPECT_TRUE(texts.insert(check["text"].get<std::string>()).second)
            << test["name"] << check["text"];
    }
  }
}

TEST_F(Conform, NamesWhatDiffersInTheTableInJsonAndInJunit) {
  const std::vector<std::string> names{"display-raster", "port-cia"};
  const Outcome table =
      conform("c64", model("c64-ntsc"), {names[0], names[1], "--junit=r.xml", "--keep=kept"});
  EXPECT_EQ(table.status, 1);
  EXPECT_THAT(table.out, HasSubstr("cycles in a line: expected 63, got 65\npassed  port-cia"));
  EXPECT_THAT(read_text(path("r.xml")), HasSubstr(R"(tests="2" failures="1" errors="0")"));
  EXPECT_THAT(output({"info", "kept/display-raster.ltr"}), HasSubstr("c64-ntsc"));
  EXPECT_FALSE(exists(path("kept/port-cia.prg")));

  const auto report =
      nlohmann::json::parse(conform("c64", model("c64-ntsc"), {names[0], "--json"}).out);
  EXPECT_EQ(report["failed"], 1);
  EXPECT_EQ(report["tests"][0]["checks"][3]["expected"], 63);
  EXPECT_EQ(report["tests"][0]["checks"][3]["got"], 65);
}

TEST_F(Conform, AKnownAnswerPassesOnlyWhileItStaysTheSame) {
  EXPECT_EQ(conform("c64", model("c64-ntsc"), {"display-raster", "--accept=known.toml"}).status, 1);
  const std::vector<std::string> known{"display-raster", "--known=known.toml"};
  EXPECT_EQ(conform("c64", model("c64-ntsc"), known).status, 0);
  EXPECT_EQ(conform("c64", model("c64"), known).status, 0);
  const Outcome changed = conform("c64", model("c64-ntsc-old"), known);
  EXPECT_EQ(changed.status, 1);
  EXPECT_THAT(changed.out, HasSubstr("expected 63, got 64\n"));
  EXPECT_THAT(changed.out, HasSubstr("expected 156, got 131 (known)\n"));

  write_file(path("known.toml"), "[conform.display-raster]\nline = 'many'\n");
  EXPECT_THAT(conform("c64", model("c64"), known).err, HasSubstr("known.toml:2: "));
}

TEST_F(Conform, ALogOfAddressesAloneIsEnoughAndSoIsItsEnd) {
  for (const char* machine : {"c64", "a500"}) {
    const std::string addresses = fmt::format(
        R"({} && '{}' export "$LATCHTRACE_OUT" --format jsonl -o all.jsonl &&
           (echo pc; grep -o '"pc":[0-9]*' all.jsonl | tail -n 4000 | cut -d: -f2) > "$LATCHTRACE_OUT")",
        model(machine), tool_path().string());
    const Outcome outcome =
        conform(machine, addresses, {machine[0] == 'c' ? "port-memory" : "cpu-exceptions"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

TEST_F(Conform, AnEmulatorThatHangsOrCrashesFailsAndACommandThatRunsNoTestIsAnError) {
  const Outcome cut_short = conform("c64", model("c64", "2"), {"latch-sprites"});
  EXPECT_EQ(cut_short.status, 1);
  EXPECT_THAT(cut_short.out, HasSubstr("it gave no answers"));
  const Outcome crashed = conform("c64", "exit 139", {"latch-sprites"});
  EXPECT_EQ(crashed.status, 1);
  EXPECT_THAT(crashed.out, HasSubstr("crashed"));

  const Outcome other =
      conform("c64", "LATCHTRACE_PROGRAM='" + example("c64/repaired.prg") + "'; " + model("c64"),
              {"--junit=r.xml"});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr("the log does not show the test"));
  EXPECT_THAT(files(), Not(testing::Contains("r.xml")));
  EXPECT_THAT(conform("c64", "true", {}).err, HasSubstr("wrote nothing"));
  EXPECT_THAT(conform("c64", "true", {"blitter-*"}).err, HasSubstr("no test of the c64 is named"));
}

}  // namespace
}  // namespace latchtrace::test
