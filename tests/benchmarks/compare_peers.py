#!/usr/bin/env python3
"""Times `latchtrace record` beside other emulators, on the same programs, in turns.

A peer's time is that of a long run less that of a short one, which leaves out its start and its
boot. latchtrace's is that of the whole command. Prints a Markdown table of the best of each.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

C64_FRAME_CYCLES = 312 * 63
C64_BOOT_FRAMES = 200
FASTEST_PEER = 1000  # times real time; a peer that seems quicker has quit without running
FRAMES_A_SECOND = 50
VICE_ROMS = ("kernal-901227-03.bin", "basic-901226-01.bin", "chargen-901225-01.bin")
# A peer's own tracing is too slow and too large for a whole run.
TRACED_FRAMES = 50

Command = list[str | Path]


@dataclass(frozen=True)
class Timing:
    """Seconds for each frame."""

    wall: float
    cpu: float


@dataclass(frozen=True)
class Peer:
    name: str
    command: Callable[[int], Command]  # that runs the program for so many frames
    frames: int


def run(command: Command, folder: Path) -> tuple[float, float, bytes]:
    """Gives wall seconds, CPU seconds and the end of standard output."""
    with tempfile.TemporaryFile() as output:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        # VICE's status is 1 when it reaches its cycle limit, so a status says nothing.
        # With a timeout of its own, run() would look for the end only every 50 ms.
        subprocess.run(["timeout", "600", *command], cwd=folder, stdin=subprocess.DEVNULL,
                       stdout=output, stderr=subprocess.DEVNULL, check=False)
        wall = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        output.seek(max(0, output.seek(0, 2) - 65536))
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return wall, cpu, output.read()


def vice_command(options: argparse.Namespace, vice: Path, program: Path, frames: int,
                 extra: Command) -> Command:
    medium: Command = ["-cartcrt", program] if program.suffix == ".crt" else [program]
    return [vice, "-default", "+logcolorize", "-console", "-directory", options.vice_data,
            "-model", "c64", "-warp", "+sound", "-drive8type", "0", "-autostartprgmode", "1",
            "+autostart-delay-random", "-limitcycles",
            str((C64_BOOT_FRAMES + frames) * C64_FRAME_CYCLES), *extra, *medium]


def c64_peers(options: argparse.Namespace, program: Path, folder: Path) -> list[Peer]:
    def vice(path: Path, *extra: str) -> Callable[[int], Command]:
        return lambda frames: vice_command(options, path, program, frames, list(extra))

    def mame(frames: int) -> Command:
        return [options.mame, "c64p", "-rompath", options.mame_roms, "-iec8", "", "-quik", program,
                "-autoboot_delay", "4", "-autoboot_command", r"run\n", "-bench",
                str((2 * C64_BOOT_FRAMES + frames) // FRAMES_A_SECOND)]

    peers = []
    if options.x64sc:
        peers.append(Peer("x64sc", vice(options.x64sc), options.frames))
    if options.x64sc and options.traced:
        (folder / "trace.mon").write_text("trace exec 0000 9fff\ntrace exec c000 dfff\n")
        command = vice(options.x64sc, "-moncommands", "trace.mon")
        peers.append(Peer("x64sc, tracing", command, TRACED_FRAMES))
    if options.x64:
        peers.append(Peer("x64", vice(options.x64), options.frames))
    if options.mame and program.suffix == ".prg":
        peers.append(Peer("MAME", mame, options.frames // 4))
    return peers


def a500_peers(options: argparse.Namespace, program: Path) -> list[Peer]:
    def vamiga(*extra: str) -> Callable[[int], Command]:
        return lambda frames: [options.vamiga, "--aros", "--disk", program, "--entry-of",
                               program.with_suffix(".exe"), "--frames", str(frames),
                               "--fast-ram", str(options.fast_ram), *extra]

    peers = []
    if options.vamiga:
        peers.append(Peer("vAmiga", vamiga(), options.frames))
    if options.vamiga and options.traced:
        command = vamiga("--trace", "trace.log", "--registers", "1")
        peers.append(Peer("vAmiga, tracing", command, TRACED_FRAMES))
    return peers


def best(runs: list[tuple[float, float, bytes]]) -> Timing:
    return Timing(min(wall for wall, _, _ in runs), min(cpu for _, cpu, _ in runs))


def compare(options: argparse.Namespace, program: Path, folder: Path) -> None:
    is_c64 = program.suffix in (".prg", ".crt")
    record: Command = [options.latchtrace, "record", program, "--frames", str(options.frames),
                       "--json", "-o", "run.ltr"]
    if is_c64 and options.vice_data:
        record += [f"--rom={options.vice_data / 'C64' / name}" for name in VICE_ROMS]
    if not is_c64:
        record.append(f"--fast-ram={options.fast_ram}")
    peers = c64_peers(options, program, folder) if is_c64 else a500_peers(options, program)

    commands = [record] + [peer.command(1 + more) for peer in peers for more in (0, peer.frames)]
    runs: list[list[tuple[float, float, bytes]]] = [[] for _ in commands]
    for _ in range(options.turns):
        (folder / "run.ltr").unlink(missing_ok=True)
        for command, results in zip(commands, runs):
            results.append(run(command, folder))
    if not runs[0][0][2]:
        sys.exit(f"{program}: latchtrace cannot record it")

    info = json.loads(runs[0][0][2])
    ours = Timing(best(runs[0]).wall / info["frames"], best(runs[0]).cpu / info["frames"])
    bits = 8 * (folder / "run.ltr").stat().st_size / info["instructions"]
    cells = [program.name, f"{1 / FRAMES_A_SECOND / ours.wall:.0f}x", f"{bits:.2f}"]
    for index, peer in enumerate(peers):
        short, long = best(runs[2 * index + 1]), best(runs[2 * index + 2])
        if (long.cpu - short.cpu) * FRAMES_A_SECOND * FASTEST_PEER < peer.frames:
            sys.exit(f"{program}: {peer.name} does not run it")
        wall = (long.wall - short.wall) / peer.frames / ours.wall
        cpu = (long.cpu - short.cpu) / peer.frames / ours.cpu
        cells.append(f"{peer.name}: {wall:.1f} ({cpu:.1f})")
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve(strict=True)

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=path,
                        help=".prg, .crt, .exe, or an .adf with the .exe that it starts beside it")
    parser.add_argument("--latchtrace", type=path, default="build/latchtrace")
    parser.add_argument("--x64sc", type=path)
    parser.add_argument("--x64", type=path)
    parser.add_argument("--vice-data", type=path, help="VICE's data folder, with its ROMs")
    parser.add_argument("--vamiga", type=path,
                        help="a headless vAmiga, with collisions on and no frame skipped, that "
                             "takes --aros --disk FILE --entry-of FILE --frames N --fast-ram KB "
                             "[--trace FILE --registers 1]")
    parser.add_argument("--fast-ram", type=int, default=0, help="on the Amiga, in KB")
    parser.add_argument("--mame", type=path)
    parser.add_argument("--mame-roms", type=path, help="a folder with the set c64p")
    parser.add_argument("--traced", action="store_true", help="also with the peers' tracing on")
    parser.add_argument("--frames", type=int, default=3000)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()

    print("| program | real time | bits an instruction | times as fast as a peer: wall (CPU) |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for program in options.programs:
            compare(options, program, Path(folder))


if __name__ == "__main__":
    main()
