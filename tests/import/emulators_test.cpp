// `diff` past each difference, on logs whose values and times are worked out here.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int pal_columns = 63;
constexpr int pal_lines = 312;

// A PAL C64's log, an instruction at a time.
struct ScriptedLog {
  ScriptedLog(int line, int column) : cycle(line * pal_columns + column) {}

  void run(const std::string& code, int cycles) {
    text += fmt::format("{},{},{},${:04x},{},${:02x},$00,$00,${:02x},${:02x}\n", cycle, line(),
                        cycle % pal_columns, pc, code, a, sp, status);
    pc += static_cast<int>(code.size()) / 2;
    for (; cycles > 0; ++cycle)
      cycles -= is_stolen && is_stolen(line(), cycle % pal_columns) ? 0 : 1;
  }
  void load(const std::string& code, int cycles, int value) {
    run(code, cycles);
    a = value;
    status = (status & ~0x82) | (value & 0x80) | (value == 0 ? 2 : 0);
  }
  void store(int address, int value) {
    load(fmt::format("a9{:02x}", value), 2, value);
    run(fmt::format("8d{:02x}{:02x}", address & 0xff, address >> 8), 4);
  }
  void jump_to_itself() {
    run(fmt::format("4c{:02x}{:02x}", pc & 0xff, pc >> 8), 3);
    pc -= 3;
  }
  [[nodiscard]] int line() const { return cycle / pal_columns % pal_lines; }

  int cycle;
  int pc = 0x080d;
  int a = 0;
  int sp = 0xf6;
  int status = 0x20;
  std::function<bool(int line, int column)> is_stolen;  // for instructions that only read
  std::string text = "cycle,line,column,pc,code,a,x,y,sp,p\n";
};

class Emulators : public testing::Test {
 protected:
  void assemble(const std::string& body) {
    assemble_c64(
        folder_, "game",
        "*= $0801\n!byte $0b, 8, 10, 0, $9e, \"2\", \"0\", \"6\", \"1\", 0, 0, 0\n" + body);
  }

  nlohmann::json diff(const std::string& reference, const ScriptedLog& log,
                      std::vector<std::string> options = {}) {
    write_file(folder_ / "new.csv", log.text);
    options.insert(options.begin(), {"diff", reference, "new.csv", "--json"});
    if (reference.ends_with(".prg")) options.insert(options.end(), {"--frames", "12"});
    const Outcome outcome = run_tool(options, folder_);
    EXPECT_LT(outcome.status, 2) << outcome.err;
    nlohmann::json result = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(outcome.status, new_kinds(result).empty() ? 0 : 1);
    return result;
  }

  static std::vector<std::string> new_kinds(const nlohmann::json& result) {
    std::vector<std::string> names;
    for (const nlohmann::json& kind : result["kinds"]) {
      if (kind["known"] == false) names.push_back(kind["name"]);
    }
    return names;
  }

  ScratchFolder scratch_;
  std::filesystem::path folder_ = scratch_.path();
};

// The reference is the program, or a log of it that is right.
class PastDifferences : public Emulators, public testing::WithParamInterface<const char*> {
 protected:
  struct Quirks {
    int raster = 20;  // it is read in the last cycle of that line
    int sum = 0x47;
    int increment_cycles = 6;
    int inherited = 0;
    int first_line = 20;
  };

  PastDifferences() {
    assemble(R"(
        lda $d012 : sta $c000 : lda $c000
        sed : lda #$19 : adc #$28 : cld
        inc $c000 : lda $03f0
done    jmp done)");
    write_file(folder_ / "old.csv", log_with({}).text);
  }

  static ScriptedLog log_with(Quirks quirks) {
    ScriptedLog log(quirks.first_line, 59);
    log.load("ad12d0", 4, quirks.raster);
    log.run("8d00c0", 4);
    log.load("ad00c0", 4, quirks.raster);
    log.run("f8", 2);
    log.status |= 8;
    log.load("a919", 2, 0x19);
    log.load("6928", 2, quirks.sum);
    log.run("d8", 2);
    log.status &= ~8;
    log.run("ee00c0", quirks.increment_cycles);
    log.load("adf003", 4, quirks.inherited);
    for (int turn = 0; turn < 40; ++turn) log.jump_to_itself();
    return log;
  }

  nlohmann::json diff_with(Quirks quirks, std::vector<std::string> options = {}) {
    return diff(GetParam(), log_with(quirks), std::move(options));
  }
};

INSTANTIATE_TEST_SUITE_P(, PastDifferences, testing::Values("game.prg", "old.csv"));

TEST_P(PastDifferences, EachKindIsNamedOnceAndItsEffectsAreNot) {
  EXPECT_EQ(diff_with({})["verdict"], "identical");
  const nlohmann::json result = diff_with({.raster = 21, .sum = 0x46, .increment_cycles = 7});
  EXPECT_THAT(new_kinds(result),
              ElementsAre("$D012 steps early", "decimal `adc` gives another result",
                          "`inc abs` takes longer"));
  EXPECT_EQ(result["kinds"][0]["by"], 1);
  EXPECT_EQ(result["kinds"][0]["count"], 1);
  EXPECT_EQ(result["kinds"][1]["first"]["b"]["pc"], 0x0819);
}

TEST_P(PastDifferences, AKnownKindHidesNothingElse) {
  diff_with({.raster = 21}, {"--accept", "known.toml"});
  const std::vector<std::string> known{"--known", "known.toml"};
  EXPECT_EQ(diff_with({.raster = 21}, known)["verdict"], "equivalent");
  EXPECT_THAT(new_kinds(diff_with({.raster = 21, .sum = 0x46}, known)),
              ElementsAre("decimal `adc` gives another result"));
  EXPECT_THAT(new_kinds(diff_with({.raster = 70}, known)), ElementsAre("$D012 reads another line"));
}

TEST_P(PastDifferences, AKnownKindGoesNoFurtherThanItsLimit) {
  diff_with({.increment_cycles = 7}, {"--accept", "known.toml"});
  EXPECT_THAT(new_kinds(diff_with({.increment_cycles = 8}, {"--known", "known.toml"})),
              ElementsAre("`inc abs` takes longer"));
  write_file(folder_ / "known.toml", "[[known]]\nname = '`inc abs` takes longer'\n");
  diff_with({.raster = 21}, {"--known", "known.toml", "--accept", "known.toml"});
  EXPECT_THAT(
      new_kinds(diff_with({.raster = 21, .increment_cycles = 8}, {"--known", "known.toml"})),
      IsEmpty());
}

TEST_P(PastDifferences, MemoryThatTheProgramDidNotSetIsAdopted) {
  const nlohmann::json result = diff_with({.inherited = 0x55});
  EXPECT_THAT(new_kinds(result), IsEmpty());
  EXPECT_EQ(result["adopted"], nlohmann::json::parse(R"([{"what": "RAM", "count": 1}])"));
}

TEST_P(PastDifferences, AnotherStartIsLentToAProgramAndToldOfALog) {
  const nlohmann::json result = diff_with({.raster = 30, .first_line = 30});
  EXPECT_THAT(new_kinds(result), IsEmpty());
  EXPECT_EQ(result.contains("starts"), std::string_view(GetParam()) == "old.csv");
}

TEST_F(Emulators, OnePhaseOfTheTimerMustExplainAllItsInterrupts) {
  assemble(R"(
        lda #$0b : sta $d011
        lda #$35 : sta+2 $0001
        lda #<irq : sta $fffe : lda #>irq : sta $ffff
done    jmp done
irq     lda $dc0d : rti)");
  const auto log_with = [](int period) {
    ScriptedLog log(260, 0);
    constexpr int handler = 0x0824;
    for (const auto& [address, value] :
         {std::pair(0xd011, 0x0b), {1, 0x35}, {0xfffe, 0x24}, {0xffff, 8}})
      log.store(address, value);
    for (int request = log.cycle + 5000, count = 0; count < 8; request += period, ++count) {
      while (log.cycle - 2 < request) log.jump_to_itself();
      const ScriptedLog interrupted = log;
      log.cycle += 7;
      log.pc = handler;
      log.sp -= 3;
      log.status |= 4;
      log.load("ad0ddc", 4, 0x81);
      log.run("40", 6);
      std::tie(log.pc, log.sp, log.status) =
          std::tie(interrupted.pc, interrupted.sp, interrupted.status);
    }
    log.jump_to_itself();
    return log;
  };
  constexpr int jiffy = 0x4025 + 1;
  const nlohmann::json result = diff("game.prg", log_with(jiffy));
  EXPECT_THAT(new_kinds(result), IsEmpty());
  EXPECT_EQ(result["adopted"][0]["what"], "timer phase");
  EXPECT_THAT(new_kinds(diff("game.prg", log_with(jiffy + 1))), testing::Not(IsEmpty()));
}

// The routine and the handler lie outside the traced range.
TEST_F(Emulators, TheTimeOfUntracedCodeTellsThePhaseOfTheTimer) {
  assemble(R"(
        sei : lda #$0b : sta $d011 : lda #$35 : sta+2 $0001
        lda #<irq : sta $fffe : lda #>irq : sta $ffff : bit $dc0d : cli
-       jsr delay : nop : jmp -
        * = $0900
delay   ldx #0
-       dex : bne - : rts
irq     bit $dc0d : !fill 40, $ea
        rti)");
  const auto log_with = [](int phase, int handler_cycles, int turns) {
    constexpr int jiffy = 0x4025 + 1;
    constexpr int delay_cycles = 2 + 256 * 5 - 1 + 6;
    ScriptedLog log(260, 0);
    log.run("78", 2);
    log.status |= 4;
    for (const auto& [address, value] :
         {std::pair(0xd011, 0x0b), {1, 0x35}, {0xfffe, 6}, {0xffff, 9}})
      log.store(address, value);
    log.run("2c0ddc", 4);
    log.status |= 2;
    log.run("58", 2);
    log.status &= ~4;
    const std::string gap = ",,,,,,,,,,gap\n";
    int request = log.cycle + phase;
    const auto interrupt_if_due = [&] {
      if (request >= log.cycle) return false;
      log.cycle += handler_cycles;
      request += jiffy;
      return true;
    };
    for (int turn = 0; turn < turns; ++turn) {
      const int loop = log.pc;
      log.run("200009", 6 + delay_cycles);
      interrupt_if_due();
      log.text += gap;
      log.run("ea", 2);
      if (interrupt_if_due()) log.text += gap;
      log.run(fmt::format("4c{:02x}08", loop & 0xff), 3);
      log.pc = loop;
    }
    log.text.insert(log.text.find('\n'), ",type");
    return log;
  };
  std::vector<std::string> roms;
  for (const std::string rom : {"kernal", "basic", "chargen"})
    roms.insert(roms.end(), {"--rom", "/usr/share/open-roms/C64/" + rom});
  constexpr int handler_cycles = 7 + 4 + 80 + 6;
  const auto kinds = [&](int phase, int turns, int cycles) {
    return new_kinds(diff("game.prg", log_with(phase, cycles, turns), roms));
  };
  constexpr int turn = 6 + 1287 + 2 + 3;
  EXPECT_THAT(kinds(600, 30, handler_cycles), IsEmpty());
  EXPECT_THAT(kinds(16'000, 12, handler_cycles), IsEmpty()) << "the log has no interrupt";
  EXPECT_THAT(kinds(3 * turn - 4, 12, handler_cycles), IsEmpty()) << "it follows the NOP";
  EXPECT_THAT(kinds(7000, 30, handler_cycles + 1),
              ElementsAre("code outside the traced range takes longer"));
}

// BIT does not show the timer's flag, but clears it. So a timer that runs out in the other half of
// the loop is never seen.
TEST_F(Emulators, AFlagThatStaysClearAlsoTellsThePhaseOfTheTimer) {
  for (const bool loads_first : {false, true}) {
    const std::string reads[] = {"bit $dc0d", "lda $dc0d"};
    assemble(
        fmt::format("sei : lda #$0b : sta $d011 : lda #$7f : sta $dc0d : lda #0\n- {} : !fill 20, "
                    "$ea\n{} : !fill 20, $ea\njmp -",
                    reads[loads_first ? 1 : 0], reads[loads_first ? 0 : 1]));
    ScriptedLog log(260, 0);
    log.run("78", 2);
    log.status |= 4;
    log.store(0xd011, 0x0b);
    log.store(0xdc0d, 0x7f);
    log.load("a900", 2, 0);
    const int loop = log.pc;
    for (int turn = 0; turn < 220; ++turn) {
      for (const bool loads : {loads_first, !loads_first}) {
        log.run(loads ? "ad0ddc" : "2c0ddc", 4);
        for (int nop = 0; nop < 20; ++nop) log.run("ea", 2);
      }
      log.run(fmt::format("4c{:02x}08", loop & 0xff), 3);
      log.pc = loop;
    }
    EXPECT_THAT(new_kinds(diff("game.prg", log)), IsEmpty()) << loads_first;
  }
}

// BA is low for sprite 0 in cycles 55 to 59, counted from 1, of 21 lines from its Y on.
TEST_F(Emulators, TheModelSaysWhichSpriteWasNotFetched) {
  assemble("sei : lda #20 : sta $d001 : lda #1 : sta $d015\ndone jmp done");
  const auto log_with = [](int lines) {
    ScriptedLog log(10, 0);
    log.run("78", 2);
    log.status |= 4;
    log.store(0xd001, 20);
    log.store(0xd015, 1);
    log.is_stolen = [=](int line, int column) {
      return line >= 20 && line < 20 + lines && column >= 54 && column < 59;
    };
    while (log.line() < 45) log.jump_to_itself();
    return log;
  };
  EXPECT_THAT(new_kinds(diff("game.prg", log_with(21))), IsEmpty());
  const nlohmann::json result = diff("game.prg", log_with(11));
  ASSERT_THAT(new_kinds(result), ElementsAre("a sprite's DMA ends early"));
  EXPECT_EQ(result["kinds"][0]["count"], 10);
  EXPECT_THAT(result["first"]["detail"].get<std::string>(),
              HasSubstr("sprite 0's DMA ended at line 31"));
}

TEST_F(Emulators, AJoystickThatIsSeenLaterIsTimingButOneThatIsNeverSeenIsNot) {
  const auto log_with = [](int nop_cycles, int pressed_at) {
    ScriptedLog log(260, 0);
    log.run("ea", nop_cycles);
    while (log.line() < 300) {
      log.load("ad00dc", 4, log.cycle >= 260 * pal_columns + pressed_at ? 0x6f : 0x7f);
      log.run("4c0e08", 3);
      log.pc = 0x080e;
    }
    return log;
  };
  write_file(folder_ / "old.csv", log_with(2, 703).text);
  EXPECT_THAT(new_kinds(diff("old.csv", log_with(3, 703))), ElementsAre("`nop` takes longer"));
  EXPECT_THAT(new_kinds(diff("old.csv", log_with(3, 99999))),
              ElementsAre("`nop` takes longer", "$DC00 reads other bits"));
  EXPECT_THAT(new_kinds(diff("old.csv", log_with(2, 99999), {"--mode", "aligned"})),
              ElementsAre("$DC00 reads other bits"));
}

TEST_F(Emulators, ASuitePassesOverWhatIsKnown) {
  const auto log_with = [](int cycles) {
    ScriptedLog log(260, 0);
    log.load("a901", 2, 1);
    log.run("ea", cycles);
    log.load("a902", 2, 2);
    for (int turn = 0; turn < 40; ++turn) log.jump_to_itself();
    return log;
  };
  const std::string suite = "[[case]]\nname = 'nop'\nrecord = 'cp new.csv \"$LATCHTRACE_OUT\"'\n";
  write_file(folder_ / "latchtrace.toml", suite);
  write_file(folder_ / "new.csv", log_with(2).text);
  write_file(folder_ / "old.csv", log_with(2).text);
  ASSERT_EQ(run_tool({"golden", "record"}, folder_).status, 0);
  diff("old.csv", log_with(3), {"--accept", "known.toml"});
  EXPECT_EQ(run_tool({"golden", "check"}, folder_).status, 1);
  write_file(folder_ / "latchtrace.toml", suite + "known = 'known.toml'\n");
  EXPECT_EQ(run_tool({"golden", "check"}, folder_).status, 0);
}

TEST_F(Emulators, ABadFileOfKnownDifferencesIsRefused) {
  ScriptedLog log(260, 0);
  log.jump_to_itself();
  write_file(folder_ / "old.csv", log.text);
  const std::pair<const char*, const char*> files[] = {
      {"[[known]]\nname = 'x'\nbits = 1\n", "known.toml:3: 'bits' means nothing here"},
      {"[[known]]\nby = 1\n", "known.toml:1: 'name' is missing"},
      {"[[known]]\nname = 'x'\nby = -1\n", "known.toml:3: 'by' takes numbers"},
      {"[[known\n", "known.toml:1:"}};
  for (const auto& [text, message] : files) {
    write_file(folder_ / "known.toml", text);
    const Outcome outcome =
        run_tool({"diff", "old.csv", "old.csv", "--known", "known.toml"}, folder_);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace latchtrace::test
