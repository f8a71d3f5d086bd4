#pragma once

#include "models/launch.hpp"

namespace latchtrace {

// A launched program's own symbols together with those of the request's symbol files. Errors name
// the file and the cause.
SymbolTable symbols_with_files(const LaunchRequest& request, const Launch& launched);

}  // namespace latchtrace
