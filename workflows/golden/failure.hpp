#pragma once

#include <string>
#include <vector>

#include "base/cancel.hpp"

namespace latchtrace::golden {

struct Failure {
  std::string what;  // which check: "source pin", "memory 'results'", "golden trace"
  std::string message;
  bool is_error = false;  // the check could not be made
};

class Failures {
 public:
  // `check` returns what is wrong, or nothing. One that throws does not keep the others from
  // running.
  template <class Check>
  void run(const std::string& what, const Check& check) {
    try {
      if (std::string message = check(); !message.empty())
        list_.push_back({what, std::move(message)});
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& error) {
      list_.push_back({what, error.what(), true});
    }
  }

  [[nodiscard]] const std::vector<Failure>& list() const { return list_; }

 private:
  std::vector<Failure> list_;
};

}  // namespace latchtrace::golden
