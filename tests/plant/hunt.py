#!/usr/bin/env python3
"""Measures `hunt` on games: the code that it runs beside random input, and the faults it finds.

A fault inverts a branch that the first hunt's scripts come to, and a run without input does not. It
counts if `diff --only outputs` sees it under such a script. A hunt with another seed must then find
it, and `diff` must repeat the find. Packed programs and disks get no faults.

Each line of LIST has a program, and options for `record`.
"""

import argparse
import json
import random
import shlex
import subprocess
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from program import is_amiga, pieces_of

# Two minutes, in which a title has shown its demonstration and its tables.
FRAMES_WITHOUT_INPUT = "6000"
# The longest few of a hunt's scripts hold nearly all of its code.
SCRIPTS = 2
# No code runs at this address, so the hunt takes all of its time.
NEVER = "3"


def inverted(image: bytes, offset: int) -> bytes | None:
    """None if no conditional branch stands there."""
    opcode = image[offset]
    is_branch = 0x62 <= opcode <= 0x6f if is_amiga(image) else opcode & 0x1f == 0x10
    opposite = opcode ^ (0x01 if is_amiga(image) else 0x20)
    return image[:offset] + bytes([opposite]) + image[offset + 1:] if is_branch else None


class Game:
    def __init__(self, tool: str, line: str, folder: Path, seconds: int) -> None:
        path, *self.options = shlex.split(line)
        self.tool, self.path, self.seconds = tool, Path(path), seconds
        self.folder = folder / self.path.stem
        self.folder.mkdir(parents=True, exist_ok=True)

    def report(self, *arguments: str | Path) -> Any:
        done = subprocess.run([self.tool, *arguments, "--json"], capture_output=True, check=False)
        return json.loads(done.stdout) if done.returncode < 2 else {"error": done.stderr}

    def hunt(self, script: Path, *arguments: str | Path) -> Any:
        return self.report("hunt", self.path, *arguments, "-o", script,
                           f"--seconds={self.seconds}", *self.options)

    def compare_with_random_input(self) -> None:
        cells = [self.path.stem]
        for how in (f"--corpus={self.folder / 'corpus'}", "--blind"):
            search = self.hunt(self.folder / "unused", "--reach", NEVER, "--seed=1", how)["search"]
            cells += [f"{search['instructions']:,}", f"{search['frames'] / search['seconds']:,.0f}"]
        print("| " + " | ".join(cells) + " |", flush=True)

    def branches_run(self, trace: Path, *input_options: str | Path) -> set[int]:
        self.report("record", self.path, "-o", trace, *input_options, *self.options)
        return {branch["pc"] for branch in self.report("branches", trace)["branches"]
                if branch["taken"] or branch["notTaken"]}

    def faults(self) -> Iterator[Path]:
        idle = self.folder / "idle.ltr"
        run_anyway = self.branches_run(idle, "--frames", FRAMES_WITHOUT_INPUT)
        witnesses: dict[int, Path] = {}
        scripts = sorted((self.folder / "corpus").iterdir(), key=lambda path: -path.stat().st_size)
        for script in scripts[:SCRIPTS]:
            trace = self.folder / f"{script.stem}.ltr"
            witnesses |= dict.fromkeys(self.branches_run(trace, "--input", script), trace)
        image = self.path.read_bytes()
        places = [(pc, piece.offset + pc - piece.address)
                  for piece in pieces_of(image, self.tool, idle)
                  for pc in sorted(witnesses.keys() - run_anyway)
                  if 0 <= pc - piece.address < piece.size]
        random.Random(1).shuffle(places)
        for pc, offset in places:
            if (patched := inverted(image, offset)) is None:
                continue
            faulty = self.folder / f"{pc:x}{self.path.suffix}"
            faulty.write_bytes(patched)
            diff = self.report("diff", witnesses[pc], faulty, "--only", "outputs")
            if diff.get("verdict") == "diverged":
                yield faulty

    def hunt_for(self, faulty: Path) -> None:
        script = faulty.with_suffix(".input")
        began = time.monotonic()
        result = self.hunt(script, faulty, "--seed=2")
        took = time.monotonic() - began
        if not result.get("found"):
            print(f"missed {faulty}", result.get("error", ""), flush=True)
            return
        again = self.report("diff", self.path, faulty, "--input", script, *self.options)
        outcome = "found" if again.get("verdict") == "diverged" else "not repeated"
        print(f"{outcome} {faulty} after {result['search']['seconds']:.1f} s, written after "
              f"{took:.1f} s, {result['frames']} frames", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, metavar="LIST")
    parser.add_argument("folder", type=Path,
                        help="keeps each game's scripts; a game that has them only gets faults")
    parser.add_argument("--tool", default="build/latchtrace")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--faults", type=int, default=0, help="in each game")
    options = parser.parse_args()
    for line in options.list.read_text().splitlines():
        game = Game(options.tool, line, options.folder, options.seconds)
        if not (game.folder / "corpus").exists():
            game.compare_with_random_input()
        for faulty in islice(game.faults(), options.faults):
            game.hunt_for(faulty)


if __name__ == "__main__":
    main()
