#include <gmock/gmock.h>

#include <random>

#include "models/c64/c64.hpp"
#include "models/c64/media/media.hpp"
#include "tests/c64_media/images.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using namespace std::string_view_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Address result = 0xc000;
const Settings on_open_roms{{"firmware", "open-roms"}};

Bytes storing(int value) { return sys_program(fmt::format(" lda #{} : sta $c000 : rts", value)); }

Bytes first_bytes(const Bytes& bytes, std::size_t count) {
  return {bytes.begin(), bytes.begin() + count};
}

TEST(C64Launch, OneProgramIsTheSameInEveryContainer) {
  const Bytes program = sys_program(" lda last : sta $c000 : rts\n !fill 600\nlast !byte 42");
  Bytes p00 = bytes_of("C64File\0GAME\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv);
  p00.insert(p00.end(), program.begin(), program.end());
  const std::uint64_t hash = launch_c64(c64_request("game.prg", program)).loaded_hash;
  for (const Bytes& file :
       {program, p00, t64_of({{"GAME", program}}), d64_of({{"GAME", program}})}) {
    EXPECT_TRUE(is_c64_program({"game", file}));
    const C64Run run(c64_request("game", file));
    EXPECT_EQ(run.halt, Halt::Exit);
    EXPECT_THAT(run.memory(result, 1), ElementsAre(42));
    EXPECT_EQ(run.launch.loaded_hash, hash);
    EXPECT_TRUE(run.launch.firmware.empty());
  }
}

TEST(C64Launch, AFileIsChosenByName) {
  const C64Files files{{"INTRO", storing(1)}, {"GAME V2", storing(2)}};
  for (const Bytes& image : {d64_of(files), t64_of(files)}) {
    EXPECT_THAT(C64Run(c64_request("image", image)).memory(result, 1), ElementsAre(1));
    EXPECT_THAT(C64Run(c64_request("image", image, {{"file", "game*"}})).memory(result, 1),
                ElementsAre(2));
    EXPECT_THAT(c64_error(c64_request("image", image, {{"file", "game"}})),
                HasSubstr(R"("INTRO" "GAME V2")"));
  }
}

TEST(C64Launch, SysLinesAreReadAsBasicReadsThem) {
  const auto sys_of = [](const std::string& lines) {
    return c64::find_basic_start(c64::parse_prg(assembled("*=$0801\n" + lines + "\n*=$0900\n rts")))
        ->sys;
  };
  EXPECT_EQ(sys_of(R"(!text 1,8,0,0,$9e," (23 04) BY ME",0,0,0)"), 0x0900);
  EXPECT_EQ(sys_of(R"(!text 1,8,0,0,$8f,"HI",0,1,8,1,0,":",$9e,"2304",0,0,0)"), 0x0900);
  EXPECT_EQ(sys_of(R"(!text 1,8,0,0,$9e,"9",$ac,"256",0,0,0)"), 0x0900);
  EXPECT_EQ(sys_of(R"-(!text 1,8,0,0,$9e,"2000",$aa,"(4",$ab,"2)",$ae,"3",$ac,"38",0,0,0)-"),
            0x0900);
  EXPECT_EQ(sys_of(R"-(!text 1,8,0,0,$9e,$c2,"(43)",$aa,"256",$ac,$c2,"(44)",$aa,"12",0,0,0)-"),
            2061);
  EXPECT_EQ(sys_of(R"-(!text 1,8,0,0,$9e,$ff,$ac,"656",0,0,0)-"), 2060);
  EXPECT_EQ(sys_of(R"-(!text 1,8,0,0,$9e,"2.304E3",0,0,0)-"), 0x0900);
  EXPECT_EQ(sys_of(R"-(!text 1,8,0,0,$9e,"2304",$aa,"A",0,0,0)-"), std::nullopt);
  EXPECT_EQ(sys_of(R"-(!text 1,8,0,0,$9e,$c2,"(2)",0,0,0)-"), std::nullopt);
}

TEST(C64Launch, MachineCodeWithoutABasicLineNeedsAnEntry) {
  const Bytes program = assembled("*=$1000\n lda #7 : sta $c000 : rts");
  EXPECT_THAT(c64_error(c64_request("a.prg", program)),
              AllOf(HasSubstr("$1000"), HasSubstr("--entry")));
  for (const char* firmware : {"none", "open-roms"}) {
    const C64Run run(c64_request("a.prg", program, {{"entry", "4096"}, {"firmware", firmware}}));
    EXPECT_EQ(run.halt, Halt::Exit);
    EXPECT_THAT(run.memory(result, 1), ElementsAre(7));
  }
}

TEST(C64Launch, EntersAtAnotherEmulatorsBeamAndRegisters) {
  const Bytes program = sys_program(" stx $c000 : lda $d012 : sta $c001 : rts");
  const C64Run run(
      c64_request("a.prg", program, {{"entry-beam", "20,3"}, {"entry-registers", ",9,,200,"}}));
  EXPECT_EQ(run.halt, Halt::Exit);
  EXPECT_THAT(run.memory(result, 2), ElementsAre(9, 20));
}

TEST(C64Launch, ASecondFireButtonIsOnThePaddleLineOfItsPort) {
  const Bytes program = sys_program(R"(sei : lda #$40 : sta $dc00 : lda $d419 : sta $c000
      lda #$80 : sta $dc00 : lda $d419 : sta $c001 : lda $d41a : sta $c002 : lda $dc00 : sta $c003 : rts)");
  const C64Run run(c64_request("a.prg", program), 1, {{0, Device::Joystick2, 0, Stick::Fire2}});
  EXPECT_THAT(run.memory(result, 4), ElementsAre(0xff, 0, 0xff, 0x80));
}

TEST(C64Launch, EveryCutOfAFileIsRefused) {
  const Bytes program = sys_program(" jsr + : rts\n+ lda #1 : sta $c000 : rts");
  const Bytes cartridge = crt_of(0, 0, 1, {{0, 0x8000, Bytes(8)}});
  const C64Files files{
      {"a.prg", program}, {"a.t64", t64_of({{"A", program}})}, {"a.crt", cartridge}};
  for (const auto& [name, whole] : files) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(c64_error(c64_request(name, first_bytes(whole, size))),
                  testing::ContainsRegex("cut short|empty|it is text|signature"))
          << name << size;
    }
  }
  EXPECT_THAT(c64_error(c64_request("a.d64", first_bytes(d64_of({{"A", program}}), 9000))),
              HasSubstr("a.d64: a D64 image has"));
}

TEST(C64Launch, OtherKindsOfFileAreNamed) {
  const std::map<std::string_view, std::string_view> kinds{{"lda #1\r\nrts\r\n", "text"},
                                                           {"\177ELF\2\1\1\0"sv, "ELF"},
                                                           {"PK\3\4\0\0"sv, "zip"},
                                                           {"\x89PNG\r\n\x1a\n", "PNG"},
                                                           {"C64-TAPE-RAW\1\0"sv, "TAP"}};
  for (const auto& [content, kind] : kinds) {
    EXPECT_THAT(c64_error(c64_request("a.prg", bytes_of(content))), HasSubstr(kind));
    EXPECT_EQ(is_c64_program({"a", bytes_of(content)}), kind == "TAP");
  }
}

TEST(C64Launch, AChainOfBlocksThatLoopsIsRefused) {
  Bytes image = d64_of({{"A", sys_program(" rts\n !fill 600")}});
  image[0x101] = 0;
  EXPECT_THAT(c64_error(c64_request("a.d64", image)), HasSubstr("loop"));
}

TEST(C64Launch, DamagedImagesGiveAProgramOrAnError) {
  const C64Files files{{"A", storing(1)}, {"B", storing(2)}};
  std::mt19937 random(64);
  unsigned refused = 0;
  for (const Bytes& whole :
       {d64_of(files), t64_of(files), crt_of(19, 0, 1, {{0, 0x8000, Bytes(64)}})}) {
    for (int round = 0; round < 300; ++round) {
      Bytes image = whole;
      const std::size_t area = image.size() > 0x16600 && round % 2 == 0 ? 0x16600 : 0;
      for (int i = 0; i < 4; ++i) image[area + random() % 0x60] = random();
      try {
        const c64::Medium medium = c64::read_medium({"image", image}, "");
        EXPECT_TRUE(medium.cartridge || medium.program->end() <= 0x10000);
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0U);
}

TEST(C64Firmware, IsUsedOnlyWhenAskedForAndThenNamed) {
  const Bytes program = sys_program(" lda #$93 : jsr $ffd2 : lda #'A' : jmp $ffd2");
  EXPECT_THAT(c64_error(c64_request("a.prg", program)), HasSubstr("KERNAL"));
  const C64Run run(c64_request("a.prg", program, on_open_roms));
  EXPECT_EQ(run.halt, Halt::Exit);
  EXPECT_THAT(run.memory(0x0400, 2), ElementsAre(1, ' '));
  ASSERT_EQ(run.launch.firmware.size(), 3U);
  EXPECT_EQ(run.launch.firmware.back().name, "open-roms kernal");
  EXPECT_FALSE(run.launch.firmware.back().chosen_by_user);
}

TEST(C64Firmware, RunsBasic) {
  const C64Run run(c64_request("a.prg", assembled(R"(*=$0801
      !text 1,8,10,0,$99,34,$93,"OK",34,0,0,0)")),
                   20);
  EXPECT_THAT(run.memory(0x0400, 2), ElementsAre('O' - '@', 'K' - '@'));
}

TEST(C64Firmware, BasicThatOpenRomsLacksIsAnError) {
  const Bytes program = assembled("*=$0801\n !text 1,8,10,0,$81,'I',$b2,'1',$a4,'3',0,0,0");
  EXPECT_THAT(c64_error(c64_request("a.prg", program)), HasSubstr("--rom"));
}

TEST(C64Firmware, AProgramThatLoadsOverAVectorStartsItself) {
  const C64Run run(c64_request(
      "a.prg",
      assembled("*=$0326\n !word start,$f6ed,$f13e,$f32f,$fe66,$f4a5,$f5ed\n*=$0340\nstart lda #9 "
                ": sta $c000 : !byte 2")));
  EXPECT_THAT(run.memory(result, 1), ElementsAre(9));
}

TEST(C64Firmware, TheUsersRomsAreToldApartByContent) {
  LaunchRequest request = c64_request("a.prg", storing(1));
  const auto rom = [](const char* role) {
    return read_file(std::string("/usr/share/open-roms/C64/") + role, 0x2000);
  };
  request.roms = {{"roms/1.bin", rom("kernal")}};
  EXPECT_THAT(c64_error(request), HasSubstr("BASIC is missing"));
  request.roms.push_back({"roms/2.bin", rom("basic")});
  EXPECT_EQ(launch_c64(request).firmware.back(),
            (Firmware{"kernal", "1.bin", hash_of(rom("kernal")), true}));
}

TEST(C64Firmware, AProgramLivesOnInItsInterruptHandler) {
  const C64Run run(c64_request("a.prg", sys_program(R"(
      sei : lda #<tick : sta $0314 : lda #>tick : sta $0315 : lda #0 : sta $c000 : cli : rts
tick  inc $c000 : jmp $ea31)"),
                               on_open_roms),
                   50);
  EXPECT_EQ(run.halt, Halt::FrameEnd);
  EXPECT_NEAR(run.memory(result, 1)[0], 60, 1);
}

TEST(C64Firmware, ABreakThatNothingHandlesIsACrash) {
  const C64Run run(c64_request("a.prg", sys_program(" brk : nop"), on_open_roms));
  EXPECT_EQ(run.halt, Halt::Crash);
  EXPECT_THAT(run.launch.model->crash_reason(), HasSubstr("$080d"));
}

TEST(C64Firmware, AFileThatIsCutInsideAnInterruptHandlerIsRefused) {
  const Bytes program =
      sys_program(" lda #<tick : sta $0314 : lda #>tick : sta $0315 : rts\ntick nop");
  EXPECT_THAT(c64_error(c64_request("a.prg", program, on_open_roms)), HasSubstr("cut short"));
}

// `code` follows SETLFS and SETNAM.
Bytes calling_drive(int channel, std::string_view name, std::string_view code) {
  return sys_program(fmt::format(R"(
      lda #2 : ldx #8 : ldy #{} : jsr $ffba
      lda #{} : ldx #<name : ldy #>name : jsr $ffbd
      {}
      rts
name  !text "{}")",
                                 channel, name.size(), code, name));
}

C64Run run_from_disk(const Bytes& program) {
  return C64Run(c64_request("a.d64", d64_of({{"MAIN", program}, {"LEVEL", {0x10, 0xc0, 5, 6, 7}}}),
                            on_open_roms));
}

constexpr std::string_view load_call =
    "lda #0 : ldx #$20 : ldy #$c0 : jsr $ffd5 : stx $c000 : sta $c001 : lda #0 : rol : sta $c002";
constexpr std::string_view read_all = R"(jsr $ffc0 : ldx #2 : jsr $ffc6 : lda #0 : sta $c000
-     jsr $ffcf : inc $c000 : ldx $c000 : sta $c000,x : lda $90 : beq -
      jsr $ffcc)";

TEST(C64Drive, ServesLaterLoads) {
  const C64Run run = run_from_disk(calling_drive(1, "0:LEV*", load_call));
  EXPECT_THAT(run.memory(0xc010, 3), ElementsAre(5, 6, 7));
  EXPECT_THAT(run.memory(result, 3), ElementsAre(0x13, testing::_, 0));
  ASSERT_EQ(run.transfers.size(), 1U);
  EXPECT_EQ(run.transfers[0].address, 0xc010U);
  EXPECT_EQ(run.transfers[0].size, 3U);
  EXPECT_THAT(run_from_disk(calling_drive(0, "LEVEL", load_call)).memory(0xc020, 3),
              ElementsAre(5, 6, 7));
  EXPECT_THAT(run_from_disk(calling_drive(1, "OTHER", load_call)).memory(result + 1, 2),
              ElementsAre(4, 1));
}

TEST(C64Drive, SendsFilesAndItsStatusOverTheSerialBus) {
  EXPECT_THAT(run_from_disk(calling_drive(2, "LEVEL,P,R", read_all)).memory(result, 6),
              ElementsAre(5, 0x10, 0xc0, 5, 6, 7));
  EXPECT_EQ(run_from_disk(calling_drive(15, "S:LEVEL", read_all)).memory(result + 1, 3),
            bytes_of("26,"));
}

TEST(C64Drive, AFastLoaderIsAnError) {
  const Bytes disk = d64_of({{"MAIN", calling_drive(15, "M-EAB", "jsr $ffc0")}});
  EXPECT_THAT(c64_error(c64_request("a.d64", disk, on_open_roms)),
              AllOf(HasSubstr("fast loader"), HasSubstr("--rom")));
  const Bytes printing = d64_of({{"MAIN", calling_drive(15, "I", R"(jsr $ffc0 : ldx #2 : jsr $ffc9
      lda #'U' : jsr $ffd2 : lda #'3' : jsr $ffd2 : jsr $ffcc)")}});
  EXPECT_THAT(c64_error(c64_request("a.d64", printing, on_open_roms)), HasSubstr("fast loader"));
}

TEST(C64Drive, OnlyDevice8Answers) {
  const auto status_of = [](int device) {
    const Bytes program =
        sys_program(fmt::format(" lda #0 : sta $90 : lda #{} : jsr $ffb1 : lda #$6f : jsr $ff93 : "
                                "lda $90 : sta $c000 : rts",
                                device));
    return run_from_disk(program).memory(result, 1)[0];
  };
  EXPECT_EQ(status_of(8), 0);
  EXPECT_EQ(status_of(9), 0x80);
}

TEST(C64Drive, ALoadFailsAtABlockWithAnError) {
  Bytes image = d64_of({{"MAIN", calling_drive(1, "LEVEL", load_call)}, {"LEVEL", {0, 0xc1, 5}}});
  image.resize(image.size() + 683, 1);
  image[174848 + 1] = 5;
  EXPECT_THAT(C64Run(c64_request("a.d64", image, on_open_roms)).memory(result + 2, 1),
              ElementsAre(1));
  image[174848] = 5;
  EXPECT_THAT(c64_error(c64_request("a.d64", image)), HasSubstr("error 23"));
}

TEST(C64Drive, TakesTheDiskThatTheInputAsksFor) {
  const Bytes program = calling_drive(1, "LEVEL", load_call);
  const auto disk = [&](std::uint8_t mark) {
    return d64_of({{"MAIN", program}, {"LEVEL", {0x10, 0xc0, mark}}});
  };
  LaunchRequest request = c64_request("a.d64", disk(1), on_open_roms);
  request.disks = {{"b.d64", disk(2)}, {"c.g64", g64_of(disk(3))}};
  const auto mark_with = [&](const std::vector<InputEvent>& input) {
    return C64Run(request, 20, input).memory(0xc010, 1)[0];
  };
  EXPECT_EQ(mark_with({}), 1);
  EXPECT_EQ(mark_with({{0, Device::Disk, 0, 2}}), 3);
  EXPECT_THROW(mark_with({{0, Device::Disk, 0, 3}}), Error);
  request.program = {"a.prg", program};
  EXPECT_EQ(mark_with({}), 2);
  request.disks[1].bytes.resize(5000);
  EXPECT_THAT(c64_error(request), AllOf(HasSubstr("c.g64"), HasSubstr("cut short")));
}

TEST(C64Drive, ServesAD81) {
  Bytes image(819200);
  const auto put = [&](unsigned track, unsigned sector, unsigned offset, ByteView bytes) {
    std::ranges::copy(bytes, image.begin() + ((track - 1) * 40 + sector) * 256 + offset);
  };
  put(40, 3, 2, bytes_of("\x82\x50\x27MAIN\xa0"));
  put(40, 3, 34, bytes_of("\x82\x29\x20LEVEL\xa0"));
  put(80, 39, 1, Bytes{255});
  put(80, 39, 2, calling_drive(1, "LEVEL", load_call));
  put(41, 32, 0, Bytes{0, 5, 0x10, 0xc0, 8, 9});
  EXPECT_THAT(C64Run(c64_request("a", image, on_open_roms)).memory(0xc010, 2), ElementsAre(8, 9));
}

// A bank whose code, run from RAM, copies the last byte of ROML from banks 1 and 0.
Bytes cartridge_bank(Address address, int mark, std::string_view set_up = "") {
  const Bytes program = assembled(fmt::format(R"(*={0}
      !word start, start : !byte $c3,$c2,$cd,'8','0'
start ldx #40
-     lda code,x : sta $0200,x : dex : bpl -
      jmp $0200
code  {2}
      lda #1 : sta $de00 : lda $9fff : sta $0300
      lda #0 : sta $de00 : lda $9fff : sta $0301
      !byte 2
      *={0}+$1ffc
      !word start : !byte 0, {1})",
                                              address, mark, set_up));
  return {program.begin() + 2, program.end()};
}

TEST(C64Cartridge, EachKindStartsWithoutFirmwareAndSwitchesItsBanks) {
  const auto marks = [](const Bytes& image) {
    return C64Run(c64_request("a.crt", image)).memory(0x0300, 2);
  };
  const CrtChip first{0, 0x8000, cartridge_bank(0x8000, 10)};
  const CrtChip second{1, 0x8000, cartridge_bank(0x8000, 11)};
  EXPECT_THAT(marks(crt_of(0, 0, 1, {first})), ElementsAre(10, 10));
  EXPECT_THAT(marks(crt_of(0, 1, 0, {first, {0, 0xe000, cartridge_bank(0xe000, 0)}})),
              ElementsAre(10, 10));
  EXPECT_THAT(marks(crt_of(5, 0, 0, {first, second})), ElementsAre(11, 10));
  for (const std::uint8_t type : {19, 60, 85})
    EXPECT_THAT(marks(crt_of(type, 0, 1, {first, second})), ElementsAre(11, 10)) << +type;
  EXPECT_THAT(
      marks(crt_of(32, 1, 0,
                   {first, second, {0, 0xa000, cartridge_bank(0xe000, 0, "lda #7 : sta $de02")}})),
      ElementsAre(11, 10));
  EXPECT_THAT(c64_error(c64_request("a.crt", crt_of(1, 0, 1, {first}))),
              HasSubstr("type 1 is not modelled"));
}

// What `code` leaves in A. It runs from RAM, where $bfff is 9. Each ROM ends with its own mark.
std::uint8_t result_with_cartridge(std::uint8_t type, std::string_view code) {
  const Bytes program = assembled(fmt::format(R"(*=$8000
      !word start, start : !byte $c3,$c2,$cd,'8','0'
start ldx #0 : lda #9 : sta $bfff
-     lda code,x : sta $0200,x : inx : bne -
      jmp $0200
code  !pseudopc $0200 {{
{}
      sta $0300 : !byte 2
}}
      *=$9fff
      !byte 10)",
                                              code));
  const std::vector<CrtChip> chips{{0, 0x8000, {program.begin() + 2, program.end()}},
                                   {0, 0xa000, Bytes(0x2000, 20)},
                                   {1, 0x8000, Bytes(0x2000, 11)}};
  return C64Run(c64_request("a.crt", crt_of(type, 0, 1, chips))).memory(0x0300, 1)[0];
}

TEST(C64Cartridge, SomeAreSwitchedByTheAddressOrByReading) {
  EXPECT_EQ(result_with_cartridge(15, " lda #0 : sta $de01 : lda $9fff"), 11);
  EXPECT_EQ(result_with_cartridge(17, " lda $de01 : lda $9fff"), 11);
  EXPECT_EQ(result_with_cartridge(17, " lda #1 : sta $de01 : lda $9fff"), 10);
  EXPECT_EQ(result_with_cartridge(4, " lda $de00 : sta $de00 : lda $bfff"), 20);
  EXPECT_THROW(result_with_cartridge(4, " lda $de00 : lda $bfff"), c64::FirmwareNeeded);
  EXPECT_EQ(result_with_cartridge(85, " lda $bfff"), 20);
}

// The commands are those of the M93C86's data sheet.
TEST(C64Cartridge, AGmod2KeepsWordsInItsEepromOnceWritingIsAllowed) {
  const auto read_back = [](std::string_view allow) {
    return result_with_cartridge(60, fmt::format(R"(
      {} : jsr end
      lda #%00010100 : jsr send : lda #6 : jsr send : lda #$5a : jsr send : jsr send : jsr end
      lda #%00011000 : jsr send : lda #5 : jsr send
      jsr send : jsr send : jsr send : lda 2 : jmp +
end   ldx #0 : stx $de00 : rts
send  pha : ldy #8
-     asl : ldx #$40 : bcc ++ : ldx #$50
++    stx $de00 : pha : txa : ora #$20 : sta $de00 : lda $de00 : asl : rol 2 : pla : dey : bne -
      pla : rts
+)",
                                                 allow));
  };
  EXPECT_EQ(read_back("lda #%00010011 : jsr send : jsr send"), 0x5a);
  EXPECT_EQ(read_back("nop"), 0xff);
  EXPECT_THROW(result_with_cartridge(60, " lda #$c0 : sta $de00"), Error);
}

TEST(C64Cartridge, TheRomsDecideTheModeAndNotTheHeader) {
  Bytes rom = assembled(
      "*=$8000\n !word +, + : !byte $c3,$c2,$cd,'8','0'\n+ lda $bfff : sta $0300 : !byte 2\n "
      "*=$bfff\n !byte 42");
  rom.erase(rom.begin(), rom.begin() + 2);
  Bytes padded = crt_of(0, 0, 1, {{0, 0x8000, rom}});
  padded.resize(padded.size() + 48, 0x1a);
  for (const Bytes& image : {padded, crt_of(0, 1, 1, {{0, 0x8000, rom}}), rom})
    EXPECT_THAT(C64Run(c64_request("a", image)).memory(0x0300, 1), ElementsAre(42));
  rom.resize(0x10000);
  EXPECT_THAT(c64_error(c64_request("a.bin", rom)), HasSubstr("CRT"));
}

TEST(C64Cartridge, ARawUltimaxImageIsKnownByItsName) {
  Bytes rom = assembled("*=$e000\n lda #42 : sta $0300 : !byte 2\n *=$fffc\n !word $e000, 0");
  rom.erase(rom.begin(), rom.begin() + 2);
  EXPECT_THAT(C64Run(c64_request("a.bin", rom)).memory(0x0300, 1), ElementsAre(42));
}

}  // namespace
}  // namespace latchtrace::test
