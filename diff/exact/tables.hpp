#pragma once

#include "analysis/moment.hpp"
#include "diff/finding.hpp"

namespace latchtrace::exact {

// Differences in what the chips did by themselves during one frame.
struct TableDifferences {
  std::optional<Finding> stored;    // by the Copper, the Blitter or a disk
  std::optional<Finding> internal;  // which the program has yet to see, and may never
};

TableDifferences compare_tables(Both<const Header*> headers, Both<const Frame*> frames);

// The step that was under way.
Point point_during(const Header& header, const Frame& frame, std::uint32_t offset);

}  // namespace latchtrace::exact
