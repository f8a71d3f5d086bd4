#pragma once

// A program may show only as it runs that it needs a C64's firmware, files that lie beside it, or
// other memory. Its run then starts over with them.

#include <filesystem>
#include <span>

#include "base/error.hpp"
#include "models/launch.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace {

bool is_lack(const Error& error);

struct Restart {
  std::filesystem::path output;  // of the run, if any; one into a pipe cannot start over
  bool may_refit_memory = true;
};

// For a handler. Gives each build of the program what one of them has turned out to lack. Throws
// if the exception is no lack, or nothing more can be given.
void make_up_for_lack(std::span<LaunchRequest* const> builds, const Restart& restart = {});

inline void make_up_for_lack(LaunchRequest& request, const Restart& restart = {}) {
  make_up_for_lack(std::array{&request}, restart);
}

// For a recording that may not refit the memory itself: gives it the sizes that `request` came to.
// Returns a remark on those, or nothing if they are as they were.
std::string follow_refit(const LaunchRequest& request, RecordOptions& options);

}  // namespace latchtrace
