// `import`, and `diff` of programs and logs, through the tool.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using testing::HasSubstr;

class LogCommands : public testing::Test {
 protected:
  LogCommands() { fs::copy(source_path("tests/import/logs"), folder_); }

  void assemble_probes() {
    assemble_c64(folder_, "c64", read_text(folder_ / "probe.a"));
    assemble_a500(folder_, "a500", read_text(folder_ / "probe.s"));
  }

  Outcome shell(const std::string& command) {
    return run({"sh", "-c", command, tool_path()}, folder_);  // $0 is the tool
  }

  Json diff(const std::string& a, const std::string& b) {
    const Outcome outcome = run_tool({"diff", a, b, "--json"}, folder_);
    EXPECT_LT(outcome.status, 2) << outcome.err;
    return Json::parse(outcome.out);
  }

  void change_first(const std::string& log, const std::string& from, const std::string& to) {
    std::string text = read_text(folder_ / log);
    write_file(folder_ / "changed.log", text.replace(text.find(from), from.size(), to));
  }

  ScratchFolder scratch_;
  fs::path folder_ = scratch_.path();
};

TEST_F(LogCommands, AFileAPipeAndGzipGiveTheSameTrace) {
  const Outcome outcome = shell(
      "\"$0\" import mame-c64.log -o file.ltr && gzip -k mame-c64.log &&"
      "\"$0\" import mame-c64.log.gz -o gzip.ltr && cat mame-c64.log.gz | \"$0\" import - -o "
      "pipe.ltr &&"
      "cmp file.ltr gzip.ltr && cmp file.ltr pipe.ltr");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(LogCommands, ABadLogLeavesTheOlderOutput) {
  write_file(folder_ / "out.ltr", "older");
  const Outcome outcome =
      shell("gzip < vice-x64.log | head -c 900 > cut.gz; \"$0\" import cut.gz -o out.ltr");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cut.gz: the gzip data is cut short"));
  EXPECT_EQ(read_text(folder_ / "out.ltr"), "older");
}

TEST_F(LogCommands, OurExportsImportAsTheSameEvents) {
  for (const std::string program : {"traces/c64/faulty.prg", "tests/cases/a500/base.exe"}) {
    ASSERT_EQ(run_tool({"record", source_path(program), "--frames", "2", "-o", "run.ltr"}, folder_)
                  .status,
              0);
    for (const std::string format : {"text", "jsonl"}) {
      const Outcome outcome = shell("\"$0\" export run.ltr --format " + format +
                                    " -o run.log && \"$0\" import run.log -o again.ltr");
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      EXPECT_EQ(diff("run.ltr", "again.ltr")["verdict"], "identical")
          << program << " as " << format;
    }
  }
}

TEST_F(LogCommands, OurModelsAgreeWithTheExactEmulatorsFromTheirEntryState) {
  assemble_probes();
  const std::pair<const char*, const char*> pairs[] = {{"c64.prg", "vice-x64sc.log"},
                                                       {"a500.exe", "vamiga.log"},
                                                       {"vice-x64sc.log", "vice-chis.log"},
                                                       {"vice-x64sc.log", "vice-loads.log"},
                                                       {"fs-uae-h.log", "fs-uae-hh.log"}};
  for (const auto& [a, b] : pairs) {
    const Json result = diff(a, b);
    EXPECT_NE(result["verdict"], "diverged") << a << " and " << b << ": " << result["first"];
    EXPECT_GT(result["compared"]["b"], 1) << a << " and " << b;
  }
}

// The log's wait for line 2 takes three turns, as if it had begun just before it.
TEST_F(LogCommands, WithoutAClockAWaitMayTakeOtherTurnsButALatchMayNotDiffer) {
  assemble_c64(folder_, "wait", R"(
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei
-       lda $d012 : cmp #2 : bne -
        lda $d01e : sta $0400
        ldx #1 : inx
done    jmp done)");
  const auto log_with = [&](const std::string& latch) {
    std::string log = "A=00 080D: sei\n";
    for (const auto& [before, read] : {std::pair("00", "01"), {"01", "01"}, {"01", "02"}}) {
      log += fmt::format("A={0} 080E: lda $d012\nA={1} 0811: cmp #$02\nA={1} 0813: bne $080e\n",
                         before, read);
    }
    write_file(
        folder_ / "wait.log",
        log + fmt::format("A=02 0815: lda $d01e\nA={0} 0818: sta $0400\nA={0} 081B: ldx #$01\n"
                          "A={0} 081D: inx\nA={0} 081E: jmp $081e\n",
                          latch));
    return diff("wait.prg", "wait.log");
  };
  EXPECT_EQ(log_with("00")["verdict"], "equivalent");
  EXPECT_EQ(log_with("03")["first"]["register"], "D01E");
}

// Line 270 of the two files is the first that differs: the instruction before it took longer.
TEST_F(LogCommands, VicesTwoCoresPartInTimingAtASpriteFetch) {
  const Json first = diff("vice-x64sc.log", "vice-x64.log")["first"];
  EXPECT_EQ(first["kind"], "timing");
  EXPECT_EQ(first["a"]["line"], 46);
  EXPECT_EQ(first["a"]["pc"], 0x866);
}

TEST_F(LogCommands, OneChangedLatchValueIsExactlyThatRead) {
  assemble_probes();
  change_first("vice-x64sc.log", "STA $0400      - A:03", "STA $0400      - A:01");
  for (const char* other : {"vice-x64sc.log", "c64.prg"}) {
    const Json first = diff(other, "changed.log")["first"];
    EXPECT_EQ(first["register"], "D01E");
    EXPECT_EQ(first["b"]["pc"], 0x875);
    EXPECT_EQ(first["a"]["value"], 3);
    EXPECT_EQ(first["b"]["value"], 1);
  }
  change_first("mame-a500.log", "D0=00002240", "D0=00000240");
  const Json first = diff("mame-a500.log", "changed.log")["first"];
  EXPECT_EQ(first["register"], "DMACONR");
  EXPECT_EQ(first["b"]["pc"], 0x2006c);
}

}  // namespace
}  // namespace latchtrace::test
