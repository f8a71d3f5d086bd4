#pragma once

#include <array>
#include <optional>

#include "analysis/register_uses.hpp"

namespace latchtrace {

// Finds whether some code uses what is in its registers before it overwrites them. To copy a value
// to another register is no use yet, and to save it on the stack is none.
class RegisterWatch {
 public:
  explicit RegisterWatch(const CpuLayout& cpu) : cpu_(&cpu) {}

  void watch(std::uint8_t number, std::uint32_t bits);
  [[nodiscard]] RegisterSet watched() const { return watched_; }

  // For the code's next instruction. Gives the register, as it was named to watch(), whose value
  // that instruction uses, and watches it no longer.
  std::optional<std::uint8_t> follow(const isa::Instruction& instruction);

 private:
  struct Content {
    std::uint32_t bits = 0;
    std::uint8_t origin = 0;
  };

  void set(std::uint8_t number, Content content);
  [[nodiscard]] std::uint32_t bits_taken(const isa::Instruction& instruction,
                                         std::uint8_t number) const;

  const CpuLayout* cpu_;
  std::array<Content, m68000_register::Count> contents_;
  RegisterSet watched_ = 0;
};

}  // namespace latchtrace
