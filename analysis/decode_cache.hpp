#pragma once

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "isa/instruction.hpp"
#include "schemas/frame.hpp"

namespace latchtrace {

// What was made of the instruction at each address, made again whenever the code there changes.
// `Decoded` has the isa::Instruction as `instruction`, and whatever else its user derives from it.
template <class Decoded>
class DecodeCache {
 public:
  // Valid until the next call. `decode` is given the instruction's address and bytes.
  template <class Decode>
  const Decoded& of(const Frame& frame, const Step& step, Decode decode) {
    if (entries_.size() > capacity) entries_.clear();
    const InstructionBytes bytes = instruction_bytes(step, frame.accesses_of(step));
    const auto [found, is_new] = entries_.try_emplace(step.pc);
    Entry& entry = found->second;
    const std::size_t length = entry.decoded.instruction.length;
    // With a predicate it is a short loop, and not a call of memcmp.
    if (is_new ||
        !std::equal(bytes.begin(), bytes.begin() + length, entry.bytes.begin(), std::equal_to())) {
      entry = {bytes, decode(step.pc, bytes)};
    }
    return entry.decoded;
  }

 private:
  // A run through random memory must not fill ours.
  static constexpr std::size_t capacity = 1U << 17U;

  struct Entry {
    InstructionBytes bytes{};
    Decoded decoded;
  };

  std::unordered_map<Address, Entry> entries_;
};

// For users who need only the instruction.
class DecodedInstructions {
 public:
  explicit DecodedInstructions(Cpu cpu) : cpu_(cpu) {}

  // Valid until the next call.
  const isa::Instruction& of(const Frame& frame, const Step& step) {
    const auto decode = [&](Address pc, ByteView bytes) {
      return Bare{isa::decode(cpu_, pc, bytes)};
    };
    return cache_.of(frame, step, decode).instruction;
  }

 private:
  struct Bare {
    isa::Instruction instruction;
  };

  Cpu cpu_;
  DecodeCache<Bare> cache_;
};

}  // namespace latchtrace
