#include "importer/bus/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace latchtrace::logs {

namespace {

using Trigger = Sampling::Trigger;

// Data is steady only at the end of a cycle.
constexpr double sampling_point = 0.9;
// No DMA holds a 6510 for longer than a raster line or two, so a longer rest is a pause.
constexpr unsigned longest_rest = 200;

// Most cycles have a new address, so most of the times between two are one cycle.
std::optional<double> period_of(std::span<const Sample> samples) {
  std::vector<double> spans;
  const Sample* changed = samples.data();
  for (const Sample& sample : samples) {
    if (sample[Pin::Address] == (*changed)[Pin::Address]) continue;
    spans.push_back(sample.time - std::exchange(changed, &sample)->time);
  }
  if (spans.empty()) return std::nullopt;
  std::ranges::sort(spans);
  const double usual = spans[spans.size() / 3];
  std::erase_if(spans, [&](double span) { return std::abs(span - usual) > usual / 3; });
  if (usual <= 0) return std::nullopt;
  return std::accumulate(spans.begin(), spans.end(), 0.0) / static_cast<double>(spans.size());
}

double step_of_counter(std::span<const Sample> samples) {
  std::uint64_t step = 0;
  for (const Sample& sample : samples) {
    const std::uint64_t first = samples.front()[Pin::Cycle];
    if (sample[Pin::Cycle] > first) step = std::gcd(step, sample[Pin::Cycle] - first);
  }
  return static_cast<double>(std::max<std::uint64_t>(step, 1));
}

}  // namespace

std::vector<Sampling> samplings_for(Cpu cpu, const Wiring& wiring,
                                    std::span<const Sample> samples) {
  const bool is_6510 = cpu == Cpu::Mos6510;
  std::vector<Sampling> all;
  if (!is_6510 && (wiring.has(Pin::As) || wiring.has(Pin::Uds))) all.push_back({Trigger::Strobe});
  if (wiring.has(Pin::Cycle))
    all.push_back({Trigger::Change, Pin::Cycle, step_of_counter(samples)});
  for (const Pin clock : {Pin::Phi2, Pin::Clock}) {
    for (const Trigger edge : {Trigger::Falling, Trigger::Rising}) {
      if (!wiring.has(clock)) continue;
      if (wiring.has(Pin::Enable)) all.push_back({.trigger = edge, .pin = clock, .is_gated = true});
      all.push_back({edge, clock});
    }
  }
  const std::optional<double> period = period_of(samples);
  // A 6510 that waits changes no pin, so only the time shows it.
  all.push_back({.trigger = is_6510 && period ? Trigger::Period : Trigger::EachSample,
                 .period = period.value_or(1)});
  if (!is_6510) all.push_back({Trigger::Change, Pin::Address});

  const auto try_both_ways = [&](bool Sampling::*choice) {
    for (std::size_t i = 0, count = all.size(); i < count; ++i) {
      all.push_back(all[i]);
      all.back().*choice = !(all.back().*choice);
    }
  };
  for (Sampling& each : all) {
    each.uses_sync = is_6510 && wiring.has(Pin::Sync);
    each.reads_when_low = wiring.has(Pin::Write);
  }
  try_both_ways(&Sampling::reads_when_low);
  if (is_6510 && wiring.has(Pin::Sync)) try_both_ways(&Sampling::uses_sync);
  if (is_6510) try_both_ways(&Sampling::data_comes_late);
  if (!is_6510) try_both_ways(&Sampling::strobes_are_high);
  if (!is_6510) try_both_ways(&Sampling::counts_words);
  return all;
}

void Sampler::add(const Sample& sample) {
  if (!last_) next_time_ = sample.time + sampling_point * sampling_.period;
  const Sample last = last_.value_or(sample);
  const Pin pin = sampling_.pin;
  switch (sampling_.trigger) {
    case Trigger::EachSample:
      take(sample);
      break;
    case Trigger::Change:
      if (last[pin] != sample[pin] || (pin == Pin::Address && writes(last) != writes(sample)))
        take(last);
      break;
    case Trigger::Falling:
    case Trigger::Rising:
      if (last[pin] != sample[pin] &&
          (sample[pin] != 0) == (sampling_.trigger == Trigger::Rising) &&
          (!sampling_.is_gated || last[Pin::Enable] != 0)) {
        take(last);
      }
      break;
    case Trigger::Period:
      for (unsigned i = 0; next_time_ < sample.time && i < longest_rest; ++i) {
        take(last);
        next_time_ += sampling_.period;
      }
      if (last[Pin::Address] != sample[Pin::Address] || next_time_ < sample.time) {
        next_time_ = sample.time + sampling_point * sampling_.period;
      }
      break;
    case Trigger::Strobe:
      if (is_strobed(last) && !is_strobed(sample)) take(last);
      break;
  }
  last_ = sample;
}

void Sampler::finish() {
  const bool ends_a_cycle =
      sampling_.trigger == Trigger::Change || sampling_.trigger == Trigger::Period;
  if (last_ && ends_a_cycle) take(*last_);
  decoder_.finish();
}

bool Sampler::is_asserted(const Sample& sample, Pin strobe) const {
  return !wiring_.has(strobe) || (sample[strobe] != 0) == sampling_.strobes_are_high;
}

bool Sampler::is_strobed(const Sample& sample) const {
  return is_asserted(sample, Pin::As) &&
         (is_asserted(sample, Pin::Uds) || is_asserted(sample, Pin::Lds));
}

bool Sampler::writes(const Sample& sample) const {
  return (sample[wiring_.has(Pin::Write) ? Pin::Write : Pin::Read] != 0) ==
         sampling_.reads_when_low;
}

std::uint32_t Sampler::data_of(const Sample& sample, bool is_write) const {
  const Pin own = is_write ? Pin::DataOut : Pin::DataIn;
  return sample[wiring_.has(own) ? own : Pin::Data];
}

void Sampler::take(const Sample& sample) {
  const bool is_write = writes(sample);
  BusCycle cycle{.time = cycles_++,
                 .address = static_cast<Address>(sample[Pin::Address]),
                 .data = data_of(sample, is_write),
                 .is_write = is_write,
                 .is_sync = sampling_.uses_sync && sample[Pin::Sync] != 0};
  if (sampling_.pin == Pin::Cycle) {
    cycle.time = std::min<std::uint64_t>(sample[Pin::Cycle], max_cycle) /
                 static_cast<std::uint64_t>(sampling_.period);
  }
  if (awaiting_data_) {
    awaiting_data_->data = data_of(sample, false);
    decoder_.add(*std::exchange(awaiting_data_, {}));
  }
  const bool is_idle = wiring_.has(Pin::Read) && wiring_.has(Pin::Write) &&
                       sampling_.reads_when_low && sample[Pin::Read] == 0 &&
                       sample[Pin::Write] == 0 && sample[Pin::Sync] == 0;
  if (is_idle) return;
  if (cpu_ == Cpu::M68000) return take_m68000(sample, cycle);
  // RDY holds up reads alone.
  const auto is_low = [&](Pin pin) { return wiring_.has(pin) && sample[pin] == 0; };
  if (is_low(Pin::Aec) || (!is_write && is_low(Pin::Ready))) {
    began_waiting_ |= decoder_.cycles() == 0;
    return;
  }
  // Nothing says since when, so that instruction's length is unknown.
  if (std::exchange(began_waiting_, false)) return;
  if (sampling_.data_comes_late && !is_write) {
    awaiting_data_ = cycle;
  } else {
    decoder_.add(cycle);
  }
}

void Sampler::take_m68000(const Sample& sample, BusCycle cycle) {
  if (!is_strobed(sample)) return;
  cycle.address =
      (cycle.address << (sampling_.counts_words ? 1U : 0U)) & m68000_layout.address_mask;
  cycle.size = sample[Pin::Size] == 1 || cycle.address % 2 != 0 ? 1 : 2;
  if (wiring_.has(Pin::Uds) && wiring_.has(Pin::Lds)) {
    const bool upper = is_asserted(sample, Pin::Uds);
    cycle.size = upper && is_asserted(sample, Pin::Lds) ? 2 : 1;
    cycle.address = (cycle.address & ~1U) | (upper ? 0 : 1);
    if (upper && cycle.size == 1) cycle.data >>= 8U;
  } else if (sample[Pin::Size] == 4) {
    decoder_.add({cycle.time, cycle.address, cycle.data >> 16U, cycle.is_write, false, 2});
    cycle.address += 2;
  }
  cycle.data &= cycle.size == 1 ? 0xffU : 0xffffU;
  decoder_.add(cycle);
}

}  // namespace latchtrace::logs
