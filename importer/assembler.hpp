#pragma once

// Many emulators log an instruction's text and not its bytes.

#include <bit>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "importer/steps/observation.hpp"

namespace latchtrace::logs {

// The shortest encoding of a disassembler's text, or no bytes for text that is none.
Code assemble_mos6510(Address pc, std::string_view text);
Code assemble_m68000(Address pc, std::string_view text);

inline Code assemble(Cpu cpu, Address pc, std::string_view text) {
  switch (cpu) {
    case Cpu::Mos6510:
      return assemble_mos6510(pc, text);
    case Cpu::M68000:
      return assemble_m68000(pc, text);
  }
  std::abort();
}

// These take a word in lower case.
bool is_mos6510_mnemonic(std::string_view word);
bool is_m68000_mnemonic(std::string_view word);

// Assembles each instruction of a loop once.
class CachingAssembler {
 public:
  explicit CachingAssembler(Cpu cpu) : cpu_(cpu) {}

  Code assemble(Address pc, std::string_view text) {
    Slot& slot = slots_[(pc >> alignment_bits_) % slot_count];
    if (slot.pc == pc && slot.text == text) return slot.code;
    if (text.size() > max_text_size) return {};
    slot = {pc, logs::assemble(cpu_, pc, text), std::string(text)};
    return slot.code;
  }

 private:
  static constexpr std::size_t slot_count = 8192;
  static constexpr std::size_t max_text_size = 200;

  struct Slot {
    Address pc = 0;
    Code code;
    std::string text;
  };

  Cpu cpu_;
  int alignment_bits_ = std::countr_zero(layout_of(cpu_).opcode_size);
  std::vector<Slot> slots_{slot_count};
};

}  // namespace latchtrace::logs
