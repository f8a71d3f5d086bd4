#pragma once

// Asking long work to end early. Whoever starts the work owns the source and passes a token in.

#include <atomic>

#include "base/error.hpp"

namespace latchtrace {

class Interrupted : public Error {
 public:
  using Error::Error;
};

class CancelSource {
 public:
  // Safe in a signal handler. False if no work is Interruptible, so that the process may just end.
  bool request() {
    requested_ = true;
    return interruptible_ > 0;
  }
  [[nodiscard]] bool requested() const { return requested_; }

 private:
  friend class Interruptible;

  std::atomic<bool> requested_ = false;
  std::atomic<int> interruptible_ = 0;
};

// The default is never cancelled. The source must outlive its tokens.
class CancelToken {
 public:
  CancelToken() = default;
  explicit CancelToken(CancelSource& source) : source_(&source) {}

  [[nodiscard]] bool requested() const { return source_ != nullptr && source_->requested(); }
  void throw_if_requested() const {
    if (requested()) throw Interrupted("interrupted");
  }

 private:
  friend class Interruptible;

  CancelSource* source_ = nullptr;
};

// Lives while work has something to save or remove before the process ends. Such work polls its
// token, and so unwinds.
class Interruptible {
 public:
  explicit Interruptible(CancelToken token) : source_(token.source_) {
    if (source_ != nullptr) ++source_->interruptible_;
  }
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible() {
    if (source_ != nullptr) --source_->interruptible_;
  }

 private:
  CancelSource* source_;
};

}  // namespace latchtrace
