// What released programs need of a system, and what is said when they do not get it.

#include "models/a500/console_text.hpp"
#include "models/a500/media/hunk_file.hpp"
#include "models/a500/media/program.hpp"
#include "models/a500/system/default_memory.hpp"
#include "recorder/record.hpp"
#include "recorder/request.hpp"
#include "recorder/sources.hpp"
#include "tests/a500_media/guest.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

LaunchRequest under_aros(LaunchRequest request) {
  for (const std::string& name : aros_files()) request.roms.push_back({name, file_at(name)});
  a500::settle_memory(request);
  return request;
}

TEST(Floats, HaveTheirDocumentedValuesAndFlags) {
  EXPECT_THAT(Guest(program_of(R"(
        open    mathffp.library
        move.l  #0xc0000042,d0          | 3
        move.l  #0xa00000c3,d1          | -5
        jsr     -78(a6)                 | SPMul
        smi     d7
        keep
        ext.w   d7
        ext.l   d7
        keep    d7
        jsr     -30(a6)                 | SPFix
        keep
        move.l  4.w,a6
        open    mathieeedoubbas.library
        moveq   #3,d0
        jsr     -36(a6)                 | IEEEDPFlt
        movem.l d0-d1,-(sp)
        movem.l (sp)+,d2-d3
        move.l  #0x3ff00000,d0          | 1
        moveq   #0,d1
        jsr     -84(a6)                 | IEEEDPDiv
        keep
        keep    d1
        rts)"))
                  .results(),
              ElementsAre(static_cast<std::int32_t>(0xf00000c4), -1, -15, 0x3fd55555, 0x55555555));
}

Bytes opener(std::string_view path, std::string_view then = "rts") {
  return program_of(fmt::format(R"(
        open    dos.library
        move.l  #name,d1
        move.l  #1005,d2
        jsr     -30(a6)                 | Open
        move.l  d0,d1
        {}
name:   .asciz  "{}")",
                                then, path));
}

constexpr std::string_view read_a_longword = R"(
        move.l  #buffer,d2
        moveq   #4,d3
        jsr     -42(a6)                 | Read
        keep    buffer
        rts)";

TEST(Files, AnExecutableFindsThoseOfItsFolderByAnyOfTheirNames) {
  for (const char* path : {"PROGDIR:GFX/Level", "df0:gfx//gfx/level"}) {
    Guest guest(
        LaunchRequest{.program = {"game", opener(path, read_a_longword)},
                      .files = {{"music", Bytes(2'500'000)}, {"gfx/level", longwords({7})}}});
    EXPECT_THAT(guest.results(), ElementsAre(7)) << path;
  }
}

class FilesBeside : public testing::Test {
 protected:
  FilesBeside() {
    for (const char* name : {"home/One.raw", "home/two.raw", "home/three.raw", "home/notes.txt",
                             "home/.hidden", "home/gfx/a", "home/gfx/b", "home/libs/c", "secret"}) {
      std::filesystem::create_directories(path(name).parent_path());
      write_file(path(name), "data");
    }
    std::filesystem::create_symlink("../secret", path("home/link"));
    std::filesystem::create_symlink("notes.txt", path("home/inner"));
    std::filesystem::create_directory_symlink("..", path("home/up"));
  }

  std::filesystem::path path(std::string_view name) const { return folder_.path() / name; }

  void write_game(const std::vector<std::string>& locks) const {
    std::string source = "open dos.library\n";
    for (const std::string& name : locks)
      source +=
          fmt::format("move.l #1f,d1\njsr -84(a6)\nbra 2f\n1: .asciz \"{}\"\n.even\n2:", name);
    write_file(path("home/game"), as_text(program_of(source + "stay: bra stay")));
  }

  // Those in the trace of a program that locks these.
  std::vector<std::string> files_for(const std::vector<std::string>& locks,
                                     RecordOptions options = {}) const {
    write_game(locks);
    options.frames = options.roms.empty() ? 1 : 50;
    const Trace trace = record_on_the_spot(path("home/game"), options, {});
    std::vector<std::string> names;
    for (const NamedFile& file : trace.header().files) names.push_back(file.name);
    return names;
  }

 private:
  ScratchFolder folder_;
};

TEST_F(FilesBeside, AProgramGetsThoseThatItNames) {
  EXPECT_THAT(files_for({"one.RAW", "One.raw", "PROGDIR:gfx//gfx/a", "LIBS:c", "inner"}),
              ElementsAre("One.raw", "gfx/a", "inner", "libs/c"));
}

TEST_F(FilesBeside, AFolderComesWholeAndSoDoesAKindAtItsSecondFile) {
  EXPECT_THAT(files_for({"gfx/a", "gfx", "one.raw", "two.raw"}),
              ElementsAre("One.raw", "gfx/a", "gfx/b", "three.raw", "two.raw"));
}

TEST_F(FilesBeside, NoPathOrLinkLeadsOutOfTheFolder) {
  const std::vector<std::string> escapes{"/secret", "../secret", "gfx///secret", path("secret"),
                                         "link",    "up/secret", "up",           ".hidden",
                                         "",        ":",         "ram:notes.txt"};
  EXPECT_THAT(files_for(escapes), testing::IsEmpty());
  EXPECT_THAT(files_for({}, {.folder = path("home")}),
              ElementsAre("One.raw", "game", "gfx/a", "gfx/b", "inner", "libs/c", "notes.txt",
                          "three.raw", "two.raw"));
}

TEST_F(FilesBeside, NoneOfThemIsOverwritten) {
  write_game({"notes.txt"});
  EXPECT_REFUSED(record_to_file(path("home/game"), {}, path("home/notes.txt"), {}), "the output");
  EXPECT_EQ(as_text(file_at(path("home/notes.txt"))), "data");
}

TEST_F(FilesBeside, ARunThatCannotStartOverNamesTheOption) {
  write_game({"notes.txt"});
  EXPECT_REFUSED(Guest(make_request(path("home/game"), {})).run(), "beside it; give --folder");
}

TEST_F(FilesBeside, TheyAreFoundUnderArosToo) {
  REQUIRE_AROS();
  EXPECT_THAT(files_for({"gfx/a"}, {.roms = aros_files()}), ElementsAre("gfx/a"));
}

// It has more than a plain one's 128 bytes, and names dos.library.
TEST(BootBlockWithAnIntro, IsTheProgramOnlyIfItOutlastsALogo) {
  const auto starts_at = [](unsigned frames) {
    const Bytes intro = program_of(fmt::format(R"(
        open    graphics.library
        move.w  #{},d7
1:      jsr     -270(a6)                | WaitTOF
        dbra    d7,1b
        move.l  4.w,a6
        lea     2f(pc),a1
        jsr     -96(a6)                 | FindResident
        move.l  d0,a0
        move.l  22(a0),a0
        moveq   #0,d0
        rts
        .space  128
2:      .asciz  "dos.library")",
                                               frames));
    Bytes image = disk_of({{"game", a500::executable_of(longwords({0x4e754e75}))},
                           {"s/startup-sequence", bytes_of("game")}});
    a500::install_boot_code(image, a500::parse_hunks(intro, "intro").front().bytes);
    return a500::find_program({"game.adf", image}).is_boot_block() ? "intro" : "game";
  };
  EXPECT_STREQ(starts_at(14 * 50), "game");
  EXPECT_STREQ(starts_at(16 * 50), "intro");
}

TEST(WorkbenchDisk, RunsItsOneProgramWithAnIconOrNamesThem) {
  const Bytes returns = a500::executable_of(longwords({0x70004e75}));
  std::vector<a500::DiskFile> files{{"s/startup-sequence", bytes_of("check\nLoadWB\n")},
                                    {"check", returns},
                                    {"games/game", returns},
                                    {"games/game.info", Bytes(4)}};
  EXPECT_EQ(a500::find_program({"a.adf", disk_of(files)}).name, "a.adf: game");
  files.insert(files.end(), {{"install", returns}, {"install.info", Bytes(4)}});
  EXPECT_REFUSED(a500::find_program({"a.adf", disk_of(files)}), "among install games/game");
}

TEST(Files, AFurtherDiskIsFoundByItsDriveOnceItIsIn) {
  const Bytes first =
      disk_of({{"game", opener("df0:level", read_a_longword)}, {"level", longwords({1})}});
  Guest guest(LaunchRequest{.program = {"1.adf", first},
                            .disks = {{"2.adf", disk_of({{"level", longwords({2})}})}}});
  guest.launch.model->apply({.device = Device::Disk, .value = 1});
  EXPECT_THAT(guest.results(), ElementsAre(2));
  EXPECT_REFUSED(guest.launch.model->apply({.device = Device::Disk, .value = 2}), "--disk gave 1");
}

TEST(Files, WhatIsWrittenIsInAKeyframe) {
  const Bytes file = opener("saved", R"(
        move.l  #name,d1
        move.l  #1006,d2
        jsr     -30(a6)                 | Open
        move.l  d0,d7
        move.l  d7,d1
        move.l  #name,d2
        moveq   #4,d3
        jsr     -48(a6)                 | Write
        moveq   #2,d1
        jsr     -198(a6)                | Delay
        move.l  #name,d1
        move.l  #1005,d2
        jsr     -30(a6)
        move.l  d0,d1)" + std::string(read_a_longword));
  Guest first(file);
  first.run(1);
  Guest second(file);
  restore(*second.launch.model, *first.launch.model);
  EXPECT_THAT(second.results(), ElementsAre(0x73617665));  // "save"
}

// As Cranker's do: the rest of the file comes by a packet, through the handle that the loader left.
Bytes overlay_reader() {
  Bytes file = assembled(R"(
        bra.w   1f
        .long   0xabcd
handle: .long   0,0,0,0
1:      move.l  4.w,a6
        move.l  276(a6),a2
        lea     92(a2),a2               | the process's port
        move.l  handle(pc),d0
        lsl.l   #2,d0
        move.l  d0,a3
        lea     message(pc),a1
        lea     20(a1),a4
        move.l  a4,10(a1)
        move.l  a1,(a4)
        move.l  a2,4(a4)
        move.l  #'R',8(a4)
        move.l  36(a3),20(a4)
        lea     48(a4),a0
        move.l  a0,24(a4)
        move.l  #4,28(a4)
        move.l  8(a3),a0
        jsr     -366(a6)                | PutMsg
        move.l  a2,a0
        jsr     -384(a6)                | WaitPort
        move.l  a2,a0
        jsr     -372(a6)                | GetMsg
        move.l  48(a4),d7
2:      bra     2b
        .balign 4
message: .space 72
        .bss
        .space  4
)");
  std::ranges::copy(longwords({0x3f5, 1, 3, 0, 4242}), std::back_inserter(file));
  return file;
}

TEST(Files, AProgramWithOverlaysReadsOnInItsOwnFile) {
  Guest guest(overlay_reader());
  guest.run(1);
  EXPECT_EQ(guest.launch.model->registers()[7], 4242);
}

// Its loader has filled in the handle, so the first hunk is not as in the file.
TEST(UnderAros, AProgramWithOverlaysIsFound) {
  REQUIRE_AROS();
  const Guest guest(under_aros({.program = {"game", overlay_reader()}}));
  EXPECT_EQ(guest.launch.model->pc() + 8, guest.address_of("handle"));
  EXPECT_NE(guest.bytes(guest.address_of("handle"), 4), Bytes(4));
}

TEST(UnderAros, AnExecutableLargerThanAnyFloppyGetsFastRam) {
  REQUIRE_AROS();
  Bytes code(2'500'000);
  a500::put_longword(code, 0, 0x70004e75);  // moveq #0,d0; rts
  Guest guest(under_aros({.program = {"game", a500::executable_of(code)}}));
  EXPECT_THAT(guest.launch.model->pc(),
              testing::AllOf(testing::Ge(0x200000), testing::Lt(0x600000)));
  EXPECT_EQ(guest.run(), Halt::Exit);
}

TEST(UnderAros, AProgramThatLeavesItsCodeToAProcessGoesOn) {
  REQUIRE_AROS();
  Guest guest(under_aros({.program = {"game", program_of(R"(
        move.l  276(a6),a0
        move.l  172(a0),a0
        add.l   a0,a0
        add.l   a0,a0
        clr.l   60(a0)                  | the shell's list of its hunks
        open    dos.library
        move.l  #name,d1
        moveq   #-1,d2
        move.l  #child-4,d3
        lsr.l   #2,d3
        move.l  #4096,d4
        jsr     -138(a6)                | CreateProc
        moveq   #0,d0
        rts
name:   .asciz  "child"
        .balign 4
        .long   0
child:  st      results
        bra     child)")}}));
  EXPECT_EQ(guest.run(50), Halt::FrameEnd);
  EXPECT_EQ(guest.bytes(guest.address_of("results"), 1), Bytes{0xff});
}

TEST(UnderAros, WhatGoesWrongIsNamed) {
  REQUIRE_AROS();
  Guest alert(under_aros({.program = {"game", program_of("move.l #0x80010000,d7\njsr -108(a6)")}}));
  EXPECT_EQ(alert.run(), Halt::Crash);
  EXPECT_THAT(alert.launch.model->crash_reason(), HasSubstr("alert 80010000"));
  EXPECT_REFUSED(Guest(under_aros({.program = {"game", opener("level")}})).run(100), "--folder");
  EXPECT_REFUSED(Guest(under_aros({.program = {"game", opener("Two:level")}})).run(200),
                 "requester");
}

TEST(GivingUp, OverAFileNamesItAndTheOption) {
  EXPECT_REFUSED(Guest(opener("gfx/level")).run(), "could not open \"gfx/level\"; --folder");
}

TEST(GivingUp, WithAComplaintQuotesIt) {
  EXPECT_REFUSED(Guest(opener("Error", "move.l #name,d1\njmp -948(a6) | PutStr")).run(),
                 "printed \"Error\" and quit after it could not open");
}

TEST(GivingUp, OverAFileOfAFloppyTakesAFailure) {
  const auto on_floppy = [](std::string_view then) {
    return disk_of({{"game", opener("Two:level", then)}});
  };
  EXPECT_EQ(Guest(on_floppy("rts")).run(), Halt::Exit);
  EXPECT_REFUSED(Guest(on_floppy("moveq #20,d0\nrts")).run(), "Two:level");
}

TEST(GivingUp, IsWhatACrashIsWithinASecond) {
  const auto after = [](unsigned ticks) {
    return opener("level", fmt::format("move.l #{},d1\njsr -198(a6) | Delay\nillegal", ticks));
  };
  EXPECT_REFUSED(Guest(after(45)).run(100), "crashed (illegal instruction");
  EXPECT_EQ(Guest(after(55)).run(100), Halt::Crash);
}

class FirstRun : public testing::Test {
 protected:
  std::string written(const Bytes& program, std::string_view name = "game") const {
    write_file(folder_.path() / name, as_text(program));
    return folder_.path() / name;
  }
  Trace record(const Bytes& program, RecordOptions options) const {
    options.is_first_run = true;
    return record_on_the_spot(written(program), options, {});
  }

  static Bytes with_copper_list_in(std::string_view section) {
    return program_of(fmt::format(
        "move.l #list,0xdff080\n1: bra 1b\n.section {},\"aw\"\nlist: .long 0x01800f00,-2",
        section));
  }
  static bool has_list_in_chip_ram(const Trace& trace) {
    return trace.header().symbols.find("list").value() < 0x200000;
  }

 private:
  ScratchFolder folder_;
};

TEST_F(FirstRun, StartsOverInChipRamIfTheCopperListStraysForTenFrames) {
  const Bytes game = with_copper_list_in(".public");
  EXPECT_FALSE(has_list_in_chip_ram(record(game, {.frames = 10})));
  const Trace trace = record(game, {.frames = 11});
  EXPECT_TRUE(has_list_in_chip_ram(trace));
  EXPECT_THAT(trace.summary().stop.console, HasSubstr("--slow-ram 0"));
  EXPECT_FALSE(
      has_list_in_chip_ram(record(game, {.frames = 11, .settings = {{"slow-ram", "512"}}})));
}

TEST_F(FirstRun, GivesItsMemoryToTheSecondOfAPairButTakesNone) {
  const Source strays{written(with_copper_list_in(".public"), "strays"), {.frames = 11}};
  const Source sound{written(with_copper_list_in(".data"), "sound"), {.frames = 11}};
  EXPECT_TRUE(has_list_in_chip_ram(open_runs(strays, strays).second));
  EXPECT_FALSE(has_list_in_chip_ram(open_runs(sound, strays).second));
  EXPECT_FALSE(has_list_in_chip_ram(open_runs(strays, sound).first));
}

TEST_F(FirstRun, GetsMoreMemoryAsFarAsAnA500HasIt) {
  const auto asking = [](unsigned size) {
    return program_of(fmt::format("move.l #{},d0\nmoveq #2,d1\njmp -198(a6)", size));
  };
  EXPECT_EQ(record(asking(600'000), {}).header().settings.at("chip-ram"), "1024");
  EXPECT_REFUSED(record(asking(3'000'000), {}), "2930 KB of chip RAM");
  EXPECT_EQ(
      record(a500::executable_of(Bytes(900'000)), {.frames = 1}).header().settings.at("slow-ram"),
      "1536");
}

TEST_F(FirstRun, ThatStaysBlankForFiveSecondsNamesWhatItLacks) {
  const Bytes game = opener("level", "move.l #999,d1\njmp -198(a6) | Delay");
  EXPECT_EQ(record(game, {.frames = 245}).summary().stop.reason, StopReason::Frames);
  EXPECT_REFUSED(record(game, {.frames = 255}), "shows nothing after it could not open \"level\"");
}

TEST_F(FirstRun, ThatHangsInARomNamesTheCall) {
  REQUIRE_AROS();
  const Bytes game = program_of("open graphics.library\nmove.w #0x20,0xdff09a\njsr -270(a6)\nrts");
  EXPECT_REFUSED(record(game, {.frames = 260, .roms = aros_files()}),
                 "graphics.library's WaitTOF (offset -270) has not returned");
}

// 1,000 samples of 710 colour clocks, twice: 20 frames of 71,051.
TEST(AudioDevice, PlaysAWriteForItsCyclesAndThenStops) {
  Guest guest(program_of(R"(
        lea     name(pc),a0
        lea     request(pc),a1
        jsr     -444(a6)                | OpenDevice
        move.w  #3,28(a1)
        move.b  #0x10,30(a1)
        move.l  #0x20000,34(a1)
        move.l  #1000,38(a1)
        move.l  20(a1),a6
        jsr     -30(a6)                 | BeginIO
        move.l  4.w,a6
        bsr     1f
        jsr     -474(a6)                | WaitIO
1:      moveq   #15,d0
        and.w   0xdff002,d0
        keep
        rts
request: .space 34
        .long   wanted,1
        .word   710,64,2
wanted: .byte   4
name:   .asciz  "audio.device")"));
  guest.run(30);
  EXPECT_THAT(guest.frames.size(), testing::AllOf(testing::Ge(20), testing::Le(21)));
  EXPECT_EQ(guest.bytes(guest.address_of("results"), 8), longwords({4, 0}));
}

TEST(DiskLibrary, IsInitialisedOnceAndOpenedEachTime) {
  const Bytes library = assembled(R"(
        rts
tag:    .word   0x4afc
        .long   tag,end
        .byte   0x80,7,9,0
        .long   name,name,1f
1:      .long   48,functions,fields,init
functions: .word -1,opens-functions,0,0,0,value-functions,-1
fields: .byte   0x80,40                 | a longword at 40
        .long   100
        .word   0
init:   move.l  d0,a0
        add.l   #10,40(a0)
        rts
opens:  addq.l  #1,40(a6)
        move.l  a6,d0
        rts
value:  move.l  40(a6),d0
        rts
name:   .asciz  "own.library"
end:)");
  const std::string use = "move.l 4.w,a6\nopen own.library\njsr -30(a6)\nkeep\n";
  Guest guest(LaunchRequest{.program = {"game", program_of(use + use + "rts")},
                            .files = {{"libs/own.library", library}}});
  EXPECT_THAT(guest.results(), ElementsAre(111, 112));
}

TEST(StartUpCode, FindsItsListOfHunksInA3) {
  const Guest guest(assembled("move.l a3,a4\nrts"));
  EXPECT_EQ(guest.launch.model->registers()[m68000_register::A0 + 3] + 4, guest.launch.model->pc());
}

TEST(StartUpCode, FindsALibraryThatNobodyHasOpened) {
  EXPECT_THAT(Guest(program_of(R"(
        lea     378(a6),a0
        lea     name(pc),a1
        jsr     -276(a6)                | FindName
        keep
        rts
name:   .asciz  "intuition.library")"))
                  .results(),
              ElementsAre(testing::Ne(0)));
}

TEST(BootBlock, FindsItselfInA4) {
  Bytes image = disk_of({});
  a500::install_boot_code(image, longwords({0x60fe60fe}));  // bra.s *
  const Guest guest(image);
  EXPECT_EQ(guest.launch.model->registers()[m68000_register::A0 + 4] + 12,
            guest.launch.model->pc());
}

TEST(GivingUp, IsNotWhatAProgramDoesThatGoesOnToPrint) {
  Guest guest(opener("level", "move.l #name,d1\njmp -948(a6) | PutStr"));
  EXPECT_EQ(guest.run(), Halt::Exit);
  EXPECT_THAT(guest.launch.model->console(),
              StartsWith("level\n[the program could not open \"level\""));
}

TEST(GivingUp, IsNotWhatAProgramDoesThatQuitsFiveSecondsLater) {
  const auto after = [](unsigned ticks) {
    return opener("scores", fmt::format("move.l #{},d1\njmp -198(a6) | Delay", ticks));
  };
  EXPECT_REFUSED(Guest(after(245)).run(300), "scores");
  EXPECT_EQ(Guest(after(255)).run(300), Halt::Exit);
}

TEST(GivingUp, OverMemoryNamesTheOptionUnlessLessWillDo) {
  const std::string ask = "move.l #600000,d0\nmoveq #2,d1\njsr -198(a6)\n";
  EXPECT_REFUSED(Guest(program_of(ask + "rts")).run(), "586 KB of chip RAM; see --chip-ram");
  EXPECT_EQ(Guest(program_of(ask + "move.l #300000,d0\njmp -198(a6)")).run(), Halt::Exit);
}

TEST(GivingUp, OverALibraryCountsUnlessTheProgramGetsOnWithout) {
  const std::string gets_on =
      "open locale.library\nmove.l 4.w,a6\nmoveq #8,d0\nmoveq #0,d1\njsr -198(a6)\n";
  EXPECT_REFUSED(Guest(program_of("open lowlevel.library\nrts")).run(),
                 "lowlevel.library; boot it with --rom");
  EXPECT_EQ(Guest(program_of(gets_on + "moveq #0,d0\nrts")).run(), Halt::Exit);
  EXPECT_REFUSED(Guest(program_of(gets_on + "moveq #20,d0\nrts")).run(), "locale.library");
}

TEST(GivingUp, WithAFailureAndNoWordIsRemarkedOn) {
  Guest guest(program_of("moveq #20,d0\nrts"));
  guest.run();
  EXPECT_EQ(guest.launch.model->console(), "[the program returned 20, for a failure]\n");
}

TEST(GivingUp, ByResettingTheMachineIsACrash) {
  EXPECT_EQ(Guest(program_of("jmp 0xfc0002")).run(), Halt::Crash);
}

TEST(Console, HasRawPutCharAndTheSerialPortInUtf8) {
  Guest guest(program_of("move.b #0xe4,d0\njsr -516(a6)\nmove.w #0x121,0xdff030\nrts"));
  guest.run();
  EXPECT_EQ(guest.launch.model->console(), "\u00e4!");
}

TEST(Console, KeepsTheEndOfALongText) {
  a500::ConsoleText console;
  for (unsigned n = 0; n < 5 * a500::ConsoleText::kept_size; ++n) console.put('a');
  console.put('z');
  EXPECT_EQ(console.text().size(), a500::ConsoleText::kept_size);
  EXPECT_THAT(console.text(), EndsWith("az"));
}

TEST(StartUpCode, FindsTheKeyboardAmongTheDevicesAndNoZeroInAVector) {
  EXPECT_THAT(Guest(program_of(R"(
        lea     350(a6),a0
        lea     name(pc),a1
        jsr     -276(a6)                | FindName
        move.l  d0,a0
        moveq   #0,d0
        move.b  8(a0),d0
        keep
        tst.b   14.w
        sne     d0
        keep
        rts
name:   .asciz  "keyboard.device")"))
                  .results(),
              ElementsAre(3, 255));
}

}  // namespace
}  // namespace latchtrace::test
