#include <malloc.h>

#include <exception>
#include <new>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/signals.hpp"

namespace {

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
