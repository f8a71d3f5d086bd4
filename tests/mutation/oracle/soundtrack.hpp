#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "models/model.hpp"

namespace latchtrace::oracle {

struct TimedValue {
  double time = 0;  // in frames
  std::uint64_t value = 0;
};

using Signals = std::map<Address, std::vector<TimedValue>>;  // by register

// Follows the writes to the SID or to Paula. Only a write that changes a working bit is kept.
class Soundtrack {
 public:
  Soundtrack(Family family, Model& model) : family_(family), model_(model) {}

  // Takes any chip's register. Writes may come in any order within a frame.
  void write(double time, Address reg, std::uint32_t value);
  void end_frame();

  // What is surely given to be played. An Amiga's channel counts only while its DMA is on and its
  // volume is up, and the start of its sample stands in place of the pointer.
  [[nodiscard]] const Signals& settings() const { return settings_; }
  // The registers whether they are heard or not, but for the pointers.
  [[nodiscard]] const Signals& writes() const { return writes_; }

 private:
  struct Write {
    double time;
    Address reg;
    std::uint32_t value;
  };

  void write_sid(const Write& write);
  void write_paula(const Write& write);
  void note_channel(double time, unsigned channel);

  Family family_;
  Model& model_;
  std::vector<Write> pending_;
  std::map<Address, std::uint32_t> registers_;
  Signals settings_;
  Signals writes_;
};

}  // namespace latchtrace::oracle
