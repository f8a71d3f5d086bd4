#pragma once

// The screen and keyboard, through ncurses, whose macros stay in terminal.cpp.

#include <cstdint>
#include <string>
#include <string_view>

namespace latchtrace::cli {

enum class Look : std::uint8_t { Plain, Faint, Title, Cursor, Follower, Finding, Chip };

// Other keys are their characters.
namespace key {
enum : int { Up = 0x1000, Down, Left, Right, PageUp, PageDown, Home, End, Resize, Closed };
}

// Takes over the terminal while it lives.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  [[nodiscard]] int rows() const;
  [[nodiscard]] int columns() const;

  void blank();
  // Cut or padded to `width`.
  void write(int row, int column, int width, Look look, std::string_view text);
  void show();

  int read_key();
  // Whether a key comes within a moment.
  bool key_is_coming();
  // On the last row. Empty if the user gives up.
  std::string ask(std::string_view question);
};

}  // namespace latchtrace::cli
