#include "base/progress.hpp"

#include <atomic>

namespace latchtrace {

namespace {

std::atomic<int> interruptible_count;
std::atomic<bool> interrupt_pending;

}  // namespace

Interruptible::Interruptible() { ++interruptible_count; }

Interruptible::~Interruptible() { --interruptible_count; }

bool request_interrupt() {
  interrupt_pending = true;
  return interruptible_count > 0;
}

bool interrupt_requested() { return interrupt_pending; }

void throw_if_interrupted() {
  if (interrupt_pending) throw Interrupted("interrupted");
}

}  // namespace latchtrace
