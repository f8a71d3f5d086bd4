#pragma once

#include <string>
#include <vector>

#include "models/a500/media/hunk_file.hpp"
#include "models/launch.hpp"

namespace latchtrace::a500 {

bool is_listing(const NamedFile& file);

// Adds the labels and source lines of a vasm listing (-L, in the wide or the old format) to the
// hunks that were assembled with it. Its lines replace theirs. Throws an Error if the file is no
// such listing, or is that of another build.
void add_listing(std::span<Hunk> hunks, const NamedFile& listing);

}  // namespace latchtrace::a500
