#pragma once

// Follows the bits of each read of a chip through registers, flags and memory, to see what the
// program makes of them.

#include <bitset>
#include <deque>
#include <unordered_map>

#include "analysis/decode_cache.hpp"
#include "analysis/handler_nesting.hpp"
#include "analysis/operands.hpp"

namespace latchtrace {

// Bits are those of the chip register.
struct BitUses {
  std::uint32_t tested = 0;  // a branch depended on them
  std::uint32_t kept = 0;    // stored, or put into some calculation
  bool accumulated = false;  // ORed with an earlier value, so that nothing is lost

  [[nodiscard]] std::uint32_t used() const { return tested | kept; }
  // If it tests what it kept, that shows which bits it kept them for.
  [[nodiscard]] std::uint32_t wanted() const { return tested != 0 ? tested : kept; }
};

class BitTracker {
 public:
  explicit BitTracker(const Header& header) : machine_(*header.machine), nesting_(header) {}

  // Announces a read by the step that execute() is given next.
  void add_read(Access access);
  void execute(const Frame& frame, std::size_t step);
  // Stops following the oldest read.
  BitUses retire();
  // Whether any bit that it follows can still be used.
  [[nodiscard]] bool carries_any() const;

  // While no register or flag carries any, execute() needs only the steps that enter or end a
  // handler, and those with an access that may_concern() it.
  [[nodiscard]] bool carries_in_processor() const { return processor_.busy != 0; }
  [[nodiscard]] bool may_concern(Access access) const {
    return may_carry_[access.address() / 2 % filter_size];
  }

 private:
  // Bits of one read, as they lie in a register, a flag or a byte of memory.
  struct Carried {
    std::uint64_t read = 0;  // its number
    std::uint32_t bits = 0;
    int shift = 0;  // how far left of their place in the chip register

    [[nodiscard]] Carried masked(std::uint32_t mask) const { return {read, bits & mask, shift}; }
    [[nodiscard]] Carried shifted(int left) const;
    [[nodiscard]] std::uint32_t register_bits() const { return shifted(-shift).bits; }
  };

  static constexpr std::size_t flag_count = 5;
  static constexpr std::size_t filter_size = 4096;

  struct Processor {
    std::array<Carried, m68000_register::Count> registers;
    std::array<Carried, flag_count> flags;
    std::uint32_t busy = 0;  // a bit for each register, then each flag, that carries something
  };

  struct Outcome {
    Carried result;  // what Z and N tell of, too
    Carried carry;
    bool is_stored = true;
  };

  [[nodiscard]] bool concerns(std::span<const Access> accesses) const;
  void follow(const Frame& frame, std::size_t step);
  void operate(const isa::Instruction& instruction, const Frame& frame, std::size_t step);
  Outcome outcome_of(const isa::Instruction& instruction, Carried source, Carried destination,
                     OperandValues values);
  void set_flags(const isa::Instruction& instruction, const Outcome& outcome, Carried source);

  [[nodiscard]] Carried load(const isa::Operand& operand, const Datum& datum, unsigned size) const;
  void store(const Datum& datum, Carried value);
  void set(std::size_t slot, Carried value);
  BitUses* uses_of(const Carried& value);
  void keep(const Carried& value);

  const Machine& machine_;
  std::deque<BitUses> uses_;
  std::uint64_t oldest_read_ = 0;
  std::optional<Access> fresh_read_;
  Processor processor_;
  HandlerNesting nesting_;
  std::vector<Processor> interrupted_;  // one for each handler that is under way
  std::unordered_map<Address, Carried> memory_;
  std::bitset<filter_size> may_carry_;  // by the low bits of an address
  DecodedInstructions decoded_{machine_.cpu.id};
};

// Whether the program goes on to test or store any of `bits` of the value that `step` reads.
bool uses_bits_read(const Machine& machine, const Frame& frame, std::size_t step,
                    std::uint32_t bits);

}  // namespace latchtrace
