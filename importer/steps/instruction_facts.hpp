#pragma once

// What an instruction's bytes let one conclude from the registers before and after it.

#include <bit>
#include <optional>
#include <vector>

#include "importer/steps/observation.hpp"
#include "isa/instruction.hpp"

namespace latchtrace::logs {

// A load or store whose value can be read off a register.
struct Transferred {
  AccessKind kind = AccessKind::Read;
  std::uint32_t value = 0;
};

class InstructionFacts {
 public:
  InstructionFacts() = default;
  InstructionFacts(Cpu cpu, Address pc, const Code& code);

  // Whatever lies past the instruction's end.
  [[nodiscard]] bool describes(Address pc, const Code& code) const {
    const auto words = std::bit_cast<CodeWords>(code);
    std::uint32_t differences = pc ^ pc_;
#pragma GCC unroll 3
    for (std::size_t i = 0; i < words.size(); ++i) differences |= (words[i] ^ code_[i]) & own_[i];
    return differences == 0;
  }

  // False if the log gave none or only some of its bytes. Nothing else is known then.
  [[nodiscard]] bool is_whole() const { return whole_; }
  [[nodiscard]] const isa::Instruction& instruction() const { return instruction_; }
  [[nodiscard]] std::uint32_t step_code() const { return step_code_; }  // as Step::code

  // Whether it is known that `next` can follow.
  [[nodiscard]] bool may_lead_to(Address next) const {
    return next == ways_[0] || next == ways_[1];
  }
  // Whether `next` can follow, whatever the flags. No answer for a return or a computed jump.
  [[nodiscard]] std::optional<bool> leads_to(Address next) const;
  // Where it goes with these flags; no answer likewise.
  [[nodiscard]] std::optional<Address> successor(std::uint32_t status) const;
  [[nodiscard]] bool repeats_itself() const { return target_ == pc_; }
  [[nodiscard]] bool writes_status() const;  // all of it

  [[nodiscard]] std::optional<Transferred> transferred(const RegisterRow& before,
                                                       const RegisterRow& after) const;
  // Of that load or store.
  [[nodiscard]] std::optional<Address> address(const RegisterRow& before) const;

 private:
  using CodeWords = std::array<std::uint32_t, sizeof(Code) / sizeof(std::uint32_t)>;
  static constexpr Address nowhere = ~Address{0};
  enum class Shows : std::uint8_t { Nothing, Load, Store };

  [[nodiscard]] Shows what_shows() const;
  [[nodiscard]] std::optional<std::uint32_t> loaded(const RegisterRow& before,
                                                    const RegisterRow& after) const;

  Address pc_ = 0;
  CodeWords code_{};
  CodeWords own_{~0U, ~0U, ~0U};                   // the bits of that which are the instruction's
  std::array<Address, 2> ways_{nowhere, nowhere};  // that it can go on
  std::uint32_t step_code_ = 0;
  Cpu cpu_ = Cpu::Mos6510;
  bool whole_ = false;
  bool may_be_longer_ =
      false;  // a disassembly does not tell the 68000's short branch from its long one
  Shows shows_ = Shows::Nothing;
  std::optional<Address> target_;
  isa::Instruction instruction_;
};

// Decodes each instruction of a loop once.
class FactsCache {
 public:
  explicit FactsCache(Cpu cpu) : cpu_(cpu) {}

  // Valid until the next call.
  const InstructionFacts& of(Address pc, const Code& code) {
    InstructionFacts& slot = slots_[(pc >> alignment_bits_) % slot_count];
    if (!slot.describes(pc, code)) slot = InstructionFacts(cpu_, pc, code);
    return slot;
  }

 private:
  static constexpr std::size_t slot_count = 8192;

  Cpu cpu_;
  int alignment_bits_ = std::countr_zero(layout_of(cpu_).opcode_size);
  std::vector<InstructionFacts> slots_{slot_count};
};

}  // namespace latchtrace::logs
