#!/usr/bin/env python3
"""Holds the benchmark's truth against pairs whose difference follows from arithmetic.

The argument is the build folder. The differ is not run.
"""

import random
import sys
import tempfile
import unittest
from pathlib import Path

import games
from flips import places_to_flip
from listing import parse
from rounds import DIALECTS, Game
from truth import MOST_LATE_FRAMES, Finding, Oracle, Reference, Truth, truth_of

BUILD = Path(sys.argv.pop(1)).resolve()
FRAMES = 12

# One sprite, whose X is read from a timer in each frame, and a split at line 100.
C64 = """
        * = $0801
        !byte $0b, 8, 10, 0, $9e, $32, $30, $36, $31, 0, 0, 0
start   sei : lda #$0b : sta $d011
        jsr setup
-       bit $d011 : bmi -
-       bit $d011 : bpl -
begin   lda #$1b : sta $d011
-       lda $dc04 ;@random
        and #63 : ora #64 : sta $d000
        lda #100
@split  cmp $d012 : bne @split
        lda #2 : sta $d020
@bottom bit $d011 : bpl @bottom
        lda #0 : sta $d020 : lda $d01e
        jmp -
setup   lda #$11 : sta $dc0e
        lda #$18 : sta $d018
        lda #$c0 : sta $07f8 : sta $07f9
        lda #1 : sta $d015 : sta $d027
        lda #70 : sta $d001 : sta $d003
        lda #$05 : sta $d403
        rts
        * = $2000
        !fill 4096
        !byte $80
        !fill 63
"""

A500 = """
start   lea $dff000,a5 : move.w #$7fff,INTENA(a5) : move.w #$7fff,DMACON(a5)
        bsr setup
begin   move.w #$8201,DMACON(a5)
.idle   bra .idle
setup   move.l #sample,AUD0LC(a5) : move.w #2,AUD0LEN(a5)
        move.w #300,AUD0PER(a5) : move.w #64,AUD0VOL(a5)
        rts
sample  dc.b 10,20,30,40
"""


class Pairs(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.oracle = self.enterContext(Oracle(BUILD))

    def reference(self, source: str) -> Reference:
        dialect = DIALECTS["c64" if source is C64 else "a500"]
        return Reference(self.oracle, dialect,
                         dialect.assemble(parse(source), self.folder / "a", False),
                         ["--frames", str(FRAMES)], lists_uses=True)

    def judge(self, source: str, old: str, new: str) -> Finding:
        """An edit adds or removes statements only after the random read, which keeps its origin."""
        self.assertIn(old, source)
        reference = self.reference(source)
        return reference.judge(reference.dialect.assemble(
            parse(source.replace(old, new, 1)), self.folder / "b", False))

    def test_one_more_pixel_in_a_sprite_is_one_in_each_frame_after_the_set_up(self) -> None:
        finding = self.judge(C64, "!byte $80", "!byte $c0")
        shown = FRAMES - 1 - self.reference(C64).film["begin_frame"]
        self.assertIs(finding.truth, Truth.SHOWS)
        self.assertEqual((finding.real["frames"], finding.real["pixels"]), (shown, shown))

    def test_other_random_numbers_alone_are_no_fault(self) -> None:
        finding = self.judge(C64, "setup   lda", "setup   " + "nop : " * 10 + "lda")
        self.assertIs(truth_of(finding.real), Truth.SHOWS)
        self.assertIn(finding.truth, (Truth.SILENT, Truth.JITTER))

    def test_a_fault_beside_other_random_numbers_shows(self) -> None:
        finding = self.judge(C64, "ora #64", "ora #65 : nop : nop")
        self.assertFalse(finding.real["same_random_numbers"])
        self.assertIs(finding.truth, Truth.SHOWS)

    def test_a_split_one_line_lower_is_no_jitter(self) -> None:
        self.assertIs(self.judge(C64, "lda #100", "lda #101").truth, Truth.SHOWS)

    def test_a_set_up_two_frames_slower_is_lag(self) -> None:
        delay = "ldy #31 : ldx #0\n-       dex : bne -\n        dey : bne -\n        rts"
        finding = self.judge(C64, "rts", delay)  # 31 * 1,284 cycles, where a frame has 19,656
        self.assertEqual((finding.truth, finding.decisive["lag"]), (Truth.JITTER, 2))

    def test_only_the_working_bits_of_the_pulse_width_are_heard(self) -> None:
        self.assertIs(self.judge(C64, "#$05", "#$15").truth, Truth.SILENT)
        self.assertEqual(self.judge(C64, "#$05", "#$06").real["sound"], "different")

    def test_a_collision_shows_in_the_latch(self) -> None:
        source = "sta $d000 : sta $d002 : lda #3 : sta $d015"
        self.assertEqual(self.judge(C64, "sta $d000", source).decisive["collisions"], "different")

    def test_a_jam_is_another_end(self) -> None:
        self.assertEqual(self.judge(C64, "jmp -", "!byte 2").real["end"], "different")

    def test_a_sample_counts_by_its_bytes_and_not_by_its_place(self) -> None:
        self.assertIs(self.judge(A500, "sample  dc", "        dc.w 1\nsample  dc").truth,
                      Truth.SILENT)
        self.assertIs(self.judge(A500, "30,40", "30,41").truth, Truth.SHOWS)

    def test_a_tear_that_recurs_is_not_called_jitter(self) -> None:
        comparison = self.judge(C64, "#$05", "#$15").real | {"pixels": 1}
        self.assertIs(truth_of(comparison | {"late_frames": MOST_LATE_FRAMES}), Truth.JITTER)
        self.assertIs(truth_of(comparison | {"late_frames": MOST_LATE_FRAMES + 1}), Truth.UNCLEAR)

    def test_a_flip_lands_where_the_file_holds_the_byte(self) -> None:
        reference = self.reference(C64)
        places = places_to_flip(reference.program.path.read_bytes(), reference.film, 9,
                                random.Random(0))
        self.assertEqual(len(places), 9)
        self.assertLessEqual({"executed", "displayed"}, {use for use, _, _ in places})
        for _, address, offset in places:
            self.assertEqual(offset, address - 0x0801 + 2)

    def test_every_game_runs_and_keeps_its_outputs_under_edits(self) -> None:
        for source in games.sources():
            game = Game(source, 0, self.folder, self.oracle)
            with self.subTest(game.name):
                self.assertTrue(game.reference.film["random_numbers"])
                self.assertIn(game.reference.judge(game.mutants(0).edited).truth,
                              (Truth.SILENT, Truth.JITTER))


if __name__ == "__main__":
    unittest.main()
