// Programs on the built-in system. Offsets and results are those of the AmigaOS documentation.

#include <random>

#include "models/a500/media/hunk_file.hpp"
#include "models/a500/system/heap.hpp"
#include "models/a500/system/rom.hpp"
#include "tests/a500_media/guest.hpp"

namespace latchtrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(BuiltInSystem, AProgramRunsTheSameFromItsFileAndFromEitherKindOfDisk) {
  const Bytes file = program_of("keep #start\n1: bra 1b");
  Guest alone(file);
  alone.run(3);
  EXPECT_EQ(alone.frames[0].steps[0].pc, alone.address_of("start"));
  EXPECT_EQ(alone.frames[0].steps[0].offset, 0);
  EXPECT_EQ(alone.launch.symbols.source_of(alone.address_of("start")), "program.s:15");
  for (const auto system : {a500::FileSystem::Old, a500::FileSystem::Fast}) {
    Guest on_disk(disk_of({{"s/startup-sequence", bytes_of("other")}, {"other", file}}, system));
    on_disk.run(3);
    EXPECT_TRUE(on_disk.frames == alone.frames);
    EXPECT_EQ(on_disk.launch.loaded_hash, alone.launch.loaded_hash);
  }
}

TEST(BuiltInSystem, ADisksProgramIsTheFirstThatDoesNotSoonReturn) {
  const Bytes greeting = longwords({0x3f3, 0, 1, 0, 0, 1, 0x3e9, 1, 0x4e754e75, 0x3f2});
  const Guest guest(disk_of({{"s/startup-sequence", bytes_of("hello\ngame\nhello")},
                             {"hello", greeting},
                             {"game", program_of("1: bra 1b")}}));
  EXPECT_EQ(guest.launch.model->pc(), guest.address_of("start"));
}

TEST(BuiltInSystem, AGameTakesOverTheDisplayAndGivesItBack) {
  Guest guest(program_of(R"(
        jsr     -132(a6)                | Forbid
        open    graphics.library
        move.l  34(a6),a3
        sub.l   a1,a1
        jsr     -222(a6)                | LoadView
        keep    34(a6)
        jsr     -270(a6)                | WaitTOF
        jsr     -270(a6)
        jsr     -228(a6)                | WaitBlit
        jsr     -384(a6)                | VBeamPos
        lsr.l   #3,d0
        keep
        move.w  sr,d0
        and.l   #0xff00,d0
        keep
        move.l  38(a6),0xdff080
        move.l  a3,a1
        jmp     -222(a6))"));
  EXPECT_THAT(guest.results(), ElementsAre(0, 0, 0));
  EXPECT_EQ(guest.frames.size(), 3);
}

TEST(BuiltInSystem, MemoryIsOfTheKindAskedForAndComesBack) {
  EXPECT_THAT(Guest(program_of(R"(
        moveq   #2,d1
        jsr     -216(a6)                | AvailMem
        move.l  d0,d7
        move.l  #1001,d0
        move.l  #0x10002,d1
        jsr     -198(a6)                | AllocMem
        move.l  d0,a2
        move.l  a2,a1
        jsr     -534(a6)                | TypeOfMem
        keep
        moveq   #2,d1
        jsr     -216(a6)
        sub.l   d7,d0
        keep
        move.l  a2,a1
        move.l  #1001,d0
        jsr     -210(a6)                | FreeMem
        moveq   #2,d1
        jsr     -216(a6)
        sub.l   d7,d0
        keep
        move.l  #600000,d0
        moveq   #0,d1
        jsr     -198(a6)
        keep
        rts)"),
                    {{"slow-ram", "512"}})
                  .results(),
              ElementsAre(3, -1008, 0, 0));
}

TEST(BuiltInSystem, AllocateServesAProgramsOwnMemory) {
  EXPECT_THAT(Guest(program_of(R"(
        move.l  #64,buffer+4
        moveq   #20,d0
        bsr     take
        moveq   #41,d0
        bsr     take
        lea     header(pc),a0
        lea     buffer,a1
        moveq   #20,d0
        jsr     -192(a6)                | Deallocate
        moveq   #41,d0
take:   lea     header(pc),a0
        jsr     -186(a6)                | Allocate
        cmp.l   #buffer,d0
        seq     d0
        and.l   #1,d0
        keep
        keep    header+28
        rts
header: .long   0,0,0,0,buffer,buffer,buffer+64,64)"))
                  .results(),
              ElementsAre(1, 40, 0, 40, 1, 16));
}

TEST(BuiltInSystem, RawDoFmtPassesEachCharacterToTheProgram) {
  Guest guest(program_of(R"(
        lea     format(pc),a0
        lea     values(pc),a1
        lea     put(pc),a2
        lea     buffer,a3
        jmp     -522(a6)
put:    move.b  d0,(a3)+
        rts
values: .word   -5,0,0xbee,65
        .long   word
format: .asciz  "%d %04lx %c%-4.2s|%%"
word:   .asciz  "score")"));
  EXPECT_EQ(guest.run(), Halt::Exit);
  EXPECT_EQ(guest.bytes(guest.address_of("buffer"), 15), bytes_of("-5 0BEE Asc  |%"));
}

TEST(BuiltInSystem, AnInterruptServerWakesTheTaskEachFrame) {
  Guest guest(program_of(R"(
        moveq   #5,d0
        lea     server(pc),a1
        jsr     -168(a6)                | AddIntServer
        moveq   #3,d7
1:      move.l  #0x10000,d0
        jsr     -318(a6)                | Wait
        dbra    d7,1b
        keep
        moveq   #5,d0
        lea     server(pc),a1
        jsr     -174(a6)                | RemIntServer
        open    dos.library
        moveq   #3,d1
        jsr     -198(a6)                | Delay
        keep    count
        rts
tick:   addq.l  #1,(a1)
        move.l  4.w,a6
        move.l  276(a6),a1
        move.l  #0x10000,d0
        jsr     -324(a6)                | Signal
        moveq   #0,d0
        rts
server: .long   0,0
        .word   0x200
        .long   0,count,tick
count:  .long   0)"));
  EXPECT_THAT(guest.results(), ElementsAre(0x10000, 4));
  EXPECT_EQ(guest.frames.size(), 1 + 4 + 3);
}

TEST(BuiltInSystem, ACiaTimerCallsItsHandler) {
  EXPECT_THAT(Guest(program_of(R"(
        lea     name(pc),a1
        jsr     -498(a6)                | OpenResource
        move.l  d0,a6
        moveq   #0,d0
        lea     server(pc),a1
        jsr     -6(a6)                  | AddICRVector
        keep
        move.b  #0x19,0xbfde00
        move.b  #0,0xbfd400
        move.b  #1,0xbfd500
1:      move.l  count,d0
        beq     1b
        keep
        rts
tick:   addq.l  #1,(a1)
        rts
server: .long   0,0
        .word   0x200
        .long   0,count,tick
count:  .long   0
name:   .asciz  "ciab.resource")"))
                  .results(),
              ElementsAre(0, 1));
}

TEST(BuiltInSystem, SupervisorRunsItsRoutineAndComesBackInUserMode) {
  EXPECT_THAT(Guest(program_of(R"(
        lea     mode(pc),a5
        jsr     -30(a6)
        bsr     1f
        rts
mode:   bsr     1f
        rte
1:      move.w  sr,d0
        and.l   #0x2000,d0
        keep
        rts)"))
                  .results(),
              ElementsAre(0x2000, 0));
}

TEST(BuiltInSystem, FilesAreReadFromTheDiskAndTheTraceNotesIt) {
  const Bytes game = program_of(R"(
        open    dos.library
        move.l  #missing,d1
        move.l  #1005,d2
        jsr     -30(a6)                 | Open
        keep
        jsr     -132(a6)                | IoErr
        keep
        move.l  #name,d1
        jsr     -30(a6)
        move.l  d0,d7
        move.l  d7,d1
        moveq   #-4,d2
        moveq   #1,d3
        jsr     -66(a6)                 | Seek, from the end
        move.l  d7,d1
        move.l  #buffer,d2
        moveq   #100,d3
        jsr     -42(a6)                 | Read
        keep
        keep    buffer
        move.l  #part,d1
        jsr     -150(a6)                | LoadSeg
        lsl.l   #2,d0
        move.l  d0,a0
        jsr     4(a0)
        keep
        rts
missing: .asciz "level2"
name:   .asciz  "level1"
part:   .asciz  "df0:part")");
  Guest guest(disk_of({{"s/startup-sequence", bytes_of("cd data\n:game")},
                       {"game", game},
                       {"part", assembled("move.l value,d0\nrts\n.data\nvalue: .long 77\n")},
                       {"data/level1", longwords({1, 2, 3})}}));
  EXPECT_THAT(guest.results(), ElementsAre(0, 205, 4, 3, 77));
  EXPECT_EQ(guest.frames[0].transfers.at(0).address, guest.address_of("buffer"));
  EXPECT_EQ(guest.frames[0].transfers.at(0).size, 4);
}

TEST(BuiltInSystem, ABootBlockLoadsSectorsThroughTrackdisk) {
  const auto code = a500::parse_hunks(assembled(R"(
        move.w  #2,28(a1)
        move.l  #512,36(a1)
        move.l  #0x40000,40(a1)
        move.l  #1024,44(a1)
        jsr     -456(a6)                | DoIO
        lea     0x40000,a0
        rts
)"),
                                      "boot");
  Bytes image = bytes_of("DOS");
  image.resize(901120);
  a500::install_boot_code(image, code[0].bytes);
  a500::put_longword(image, 1024, 0x7e2a60fe);  // moveq #42,d7; bra *
  Guest guest(image);
  EXPECT_EQ(guest.run(1), Halt::FrameEnd);
  EXPECT_EQ(guest.launch.model->registers()[7], 42);
}

// Each notes its name, the event's class, and its code or its step to the right.
TEST(BuiltInSystem, KeysAndTheMousePassThroughEachHandlerByPriority) {
  Guest guest(program_of(R"(
        lea     name(pc),a0
        lea     buffer,a1
        moveq   #0,d0
        jsr     -444(a6)                | OpenDevice
        .irp    handler,second,first
        move.w  #9,28(a1)
        move.l  #\handler,40(a1)
        jsr     -456(a6)                | DoIO
        .endr
1:      cmp.l   #results+16,next
        bne     1b
        move.l  next,a4
        rts
notes:  move.l  a1,d0
        move.l  next,a1
        move.b  d0,(a1)+
        move.b  4(a0),(a1)+
        move.b  7(a0),(a1)+
        move.b  11(a0),(a1)+
        move.l  a1,next
        move.l  a0,d0
        rts
next:   .long   results
first:  .long   0,0
        .byte   2,100
        .long   0,1,notes
second: .long   0,0
        .byte   2,60
        .long   0,2,notes
name:   .asciz  "input.device")"));
  guest.run(1);
  guest.launch.model->apply({.device = Device::Key, .code = 0x20, .value = 1});
  guest.run(3);
  guest.launch.model->apply({.device = Device::MouseMove, .code = 5});
  EXPECT_THAT(guest.results(), ElementsAre(0x01012000, 0x02012000, 0x0102ff05, 0x0202ff05));
}

TEST(BuiltInSystem, TasksGoOnFromAKeyframeAndOutliveAProgramThatLeavesThemItsCode) {
  const Bytes file = program_of(R"(
        move.l  276(a6),a0
        move.l  172(a0),a0
        add.l   a0,a0
        add.l   a0,a0
        clr.l   60(a0)                  | the shell's list of its hunks
        open    dos.library
        move.l  a6,buffer
        move.l  #tags,d1
        jsr     -498(a6)                | CreateNewProc
        moveq   #3,d1
        jmp     -198(a6)                | Delay
child:  move.l  buffer,a6
        moveq   #6,d1
        jsr     -198(a6)
        lea     results,a4
        keep    #7
        rts
tags:   .long   0x800003eb,child,0)");
  Guest first(file);
  first.run(1);
  Guest second(file);
  restore(*second.launch.model, *first.launch.model);
  EXPECT_THAT(second.results(), ElementsAre(7));
}

TEST(BuiltInSystem, AnyOtherCallIsRefusedByName) {
  EXPECT_REFUSED(Guest(program_of("open intuition.library\njsr -42(a6)")).run(),
                 "intuition.library's AddGadget");
}

TEST(BuiltInSystem, AnExceptionThatNothingHandlesIsACrash) {
  Guest guest(program_of("divu #0,d0"));
  EXPECT_EQ(guest.run(), Halt::Crash);
  EXPECT_THAT(guest.launch.model->crash_reason(), HasSubstr("division by zero"));
}

TEST(BuiltInSystem, AProgramCanBeEnteredAsAnotherEmulatorDid) {
  const Bytes file = program_of("keep d1\nkeep sp\nrts");
  Guest guest(file, {{"hunk-addresses", "12582928"},
                     {"entry-beam", "100,20"},
                     {"entry-registers", ",7,,,,,,,,,,,,,,200000"}});
  EXPECT_EQ(guest.address_of("start"), 0xc00010);
  EXPECT_THAT(guest.results(), ElementsAre(7, 200000));
  EXPECT_EQ(guest.frames[0].steps[0].offset, 2 * (100 * 227 + 20));
  EXPECT_REFUSED(Guest(file, {{"hunk-addresses", "9000000"}}), "not free RAM");
}

TEST(BuiltInSystem, AProgramTooLargeForTheMachineNamesTheOptions) {
  const Bytes file = assembled("rts\n.bss\n.space 600000\n");
  EXPECT_REFUSED(Guest(file), "--chip-ram");
  EXPECT_EQ(Guest(file, {{"chip-ram", "1024"}}).run(), Halt::Exit);
}

TEST(BuiltInSystem, AnyFunctionWithAnyArgumentsEndsOrThrowsAnError) {
  const Bytes image =
      disk_of({{"game", longwords({0x3f3, 0, 1, 0, 0, 1, 0x3e9, 1, 0x60fe, 0x3f2})}});
  const a500::Rom& rom = a500::Rom::instance();
  std::mt19937 random(1);
  unsigned called = 0;
  for (Address at = rom.extent().first; at < rom.extent().last; at += a500::Rom::slot_size) {
    if (rom.slot_at(at)->function == nullptr) continue;
    std::string registers;
    for (unsigned n = 0; n < m68000_register::Sp; ++n) {
      const std::uint32_t bits = random();
      const std::uint32_t choices[] = {bits, bits % 16, ~(bits % 16),
                                       0xc04000 + bits % 0x1800 / 2 * 2};
      registers += std::to_string(choices[random() % 4]) + ",";
    }
    try {
      Guest(image, {{"entry", std::to_string(at)}, {"entry-registers", registers}}).run(1);
      ++called;
    } catch (const Error&) {  // a refusal is as good
    }
  }
  EXPECT_GT(called, 150);
}

TEST(Heap, BlocksNeverOverlapAndAllMemoryComesBack) {
  constexpr a500::Heap::Block chip{0x400, 0x4000};
  a500::Heap heap({chip}, {chip});
  std::mt19937 random(1);
  std::vector<a500::Heap::Block> held;
  for (unsigned turn = 0; turn < 3000; ++turn) {
    const std::uint32_t size = 1 + random() % 900;
    const Address at = heap.allocate(size, a500::MemoryKind::Any, a500::Heap::End(random() % 2));
    if (at != 0) {
      for (const auto other : held) ASSERT_TRUE(at >= other.end() || at + size <= other.address);
      held.push_back({at, size});
    } else {
      const auto freed = held.begin() + random() % held.size();
      heap.release(freed->address, freed->size);
      heap.release(freed->address, freed->size);  // programs do that
      held.erase(freed);
    }
  }
  for (const auto block : held) heap.release(block.address, block.size);
  EXPECT_EQ(heap.largest(a500::MemoryKind::Chip), chip.size);
}

}  // namespace
}  // namespace latchtrace::test
