#!/usr/bin/env python3
"""Plants mistakes in released programs, and counts those that lint finds.

A mistake is a patch of a few bytes in code that the program runs. It counts if
`diff --only outputs` tells the patched program from the original, and it is found if lint then
reports a rule for its kind at a place where the original has no such finding.

Only programs that are not packed can be patched: a C64's PRG, or an Amiga's executable.
"""

import argparse
import json
import random
import re
import struct
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Patch = dict[int, bytes]  # by offset in the file
NOP_6510, NOP_68000 = b"\xea", b"\x4e\x71"


@dataclass
class Program:
    image: bytes
    ran: dict[int, int]  # the offset in the file of each instruction that ran, and its address

    def matches(self, pattern: bytes) -> Iterator[re.Match[bytes]]:
        compiled = re.compile(pattern, re.DOTALL)
        for offset in sorted(self.ran):
            if match := compiled.match(self.image, offset):
                yield match

    def blanked(self, pattern: bytes, nop: bytes) -> Iterator[Patch]:
        """Each group of each match becomes NOPs."""
        for match in self.matches(pattern):
            yield {match.start(n): nop * (len(group) // len(nop))
                   for n, group in enumerate(match.groups(), 1) if group}

    def replaced(self, pattern: bytes, new: bytes) -> Iterator[Patch]:
        for match in self.matches(pattern):
            yield {match.start(1): new}


def moved_variables(program: Program) -> Iterator[Patch]:
    """A load takes its variable from RAM that the program leaves alone."""
    end = int.from_bytes(program.image[:2], "little") + len(program.image)
    if end < 0xcf00:
        yield from program.replaced(rb"\xad(.[\x08-\x9f])[\xc9\xd0\xf0]", b"\xf2\xcf")


def wrapped_vectors(program: Program) -> Iterator[Patch]:
    """A jump goes through a vector at $xxff, in what was a run of zeros."""
    base = int.from_bytes(program.image[:2], "little") - 2
    spare = [at for at in range(0x1ff - base % 256, min(len(program.image), 0xa000 - base), 256)
             if program.image[at - 64:at + 64] == bytes(128)]
    for match in program.matches(rb"\x4c(..)") if spare else ():
        yield {match.start(): b"\x6c" + (spare[0] + base).to_bytes(2, "little"), spare[0]: match[1]}


def far_pointers(program: Program) -> Iterator[Patch]:
    """A chip hunk loses its flag."""
    count = struct.unpack_from(">I", program.image, 8)[0]
    for at in range(20, 20 + 4 * count, 4):
        if program.image[at] >> 6 == 1:
            yield {at: bytes([program.image[at] & 0x3f])}


Planter = Callable[[Program], Iterator[Patch]]
# What is planted, the rules that may name it, and how.
C64: list[tuple[str, str, Planter]] = [
    ("no acknowledgement", "interrupt-storm",
     lambda p: p.blanked(rb"([\x8d\x8e\x8c\x0e\x4e\xce\xee]\x19\xd0)", NOP_6510)),
    ("a register not restored", "handler-clobbers-register",
     lambda p: p.blanked(rb"\x68(?:(\xa8)\x68\xaa|(\xaa))\x68\x40", NOP_6510)),
    ("no cli", "wait-never-ends", lambda p: p.blanked(rb"(\x58)", NOP_6510)),
    ("a flag never set", "wait-never-ends",
     lambda p: (patch for wait in p.matches(rb"\xad(..)\xf0\xfb")
                for patch in p.blanked(rb"([\x8d\xee]" + re.escape(wait[1]) + b")", NOP_6510))),
    ("a variable never set", "uninitialised-read", moved_variables),
    ("the SID read back", "write-only-read",
     lambda p: p.replaced(rb"(\x9d)[\x00-\x06]\xd4", b"\xfe")),
    ("a vector across pages", "indirect-jump-wraps", wrapped_vectors),
]
AMIGA: list[tuple[str, str, Planter]] = [
    ("no wait for the Blitter", "busy-blitter-written",
     lambda p: p.blanked(rb"\x08(?:[\x28-\x2f]\x00[\x06\x0e]\x00\x02|\x39\x00[\x06\x0e]"
                         rb"\x00\xdf\xf0\x02)(\x66[\xf0-\xfe]|\x66\x00\xff[\xf0-\xfe])", NOP_68000)),
    ("a hunk not in chip RAM", "dma-outside-chip-ram", far_pointers),
    ("no acknowledgement", "interrupt-storm",
     lambda p: p.replaced(rb"(?:[\x31\x33\x35\x37\x39\x3b\x3d]\x7c(?=..\x00\x9c)"
                          rb"|\x33\xfc(?=..\x00\xdf\xf0\x9c))([\x00-\x7f][^\xff])", b"\0\0")),
    ("no Blitter DMA", "wait-never-ends",
     lambda p: ({m.start(1): bytes([m[1][0] & 0xbf])} for m in p.matches(
         rb"(?:[\x31\x33\x35\x37\x39\x3b\x3d]\x7c(?=..\x00\x96)|\x33\xfc(?=..\x00\xdf\xf0\x96))"
         rb"[\x80-\x87]([\x40-\x7f\xc0-\xff])"))),
    ("a line that does not exist", "wait-never-ends",
     lambda p: p.replaced(rb"(?:\x0c[\x80-\x87]|[\xb0-\xbe]\xbc|[\x20-\x2e]\x3c)"
                          rb"\x00([\x00\x01][^\x00])\x00", b"\x01\x50")),
    ("a write-only register read", "write-only-read",
     lambda p: ({m.start(): b"\x00" + bytes([0x68 | m[1][0] >> 1 & 7])} for m in p.matches(
         rb"([\x31\x33\x35\x37\x39\x3b\x3d])\x7c..(?:\x00[\x40-\x74\x96]|\x01[\x00-\xbe])"))),
    ("registers not restored", "handler-clobbers-register",
     lambda p: ({m.start(): b"\x4f\xef" + struct.pack(">H", 4 * int.from_bytes(m[1], "big").bit_count())}
                for m in p.matches(rb"\x4c\xdf(..)(?:.{2,24}?)??\x4e\x73"))),
]


class Subject:
    def __init__(self, tool: str, path: Path, options: list[str], folder: Path) -> None:
        self.tool, self.path, self.options, self.folder = tool, path, options, folder
        self.original = self.record(path.read_bytes(), "original")
        self.known = self.findings(self.original)

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.tool, *arguments], capture_output=True, text=True, check=False)

    def record(self, image: bytes, name: str) -> Path:
        program, trace = self.folder / (name + self.path.suffix), self.folder / f"{name}.ltr"
        program.write_bytes(image)
        trace.unlink(missing_ok=True)
        self.run("record", program, "-o", trace, *self.options)
        return trace

    def findings(self, trace: Path) -> set[tuple[str, int]]:
        report: dict[str, Any] = json.loads(self.run("lint", trace, "--json").stdout)
        return {(finding["rule"], finding["at"]["pc"]) for finding in report["findings"]}

    def program(self) -> Program:
        raise NotImplementedError
