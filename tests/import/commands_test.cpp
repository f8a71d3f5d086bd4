// `import`, and `diff` of programs and logs, through the tool.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <zstd.h>

#include <nlohmann/json.hpp>

#include "schemas/trace.hpp"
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

TEST_F(LogCommands, ZstdGivesTheSameTraceUnlessItIsCutShort) {
  const std::string text = read_text(folder_ / "mame-c64.log");
  std::string packed(ZSTD_compressBound(text.size()), 0);
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  write_file(folder_ / "whole.zst", packed);
  write_file(folder_ / "cut.zst", packed.substr(0, packed.size() - 1));
  EXPECT_EQ(diff("mame-c64.log", "whole.zst")["verdict"], "identical");
  EXPECT_THAT(run_tool({"diff", "whole.zst", "cut.zst"}, folder_).err,
              HasSubstr("cut.zst: the zstd data is cut short"));
}

// Calls `take` with each access of a trace, its time, and whether it is its step's first.
template <class Take>
void for_each_access(const fs::path& path, Take take) {
  const Trace trace(path);
  FrameReader reader(trace);
  for (Frame frame; reader.next(frame);) {
    for (const Step& step : frame.steps) {
      for (const Access& access : frame.accesses_of(step)) {
        take(access, frame.cycle_of(step.offset) + access.offset(),
             &access == frame.accesses_of(step).data());
      }
    }
  }
}

TEST_F(LogCommands, ACaptureOfThe6510sPinsIsTheRunThatDroveThem) {
  assemble_probes();
  run_tool({"record", "c64.prg", "--frames", "1", "-o", "run.ltr"}, folder_);
  std::string rows = "cycle,address,data,rw,sync\n";
  std::string waiting = "Addr;Data;R/W\n";
  std::string dump =
      "$scope module cpu $end $var wire 16 ! AB [15:0] $end $var wire 8 $ db $end\n"
      "$var wire 1 # we $end $var wire 1 % phi2 $end $var wire 1 & rdy $end $enddefinitions $end\n";
  Cycle now = 0;
  for_each_access(folder_ / "run.ltr", [&](Access access, Cycle at, bool is_first) {
    rows += fmt::format("{},${:x},${:x},{:d},{:d}\n", at, access.address(), access.value(),
                        !access.is_write(), is_first);
    for (; now <= at; ++now) {
      const unsigned value = now == at ? access.value() : 0xff;
      waiting +=
          fmt::format("{:04X};{:02X};{}\n", access.address(), value, access.is_write() ? 'W' : 'R');
      dump += fmt::format("#{} 0% b11111111111111 ! #{} 1% b{:b} ! b{:b} $ {:d}# {:d}&\n", 2 * now,
                          2 * now + 1, access.address(), value, access.is_write(), now == at);
    }
  });
  const std::uint64_t instructions = Trace(folder_ / "run.ltr").summary().instructions;
  for (const auto& [name, text] :
       {std::pair("rows.csv", rows), {"waiting.csv", waiting}, {"pins.vcd", dump}}) {
    write_file(folder_ / name, text);
    const Json result = diff("run.ltr", name);
    EXPECT_NE(result["verdict"], "diverged") << name << ": " << result["first"];
    EXPECT_GE(result["compared"]["b"], instructions - 1) << name;
  }
  change_first("waiting.csv", "D01E;03", "D01E;01");
  EXPECT_EQ(diff("run.ltr", "changed.log")["first"]["kind"], "latchRead");
}

TEST_F(LogCommands, ACaptureOfThe68000sPinsIsTheRunThatDroveThem) {
  assemble_probes();
  run_tool({"record", "a500.exe", "--frames", "1", "-o", "run.ltr"}, folder_);
  std::string rows = "address,data,rw,size\n";
  for_each_access(folder_ / "run.ltr", [&](Access access, Cycle /*at*/, bool /*is_first*/) {
    rows += fmt::format("{:06x},{:04x},{:d},{}\n", access.address(), access.value(),
                        !access.is_write(), access.range().size());
  });
  write_file(folder_ / "pins.csv", rows);
  const Json result = diff("run.ltr", "pins.csv");
  EXPECT_NE(result["verdict"], "diverged") << result["first"];
  // It begins after the first jump, which is the twelfth instruction or so.
  EXPECT_GE(result["compared"]["b"], Trace(folder_ / "run.ltr").summary().instructions - 20);
}

TEST_F(LogCommands, TheLayoutOptionServesDiffToo) {
  write_file(folder_ / "before.csv", "pc,code,x\n$1000,e8,0\n$1001,e8,1\n$1002,e8,2\n");
  write_file(folder_ / "after.log",
             "1000 E8 INX X=01 A=00\n1001 E8 INX X=02 A=00\n1002 E8 INX X=03 A=00\n");
  const auto status = [&](const std::string& options) {
    return shell("\"$0\" diff before.csv after.log " + options).status;
  };
  EXPECT_EQ(status(""), 2);
  EXPECT_EQ(status("--b-layout state=after"), 0);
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
