"""Faults. Each comes with a sound twin that has the same layout, which makes its effect plain."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from listing import (NAME, Dialect, Kind, Line, Listing, Note, Unusable, code, items_of, label,
                     labels_of)

PIXELS = re.compile(r"(?:%|0b)[01]{8,}")
NEARBY = 40  # lines within which one variable is mistaken for another


@dataclass(frozen=True)
class Fault:
    sound: Listing
    faulty: Listing
    description: str


class Saboteur:
    def __init__(self, dialect: Dialect, listing: Listing, uses: dict[int, int],
                 rng: random.Random):
        self.dialect = dialect
        self.listing = listing
        self.uses = uses  # how often each line of the unedited program ran or was read, by origin
        self.rng = rng
        self.labels = labels_of(listing)

    def pick(self, wanted: Callable[[Line], object], used: bool = True) -> tuple[int, Line]:
        found = [(n, line) for n, line in enumerate(self.listing)
                 if line.kind in (Kind.CODE, Kind.DATA) and line.origin is not None
                 and (line.origin in self.uses or not used)
                 and Note.WAIT not in line.notes and wanted(line)]
        if not found:
            raise Unusable("the program has no place for this fault")
        return self.rng.choice(found)

    def replaced(self, n: int, faulty: Line) -> Fault:
        """In every copy of the line, as if the loop had been unrolled after the mistake."""
        sound = self.listing[n]
        return Fault(self.listing, [faulty if line == sound else line for line in self.listing],
                     f"{sound.word} {sound.operand} -> {faulty.word} {faulty.operand}")

    def other_mnemonic(self, others: dict[str, str]) -> Fault:
        n, line = self.pick(lambda line: line.kind is Kind.CODE and line.stem in others)
        return self.replaced(n, replace(line, word=others[line.stem] + line.word[len(line.stem):]))

    def numbers_in(self, line: Line) -> list[int]:
        """Which of its operands or items are numbers, not addresses."""
        if line.kind is Kind.DATA and not re.match(r"!byte|!word|dc\.", line.word):
            return []
        return [n for n, item in enumerate(items_of(line.operand))
                if (line.kind is Kind.DATA or item.startswith("#"))
                and not re.search(r"[\"<>]", item) and self.labels.isdisjoint(NAME.findall(item))]

    def other_number(self, wanted: Callable[[Line], object], changes: list[int],
                     used: bool = True) -> Fault:
        n, line = self.pick(lambda line: wanted(line) and self.numbers_in(line), used)
        items = items_of(line.operand)
        at = self.rng.choice(self.numbers_in(line))
        change = self.rng.choice(changes) * self.rng.choice([-1, 1])
        items[at] = "#" * (line.kind is Kind.CODE) + self.dialect.changed_number(
            items[at].lstrip("#"), change, line)
        return self.replaced(n, replace(line, operand=",".join(items)))

    def boundary(self) -> Fault:
        if "bcs" in self.dialect.other_boundary or self.rng.random() < 0.2:
            return self.other_mnemonic(self.dialect.other_boundary)
        # A 6510 has no branch on "higher" or "lower or same": a BEQ goes before BCS or BCC.
        n, branch = self.pick(lambda line: line.word in ("bcc", "bcs"))

        def on_equal(target: str) -> Listing:
            return [*self.listing[:n], code(f"beq {target}"), label("fault_branch"), branch,
                    label("fault_next"), *self.listing[n + 1:]]

        return Fault(on_equal("fault_branch"),
                     on_equal("fault_next" if branch.word == "bcs" else branch.operand),
                     f"beq before {branch.word} {branch.operand}")

    def signedness(self) -> Fault:
        return self.other_mnemonic(self.dialect.other_signedness)

    def constant(self) -> Fault:
        return self.other_number(lambda line: line.kind is Kind.CODE, [1, 1, 1, 2, 4, 16])

    def table_byte(self) -> Fault:
        return self.other_number(
            lambda line: line.kind is Kind.DATA and not PIXELS.search(line.operand), [1, 1, 2, 8])

    def sprite_position(self) -> Fault:
        return self.other_number(lambda line: Note.PLACE in line.notes, [1, 1, 2, 3], used=False)

    def wrong_variable(self) -> Fault:
        n, line = self.pick(self.dialect.variable_read_by)
        right = self.dialect.variable_read_by(line)
        others = sorted({wrong for near in self.listing[max(n - NEARBY, 0):n + NEARBY]
                         if near.origin is not None
                         if ("(" in near.operand) == ("(" in line.operand)
                         if (wrong := self.dialect.variable_read_by(near)) and wrong != right})
        if not others:
            raise Unusable("there is no other variable")
        operand = re.sub(rf"\b{right}\b", self.rng.choice(others), line.operand, count=1)
        return self.replaced(n, replace(line, operand=operand))

    def pixel(self) -> Fault:
        n, line = self.pick(lambda line: line.kind is Kind.DATA and PIXELS.search(line.operand),
                            used=False)
        row = self.rng.choice(list(PIXELS.finditer(line.operand)))
        at = row.end() - 1 - self.rng.randrange(len(row[0]) // 8 * 8)
        flipped = line.operand[:at] + "10"[int(line.operand[at])] + line.operand[at + 1:]
        return self.replaced(n, replace(line, operand=flipped))

    def stolen_latch(self) -> Fault:
        n, line = self.pick(lambda line: Note.PACKED not in line.notes
                            and self.dialect.scratch_code(line))
        thief, bystander = self.rng.choice(self.dialect.latch_reads)
        sound, faulty = ([*self.listing[:n], code(read), *self.listing[n:]]
                         for read in (bystander, thief))
        return Fault(sound, faulty, f"{thief} before {line.word} {line.operand}")

    def clxcon(self) -> Fault:
        n, line = self.pick(lambda line: re.fullmatch(r"#.*,CLXCON.*", line.operand))
        value, register = items_of(line.operand)
        bit = self.rng.choice([0, 1, 6, 7, 12, 13, 14])
        return self.replaced(n, replace(line, operand=f"#({value[1:]})^{1 << bit},{register}"))


FAULTS: dict[str, Callable[[Saboteur], Fault]] = {
    "boundary": Saboteur.boundary,
    "constant": Saboteur.constant,
    "signedness": Saboteur.signedness,
    "wrong variable": Saboteur.wrong_variable,
    "table byte": Saboteur.table_byte,
    "one pixel": Saboteur.pixel,
    "sprite position": Saboteur.sprite_position,
    "stolen latch": Saboteur.stolen_latch,
    "CLXCON": Saboteur.clxcon,
}
