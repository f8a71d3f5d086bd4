#include "cli/play/transport.hpp"

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/wording.hpp"

namespace latchtrace::cli {

namespace {

constexpr std::uint64_t rewinding_speed = 3;
constexpr std::uint64_t hurrying_speed = 8;

}  // namespace

Transport::Transport(Session& session, std::uint64_t last_frame)
    : session_(session),
      last_frame_(last_frame),
      bindings_(*session.names().machine, session.further_disks()),
      state_(session.has_opening() ? State::AwaitingInput : State::Playing) {}

void Transport::handle(const player::Event& event) {
  using Kind = player::Event::Kind;
  is_closed_ |= event.kind == Kind::Closed;
  if (event.kind == Kind::Motion && !is_paused()) bindings_.move_mouse(event.right, event.down);
  if (event.kind != Kind::Down && event.kind != Kind::Up) return;
  const std::string name =
      lower_case({event.name.data(), strnlen(event.name.data(), event.name.size())});
  if (handle_own_key(name, event.kind == Kind::Down)) return;
  event.kind == Kind::Down ? bindings_.press(name) : bindings_.release(name);
  if (event.kind == Kind::Down && state_ == State::AwaitingInput) state_ = State::Playing;
}

bool Transport::handle_own_key(const std::string& name, bool is_down) {
  if (name == "pageup" || name == "pad leftshoulder") {
    is_rewinding_ = is_down;
    if (is_down) session_.rewind(rewinding_speed);
    if (state_ == State::Playing) state_ = State::AwaitingInput;
  } else if (name == "pagedown" || name == "pad rightshoulder") {
    is_hurrying_ = is_down;
  } else if (name == "f11" || name == "pause" || name == "pad start") {
    if (is_down) state_ = is_paused() ? State::Playing : State::Paused;
  } else if (name == "end") {
    if (is_down) run(1);
    state_ = State::Paused;
  } else if (name == "f12" || name == "pad back") {
    if (is_down) bindings_.switch_port();
  } else if (name == "insert") {
    if (is_down) bindings_.insert_next_disk();
  } else {
    return false;
  }
  return true;
}

void Transport::tick() {
  if (is_rewinding_) {
    session_.rewind(rewinding_speed);
  } else if (is_hurrying_ || !is_paused()) {
    run(is_hurrying_ ? hurrying_speed : 1);
  }
}

void Transport::run(std::uint64_t frames) {
  try {
    for (; frames != 0 && session_.frames() < last_frame_; --frames)
      session_.step(bindings_.take_controls());
  } catch (const Error& error) {
    note(fmt::format("paused before frame {}: {}", session_.frames(), error.what()));
    state_ = State::Paused;
    is_hurrying_ = false;
  }
}

// A program that has crashed or returned stays on show, to be rewound.
bool Transport::is_over() const {
  return is_closed_ || session_.frames() >= last_frame_ ||
         (session_.has_ended() && session_.stop().reason == StopReason::Until);
}

std::string Transport::title() const {
  const std::string doing = session_.has_ended()
                                ? "; " + describe(session_.names(), session_.stop())
                            : state_ == State::AwaitingInput ? "; any control goes on"
                            : state_ == State::Paused        ? "; paused"
                                                             : "";
  return fmt::format("latchtrace: frame {}, {}{} - {}", session_.frames(), bindings_.state(), doing,
                     printable(session_.names().program_name));
}

}  // namespace latchtrace::cli
