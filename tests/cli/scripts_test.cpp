#include <fmt/format.h>

#include "tests/cli/small_games.hpp"

namespace latchtrace::test {
namespace {

using testing::HasSubstr;

class Scripts : public SmallGames {
 protected:
  // It counts the frames in which fire is held, but only begins after `delay` frames.
  void late_game(const std::string& name, int delay, const std::string& padding = "") const {
    c64(name, R"(
 lda row
 cmp #)" + std::to_string(delay) +
                  R"(
 beq playing
 inc row
 jmp next
)" + padding + R"(
playing
 inc column
 lda stick
 beq next
 lda column
 sta pressed_at
 jmp next
pressed_at !byte 0
lives !byte 3, 3)");
  }

  std::string memory_after(std::vector<std::string> recording, const std::string& range) const {
    recording.insert(recording.begin(), {"record", "-o", "run.ltr"});
    output(recording);
    const std::vector<int> bytes =
        json_from({"replay", "run.ltr", "--peek", range}, 0)["memory"][range];
    return fmt::format("{:02x}", fmt::join(bytes, ""));
  }
};

TEST_F(Scripts, FramesCountFromTheEventInEachBuild) {
  late_game("quick", 2);
  late_game("slow", 9, " !fill 7, 0");
  write_file(path("s"), "after playing\n3..3 joy2 fire\nframes 20");
  // The frame of the event is the first that is counted, and the script's frame 0 the second.
  EXPECT_EQ(memory_after({"quick.prg", "--input", "s"}, "pressed_at"), "05");
  EXPECT_EQ(memory_after({"slow.prg", "--input", "s"}, "pressed_at"), "05");
  // The trace has kept the script, and not just its frames.
  write_file(path("slow.ltr"), text_of("run.ltr"));
  EXPECT_EQ(memory_after({"quick.prg", "--input", "slow.ltr", "--frames", "20"}, "pressed_at"),
            "05");
}

TEST_F(Scripts, AnEventThatNeverComesIsReportedWithItsLine) {
  late_game("game", 50);
  write_file(path("s"), "# start\n\nAfter playing\r\n0 joy2 fire\nframes 5");
  const Outcome recorded = tool({"record", "game.prg", "--input", "s", "-o", "run.ltr"});
  EXPECT_EQ(recorded.status, 1);
  EXPECT_THAT(recorded.err, HasSubstr("s:3: 'playing' never came"));
  EXPECT_THAT(output({"diff", "game.prg", "game.prg", "--input", "s"}, 1),
              HasSubstr("s:3: 'playing'"));

  write_file(path("s"), "\nafter nowhere");
  const Outcome unknown = tool({"record", "game.prg", "--input", "s", "-o", "run.ltr"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("s:2: "));
}

TEST_F(Scripts, PokesWriteAtTheEntryAndLaterAndAreReplayed) {
  late_game("game", 1);
  EXPECT_EQ(memory_after({"game.prg", "--frames", "2", "--poke", "lives=9,$ff"}, "lives:2"),
            "09ff");
  write_file(path("s"), "1 poke lives:2 7\n2 poke lives+1 8\n9 poke lives 1\nframes 4");
  EXPECT_EQ(memory_after({"game.prg", "--input", "s"}, "lives:2"), "0708");
  EXPECT_THAT(tool({"record", "game.prg", "-o", "x", "--poke", "lives=256"}).err,
              HasSubstr("--poke lives=256: "));
}

TEST_F(Scripts, TheSecondButtonPullsItsPinLow) {
  a500("game", " move.w 0xdff016,pins\n bra next\npins: .word 0");
  write_file(path("s"), "0 joy2 fire2\nframes 3");
  EXPECT_EQ(memory_after({"game.exe", "--frames", "3"}, "pins"), "55");
  EXPECT_EQ(memory_after({"game.exe", "--input", "s"}, "pins"), "15");  // bit 14 of POTGOR
}

TEST_F(Scripts, AProgramLoadsFromTheDiskThatWasLastInserted) {
  game_with_disks();
  const auto loaded_with = [&](const std::string& lines) {
    write_file(path("s"), lines + "\n4..4 joy2 fire\nframes 8");
    return memory_after({"game.prg", "--disk", "one.d64", "--disk", "two.d64", "--input", "s"},
                        "$c000");
  };
  EXPECT_EQ(loaded_with("1 disk 2"), "02");
  EXPECT_EQ(loaded_with("1 disk 2\n2 disk 1\n6 disk 2"), "01");
}

TEST_F(Scripts, ADiskThatWasNotGivenIsRefusedWithItsLine) {
  late_game("game", 1);
  write_file(path("s"), "\n300 disk 2");
  const Outcome outcome = tool({"record", "game.prg", "--input", "s", "-o", "run.ltr"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("s:2: there is no disk 2"));
}

}  // namespace
}  // namespace latchtrace::test
