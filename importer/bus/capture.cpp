#include "importer/bus/capture.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace latchtrace::logs {

namespace {

// A thousand cycles, even where a clock of 32 times the CPU's is in the capture.
constexpr std::size_t held_samples = 65536;
constexpr std::uint64_t cycles_in_a_trial = 1500;
// A wrong way of sampling explains next to nothing, and a right one all but waits and both ends.
constexpr double least_fit = 0.5;

std::string names_among(std::span<const NamedSignal> signals) {
  constexpr std::size_t most_shown = 12;
  std::string names;
  for (const NamedSignal& signal : signals.first(std::min(signals.size(), most_shown))) {
    names += (names.empty() ? "" : ", ") + printable(signal.name);
  }
  return signals.size() > most_shown ? names + ", ..." : names;
}

}  // namespace

Capture::Capture(const LogStart& start, std::span<const NamedSignal> signals)
    : start_(start), wiring_(signals, start.layout) {
  std::string option;
  for (const std::string_view role : wiring_.missing()) {
    option += fmt::format("{}{}=NAME", option.empty() ? "" : ",", role);
  }
  if (option.empty()) return;
  reject("a bus needs an address, data and rw, and its signals are {}; give --layout {}",
         names_among(signals), option);
}

void Capture::add(const Sample& sample) {
  if (sampler_) return sampler_->add(sample);
  // A simulation begins with a long reset.
  has_moved_ |= !held_.empty() && held_.back()[Pin::Address] != sample[Pin::Address];
  if (!has_moved_ && held_.size() == held_samples / 2) held_.clear();
  held_.push_back(sample);
  if (held_.size() == held_samples) settle();
}

Family Capture::family() const {
  const auto is_wide = [](const Sample& sample) {
    return sample[Pin::Address] > UINT16_MAX ||
           (sample[Pin::Data] | sample[Pin::DataIn]) > UINT8_MAX;
  };
  return wiring_.has(Pin::Uds) || std::ranges::any_of(held_, is_wide) ? Family::A500 : Family::C64;
}

std::unique_ptr<BusDecoder> Capture::decoder_for(Cpu cpu, const Sampling& sampling,
                                                 RunBuilder* run) const {
  const BusDecoder::Options options{.run = run,
                                    .uses_sync = sampling.uses_sync,
                                    .shows_waits = sampling.uses_sync || wiring_.has(Pin::Ready),
                                    .has_clock = start_.layout.clock != ClockKind::None};
  return cpu == Cpu::Mos6510 ? make_mos6510_decoder(options) : make_m68000_decoder(options);
}

void Capture::settle() {
  const Machine& machine = start_.machine(family());
  const Cpu cpu = machine.cpu.id;
  std::optional<Sampling> best;
  double best_fit = least_fit;
  for (const Sampling& sampling : samplings_for(cpu, wiring_, held_)) {
    // A likelier way gives in only to one that is clearly better.
    constexpr double margin = 0.02;
    const std::unique_ptr<BusDecoder> trial = decoder_for(cpu, sampling, nullptr);
    Sampler sampler(cpu, wiring_, sampling, *trial);
    for (std::size_t i = 0; i < held_.size() && trial->cycles() < cycles_in_a_trial; ++i)
      sampler.add(held_[i]);
    sampler.finish();
    if (trial->fit() < best_fit) continue;
    best = sampling;
    best_fit = trial->fit() + margin;
    if (best_fit > 1) break;
  }
  if (!best) {
    reject(
        "its cycles are not those of the {}'s CPU, at any clock edge or polarity; if other signals "
        "are that CPU's, give --layout address=NAME,data=NAME,rw=NAME, and phi2=NAME or rdy=NAME",
        machine.family_name);
  }
  decoder_ = decoder_for(cpu, *best, &run_.emplace(start_.trace, machine));
  Sampler& sampler = sampler_.emplace(cpu, wiring_, *best, *decoder_);
  for (const Sample& sample : std::exchange(held_, {})) sampler.add(sample);
}

void Capture::finish(Header header) {
  if (!sampler_ && held_.empty()) reject("there is no bus cycle");
  if (!sampler_) settle();
  if (!sampler_ || !run_) return;
  sampler_->finish();
  if (decoder_->fit() < least_fit) {
    reject(
        "most of its later cycles make no instructions; if the video chip's are among them, give "
        "--layout aec=NAME or rdy=NAME");
  }
  if (decoder_->stamps_late()) header.settings["clock"] = "after-stall";
  run_->finish(std::move(header));
}

}  // namespace latchtrace::logs
