#pragma once

#include "analysis/history.hpp"
#include "diff/both.hpp"
#include "diff/correspondence.hpp"

namespace latchtrace {

// The two runs whose difference is to be explained.
struct RunPair {
  Both<History> history;
  const Correspondence& maps;

  [[nodiscard]] const Machine& machine() const { return history.b.machine(); }
  [[nodiscard]] bool same_code(Address a, Address b) const {
    return maps.code_to_b.find(a) == b || maps.code_to_a.find(b) == a;
  }
};

}  // namespace latchtrace
