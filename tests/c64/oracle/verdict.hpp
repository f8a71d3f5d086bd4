#pragma once

#include "models/model.hpp"

namespace latchtrace::test {

// Runs a C64 until the program writes to $D7FF, as VICE's test programs do when they are done.
// Nothing if it ends, crashes or runs out of time first.
std::optional<std::uint8_t> run_to_verdict(Model& model, Cycle cycles);

}  // namespace latchtrace::test
