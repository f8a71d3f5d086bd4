#pragma once

#include <span>
#include <vector>

#include "models/a500/media/hunk_file.hpp"
#include "models/a500/media/program.hpp"
#include "schemas/symbols.hpp"

namespace latchtrace::a500 {

// A boot block is described as a program of one hunk.
std::vector<Hunk> hunks_to_describe(const Program& program);

// The segments, labels and source lines of hunks that were loaded at `addresses`.
SymbolTable symbols_of(std::span<const Hunk> hunks, std::span<const Address> addresses);

}  // namespace latchtrace::a500
