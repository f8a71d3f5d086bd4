#pragma once

// Finding, opening and starting a suite, and choosing among its cases.

#include "workflows/golden/suite.hpp"
#include "workflows/hunt/hunt.hpp"

namespace latchtrace::golden {

// In or above the current folder.
std::optional<std::filesystem::path> nearest_suite_file();

// What the defaults turn off, and the cases that have `run` as their program or golden trace.
std::vector<Silence> silences_for(const Suite& suite, const std::filesystem::path& run);

// `path` is the file or its folder. If it is empty, the nearest one in or above the current folder.
Suite open_suite(const std::filesystem::path& path);

// Names may hold * and ?; none means all. `shard` is "K/N", from 1, or empty.
std::vector<const Case*> choose_cases(const Suite& suite, const std::vector<std::string>& names,
                                      std::string_view shard);

// Never replaces a file. With no programs given, it takes those that it finds below the folder.
// Each has a case with no input, and one for each script that `find_scripts` gives, if there is
// that.
using ScriptFinder = std::function<std::vector<hunt::Script>(const std::filesystem::path& program)>;
Suite start_suite(const std::filesystem::path& path, const std::vector<std::string>& programs,
                  const ScriptFinder& find_scripts = {});

}  // namespace latchtrace::golden
