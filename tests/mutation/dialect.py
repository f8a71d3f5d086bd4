"""What the benchmark needs to know of a CPU and its assembler."""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from listing import EQUATE, LOCAL, SECTION, Listing, Statement

PLACE = "at" + LOCAL  # a label for each statement, so that the assembler says where it lies
PACKING_KEY = 0x5A


class AssemblyError(Exception):
    """An edit put a branch out of range, or made an instruction that does not exist."""


@dataclass(frozen=True)
class Program:
    path: Path
    listing: Listing
    places: dict[int, int]  # of each instruction or datum in the listing, counted from the entry

    def place_of(self, label: str) -> int:
        first = next(n for n, statement in enumerate(self.listing) if statement.label == label)
        return self.places[min(n for n in self.places if n > first)]

    def routine_at(self, place: int) -> str:
        before = [(at, n) for n, at in self.places.items() if at <= place]
        return self.listing[max(before)[1]].routine if before else ""


def is_placed(statement: Statement) -> bool:
    return statement.op not in ("", EQUATE, SECTION)


def pack(image: bytearray, listing: Listing, offsets: dict[str, int]) -> None:
    for statement in listing:
        if statement.label and statement.begins_block() and "packed" in statement.tags:
            for at in range(offsets[statement.label], offsets[f"{statement.label}{LOCAL}end"]):
                image[at] ^= PACKING_KEY


class Dialect(ABC):
    machine: str
    jump: str
    call: str
    ends_of_flow: frozenset[str]
    data_ops: frozenset[str]
    variable: str  # the directive for one
    opposite_branches: dict[str, str]
    mistaken_ops: dict[str, list[str]]
    frame_cycles: int

    def is_instruction(self, statement: Statement) -> bool:
        return is_placed(statement) and statement.op not in self.data_ops

    @abstractmethod
    def assemble(self, listing: Listing, stem: Path, with_symbols: bool) -> Program:
        """Leaves the source beside the program."""

    @abstractmethod
    def delay(self, cycles: int, label: str) -> str:
        """A loop that takes about so long, and destroys registers."""

    @abstractmethod
    def lent(self, read: Statement, name: str, numbers: list[int]) -> tuple[str, str]:
        """Code for the place of a random read, which takes these numbers; and what it calls."""

    @abstractmethod
    def load_add_store(self, listing: Listing, block: range, at: int) -> str | None:
        """A longer way to do what this instruction does to memory, if there is one."""

    @abstractmethod
    def with_other_registers(self, block: Listing, rng: random.Random) -> Listing | None:
        """The routine shares no register with another."""

    @abstractmethod
    def independent_stores(self, listing: Listing, at: int) -> int:
        """How many statements each of two stores takes that begin here and can change places."""


def both_ways(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2] + words[1::2], words[1::2] + words[::2]))
