#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replayer/stretch.hpp"

namespace latchtrace {

struct BranchCount {
  Address pc = 0;
  std::string text;  // the disassembly
  std::uint64_t taken = 0;
  std::uint64_t not_taken = 0;
};

// The conditional branches of `code`, by address, those that were never reached too. A single
// address stands for the routine that starts there: all that can follow it without a call or a
// return. Without `code`, every branch that was reached.
std::vector<BranchCount> count_branches(const Trace& trace, const Stretch& stretch,
                                        std::optional<AddressRange> code,
                                        const Progress& progress = {});

}  // namespace latchtrace
