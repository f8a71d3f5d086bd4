#pragma once

#include "models/state_archive.hpp"

namespace latchtrace::c64 {

// One voice's ADSR generator: a rate counter, then a divider that bends the decay into an
// exponential, then the level itself.
class SidEnvelope {
 public:
  void advance(Cycle cycles);
  void write_gate(bool open);
  void write_attack_decay(std::uint8_t value) { attack_decay_ = value; }
  void write_sustain_release(std::uint8_t value) { sustain_release_ = value; }
  [[nodiscard]] std::uint8_t output() const { return shown_level_; }

  void transfer(StateArchive& archive);

 private:
  enum class Phase : std::uint8_t { Attack, Decay, Release };

  void tick();
  void follow_gate();
  void step_level();
  void divide_rate();
  [[nodiscard]] unsigned rate_limit() const;
  [[nodiscard]] bool wants_to_fall() const;
  [[nodiscard]] bool has_work_under_way() const;

  std::uint8_t attack_decay_ = 0;
  std::uint8_t sustain_release_ = 0;
  bool gate_ = false;
  Phase phase_ = Phase::Release;
  std::uint8_t level_ = 0;
  std::uint8_t shown_level_ = 0;  // one cycle behind
  bool held_at_zero_ = true;
  std::uint16_t rate_count_ = 0;
  bool rate_matched_ = false;
  std::uint8_t divider_count_ = 0;
  std::uint8_t divisor_ = 1;
  // Cycles until each takes place; 0 for never.
  std::uint8_t until_phase_change_ = 0;
  std::uint8_t until_divider_output_ = 0;
  std::uint8_t until_step_ = 0;
};

}  // namespace latchtrace::c64
