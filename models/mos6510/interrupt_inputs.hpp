#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "models/state_archive.hpp"

namespace latchtrace::mos6510 {

inline constexpr Cycle never = std::numeric_limits<Cycle>::max();

// The IRQ and NMI pins. Chips run lazily and say afterwards when they pulled a pin low, so the core
// asks about a past cycle once per instruction instead of sampling in every cycle.
class InterruptInputs {
 public:
  static constexpr unsigned sources_per_pin = 2;

  // The latest period in which `source` held the pin low, both ends included; `until` is `never`
  // while it lasts. A period may be reported any number of times.
  void drive_irq(unsigned source, Cycle from, Cycle until) {
    Period& period = irq_[source];
    if (from == period.from && until == period.until) return;
    if (from != period.from && period.from != never) earlier_irq_ = period;
    period = {from, until};
    quiet_until_ = 0;
  }

  void drive_nmi(unsigned source, Cycle from, Cycle until) {
    const bool is_new = from != nmi_[source].from;
    nmi_[source] = {from, until};
    if (!is_new || nmi_[source ^ 1U].contains(from - 1)) return;
    nmi_edge_ = std::min(nmi_edge_, from);
    quiet_until_ = 0;
  }

  // True for certain if either of the next two is; costs one comparison.
  [[nodiscard]] bool may_be_active(Cycle at) const { return at >= quiet_until_; }
  // Before then no interrupt is due, unless a pin is driven anew.
  [[nodiscard]] Cycle quiet_until(bool irq_masked) const {
    return irq_masked ? nmi_edge_ : std::min(quiet_until_, nmi_edge_);
  }

  // Cycles are asked about in rising order.
  bool irq_low(Cycle at) {
    quiet_until_ = nmi_edge_;
    bool low = false;
    for (const Period& period : {irq_[0], irq_[1], earlier_irq_}) {
      if (period.until >= at) quiet_until_ = std::min(quiet_until_, period.from);
      low = low || period.contains(at);
    }
    return low;
  }
  [[nodiscard]] bool nmi_pending(Cycle at) const { return nmi_edge_ <= at; }
  void acknowledge_nmi() { nmi_edge_ = never; }

  void transfer(StateArchive& archive) {
    archive(irq_, earlier_irq_, nmi_, nmi_edge_, quiet_until_);
  }

 private:
  struct Period {
    Cycle from = never;
    Cycle until = never;

    [[nodiscard]] bool contains(Cycle at) const { return from <= at && at <= until; }
  };

  Cycle quiet_until_ = never;
  Cycle nmi_edge_ = never;
  std::array<Period, sources_per_pin> irq_;
  Period earlier_irq_;  // the core may still ask about it just after the next has begun
  std::array<Period, sources_per_pin> nmi_;
};

}  // namespace latchtrace::mos6510
