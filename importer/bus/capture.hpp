#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "importer/bus/sampler.hpp"
#include "importer/log_parser.hpp"

namespace latchtrace::logs {

// Makes a run of the samples of a CPU's pins. It tries each way of sampling on the first ones, and
// keeps that in which the most cycles make instructions.
class Capture {
 public:
  // Throws BadEntry if a pin that it needs is missing.
  Capture(const LogStart& start, std::span<const NamedSignal> signals);

  [[nodiscard]] const std::vector<Wire>& wires() const { return wiring_.wires(); }
  void add(const Sample& sample);
  void finish(Header header);

 private:
  [[nodiscard]] Family family() const;
  [[nodiscard]] std::unique_ptr<BusDecoder> decoder_for(Cpu cpu, const Sampling& sampling,
                                                        RunBuilder* run) const;
  void settle();

  LogStart start_;
  Wiring wiring_;
  std::vector<Sample> held_;
  bool has_moved_ = false;
  std::optional<RunBuilder> run_;
  std::unique_ptr<BusDecoder> decoder_;
  std::optional<Sampler> sampler_;
};

}  // namespace latchtrace::logs
