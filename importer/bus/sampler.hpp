#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "importer/bus/decoder.hpp"
#include "importer/bus/signals.hpp"

namespace latchtrace::logs {

// One way to find bus cycles in a capture.
struct Sampling {
  enum class Trigger : std::uint8_t {
    EachSample,
    Change,   // the last sample before `pin` changes
    Falling,  // the last before that edge of `pin`
    Rising,
    Period,  // near the end of each
    Strobe,  // the last before the 68000 ends a cycle
  };
  Trigger trigger = Trigger::EachSample;
  Pin pin = Pin::Count;
  double period = 1;      // also the step of a counter
  bool is_gated = false;  // by Pin::Enable
  bool reads_when_low = false;
  bool data_comes_late = false;  // a cycle after its address, as from an FPGA's block RAM
  bool uses_sync = false;
  bool strobes_are_high = false;
  bool counts_words = false;  // the address begins with A1
};

// Those that are worth a trial, the likeliest first.
std::vector<Sampling> samplings_for(Cpu cpu, const Wiring& wiring, std::span<const Sample> samples);

class Sampler {
 public:
  Sampler(Cpu cpu, const Wiring& wiring, const Sampling& sampling, BusDecoder& decoder)
      : cpu_(cpu), wiring_(wiring), sampling_(sampling), decoder_(decoder) {}

  void add(const Sample& sample);
  void finish();

 private:
  [[nodiscard]] bool is_asserted(const Sample& sample, Pin strobe) const;
  [[nodiscard]] bool is_strobed(const Sample& sample) const;
  [[nodiscard]] bool writes(const Sample& sample) const;
  [[nodiscard]] std::uint32_t data_of(const Sample& sample, bool is_write) const;
  void take(const Sample& sample);
  void take_m68000(const Sample& sample, BusCycle cycle);

  Cpu cpu_;
  const Wiring& wiring_;
  Sampling sampling_;
  BusDecoder& decoder_;
  std::optional<Sample> last_;
  std::optional<BusCycle> awaiting_data_;
  double next_time_ = 0;
  Cycle cycles_ = 0;
  bool began_waiting_ = false;
};

}  // namespace latchtrace::logs
