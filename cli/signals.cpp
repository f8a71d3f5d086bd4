#include "cli/signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

namespace latchtrace::cli {

namespace {

constinit CancelSource signalled;

// Work that has files to save or remove ends by itself. A later signal does not wait for it, but
// one that follows at once does: timeout(1) sends its signal twice.
void on_stop_signal(int number) {
  using Clock = std::chrono::steady_clock;
  static constinit std::atomic<Clock::time_point> patience_ends{};
  if (!signalled.requested()) patience_ends = Clock::now() + std::chrono::seconds(1);
  if (signalled.request() && Clock::now() < patience_ends.load()) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_stop_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_DFL);  // `show | head` ends quietly, whatever the parent ignores
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk
}

CancelToken signal_token() { return CancelToken(signalled); }

}  // namespace latchtrace::cli
