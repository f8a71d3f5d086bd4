#pragma once

#include <nlohmann/json_fwd.hpp>

#include "schemas/trace.hpp"

namespace latchtrace::cli {

// What `info --json` prints.
nlohmann::ordered_json info_json(const Trace& trace);

}  // namespace latchtrace::cli
