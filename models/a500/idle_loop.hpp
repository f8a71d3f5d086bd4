#pragma once

#include "models/a500/bus.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {

// Programs spend most of their time in a short loop that waits for a flag or a line. If a turn of
// it writes nothing and ends as it began, the next turn is the same for as long as it reads the
// same, and only its waits for the bus have to be worked out.
class IdleLoop {
 public:
  IdleLoop(Bus& bus, const m68000::State& cpu) : bus_(bus), cpu_(cpu) {}

  // Where the loop begins, or EventLog::no_address.
  [[nodiscard]] Address pc() const { return pc_; }
  [[nodiscard]] std::span<const Step> steps() const { return {steps_.data(), step_count_}; }
  void forget() { pc_ = EventLog::no_address; }

  // Takes the last steps of the log for the loop, if they are such a turn and none had to wait.
  // Returns whether it did.
  bool look_back();
  // How long the CPU should run before the next look.
  [[nodiscard]] Cycle patience() const { return patience_; }

  // With the CPU at pc(), makes as many turns as can be foreseen. Returns false if that is none.
  bool repeat();

 private:
  static constexpr std::size_t most_steps = 6;
  static constexpr std::size_t most_accesses = 24;
  static constexpr Cycle most_patience = 1800;
  using Row = decltype(m68000::State::registers);

  // An access that needs the chip bus.
  struct Claim {
    Slot wanted = 0;  // from the turn's start, when nothing waits
    std::size_t access = 0;
    std::size_t step = 0;
    bool is_poll = false;
  };
  struct Wait {
    Slot slots = 0;
    const Claim* claim = nullptr;
  };
  enum class Outlook : std::uint8_t { Same, Unknown, Changed };

  bool take_turn_from(std::size_t first_step);
  [[nodiscard]] bool is_at_start() const;
  Outlook foresee_turn();
  void give_up();

  Bus& bus_;
  const m68000::State& cpu_;
  Address pc_ = EventLog::no_address;
  Cycle patience_ = most_patience;

  unsigned map_number_ = 0;
  Slot length_ = 0;
  std::size_t step_count_ = 0;
  std::size_t access_count_ = 0;
  std::size_t claim_count_ = 0;
  std::array<Step, most_steps> steps_{};  // with offsets and accesses counted from the turn's start
  std::array<Row, most_steps> rows_{};    // after each step
  std::array<Access, most_accesses> accesses_{};
  std::array<Claim, most_accesses> claims_;

  // Of the turn that has been foreseen.
  Slot delay_ = 0;
  std::size_t wait_count_ = 0;
  std::array<Wait, most_accesses> waits_;
};

}  // namespace latchtrace::a500
