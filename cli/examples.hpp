#pragma once

#include <span>
#include <string_view>

#include "base/basics.hpp"

namespace latchtrace::cli {

struct ExampleFile {
  std::string_view path;  // below traces/
  ByteView bytes;
};

// The build copies them into the tool: see embed_examples.cmake.
std::span<const ExampleFile> example_files();

}  // namespace latchtrace::cli
