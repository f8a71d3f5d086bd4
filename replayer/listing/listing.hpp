#pragma once

#include "replayer/listing/event_walk.hpp"
#include "replayer/text_output.hpp"

namespace latchtrace {

enum class Colouring : bool { Plain, Coloured };

// For people: a line for each step with the registers that it changed, and one for each event.
void write_listing(const Walk& walk, Colouring colouring, TextOutput& out);

}  // namespace latchtrace
