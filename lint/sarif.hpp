#pragma once

// Findings as SARIF 2.1.0, which code review tools show on the source lines.

#include <filesystem>

#include "lint/lint.hpp"

namespace latchtrace {

// A trace names its source files without their folders, so each is looked for below `root`; of
// several, the one nearest to `run` is taken. A finding with no source line is put on `run`.
// Paths are given relative to `root`.
std::string sarif_report(const std::vector<LintFinding>& findings, const std::filesystem::path& run,
                         const std::filesystem::path& root);

}  // namespace latchtrace
