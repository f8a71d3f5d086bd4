"""Makes a game, and has the differ judge its mutants.

A round is three pairs: the original against a fault, the original against harmless edits, and the
fault with those edits, on its own side in even rounds and on the other side in odd ones.
"""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

import games
from dialect import AssemblyError, Dialect, Program
from differ import Differ, Verdict, row_of_showing_fault, row_of_silent_fault
from edits import Editor
from faults import Fault, Saboteur
from listing import Listing, parse
from m68000 import M68000
from mos6510 import Mos6510
from tally import Row, Tally
from truth import Finding, Oracle, Reference, Truth, is_refused

DIALECTS: dict[str, Dialect] = {"c64": Mos6510(), "a500": M68000()}
PAIRS_A_ROUND = 3
MOST_EDITS = 4


@dataclass(frozen=True)
class Mutants:
    fault: Fault
    edits: list[str]
    faulty: Program
    edited: Program
    both: Program


class Game:
    """Its source's name and its number decide the game and all its mutants."""

    def __init__(self, source: Path, number: int, folder: Path, oracle: Oracle):
        self.name = f"{source.stem}-{number}"
        self.dialect = DIALECTS[games.machine_of(source)]
        self.folder = folder
        self.oracle = oracle
        rng = random.Random(self.name)
        self.with_symbols = rng.random() < 0.5
        (folder / "input.txt").write_text(games.input_script(rng))
        self.options = ["--frames", str(games.FRAMES), "--input", str(folder / "input.txt")]
        self.original = self.build(parse(games.game(source, rng)), "original")
        self.reference = Reference(oracle, self.dialect, self.original, self.options, True)
        film = self.reference.film
        if film["end"] != "frames" or not 0 <= film["begin_frame"] < games.FIRST_INPUT_FRAME:
            raise RuntimeError(f"{self.name} does not run: {film['end']}")
        self.saboteur = Saboteur(self.dialect, self.original, self.reference.used_places())

    def build(self, listing: Listing, stem: str) -> Program:
        return self.dialect.assemble(listing, self.folder / stem, self.with_symbols)

    def mutants(self, round_number: int) -> Mutants:
        rng = random.Random(f"{self.name} {round_number}")
        while True:
            fault = self.saboteur.fault(rng)
            editor = Editor(self.dialect, self.original.listing, fault.old.origin, rng)
            edits = editor.edit(rng.randint(1, MOST_EDITS))
            try:
                made = Mutants(fault, edits,
                               self.build(fault.put_into(self.original.listing), "faulty"),
                               self.build(editor.listing, "edited"),
                               self.build(fault.put_into(editor.listing), "both"))
            except AssemblyError:
                continue
            if self.original.path.read_bytes() not in (made.faulty.path.read_bytes(),
                                                       made.edited.path.read_bytes()):
                return made


class Trial:
    def __init__(self, game: Game, differ: Differ):
        self.game = game
        self.differ = differ
        self.tally = Tally()
        self.trace = game.folder / "original.ltr"
        differ.record(game.original.path, game.options, self.trace)

    def diff(self, a: Program, b: Program) -> Verdict:
        return self.differ.diff(self.trace if a is self.game.original else a.path, b.path,
                                self.game.options)

    def play_round(self, number: int) -> None:
        made = self.game.mutants(number)
        name, edits = f"{self.game.name}.{number}", "; ".join(made.edits)
        original, reference = self.game.original, self.game.reference

        alone, fault = self.diff(original, made.faulty), reference.judge(made.faulty)
        rows = [self.row_of_fault(alone, fault.truth)]
        rows += self.locating(alone, fault.truth, made.fault, (original, made.faulty))
        self.note(f"{name}-fault", str(made.fault), (reference, made.faulty), alone, fault, rows,
                  made.fault.kind)

        verdict, edited = self.diff(original, made.edited), reference.judge(made.edited)
        is_harmless = edited.truth in (Truth.SILENT, Truth.JITTER)
        self.note(f"{name}-edits", edits, (reference, made.edited), verdict, edited,
                  [self.row_of_edits(verdict, is_harmless)])

        a, b = (original, made.both) if number % 2 == 0 else (made.edited, made.faulty)
        verdict = self.diff(a, b)
        counts = alone.diverges and is_harmless
        rows = [Row.MIXED if counts else Row.MIXED_OTHER]
        rows += self.locating(verdict, fault.truth, made.fault, (a, b)) if counts else []
        # It may hide behind an inner finding, too.
        is_hidden = counts and (verdict.passes or verdict.outputs_agree and not alone.outputs_agree)
        if verdict.diverges and not is_hidden:
            self.tally.count(rows, "")
            return
        if a is not original:
            reference = Reference(self.game.oracle, self.game.dialect, a, self.game.options)
        mixed = reference.judge(b)
        if is_hidden:
            # Moved data can mend a wild pointer, and a run that lags ends before a late fault.
            # With other random numbers, a game may never come to the fault.
            is_gone = mixed.truth in (Truth.SILENT, Truth.JITTER)
            rows.append(Row.UNDONE if fault.truth is Truth.SHOWS and is_gone else Row.HIDDEN)
        story = f"{made.fault} (alone: {alone}); on side {'ba'[number % 2]}: {edits}"
        self.note(f"{name}-both", story, (reference, b), verdict, mixed, rows)

    @staticmethod
    def row_of_fault(verdict: Verdict, truth: Truth) -> Row:
        if truth is Truth.SHOWS:
            return row_of_showing_fault(verdict)
        if truth is Truth.SILENT:
            return row_of_silent_fault(verdict)
        return Row.UNCLEAR_PASSED if verdict.passes else Row.UNCLEAR_CAUGHT

    @staticmethod
    def row_of_edits(verdict: Verdict, is_harmless: bool) -> Row:
        if not is_harmless:
            return Row.DOUBTED_PASSED if verdict.passes else Row.DOUBTED_FAILED
        return (Row.HARMLESS_PASSED if verdict.passes else
                Row.HARMLESS_INNER if verdict.outputs_agree else Row.HARMLESS_OUTPUTS)

    def locating(self, verdict: Verdict, truth: Truth, fault: Fault,
                 pair: tuple[Program, Program]) -> list[Row]:
        """Only for a fault in code that shows and was caught."""
        if not (verdict.diverges and truth is Truth.SHOWS
                and self.game.dialect.is_instruction(fault.old)):
            return []
        first, entry = verdict.report.get("first") or {}, self.game.reference.film["entry"]
        places = [(first.get(side) or {}).get("pc") for side in "ab"]
        routines = {program.routine_at(pc - entry) for program, pc in zip(pair, places) if pc}
        return [Row.LOCATED if fault.old.routine in routines else Row.MISLOCATED]

    def note(self, name: str, story: str, pair: tuple[Reference, Program], verdict: Verdict,
             finding: Finding, rows: list[Row], kind: str = "") -> None:
        reference, program = pair
        if verdict.refusal:
            rows = [Row.UNMODELLED if is_refused(finding.real) else Row.REFUSED]
        elif verdict.passes and not verdict.waivers:
            rows.append(Row.UNWAIVED)
            if reference.unequal_frames(program, finding):
                rows.append(Row.UNEQUAL)
        self.tally.count(rows, kind)
        self.differ.tell(name, rows, (reference.program.path, program.path), self.game.options,
                         [story, f"differ: {verdict}", f"oracle: {finding}"])


def try_game(differ: Differ, source: Path, number: int, rounds: int) -> Tally:
    with tempfile.TemporaryDirectory() as folder, Oracle(differ.build) as oracle:
        trial = Trial(Game(source, number, Path(folder), oracle), differ)
        for round_number in range(rounds):
            trial.play_round(round_number)
        return trial.tally
