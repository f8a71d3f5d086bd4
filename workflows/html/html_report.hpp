#pragma once

#include <string>
#include <vector>

#include "diff/diff.hpp"

namespace latchtrace {

// One page that needs no other file. Pictures come from replaying each run, with these ROM files;
// for a run that cannot be replayed, the page says why.
std::string html_report(const Trace& a, const Trace& b, const DiffResult& result,
                        const std::vector<std::string>& roms_a,
                        const std::vector<std::string>& roms_b);

}  // namespace latchtrace
