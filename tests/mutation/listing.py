"""A game's source as a list of statements, which edits and faults rewrite.

Statements on one line are parted by ` : `. A label that begins with `.` or `@`, or is `-`, `+` or
`++`, is local to its block, which runs from one other label to the next; `block.name` reaches it
from outside. `[a|b]` gives harmless alternatives, of which the original has the first.

Tags follow `;@`. They hold for a line, or for a whole block if its label stands alone before them.

    fixed      Timed by the cycle, patched while it runs or placed by hand: no harmless edit.
    registers  The routine takes, returns or keeps registers. Any other may destroy them all.
    random     The instruction reads a random number.
    packed     The block is stored XORed with $5a, up to its label `end`.
    any other  The kind of a fault that is put there.
"""

import re
from dataclasses import dataclass, replace

LOCAL = "__"  # between a block's name and a local label's
SECTION, EQUATE = "section", "="


@dataclass(frozen=True)
class Statement:
    """A label, or else an operation."""
    label: str = ""
    op: str = ""
    operand: str = ""
    tags: frozenset[str] = frozenset()
    routine: str = ""  # the block that it was written in
    origin: int = -1  # its place in the original, which its copies share
    alternatives: tuple[str, ...] = ()  # for the operand

    def __str__(self) -> str:
        return self.label or f"{self.op} {self.operand}".strip()

    def begins_block(self) -> bool:
        return self.op == SECTION or bool(self.label) and LOCAL not in self.label

    def rewritten(self, text: str) -> list["Statement"]:
        """New statements in this one's place. A label ends in a colon."""
        return [replace(self, label=op[:-1], op="", operand="", alternatives=())
                if op.endswith(":") else
                replace(self, label="", op=op, operand=operand, alternatives=())
                for op, _, operand in (piece.partition(" ") for piece in text.split(" : "))]


Listing = list[Statement]


def block_ranges(listing: Listing) -> list[range]:
    starts = [n for n, statement in enumerate(listing) if statement.begins_block()]
    return [range(first, end) for first, end in zip(starts, starts[1:] + [len(listing)])]


def with_names(statement: Statement, names: dict[str, str]) -> Statement:
    def renamed(text: str) -> str:
        return re.sub(r"(?<![$\w])\w+", lambda word: names.get(word[0], word[0]), text)

    return replace(statement, label=renamed(statement.label), operand=renamed(statement.operand))


def name_anonymous_labels(listing: Listing) -> None:
    marks = [(n, statement.label) for n, statement in enumerate(listing)
             if statement.label in ("-", "+", "++")]
    for n, statement in enumerate(listing):
        if statement.label in ("-", "+", "++"):
            listing[n] = replace(statement, label=f"{statement.routine}{LOCAL}{n}")
        elif statement.operand in ("-", "+", "++"):
            places = [at for at, mark in marks if mark == statement.operand]
            target = (max(at for at in places if at < n) if statement.operand == "-"
                      else min(at for at in places if at > n))
            listing[n] = replace(statement, operand=f"{statement.routine}{LOCAL}{target}")


def operation(text: str, routine: str) -> Statement:
    if place := re.fullmatch(r"(?:\* =|section) (.*)", text):
        op, operand = SECTION, place[1]
    elif " = " in text:
        op, operand = EQUATE, text
    else:
        op, _, operand = text.partition(" ")
    operand = re.sub(r"(?<![\w)])[.@](?=[a-z])", routine + LOCAL, operand.strip())
    operand = re.sub(r"(?<=\w)\.(?=[a-z]{2})", LOCAL, operand)
    if choice := re.fullmatch(r"(.*)\[(.*)\](.*)", operand):
        operand, *others = (choice[1] + one + choice[3] for one in choice[2].split("|"))
        return Statement(op=op, operand=operand, alternatives=tuple(others))
    return Statement(op=op, operand=operand)


def parse(source: str) -> Listing:
    listing: Listing = []
    routine, block_tags = "", frozenset[str]()
    for line in source.splitlines():
        code, _, comment = line.partition(";")
        tags = frozenset(re.findall(r"@(\w+)", comment))
        found = []
        if code[:1].strip() and " = " not in code:
            label, _, code = code.partition(" ")
            if label[0] in ".@":
                label = routine + LOCAL + label[1:]
            elif label[0] not in "+-":
                routine, block_tags = label, frozenset() if code.strip() else tags
            found.append(Statement(label=label))
        found += [operation(text.strip(), routine) for text in code.split(" : ") if text.strip()]
        for statement in found:
            listing.append(replace(statement, tags=tags | block_tags, routine=routine,
                                   origin=len(listing)))
    name_anonymous_labels(listing)
    return listing
