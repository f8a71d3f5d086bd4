"""A program as a list of lines that edits and faults can work on, whatever its assembler."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

NAME = re.compile(r"(?<![\w$%.])[A-Za-z_]\w*")
LONGEST_WAIT = 8  # instructions


class Kind(Enum):
    LABEL = auto()
    EQUATE = auto()
    CODE = auto()
    DATA = auto()
    SEGMENT = auto()  # what follows is placed somewhere else
    ALIGN = auto()


class Note(Enum):
    """What is known of a line. A source gives it as `;@note`, or between `;+note` and `;-note`."""

    WAIT = "wait"  # how often it runs means nothing
    LATCH = "latch"  # reads $D019 or DMACONR, and the program uses the collision bits
    PLACE = "place"  # holds the position of a sprite
    PACKED = "packed"  # is scrambled in the file


@dataclass(frozen=True)
class Line:
    kind: Kind
    word: str  # the label, the equate's name, the mnemonic or the directive
    operand: str = ""
    origin: int | None = None  # its place in the unedited listing; None if an edit added it
    notes: frozenset[Note] = frozenset()

    @property
    def stem(self) -> str:
        """The mnemonic without its size."""
        return self.word.split(".")[0]


Listing = list[Line]


def code(text: str) -> Line:
    word, _, operand = text.partition(" ")
    return Line(Kind.CODE, word, operand)


def label(name: str) -> Line:
    return Line(Kind.LABEL, name)


@dataclass(frozen=True)
class Build:
    program: bytes  # without symbols
    places: dict[int, tuple[int, int]]  # hunk (-1 for none) and offset, by index in `listing`
    listing: Listing


class Unusable(Exception):
    """This program, edit or fault gives no pair with a known answer; another is drawn."""


class Dialect(ABC):
    """One CPU with its assembler."""

    machine: str
    suffix: str
    opposites: dict[str, str]  # of the conditional branches
    jump: str
    call: str
    ends: set[str]  # mnemonics that never go on to the next line
    filler: str  # the directive that reserves bytes
    other_boundary: dict[str, str]
    other_signedness: dict[str, str]
    latch_reads: list[tuple[str, str]]  # each with a read as long and as slow that clears nothing

    @abstractmethod
    def parse(self, source: str) -> Listing: ...

    @abstractmethod
    def assemble(self, listing: Listing, folder: Path) -> Build: ...

    @abstractmethod
    def only_waits(self, loop: Listing) -> bool: ...

    @abstractmethod
    def scratch_code(self, before: Line) -> list[list[str]]:
        """Instructions that change only what `before` sets anew; `spare` is an unused variable."""

    @abstractmethod
    def lengthened(self, branch: Line, fresh_label: str) -> Listing: ...

    @abstractmethod
    def variable_read_by(self, line: Line) -> str | None: ...

    @abstractmethod
    def changed_number(self, expression: str, change: int, line: Line) -> str: ...

    def source_in(self, path: Path) -> str:
        return path.read_text(encoding="latin-1")

    def is_branch(self, line: Line) -> bool:
        return line.kind is Kind.CODE and line.stem in self.opposites

    def inverted(self, branch: Line, target: str) -> Line:
        return replace(branch, word=self.opposites[branch.stem], operand=target)

    def read(self, source: str) -> Listing:
        """The equates come first, so that any block of code may move."""
        parsed = sorted(self.parse(source), key=lambda line: line.kind is not Kind.EQUATE)
        listing = [replace(line, origin=n) for n, line in enumerate(parsed)]
        for top, bottom in loops_of(listing):
            body = [line for line in listing[top:bottom + 1] if line.kind is not Kind.LABEL]
            if len(body) <= LONGEST_WAIT and self.only_waits(body):
                for n in range(top, bottom + 1):
                    listing[n] = replace(listing[n], notes=listing[n].notes | {Note.WAIT})
        return listing


def loops_of(listing: Listing) -> Iterator[tuple[int, int]]:
    """The index of a label, and that of a later instruction that branches back to it."""
    seen: dict[str, int] = {}
    for n, line in enumerate(listing):
        if line.kind is Kind.LABEL:
            seen[line.word] = n
        elif line.kind is Kind.CODE and re.fullmatch(r"d?b(?!sr|it|ra)\w\w?|dbra", line.stem):
            target = line.operand.split(",")[-1]
            if target in seen:
                yield seen[target], n


def labels_of(listing: Listing) -> set[str]:
    return {line.word for line in listing if line.kind is Kind.LABEL}


def renamed(text: str, names: dict[str, str]) -> str:
    return NAME.sub(lambda name: names.get(name[0], name[0]), text)


def items_of(operand: str) -> list[str]:
    """Splits at the commas outside quotes and brackets."""
    return re.findall(r"""(?:"[^"]*"|'[^']*'|\((?:[^()]|\([^()]*\))*\)|[^,])+""", operand)


def statements_of(source: str) -> Iterator[tuple[str, frozenset[Note]]]:
    """Without comments. One that begins in the first column begins with a label."""
    standing: set[Note] = set()
    for line in source.splitlines():
        parts = re.match(r"""((?:"[^"]*"|'[^']*'|[^;])*)(?:;([-+@])(\w+)$)?""", line.rstrip())
        assert parts
        text, sign, name = parts.groups()
        named = {note for note in Note if note.value == name}
        if sign == "+":
            standing |= named
        elif sign == "-":
            standing -= named
        for n, statement in enumerate(re.split(r' : (?=(?:[^"]*"[^"]*")*[^"]*$)', text)):
            if statement.strip():
                yield " " * min(n, 1) + statement.rstrip(), frozenset(standing | named)


def scrambled(data: bytes | bytearray) -> bytes:
    """As the games' unpackers expect what lies between `packed` and `packed_end`."""
    return bytes(byte ^ 0x5A for byte in data)
