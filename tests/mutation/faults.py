"""Faults: each is a change to one statement that the original's run used."""

import random
import re
from dataclasses import dataclass

from dialect import Dialect, Program
from listing import LOCAL, Listing, Statement

# A statement is of the first kind that it has as a tag. Those with none are "logic".
KINDS = ("wait", "push", "blit", "table", "copper", "pointer", "graphics", "sound", "logic")
NUMBER = re.compile(r"(?<![\w$])(\$[0-9a-f]+|\d+)\b")
NAME = re.compile(r"(?<![\w$.])[a-z_]\w+")


@dataclass(frozen=True)
class Fault:
    kind: str
    old: Statement
    new: str  # empty if the statement is lost

    def __str__(self) -> str:
        return f"{self.kind} fault in {self.old.routine}: `{self.old}` becomes `{self.new}`"

    def put_into(self, listing: Listing) -> Listing:
        """Each copy of the statement gets it, with the labels that the copy has."""
        faulty: Listing = []
        for statement in listing:
            if statement.origin != self.old.origin:
                faulty.append(statement)
            elif self.new:
                text = self.new.replace(f"fault{LOCAL}", f"fault{LOCAL}{len(faulty)}")
                for old, new in zip(*map(NAME.findall, (self.old.operand, statement.operand))):
                    text = re.sub(rf"\b{old}\b", new, text) if LOCAL in new else text
                faulty += statement.rewritten(text)
        return faulty


def kind_of(statement: Statement) -> str:
    return next(kind for kind in KINDS if kind in statement.tags or kind == "logic")


class Saboteur:
    def __init__(self, dialect: Dialect, original: Program, used: set[int]):
        """`used` holds the places of the bytes that the run executed, read or displayed."""
        self.dialect = dialect
        self.targets: dict[str, Listing] = {}
        for n, place in original.places.items():
            statement = original.listing[n]
            if used & {place, place + 1} and "random" not in statement.tags:
                self.targets.setdefault(kind_of(statement), []).append(statement)
        code = {statement.routine for statement in original.listing
                if dialect.is_instruction(statement)}
        self.routines = sorted(code)
        self.variables = sorted({
            name for statement in original.listing if dialect.is_instruction(statement)
            for name in NAME.findall(statement.operand)
            if name not in code and LOCAL not in name and not re.fullmatch(r"[ad]\d|sp", name)})

    def fault(self, rng: random.Random) -> Fault:
        kind = rng.choice(sorted(self.targets) + ["logic"])
        while True:
            old = rng.choice(self.targets[kind])
            changes = (self.changed_instructions(old, rng) if self.dialect.is_instruction(old)
                       else self.changed_data(old, rng))
            if changes := [new for new in changes if new != str(old)]:
                return Fault(kind, old, rng.choice(changes))

    def changed_operands(self, operand: str, rng: random.Random) -> list[str]:
        def in_place_of(found: re.Match[str], text: str) -> str:
            return operand[:found.start()] + text + operand[found.end():]

        changes = []
        if numbers := list(NUMBER.finditer(operand)):
            found = rng.choice(numbers)
            is_hex = found[0][0] == "$"
            value = int(found[0].lstrip("$"), 16 if is_hex else 10)
            bits = max(value.bit_length(), 3) if "#" in operand else min(value.bit_length() + 3, 7)
            for new in (abs(value + rng.choice((-1, 1))), value ^ (1 << rng.randrange(bits))):
                changes.append(in_place_of(found, f"${new:x}" if is_hex else str(new)))
        if names := [name for name in NAME.finditer(operand) if name[0] in self.variables]:
            found = rng.choice(names)
            changes.append(in_place_of(found, rng.choice(self.variables)))
            changes.append(in_place_of(found, f"{found[0]}+{rng.choice((1, 2, 2, 4, 40))}"))
        return changes

    def changed_instructions(self, old: Statement, rng: random.Random) -> list[str]:
        changes = [f"{old.op} {operand}" for operand in self.changed_operands(old.operand, rng)]
        if others := self.dialect.mistaken_ops.get(old.op):
            changes.append(f"{rng.choice(others)} {old.operand}".strip())
        if old.op not in self.dialect.ends_of_flow and (not changes or rng.random() < 0.5):
            changes.append("")
        if old.op == self.dialect.call and "fixed" not in old.tags:
            changes.append(f"{old} : {old}")
            if "wait" in old.tags:
                frames = rng.choice((1, 2))
                delay = self.dialect.delay(frames * self.dialect.frame_cycles, f"fault{LOCAL}")
                changes.append(f"{old} : {delay}")
        return changes

    def changed_data(self, old: Statement, rng: random.Random) -> list[str]:
        if old.op not in ("!byte", "!word") and not old.op.startswith("dc."):
            return []
        items = [item.strip() for item in old.operand.split(",")]
        n = rng.randrange(len(items))
        others = self.changed_operands(items[n], rng)
        if len(items) > 1 and (not others or NAME.search(items[n]) or rng.random() < 0.3):
            others = others * (not any(name in self.routines for name in NAME.findall(items[n])))
            others.append(rng.choice(items))
        return [f"{old.op} {','.join(items[:n] + [other] + items[n + 1:])}"
                for other in others if other != items[n]]
