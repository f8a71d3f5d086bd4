#include <nlohmann/json.hpp>
#include <thread>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/play/transport.hpp"
#include "cli/play/window.hpp"
#include "cli/playing_commands.hpp"
#include "cli/signals.hpp"
#include "cli/wording.hpp"

namespace latchtrace::cli {

namespace {

// False if the window never opened, which it has then said.
bool play_in(const PlayWindow& window, Session& session, std::uint64_t last_frame) {
  using Clock = std::chrono::steady_clock;
  const Machine& machine = *session.names().machine;
  const auto frame_time =
      std::chrono::nanoseconds(std::chrono::seconds(machine.frame_clocks())) / machine.clock_hz;
  constexpr int most_frames_behind = 5;  // a host that has stalled does not then race

  Transport transport(session, last_frame);
  bool has_opened = false;
  for (Clock::time_point due = Clock::now(); !transport.is_over() && !signal_token().requested();) {
    const auto events = window.show(session.picture(), transport.title(),
                                    machine.has_mouse && !transport.is_paused());
    if (!events) return has_opened;
    has_opened = true;
    for (const player::Event& event : *events) transport.handle(event);
    transport.tick();
    due = std::max(due + frame_time, Clock::now() - most_frames_behind * frame_time);
    std::this_thread::sleep_until(due);
  }
  return true;
}

}  // namespace

Status run_play(const PlayCommand& command) {
  refuse_to_overwrite(command.output, files_read(command.program, command.recording));
  const std::uint64_t last_frame = command.recording.frames.value_or(RecordOptions::max_frames);
  if (last_frame > RecordOptions::max_frames)
    fail("a run has from 1 to {} frames, not {}", RecordOptions::max_frames, last_frame);
  OpeningPlan plan = plan_opening(command.program, command.recording, command.at);

  const Interruptible until_saved(signal_token());
  auto file = std::make_unique<OutputFile>(command.output);
  auto window = std::make_unique<PlayWindow>();
  if (!window->wait_until_ready()) return Status::Error;
  Session session(std::move(plan), ProgressBar("starting").progress());
  note(play_keys_help);
  if (!play_in(*window, session, last_frame)) return Status::Error;
  window.reset();

  if (equal_ignoring_case(std::filesystem::path(command.output).extension().string(), ".ltr")) {
    // Ctrl-C has asked for this very trace, and so does not cancel it.
    session.record(command.output, file, {ProgressBar("recording").progress().listener});
  } else {
    file->write(session.script());
  }
  file->commit();

  const Stop stop = session.stop();
  if (command.json) {
    print_json({{"frames", session.frames()}, {"stop", stop_json(stop)}});
  } else {
    print(fmt::format("{}: {}; {}\n", printable(command.output), counted(session.frames(), "frame"),
                      describe(session.names(), stop)));
  }
  return Status::Success;
}

}  // namespace latchtrace::cli
