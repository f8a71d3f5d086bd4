#pragma once

#include "base/cancel.hpp"

namespace latchtrace::cli {

void handle_signals();

// Cancelled by SIGINT, SIGTERM and SIGHUP.
CancelToken signal_token();

}  // namespace latchtrace::cli
