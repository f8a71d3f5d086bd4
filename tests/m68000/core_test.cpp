// What the published vectors leave out: interrupts, tracing, STOP, division by zero and double
// faults. Lengths and stack frames are those of Motorola's M68000 User's Manual.

#include <gmock/gmock.h>

#include <random>

#include "isa/instruction.hpp"
#include "tests/m68000/rig/rig.hpp"

namespace latchtrace::test {
namespace {

using m68000::Activity;
using testing::ElementsAre;
namespace vectors = m68000::vectors;

constexpr Address start = 0x1000;
constexpr Address user_stack = 0x7000;
constexpr Address system_stack = 0x8000;
constexpr std::uint16_t nop = 0x4e71;

constexpr Address handler_of(unsigned vector) { return 0x2000 + 16 * vector; }

class M68000 : public testing::Test {
 protected:
  void load(std::uint32_t status, const std::vector<std::uint16_t>& code) {
    bus = {};
    for (unsigned vector = 0; vector < 48; ++vector) bus.words[4 * vector + 2] = handler_of(vector);
    for (unsigned i = 0; i < code.size(); ++i) bus.words[start + 2 * i] = code[i];
    cpu = {.pc = start, .opcode = bus.words[start], .prefetched = bus.words[start + 2]};
    cpu.a(7) = user_stack;
    cpu.registers[m68000_register::InactiveSp] = system_stack;
    cpu.set_status(status);
  }

  std::vector<std::uint16_t> stacked() {
    std::vector<std::uint16_t> words;
    for (Address at = cpu.a(7); at < system_stack; at += 2) words.push_back(bus.words[at]);
    return words;
  }

  m68000::Core<PlainBus> core;
  PlainBus& bus = core.bus();
  m68000::State& cpu = core.state();
};

TEST_F(M68000, InstructionsTakeTheManualsClocks) {
  const std::pair<std::vector<std::uint16_t>, Cycle> cases[] = {
      {{0x2018}, 12},                  // move.l (a0)+,d0
      {{0x23fc, 0, 1, 0, 0x100}, 28},  // move.l #1,$100
      {{0xd1b0, 0}, 26},               // add.l d0,0(a0,d0.w)
      {{0x48e7, 0xff00}, 72},          // movem.l d0-d7,-(sp)
      {{0x4cdf, 0x00ff}, 76},          // movem.l (sp)+,d0-d7
      {{0x51c8, 0xfffe}, 14},          // dbra d0, running out
      {{0x6702}, 8},                   // beq.s, not taken
      {{0x6602}, 10},                  // bne.s, taken
      {{0xc0fc, 0xffff}, 74},          // mulu #$ffff,d0
      {{0xe188}, 24},                  // lsl.l #8,d0
      {{0x4eb9, 0, 0x100}, 20},        // jsr $100
      {{0x4e40}, 34},                  // trap #0
      {{0x4a78, 1}, 4 + 50 + 8},       // tst.w 1: a fetch, the exception, and the failed read
  };
  for (const auto& [code, clocks] : cases) {
    load(0, code);
    core.execute();
    EXPECT_EQ(bus.now, clocks) << std::hex << code[0];
  }
}

TEST_F(M68000, AnInterruptStacksTheNextInstructionAndRaisesTheMask) {
  load(0x0204, {nop, nop});
  bus.level = 3;
  core.execute();
  ASSERT_TRUE(cpu.interrupt_due());
  core.take_interrupt();
  EXPECT_EQ(bus.now, 4 + 44);
  EXPECT_EQ(cpu.pc, handler_of(vectors::Autovector + 3));
  EXPECT_EQ(cpu.status(), 0x2304);
  EXPECT_THAT(stacked(), ElementsAre(0x0204, 0, start + 2));
  EXPECT_FALSE(cpu.interrupt_due());
}

TEST_F(M68000, AnInterruptThatComesAfterThePrefetchWaitsForAnotherInstruction) {
  load(0, {0xe188, nop});  // lsl.l #8,d0 fetches first and then shifts
  bus.level = 1;
  bus.level_from = 10;
  core.execute();
  EXPECT_FALSE(cpu.interrupt_due());
  core.execute();
  EXPECT_TRUE(cpu.interrupt_due());
}

// As vAmiga has it.
TEST_F(M68000, AMoveToPostIncrementSamplesThePinsInItsWrite) {
  for (const auto& [opcode, is_due] : {std::pair{0x3080, true}, {0x30c0, false}}) {  // (a0), (a0)+
    load(0, {static_cast<std::uint16_t>(opcode)});
    bus.level = 1;
    bus.level_from = 4;
    core.execute();
    EXPECT_EQ(cpu.interrupt_due(), is_due);
  }
}

TEST_F(M68000, AnInterruptEndsStopAndReturnsBehindIt) {
  load(0x2700, {0x4e72, 0x2000});
  core.execute();
  EXPECT_EQ(cpu.activity, Activity::Stopped);
  cpu.level = 1;
  core.take_interrupt();
  EXPECT_EQ(cpu.activity, Activity::Running);
  EXPECT_THAT(stacked(), ElementsAre(0x2000, 0, start + 4));
}

TEST_F(M68000, TraceFollowsAnInstructionAndItsTrapButNoIllegalOne) {
  load(0x8000, {nop});
  core.execute();
  EXPECT_EQ(bus.now, 4 + 34);
  EXPECT_EQ(cpu.pc, handler_of(vectors::Trace));
  EXPECT_THAT(stacked(), ElementsAre(0x8000, 0, start + 2));

  load(0x8000, {0x4e40});
  core.execute();
  EXPECT_THAT(stacked(), ElementsAre(0x2000, 0, handler_of(vectors::Trap), 0x8000, 0, start + 2));

  load(0x8000, {0x4afc});
  core.execute();
  EXPECT_EQ(cpu.pc, handler_of(vectors::IllegalInstruction));
  EXPECT_THAT(stacked(), ElementsAre(0x8000, 0, start));
}

TEST_F(M68000, DivisionByZeroTraps) {
  load(0, {0x80c1});  // divu d1,d0
  cpu.d(0) = 0x12345678;
  core.execute();
  EXPECT_EQ(bus.now, 38);
  EXPECT_EQ(cpu.pc, handler_of(vectors::DivideByZero));
  EXPECT_THAT(stacked(), ElementsAre(0, 0, start + 2));
}

TEST_F(M68000, AnOddSystemStackHaltsItAtTheFirstException) {
  load(0, {0x4e40});
  cpu.registers[m68000_register::InactiveSp] = system_stack + 1;
  core.execute();
  EXPECT_EQ(cpu.activity, Activity::Halted);
}

TEST_F(M68000, APrefetchedWordIsNotChangedByAWrite) {
  load(0, {0x3080, 0x7201});  // move.w d0,(a0); moveq #1,d1
  cpu.a(0) = start + 2;
  cpu.d(0) = 0x7202;
  core.execute();
  core.execute();
  EXPECT_EQ(cpu.d(1), 1);
}

TEST_F(M68000, DecimalSumsAndDifferencesWrapAtOneHundred) {
  const auto bcd = [](unsigned n) { return n / 10 * 16 + n % 10; };
  const auto run = [&](std::uint16_t opcode, unsigned left, unsigned right) {
    cpu = {.registers = {bcd(left), bcd(right)}, .opcode = opcode};
    core.execute();
    return std::pair(cpu.d(0), (cpu.status() & isa::Carry) != 0);
  };
  for (unsigned a = 0; a < 100; ++a) {
    for (unsigned b = 0; b < 100; ++b) {
      ASSERT_EQ(run(0xc101, a, b), std::pair(bcd((a + b) % 100), a + b >= 100));
      ASSERT_EQ(run(0x8101, a, b), std::pair(bcd((100 + a - b) % 100), a < b));
    }
  }
}

// The differ trusts the description, so it is held against what the core does.
TEST_F(M68000, EveryOpcodeChangesOnlyWhatItsDescriptionSays) {
  std::mt19937 random(1);
  for (unsigned word = 0; word <= 0xffff; ++word) {
    const std::uint16_t extension = random() & 0xf8feU;
    const std::uint8_t high = extension >> 8U;
    const std::uint8_t low = extension;
    const Bytes bytes{static_cast<std::uint8_t>(word >> 8U), static_cast<std::uint8_t>(word), high,
                      low};
    const isa::Instruction instruction = isa::decode(Cpu::M68000, start, bytes);
    if (instruction.flow == isa::Flow::Trap) continue;
    bus = {.words = {{start + 2, extension}}};
    cpu = {.pc = start, .opcode = static_cast<std::uint16_t>(word), .prefetched = extension};
    for (std::uint32_t& value : cpu.registers) value = random() & ~1U;
    cpu.registers[m68000_register::Status] = m68000::Supervisor | (random() & 31U);
    const m68000::State before = cpu;
    core.execute();
    if (cpu.pc == 0 || (cpu.status() & m68000::Supervisor) == 0)
      continue;  // an exception, or a new stack

    if (instruction.flow == isa::Flow::Next) {
      ASSERT_EQ(cpu.pc, start + instruction.length) << std::hex << word;
    }
    ASSERT_EQ((cpu.status() ^ before.status()) & 31U & ~instruction.flags_written, 0)
        << std::hex << word;
    for (unsigned index = 0; index <= m68000_register::Sp; ++index) {
      if (((instruction.registers_written >> index) & 1U) != 0) continue;
      ASSERT_EQ(cpu.registers[index], before.registers[index]) << std::hex << word;
    }
  }
}

}  // namespace
}  // namespace latchtrace::test
