#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "models/a500/chip_bus.hpp"
#include "models/a500/registers.hpp"

namespace latchtrace::a500 {

// Signals on their way from one chip to another. Each arrives as its slot begins; those of one
// slot arrive in the order in which they were posted.
class Agenda {
 public:
  enum class Kind : std::uint16_t {
    Write,        // of `value` to Agnus's or Paula's register `target`
    DeniseWrite,  // the same, to Denise's
    Level,        // `value` reaches the CPU's interrupt pins
    BitplaneDma,  // is turned on, unless `value` is 0
    BlitterDrain,
    BlitterDone,
  };

  struct Signal {
    Slot at = 0;
    Kind kind = Kind::Write;
    Register target = 0;
    std::uint32_t value = 0;
  };

  void post(Slot at, Kind kind, Register target = 0, std::uint16_t value = 0) {
    auto place = signals_.end();
    while (place != signals_.begin() && place[-1].at <= at) --place;
    signals_.insert(place, {at, kind, target, value});
    due_ = std::min(due_, at);
  }

  void interrupt(Slot at, std::uint16_t sources) {
    post(at, Kind::Write, reg::INTREQ, set_bits | sources);
  }

  [[nodiscard]] Slot due() const { return due_; }

  [[nodiscard]] std::span<const Signal> signals() const { return signals_; }

  Signal take() {
    const Signal signal = signals_.back();
    signals_.pop_back();
    find_due();
    return signal;
  }

  // Takes the earliest write to `target` that is on its way.
  std::optional<Signal> take_write(Register target) {
    const auto found = std::find_if(signals_.rbegin(), signals_.rend(), [&](const Signal& signal) {
      return signal.kind <= Kind::DeniseWrite && signal.target == target;
    });
    if (found == signals_.rend()) return std::nullopt;
    const Signal signal = *found;
    signals_.erase(std::next(found).base());
    find_due();
    return signal;
  }

  void transfer(StateArchive& archive) {
    archive(signals_);
    archive.require(std::ranges::is_sorted(signals_, std::greater(), &Signal::at));
    find_due();
  }

 private:
  void find_due() { due_ = signals_.empty() ? never : signals_.back().at; }

  Slot due_ = never;
  std::vector<Signal> signals_;  // the earliest last
};

}  // namespace latchtrace::a500
