// `view`, through a pseudo-terminal.

#include <fmt/core.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/error.hpp"
#include "tests/cli/tool_fixture.hpp"

namespace latchtrace::test {
namespace {

// The tool on a VT52, whose few escape sequences are easy to follow.
class TerminalSession {
 public:
  explicit TerminalSession(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"env", "TERM=vt52", tool_path()});
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(),
                           [](std::string& text) { return text.data(); });
    const winsize size{.ws_row = rows, .ws_col = columns};
    child_ = forkpty(&terminal_, nullptr, nullptr, &size);
    if (child_ < 0) fail("no pseudo-terminal");
    if (child_ == 0) _exit(execvp(pointers[0], pointers.data()));
  }
  TerminalSession(const TerminalSession&) = delete;
  TerminalSession& operator=(const TerminalSession&) = delete;
  ~TerminalSession() {
    if (child_ > 0) kill(child_, SIGKILL);
    if (child_ > 0) waitpid(child_, nullptr, 0);
    close(terminal_);
  }

  // Types `keys`, then waits for a row that matches `pattern`.
  testing::AssertionResult shows(std::string_view keys, const std::string& pattern) {
    if (write(terminal_, keys.data(), keys.size()) < 0) fail("cannot type");
    const auto matches = testing::Matches(testing::ContainsRegex(pattern));
    do {
      if (std::ranges::any_of(screen_, matches)) return testing::AssertionSuccess();
    } while (receive());
    testing::AssertionResult failure = testing::AssertionFailure();
    for (const std::string& row : screen_) failure << '\n' << row;
    return failure;
  }

  int status_after(std::string_view keys) {
    if (write(terminal_, keys.data(), keys.size()) < 0) fail("cannot type");
    while (receive()) continue;
    int status = 0;
    waitpid(std::exchange(child_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

 private:
  static constexpr int rows = 30;
  static constexpr int columns = 130;

  bool receive() {
    constexpr int patience_in_milliseconds = 30'000;
    pollfd readable{.fd = terminal_, .events = POLLIN};
    char bytes[4096];
    const ssize_t count =
        poll(&readable, 1, patience_in_milliseconds) > 0 ? read(terminal_, bytes, sizeof bytes) : 0;
    for (ssize_t i = 0; i < count; ++i) interpret(bytes[i]);
    return count > 0;
  }

  void interpret(char byte) {
    if (byte == '\x1b' || !escape_.empty()) {
      escape_ += byte;
      if (escape_.size() == (escape_[1] == 'Y' ? 4 : 2)) obey(std::exchange(escape_, ""));
    } else if (byte == '\n') {
      move_down();
    } else if (byte >= ' ') {
      screen_[row_][column_++] = byte;
    } else {
      column_ = byte == '\r'   ? 0
                : byte == '\b' ? column_ - 1
                : byte == '\t' ? (column_ | 7) + 1
                               : column_;
    }
    row_ = std::clamp(row_, 0, rows - 1);
    column_ = std::clamp(column_, 0, columns - 1);
  }

  void move_down() {
    if (++row_ < rows) return;
    screen_.erase(screen_.begin());
    screen_.emplace_back(columns, ' ');
  }

  void obey(const std::string& sequence) {
    const char command = sequence[1];
    if (command == 'Y')
      std::tie(row_, column_) = std::pair(sequence[2] - ' ', std::uint8_t(sequence[3]) - ' ');
    if (command == 'H') row_ = column_ = 0;
    if (command == 'A' || command == 'B') row_ += command == 'A' ? -1 : 1;
    if (command == 'C' || command == 'D') column_ += command == 'D' ? -1 : 1;
    if (command == 'K' || command == 'J')
      std::fill(screen_[row_].begin() + column_, screen_[row_].end(), ' ');
    if (command == 'J')
      std::fill(screen_.begin() + row_ + 1, screen_.end(), std::string(columns, ' '));
    if (command == 'I' && --row_ < 0) {
      screen_.pop_back();
      screen_.emplace(screen_.begin(), columns, ' ');
    }
  }

  int terminal_ = -1;
  pid_t child_ = 0;
  std::vector<std::string> screen_{rows, std::string(columns, ' ')};
  std::string escape_;
  int row_ = 0;
  int column_ = 0;
};

class View : public ToolTest {};

TEST_F(View, StepsAndJumpsThroughOneRun) {
  record("c64/repaired.prg", "t.ltr");
  TerminalSession view({"view", path("t.ltr")});
  ASSERT_TRUE(view.shows("", "^> +0 +start +sei"));
  ASSERT_TRUE(view.shows("jj", "^> +2 +set_up "));
  ASSERT_TRUE(view.shows("", "in set_up, called from start\\+1"));
  ASSERT_TRUE(view.shows("O", "^> +1 .* jsr set_up"));
  ASSERT_TRUE(view.shows("n", "^>.* swim +jsr wait_for_frame"));
  ASSERT_TRUE(view.shows("l", "^>.* poll_contacts +lda sprite_contacts"));
  ASSERT_TRUE(view.shows("o", "^>.* swim\\+6 +inc sprite_x"));
  ASSERT_TRUE(view.shows("N", "^>.* jsr poll_contacts"));
  ASSERT_TRUE(view.shows("gwrite:pearls\r", "^>.* inc pearls"));
  ASSERT_TRUE(view.shows("kk", "^>.* eor sprites_on"));
  ASSERT_TRUE(view.shows("w", "^>.* set_up\\+[0-9]+ +sta sprites_on"));
  ASSERT_TRUE(view.shows("u", "^>.* eor sprites_on"));
  ASSERT_TRUE(view.shows("gnowhere\r", "'nowhere' is not an address"));
  EXPECT_EQ(view.status_after("q"), 0);
}

// The second build waits for longer before it takes a random number, and stores another colour.
TEST_F(View, ShowsTheRunThatWasLentItsRandomNumbers) {
  const auto build = [&](const std::string& name, int delay, int colour) {
    return assemble_c64(path(""), name,
                        fmt::format(R"(
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : !fill {}, $ea
        ldx $d012 : stx $d021 : inx
-       dex : bne -
        lda #{}
draw    sta $d020
hold    jmp hold)",
                                    delay, colour))
        .string();
  };
  const std::string a = build("a", 0, 1);
  const std::string b = build("b", 200, 2);
  ASSERT_THAT(output({"diff", a, b, "--frames=3"}, 1), testing::HasSubstr("random"));
  TerminalSession view({"view", a, b, "--frames=3"});
  ASSERT_TRUE(view.shows("", "^>!.* sta .d020.*>!.* sta .d020"));
  EXPECT_EQ(view.status_after("q"), 0);
}

TEST_F(View, KeepsTwoRunsAligned) {
  TerminalSession view(
      {"view", example("a500/repaired.exe"), example("a500/faulty.exe"), "--until=done"});
  ASSERT_TRUE(view.shows("", "^>!.* cmp.w .*>!.* cmp.w "));
  ASSERT_TRUE(view.shows("O", "^> .* bsr[.a-z]* boxes_overlap .*> .* bsr[.a-z]* boxes_overlap"));
  ASSERT_TRUE(view.shows("O", "^> .* bsr[.a-z]* check_rocks .*> .* bsr[.a-z]* check_rocks"));
  ASSERT_TRUE(view.shows("f", "^>!.* cmp.w .*>!.* cmp.w "));
  EXPECT_EQ(view.status_after("\x03"), 2);
}

}  // namespace
}  // namespace latchtrace::test
