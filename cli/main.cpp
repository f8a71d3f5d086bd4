#include <malloc.h>

#include <csignal>
#include <exception>
#include <new>

#include "cli/commands.hpp"
#include "cli/console.hpp"

namespace {

// Work that has files to save or remove ends by itself. A later signal does not wait for it, but
// one that follows at once does: timeout(1) sends its signal twice.
void on_stop_signal(int number) {
  using Clock = std::chrono::steady_clock;
  static constinit std::atomic<Clock::time_point> patience_ends{};
  if (!latchtrace::interrupt_requested()) patience_ends = Clock::now() + std::chrono::seconds(1);
  if (latchtrace::request_interrupt() && Clock::now() < patience_ends.load()) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_stop_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_DFL);  // `show | head` ends quietly, whatever the parent ignores
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk
}

// By default glibc comes to serve even the largest buffers from its heaps, and keeps them when
// freed.
void limit_idle_memory() {
  constexpr int megabyte = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, 3 * megabyte / 2);
  mallopt(M_TRIM_THRESHOLD, 8 * megabyte);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace latchtrace::cli;
  handle_signals();
  limit_idle_memory();
  try {
    return static_cast<int>(run_command_line(argc, argv));
  } catch (const std::bad_alloc&) {
    note("out of memory");
  } catch (const std::exception& error) {
    note(error.what());
  }
  return static_cast<int>(Status::Error);
}
