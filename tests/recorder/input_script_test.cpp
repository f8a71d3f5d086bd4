#include "recorder/input_script.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "tests/support/scripts.hpp"

namespace latchtrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<InputEvent> parsed(std::string_view script, Family family = Family::C64) {
  const Bytes bytes(script.begin(), script.end());
  return parse_input_script(bytes, "play.txt", family);
}

InputEvent joy2(std::uint32_t frame, int held) { return {frame, Device::Joystick2, 0, held}; }
InputEvent key(std::uint32_t frame, int code, int down) { return {frame, Device::Key, code, down}; }

TEST(InputScript, ARangeHoldsThroughItsLastFrame) {
  EXPECT_THAT(parsed("10..12 joy2 up+fire"), ElementsAre(joy2(10, Up | Fire), joy2(13, 0)));
}

TEST(InputScript, ASingleFrameHoldsUntilTheNext) {
  EXPECT_THAT(parsed("9 joy2 none\n5 joy2 left"), ElementsAre(joy2(5, Left), joy2(9, 0)));
}

TEST(InputScript, RangesAddUpAndDoNotLetGoWhereTheyMeet) {
  EXPECT_THAT(parsed("0 joy2 left\n2..3 joy2 fire\n4..6 joy2 fire\n5..5 joy2 fire up"),
              ElementsAre(joy2(0, Left), joy2(2, Left | Fire), joy2(5, Left | Fire | Up),
                          joy2(6, Left | Fire), joy2(7, Left)));
}

// Space is at port A bit 7 and port B bit 4 of the C64's matrix, and is the Amiga's raw key $40.
TEST(InputScript, KeysHaveTheirMachinesCodes) {
  EXPECT_THAT(parsed("1 key space"), ElementsAre(key(1, 60, 1), key(4, 60, 0)));
  EXPECT_THAT(parsed("1 key space down", Family::A500), ElementsAre(key(1, 0x40, 1)));
  EXPECT_THAT(parsed("1 key f10 down", Family::A500), ElementsAre(key(1, 0x59, 1)));
}

TEST(InputScript, TypingUsesShiftAndKeepsAHashInsideQuotes) {
  constexpr int shift = 15, three = 8, return_key = 1;
  EXPECT_THAT(parsed(R"(0 type "#\n" # a comment)"),
              ElementsAre(key(0, shift, 1), key(0, three, 1), key(3, shift, 0), key(3, three, 0),
                          key(6, return_key, 1), key(9, return_key, 0)));
}

TEST(InputScript, TheMouseMovesInEachFrameOfARange) {
  EXPECT_THAT(
      parsed("1..2 mouse move 3 -4\n2 mouse left", Family::A500),
      ElementsAre(InputEvent{1, Device::MouseMove, 3, -4}, InputEvent{2, Device::MouseMove, 3, -4},
                  InputEvent{2, Device::MouseButtons, 0, 1}));
}

TEST(InputScript, ReadsAsPeopleSaveIt) {
  EXPECT_EQ(parsed("\xef\xbb\xbf# title\r\n\r\n  Frame 10..12:\tJOY2  Up + Fire # go\r\n"),
            parsed("10..12 joy2 up+fire\n"));
}

TEST(InputScript, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> faults[] = {
      {"soon joy2 up", "not a frame"},  {"9..3 joy2 up", "end before"},
      {"1 joy3 up", "not a device"},    {"1 joy2 sideways", "'sideways'"},
      {"1 joy2", "expected up"},        {"1 key esc", "not a key"},
      {"1 type \"a", "closing quote"},  {"1 mouse left", "only the Amiga"},
      {"1 key a down now", "too many"}, {"99999999999 joy2 up", "not a frame"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { parsed(std::string("\n") + fault.first); },
                ThrowsMessage<Error>(AllOf(HasSubstr("play.txt:2: "), HasSubstr(fault.second))));
  }
}

TEST(InputScript, DescribedEventsParseToThemselves) {
  std::mt19937 random(1);
  std::string script;
  for (int line = 0; line < 200; ++line) {
    constexpr const char* actions[] = {"joy1 up", "joy2 left+fire", "key q", "mouse right",
                                       "mouse move -1 7"};
    const unsigned first = random() % 300;
    script += fmt::format("{}..{} {}\n", first, first + random() % 9, actions[random() % 5]);
  }
  const std::vector<InputEvent> events = parsed(script, Family::A500);
  std::string described;
  for (const InputEvent& event : events)
    described += fmt::format("{} {}\n", event.frame, describe(event, Family::A500));
  EXPECT_EQ(parsed(described, Family::A500), events);
}

}  // namespace
}  // namespace latchtrace
