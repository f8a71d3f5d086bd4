#include "cli/view/screen.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/wording.hpp"
#include "replayer/listing/event_text.hpp"
#include "replayer/names.hpp"

namespace latchtrace::cli {

namespace {

int detail_rows(const Terminal& terminal) { return std::min(13, terminal.rows() * 3 / 7); }

// Writes one pane from the top down.
class PanePainter {
 public:
  PanePainter(Terminal& terminal, Browser& browser, Pane& pane, int left, int width)
      : terminal_(terminal),
        browser_(browser),
        pane_(pane),
        header_(pane.navigator.trace().header()),
        left_(left),
        width_(width) {}

  void paint(Detail detail) {
    const Place place = pane_.navigator.place(pane_.cursor);
    line(Look::Title, printable(pane_.navigator.trace().name()));
    paint_steps();
    line(Look::Title, header_.coverage.beam
                          ? fmt::format("frame {} line {} col {}  cycle {}", place.frame,
                                        place.beam.line, place.beam.column, place.cycle)
                          : describe(header_, place));
    paint_accesses();
    paint_registers();
    if (detail == Detail::Quick) return;
    paint_memory();
    for (const Call& call : call_stack_at(pane_.navigator.trace(), place.moment_with_pc()))
      line(Look::Faint, "in " + describe(header_, call));
  }

 private:
  void line(Look look, std::string_view text) {
    if (row_ < terminal_.rows() - 1) terminal_.write(row_++, left_, width_, look, text);
  }

  // The cursor stays in the middle, so that two panes line up there.
  void paint_steps() {
    const int count = listed_steps(terminal_);
    const int end = row_ + count;
    std::optional<Moment> moment = pane_.cursor;
    row_ += count / 2;
    for (int above = 0; above < count / 2 && moment; ++above) {
      const std::optional<Moment> earlier = pane_.navigator.step(*moment, Direction::Backwards);
      if (!earlier) break;
      moment = earlier;
      --row_;
    }
    for (; moment && row_ < end; moment = pane_.navigator.step(*moment, Direction::Forwards))
      paint_step(*moment);
    row_ = end;
  }

  void paint_step(Moment moment) {
    const Place place = pane_.navigator.place(moment);
    const auto frame = pane_.navigator.frame(moment.frame());
    const bool is_finding = browser_.is_finding(pane_, moment);
    const bool is_cursor = moment == pane_.cursor;
    Look look =
        std::ranges::any_of(frame->accesses_of(frame->steps[moment.step()]), &Access::is_chip)
            ? Look::Chip
            : Look::Plain;
    if (is_finding) look = Look::Finding;
    if (is_cursor) look = &pane_ == &browser_.leader() ? Look::Cursor : Look::Follower;

    constexpr int wide = 56;
    const std::string number = width_ >= wide ? fmt::format("{:>9}  ", place.instruction) : "";
    line(look, fmt::format("{}{}{}{:<{}} {}", is_cursor ? '>' : ' ', is_finding ? '!' : ' ', number,
                           place_name(header_, place.pc), width_ >= wide ? 22 : 16,
                           pane_.navigator.known(moment).text));
  }

  void paint_accesses() {
    const std::optional<Access> access = pane_.chosen();
    if (!access) {
      line(Look::Faint, "no data");
      return;
    }
    const std::size_t count = pane_.data_accesses().size();
    line(Look::Chip,
         fmt::format("{}{} {} = ${:0{}x}  {}",
                     count > 1 ? fmt::format("{}/{} ", pane_.chosen_access % count + 1, count) : "",
                     name_of(access->kind()), hex_address(*header_.machine, access->address()),
                     access->value(), access->is_word() ? 4 : 2, target_name(header_, *access)));
  }

  void paint_registers() {
    const auto frame = pane_.navigator.frame(pane_.cursor.frame());
    for (const std::string& row :
         wrapped(register_list(header_, frame->before(pane_.cursor.step())), width_))
      line(Look::Plain, row);
  }

  void paint_memory() {
    const std::optional<Access> access = pane_.chosen();
    if (!access) return;
    const Address count = width_ >= 58 ? 16 : 8;
    const Address first = access->address() / count * count;
    std::string digits;
    for (const std::uint8_t byte : pane_.memory({first, first + count - 1}))
      digits += fmt::format(" {:02x}", byte);
    if (!digits.empty()) line(Look::Plain, hex_address(*header_.machine, first) + ':' + digits);
  }

  Terminal& terminal_;
  Browser& browser_;
  Pane& pane_;
  const Header& header_;
  int left_;
  int width_;
  int row_ = 0;
};

}  // namespace

int listed_steps(const Terminal& terminal) {
  return std::max(1, terminal.rows() - 2 - detail_rows(terminal));
}

void draw_browser(Terminal& terminal, Browser& browser, Detail detail, std::string_view status) {
  terminal.blank();
  const int width = (terminal.columns() + 1) / static_cast<int>(browser.panes().size());
  int left = 0;
  for (Pane& pane : browser.panes()) {
    PanePainter(terminal, browser, pane, left, width - 1).paint(detail);
    left += width;
  }
  terminal.write(terminal.rows() - 1, 0, terminal.columns(), Look::Cursor, status);
  terminal.show();
}

}  // namespace latchtrace::cli
