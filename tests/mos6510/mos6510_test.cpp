#include <gmock/gmock.h>

#include <random>

#include "isa/instruction.hpp"
#include "models/mos6510/core.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::mos6510 {
namespace {

using testing::ElementsAre;

constexpr std::uint16_t origin = 0x1000;
constexpr std::uint16_t irq_handler = 0x2000;
constexpr std::uint16_t nmi_handler = 0x3000;
constexpr std::uint8_t nop = 0xea;

// 64 KB of NOPs, with RDY low during one span of cycles.
class Rig {
 public:
  explicit Rig(const Bytes& code, const Alu& registers = {}) {
    std::ranges::copy(code, memory.begin() + origin);
    std::ranges::copy(Bytes{0, nmi_handler >> 8U, 0, 0, 0, irq_handler >> 8U},
                      memory.begin() + nmi_vector);
    cpu.set_registers(origin, registers);
    log_.open({}, cpu.register_row());
  }

  template <AccessKind Kind>
  std::uint8_t read(std::uint16_t address) {
    if (now_ >= stall_from && now_ < stall_until) now_ = stall_until;
    note(Kind, address);
    return memory[address];
  }
  template <AccessKind Kind>
  void write(std::uint16_t address, std::uint8_t value) {
    note(Kind, address);
    memory[address] = value;
  }
  [[nodiscard]] Cycle now() const { return now_; }
  EventLog& log() { return log_; }
  void update_interrupts() {}
  static std::uint32_t interrupt_sources(std::uint16_t /*vector*/) { return 1; }

  void step() { cpu.interrupt_due() ? cpu.enter_interrupt() : cpu.execute(); }
  // The address that the first interrupt puts off.
  std::uint16_t run_to_interrupt() {
    while (!cpu.interrupt_due() && now_ < 100) cpu.execute();
    return cpu.pc();
  }

  Bytes memory = Bytes(0x10000, nop);
  Core<Rig> cpu{*this};
  Cycle stall_from = 0;
  Cycle stall_until = 0;
  std::vector<std::string> cycles;

 private:
  void note(AccessKind kind, std::uint16_t address) {
    cycles.push_back(fmt::format("{}{:04x}", "FRrWw"[static_cast<int>(kind)], address));
    ++now_;
  }

  Cycle now_ = 0;
  EventLog log_;
};

std::uint16_t interrupted_at(const Bytes& code, Cycle low_from, std::uint8_t status = 0) {
  Rig rig(code, {.status = status});
  rig.cpu.interrupt_inputs().drive_irq(0, low_from, never);
  return rig.run_to_interrupt() - origin;
}

TEST(Mos6510, EveryOpcodeTakesItsPublishedNumberOfCycles) {
  // With no page crossed, all flags clear, and 0 for a JAM.
  constexpr std::string_view published =
      "7608335532224466"
      "3508446624274477"
      "6608335542224466"
      "2508446624274477"
      "6608335532223466"
      "3508446624274477"
      "6608335542225466"
      "2508446624274477"
      "2626333322224444"
      "3606444425255555"
      "2626333322224444"
      "2505444424244444"
      "2628335522224466"
      "3508446624274477"
      "2628335522224466"
      "2508446624274477";
  for (unsigned code = 0; code < 256; ++code) {
    Rig rig({static_cast<std::uint8_t>(code), 0x10, 0x40});
    rig.step();
    EXPECT_EQ(rig.cpu.jammed() ? 0 : rig.now(), published[code] - '0') << "opcode " << code;
  }
}

TEST(Mos6510, IndexingAcrossAPageFirstReadsTheWrongPage) {
  Rig rig({0xfe, 0xff, 0x40}, {.x = 2});  // inc $40ff,x
  rig.step();
  EXPECT_THAT(rig.cycles,
              ElementsAre("F1000", "F1001", "F1002", "r4001", "R4101", "w4101", "W4101"));
}

TEST(Mos6510, CallFetchesItsLastByteAfterThePushes) {
  Rig rig({0x20, 0x34, 0x12});
  rig.step();
  EXPECT_THAT(rig.cycles, ElementsAre("F1000", "F1001", "r01ff", "W01ff", "W01fe", "F1002"));
  EXPECT_EQ(rig.memory[0x1fe], 0x02);
}

TEST(Mos6510, IndirectJumpStaysInItsPointersPage) {
  Rig rig({0x6c, 0xff, 0x40});
  rig.step();
  EXPECT_THAT(rig.cycles, ElementsAre("F1000", "F1001", "F1002", "R40ff", "R4000"));
}

TEST(Mos6510, DecimalArithmeticWrapsAtOneHundred) {
  const auto bcd = [](int n) { return static_cast<std::uint8_t>(n / 10 * 16 + n % 10); };
  for (int a = 0; a < 100; ++a) {
    for (int b = 0; b < 100; ++b) {
      Alu sum{.a = bcd(a), .status = DecimalBit};
      sum.consume<Operation::Adc>(bcd(b));
      ASSERT_EQ(sum.a, bcd((a + b) % 100));
      ASSERT_EQ(sum.has(CarryBit), a + b >= 100);
      Alu difference{.a = bcd(a), .status = DecimalBit | CarryBit};
      difference.consume<Operation::Sbc>(bcd(b));
      ASSERT_EQ(difference.a, bcd((100 + a - b) % 100));
      ASSERT_EQ(difference.has(CarryBit), a >= b);
    }
  }
}

TEST(Mos6510, OverflowMeansThatTheSignedResultDoesNotFit) {
  for (int a = -128; a < 128; ++a) {
    for (int b = -128; b < 128; ++b) {
      Alu alu{.a = static_cast<std::uint8_t>(a), .status = CarryBit};
      alu.consume<Operation::Sbc>(b);
      ASSERT_EQ(alu.has(OverflowBit), a - b < -128 || a - b > 127);
    }
  }
}

TEST(Mos6510, AnInterruptMustComeBeforeAnInstructionsLastCycle) {
  EXPECT_EQ(interrupted_at({}, 0), 1);
  EXPECT_EQ(interrupted_at({}, 1), 2);
}

TEST(Mos6510, ATakenBranchPutsAnInterruptOffByOneCycle) {
  EXPECT_EQ(interrupted_at({0xa5, 0x00}, 1), 2);  // lda $00 has three cycles too
  EXPECT_EQ(interrupted_at({0xd0, 0x00}, 1), 3);
}

TEST(Mos6510, CliAndSeiActOneInstructionLate) {
  EXPECT_EQ(interrupted_at({0x58}, 0, InterruptBit), 2);
  EXPECT_EQ(interrupted_at({0x78}, 0), 1);
}

TEST(Mos6510, AnInterruptThatIsAcknowledgedTooLateIsStillTaken) {
  Rig rig({0x8d, 0x19, 0xd0});
  rig.cpu.interrupt_inputs().drive_irq(0, 1, 3);
  EXPECT_EQ(rig.run_to_interrupt(), origin + 3);
}

TEST(Mos6510, NmiTakesOverABreakAndComesOncePerEdge) {
  Rig rig({0x00});
  rig.cpu.interrupt_inputs().drive_nmi(0, 2, never);
  rig.step();
  EXPECT_EQ(rig.cpu.pc(), nmi_handler);
  EXPECT_NE(rig.memory[0x1fd] & BreakBit, 0);
  rig.cpu.interrupt_inputs().drive_nmi(1, 8, never);
  rig.run_to_interrupt();
  EXPECT_FALSE(rig.cpu.interrupt_due());
}

TEST(Mos6510, ShxLosesItsMaskWhenRdyHoldsItUp) {
  for (const Cycle stall_until : {0, 40}) {
    Rig rig({0x9e, 0x00, 0x40}, {.x = 0xff});
    rig.stall_from = 3;
    rig.stall_until = stall_until;
    rig.step();
    EXPECT_EQ(rig.memory[0x4000], stall_until == 0 ? 0x41 : 0xff);
  }
}

TEST(Mos6510Decoder, ListsEveryRegisterAndFlagThatTheCoreChanges) {
  std::mt19937 random(6510);
  const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
  Rig rig({});
  std::ranges::generate(rig.memory, byte);
  for (unsigned round = 0; round < 256 * 40; ++round) {
    const Bytes code{static_cast<std::uint8_t>(round), byte(), byte()};
    std::ranges::copy(code, rig.memory.begin() + origin);
    rig.cpu.set_registers(origin, {byte(), byte(), byte(), byte(), byte()});
    const auto before = rig.cpu.register_row();
    rig.step();
    const auto after = rig.cpu.register_row();
    const isa::Instruction decoded = isa::decode(Cpu::Mos6510, origin, code);
    for (unsigned i = 0; i < mos6510_register::Status; ++i) {
      ASSERT_TRUE(before[i] == after[i] || ((decoded.registers_written >> i) & 1U) != 0)
          << decoded.mnemonic;
    }
    const unsigned flags = isa::flags_of(Cpu::Mos6510, before.back());
    ASSERT_EQ((flags ^ isa::flags_of(Cpu::Mos6510, after.back())) & ~decoded.flags_written, 0U)
        << decoded.mnemonic;
    const bool jumps = ((decoded.condition >> flags) & 1U) != 0 || decoded.flow == isa::Flow::Call;
    if (jumps || decoded.flow == isa::Flow::Next || decoded.flow == isa::Flow::Branch) {
      ASSERT_EQ(rig.cpu.pc(), jumps ? decoded.destination.value : origin + decoded.length)
          << decoded.mnemonic;
    }
  }
}

TEST(Mos6510Decoder, AcmeAssemblesTheDisassemblyBackIntoTheSameInstructions) {
  std::string source = "*=$1000\n";
  std::vector<std::string> texts;
  Address pc = origin;
  for (unsigned code = 0; code < 256; ++code) {
    const Bytes bytes{static_cast<std::uint8_t>(code), 0x12, 0x34};
    texts.push_back(isa::disassemble(Cpu::Mos6510, pc, bytes));
    source += " " + (texts.back().starts_with("alr") ? "asr #$12" : texts.back()) + "\n";
    pc += isa::decode(Cpu::Mos6510, pc, bytes).length;
  }
  const ScratchFolder folder;
  const Bytes program = read_file(test::assemble_c64(folder.path(), "all", source), 0x10000);
  pc = origin;
  unsigned same_codes = 0;
  for (unsigned code = 0; code < 256; ++code) {
    const ByteView bytes = ByteView(program).subspan(2 + pc - origin);
    ASSERT_EQ(isa::disassemble(Cpu::Mos6510, pc, bytes), texts[code]);
    same_codes += bytes[0] == code ? 1 : 0;
    pc += isa::decode(Cpu::Mos6510, pc, bytes).length;
  }
  // 11 JAMs, 22 NOPs, an ANC and an SBC repeat another opcode.
  EXPECT_EQ(same_codes, 256 - 35);
}

TEST(Mos6510Decoder, NamesAddressesButNotImmediates) {
  const auto namer = [](Address address) { return address == 0xfb ? "pointer" : ""; };
  EXPECT_EQ(isa::disassemble(Cpu::Mos6510, 0, Bytes{0xb1, 0xfb}, namer), "lda (pointer),y");
  EXPECT_EQ(isa::disassemble(Cpu::Mos6510, 0, Bytes{0xa9, 0xfb}, namer), "lda #$fb");
}

}  // namespace
}  // namespace latchtrace::mos6510
