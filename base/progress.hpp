#pragma once

// What long work has in common: it says how far it is, and it can be interrupted.

#include <cstdint>
#include <functional>

#include "base/error.hpp"

namespace latchtrace {

// May be empty. It is called often, and from whichever thread does the work.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

class Interrupted : public Error {
 public:
  using Error::Error;
};

// Lives while work has something to save or remove before the process ends. Such work polls
// interrupt_requested() or throw_if_interrupted(), and so unwinds.
class Interruptible {
 public:
  Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();
};

// Safe in a signal handler. False if nothing is Interruptible, so that the process may just end.
bool request_interrupt();
bool interrupt_requested();
void throw_if_interrupted();

}  // namespace latchtrace
