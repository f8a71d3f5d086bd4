#include <gmock/gmock.h>

#include "isa/instruction.hpp"

namespace latchtrace::isa {
namespace {

constexpr Address here = 0x1000;

Bytes bytes_of(const std::vector<std::uint16_t>& words) {
  Bytes bytes;
  for (const std::uint16_t word : words) {
    bytes.push_back(word >> 8U);
    bytes.push_back(word);
  }
  return bytes;
}

Instruction described(const std::vector<std::uint16_t>& words) {
  return decode(Cpu::M68000, here, bytes_of(words));
}

TEST(M68000Isa, DisassemblesInMotorolaSyntax) {
  const std::pair<std::vector<std::uint16_t>, std::string_view> cases[] = {
      {{0x3b7c, 0x7fff, 0x009a}, "move.w #$7fff,$9a(a5)"},
      {{0x2a78, 0x0004}, "movea.l $4.w,a5"},
      {{0x4eae, 0xff3a}, "jsr -$c6(a6)"},
      {{0x48e7, 0xc0c6}, "movem.l d0-d1/a0-a1/a5-a6,-(sp)"},
      {{0x4cf6, 0x2200, 0x0054}, "movem.l $54(a6,d0.w),a1/a5"},
      {{0x41fa, 0x0010}, "lea $1012(pc),a0"},
      {{0x303b, 0x98fe}, "move.w $1000(pc,a1.l),d0"},
      {{0x0839, 0x0006, 0x00df, 0xf002}, "btst #6,$dff002"},
      {{0x64fe}, "bhs $1000"},
      {{0x6500, 0x0100}, "blo $1102"},
      {{0x51c9, 0xfffe}, "dbra d1,$1000"},
      {{0x70ff}, "moveq #-1,d0"},
      {{0x4e55, 0xfff8}, "link a5,#-8"},
      {{0xe048}, "lsr.w #8,d0"},
      {{0x007c, 0x2000}, "ori #$2000,sr"},
      {{0x4e7a, 0x0801}, "dc.w $4e7a"},  // MOVEC came with the 68010
  };
  for (const auto& [words, text] : cases) {
    EXPECT_EQ(disassemble(Cpu::M68000, here, bytes_of(words)), text);
  }
}

TEST(M68000Isa, ANameStandsForAnAddressInAnyMode) {
  const auto text = [](const std::vector<std::uint16_t>& words) {
    return disassemble(Cpu::M68000, here, bytes_of(words),
                       [](Address address) { return address == 0x1012 ? "rect_a+4" : ""; });
  };
  EXPECT_EQ(text({0xb07a, 0x0010}), "cmp.w rect_a+4,d0");
  EXPECT_EQ(text({0xb079, 0x0000, 0x1012}), "cmp.w rect_a+4,d0");
  EXPECT_EQ(text({0x203c, 0x0000, 0x1012}), "move.l #rect_a+4,d0");
  EXPECT_EQ(text({0x303c, 0x1012}), "move.w #$1012,d0");
}

TEST(M68000Isa, DescribesAComparison) {
  const Instruction compare = described({0xb058});  // cmp.w (a0)+,d0
  EXPECT_EQ(compare.action, Action::Compare);
  EXPECT_EQ(compare.source, (Operand{.kind = Operand::Kind::Memory, .base = 8, .base_step = 1}));
  EXPECT_EQ(compare.destination, (Operand{.kind = Operand::Kind::Register, .base = 0}));
  EXPECT_EQ(compare.registers_read, 0x101);
  EXPECT_EQ(compare.registers_written, 0x100);
  EXPECT_EQ(compare.flags_written, Negative | Zero | Overflow | Carry);
}

TEST(M68000Isa, BranchesReadOnlyTheFlagsThatDecideThem) {
  EXPECT_EQ(described({0x6402}).flags_read, Carry);
  EXPECT_EQ(described({0x6202}).flags_read, Carry | Zero);
  EXPECT_EQ(described({0x6e02}).flags_read, Negative | Overflow | Zero);
  EXPECT_EQ(described({0x51c8, 0}).flags_read, 0);
}

}  // namespace
}  // namespace latchtrace::isa
