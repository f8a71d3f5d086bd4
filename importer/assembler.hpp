#pragma once

// MAME and vAmiga log an instruction's text and not its bytes.

#include <string>
#include <string_view>
#include <vector>

#include "importer/steps/observation.hpp"

namespace latchtrace::logs {

// The shortest encoding of a disassembler's text, or no bytes for text that is none.
Code assemble_mos6510(Address pc, std::string_view text);
Code assemble_m68000(Address pc, std::string_view text);

// Assembles each instruction of a loop once.
class CachingAssembler {
 public:
  explicit CachingAssembler(Cpu cpu) : cpu_(cpu) {}

  Code assemble(Address pc, std::string_view text) {
    const bool is_68000 = cpu_ == Cpu::M68000;
    Slot& slot = slots_[(is_68000 ? pc / 2 : pc) % slot_count];
    if (slot.pc == pc && slot.text == text) return slot.code;
    if (text.size() > max_text_size) return {};
    slot = {pc, is_68000 ? assemble_m68000(pc, text) : assemble_mos6510(pc, text),
            std::string(text)};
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
  std::vector<Slot> slots_{slot_count};
};

}  // namespace latchtrace::logs
