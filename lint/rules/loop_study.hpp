#pragma once

// Which ways lead out of a loop, and what decides each of them.

#include <map>
#include <set>

#include "analysis/decode_cache.hpp"
#include "analysis/frame_index.hpp"
#include "analysis/operands.hpp"

namespace latchtrace {

class LoopStudy {
 public:
  // What a value was worked out from.
  struct Sources {
    std::uint32_t reads = 0;  // bit n: the read at readers()[n]
    bool is_old = false;      // something from before the loop, or from its last turn
    bool counts = false;      // the loop steps it along, so that it may yet change

    Sources operator|(Sources other) const {
      return {reads | other.reads, is_old || other.is_old, counts || other.counts};
    }
  };
  // An instruction that reads a chip, or memory that the loop does not write.
  struct Reader {
    Moment at;  // the last time
    Access access{};
    std::uint32_t bits_used = 0;  // of a chip's register
    isa::Operand operand;
    bool changes = false;  // what it reads
  };
  // A branch whose other way leads to code that has not run.
  struct Exit {
    Moment at;
    Sources sources;
  };

  explicit LoopStudy(const Machine& machine) : machine_(machine) { slots_.fill({.is_old = true}); }

  // For each of the loop's steps. False once the code has turned out too large for a wait.
  bool follow(const Frame& frame, std::size_t step);

  [[nodiscard]] const std::vector<Reader>& readers() const { return readers_; }
  [[nodiscard]] std::vector<Exit> exits() const;
  // What chooses the targets of its jumps and calls.
  [[nodiscard]] Sources dispatch() const { return dispatch_; }
  // Whether it changes something at a pace that it has waited for, as a main loop does. A wait that
  // flashes the border or stirs a random number does so as fast as it can.
  [[nodiscard]] bool works_in_step(std::uint64_t frames) const;
  [[nodiscard]] bool holds(Address pc) const { return code_.contains(pc); }

 private:
  struct Site {
    Moment at;                                   // the last time
    std::optional<std::array<Address, 2>> ways;  // of a branch
    Sources decided_by;
    std::uint64_t changes = 0;  // how often it wrote to a chip, or stepped a variable
  };

  Sources sources_of_read(const Frame& frame, std::size_t step, const isa::Instruction& instruction,
                          Access access);

  const Machine& machine_;
  DecodedInstructions decoded_{machine_.cpu.id};
  std::map<Address, Site> code_;
  std::vector<Reader> readers_;
  std::map<Address, Sources> stored_;
  Sources dispatch_;
  std::array<Sources, m68000_register::Count + 5> slots_;  // as the bits of a RegisterSet
};

}  // namespace latchtrace
