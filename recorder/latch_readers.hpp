#pragma once

// What a run read from its latches, in brief. The header keeps that, so that two runs can be seen
// to have the same collisions without decoding either.

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>
#include "schemas/frame.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

inline constexpr const char* latch_readers_setting = "latch-readers";

// An instruction that read a latch.
struct LatchReader {
  Address pc = 0;
  std::uint64_t digest = 0;  // of the latch, and of the frame and the value of each read
};

// Gathers them while a run is recorded.
class LatchReaders {
 public:
  explicit LatchReaders(const Machine& machine) : machine_(machine) {}

  void follow(const Frame& frame);
  void store(Header& header) const;

 private:
  // What is known of an instruction that has read a chip of late.
  struct Site {
    Address pc = ~Address{0};
    Address address = 0;
    std::optional<std::size_t> reader;
  };

  void note(const Frame& frame, const Step& step, Access read);
  std::optional<std::size_t> reader_for(const Frame& frame, const Step& step, Access read);

  const Machine& machine_;
  std::vector<LatchReader> readers_;
  std::unordered_map<Address, std::size_t> places_;  // in `readers_`, by address
  std::array<Site, 256> recent_;
};

// In order of their first reads. Nothing if the header does not list them.
std::optional<std::vector<LatchReader>> stored_latch_readers(const Header& header);

}  // namespace latchtrace
