#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>
#include <vector>

#include "cli/player/protocol.hpp"
#include "models/model.hpp"

namespace latchtrace::cli {

// The process latchtrace-play, which lies beside the tool. It ends with this.
class PlayWindow {
 public:
  PlayWindow();
  PlayWindow(const PlayWindow&) = delete;
  PlayWindow& operator=(const PlayWindow&) = delete;
  ~PlayWindow();

  // False if it has no display, which it has then said.
  [[nodiscard]] bool wait_until_ready() const;
  // What the player has done since the last call. Nothing once the window has gone.
  [[nodiscard]] std::optional<std::vector<player::Event>> show(const Picture& picture,
                                                               std::string_view title,
                                                               bool takes_mouse) const;

 private:
  int socket_ = -1;
  pid_t child_ = 0;
};

}  // namespace latchtrace::cli
