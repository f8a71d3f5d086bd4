#pragma once

// The TOML file in which a team keeps the differences between emulators that it has accepted.

#include <filesystem>
#include <span>

#include "diff/kinds.hpp"

namespace latchtrace {

// Nothing for an empty path. Errors name the file, the line and the cause.
std::vector<Behaviour> read_known(const std::filesystem::path& file);

// All of `known`, widened and added to so that it covers `kinds`.
std::string known_text(std::vector<Behaviour> known, std::span<const DifferenceKind> kinds);

}  // namespace latchtrace
