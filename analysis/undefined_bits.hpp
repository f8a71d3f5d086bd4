#pragma once

// Follows bits that have no defined value through memory, registers and flags, as Valgrind's
// Memcheck does. Copying them is harmless, and masking or shifting them out makes a value defined.

#include <functional>

#include "analysis/decode_cache.hpp"
#include "analysis/moment.hpp"
#include "analysis/paged_table.hpp"
#include "analysis/register_uses.hpp"

namespace latchtrace {

// The read by which undefined bits first came out of memory.
struct UndefinedRead {
  Moment at;
  Address address = 0;
};

class UndefinedBits {
 public:
  enum class Use : std::uint8_t { Branch, Jump, ChipWrite };
  // What a step reads may come from a ROM that lies over the RAM.
  enum class Operand : bool { InRam, Defined };
  using Listener = std::function<void(Use use, UndefinedRead origin, std::size_t step)>;

  struct Value {
    std::uint32_t bits = 0;
    UndefinedRead origin;
  };
  struct Flags {
    std::array<Value, 5> values;  // by the place of each isa::Flag
  };

  UndefinedBits(const Machine& machine, Listener listener)
      : machine_(machine), listener_(std::move(listener)) {}

  // All is defined to begin with.
  void undefine(AddressRange range);
  void define(AddressRange range);
  [[nodiscard]] bool touches_undefined(Access access) const {
    const Cell* cell = cells_.find(access.address());
    return cell != nullptr && (cell->bits | cell[access.is_word() ? 1 : 0].bits) != 0;
  }
  [[nodiscard]] std::uint32_t undefined_bytes(AddressRange range) const;
  // The first byte in which the program has stored any of these bits undefined.
  [[nodiscard]] std::optional<Address> first_copy(AddressRange range, std::uint8_t bits) const;
  // The read from which a byte got its undefined bits, if the program has stored them there.
  [[nodiscard]] std::optional<UndefinedRead> origin_of(Address address) const;

  // Only an instruction that touches one of these, or undefined memory, needs to be executed.
  [[nodiscard]] RegisterSet undefined_registers() const { return undefined_; }
  void execute(const Frame& frame, std::size_t step, Operand operand);

  // An interrupt keeps them for the code that it puts off.
  [[nodiscard]] Flags flags() const;
  void restore(const Flags& flags);

 private:
  struct Cell {
    std::uint8_t bits = 0;
    bool is_copy = false;
  };
  struct Outcome {
    Value result;
    Value carry;
    bool zero_is_known = false;  // a defined bit settles it
    bool is_stored = true;
  };

  void follow_flow(const isa::Instruction& instruction, const DataAccesses& data);
  void move_list(const isa::Instruction& instruction, std::span<const Access> accesses);
  void operate(const isa::Instruction& instruction, const DataAccesses& data, Registers before);
  [[nodiscard]] Outcome outcome_of(const isa::Instruction& instruction, Value source, Value target,
                                   OperandValues values) const;
  [[nodiscard]] Outcome shifted(const isa::Instruction& instruction, Value target,
                                unsigned count) const;
  void set_flags(const isa::Instruction& instruction, const Outcome& outcome, Value target);

  [[nodiscard]] Value value_of(const isa::Operand& operand, const Datum& read,
                               const DataAccesses& data) const;
  [[nodiscard]] Value address_of(const isa::Operand& operand, const DataAccesses& data) const;
  [[nodiscard]] Value flags_read_by(const isa::Instruction& instruction) const;
  [[nodiscard]] Value load(const Datum& datum) const;
  void store(const Datum& datum, Value value);
  void set(std::size_t slot, Value value);
  void report(Use use, Value value) const;

  const Machine& machine_;
  Listener listener_;
  DecodedInstructions decoded_{machine_.cpu.id};
  PagedTable<Cell> cells_;
  PagedTable<UndefinedRead> origins_;                      // of the cells that are copies
  std::array<Value, m68000_register::Count + 5> slots_{};  // as the bits of a RegisterSet
  RegisterSet undefined_ = 0;
  Moment now_;
  Operand operand_ = Operand::InRam;  // of that step
};

}  // namespace latchtrace
