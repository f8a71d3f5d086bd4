#pragma once

// What an emulator reports through the C API besides its CPU's steps.

#include <optional>

#include "diff/diff.hpp"

namespace latchtrace {

// The first chip event that only one run has, or that differs, among the kinds that both hold.
// Emulators place such events at other points of a line, so their times may differ. If a difference
// was `passed_over`, it only notes that they were not compared.
std::optional<Finding> compare_reported_events(Both<const Trace*> traces, bool passed_over,
                                               DiffResult& result);

// Adds the pictures to `outputs`, if both emulators gave them.
void compare_reported_pictures(Both<const Trace*> traces, std::uint64_t from, Judgement& outputs);

}  // namespace latchtrace
