#include <random>

#include "models/a500/media/program.hpp"
#include "symbols/listing.hpp"
#include "tests/a500_media/helpers.hpp"

namespace latchtrace::test {
namespace {

using namespace a500;
using testing::ElementsAre;

// Three hunks: code with both kinds of relocation, chip data that is longer in memory, and BSS.
// clang-format off
const Bytes three_hunks = longwords({
    0x3f3, 0, 3, 0, 2,  3, 0x40000004, 100,
    0x3e9, 3,  4, 8, 0x4e754e71,
    0x3ec, 1, 1, 0, 0,
    0x3f7, 0x00010002, 0x00040000,
    0x3f0, 1, 0x656e6400, 8, 0,
    0x3f1, 7, 4, 0x4c494e45, 2, 0x7372632f, 0x612e7300, 19, 4,
    0x3f2,
    0x400003ea, 1, 0xcafebabe, 0x3f2,
    0x3eb, 100, 0x3f2,
});
// clang-format on

TEST(HunkFile, RelocatesAndPadsEachHunk) {
  const auto hunks = parse_hunks(three_hunks, "x");
  const Address addresses[] = {0x1000, 0x2000, 0x3000};
  ASSERT_EQ(hunks.size(), 3);
  EXPECT_EQ(relocated(hunks, 0, addresses), longwords({0x2004, 0x3008, 0x4e754e71}));
  EXPECT_EQ(relocated(hunks, 1, addresses), longwords({0xcafebabe, 0, 0, 0}));
  EXPECT_EQ(relocated(hunks, 2, addresses), Bytes(400));
  EXPECT_EQ(hunks[1].memory, MemoryKind::Chip);
  EXPECT_THAT(hunks[0].symbols, ElementsAre(Symbol{"end", 8}));
  EXPECT_THAT(hunks[0].lines, ElementsAre(SourceLine{8, 0, "a.s", 19}));
}

TEST(HunkFile, EveryTruncationIsRefused) {
  for (std::size_t size = 4; size < three_hunks.size(); ++size) {
    EXPECT_REFUSED(parse_hunks(ByteView(three_hunks).first(size), "x"), "cut short") << size;
  }
}

TEST(HunkFile, NamesWhatIsWrong) {
  const auto changed = [](std::size_t index, std::uint32_t value) {
    Bytes file = three_hunks;
    put_longword(file, 4 * index, value);
    return find_program({"game", file});
  };
  EXPECT_REFUSED(find_program({"game", {}}), "game: the file is empty");
  EXPECT_REFUSED(find_program({"game", bytes_of("hello")}), "neither an Amiga executable");
  EXPECT_REFUSED(changed(0, 0x3e7), "must be linked");
  EXPECT_REFUSED(changed(4, 0xffffffff), "the limit is 4096");
  EXPECT_REFUSED(changed(7, 0x3fffffff), "more than an Amiga 500 can have");
  EXPECT_REFUSED(changed(5, 2), "the header gives it 8");
  EXPECT_REFUSED(changed(15, 3), "hunk 3, which does not exist");
  EXPECT_REFUSED(changed(16, 9), "past its end");
}

Bytes noise(std::size_t size) {
  std::mt19937 random(size);
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = random();
  return bytes;
}

TEST(Volume, ReadsADiskThatAnotherToolMade) {
  REQUIRE_SHARED("cases/boxes");
  const Bytes image = file_at(shared_path("cases/boxes/wrong.adf"));
  const auto volume = Volume::mount(image, "wrong.adf").value();
  EXPECT_EQ(volume.read(volume.find("DF0:Wrong").value()),
            file_at(shared_path("cases/boxes/wrong.exe")));
}

TEST(Volume, FilesOfAnyLengthComeBackFromBothFileSystems) {
  for (const FileSystem system : {FileSystem::Old, FileSystem::Fast}) {
    for (const std::size_t size : {0, 1, 488, 512, 72 * 488, 72 * 512 + 1, 600'000}) {
      const Bytes image = disk_of({{"data/deep/file", noise(size)}}, system);
      const auto volume = Volume::mount(image, "x").value();
      EXPECT_TRUE(volume.read(volume.find(":DATA/deep//deep/file").value()) == noise(size)) << size;
    }
  }
}

TEST(Volume, AHardDiskHoldsMoreThanTheBitmapsInItsRootCover) {
  const DiskFile files[] = {{"large", Bytes(52'000'000, 1)},
                            {"LARGE", {}},
                            {"a name that is longer than thirty letters", noise(9)}};
  const Bytes image = make_hard_disk(files, FileSystem::Fast);
  const auto volume = Volume::mount(image, "x", image.size() / disk::block_size / 2).value();
  EXPECT_NE(longword_at(image, image.size() / 2 + disk::BitmapExtension), 0);
  EXPECT_EQ(volume.find("Large").value().size, 52'000'000);
  EXPECT_EQ(volume.read(volume.find(files[2].path).value()), noise(9));
}

void rewrite(Bytes& image, std::uint32_t block, std::size_t field, std::uint32_t value) {
  const auto bytes = std::span(image).subspan(block * disk::block_size, disk::block_size);
  put_longword(bytes, field, value);
  put_longword(bytes, disk::Checksum, longword_at(bytes, disk::Checksum) - disk::block_sum(bytes));
}

TEST(Volume, DamageIsNamedAndLoopsEnd) {
  const Bytes sound = disk_of({{"game", noise(100'000)}});
  const std::uint32_t header = Volume::mount(sound, "x").value().find("game").value().block;
  const auto changed = [&](std::size_t field, std::uint32_t value) {
    Bytes image = sound;
    rewrite(image, header, field, value);
    return find_program({"x.adf", image});
  };
  EXPECT_REFUSED(changed(disk::NextInChain, header), "loops");
  EXPECT_REFUSED(changed(disk::data_pointer(1), header + 1), "the blocks of game loop");
  EXPECT_REFUSED(changed(disk::data_pointer(1), 5000), "block 5000, which is not on the disk");
  EXPECT_REFUSED(changed(disk::FileSize, 0xffffffff), "more than the disk holds");

  Bytes flipped = sound;
  flipped[(header + 1) * disk::block_size + 100] ^= 1U;
  EXPECT_REFUSED(find_program({"x.adf", flipped}), "wrong checksum");
  EXPECT_REFUSED(find_program({"x.adf", {sound.begin(), sound.end() - 1}}), "cut short");
  EXPECT_REFUSED(find_program({"x.adf", Bytes(sound.size())}), "no AmigaDOS file system");
}

Program started_by(std::string_view script, std::string_view wanted = {}) {
  return find_program({"x", disk_of({{"s/Startup-Sequence", bytes_of(script)},
                                     {"s/next", bytes_of("tool")},
                                     {"c/tool", three_hunks},
                                     {"c/bcpl", executable_of(longwords({0x286a0164, 0x700c4e95}))},
                                     {"intro", three_hunks},
                                     {"my games/game", three_hunks}})},
                      wanted);
}

TEST(StartupSequence, StartsTheFirstCommandThatIsNotHousekeeping) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"intro", "x: intro"},
      {"\xef\xbb\xbf; boot\r\n\r\n  C:SetPatch >NIL:\r\necho \"a;b\"\r\n\tDF0:INTRO ; go\r\ntool",
       "x: intro"},
      {"tool\n", "x: tool"},
      {"cd \"my games\"\ngame", "x: game"},
      {"assign g: \"sys:my games\"\nrun >nil: <nil: g:game\nendcli", "x: game"},
      {"execute next", "x: tool"},
      {"if exists nothing\ntool\nelse\nintro\nendif", "x: intro"},
      {"if A eq a\ntool\nelse\nintro\nendif", "x: tool"},
      {"if not val 9 ge 10\ntool\nendif\nintro", "x: tool"},
      {"if warn\nskip on\nendif\ntool\nlab on\nintro", "x: tool"},
      {"skip on\nintro\nlab off\nintro\nlab ON\ntool", "x: tool"},
      {"bcpl\ntool", "x: tool"},
      {"echo nothing", "x: intro"},  // the only executable in the root
  };
  for (const auto& [script, name] : cases) EXPECT_EQ(started_by(script).name, name) << script;
  EXPECT_EQ(started_by("stack 20000\nintro >nil: -l 3").arguments, "-l 3");
  EXPECT_EQ(started_by("stack 20000\nintro").stack_size, 20000);
  EXPECT_EQ(started_by("intro\ntool fast", "c/tool").arguments, "fast");
  EXPECT_REFUSED(started_by("gmae"), "runs \"gmae\", which is not on the disk");
  EXPECT_REFUSED(started_by("execute startup-sequence"), "without end");
  EXPECT_REFUSED(started_by("s/next"), "x: next: not an Amiga executable");
}

std::vector<Hunk> with_listing(std::string_view text) {
  std::vector<Hunk> hunks{{.size = 8, .bytes = longwords({0x70055440, 0x4e714e75})}, {.size = 100}};
  add_listing(hunks, {"game.lst", bytes_of(text)});
  return hunks;
}

// Both as vasm 2.0 writes them.
constexpr std::string_view wide_listing = R"(Sections:
00: "code" (0-8)
01: "b" (0-64)

Source: "src/game.asm"
                            	     1: VAL = 5
00:00000000 7005            	     3: start:	moveq #VAL,d0
                            	     8: .loop	m 2
00:00000002 5440            	     1M 	addq.w #2,d0
00:00000004 4E71            	     2M 	nop

Source: "inc.i"
00:00000006 4E75            	     1: helper:	rts
01:00000000 00              	     2: buf	ds.b 100
01:00000001 *

Symbols by name:
VAL                              E:00000005
buf                             01:00000000
helper                          00:00000006

Symbols by value:
00000000 buf
)";

constexpr std::string_view old_listing = R"(F00:0003       start:	moveq #VAL,d0
               S01:00000000:  70 05
F01:0001       helper:	rts
               S01:00000006:  4E 75
F01:0002       buf	ds.b 100

Sections:
S01  code
S02  my data

Sources:
F00  game.asm
F01  inc.i

Symbols:
buf LAB (0) UNUSED sec=my data 
helper LAB (0x6) sec=code 
 start .loop LAB (0x2) UNUSED sec=code 
VAL EXPR(5=0x5) EQU 
)";

TEST(VasmListing, GivesLabelsAndLinesInBothFormats) {
  for (const std::string_view text : {wide_listing, old_listing}) {
    const auto hunks = with_listing(text);
    EXPECT_THAT(hunks[0].symbols, ElementsAre(Symbol{"helper", 6}));
    EXPECT_THAT(hunks[1].symbols, ElementsAre(Symbol{"buf", 0}));
    EXPECT_EQ(hunks[0].lines.front(), (SourceLine{0, 0, "game.asm", 3}));
    EXPECT_EQ(hunks[0].lines.back(), (SourceLine{6, 0, "inc.i", 1}));
  }
  EXPECT_EQ(with_listing(wide_listing)[0].lines[1], (SourceLine{2, 0, "game.asm", 8}));
}

TEST(VasmListing, OneOfAnotherBuildIsRefused) {
  std::string stale(wide_listing);
  stale.replace(stale.find("5440"), 4, "4E71");
  EXPECT_REFUSED(with_listing(stale), "game.lst: this listing is not of this build");
  EXPECT_REFUSED(with_listing("al C:0810 .start\n"), "not a vasm listing");
}

}  // namespace
}  // namespace latchtrace::test
