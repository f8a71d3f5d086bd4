#include "base/text.hpp"
#include "cli/signals.hpp"
#include "cli/two_runs.hpp"
#include "cli/view/screen.hpp"

namespace latchtrace::cli {

namespace {

constexpr std::string_view key_help[] = {
    "Capitals go backwards.",
    "",
    "  j k  down up     one step            PgDn PgUp Home End",
    "  n N              over a call or an interrupt",
    "  o O              out of this routine",
    "  l L              the next read of a collision latch",
    "  f F              the next finding, with two runs",
    "  left right       choose among the step's reads and writes",
    "  w                the last write of that value;  W asks for an address",
    "  g                go to a position: symbol, write:ADDRESS, frame:N, cycle:N",
    "  u                undo a jump",
    "  Tab              lead with the other run",
    "  q                quit",
};

void show_key_help(Terminal& terminal) {
  terminal.blank();
  int row = 0;
  for (const std::string_view line : key_help)
    terminal.write(row++, 0, terminal.columns(), Look::Plain, line);
  terminal.show();
  terminal.read_key();
}

std::string respond_to(int code, Terminal& terminal, Browser& browser) {
  const bool is_capital = code >= 'A' && code <= 'Z';
  const Direction way = is_capital ? Direction::Backwards : Direction::Forwards;
  switch (code) {
    case 'j':
    case key::Down:
      return browser.scroll(Direction::Forwards, 1);
    case 'k':
    case key::Up:
      return browser.scroll(Direction::Backwards, 1);
    case ' ':
    case key::PageDown:
      return browser.scroll(Direction::Forwards, listed_steps(terminal));
    case key::PageUp:
      return browser.scroll(Direction::Backwards, listed_steps(terminal));
    case key::Home:
      return browser.go_to("instruction:0");
    case 'G':
    case key::End:
      return browser.go_to_end();
    case 'n':
    case 'N':
      return browser.jump(&Navigator::step_over, way, "the run ends first");
    case 'o':
    case 'O':
      return browser.jump(&Navigator::step_out, way,
                          is_capital ? "nothing called this" : "this never returns");
    case 'l':
    case 'L':
      return browser.jump(&Navigator::latch_read, way, "no further latch read");
    case 'f':
    case 'F':
      return browser.go_to_finding(way);
    case 'w':
      return browser.go_to_last_write("");
    case 'W': {
      const std::string range = terminal.ask("last write to: ");
      return range.empty() ? "" : browser.go_to_last_write(range);
    }
    case 'g': {
      const std::string position = terminal.ask("go to: ");
      return position.empty() ? "" : browser.go_to(position);
    }
    case 'u':
      return browser.go_back();
    case key::Left:
    case key::Right:
      browser.choose_access(code == key::Right ? Direction::Forwards : Direction::Backwards);
      return {};
    case '\t':
      browser.align();
      browser.swap_leader();
      return {};
    case '?':
    case 'h':
      show_key_help(terminal);
      return {};
    default:
      return {};
  }
}

void browse(Browser& browser, std::string message) {
  const Interruptible until_the_terminal_is_restored(signal_token());
  Terminal terminal;
  while (true) {
    if (message.empty())
      message = "n over  o out  l latch read  f finding  w last write  g go to  ? keys  q quit";
    browser.align();
    draw_browser(terminal, browser, Detail::Quick, message);
    if (!terminal.key_is_coming()) draw_browser(terminal, browser, Detail::Full, message);
    const int code = terminal.read_key();
    signal_token().throw_if_requested();
    if (code == 'q' || code == key::Closed) return;
    try {
      message = respond_to(code, terminal, browser);
    } catch (const Error& error) {
      message = printable(error.what());
    }
  }
}

}  // namespace

Status run_view(const ViewCommand& command) {
  const auto roms_of = [&](Side side) { return source_of(command, side).options.roms; };
  std::vector<Trace> traces;
  std::optional<Comparison> comparison;
  std::vector<Pane> panes;
  panes.reserve(2);
  if (command.b.empty()) {
    panes.emplace_back(traces.emplace_back(open_noting(source_of(command, Side::A))),
                       roms_of(Side::A));
  } else {
    auto [a, b] = open_noting(command);
    traces.push_back(std::move(a));
    traces.push_back(std::move(b));
    // The findings' places are those of the runs as compared, which may have been lent values.
    comparison.emplace(compare_as_asked(traces[0], traces[1], command));
    for (const Side side : both_sides) panes.emplace_back(comparison->run(side), roms_of(side));
  }
  Browser browser(std::move(panes), comparison ? comparison->result() : DiffResult());
  browse(browser, command.at.empty() ? browser.go_to_first_finding() : browser.go_to(command.at));
  return Status::Success;
}

}  // namespace latchtrace::cli
