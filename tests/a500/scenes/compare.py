#!/usr/bin/env python3
"""Plays random scenes on the A500 model, and holds their logs against another emulator's.

The model and the oracle are commands that take --rom FILE, --ntsc, --frames N, --until-set ADDRESS
and --dump ADDRESS:LENGTH, and end their output with that memory as a line of hexadecimal digits.
"""

import argparse
import shlex
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import scenes

SCENES_PER_ROM = 200
COLUMNS = 227
SPRITE_WITH_SPRITE_BITS = 0x7E00
AGNUS_ID_BITS = 0x7F000000  # vAmiga's NTSC Agnus says that it is a PAL one
# The bar: the share of scenes that agree to the colour clock, and the largest error.
EXACT_SHARE, LARGEST_ERROR = 0.95, 4


@dataclass
class Tally:
    scenes: int = 0
    wrong: list[int] = field(default_factory=list)
    mistimed: list[int] = field(default_factory=list)
    largest_error: int = 0


def play(command: str, rom: Path, count: int, ntsc: bool) -> list[str]:
    """Returns each scene's record."""
    options = ["--rom", str(rom), "--frames", str(4 * count + 10), *["--ntsc"] * ntsc]
    options += ["--until-set", str(scenes.FINISHED)]
    options += ["--dump", f"{scenes.RECORDS}:{count * scenes.RECORD_SIZE}"]
    done = subprocess.run(shlex.split(command) + options, check=True, stdout=subprocess.PIPE)
    digits, size = done.stdout.decode().split()[-1], 2 * scenes.RECORD_SIZE
    return [digits[start:start + size] for start in range(0, count * size, size)]


def colour_clocks(beam: int) -> int:
    """VHPOSR's line changes two clocks after its column wraps."""
    line, column = beam >> 8 & 0x1FF, beam & 0xFF
    return (line + (column < 2)) * COLUMNS + column


def judge(seed: int, expected: str, actual: str, tally: Tally) -> None:
    bands = dict(zip(scenes.BAND_TOPS, (f.name for f in scenes.RECORD if "clxdat" in f.name)))
    bordered = [bands[top] for top in scenes.Scene(seed).bordered_bands]
    records = (struct.unpack(scenes.RECORD_FORMAT, bytes.fromhex(r)) for r in (expected, actual))
    wrong, error = False, 0
    for logged, theirs, ours in zip(scenes.RECORD, *records):
        mask = SPRITE_WITH_SPRITE_BITS if logged.name in bordered else -1
        mask = ~AGNUS_ID_BITS if logged.is_beam else mask
        if (theirs ^ ours) & mask == 0:
            continue
        print(f"scene {seed}: {logged.name} is {ours:x}, not {theirs:x}")
        if logged.is_beam:
            error = max(error, abs(colour_clocks(theirs) - colour_clocks(ours)), 1)
        else:
            wrong = True
    tally.scenes += 1
    tally.wrong += [seed] * wrong
    tally.mistimed += [seed] * (error > 0)
    tally.largest_error = max(tally.largest_error, error)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="the built a500_run_rom")
    parser.add_argument("--oracle", help="without it, the answers are read from --answers")
    parser.add_argument("--answers", type=Path, help="a file of the oracle's records")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--ntsc", action="store_true")
    options = parser.parse_args()
    if not options.oracle and not options.answers:
        parser.error("give --oracle or --answers")
    return options


def main() -> int:
    options = parse_options()
    seeds = range(options.first, options.first + options.count)
    expected = [] if options.oracle else options.answers.read_text().split()
    actual = []
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(seeds), SCENES_PER_ROM):
            batch = seeds[start:start + SCENES_PER_ROM]
            rom = scenes.build_rom(batch, Path(folder))
            actual += play(options.model, rom, len(batch), options.ntsc)
            if options.oracle:
                expected += play(options.oracle, rom, len(batch), options.ntsc)
    if options.oracle and options.answers:
        options.answers.write_text("\n".join(expected) + "\n")

    tally = Tally()
    for seed, theirs, ours in zip(seeds, expected, actual, strict=True):
        judge(seed, theirs, ours, tally)
    exact = tally.scenes - len(tally.mistimed)
    equal = tally.scenes - len(tally.wrong)
    print(f"{tally.scenes} scenes: {equal} with equal latches and results,"
          f" {exact} timed to the colour clock, the largest error {tally.largest_error}")
    timed = exact >= EXACT_SHARE * tally.scenes and tally.largest_error <= LARGEST_ERROR
    return 0 if timed and not tally.wrong else 1


if __name__ == "__main__":
    sys.exit(main())
