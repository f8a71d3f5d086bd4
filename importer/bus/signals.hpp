#pragma once

// Which of a capture's signals is which pin of the CPU.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "importer/layout.hpp"

namespace latchtrace::logs {

enum class Pin : std::uint8_t {
  Address,
  Data,
  DataIn,  // a core in an FPGA has a bus for each direction
  DataOut,
  Read,
  Write,
  Sync,
  Ready,
  Aec,
  Phi2,
  Clock,
  Enable,  // of Clock
  Cycle,   // a counter
  As,
  Uds,
  Lds,
  Size,
  Count,
};

// The pins from `time` on.
struct Sample {
  double time = 0;
  std::array<std::uint64_t, static_cast<std::size_t>(Pin::Count)> levels{};

  [[nodiscard]] std::uint64_t operator[](Pin pin) const {
    return levels[static_cast<std::size_t>(pin)];
  }
};

struct NamedSignal {
  std::string scope;
  std::string name;  // with any range of bits: "ab[15:0]", "A7"
};

// A signal gives a pin its bits from `shift` on.
struct Wire {
  std::size_t signal = 0;
  Pin pin = Pin::Count;
  unsigned shift = 0;
  bool is_one_bit = false;

  void drive(Sample& sample, std::uint64_t value) const {
    std::uint64_t& level = sample.levels[static_cast<std::size_t>(pin)];
    const std::uint64_t bit = std::uint64_t{1} << shift;
    level = is_one_bit ? (level & ~bit) | (value != 0 ? bit : 0) : value << shift;
  }
};

class Wiring {
 public:
  Wiring(std::span<const NamedSignal> signals, const Layout& layout);

  [[nodiscard]] const std::vector<Wire>& wires() const { return wires_; }
  [[nodiscard]] bool has(Pin pin) const {
    return ((pins_ >> static_cast<unsigned>(pin)) & 1U) != 0;
  }
  // The roles, among "address", "data" and "rw", that no signal has.
  [[nodiscard]] std::vector<std::string_view> missing() const;

 private:
  std::vector<Wire> wires_;
  std::uint32_t pins_ = 0;
};

// Whether `--layout` can give a signal this role.
bool is_signal_role(std::string_view name);

}  // namespace latchtrace::logs
