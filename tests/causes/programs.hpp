#pragma once

// Pairs of small programs, of which the second has its code and data elsewhere.

#include <fmt/core.h>

#include <string>

#include "recorder/record.hpp"
#include "tests/causes/pairs.hpp"
#include "tests/support/support.hpp"

namespace latchtrace {

// Shows characters from `font` and sprite 0, at x 100 and y 100. `loop` runs at line 251 of each
// frame.
inline Both<Trace> c64_pair(const std::string& setup, const std::string& loop,
                            const std::string& data = "",
                            const RecordOptions& options = {.frames = 8}) {
  const std::string source = fmt::format(R"(
        * = $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei : lda #$35 : sta 1 : lda #$7f : sta $dc0d : bit $dc0d
        lda #$1b : sta $d011 : lda #$1c : sta $d018 : ldx #0
clear   lda #0 : sta $0400,x : sta $0500,x : sta $0600,x : sta $0700,x
        lda #1 : sta $d800,x : inx : bne clear
        lda #ship/64 : sta $07f8 : lda #100 : sta $d000 : sta $d001 : lda #1 : sta $d015
{}
main    jsr frame
{}
        jmp main
        !fill [1|38]
frame   lda #250 : jsr line : lda #251
line    cmp $d012 : bne line : rts
count   !byte 0
        * = [$2000|$2100]
ship    !fill 63, $f0 : !byte 0
other   !fill 63, $0f : !byte 0
        * = $3000
font    !fill 8, 0 : !fill 8, $ff
{}
)",
                                         setup, loop, data);
  const ScratchFolder folder;
  const auto run = [&](Side side) {
    return record_on_the_spot(test::assemble_c64(folder.path(), "game", build_of(source, side)),
                              options);
  };
  return {run(Side::A), run(Side::B)};
}

// Shows `plane` and the sprite `ship` through a Copper list that goes on with `list`. `loop` runs
// at line 280 of each frame, with the chips at a5.
inline Both<Trace> amiga_pair(const std::string& setup, const std::string& loop,
                              const std::string& list = "", const std::string& data = "",
                              const RecordOptions& options = {.frames = 6}) {
  const std::string source = fmt::format(R"(
        lea 0xdff000,a5; move.w #0x7fff,0x9a(a5); move.w #0x7fff,0x96(a5)
        move.w #0x1200,0x100(a5); move.l #0x2c812cc1,0x8e(a5); move.l #0x003800d0,0x92(a5)
        move.l #0x00000fff,0x180(a5); move.w #0xf00,0x1a2(a5); move.l #-1,0x44(a5)
        move.l #plane,d3; move.l #ship,d4
install: move.l #copper,0x80(a5); move.w d0,0x88(a5)
{}
        move.w d3,copper+6; swap d3; move.w d3,copper+2
        bsr frame; move.w #305,d2; bsr line; move.w #0x83e0,0x96(a5)
main:   bsr frame
{}
        bra main
        .space [2|70]
frame:  moveq #5,d2; bsr line
        lea 0x120(a5),a0; moveq #7,d0
1:      move.l #none,(a0)+; dbra d0,1b
aim:    move.l d4,0x120(a5); move.w #280,d2
line:   move.l 4(a5),d1; lsr.l #8,d1; and.w #511,d1; cmp.w d2,d1; bne line
        rts
idle:   btst #6,2(a5); bne idle; rts
copper: .word 0xe0,0,0xe2,0,0x180,0
{}
        .word 0xffff,0xfffe
none:   .long 0,0
ship:   .word 0x6060,0x6200; .fill 2,4,0xff000000; .long 0
{}
plane:  .space 10240
)",
                                         setup, loop, list, data);
  const ScratchFolder folder;
  const auto run = [&](Side side) {
    return record_on_the_spot(test::assemble_a500(folder.path(), "game", build_of(source, side)),
                              options);
  };
  return {run(Side::A), run(Side::B)};
}

}  // namespace latchtrace
