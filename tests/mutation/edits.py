"""Edits that should leave a program's behaviour as it was. The oracle checks that they did."""

import random
import re
from collections.abc import Callable
from dataclasses import replace

from listing import (Dialect, Kind, Line, Listing, Note, code, label, labels_of, loops_of, renamed)
from m68000 import EVEN, M68000

LONGEST_UNROLLED = 24  # lines
MOST_COPIES = 8


class Editor:
    def __init__(self, dialect: Dialect, listing: Listing, uses: dict[int, int],
                 rng: random.Random):
        self.dialect = dialect
        self.listing = list(listing)
        self.uses = uses  # how often each line of the unedited program ran, by origin
        self.rng = rng
        self.labels_made = 0
        self.alignment = [EVEN] if isinstance(dialect, M68000) else []

    def fresh_label(self) -> str:
        self.labels_made += 1
        return f"added_{self.labels_made}"

    def runs(self, line: Line) -> int:
        return self.uses.get(line.origin, 0) if line.origin is not None else 0

    def some(self, wanted: Callable[[Line], bool], most: int) -> list[int]:
        """Instructions that run, last first, so that each may be replaced by several."""
        found = [n for n, line in enumerate(self.listing)
                 if line.kind is Kind.CODE and self.runs(line) and wanted(line)]
        return sorted(self.rng.sample(found, min(len(found), self.rng.randint(1, most))))[::-1]

    def blocks(self) -> list[Listing]:
        """Routines, runs of data and segment directives: nothing falls from one into the next."""
        blocks: list[Listing] = [[]]
        last = Line(Kind.EQUATE, "")
        for n, line in enumerate(self.listing):
            ended = last.kind is Kind.CODE and last.stem in self.dialect.ends
            follows = next((later for later in self.listing[n:n + 8]
                            if later.kind is not Kind.LABEL), line)
            starts = line.kind is Kind.LABEL and Note.PACKED not in last.notes and (
                ended or last.kind is Kind.DATA and follows.kind is Kind.CODE)
            if starts or line.kind is Kind.SEGMENT:
                blocks.append([])
            blocks[-1].append(line)
            last = last if line.kind is Kind.ALIGN else line
        return blocks

    def movable(self, blocks: list[Listing]) -> list[int]:
        """The blocks that follow the entry in its segment."""
        entry = next(n for n, block in enumerate(blocks)
                     if any(line.kind is Kind.CODE for line in block))
        end = next((n for n in range(entry + 1, len(blocks))
                    if blocks[n][0].kind is Kind.SEGMENT), len(blocks))
        return list(range(entry + 1, end))

    def join(self, blocks: list[Listing]) -> None:
        self.listing = [line for block in blocks for line in block + self.alignment]

    def add_block(self, block: Listing) -> None:
        blocks = self.blocks()
        blocks.insert(self.rng.choice(self.movable(blocks) or [len(blocks)]), block)
        self.join(blocks)

    def move_code_and_data(self) -> None:
        for _ in range(self.rng.randint(1, 4)):
            size = 2 * self.rng.randint(1, 90)
            self.add_block([label(self.fresh_label()),
                            Line(Kind.DATA, self.dialect.filler, str(size))])

    def reorder_routines(self) -> None:
        blocks = self.blocks()
        movable = self.movable(blocks)
        for _ in range(self.rng.randint(1, 6) if movable else 0):
            block = blocks.pop(self.rng.choice(movable))
            blocks.insert(self.rng.choice(movable), block)
        self.join(blocks)

    def add_instructions(self) -> None:
        for n in self.some(lambda line: Note.WAIT not in line.notes, 8):
            line = self.listing[n]
            if self.listing[n - 1].kind is not Kind.CODE or line.stem in self.dialect.ends:
                continue  # a label may be there for code that modifies this, or for a jump table
            choices = [["nop"] * self.rng.choice([1, 1, 2, 3, 12])]
            if Note.PACKED not in line.notes:
                choices += [[f"{self.dialect.call} idle"], *self.dialect.scratch_code(line)]
            self.listing[n:n] = [replace(code(text), notes=line.notes)
                                 for text in self.rng.choice(choices)]
        self.add_block([label("idle"), code("rts"),
                        label("spare"), Line(Kind.DATA, self.dialect.filler, "2")])

    def lengthen_branches(self) -> None:
        for _ in range(2):  # twice makes a jump of a 68000's short branch
            for n in self.some(lambda line: self.dialect.is_branch(line)
                               or line.stem in ("bra", "bsr"), 10):
                self.listing[n:n + 1] = self.dialect.lengthened(self.listing[n], self.fresh_label())

    def invert_branches(self) -> None:
        """What a branch skipped moves out of line, and the opposite branch leads there."""
        moved = []
        for n in self.some(lambda line: self.dialect.is_branch(line) and not line.notes, 8):
            branch, away = self.listing[n], self.fresh_label()
            back = code(f"{self.dialect.jump} {branch.operand}")
            end = next((k for k in range(n + 1, len(self.listing))
                        if self.listing[k].kind is not Kind.CODE), n)
            if end > n + 1 and self.listing[end].word == branch.operand:
                moved.append([label(away), *self.listing[n + 1:end], back])
                self.listing[n:end] = [self.dialect.inverted(branch, away)]
            else:
                self.listing[n:n + 1] = [self.dialect.inverted(branch, away), back, label(away)]
        for block in moved:
            self.add_block(block)

    def unroll_loops(self) -> None:
        loops = [(top, bottom) for top, bottom in loops_of(self.listing)
                 if bottom - top <= LONGEST_UNROLLED and self.runs(self.listing[bottom])
                 and all(line.kind in (Kind.CODE, Kind.LABEL) and not line.notes
                         for line in self.listing[top:bottom + 1])]
        done = len(self.listing)
        for top, bottom in sorted(self.rng.sample(loops, min(len(loops), 3)), reverse=True):
            if bottom < done:
                self.unroll(top, bottom)
                done = top

    def unroll(self, top: int, bottom: int) -> None:
        """Drops the tests between the copies if the loop seems to make a fixed number of turns."""
        body, branch = self.listing[top + 1:bottom], self.listing[bottom]
        after = next((line for line in self.listing[bottom + 1:] if line.kind is Kind.CODE), branch)
        turns, uneven = divmod(self.runs(branch), max(self.runs(after), 1))
        out = self.fresh_label()
        if branch.stem == "dbra":
            counter = branch.operand.split(",")[0]
            leave = [code(f"subq.w #1,{counter}")]
            between = [*leave, code(f"bcs {out}")]
        elif self.dialect.is_branch(branch):
            leave, between = [], [self.dialect.inverted(branch, out)]
        else:
            return
        copies = 2
        if not uneven and turns % 2 == 0:
            between = leave
        if not uneven and 2 < turns <= MOST_COPIES and self.rng.random() < 0.5:
            copies, between = turns, leave
        unrolled = list(body)
        for _ in range(copies - 1):
            names = {name: self.fresh_label() for name in sorted(labels_of(body))}
            unrolled += between + [replace(line, word=names[line.word]) if line.kind is Kind.LABEL
                                   else replace(line, operand=renamed(line.operand, names))
                                   for line in body]
        self.listing[top + 1:bottom + 1] = [*unrolled, branch, label(out)]

    def use_other_registers(self) -> None:
        if isinstance(self.dialect, M68000):
            self.swap_m68000_registers()
        else:
            self.swap_index_registers()

    def swap_m68000_registers(self) -> None:
        """The system's calls take their arguments in the lowest registers, and A6."""
        names: dict[str, str] = {}
        for group in (["d2", "d3", "d4", "d5", "d6", "d7"], ["a2", "a3", "a4", "a5"]):
            first, second = self.rng.sample(group, 2)
            names |= {first: second, second: first}

        def spelled_out(run: re.Match[str]) -> str:
            return "/".join(f"{run[1]}{n}" for n in range(int(run[2]), int(run[3]) + 1))

        self.listing = [line if line.kind is not Kind.CODE else replace(line, operand=renamed(
            re.sub(r"\b([ad])(\d)-\1(\d)\b", spelled_out, line.operand), names))
            for line in self.listing]

    def swap_index_registers(self) -> None:
        """In routines that call nothing, load X and Y first, and need no mode that one lacks."""
        def is_free(block: Listing) -> bool:
            texts = [f"{line.word} {line.operand}" for line in block if line.kind is Kind.CODE]
            firsts = [next((text for text in texts if re.search(rf"^\w*{r}\w* |,{r}", text)), "ld")
                      for r in "xy"]
            targets = {line.operand for line in block if self.dialect.is_branch(line)}
            bound = r"jsr|jmp|t[sx][sx]|.*\(|(inc|dec|as|ls|ro|st[xy]).*,"
            return ("rts " in texts and targets <= labels_of(block)
                    and all(re.match(r"ld(?!a)|ta", text) for text in firsts)
                    and not any(re.match(bound, text) for text in texts))

        other = str.maketrans("xy", "yx")
        blocks = self.blocks()
        for block in blocks:
            if is_free(block) and self.rng.random() < 0.6:
                block[:] = [line if line.kind is not Kind.CODE else replace(
                    line, word=line.word.translate(other),
                    operand=renamed(line.operand, {"x": "y", "y": "x"}))
                    for line in block]
        self.join(blocks)

    def use_other_cells(self) -> None:
        """Moves all zero-page variables together, since some of them are tables."""
        addressed = {name[1] for line in self.listing if line.kind is Kind.CODE
                     if (name := re.match(r"\(?(\w+)", line.operand))}
        shift = self.rng.randint(1, 0x30)
        self.listing = [
            replace(line, operand=f"${int(line.operand[1:], 16) + shift:02x}")
            if line.kind is Kind.EQUATE and line.word in addressed
            and re.fullmatch(r"\$(?!0[01])[0-7]\w", line.operand) else line
            for line in self.listing]


# In the order in which they are made.
EDITS: dict[str, Callable[[Editor], None]] = {
    "registers": Editor.use_other_registers,
    "cells": Editor.use_other_cells,
    "unrolled": Editor.unroll_loops,
    "inverted": Editor.invert_branches,
    "lengthened": Editor.lengthen_branches,
    "added": Editor.add_instructions,
    "reordered": Editor.reorder_routines,
    "moved": Editor.move_code_and_data,
}


def edited(dialect: Dialect, listing: Listing, uses: dict[int, int],
           rng: random.Random) -> tuple[Listing, list[str]]:
    """The listing after a few edits, and the names of those that changed it."""
    editor = Editor(dialect, listing, uses, rng)
    chosen = rng.sample(list(EDITS), rng.randint(2, 6))
    made = []
    for name, edit in EDITS.items():
        before = list(editor.listing)
        if name in chosen:
            edit(editor)
        if editor.listing != before:
            made.append(name)
    return editor.listing, made
