"""The benchmark's own answers, on a program where they can be counted. Takes the build folder."""

import random
import sys
import tempfile
import unittest
from pathlib import Path

from listing import Unusable
from mos6510 import Mos6510
from pairs import Maker, PairMaker, Tools, Truth

BUILD = Path(sys.argv.pop(1)).resolve()
SOURCE = """
        * = $0801
        !byte $0b, 8, 10, 0, $9e, $32, $30, $36, $31, 0, 0, 0
        sei
next    inc count
        lda count
        cmp #LIMIT
        bcc next
        lda $dc04
        sta count
hold    jmp hold
count   !byte 0
LIMIT = 9
"""
CMP = 0x814  # after 12 bytes of BASIC, and 1 + 3 + 3 of code


class TruthTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "count.a").write_text(SOURCE)
        tools = Tools(BUILD / "latchtrace", BUILD / "mutation_oracle")
        maker = Maker(Mos6510(), tools, self.folder, (), False)
        subject = maker.subject(self.folder / "count.a")
        assert subject
        self.pairs = PairMaker(maker, subject, self.folder, random.Random(0))

    def truth_about(self, source: str) -> Truth:
        run = self.pairs.record(self.pairs.assemble(Mos6510().read(source)), "faulty")
        truth = Truth("", [], False, [], "b")
        found = self.pairs.maker.tools.ask("fault", self.pairs.subject.run, run)
        self.pairs.judge(found, run, truth)
        return truth

    def test_a_lower_limit_shows_when_the_count_reaches_it(self) -> None:
        self.assertEqual(self.truth_about(SOURCE.replace("= 9", "= 7")).firsts,
                         {"comparison": {"a": [CMP, 7], "b": [CMP, 7]}})

    def test_a_fault_without_effect_gives_no_pair(self) -> None:
        with self.assertRaisesRegex(Unusable, "no effect"):
            self.truth_about(SOURCE.replace("bcc", "bne"))

    def test_an_edit_that_delays_a_timer_read_is_not_harmless(self) -> None:
        listing = self.pairs.subject.listing
        self.pairs.record_harmless(self.pairs.assemble(listing), "edited")
        branch = next(n for n, line in enumerate(listing) if line.word == "bcc")
        slower = Mos6510().lengthened(listing[branch], "far")
        with self.assertRaisesRegex(Unusable, "change the run"):
            self.pairs.record_harmless(
                self.pairs.assemble([*listing[:branch], *slower, *listing[branch + 1:]]), "edited")


if __name__ == "__main__":
    unittest.main()
