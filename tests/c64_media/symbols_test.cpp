#include <gmock/gmock.h>

#include "symbols/symbol_files.hpp"
#include "tests/c64_media/images.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

SymbolTable table_of(std::string_view text) {
  c64::Names names = c64::read_symbol_files({{"names", bytes_of(text)}});
  return {{{0x0801, 0x1000}}, names.symbols, names.lines};
}

TEST(C64Symbols, EveryAssemblersLabelsAreRead) {
  for (const char* text : {
           "al C:080d .start\n",
           "al 00080D .start\nbreak 080d\n",
           "\xef\xbb\xbfMy labels\r\n\r\n  AL c:$080D\t.start\r\n",
           "\tSTART_OF_CODE\t= $80d\n\tstart\t= $80d\t; unused\n",
           "name\t\t= \"x\"\nv\t\t:= 2061\nstart\t\t= 2061\n",
           "t.s:7:1: start = $080d\n",
           ".label start=$80d {\n}\n",
       }) {
    EXPECT_EQ(table_of(text).describe(0x080f), "start+2") << text;
  }
}

TEST(C64Symbols, ScopesBecomeDottedNames) {
  EXPECT_EQ(table_of("al 811 .draw:loop\n").find("draw.loop"), 0x0811);
  const SymbolTable table = table_of(
      ".namespace game {\n  .label draw=$810 {\n    .label loop=$811\n  }\n}\n.label after=$820\n");
  EXPECT_EQ(table.find("game.draw.loop"), 0x0811);
  EXPECT_EQ(table.find("after"), 0x0820);
}

// As llvm-mos and gcc write them.
TEST(C64Symbols, MangledNamesBecomeDottedNames) {
  const std::pair<const char*, const char*> names[] = {
      {"_Z12draw_settlerP7Settler", "draw_settler"},
      {"_ZL4seed", "seed"},
      {"_ZZ4pathhhE5queue", "path.queue"},
      {"_ZNK5Enemy4moveEh", "Enemy.move"},
      {"_ZN12_GLOBAL__N_14stepEv", "step"},
      {"_Z5clampIiET_S0_", "clamp"},
      {"_ZTV5Enemy", "_ZTV5Enemy"},
      {"_Zap", "_Zap"}};
  for (const auto& [mangled, name] : names) EXPECT_EQ(source_name_of(mangled), name);
}

TEST(C64Symbols, ALevelEditorsMapHoldsNoNames) {
  std::string json = "[\n";
  for (int i = 0; i < 100; ++i) json += "  {\n    \"tile\": 3\n  },\n";
  EXPECT_FALSE(c64::holds_names({"game.map", bytes_of(json)}));
}

TEST(C64Symbols, AFileOfTooManyLinesIsRefused) {
  EXPECT_THAT([] { table_of(std::string(max_symbol_file_lines + 1, '\n')); },
              ThrowsMessage<Error>(HasSubstr("names: it has more than the limit")));
}

TEST(C64Symbols, AcmesReportGivesSourceLines) {
  const ScratchFolder folder;
  write_file(folder.path() / "main.a", "*=$0810\n lda #1\n!source \"more.a\"\n rts\n");
  write_file(folder.path() / "more.a", "; add\nface sta $d020\n");
  ASSERT_EQ(run({"acme", "-o", "main.prg", "-r", "main.lst", "main.a"}, folder.path()).status, 0);
  const SymbolTable table = table_of(read_text(folder.path() / "main.lst"));
  EXPECT_EQ(table.source_of(0x0811), "main.a:2");
  EXPECT_EQ(table.source_of(0x0814), "more.a:2");
  EXPECT_EQ(table.source_of(0x0815), "main.a:4");
  EXPECT_EQ(table.source_of(0x0816), "");
}

TEST(C64Symbols, A64tassListingGivesSourceLines) {
  const SymbolTable table = table_of(
      ":1\t;******  Processing file: src/inc.s\n\n7\t.0817\ta9 64\t\tlda #$64\tlda #100\n");
  EXPECT_EQ(table.source_of(0x0818), "inc.s:7");
  EXPECT_EQ(table.source_of(0x0819), "");
}

TEST(C64Symbols, KickAssemblersDebugDumpGivesBoth) {
  const SymbolTable table = table_of(R"(<C64debugger version="1.0">
   <Sources values="INDEX,FILE">
      1,C:\games\main, new.asm
   </Sources>
   <Segment name="Default" dest="" values="START,END,FILE_IDX,LINE1,COL1,LINE2,COL2">
      <Block name="Main">
         $0812,$0814,1,5,5,5,7
      </Block>
   </Segment>
   <Labels values="SEGMENT,ADDRESS,NAME">
      Default,$0810,start
   </Labels>
   <Breakpoints values="SEGMENT,ADDRESS,ARGUMENT">
      Default,$0812,nmi
   </Breakpoints>
</C64debugger>)");
  EXPECT_EQ(table.describe(0x0812), "start+2");
  EXPECT_EQ(table.source_of(0x0814), "main, new.asm:5");
}

TEST(C64Symbols, Cc65sDebugFilePrefersTheLineOfC) {
  const SymbolTable table = table_of(R"(version	major=2,minor=0
csym	id=0,name="main",scope=1,type=0,sc=ext,sym=1
file	id=0,name="c.s",size=835,mod=0
file	id=1,name="src/a,b.c",size=50,mod=0
line	id=0,file=0,line=38,span=1
line	id=1,file=1,line=2,type=1,span=0
line	id=2,file=0,line=40,span=2
seg	id=0,name="CODE",start=0x000840,size=0x0073,addrsize=absolute,type=ro
span	id=0,seg=0,start=0,size=8
span	id=1,seg=0,start=2,size=3
span	id=2,seg=0,start=8,size=1
scope	id=0,name="",mod=0
sym	id=0,name="L0001",addrsize=absolute,scope=0,val=0x842,seg=0,type=lab
sym	id=1,name="_main",addrsize=absolute,scope=0,val=0x840,seg=0,type=lab
)");
  EXPECT_EQ(table.describe(0x0843), "_main+3");
  EXPECT_EQ(table.source_of(0x0843), "a,b.c:2");
  EXPECT_EQ(table.source_of(0x0848), "c.s:40");
}

TEST(C64Symbols, BadFilesAreNamedWithTheCause) {
  EXPECT_THAT([] { table_of("al C:0801 .a\nal C:08zz .b\n"); },
              ThrowsMessage<Error>(HasSubstr("names: line 2")));
  EXPECT_THAT([] { table_of("a shopping list\n"); }, ThrowsMessage<Error>(HasSubstr("no symbols")));
}

}  // namespace
}  // namespace latchtrace::test
