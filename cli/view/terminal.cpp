#include "cli/view/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>

#include "cli/signals.hpp"

#define NCURSES_NOMACROS
#include <curses.h>

namespace latchtrace::cli {

namespace {

enum ColourPair : short { RedPair = 1, CyanPair };

attr_t attributes_of(Look look) {
  const attr_t attributes[] = {A_NORMAL,
                               A_DIM,
                               A_BOLD | A_UNDERLINE,
                               A_REVERSE,
                               A_BOLD | A_UNDERLINE,
                               A_BOLD | static_cast<attr_t>(COLOR_PAIR(RedPair)),
                               static_cast<attr_t>(COLOR_PAIR(CyanPair))};
  return attributes[static_cast<std::size_t>(look)];
}

int key_within(int milliseconds) {
  wtimeout(stdscr, milliseconds);
  return wgetch(stdscr);
}

}  // namespace

Terminal::Terminal() {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0)
    fail("view needs a terminal; `latchtrace show` lists a trace");
  std::setlocale(LC_CTYPE, "");
  if (newterm(nullptr, stdout, stdin) == nullptr)
    fail("view cannot drive this terminal; check TERM");
  cbreak();
  noecho();
  keypad(stdscr, true);
  set_escdelay(50);
  curs_set(0);
  const char* refusal = std::getenv("NO_COLOR");
  if ((refusal != nullptr && *refusal != '\0') || start_color() == ERR) return;
  use_default_colors();
  init_pair(RedPair, COLOR_RED, -1);
  init_pair(CyanPair, COLOR_CYAN, -1);
}

Terminal::~Terminal() { endwin(); }

int Terminal::rows() const { return LINES; }

int Terminal::columns() const { return COLS; }

void Terminal::blank() { werase(stdscr); }

void Terminal::write(int row, int column, int width, Look look, std::string_view text) {
  if (width <= 0) return;
  std::string cells(text);
  cells.resize(width, ' ');
  wattrset(stdscr, attributes_of(look));
  mvwaddstr(stdscr, row, column, cells.c_str());
}

void Terminal::show() { wrefresh(stdscr); }

int Terminal::read_key() {
  constexpr std::pair<int, int> named[] = {{KEY_UP, key::Up},
                                           {KEY_DOWN, key::Down},
                                           {KEY_LEFT, key::Left},
                                           {KEY_RIGHT, key::Right},
                                           {KEY_PPAGE, key::PageUp},
                                           {KEY_NPAGE, key::PageDown},
                                           {KEY_HOME, key::Home},
                                           {KEY_END, key::End},
                                           {KEY_RESIZE, key::Resize},
                                           {KEY_BACKSPACE, '\b'},
                                           {0x7f, '\b'},
                                           {KEY_ENTER, '\n'}};
  constexpr int poll_milliseconds = 200;
  while (!signal_token().requested() && isatty(STDIN_FILENO) != 0) {
    const int code = key_within(poll_milliseconds);
    if (code == ERR) continue;
    const auto* found = std::ranges::find(named, code, &std::pair<int, int>::first);
    return found == std::end(named) ? code : found->second;
  }
  return key::Closed;
}

bool Terminal::key_is_coming() {
  constexpr int key_repeat_milliseconds = 60;
  const int code = key_within(key_repeat_milliseconds);
  return code != ERR && ungetch(code) == OK;
}

std::string Terminal::ask(std::string_view question) {
  constexpr int escape = 0x1b;
  std::string answer;
  while (true) {
    write(rows() - 1, 0, columns(), Look::Plain, std::string(question) + answer + '_');
    show();
    const int code = read_key();
    if (code == '\n') return answer;
    if (code == escape || code == key::Closed) return {};
    if (code == '\b' && !answer.empty()) answer.pop_back();
    if (code >= ' ' && code <= '~') answer += static_cast<char>(code);
  }
}

}  // namespace latchtrace::cli
