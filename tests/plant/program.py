"""A program file, with the instructions of it that one run executes."""

import re
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Patch = dict[int, bytes]  # by offset in the file
HUNK_CODE, HUNK_DATA, HUNK_BSS, HUNK_RELOC32, HUNK_SYMBOL = 0x3e9, 0x3ea, 0x3eb, 0x3ec, 0x3f0
HUNK_END, HUNK_RELOC32_SHORT = 0x3f2, (0x3f7, 0x3fc)


@dataclass
class Mistake:
    patch: Patch
    # Where a mistake needs added code, the same code without the mistake. Otherwise the original.
    control: Patch = field(default_factory=dict)


@dataclass
class Piece:
    """A PRG's body, or a hunk."""
    offset: int
    size: int
    address: int = 0


@dataclass
class Use:
    """Of an instruction."""
    frames: int
    times: int
    reaches_chips: bool


@dataclass
class Program:
    image: bytes
    pieces: list[Piece]
    ran: dict[int, Use]  # by address
    touched: set[int]  # addresses that were read or written
    frames: int

    def address_of(self, offset: int) -> int:
        piece = next(p for p in self.pieces if 0 <= offset - p.offset < p.size)
        return piece.address + offset - piece.offset

    def matches(self, pattern: bytes) -> Iterator[re.Match[bytes]]:
        """Those that begin at an instruction that ran."""
        compiled = re.compile(pattern, re.DOTALL)
        for piece in self.pieces:
            for address in sorted(self.ran):
                if 0 <= address - piece.address < piece.size:
                    if match := compiled.match(self.image, piece.offset + address - piece.address):
                        yield match

    def use_of(self, match: re.Match[bytes]) -> Use:
        return self.ran[self.address_of(match.start())]

    def in_most_frames(self, pattern: bytes) -> Iterator[re.Match[bytes]]:
        """And once in each."""
        for match in self.matches(pattern):
            use = self.use_of(match)
            if use.frames > 0.4 * self.frames and use.times < 1.1 * use.frames:
                yield match

    def blanked(self, pattern: bytes, nop: bytes, times: int = 1) -> Iterator[Mistake]:
        """Each group of a match that ran so many times becomes NOPs."""
        for match in (m for m in self.matches(pattern) if self.use_of(m).times >= times):
            yield Mistake({match.start(n): nop * (len(group) // len(nop))
                           for n, group in enumerate(match.groups(), 1) if group})

    def replaced(self, pattern: bytes, new: bytes) -> Iterator[Mistake]:
        for match in self.matches(pattern):
            yield Mistake({match.start(1): new})

    def patched(self, patch: Patch) -> bytes:
        image = bytearray(self.image)
        for offset, new in patch.items():
            image[offset:offset + len(new)] = new
        return bytes(image)


def is_amiga(image: bytes) -> bool:
    return image.startswith(b"\0\0\3\xf3")


def long_at(image: bytes, offset: int) -> int:
    return int.from_bytes(image[offset:offset + 4], "big")


def hunks_of(image: bytes) -> list[Piece]:
    """One of size 0 for each BSS hunk."""
    count = long_at(image, 8)
    hunks: list[Piece] = []
    at = 20 + 4 * count
    while at < len(image):
        kind, size = long_at(image, at) & 0xffff, 4 * long_at(image, at + 4)
        at += 4
        if kind in (HUNK_CODE, HUNK_DATA, HUNK_BSS):
            hunks.append(Piece(at + 4, 0 if kind == HUNK_BSS else size))
            at += 4 + hunks[-1].size
        elif kind in (HUNK_RELOC32, HUNK_SYMBOL):
            while length := long_at(image, at) & 0xffffff:
                at += 8 + 4 * length
            at += 4
        elif kind in HUNK_RELOC32_SHORT:
            while length := struct.unpack_from(">H", image, at)[0]:
                at += 4 + 2 * length
            at = (at + 5) & ~3
        elif kind != HUNK_END:
            at += 4 + size
    return hunks


def pieces_of(image: bytes, tool: str, trace: Path) -> list[Piece]:
    """With the addresses that they have in a run of this program."""
    if not is_amiga(image):
        return [Piece(2, len(image) - 2, int.from_bytes(image[:2], "little"))]
    hunks = hunks_of(image)
    for number, hunk in enumerate(hunks):
        peek = subprocess.check_output(
            [tool, "replay", trace, "--to", "instruction:0", f"--peek=hunk{number}:1"], text=True)
        hunk.address = int(re.findall(r"^ +\$(\w+)", peek, re.MULTILINE)[-1], 16)
    return hunks


def with_room(image: bytes, room: int) -> bytes:
    """An Amiga executable whose first hunk ends in `room` spare bytes."""
    first = hunks_of(image)[0]
    end = first.offset + first.size
    grown = bytearray(image[:end] + bytes(room) + image[end:])
    for at in (20, first.offset - 4):
        struct.pack_into(">I", grown, at, long_at(image, at) + room // 4)
    return bytes(grown)
