#pragma once

#include <span>
#include <string_view>

#include "base/basics.hpp"

namespace latchtrace::fuzz {

// Takes any bytes. An Error is the right answer to bad ones; anything else that goes wrong is a
// fault.
struct Target {
  std::string_view name;
  void (*run)(ByteView input);
};

std::span<const Target> targets();

}  // namespace latchtrace::fuzz
