#include "recorder/live/moves.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/text.hpp"
#include "recorder/input_script.hpp"
#include "recorder/script_writer.hpp"
#include "tests/support/scripts.hpp"

namespace latchtrace {
namespace {

TEST(Moves, AreWrittenAsALineForEachStretch) {
  const Moves moves{
      {{}, 10}, {{.sticks = {0, Right}}, 5}, {{.sticks = {0, Right}, .keys = {60}}, 3}};
  EXPECT_EQ(script_lines(events_of(moves, 0), Family::C64),
            "10..17      joy2 right\n15..17      key space\n");
}

TEST(Moves, ComeBackFromTheirScript) {
  std::mt19937 random(1);
  const auto below = [&](unsigned count) { return static_cast<std::uint8_t>(random() % count); };
  Moves moves;
  for (int n = 0; n < 300; ++n) {
    Controls held{.sticks = {below(2), below(64)}, .buttons = below(4)};
    held.right = static_cast<std::int8_t>(below(3) - 1);
    if (below(2) == 0) held.keys = {static_cast<std::uint8_t>(0x20 + below(3))};
    add_move(moves, {held, 1U + below(4)});
  }
  const std::string script = script_lines(events_of(moves, 7), Family::A500);
  const std::vector<InputEvent> events = parse_input_script(as_bytes(script), "s", Family::A500);
  EXPECT_EQ(moves_of(events, 7, 7 + length_of(moves)), moves);
}

}  // namespace
}  // namespace latchtrace
