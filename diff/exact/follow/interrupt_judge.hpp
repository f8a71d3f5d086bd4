#pragma once

#include "diff/exact/follow/context.hpp"

namespace latchtrace::exact {

// The model takes an interrupt where the log does. This says where it would not have.
class InterruptJudge {
 public:
  explicit InterruptJudge(FollowContext& context)
      : context_(context), quiet_until_(context.model.entry() - 1) {}

  // After each instruction. Unless `counts`, a difference here follows from another.
  void note_none(const c64::InterruptOutlook& outlook, bool counts);
  // `entered` is the outlook after the entry. That and the instruction waited `stall` for the bus.
  void note_taken(const c64::InterruptOutlook& outlook, const c64::InterruptOutlook& entered,
                  Cycle stall, bool counts);
  // The log does not show when the CPU last looked. If the model `idled` through a request, the
  // log's may have been served, and the next interrupt says nothing.
  void note_gap(bool idled) {
    last_poll_.reset();
    is_unsettled_ = is_unsettled_ || idled;
  }

 private:
  // A request that the model would have served, and the log has not yet.
  struct Waiting {
    std::uint32_t sources = 0;
    Cycle since = 0;
    Cycle last_poll = 0;
    std::optional<Finding> example;  // nothing if it does not count
  };

  [[nodiscard]] std::string name_of(std::uint32_t sources) const;
  [[nodiscard]] bool is_comparable(std::uint32_t sources) const;
  void end_wait(bool came);

  FollowContext& context_;
  std::optional<Waiting> waiting_;
  std::optional<Cycle> last_poll_;
  bool is_unsettled_ = false;
  Cycle quiet_until_;  // the log's CPU could have been interrupted then, and was not
};

}  // namespace latchtrace::exact
