#pragma once

#include <algorithm>
#include <string>

#include "recorder/record.hpp"
#include "schemas/all_outputs.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {

// `code` starts at $080D with interrupts off and no ROMs.
inline Trace record_c64(const std::string& code, const RecordOptions& options) {
  const ScratchFolder folder;
  const std::string start =
      "*=$801\n!byte 11,8,0,0,$9e,50,48,54,49,0,0,0\nsei\nlda #$35\nsta 1\nlda #$7f\nsta "
      "$dc0d\nbit $dc0d\n";
  return record_on_the_spot(assemble_c64(folder.path(), "program", start + code), options);
}

// `code` starts with interrupts and DMA off, and the custom chips at a5.
inline Trace record_a500(const std::string& code, const RecordOptions& options) {
  const ScratchFolder folder;
  const std::string start = "lea 0xdff000,a5\nmove.w #0x7fff,0x9a(a5)\nmove.w #0x7fff,0x96(a5)\n";
  return record_on_the_spot(assemble_a500(folder.path(), "program", start + code), options);
}

inline const RecordOptions past_a_c64_keyframe{.frames = 264};
inline const RecordOptions past_an_a500_keyframe{.frames = 136};

// The first chunk after the entry's, of a run that goes on for some frames more.
inline const Chunk& second_chunk(const Trace& trace) {
  if (trace.chunks().size() < 2 || trace.chunks()[1].frames < 8) fail("the run is too short");
  return trace.chunks()[1];
}

// Eight moving sprites that cover the turn of the frame, a timer and a raster interrupt.
inline constexpr const char* busy_c64 = R"(
        lda #<irq : sta $fffe : lda #>irq : sta $ffff
        lda #$1b : sta $d011 : lda #1 : sta $d012 : sta $d01a : sta $d019
        lda #$ff : sta $d015 : sta $d017
        ldx #15
-       lda places,x : sta $d000,x : dex : bpl -
        ldx #63
-       txa : sta $2000,x : lda #$80 : sta $07c0,x : dex : bpl -
        cli
main    jsr outer
outer   jsr inner : jmp outer
inner   inc $d020 : lda $d01e : eor $dc04 : sta $0400,x : inx : rts
irq     inc $d000 : inc $d003 : asl $d019 : rti
places  !byte 50,30, 60,30, 70,40, 80,90, 90,100, 100,120, 110,200, 120,210
)";

// A bitplane, a sprite and the Copper, under blits that take most of a frame each.
inline constexpr const char* busy_a500 = R"(
        move.l #plane,d0; move.w d0,copper+6; swap d0; move.w d0,copper+2
        move.l #sprite,d0; move.w d0,copper+14; swap d0; move.w d0,copper+10
        move.l #copper,0x80(a5); move.w d0,0x88(a5); move.w #0x83e0,0x96(a5)
        moveq #0,d7
main:   bsr outer
outer:  bsr paint
        bra outer
paint:  addq.w #1,d7
        move.l #0x0b3c0000,0x40(a5); move.l #-1,0x44(a5); move.w d7,0x72(a5)
        clr.l 0x60(a5); clr.l 0x64(a5)
        move.l #plane,0x48(a5); move.l #plane,0x50(a5); move.l #plane,0x54(a5)
go:     move.w #256*64+20,0x58(a5)
        tst.w 2(a5)
1:      btst #6,2(a5)
        bne 1b
        move.w 0xe(a5),hits
        addq.b #1,sprite+1
        rts
hits:   .word 0
copper: .word 0xe0,0,0xe2,0,0x120,0,0x122,0,0x8e,0x2c81,0x90,0x2cc1,0x92,0x38,0x94,0xd0
        .word 0x100,0x1200,0x108,0,0x182,0xfff,0x1a2,0xf00,0xffff,0xfffe
sprite: .word 0x3060,0xf000
        .fill 192,4,0xff00ff00
        .long 0
plane:  .space 10240
)";

}  // namespace latchtrace::test
