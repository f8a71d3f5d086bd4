#include <gmock/gmock.h>

#include "analysis/frame_cache.hpp"
#include "analysis/runtime.hpp"
#include "models/a500/media/hunk_symbols.hpp"
#include "replayer/place.hpp"
#include "replayer/queries/profile.hpp"
#include "tests/replayer/programs.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TEST(Names, Elf2hunksSizesEndTheirSymbols) {
  const SymbolTable table({{0x1000, 0x100, 0}}, {{"_edata@0", 0x1000}, {"main@1c", 0x1000}}, {});
  EXPECT_EQ(table.describe(0x101b), "main+27");
  EXPECT_EQ(table.describe(0x101c), "");
  EXPECT_EQ(table.find("main@1c"), 0x1000);
}

TEST(Names, ALineEndsWhereAnotherRoutineBegins) {
  const SymbolTable table({{0x1000, 0x100, 0}},
                          {{"start", 0x1000}, {".again", 0x1002}, {"library", 0x1008}},
                          {{0x1000, 0, "a.s", 5}});
  EXPECT_EQ(table.source_of(0x1006), "a.s:5");
  EXPECT_EQ(table.source_of(0x1008), "");
}

// jsr 8; bra.s *; nop; rts
TEST(Names, CodeThatOnlyTheLinkerLeadsToHasNone) {
  const a500::Hunk hunks[] = {
      {.size = 12,
       .bytes = {0x4e, 0xb9, 0, 0, 0, 8, 0x60, 0xfe, 0x4e, 0x71, 0x4e, 0x75},
       .relocations = {{2, 0}},
       .symbols = {{"main", 0}},
       .lines = {{0, 0, "main.s", 3}}}};
  const Address addresses[] = {0x1000};
  const SymbolTable table = a500::symbols_of(hunks, addresses);
  EXPECT_EQ(table.describe(0x1006), "main+6");
  EXPECT_EQ(table.describe(0x100a), "");
  EXPECT_EQ(table.source_of(0x100a), "");
}

TEST(Names, DasmsListIsRead) {
  const ScratchFolder folder;
  const auto program = assemble_c64(folder.path(), "game", "*=$1000\nnop : nop : jmp *");
  std::filesystem::remove(folder.path() / "game.lbl");
  write_file(folder.path() / "game.sym",
             "--- Symbol List (sorted by symbol)\n"
             "3.loop                   1002              (R )\n"
             "counter                  1001              (RS)\n"
             "start                    1000                  \n"
             "--- End of Symbol List.\n");
  const Trace trace = record_on_the_spot(program, {.frames = 1, .entry = "start"});
  EXPECT_EQ(trace.header().symbols.describe(0x1001), "start+1");
  EXPECT_EQ(trace.header().symbols.describe(0x1002), "start.loop");
}

constexpr std::string_view c_program = R"(#include <string.h>
void clear(void) {
  memset((void*)0x0400, 7, 40);
}
void main(void) {
  for (;;) clear();
}
)";

// The store is memset's, with either kind of symbol file.
Point store_of_c_program(const std::string& symbols) {
  const ScratchFolder folder;
  write_file(folder.path() / "game.c", c_program);
  const Outcome built = run({"cl65", "-t", "c64", "-g", "-Ln", "game.lbl", "-Wl",
                             "--dbgfile,game.dbg", "-o", "game.prg", "game.c"},
                            folder.path());
  if (built.status != 0) fail("{}", built.err);
  const Trace trace = record_on_the_spot(folder.path() / "game.prg",
                                         {.frames = 3, .symbols = {folder.path() / symbols}});
  const Place place = place_named(trace, "write:0x0401");
  FrameCache frames(trace);
  Point point = point_at(trace.header(), frames.frame(place.frame), place.step);
  EXPECT_TRUE(Runtime(trace.header()).holds(point.pc));
  EXPECT_FALSE(
      Runtime(trace.header()).holds(trace.header().symbols.find("_clear").value_or(0) + 3));
  Point* const points[] = {&point};
  show_at_callers(trace, points);
  EXPECT_EQ(point.pc, place.pc);
  return point;
}

TEST(Runtime, AStoreInCc65sLibraryIsShownAtTheCall) {
  if (run({"sh", "-c", "command -v cl65"}).status != 0) GTEST_SKIP() << "needs cc65";
  const Point by_debug_file = store_of_c_program("game.dbg");
  EXPECT_THAT(by_debug_file.symbol, StartsWith("_clear+"));
  EXPECT_EQ(by_debug_file.source, "game.c:3");
  EXPECT_THAT(by_debug_file.stack.front(), StartsWith("$"));
  EXPECT_THAT(by_debug_file.stack.at(2), testing::MatchesRegex(R"(_main.* \(game.c:6\))"));

  const Point by_labels = store_of_c_program("game.lbl");
  EXPECT_EQ(by_labels.symbol, by_debug_file.symbol);
  EXPECT_EQ(by_labels.within, "_memset");
}

// JSR, 2 PLAs and RTS take 6 + 8 + 6 cycles. `inline` takes 6, 2 * 7 for its address, 5 and 5.
TEST(CallStack, CountsRoutinesThatPopTheirReturnAddress) {
  const Trace trace = record_c64(R"(
-       jsr outer : jsr inline : jmp -
outer   jsr abort : brk
abort   pla : pla : rts
inline  pla : sta $fb : pla : sta $fc : inc $fb : jmp ($fb))",
                                 {.frames = 1});
  std::map<std::string, Cycle> cycles;
  for (const RoutineProfile& profile : profile_routines(trace, {}))
    cycles[trace.header().symbols.describe(profile.routine)] = profile.cycles.median;
  EXPECT_THAT(cycles,
              ElementsAre(std::pair("abort", 20), std::pair("inline", 30), std::pair("outer", 26)));
}

}  // namespace
}  // namespace latchtrace::test
