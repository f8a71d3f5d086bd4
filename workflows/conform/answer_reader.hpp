#pragma once

#include <array>
#include <optional>
#include <vector>

#include "workflows/conform/catalogue.hpp"

namespace latchtrace::conform {

// Reads a test's answers from the addresses of the instructions that ran, since those are all that
// every log holds. The other half is `report` in each machine's harness.inc.
class AnswerReader {
 public:
  void ran(Address pc);

  // A test makes an empty report as it starts.
  [[nodiscard]] bool saw_test() const { return saw_test_; }
  // The first whole report that is not empty.
  [[nodiscard]] const std::optional<std::vector<Answer>>& answers() const { return answers_; }

 private:
  static constexpr std::array<Address, 5> announcement{6, 14, 4, 10, 8};  // jumps of these lengths

  void finish_report();

  Address last_pc_ = 0;
  std::array<Address, announcement.size()> last_jumps_{};
  std::optional<Address> report_;  // where the announcement led
  std::vector<bool> bits_;
  bool saw_test_ = false;
  std::optional<std::vector<Answer>> answers_;
};

}  // namespace latchtrace::conform
