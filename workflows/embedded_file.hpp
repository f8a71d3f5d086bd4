#pragma once

#include <span>
#include <string_view>

#include "base/basics.hpp"

namespace latchtrace {

// A file that the build copies into the tool: see cmake/embed.cmake.
struct EmbeddedFile {
  std::string_view path;
  ByteView bytes;
};

}  // namespace latchtrace
