// The files that go with a program: its symbols, its archive, its folder and the user's ROMs.

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "recorder/archives.hpp"
#include "recorder/release.hpp"
#include "recorder/request.hpp"
#include "recorder/sources.hpp"
#include "schemas/notation.hpp"
#include "symbols/linked.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

// SYS 2061, and a loop there.
constexpr std::string_view stub = "*=$0801\n!byte $0b,8,10,0,$9e,$32,$30,$36,$31,0,0,0\n";

class Files : public testing::Test {
 protected:
  std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories(path(name).parent_path());
    write_file(path(name), text);
  }
  Outcome shell(const std::string& command) const {
    return run({"bash", "-ec", "lt=" + tool_path().string() + "; " + command}, folder_.path());
  }
  void make(const std::string& command) const {
    const Outcome made = shell(command);
    ASSERT_EQ(made.status, 0) << made.out << made.err;
  }
  void make_prg(const std::string& name, const std::string& code = "start jmp start\n") const {
    assemble_c64(folder_.path(), name, std::string(stub) + code);
  }
  Header names_of(const std::string& program, const RecordOptions& options = {}) const {
    const LaunchRequest request = make_request(path(program), options);
    return {.machine = request.machine, .symbols = launch(request).symbols};
  }
  NamedFile file(const std::string& name) const { return {name, read_file(path(name), 1U << 20U)}; }

  // A stripped executable, and the ELF file and map of the same source.
  void link_amiga(const std::string& name, const std::string& first_line = "nop") const {
    write(name + ".s", ".text\n.globl _start, step, lives\n_start: " + first_line +
                           "\n bsr step\n bra _start\nstep:\n addq.w #1,lives\n rts\n"
                           ".data\n.word 0\nlives: .word 3\n");
    make(fmt::format(
        "python3 {1} {0}.s --strip -o {0}.exe;"
        "m68k-linux-gnu-as -m68000 --register-prefix-optional --gdwarf-5 {0}.s -o {0}.o;"
        "m68k-linux-gnu-ld -Ttext=0 -Map={0}.map {0}.o -o {0}.elf",
        name, source_path("scripts/assemble_amiga.py").string()));
  }

 private:
  ScratchFolder folder_;
};

TEST_F(Files, AnElfFileBesideAnExecutableGivesNamesAndLines) {
  link_amiga("game");
  std::filesystem::remove(path("game.map"));
  const Header header = names_of("game.exe");
  EXPECT_EQ(parse_address("lives", header), parse_address("hunk1+2", header));
  EXPECT_EQ(header.symbols.source_of(parse_address("step", header)), "game.s:7");
  EXPECT_EQ(header.symbols.source_of(parse_address("step+6", header)), "game.s:8");
}

TEST_F(Files, GnuLdsMapGivesNames) {
  link_amiga("game");
  std::filesystem::remove(path("game.elf"));
  const Header header = names_of("game.exe");
  EXPECT_EQ(parse_address("lives", header), parse_address("hunk1+2", header));
  EXPECT_EQ(parse_address("_start", header), parse_address("hunk0", header));
}

TEST_F(Files, AnotherBuildsElfFileIsRefusedIfNamedAndPassedOverIfNot) {
  link_amiga("game");
  link_amiga("old", "moveq #1,d0");
  EXPECT_THAT([&] { names_of("game.exe", {.symbols = {path("old.elf")}}); },
              ThrowsMessage<Error>(HasSubstr("old.elf: its symbols are those of another build")));
  make("rm game.map; mv old.elf game.elf");
  EXPECT_EQ(names_of("game.exe").symbols.name_count(), 0);
}

// The 68000's linker stands in for llvm-mos's, with the machine's number put right.
TEST_F(Files, AnElfFileBesideAPrgKeepsItsAddresses) {
  make_prg("game");
  write("game.s", ".text\n.globl _start\n_start: nop\nnext: nop\n");
  make(
      "rm game.lbl; m68k-linux-gnu-as --gdwarf-4 game.s -o game.o;"
      "m68k-linux-gnu-ld -Ttext=0x810 game.o -o game.prg.elf");
  EXPECT_EQ(names_of("game.prg").symbols.name_count(), 0) << "it is for another CPU";
  Bytes elf = file("game.prg.elf").bytes;
  elf[18] = 6502 % 256;
  elf[19] = 6502 / 256;
  write_file(path("game.prg.elf"), elf);
  const SymbolTable symbols = names_of("game.prg").symbols;
  EXPECT_EQ(symbols.find("next"), 0x812);
  EXPECT_EQ(symbols.source_of(0x812), "game.s:4");
}

TEST(LinkerMaps, ThoseOfVlinkAndLldAreRead) {
  for (const std::string_view text :
       {"Section mapping (numbers in hex):\n---\n  00000000 CODE  (size 12, allocated 10)\n"
        "           00000000 - 00000012 main.o(CODE)\n\nSymbols of CODE:\n"
        "  0x00000004 SPEED: local abs, size 0\n  0x00000008 loop: local reloc, size 0\n",
        "     VMA      LMA     Size Align Out     In      Symbol\n"
        "       0        0       12     1 .text\n"
        "       0        0       12     1         main.o:(.text)\n"
        "       8        8        4     1                 loop\n"
        "       0        0       40     1 .debug_info\n"}) {
    const auto sections = read_linked({"map", {text.begin(), text.end()}});
    ASSERT_TRUE(sections && sections->size() == 1) << text;
    EXPECT_EQ(sections->front().size, 0x12);
    EXPECT_THAT(sections->front().symbols, ElementsAre(Symbol{"loop", 8}));
  }
}

TEST_F(Files, Ld65sMapNamesACProgramsFunctions) {
  write("game.c", "int main(void) { return 0; }\n");
  make("cl65 -t c64 -m game.map -Ln labels.txt -o game.prg game.c");
  const auto main = names_of("game.prg").symbols.find("_main");
  ASSERT_TRUE(main);
  EXPECT_EQ(main, names_of("game.prg", {.symbols = {path("labels.txt")}}).symbols.find("_main"));
}

TEST_F(Files, XasLabelsAreRead) {
  write("game.s",
        " .word $0801\n *=$0801\n .byte $0b,8,10,0,$9e,$32,$30,$36,$31,0,0,0\n"
        " nop\nwait jmp wait\n");
  make("xa -o game.prg -l game.lbl game.s");
  EXPECT_EQ(names_of("game.prg").symbols.find("wait"), 0x080e);
}

TEST_F(Files, DasmsListingCountsAMacroToItsCall) {
  write("game.asm",
        " processor 6502\n org $801\n .byte $0b,8,10,0,$9e,$32,$30,$36,$31,0,0,0\n"
        " mac twice\n nop\n nop\n endm\n twice\nface jmp face\n");
  make("dasm game.asm -ogame.prg -lgame.lst");
  const SymbolTable symbols = names_of("game.prg").symbols;
  EXPECT_EQ(symbols.source_of(0x080e), "game.asm:8");
  EXPECT_EQ(symbols.source_of(0x0811), "game.asm:9");
  EXPECT_EQ(symbols.source_of(0x0812), "");
}

TEST_F(Files, A64tassListingPlacesCodeWhereItRuns) {
  write("code.s",
        "*=$0801\n.byte $0b,8,10,0,$9e,$32,$30,$36,$31,0,0,0\n rts\n"
        ".logical $c000\n lda #5\n.here\n");
  write("game.s", ".include \"code.s\"\n");
  make("64tass -q -o game.prg -L game.lst --line-numbers game.s");
  const SymbolTable symbols = names_of("game.prg").symbols;
  EXPECT_EQ(symbols.source_of(0x080d), "code.s:3");
  EXPECT_EQ(symbols.source_of(0xc001), "code.s:5");
  EXPECT_EQ(symbols.source_of(0xc002), "");
}

TEST_F(Files, ScopesNestAndMayBeLeftOutWhereThatIsClear) {
  write("game.s",
        ".scope player\n.proc move\ncount: .byte 0\n.endproc\n.endscope\n"
        ".scope enemy\n.proc move\ncount: .byte 0\nspeed: .byte 0\n.endproc\n.endscope\n");
  make("cl65 -t c64 -C c64-asm.cfg -u __EXEHDR__ -g -Wl --dbgfile,game.dbg -o game.prg game.s");
  const Header header = names_of("game.prg");
  EXPECT_EQ(parse_address("enemy.move.count", header), 0x080e);
  EXPECT_EQ(parse_address("move.speed+1", header), 0x0810);
  EXPECT_THAT([&] { parse_address("move.count", header); },
              ThrowsMessage<Error>(AllOf(HasSubstr("player.move.count"), HasSubstr("enemy.move"))));
}

TEST_F(Files, ANameOfTwoPlacesIsRefusedAndTheLabelBeforeItTellsThemApart) {
  make_prg("game");
  write("game.lbl",
        "; ****** labels ******\nal 810 .player\nal 812 .count\nal 814 .enemy\nal 816 .count\n");
  const Header header = names_of("game.prg");
  EXPECT_THAT([&] { parse_address("count+1", header); },
              ThrowsMessage<Error>(HasSubstr("player.count ($812), enemy.count ($816)")));
  EXPECT_EQ(parse_address("enemy.count", header), 0x0816);
}

TEST_F(Files, StrayFilesBesideAProgramDoNotStopIt) {
  make_prg("game");
  write("game.map", std::string_view("\0\1\2\3", 4));
  write("game.lst", "things to do\n");
  write("game.lbl", "a shopping list\n");
  EXPECT_EQ(names_of("game.prg").symbols.name_count(), 0);
  link_amiga("demo");
  write("demo.lst", "things to do\n");
  EXPECT_TRUE(names_of("demo.exe").symbols.find("step"));
}

TEST_F(Files, NoOutputReplacesAFileThatIsRead) {
  make_prg("game");
  const std::string labels = read_text(path("game.lbl"));
  EXPECT_EQ(shell("$lt record game.prg -o game.lbl --frames 1").status, 2);
  EXPECT_EQ(shell("$lt diff game.prg game.prg --html game.lbl --frames 1").status, 2);
  EXPECT_EQ(read_text(path("game.lbl")), labels);
}

TEST_F(Files, AKilledCommandsDraftGoesWithTheNextOutputAndALiveOneStays) {
  make_prg("game");
  const OutputFile live(path("other.ltr"));
  make(
      "touch .latchtrace-1-0.part mine.part; touch -d '1 hour ago' .latchtrace-*.part mine.part;"
      "touch .latchtrace-2-0.part; $lt record game.prg -o game.ltr --frames 1");
  EXPECT_FALSE(std::filesystem::exists(path(".latchtrace-1-0.part")));
  EXPECT_EQ(shell("ls -A | grep -c 'part$'").out, "3\n");
}

// A header of level 0 or 1 with no protection bits, and the bytes as they are.
Bytes lha_of(std::string_view name, ByteView bytes, unsigned level = 0) {
  unsigned crc = 0;
  for (const std::uint8_t byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1U ^ ((crc & 1U) != 0 ? 0xa001 : 0);
  }
  Bytes lha{0, 0, '-', 'l', 'h', '0', '-'};
  const auto add = [&](std::size_t number, int size) {
    for (int i = 0; i < size; ++i) lha.push_back(number >> 8 * i);
  };
  add(bytes.size(), 4);
  add(bytes.size(), 4);
  add(0, 5);
  add(level, 1);
  add(name.size(), 1);
  lha.insert(lha.end(), name.begin(), name.end());
  add(crc, 2);
  if (level == 1) add('A', 3);  // the system, and no further header
  lha[0] = lha.size() - 2;
  for (std::size_t i = 2; i < lha.size(); ++i) lha[1] += lha[i];
  lha.insert(lha.end(), bytes.begin(), bytes.end());
  lha.push_back(0);
  return lha;
}

TEST_F(Files, APackedProgramIsTheSameProgram) {
  make_prg("game");
  write("notes.txt", "read me\n");
  make(
      "gzip -k game.prg; tar czf all.tgz game.prg notes.txt;"
      "python3 -m zipfile -c all.zip notes.txt game.prg game.lbl");
  write_file(path("all.lha"), lha_of("game.prg", file("game.prg").bytes));
  for (const char* name : {"game.prg.gz", "all.tgz", "all.zip", "all.lha"}) {
    EXPECT_EQ(kind_of_source(path(name)), SourceKind::Program) << name;
    EXPECT_EQ(make_request(path(name), {}).program.bytes, file("game.prg").bytes) << name;
  }
  EXPECT_EQ(names_of("all.zip").symbols.find("start"), 0x080d);
  make("gzip notes.txt");
  EXPECT_EQ(kind_of_source(path("notes.txt.gz")), SourceKind::Log);
}

TEST_F(Files, OfSeveralProgramsOneMustBeChosen) {
  make_prg("intro");
  make_prg("game", "nop\nrts\n");
  make("python3 -m zipfile -c all.zip intro.prg game.prg; cp all.zip Game.zip");
  EXPECT_THAT([&] { make_request(path("all.zip"), {}); },
              ThrowsMessage<Error>(HasSubstr("choose one with --file: game.prg, intro.prg")));
  const LaunchRequest chosen = make_request(path("all.zip"), {.settings = {{"file", "INTRO.PRG"}}});
  EXPECT_EQ(chosen.program.bytes, file("intro.prg").bytes);
  EXPECT_FALSE(chosen.settings.contains("file"));
  EXPECT_EQ(make_request(path("Game.zip"), {}).program.bytes, file("game.prg").bytes);
}

TEST_F(Files, ASetOfDisksStartsFromItsFirst) {
  for (const char* side : {"side2.d64", "side1.d64", "side3.d64"}) write(side, side);
  make("python3 -m zipfile -c demo.zip side2.d64 side1.d64 side3.d64");
  const Release release = release_in(file("demo.zip"), "");
  EXPECT_EQ(release.program.name, "demo.zip/side1.d64");
  EXPECT_THAT(release.disks, ElementsAre(Field(&NamedFile::name, "demo.zip/side2.d64"),
                                         Field(&NamedFile::name, "demo.zip/side3.d64")));
}

TEST_F(Files, AnExecutableTakesItsFolderButNothingHiddenAndNoTrace) {
  link_amiga("game");
  for (const char* name : {"out/data/level", "out/.git/config", "out/old.ltr"}) write(name, "x");
  make("cp game.exe out/game; python3 -m zipfile -c release.zip out");
  EXPECT_THAT(make_request(path("game.exe"), {.folder = path("out")}).files,
              ElementsAre(Field(&NamedFile::name, "data/level"), Field(&NamedFile::name, "game")));
  EXPECT_EQ(make_request(path("release.zip"), {}).files.front().name, "data/level");
  EXPECT_THAT([&] { make_request(path("game.exe"), {.folder = path("none")}); },
              ThrowsMessage<Error>(HasSubstr("none: cannot read the folder")));
}

TEST_F(Files, AnAmigasLhaFileHasProtectionBitsCommentsAndLatin1Names) {
  using namespace std::string_view_literals;
  Bytes lha = lha_of("fran\347ais", Bytes(3), 1);
  lha.pop_back();
  std::ranges::copy(lha_of("game\0a comment"sv, Bytes(5), 1), std::back_inserter(lha));
  EXPECT_THAT(
      files_in_archive({"game.lha", lha}),
      ElementsAre(Field(&NamedFile::name, "fran\u00e7ais"), Field(&NamedFile::name, "game")));
}

TEST_F(Files, DamagedAndOversizedArchivesAreRefused) {
  make_prg("game");
  Bytes lha = lha_of("game.prg", file("game.prg").bytes);
  lha[lha.size() - 2] ^= 1U;
  EXPECT_THAT(([&] {
                files_in_archive({"bad.lha", lha});
              }),
              ThrowsMessage<Error>(HasSubstr("bad.lha: cannot unpack it")));
  make(fmt::format("head -c {} /dev/zero | gzip -1 > big.adz", max_folder_size + 1));
  EXPECT_THAT([&] { files_in_archive(file("big.adz")); },
              ThrowsMessage<Error>(HasSubstr("big.adz: it holds more than the limit")));
  make(
      fmt::format("head -c {} /dev/zero | gzip -1 | tee 1.adz > 2.adz;"
                  "python3 -m zipfile -c set.zip 1.adz 2.adz",
                  max_folder_size / 2 + 1));
  EXPECT_THAT([&] { release_in(file("set.zip"), ""); },
              ThrowsMessage<Error>(HasSubstr("set.zip: it holds more than the limit")));
}

TEST_F(Files, RomsNamedInTheEnvironmentServeARecordingAndItsReplay) {
  make_prg("game", "sei\nlda #$33\nsta 1\nlda $d000\nsta $c000\nwait jmp wait\n");
  write("mine.bin", std::string(4096, '\x5a'));
  const std::string own = "export LATCHTRACE_C64_ROMS=mine.bin; ";
  EXPECT_THAT(shell(own + "$lt record game.prg -o t.ltr --frames 2; $lt info t.ltr;"
                          "$lt replay t.ltr --peek 0xc000:1")
                  .out,
              AllOf(HasSubstr("chargen: mine.bin"), HasSubstr("c000  5a")));
  EXPECT_THAT(shell("$lt replay t.ltr").err, HasSubstr("recorded with mine.bin"));
  EXPECT_THAT(shell("$lt record game.prg -o t.ltr --firmware own").err,
              HasSubstr("LATCHTRACE_C64_ROMS lists no ROM"));
}

TEST_F(Files, TheOtherMachinesRomsNeedNotBeThere) {
  make_prg("game");
  make("LATCHTRACE_A500_ROMS=gone.rom $lt record game.prg -o t.ltr --frames 2");
}

TEST_F(Files, AProgramThatIsHeldAgainstATraceGetsItsDisks) {
  make_prg("game");
  write("data.d64", std::string(174848, '\0'));
  make("$lt record game.prg --disk data.d64 -o t.ltr --frames 2");
  const auto [recorded, repeated] = open_runs({path("t.ltr")}, {path("game.prg")});
  EXPECT_THAT(repeated.header().disks, ElementsAre(Field(&NamedFile::name, "data.d64")));
}

// That release recorded this program, which read white where it now reads light blue.
TEST_F(Files, ATraceOfTheFirstReleaseOnOpenRomsStillServesAsAGolden) {
  make_prg("game", "lda $d800\nsta $c000\nwait jmp wait\n");
  write("latchtrace.toml",
        "[[case]]\nname = 'game'\nprogram = 'game.prg'\nframes = 2\ngolden = 'old.ltr'\n");
  std::filesystem::copy(source_path("tests/files/open-roms-0.1.0.ltr"), path("old.ltr"));
  make("$lt replay old.ltr; $lt diff old.ltr game.prg; $lt golden check");
  make("cp old.ltr kept.ltr; $lt golden accept; $lt golden check");
  EXPECT_EQ(shell("$lt diff kept.ltr old.ltr").status, 1);
}

TEST_F(Files, ATraceOrASuiteThatWasMadeWithoutThemDoesWithout) {
  make_prg("game", "sei\nlda #$33\nsta 1\nlda $d000\nsta $d020\nwait jmp wait\n");
  write("mine.bin", std::string(4096, '\x5a'));
  write("latchtrace.toml", "[[case]]\nname = \"game\"\nprogram = \"game.prg\"\nframes = 2\n");
  make(
      "$lt record game.prg -o t.ltr --frames 2; $lt golden record;"
      "export LATCHTRACE_C64_ROMS=mine.bin; $lt diff t.ltr game.prg; $lt golden check");
}

}  // namespace
}  // namespace latchtrace::test
