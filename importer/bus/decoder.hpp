#pragma once

#include <memory>
#include <span>
#include <vector>

#include "importer/steps/run_builder.hpp"

namespace latchtrace::logs {

struct BusCycle {
  Cycle time = 0;
  Address address = 0;
  std::uint32_t data = 0;
  bool is_write = false;
  bool is_sync = false;
  std::uint8_t size = 1;
};

// Finds the instructions in a CPU's bus cycles. Where it cannot, it leaves a gap.
class BusDecoder {
 public:
  struct Options {
    RunBuilder* run = nullptr;  // null for a trial
    bool uses_sync = false;
    bool shows_waits = false;  // by RDY or SYNC; otherwise only a repeated read does
    bool has_clock = true;
  };

  explicit BusDecoder(const Options& options) : options_(options) {}
  virtual ~BusDecoder() = default;

  void add(const BusCycle& cycle) {
    cycles_.push_back(cycle);
    ++total_;
    if (cycles_.size() == 2 * look_ahead) decode_until(look_ahead);
  }
  void finish() {
    at_end_ = true;
    decode_until(cycles_.size());
  }

  [[nodiscard]] std::uint64_t cycles() const { return total_; }
  // From 0 to 1: how well the cycles are explained.
  [[nodiscard]] double fit() const {
    return total_ == 0 ? 0 : explained_ / static_cast<double>(total_);
  }
  // Whether an instruction's time is that of its opcode, after any wait for it.
  [[nodiscard]] bool stamps_late() const { return stamps_late_; }

 protected:
  // Takes a step or a stray cycle, and returns where the next begins.
  virtual std::size_t decode(std::size_t at) = 0;

  Options options_;
  std::vector<BusCycle> cycles_;
  bool at_end_ = false;
  double explained_ = 0;
  bool stamps_late_ = false;

 private:
  // More than several instructions and the longest wait among them.
  static constexpr std::size_t look_ahead = 512;

  void decode_until(std::size_t end) {
    std::size_t at = 0;
    while (at < end) at = decode(at);
    cycles_.erase(cycles_.begin(), cycles_.begin() + at);
  }

  std::uint64_t total_ = 0;
};

std::unique_ptr<BusDecoder> make_mos6510_decoder(const BusDecoder::Options& options);
std::unique_ptr<BusDecoder> make_m68000_decoder(const BusDecoder::Options& options);

}  // namespace latchtrace::logs
