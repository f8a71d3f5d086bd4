#pragma once

// Each rule watches a run frame by frame, in the one pass that lint() makes over it.

#include <memory>
#include <unordered_map>

#include "analysis/history.hpp"
#include "analysis/keyframe_memory.hpp"
#include "lint/complaints.hpp"

namespace latchtrace {

class Watcher {
 public:
  virtual ~Watcher() = default;
  virtual void watch(const FrameIndex& index) = 0;
  virtual void finish() {}
};

// What the watchers share.
class LintContext {
 public:
  explicit LintContext(const Trace& linted) : trace(linted), history(linted) {}

  [[nodiscard]] const Header& header() const { return trace.header(); }
  [[nodiscard]] const Machine& machine() const { return trace.machine(); }

  // The firmware's habits are not the programmer's mistakes.
  bool is_firmware(Address pc);
  // Of a handler that begins at `step` of the frame, the first instruction that is the program's
  // own, if one comes soon; or else its very first.
  Moment start_of_handler(const Frame& frame, std::size_t step);
  // A chip register as a programmer would write it.
  [[nodiscard]] std::string register_name(Address address) const;

  const Trace& trace;
  History history;  // for a second look, which costs the decoding of a chunk
  Complaints complaints;

 private:
  std::unordered_map<Address, bool> firmware_;
};

// Each gives null for a machine on which its mistake cannot be made.
using WatcherMaker = std::unique_ptr<Watcher>(LintContext& context);

WatcherMaker watch_latches;
WatcherMaker watch_busy_blitter_written;
WatcherMaker watch_dma_outside_chip_ram;
WatcherMaker watch_write_only_read;
WatcherMaker watch_uninitialised_read;
WatcherMaker watch_decimal_in_handler;
WatcherMaker watch_handler_clobbers_register;
WatcherMaker watch_interrupt_storm;
WatcherMaker watch_wait_never_ends;
WatcherMaker watch_indirect_jump_wraps;
WatcherMaker watch_stack_overrun;
WatcherMaker watch_frame_overrun;

}  // namespace latchtrace
