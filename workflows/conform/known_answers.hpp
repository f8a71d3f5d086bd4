#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "workflows/conform/test_runner.hpp"

namespace latchtrace::conform {

// The wrong answers that an emulator is known to give. Each is held to its value, so that a new
// fault does not hide behind an old one.
class KnownAnswers {
 public:
  // An empty path gives none.
  explicit KnownAnswers(const std::filesystem::path& file);

  void mark(TestResult& result) const;
  // In place of what was known of that test.
  void accept(const TestResult& result);
  [[nodiscard]] std::string toml() const;

 private:
  std::map<std::string, std::map<std::string, Answer>> answers_;  // by test and check
};

}  // namespace latchtrace::conform
