#pragma once

#include <vector>

#include "isa/mos6510_opcodes.hpp"
#include "models/state_archive.hpp"
#include "schemas/frame.hpp"

namespace latchtrace::c64 {

// Follows bit 1 of $D019 through the program, from the reads at which a stand-in glyph decided it.
// Most programs only write it back or mask it out. Anything else that depends on it is an Error.
class GuessedFlag {
 public:
  // `offset` is that of the read in its frame.
  void note_read(std::uint32_t offset) { reads_.push_back(offset); }
  // Each frame in turn, once it is closed.
  void follow(const Frame& frame);

  void transfer(StateArchive& archive) { archive(guessed_, copies_); }

 private:
  using Bits = std::uint8_t;  // those of a byte that are guessed

  struct Copy {
    std::uint16_t address = 0;
    std::uint16_t bits = 0;
  };
  struct InRegisters {
    Bits a = 0;
    Bits x = 0;
    Bits y = 0;
    Bits status = 0;

    bool operator==(const InRegisters&) const = default;
  };
  // What a step read or was given, and what it wrote.
  struct Operands {
    std::uint8_t value = 0;
    Bits bits = 0;
    const Access* write = nullptr;
  };

  [[nodiscard]] bool is_known() const {
    return reads_.empty() && copies_.empty() && guessed_ == InRegisters{};
  }
  void follow_steps(const Frame& frame);
  Operands operands_of(const Frame& frame, std::size_t index);
  void follow_instruction(const Frame& frame, std::size_t index);
  void follow_operation(mos6510::Opcode opcode, const Operands& operands, Registers before,
                        Registers after);
  void follow_shift(mos6510::Opcode opcode, const Operands& operands, Registers after);
  Bits tested(Bits bits, std::uint8_t value);
  void set_flags(Bits flags, bool guessed);
  void store(const Access& write, Bits bits);
  [[nodiscard]] Bits copy_at(Address address) const;
  void require_known(Bits bits) const;

  std::vector<std::uint32_t> reads_;
  InRegisters guessed_;
  std::vector<Copy> copies_;  // in the zero page and on the stack
  Address pc_ = 0;
  Frame unrolled_;
};

}  // namespace latchtrace::c64
