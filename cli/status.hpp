#pragma once

namespace latchtrace::cli {

enum class Status : int {
  Success = 0,  // identical and equivalent too
  Finding = 1,  // diverged, a failed check, a lint finding
  Error = 2,
};

}  // namespace latchtrace::cli
