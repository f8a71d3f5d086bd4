#pragma once

#include "workflows/embedded_file.hpp"

namespace latchtrace::cli {

// With their paths below traces/.
std::span<const EmbeddedFile> example_files();

}  // namespace latchtrace::cli
