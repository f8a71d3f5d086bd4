#pragma once

#include <filesystem>

#include "models/model.hpp"

namespace latchtrace::test {

// A screenshot by VICE, in Pepto's PAL palette whichever of Pepto's it was saved in.
Picture read_screenshot(const std::filesystem::path& png);

// Empty if they are the same. A PAL and an NTSC picture are compared where they overlap.
std::string difference(const Picture& expected, const Picture& actual);

}  // namespace latchtrace::test
