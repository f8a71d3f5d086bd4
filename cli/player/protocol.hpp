#pragma once

// Between `latchtrace play`, which runs the machine, and latchtrace-play, which is only its window.
// They take turns on a socket that is the window's standard input. So the tool needs no display
// library, and what was played outlives a window that is killed.

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <span>

namespace latchtrace::player {

inline constexpr const char* executable_name = "latchtrace-play";
inline constexpr const char* protocol_argument = "--protocol=1";

// From the tool, and followed by its pixels as 0xRRGGBB.
struct Screen {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t pixels_per_x = 1;
  std::uint32_t takes_mouse = 0;  // a click then captures it
  std::array<char, 160> title{};
};

// The window's answer is some of these, up to Done or Closed.
struct Event {
  enum class Kind : std::uint32_t { Done, Closed, Down, Up, Motion };

  Kind kind = Kind::Done;
  std::int32_t right = 0;
  std::int32_t down = 0;
  std::array<char, 36> name{};  // SDL's for a key, or "Pad a" or "Mouse 1"
};

// Both return false if the other side has gone.
template <class T>
bool send_all(int socket, std::span<T> items) {
  for (auto rest = std::as_bytes(items); !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent <= 0) return false;
    rest = rest.subspan(sent);
  }
  return true;
}

template <class T>
bool receive_all(int socket, std::span<T> items) {
  for (auto rest = std::as_writable_bytes(items); !rest.empty();) {
    const ssize_t received = recv(socket, rest.data(), rest.size(), MSG_WAITALL);
    if (received <= 0) return false;
    rest = rest.subspan(received);
  }
  return true;
}

}  // namespace latchtrace::player
