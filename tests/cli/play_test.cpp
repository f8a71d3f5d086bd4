#include <fmt/core.h>

#include "tests/cli/small_games.hpp"

namespace latchtrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Play : public SmallGames {
 protected:
  void SetUp() override {
    // The sum depends on which switches were closed in which frames. Down reveals it.
    c64("game", R"(
 asl count
 adc count
 sta count
 lda stick
 and #2
 beq next
 lda count
 sta $c000)");
  }

  // Runs `actions` while `play` has its window open, on a display of the test's own. They can wait
  // for a text in the window's title, and find the tool's process in $tool.
  Outcome play(const std::string& arguments, const std::string& actions) const {
    write_file(path("session"), R"sh(
set -em
unset WAYLAND_DISPLAY
export SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0
"$1" play )sh" + arguments + R"sh( --json > played.json & tool=$!
trap 'kill $tool 2> /dev/null || true' EXIT
window=$(timeout 200 xdotool search --sync --onlyvisible --name latchtrace:)
timeout 200 xdotool windowfocus --sync "$window"
title() { xdotool getwindowname "$window"; }
frame() { title | grep -oP 'frame \K\d+'; }
await() { for _ in {1..5000}; do [[ $(title) == *"$1"* ]] && return; sleep 0.02; done; false; }
step() { local next=$(($(frame) + 1)); xdotool key End; await "frame $next,"; }
)sh" + actions + "\nwait $tool\n");
    return shell(R"(xvfb-run --auto-servernum bash session "$0")");
  }
  // With no display. Picture N is shown before frame N, until the run is paused or rewound.
  void play_with_pad(const std::string& arguments, const std::string& steps) const {
    const Outcome outcome = shell(fmt::format(
        R"(SDL_VIDEODRIVER=dummy SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS=1 PAD_STEPS='{}' \
           ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0:detect_leaks=0 \
           LD_PRELOAD="${{0%/*}}/tests/cli/libvirtual_pad.so" timeout 200 "$0" play {})",
        steps, arguments));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  nlohmann::json played() const { return nlohmann::json::parse(text_of("played.json")); }
};

TEST_F(Play, TheScriptRepeatsARunThatWasRewoundAndPlayedAgain) {
  const Outcome outcome = play("game.prg -o script --until 'write:$c000'", R"sh(
xdotool key F11; await paused
xdotool keydown Right; step; step; step; xdotool keyup Right
kept=$(frame)
xdotool keydown Left; step; step; step; xdotool keyup Left
xdotool key Prior
while (($(frame) > kept)); do sleep 0.02; done
xdotool keydown Up keydown Control_R; step; step; step; xdotool keyup Up keyup Control_R
xdotool key F11 key Down)sh");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(text_of("script"), AllOf(HasSubstr("joy2 up+fire"), Not(HasSubstr("left"))));
  const nlohmann::json again = json_from(
      {"record", "game.prg", "--input", "script", "--until", "write:$c000", "-o", "run.ltr"}, 0);
  EXPECT_EQ(again["frames"], played()["frames"]);
  EXPECT_EQ(again["stop"], played()["stop"]);
}

TEST_F(Play, GoesOnFromAPositionInATraceAndKeepsATraceOnCtrlC) {
  write_file(path("start"), "2..3 joy2 left\n8..9 joy2 right\nframes 12");
  output({"record", "game.prg", "--input", "start", "-o", "start.ltr"});
  const Outcome outcome = play("start.ltr --at frame:6 -o more.ltr", R"sh(
await 'frame 6,'
step; xdotool keydown space; step; step; kill -INT $tool)sh");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  write_file(path("same"), fmt::format("2..3 joy2 left\n7 key space down\nframes {}",
                                       played()["frames"].get<int>()));
  EXPECT_EQ(json_from({"diff", "more.ltr", "game.prg", "--input", "same"}, 0)["verdict"],
            "identical");
}

TEST_F(Play, KeepsWhatWasPlayedIfTheWindowIsKilled) {
  write_file(path("start"), "after next # mine\n0..1 joy2 left\n");
  const Outcome outcome = play("game.prg --input start -o script", R"sh(
await 'goes on'
step; xdotool key F12; await joy1
xdotool keydown Up; step; xdotool windowkill "$window")sh");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(text_of("script"), AllOf(HasSubstr(text_of("start")), HasSubstr("joy1 up")));
}

TEST_F(Play, AGamepadIsTheJoystickUntilItIsUnplugged) {
  play_with_pad("game.prg -o script --frames 22", R"(
      0 plug 1
      2 dpup 1  2 a 1  4 dpup 0  4 a 0
      5 leftx 16000  6 leftx 17000  6 b 1  8 leftx 0  8 b 0
      9 start 1  10 start 0  12 start 1  13 start 0
      14 back 1  15 lefty 32767  15 x 1  18 plug 0)");
  EXPECT_EQ(text_of("script"),
            "2..3        joy2 up+fire\n"
            "6..7        joy2 right+fire2\n"
            "12..14      joy1 down+fire\n"
            "frames 22\n");
}

TEST_F(Play, InsertChangesTheDiskAndAShoulderButtonRewinds) {
  game_with_disks();
  play_with_pad("game.prg --disk one.d64 --disk two.d64 -o script --until second", R"(
      0 plug 1
      1 insert 1  2 insert 1
      6 dpleft 1  8 dpleft 0  10 leftshoulder 1  11 leftshoulder 0
      12 a 1)");
  EXPECT_THAT(text_of("script"),
              AllOf(HasSubstr("2           disk 2"), HasSubstr("fire"), Not(HasSubstr("left"))));
  output({"record", "game.prg", "--disk", "one.d64", "--disk", "two.d64", "--input", "script",
          "--until", "second", "-o", "run.ltr"});
}

TEST_F(Play, SaysSoIfThereIsNoDisplay) {
  const Outcome outcome = shell(
      R"(env -u DISPLAY -u WAYLAND_DISPLAY -u XDG_RUNTIME_DIR -u SDL_VIDEODRIVER "$0" play game.prg -o script)");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("needs a display"));
  EXPECT_FALSE(std::filesystem::exists(path("script")));
}

}  // namespace
}  // namespace latchtrace::test
