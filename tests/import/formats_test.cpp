// What each format becomes. Expected values are read off the logs by eye.

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "importer/assembler.hpp"
#include "importer/import.hpp"
#include "importer/scanner.hpp"
#include "isa/instruction.hpp"
#include "schemas/trace.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct ImportedStep {
  StepKind kind;
  Address pc;
  std::uint32_t code;
  Cycle cycle;
  Beam beam;
  std::vector<std::uint32_t> registers;
  std::vector<std::string> accesses;  // "read d01e=3"; fetches are left out

  bool operator==(const ImportedStep&) const = default;
};

struct Imported {
  Header header;
  std::vector<ImportedStep> steps;

  [[nodiscard]] std::vector<ImportedStep> of_kind(StepKind kind) const {
    std::vector<ImportedStep> found = steps;
    std::erase_if(found, [&](const ImportedStep& step) { return step.kind != kind; });
    return found;
  }
  [[nodiscard]] const ImportedStep& at(Address pc) const {
    return steps.at(std::ranges::find(steps, pc, &ImportedStep::pc) - steps.begin());
  }
};

Imported import_text(std::string_view text, const ImportOptions& options = {}) {
  const ScratchFolder folder;
  OutputFile file(folder.path() / "log.ltr");
  import_log(text, "run.log", file, options);
  file.commit();
  const Trace trace(folder.path() / "log.ltr");
  Imported imported{trace.header()};
  FrameReader reader(trace);
  for (Frame frame; reader.next(frame);) {
    for (std::size_t i = 0; i < frame.steps.size(); ++i) {
      const Step& step = frame.steps[i];
      imported.steps.push_back({step.kind,
                                step.pc,
                                step.code,
                                frame.cycle_of(step.offset),
                                trace.machine().beam(frame.timing, step.offset),
                                {frame.before(i).begin(), frame.before(i).end()}});
      for (const Access access : frame.accesses_of(step)) {
        if (access.kind() == AccessKind::Fetch) continue;
        imported.steps.back().accesses.push_back(fmt::format("{} {:x}={:x}",
                                                             access.is_write() ? "write" : "read",
                                                             access.address(), access.value()));
      }
    }
  }
  return imported;
}

std::string log_text(const std::string& name) {
  return test::read_text(test::source_path("tests/import/logs/" + name));
}

std::string with_each(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

auto refused_with(const std::string& message) { return ThrowsMessage<Error>(HasSubstr(message)); }

constexpr Address c64_handler = 0x881;
constexpr Address a500_handler = 0x2007c;

void expect_one_interrupt_into(Address handler, const Imported& log) {
  ASSERT_EQ(log.of_kind(StepKind::Interrupt).size(), 1);
  EXPECT_EQ(std::ranges::find(log.steps, StepKind::Interrupt, &ImportedStep::kind)[1].pc, handler);
}

TEST(ViceLog, ATraceGivesRegistersTimesAndTheBeam) {
  const Imported log = import_text(log_text("vice-x64sc.log"));
  EXPECT_EQ(log.header.machine->name, "c64");
  EXPECT_EQ(
      log.steps[1],
      (ImportedStep{StepKind::Instruction, 0x80e, 0xa9350000, 2, {40, 23}, {0, 0, 0, 0xf6, 0x24}}));
  expect_one_interrupt_into(c64_handler, log);
  EXPECT_TRUE(log.of_kind(StepKind::Gap).empty());
}

TEST(ViceLog, ALatchValueInARegisterIsARead) {
  const Imported log = import_text(log_text("vice-x64sc.log"));
  EXPECT_THAT(log.at(0x875).accesses, ElementsAre("read d01e=3"));
  EXPECT_THAT(log.at(0x878).accesses, ElementsAre("write 400=3"));
  EXPECT_THAT(log.at(0x87b).accesses, ElementsAre("read d01e=0"))
      << "the hit gives the pointer away";
}

TEST(ViceLog, LoadHitsAloneAreLatchReadsWithGapsBetween) {
  const Imported log = import_text(log_text("vice-loads.log"));
  ASSERT_EQ(log.steps.size(), 3);
  EXPECT_THAT(log.steps[0].accesses, ElementsAre("read d01e=3"));
  EXPECT_EQ(log.steps[1].kind, StepKind::Gap);
  EXPECT_THAT(log.steps[2].accesses, ElementsAre("read d01e=0"));
}

TEST(ViceLog, TheHistoryAgreesWithTheTraceOfTheSameRun) {
  const Imported history = import_text(log_text("vice-chis.log"));
  const Imported trace = import_text(log_text("vice-x64sc.log"));
  ASSERT_EQ(history.of_kind(StepKind::Instruction).size(), 300);
  for (std::size_t i = 1; i <= history.steps.size(); ++i) {
    ASSERT_EQ(history.steps.end()[-i].registers, trace.steps.end()[-i].registers);
  }
  EXPECT_EQ(history.steps.back().beam, (Beam{58, 53})) << "from the clock alone";
}

TEST(ViceLog, OverlappingHistoriesAreJoined) {
  const std::string text = log_text("vice-chis.log");
  EXPECT_EQ(import_text(text + "(C:$0872) chis\n" + text).steps, import_text(text).steps);
}

TEST(ViceLog, TheOlderHistoryHasSpacesForClearFlagsAndNoClock) {
  const Imported log = import_text(
      "(C:$0814) 0810  AD 1E D0    LDA $D01E          - A:00 X:01 Y:02 SP:f6   -   ZC\n"
      "0813  EA          NOP                - A:83 X:01 Y:02 SP:f6 N -\n");
  EXPECT_FALSE(log.header.coverage.cycles);
  EXPECT_THAT(log.steps[0].registers, ElementsAre(0, 1, 2, 0xf6, 0x23));
  EXPECT_THAT(log.steps[0].accesses, ElementsAre("read d01e=83"));
  EXPECT_THAT(log.steps[1].registers, ElementsAre(0x83, 1, 2, 0xf6, 0xa0));
}

TEST(ViceLog, TheBeamAgainstTheClockTellsAnNtscMachine) {
  // 2,000,000 = 116 frames of 263 lines of 65 cycles, 261 lines and 15 cycles.
  const Imported log = import_text(
      "#1 (Trace  exec 080d)  261/$105,  15/$0f\n"
      ".C:080d  78          SEI            - A:00 X:00 Y:00 SP:f6 ..-.....    2000000\n");
  EXPECT_EQ(log.header.machine->name, "c64-ntsc");
}

TEST(ViceLog, CodeOutsideTheTracedRangeIsAGap) {
  const Imported log = import_text(
      "#1 (Trace  exec 080d)    0/$000,   0/$00\n"
      ".C:080d  20 D2 FF    JSR $FFD2      - A:00 X:00 Y:00 SP:f6 ..-.....          0\n"
      "#1 (Trace  exec 0810)    3/$003,  11/$0b\n"
      ".C:0810  60          RTS            - A:00 X:00 Y:00 SP:f6 ..-.....        200\n");
  EXPECT_EQ(log.steps[1].kind, StepKind::Gap);
}

TEST(MameLog, TheInstructionThatAnInterruptPutOffDidNotRun) {
  const std::string text = log_text("mame-c64.log");
  const Imported log = import_text(text);
  expect_one_interrupt_into(c64_handler, log);
  const auto is_listed = [](std::string_view line) { return line.starts_with("A="); };
  const Bytes bytes(text.begin(), text.end());
  EXPECT_EQ(log.of_kind(StepKind::Instruction).size() + 1,
            std::ranges::count_if(text_lines(bytes, ""), is_listed));
  EXPECT_EQ(log.at(0x810).code, 0x85010000) << "sta R6510";
  EXPECT_THAT(log.at(0x875).accesses, ElementsAre("read d01e=3"));
}

TEST(MameLog, DroppedLoopsAreGaps) {
  const Imported log = import_text(log_text("mame-c64-loops.log"));
  EXPECT_EQ(log.header.coverage.registers, 0);
  EXPECT_EQ(log.steps.end()[-2].kind, StepKind::Gap);
  EXPECT_EQ(log.steps.back().pc, 0x872);
}

TEST(MameLog, AnInterruptsOwnLineIsAStep) {
  const Imported log = import_text(
      "020060: rts\n\n   (interrupted at 020064, IRQ 1)\n\n02007C: movem.l D0/A0, -(A7)\n");
  expect_one_interrupt_into(a500_handler, log);
  EXPECT_EQ(log.steps[1].pc, 0x20064);
}

TEST(MameLog, RegistersComeInTheUsersOwnForm) {
  for (const char* text : {"A=00 X=0A 0875: lda $d01e\nA=83 X=0A 0878: nop\n",
                           "a: $00, x: $0a | 0875: lda $d01e\na: $83, x: $0a | 0878: nop\n",
                           "X:0A A:000875: lda $d01e\nX:0A A:830878: nop\n",
                           "A=0 X=10 0875: lda $d01e\nA=131 X=10 0878: nop\n",
                           "A=00 X=0A\n0875: lda $d01e\nA=83 X=0A\n0878: nop\n"}) {
    const Imported log = import_text(text);
    EXPECT_EQ(log.header.coverage.registers, 3) << text;
    EXPECT_EQ(log.steps[0].registers[mos6510_register::X], 10) << text;
    EXPECT_THAT(log.at(0x875).accesses, ElementsAre("read d01e=83")) << text;
  }
}

TEST(AmigaLogs, EachShowsTheInterruptAndTheSameCode) {
  for (const char* name : {"mame-a500.log", "vamiga.log", "fs-uae-h.log", "fs-uae-hh.log"}) {
    SCOPED_TRACE(name);
    const Imported log = import_text(log_text(name));
    EXPECT_EQ(log.header.machine->name, "a500");
    expect_one_interrupt_into(a500_handler, log);
    EXPECT_EQ(log.at(0x2006c).code, 0x302d0002);
    EXPECT_EQ(log.steps.back().pc, 0x2006a);
  }
}

TEST(VamigaLog, TheListingsOfSingleStepsAreJoined) {
  const std::string text = log_text("vamiga.log");
  const Bytes bytes(text.begin(), text.end());
  const std::vector<std::string_view> lines = text_lines(bytes, "");
  std::string session;
  for (std::size_t end = 1; end <= lines.size(); ++end) {
    session += "vAmiga% step\n";
    for (std::size_t i = std::max<std::size_t>(end, 8) - 8; i < end; ++i)
      session.append(lines[i]) += '\n';
  }
  EXPECT_EQ(import_text(session).steps, import_text(text).steps);
}

TEST(UaeLog, TheFullHistoryGivesLatchReadsButNoConditionCodes) {
  const Imported log = import_text(log_text("fs-uae-hh.log"));
  EXPECT_THAT(log.at(0x2006c).accesses, ElementsAre("read dff002=2240"));
  EXPECT_EQ(log.header.coverage.status_bits, 0x2700);
  EXPECT_EQ(log.of_kind(StepKind::Instruction).size(), 50) << "the breakpoint's state is no entry";
}

// Laid out by the format strings of WinUAE's debug.cpp, disasm.cpp and debugmem.cpp.
TEST(UaeLog, WinUaeHasTheBeamSymbolsAndSourceLinesAndListsARepeatOnce) {
  const Imported log = import_text(
      ">H 3\n"
      " 0 220/312 0002004c [00004C] 7209                     moveq #$09,d1\n"
      "\n    3 spin:   dbra    d1,spin\n\n"
      " 0 224/312 spin:\n"
      "0002004e [00004E] 51c9 fffe                dbf .w d1,#$fffe == $0002004e (F)\n"
      " 0 049/000 00020052 [000052] 6118                     bsr.b #$18 == $0002006c\n");
  ASSERT_EQ(log.steps.size(), 4);
  EXPECT_EQ(log.steps[1].beam, (Beam{312, 224}));
  EXPECT_EQ(log.steps[2].kind, StepKind::Gap);
  EXPECT_EQ(log.steps[3].cycle, 2 * (7 + 49));
}

TEST(TableLog, ColumnsAreFoundByNameInAnySyntax) {
  const Imported plain =
      import_text("cycle,pc,code,a,x\n100,$0875,ad1ed0,$00,$0a\n104,$0878,ea,$83,$0a\n");
  EXPECT_EQ(plain.steps[1].cycle, 4);
  EXPECT_THAT(plain.steps[0].accesses, ElementsAre("read d01e=83"));
  for (const char* text :
       {"My emulator, run 7\n\n X ; A ; Note ; Bytes ; PC ; Clock\n0A;00;\"a;\"\"b\";AD 1E "
        "D0;0875;100\n0A;83;;EA;0878;104\n",
        "pc\ta\tx\tcycle\topcode\n2165\t0\t10\t100\tad1ed0\n2168\t131\t10\t104\tea",
        "cycle,PC,A,X,disassembly\n100,0x875,0,10,lda $d01e\n104,0x878,131,10,nop\n",
        R"({"pc": 2165, "cycle": 100, "code": "ad1ed0", "a": 0, "x": 10, "fps": 50.1})"
        "\n"
        R"({"cycle": 104.0, "registers": {"A": "$83", "X": 10}, "pc": "0x878", "code": "ea"})"
        "\n"}) {
    EXPECT_EQ(import_text(text).steps, plain.steps) << text;
  }
}

TEST(TableLog, AWholeNumberWithAPointIsDecimal) {
  EXPECT_EQ(import_text("pc,a\nc000,10.0\n").steps.at(0).registers[0], 10);
}

TEST(TableLog, ReportedAccessesAndInterruptsAreTaken) {
  const Imported log = import_text(
      "type,pc,d0,address,value,size\n"
      "instruction,$20000,0,,,\nread,,,$dff00e,$8201,2\nwrite,,,$400,$12345678,4\n"
      "interrupt,$20004,0,,,\n,$2007c,0,,,\n");
  EXPECT_THAT(log.steps[0].accesses,
              ElementsAre("read dff00e=8201", "write 400=1234", "write 402=5678"));
  expect_one_interrupt_into(a500_handler, log);
}

// x64sc's run, with an interrupt, printed in other ways. Each argument is named as a register, and
// with a capital it is that of the next step.
std::string printed_as(const Imported& run, const std::string& layout) {
  std::string text;
  for (std::size_t i = 0; i + 1 < run.steps.size(); ++i) {
    const ImportedStep& step = run.steps[i];
    if (step.kind != StepKind::Instruction) continue;
    const ImportedStep& next = run.steps[i + 1];
    const InstructionBytes bytes = instruction_bytes({.code = step.code}, {});
    std::string code;
    for (unsigned at = 0; at < isa::decode(Cpu::Mos6510, 0, bytes).length; ++at) {
      code += fmt::format("{:02X} ", bytes[at]);
    }
    std::string flags = "nv-bdizc";
    for (const unsigned bit : {0, 1, 2, 3, 6, 7}) {
      flags[7 - bit] ^= (step.registers[4] >> bit & 1U) != 0 ? 'a' ^ 'A' : 0;
    }
    using fmt::arg;
    const auto& now = step.registers;
    const auto& then = next.registers;
    text += fmt::format(
        fmt::runtime(layout + "\n"), arg("pc", step.pc), arg("PC", next.pc), arg("code", code),
        arg("text", isa::disassemble(Cpu::Mos6510, step.pc, bytes)), arg("flags", flags),
        arg("t", step.cycle + 1000), arg("T", next.cycle + 1000), arg("t8", 8 * step.cycle),
        arg("length", next.cycle - step.cycle), arg("line", step.beam.line),
        arg("column", step.beam.column), arg("a", now[0]), arg("x", now[1]), arg("y", now[2]),
        arg("sp", now[3]), arg("p", now[4]), arg("A", then[0]), arg("X", then[1]),
        arg("Y", then[2]), arg("SP", then[3]), arg("P", then[4]));
  }
  return text;
}

constexpr const char* with_lengths =
    "{pc:04X} : {code:9}: {length} : A={A:02X} X={X:02X} Y={Y:02X} SP={SP:02X} P={P:02X}";

TEST(TextLog, EachLayoutOfOneRunGivesThatRun) {
  const Imported run = import_text(log_text("vice-x64sc.log"));
  const std::vector<ImportedStep> expected = run.of_kind(StepKind::Instruction);
  const std::pair<const char*, const char*> layouts[] = {
      {"{pc:04X}  {code:9} {text:14} = 00  A:{a:02X} X:{x:02X} Y:{y:02X} P:{p:02X} SP:{sp:02X} "
       "CYC:{t}",
       ""},
      {"{t:8} a {a:02x} x {x:02x} y {y:02x} s 1{sp:02x} [{flags}] | {pc:04x} | {text:14} | {code}",
       ""},
      {"PC={pc:04X} A={a:02X} X={x:02X} Y={y:02X} SP={sp:02X} P={p:08b}\n{pc:04X} {code} {line} "
       "{column}",
       ""},
      {"time = {t8}, pc = {pc}, a = {a}, x = {x}, y = {y}, sp = {sp}, p = {p}; {text}", ""},
      {"pc: {pc:#x}, op: {code}, a: {A:#x}, x: {X:#x}, y: {Y:#x}, sp: {SP:#x}, p: {P:#x}, total: "
       "{T}",
       ""},
      {"{code:9} -> PC={PC:04X} A={A:02X} X={X:02X} Y={Y:02X} S={SP:02X} P={P:02X} clk={T}", ""},
      {"IP={pc:04X} {code} R0={a:02X} R1={x:02X} R2={y:02X} SP={sp:02X} P={p:02X} {t}",
       "a=R0,x=R1,y=R2"},
      {with_lengths, "clock=length"}};
  for (const auto& [layout, option] : layouts) {
    SCOPED_TRACE(layout);
    const Imported log = import_text(printed_as(run, layout), {.layout = option});
    expect_one_interrupt_into(c64_handler, log);
    const std::vector<ImportedStep> steps = log.of_kind(StepKind::Instruction);
    ASSERT_EQ(steps.size(), expected.size() - 1);
    for (std::size_t i = 1; i < steps.size(); ++i) {
      ASSERT_EQ(
          std::tie(steps[i].pc, steps[i].code, steps[i].cycle, steps[i].registers),
          std::tie(expected[i].pc, expected[i].code, expected[i].cycle, expected[i].registers));
    }
    EXPECT_THAT(log.at(0x875).accesses, ElementsAre("read d01e=3"));
  }
}

TEST(TextLog, WhatALogLeavesOpenIsRefusedWithTheOptionThatSettlesIt) {
  const std::string counting =
      "1000 E8 INX X=01 A=00\n1001 E8 INX X=02 A=00\n1002 E8 INX X=03 A=00\n";
  EXPECT_THAT([&] { import_text(counting); }, refused_with("--layout state=before or state=after"));
  const auto x_at_1002 = [&](const char* option) {
    return import_text(counting, {.layout = option}).at(0x1002).registers[mos6510_register::X];
  };
  EXPECT_EQ(x_at_1002("state=before"), 3);
  EXPECT_EQ(x_at_1002("state=after"), 2);

  const std::string lengths = printed_as(import_text(log_text("vice-x64sc.log")), with_lengths);
  EXPECT_THAT([&] { import_text(lengths); }, refused_with("give --layout clock=length"));
  const std::string capture =
      "address,pins,rw\n$1000,$ea,1\n$1001,$ea,1\n$1001,$ea,1\n$1002,$ea,1\n";
  EXPECT_THAT([&] { import_text(capture); }, refused_with("give --layout data=NAME"));
  EXPECT_EQ(import_text(capture, {.layout = "data=pins"}).steps.size(), 2);
  EXPECT_THAT([&] { import_text(capture, {.layout = "state=later"}); },
              refused_with("before, after"));
}

TEST(TextLog, AFewLinesWithTheNextAddressAndAnInterruptNeedTheOption) {
  const std::string log =
      "A9 01 -> PC=1002 A=01 X=00 S=F6\nE8 -> PC=1003 A=01 X=01 S=F6\n"
      "8D 00 04 -> PC=1006 A=01 X=01 S=F6\n48 -> PC=2001 A=01 X=01 S=F2\n"
      "A9 05 -> PC=2003 A=05 X=01 S=F2\n8D 19 D0 -> PC=2006 A=05 X=01 S=F2\n";
  EXPECT_THAT([&] { import_text(log); }, refused_with("addresses=own or addresses=next"));
  std::vector<Address> addresses;
  for (const ImportedStep& step : import_text(log, {.layout = "addresses=next"}).steps) {
    addresses.push_back(step.pc);
  }
  EXPECT_THAT(addresses, ElementsAre(0x1000, 0x1002, 0x1003, 0x1006, 0x2000, 0x2001, 0x2003));
}

TEST(TextLog, ALaterInterruptShowsThatAReturnLedIntoItsHandler) {
  const std::string handler =
      "030000 5280 addq.l #1,d0 cycles=8\n030002 4E71 nop cycles=4\n030004 4E73 rte cycles=20\n";
  const std::string loop =
      "020000 4E71 nop cycles=4\n020002 3239 00DF F00E move.w $dff00e,d1 cycles=16\n"
      "020008 60F6 bra.s $20000 cycles=10\n";
  const std::string log = handler + handler + loop + loop + loop + handler + loop;
  EXPECT_THAT([&] { import_text(log); }, refused_with(":4: its lengths leave out the interrupt"));
  const Imported read = import_text(log, {.layout = "clock=length"});
  EXPECT_EQ(read.of_kind(StepKind::Interrupt).size(), 2);
  EXPECT_EQ(read.at(0x20000).cycle, 32 + 44 + 32);
}

TEST(TextLog, AnInterruptPinOnEveryLineIsNoInterrupt) {
  const Imported log =
      import_text("PC=1000 A=00 X=00 IRQ=0\nPC=1001 A=00 X=01 IRQ=0\nPC=1004 A=0F X=01 IRQ=1\n");
  EXPECT_EQ(log.of_kind(StepKind::Instruction).size(), 3);
}

TEST(BadLog, ASpreadsheetsErrorInACaptureIsNoComment) {
  const std::string capture =
      "cycle,address,data,rw\n# a remark, 1\n#N/A,$1000,$ea,1\n1,$1001,$ea,1\n2,$1001,$ea,1\n";
  EXPECT_THAT([&] { import_text(capture); }, refused_with(":3: cycle is '#N/A'"));
}

TEST(TextLog, ALineThatLacksARegisterIsNotPassedOver) {
  std::string text = printed_as(import_text(log_text("vice-x64sc.log")),
                                "{pc:04X} {text} A={a:02X} X={x:02X} Y={y:02X}");
  text.erase(text.find(" X=", text.find("0875")), std::size(" X=00") - 1);
  EXPECT_THAT([&] { import_text(text); }, refused_with("X is missing"));
}

TEST(TextLog, ALoopsLinesGiveTheirOwnValuesAndCodeInEachTurn) {
  constexpr unsigned turns = 40;
  std::string log;
  for (unsigned turn = 0; turn < turns; ++turn) {
    const auto line = [&](unsigned x, unsigned cycle, std::string_view code) {
      log += fmt::format("A=00 X={:02X} SP=1F6 CYC={} {}\n", x, 7 * turn + cycle, code);
    };
    line(turn, 0, "1000: inx");
    line(turn + 1, 2, turn < 30 ? "1001: cpx #$80" : "1001: cpx #$81");
    line(turn + 1, 4, "1003: bne $1000");
  }
  const std::vector<ImportedStep> steps = import_text(log).steps;
  ASSERT_EQ(steps.size(), 3 * turns);
  for (unsigned turn = 0; turn < turns; ++turn) {
    const ImportedStep& compare = steps[3 * turn + 1];
    EXPECT_EQ(compare.registers[1], turn + 1);
    EXPECT_EQ(compare.cycle, 7 * turn + 2);
    EXPECT_EQ(compare.code, turn < 30 ? 0xe0800000 : 0xe0810000);
  }
}

TEST(ViceLog, LabelsMayHoldColons) {
  const Imported log = import_text(
      ".C:0819  EE 1D 08    INC .one:cnt   A:00 X:03 Y:00 SP:f4 ..-..I..      3023113\n"
      ".C:081c  4C 16 08    JMP .a_long_nameA:00 X:03 Y:00 SP:f4 ..-..I..      3023119\n");
  EXPECT_EQ(log.steps.size(), 2);
}

TEST(BadLog, IsRefusedWithItsLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "run.log: it is empty"},
      {"Dear diary\n", "no line at its start is of a known log format"},
      {"\xff\xfep", "UTF-16"},
      {"pc,a\n", "there is no instruction"},
      {"pc\n$1000\n", "give --machine"},
      {"pc,a\n$1000,1\n$1001,zz\n", "run.log:3: a is 'zz'"},
      {"pc,a\n$1000,1\n$1001,\n",
       "run.log:3: registers that earlier instructions show are missing"},
      {"pc,a\n$1000,1,2\n", "run.log:2: the row has more than the 2 columns"},
      {"cycle,pc,a\n,1,1\n4,2,1\n", "run.log:3: it has a cycle, which the first instruction lacks"},
      {"cycle,pc,a\n0,1,1\n#N/A,2,1\n", "run.log:3: cycle is '#N/A'"},
      {"# latchtrace text 1\nheader machine=\"c64\"\nframe origin=0 a=$100\n",
       "run.log:3: a cannot hold $100"},
      {"# latchtrace text 1\nheader machine=\"c64\"\nframe origin=0 length=9 firstLineLong=false "
       "end=9\n"
       "displayed cycle=0 layer=7 number=0 address=0 width=0 rows=0 stride=0\n",
       "run.log:4: there is no layer 7"},
      {"pc,a\n$10000,1\n", "not an address of the 6510"},
      {"pc,a,cycle\n1,1,9\n2,1,5\n", "run.log:3: the clock goes back by 4"},
      {"pc,a,cycle\n1,1,0\n2,1,999999999999999\n3,1,999999999999999\n", "the clock has skipped"},
      {"{\"pc\": 1, \"a\": 1}\n{\"pc\": \n", "run.log:2: it is not a JSON object"}};
  for (const auto& bad : cases)
    EXPECT_THAT([&] { import_text(bad.first); }, refused_with(bad.second));
  EXPECT_THAT([] { import_text("pc,a\n" + std::string(1U << 20U, '1')); },
              refused_with("run.log:2: the line is longer"));
  EXPECT_THAT([] { import_text(log_text("vamiga.log"), {.machine = &machine_named("c64")}); },
              refused_with("it comes from the a500, not the c64"));
}

class EachLog : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Real, EachLog,
                         testing::Values("vice-x64sc.log", "vice-chis.log", "vice-loads.log",
                                         "mame-c64.log", "mame-c64-loops.log", "mame-a500.log",
                                         "fs-uae-h.log", "fs-uae-hh.log", "vamiga.log"));

TEST_P(EachLog, ReadsTheSameHoweverItWasSaved) {
  const std::string text = log_text(GetParam());
  const Imported plain = import_text(text);
  for (const std::string& saved :
       {with_each(text, "\n", "\r\n"), with_each(text, "\n", "\r"), with_each(text, "\n", "  \n"),
        "\xef\xbb\xbf" + text, "Run of Tuesday\n\n" + text + "\n\n"}) {
    EXPECT_EQ(import_text(saved).steps, plain.steps);
  }
}

TEST_P(EachLog, DamagedAtRandomIsImportedOrRefused) {
  const std::string text = log_text(GetParam()).substr(0, 4000);
  std::mt19937 random(6);
  int imported = 0;
  for (int round = 0; round < 20; ++round) {
    std::string damaged = text.substr(0, text.size() - random() % 100);
    damaged[random() % damaged.size()] = "09AF :-$\n"[random() % 9];
    try {
      imported += import_text(damaged).steps.empty() ? 0 : 1;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("run.log"));
    }
  }
  EXPECT_GT(imported, 0) << "a log that is cut in mid-line is still of use";
}

// "1004: 01 EA    ora ($ea, x)"
void expect_listing_assembles(const std::string& name, Cpu cpu) {
  const std::string text = log_text(name);
  const Bytes bytes(text.begin(), text.end());
  logs::CachingAssembler assembler(cpu);
  for (const std::string_view line : text_lines(bytes, name)) {
    logs::Scanner scanner(line);
    const Address pc = scanner.number(16).value_or(0);
    scanner.take(": ");
    logs::Code listed;
    while (const auto unit = scanner.hex_field(cpu == Cpu::M68000 ? 4 : 2)) {
      cpu == Cpu::M68000 ? listed.append_word(*unit) : listed.append(*unit);
      scanner.take(' ');
    }
    const logs::Code code = assembler.assemble(pc, scanner.skip_blanks().rest());
    EXPECT_NE(code.size, 0) << line;
    EXPECT_EQ(isa::disassemble(cpu, pc, code.bytes), isa::disassemble(cpu, pc, listed.bytes))
        << line;
  }
}

TEST(Assembler, ReadsMamesDisassemblyOfBothCpus) {
  expect_listing_assembles("mame-6510.txt", Cpu::Mos6510);
  expect_listing_assembles("mame-68000.txt", Cpu::M68000);
}

TEST(Assembler, ReadsOurOwnDisassemblyOfAnyBytes) {
  EXPECT_TRUE(rc::check([](const InstructionBytes& bytes, bool is_68000) {
    constexpr Address pc = 0x9000;
    const Cpu cpu = is_68000 ? Cpu::M68000 : Cpu::Mos6510;
    const std::string text = isa::disassemble(cpu, pc, bytes);
    RC_ASSERT(isa::disassemble(cpu, pc, logs::CachingAssembler(cpu).assemble(pc, text).bytes) ==
              text);
  }));
}

}  // namespace
}  // namespace latchtrace
