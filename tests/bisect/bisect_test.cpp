#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* build_game = "acme -f cbm --vicelabels game.lbl -o game.prg game.a";

// A sprite walks into another. Each version moves the code and adds or drops some NOPs; a faulty
// one has the enemy a pixel further off.
std::string game_source(int version, bool faulty) {
  return fmt::format(R"(
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei
        lda #$35 : sta 1
        lda #$80 : sta $07f8 : sta $07f9
        lda #100 : sta $d001 : sta $d003
        lda #60 : sta $d000
        lda enemy_x : sta $d002
        lda #3 : sta $d015
        jsr next_frame
        bit $d01e
        ldx #6
loop    inc $d000
        jsr next_frame
        jsr collide
        dex : bne loop
done    jmp done
        !fill {}
next_frame
-       lda $d012 : cmp #250 : bne -
-       lda $d012 : cmp #251 : bne -
        rts
collide !fill {}, $ea
latch   lda $d01e
        beq +
        inc hits
+       rts
hits    !byte 0
enemy_x !byte {}
        *= $2000
        !fill 63, $ff
)",
                     version * 37 % 101, version % 5, faulty ? 87 : 86);
}

class Bisect : public testing::Test {
 protected:
  Bisect() { fs::create_directories(temporary_); }

  // Commit n, from 1, has the subject "version n" and the tag "vn".
  void make_history(int commits, const std::string& file,
                    const std::function<std::string(int)>& content) {
    std::string stream;
    const auto data = [](const std::string& text) {
      return fmt::format("data {}\n{}\n", text.size(), text);
    };
    for (int n = 1; n <= commits; ++n) {
      stream += fmt::format(
          "commit refs/heads/main\nmark :{0}\ncommitter A <a@example.org> {0} +0000\n{1}"
          "M 644 inline {2}\n{3}reset refs/tags/v{0}\nfrom :{0}\n\n",
          n, data(fmt::format("version {}", n)), file, data(content(n)));
    }
    write_file(scratch_.path() / "history", stream);
    fs::create_directory(repository_);
    shell(
        "git init -q -b main && git fast-import --quiet < ../history && git checkout -q main && "
        "git pack-refs");
  }

  std::string shell(const std::string& command) {
    const Outcome outcome = run(
        {"env", "TMPDIR=" + temporary_.string(), "sh", "-c", command, tool_path()}, repository_);
    EXPECT_EQ(outcome.status, 0) << command << ": " << outcome.err;
    return outcome.out;
  }

  std::string hash_of_version(int n) {
    return shell(fmt::format("git rev-parse v{} | tr -d '\\n'", n));
  }

  Outcome bisect(const std::vector<std::string>& options) {
    std::vector<std::string> command{"env", "TMPDIR=" + temporary_.string(), tool_path(), "bisect"};
    command.insert(command.end(), options.begin(), options.end());
    return run(command, repository_);
  }

  Outcome bisect_game(const std::string& good, const std::string& bad) {
    return bisect({"--good", good, "--bad", bad, "--build", build_game, "--program", "game.prg",
                   "--until", "done", "--json"});
  }

  // Every file of the checkout and of its .git, and what is left in the temporary folder.
  std::string state() {
    return shell("find . \"$TMPDIR\" -type f | sort | xargs cksum; ls -A \"$TMPDIR\"");
  }

  ScratchFolder scratch_;
  fs::path repository_ = scratch_.path() / "my game";
  fs::path temporary_ = scratch_.path() / "tmp";
};

// The emulator is latchtrace itself. Every version has the wrong raster in one test, and those from
// the culprit on have the wrong chips in the others.
TEST_F(Bisect, ConformFindsWhereACheckBeginsToFailPastOnesThatAlwaysDo) {
  constexpr int culprit = 6;
  make_history(9, "emulator", [](int n) {
    return fmt::format(R"(# version {}
case $LATCHTRACE_PROGRAM in *raster*) machine=c64-ntsc;; *) machine={};; esac
"$1" record "$LATCHTRACE_PROGRAM" --frames "$LATCHTRACE_FRAMES" --machine $machine -o "$LATCHTRACE_OUT")",
                       n, n >= culprit ? "c64c" : "c64");
  });
  const auto bisect_to = [&](const std::string& bad) {
    return bisect({"--good", "v1", "--bad", bad, "--conform", "--machine", "c64", "--test",
                   "display-raster", "--test", "*-pen", "--record",
                   fmt::format("sh emulator '{}'", tool_path().string()), "--json"});
  };
  const Outcome outcome = bisect_to("HEAD");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json result = Json::parse(outcome.out);
  EXPECT_EQ(result["commit"], hash_of_version(culprit));
  EXPECT_EQ(result["judgedBy"], "conformance");
  EXPECT_THAT(result["reason"].get<std::string>(), testing::StartsWith("display-light-pen: $D013"));
  EXPECT_THAT(bisect_to("v5").err, HasSubstr("nothing to bisect"));
}

TEST_F(Bisect, NamesTheCommitThatBreaksACollisionAmong200ThatMoveCode) {
  constexpr int culprit = 137;
  make_history(200, "game.a", [](int n) {
    return n % 10 == 0 && n < 200 ? "lda (" : game_source(n, n >= culprit);
  });
  shell(
      "echo '; staged' >> game.a && git add game.a && echo '; not staged' >> game.a && echo notes "
      "> todo");
  const std::string before = state();

  const Outcome outcome = bisect_game("v1", "HEAD");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json result = Json::parse(outcome.out);
  EXPECT_EQ(result["commit"], hash_of_version(culprit));
  EXPECT_EQ(result["diff"]["firstLatchRead"]["b"]["symbol"], "latch");
  EXPECT_LE(result["builds"], 2 + 8 + 3) << "the two ends, log2(200), and a few skips";
  EXPECT_THAT(outcome.err, HasSubstr("version 100: the build failed"));
  EXPECT_EQ(state(), before);
}

TEST_F(Bisect, SaysWhenSkipsLeaveSeveralCandidates) {
  make_history(7, "game.a",
               [](int n) { return n == 3 || n == 4 ? "lda (" : game_source(n, n >= 4); });
  const Outcome outcome = bisect_game("v1", "v7");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  const Json result = Json::parse(outcome.out);
  EXPECT_TRUE(result["commit"].is_null());
  EXPECT_THAT(result["candidates"],
              ElementsAre(hash_of_version(3), hash_of_version(4), hash_of_version(5)));
}

TEST_F(Bisect, RefusesEndsThatDoNotDifferDoNotBuildOrDoNotExist) {
  make_history(4, "game.a", [](int n) { return n == 4 ? "lda (" : game_source(n, false); });
  const std::pair<const char*, const char*> cases[] = {{"v3", "nothing to bisect"},
                                                       {"v4", "the bad commit, "},
                                                       {"--all", "'--all' is not a commit"}};
  for (const auto& [bad, message] : cases) {
    const Outcome outcome = bisect({"--good", "v1", std::string("--bad=") + bad, "--build",
                                    build_game, "--program", "game.prg", "--until", "done"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Bisect, AProgramLeftByAnEarlierBuildIsNotMistakenForThisOnes) {
  make_history(3, "game.a", [](int n) { return n == 2 ? "lda (" : game_source(n, n == 3); });
  const Outcome outcome =
      bisect({"--good", "v1", "--bad", "v3", "--build", std::string(build_game) + "; true",
              "--program", "game.prg", "--until", "done"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("version 2: the build made no game.prg"));
}

// The emulator is a script that logs a poll of $D01E; from one commit on, a read does not clear it.
TEST_F(Bisect, NamesTheCommitOfAnOutsideEmulator) {
  constexpr int culprit = 61;
  make_history(200, "emulator.in", [](int n) {
    return fmt::format(R"(# version {}
echo cycle,pc,code,a
a=0 latch=3
for turn in 0 1 2 3 4 5 6 7; do
  echo "$((turn * 7)),4096,ad1ed0,$a"
  a=$latch {}
  echo "$((turn * 7 + 4)),4099,4c0010,$a"
done{}
)",
                       n, n >= culprit ? "" : "latch=0", n % 25 == 0 && n < 200 ? "; fi" : "");
  });
  const Outcome outcome = bisect({"--good", "v1", "--bad", "v200", "--build",
                                  "sh -n emulator.in && cp emulator.in emulator", "--record",
                                  "sh emulator > \"$LATCHTRACE_OUT\"; exit 1", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json result = Json::parse(outcome.out);
  EXPECT_EQ(result["commit"], hash_of_version(culprit));
  EXPECT_EQ(result["finding"]["register"], "D01E");
  EXPECT_EQ(result["finding"]["b"]["occurrence"], 2);
  EXPECT_LE(result["builds"], 2 + 8 + 3);
}

// From version 3 a variable that nothing shows is another, from 5 the border is, and from 7 the
// lives.
std::string changing_source(int version) {
  return fmt::format(R"(
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei
        lda #{} : sta unseen
        lda #{} : sta $d020
        lda #{} : sta lives
done    jmp done
unseen  !byte 0
lives   !byte 0
; {}
)",
                     version >= 3 ? 2 : 1, version >= 5 ? 2 : 1, version >= 7 ? 2 : 3, version);
}

TEST_F(Bisect, JudgesByOutputsOnlyWhereThoseOfTheEndsDiffer) {
  make_history(6, "game.a", changing_source);
  for (const auto& [bad, culprit, criterion] :
       {std::tuple("v6", 5, "outputs"), {"v4", 3, "everything"}}) {
    const Outcome outcome = bisect({"--good", "v1", "--bad", bad, "--build", build_game,
                                    "--program", "game.prg", "--frames", "3", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(Json::parse(outcome.out)["commit"], hash_of_version(culprit));
    EXPECT_EQ(Json::parse(outcome.out)["judgedBy"], criterion);
  }
}

TEST_F(Bisect, ACasesExpectationsPassOverIntendedChanges) {
  make_history(9, "game.a", changing_source);
  write_file(
      repository_ / "latchtrace.toml",
      "[[case]]\nname = 'lives'\nprogram = 'game.prg'\nframes = 2\nexpect.markers = { lives = 3 }");
  const auto by_case = [&](const char* good, const char* bad, const char* name) {
    return bisect({"--good", good, "--bad", bad, "--build", build_game, "--case", name});
  };
  const Outcome outcome = by_case("v1", "v9", "lives");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(hash_of_version(7)));
  EXPECT_THAT(outcome.out, HasSubstr("lives is $02, not $03"));
  EXPECT_THAT(by_case("v1", "v6", "lives").err, HasSubstr("nothing to bisect"));
  EXPECT_THAT(by_case("v7", "v9", "lives").err, HasSubstr("the good commit"));
  EXPECT_THAT(by_case("v1", "v9", "lifes").err, HasSubstr("no case is named 'lifes'"));
}

TEST_F(Bisect, ACrashOrATimeoutIsBadOnlyIfTheBadEndHasOne) {
  const char* const emulators[] = {"a=0", "a=0 ", "kill -SEGV $$", "a=1", "sleep 100"};
  make_history(5, "emulator", [&](int n) {
    return fmt::format("{}\necho cycle,pc,code,a; echo 0,4096,ad1ed0,0; echo 4,4099,4c0010,$a\n",
                       emulators[n - 1]);
  });
  const auto result_for = [&](const char* bad) {
    return Json::parse(bisect({"--good", "v1", "--bad", bad, "--record",
                               "sh emulator > \"$LATCHTRACE_OUT\"", "--timeout", "8", "--json"})
                           .out);
  };
  EXPECT_THAT(result_for("v4")["candidates"], ElementsAre(hash_of_version(3), hash_of_version(4)));
  const Json broken = result_for("v5");
  EXPECT_EQ(broken["commit"], hash_of_version(3));
  EXPECT_EQ(broken["judgedBy"], "crash");
}

TEST_F(Bisect, TheLayoutOptionServesEveryCommitsLog) {
  make_history(4, "emulator", [](int n) {
    return fmt::format("# {}\nfor x in 1 2 {} 5; do echo 100$((i += 1)) E8 INX X=0$x A=00; done\n",
                       n, n < 3 ? 3 : 4);
  });
  std::vector<std::string> options{
      "--good", "v1", "--bad", "v4", "--json", "--record", "sh emulator > \"$LATCHTRACE_OUT\""};
  EXPECT_THAT(bisect(options).err, HasSubstr("--layout state=before or state=after"));
  options.insert(options.end(), {"--layout", "state=after"});
  const Outcome outcome = bisect(options);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Json::parse(outcome.out)["commit"], hash_of_version(3));
}

TEST_F(Bisect, AStatusThatAloneTellsTheEndsApartIsACrash) {
  const char* const endings[] = {"", "# tidied", "exit 101", "exit 101 # still"};
  make_history(4, "emulator", [&](int n) {
    return fmt::format("[ $1 = mute ] && eval '{0}'\necho pc,code,a; echo 4096,ea,0\n{0}\n",
                       endings[n - 1]);
  });
  for (const std::string way : {"mute", "logging"}) {
    const Outcome outcome = bisect({"--good", "v1", "--bad", "v4", "--json", "--record",
                                    "sh emulator " + way + " > \"$LATCHTRACE_OUT\""});
    ASSERT_EQ(outcome.status, 0) << way << ": " << outcome.err;
    EXPECT_EQ(Json::parse(outcome.out)["commit"], hash_of_version(3)) << way;
    EXPECT_EQ(Json::parse(outcome.out)["judgedBy"], "crash") << way;
  }
}

TEST_F(Bisect, ClearsOnlyTheWorktreeOfABisectionThatWasKilled) {
  make_history(2, "game.a", [](int n) { return game_source(n, n == 2); });
  shell("git worktree add -q --detach ../latchtrace-mine/checkout/game v1");
  const std::string before = state();
  const auto count = [&] { return shell("git worktree list | wc -l"); };
  bisect({"--good", "v1", "--bad", "v2", "--program", "game.prg", "--build", "kill -KILL $PPID"});
  ASSERT_EQ(count(), "3\n");
  // Each of its builds runs another bisection, which must leave it alone.
  const std::string build = fmt::format(
      "(cd \"$LATCHTRACE_CHECKOUT\"; '{}' bisect --good v1 --bad v2 --program x --build false); {}",
      tool_path().string(), build_game);
  const Outcome outcome = bisect({"--good", "v1", "--bad", "v2", "--program", "game.prg", "--until",
                                  "done", "--build", build});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(count(), "2\n");
  EXPECT_EQ(state(), before);
}

TEST_F(Bisect, AnInterruptEndsTheBuildAndLeavesNothing) {
  make_history(3, "game.a", [](int n) { return game_source(n, n == 3); });
  const std::string before = state();
  const fs::path sleeper = scratch_.path() / "sleeper";
  const Outcome outcome =
      bisect({"--good", "v1", "--bad", "v3", "--program", "game.prg", "--build",
              "sleep 100 & echo $! > " + sleeper.string() + "; kill -INT $PPID; wait"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("interrupted"));
  EXPECT_EQ(state(), before);
  EXPECT_EQ(shell("cat /proc/$(cat " + sleeper.string() + ")/cmdline 2> /dev/null; true"), "");
}

}  // namespace
}  // namespace latchtrace::test
