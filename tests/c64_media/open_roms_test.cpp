// What a program gets on Open ROMs where it counts on Commodore's. Expected values are from the
// published commentaries on those.

#include <gmock/gmock.h>

#include "tests/c64_media/images.hpp"

namespace latchtrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

LaunchRequest with_open_roms(Bytes file) {
  return c64_request("a", std::move(file), {{"firmware", "open-roms"}});
}

std::uint8_t left_at_c000(const Bytes& file) {
  return C64Run(with_open_roms(file), 30).memory(0xc000, 1)[0];
}

TEST(C64OpenRoms, WellKnownInnerEntriesWork) {
  EXPECT_EQ(left_at_c000(sys_program(
                " lda #65 : sta $0277 : lda #1 : sta $c6 : jsr $e5b4 : sta $c000 : rts")),
            65);
  EXPECT_EQ(left_at_c000(sys_program(" lda #6 : sta $d2 : jsr $ea24 : lda $f4 : sta $c000 : rts")),
            0xda);
  EXPECT_EQ(
      left_at_c000(sys_program(" jsr $e544 : lda #66 : jsr $e716 : lda $0400 : sta $c000 : rts")),
      2);
  EXPECT_EQ(left_at_c000(sys_program(R"(
      lda #>+ : pha : lda #<+ : pha : php : lda #7 : pha : pha : pha : lda #0 : jmp $febc
+     sty $c000 : rts)")),
            7);
}

TEST(C64OpenRoms, PrintsCapitalsAndTheLastGraphicsAsCommodoresDo) {
  EXPECT_EQ(left_at_c000(sys_program(
                " lda #$27 : sta $d018 : lda #142 : jsr $ffd2 : lda $d018 : sta $c000 : rts")),
            0x25);
  EXPECT_EQ(left_at_c000(sys_program(" lda #14 : jsr $ffd2 : lda $d018 : sta $c000 : rts")), 0x17);
  EXPECT_EQ(
      left_at_c000(sys_program(" jsr $e544 : lda #229 : jsr $ffd2 : lda $0400 : sta $c000 : rts")),
      101);
  EXPECT_EQ(
      left_at_c000(sys_program(" jsr $e544 : lda #255 : jsr $ffd2 : lda $0400 : sta $c000 : rts")),
      94);
}

TEST(C64OpenRoms, KeysShowAsUnderCommodoresKernal) {
  constexpr std::uint16_t a = 10;
  constexpr std::uint16_t shift = 15;
  const auto results = [](const std::vector<InputEvent>& input) {
    const Bytes program =
        sys_program(" inc $cb\n- lda $cb : sta $c000 : jsr $ffe4 : beq - : sta $c001 : jmp -");
    return C64Run(with_open_roms(program), 12, input).memory(0xc000, 2);
  };
  EXPECT_THAT(results({{0, Device::Key, shift, 1}, {0, Device::Key, a, 1}}), ElementsAre(a, 193));
  EXPECT_EQ(results({})[0], 64);
}

TEST(C64OpenRoms, ColoursAreCommodoresAtTheEntryAndAfterCint) {
  for (const std::string start : {" nop", " inc $d020 : inc $d028 : inc $0286 : jsr $ff81"}) {
    const C64Run run(with_open_roms(sys_program(start + R"(
      lda $d020 : sta $c000 : lda $d021 : sta $c001 : lda $d028 : sta $c002
      lda $0286 : sta $c003 : jmp *)")),
                     30);
    EXPECT_THAT(run.memory(0xc000, 4), ElementsAre(0xfe, 0xf6, 0xf2, 14)) << start;
  }
}

TEST(C64OpenRoms, AnyOtherWayInIsRefused) {
  for (const char* code : {" jsr $bc44", " jmp $e5cd", " lda #$b3 : pha : lda #$90 : pha : rts",
                           " lda #$4f : sta $0314 : jmp *"}) {
    EXPECT_THAT(c64_error(with_open_roms(sys_program(code))),
                AllOf(HasSubstr("does not have Commodore's routine"), HasSubstr("--rom")))
        << code;
  }
}

TEST(C64OpenRoms, LookingUpOneOfCommodoresTablesIsRefused) {
  for (const char* code : {" ldx #3 : lda $ecf0,x : rts", " ldy #60 : ldx $eb81,y : rts"}) {
    EXPECT_THAT(c64_error(with_open_roms(sys_program(code))),
                AllOf(HasSubstr("does not have Commodore's table"), HasSubstr("--rom")))
        << code;
  }
  EXPECT_EQ(left_at_c000(sys_program(R"(
      ldx #0
-     lda $ec00,x : sta $ec00,x : inx : bne -
      lda #42 : sta $ecf0 : sei : lda #$35 : sta 1 : lda $ecf0,x : sta $c000 : jmp *)")),
            42);
}

TEST(C64OpenRoms, AHandlerMayLieInTheZeroPage) {
  const auto with_handler = [](int vector, std::string_view start) {
    return left_at_c000(sys_program(fmt::format(R"(
      sei : lda #$4c : sta $fb : lda #<+ : sta $fc : lda #>+ : sta $fd
      lda #$fb : sta {0} : lda #0 : sta {0} + 1 : {1} : jmp *
+     lda #42 : sta $c000 : jmp *)",
                                                vector, start)));
  };
  EXPECT_EQ(with_handler(0x314, "cli"), 42);
  EXPECT_EQ(with_handler(0x318, "sta $dd05 : lda #$81 : sta $dd0d : lda #$11 : sta $dd0e"), 42);
}

TEST(C64OpenRoms, TheSignAfterSecondTellsWhetherTheDeviceIsThere) {
  const auto sign_for = [](int device) {
    const Bytes program = sys_program(fmt::format(
        " lda #{} : jsr $ed0c : lda #$6f : jsr $edb9 : php : pla : and #$80 : sta $c000 : rts",
        device));
    return left_at_c000(d64_of({{"A", program}}));
  };
  EXPECT_EQ(sign_for(8), 0);
  EXPECT_EQ(sign_for(9), 0x80);
}

TEST(C64OpenRoms, ACrashNamesTheFirmware) {
  const Bytes program = sys_program(" !byte 2");
  EXPECT_THAT(C64Run(with_open_roms(program)).launch.model->crash_reason(), HasSubstr("--rom"));
  EXPECT_EQ(C64Run(c64_request("a", program)).launch.model->crash_reason(),
            "the CPU jammed at $080d");
}

TEST(C64OpenRoms, RamUnderTheRomsIsTheProgramsOwn) {
  EXPECT_EQ(left_at_c000(sys_program(R"(
      sei : lda #$35 : sta 1 : lda #$60 : sta $e123 : jsr $e123 : sta $c000 : jmp *)")),
            0x60);
}

TEST(C64OpenRoms, ASysWithAnExpressionStartsOrIsRefused) {
  const auto program = [](std::string_view lines) {
    return assembled(
        fmt::format("*=$0801\n !text {},0,0,0\n *=$0840\n lda #42 : sta $c000 : rts", lines));
  };
  EXPECT_EQ(left_at_c000(program(R"(1,8,0,0,$9e,"2048",$aa,"64")")), 42);
  for (const char* lines : {R"(1,8,0,0,$97,"2,0:",$9e,"2048",$aa,"64")",
                            R"(1,8,0,0,$9e,"2048",$aa,"64:",$99)", R"(1,8,0,0,"?!")"}) {
    EXPECT_THAT(c64_error(with_open_roms(program(lines))), HasSubstr("--rom")) << lines;
  }
}

TEST(C64OpenRoms, APrintOfMoreThanOneStringIsRefused) {
  const auto program = [](std::string_view operands) {
    return assembled(fmt::format("*=$0801\n !text 1,8,0,0,$99,{},0,0,0", operands));
  };
  for (const char* operands : {R"(34,"A",34,";")", R"("A")", R"(34,"A",34,",",34,"B")"})
    EXPECT_THAT(c64_error(with_open_roms(program(operands))), HasSubstr("PRINT")) << operands;
  const C64Run run(with_open_roms(program(R"(34,$93,";",34,":",$99,":",$99,34,"B")")), 20);
  EXPECT_THAT(run.memory(0x400, 1), ElementsAre(';'));
  EXPECT_THAT(run.memory(0x450, 1), ElementsAre(2));
}

TEST(C64OpenRoms, TheBorderAndTheTextAreLightBlue) {
  EXPECT_EQ(left_at_c000(sys_program(" lda $d020 : sta $c000 : rts")), 0xfe);
  EXPECT_EQ(left_at_c000(sys_program(" lda $0286 : sta $c000 : rts")), 14);
}

// Each writes another SYS line, as a packer does, and has BASIC run it.
TEST(C64OpenRoms, APackerMayRunWhatItHasUnpacked) {
  for (const char* ending : {"jsr $a659 : jmp $a7ae", "jmp $a659", "jmp $a871"}) {
    for (const char* line : {"\"2304\"", "\"(2304)\""}) {
      EXPECT_EQ(left_at_c000(sys_program(fmt::format(R"(jmp start
      *=$0840
start ldx #8
-     lda line,x : sta $0806,x : dex : bpl -
      {}
line  !text {},0,0,0,0,0
      *=$0900
      lda #42 : sta $c000 : jmp *)",
                                                     ending, line))),
                42)
          << ending << line;
    }
  }
}

TEST(C64OpenRoms, FilesStartThemselvesAsUnderCommodoresLoad) {
  constexpr std::string_view code = "start lda #42 : sta $c000 : jmp *";
  EXPECT_EQ(
      left_at_c000(assembled(fmt::format("*=$02a7\n{}\n *=$0300\n !word $e38b, start", code))), 42);
  EXPECT_EQ(left_at_c000(assembled(fmt::format("*=$0120\n{}\n *=$01f8\n !word start-1", code))),
            42);
}

TEST(C64OpenRoms, AFileThatHooksTheStopKeyReadsItsOwnRest) {
  const Bytes program = assembled(R"(*=$02ed
      jsr $ffa5 : sta $c000 : jmp *
      *=$0314
      !word $ea31, $fe66, $fe47, $f34a, $f291, $f20e, $f250, $f333, $f157, $f1ca, $02ed
      !byte 42, 43, 44)");
  EXPECT_EQ(left_at_c000(d64_of({{"BOOT", program}})), 42);
}

TEST(C64OpenRoms, AFileThatLeavesTheVectorsAsTheyAreIsRun) {
  const Bytes program = assembled(R"(*=$0326
      !word $f1ca, $f6ed, $f13e, $f32f, $fe66, $f4a5, $f5ed
      *=$0801
      !text 1,8,0,0,$9e,"2061",0,0,0
      lda #42 : sta $c000 : jmp *)");
  EXPECT_EQ(left_at_c000(program), 42);
}

TEST(C64OpenRoms, CannotServeA1541) {
  Bytes rom(0x4000);
  rom[0x3ffc] = 0xa0;
  rom[0x3ffd] = 0xea;
  LaunchRequest request = c64_request("a.prg", sys_program(" rts"));
  request.roms = {{"dos", rom}};
  EXPECT_THAT(c64_error(request), HasSubstr("needs Commodore's KERNAL"));
}

}  // namespace
}  // namespace latchtrace::test
