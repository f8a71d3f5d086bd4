#pragma once

#include "workflows/hunt/search.hpp"

namespace latchtrace::hunt {

// From a search that has ended.
Cover choose_cover(Search& search, CancelToken cancel);

}  // namespace latchtrace::hunt
