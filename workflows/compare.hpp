#pragma once

#include <optional>

#include "diff/diff.hpp"

namespace latchtrace {

// Compares two runs as `latchtrace diff` does. Where diff_traces() takes two traces as they are,
// this runs their programs again: to get the outputs of a version 1 trace, for retakes, and to
// prove causes.
// The traces must outlive it. Throws an Error if they cannot be compared.
class Comparison {
 public:
  Comparison(const Trace& a, const Trace& b, const DiffOptions& options);

  [[nodiscard]] const DiffResult& result() const& { return result_; }
  [[nodiscard]] DiffResult result() && { return std::move(result_); }
  // The run that the result's points and frames are of. It may have been lent values, and so is
  // only for showing: it is never a golden.
  [[nodiscard]] const Trace& run(Side side) const {
    return again_[side] ? *again_[side] : *given_[side];
  }

 private:
  Both<const Trace*> given_;
  Both<std::optional<Trace>> again_;
  DiffResult result_;
};

}  // namespace latchtrace
