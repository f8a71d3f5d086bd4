#pragma once

// Playing, pausing, stepping and winding a session, as the window's events ask.

#include "cli/play/bindings.hpp"
#include "cli/player/protocol.hpp"
#include "recorder/live/session.hpp"

namespace latchtrace::cli {

inline constexpr std::string_view play_keys_help =
    "cursor keys and Ctrl, or a gamepad: the joystick; F12: its port, or none\n"
    "F11: pause; End: one frame; Page Up: rewind; Page Down: fast forward; Insert: next disk\n"
    "close the window or press Ctrl-C here to save";

class Transport {
 public:
  // It plays no further than `last_frame`.
  Transport(Session& session, std::uint64_t last_frame);

  void handle(const player::Event& event);
  // The work of one frame's time.
  void tick();

  [[nodiscard]] bool is_paused() const { return state_ != State::Playing; }
  [[nodiscard]] bool is_over() const;
  [[nodiscard]] std::string title() const;

 private:
  // After an opening the player is given time to get ready.
  enum class State : std::uint8_t { Playing, Paused, AwaitingInput };

  // False if it is one for the machine.
  bool handle_own_key(const std::string& name, bool is_down);
  void run(std::uint64_t frames);

  Session& session_;
  std::uint64_t last_frame_;
  Bindings bindings_;
  State state_;
  bool is_rewinding_ = false;
  bool is_hurrying_ = false;
  bool is_closed_ = false;
};

}  // namespace latchtrace::cli
