#!/usr/bin/env python3
"""Measures the aligned diff on pairs of builds whose difference is known.

Every pair has harmless edits, and those with odd numbers one fault. A pair's number, the set and
the real sources decide it. With --folder, each is kept in FOLDER/SET/MACHINE/NUMBER with its
programs, listings, traces and truth.json, and is made again only if that is gone; a missing trace
is recorded again. The status is 1 if any pair is misjudged.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from m68000 import M68000
from mos6510 import Mos6510
from pairs import Maker, Tools, Truth

RIGHT, FALSE_ALARM, MISSED, REFUSED = "right", "false alarm", "called equivalent", "refused"
WRONG_FIRST, WRONG_LATER = "wrong first finding", "wrong later finding"
DIFF_SECONDS = 120


def places_of(finding: Any) -> dict[str, list[int]]:
    return {side: [finding[side]["pc"], finding[side]["occurrence"]]
            for side in "ab" if finding and finding[side]}


def described(places: dict[str, list[int]]) -> str:
    return " ".join(f"{side} ${pc:x}#{n}" for side, (pc, n) in sorted(places.items())) or "nothing"


def outcome_of(tools: Tools, folder: Path, truth: Truth) -> tuple[str, str]:
    differ = subprocess.run(
        [tools.latchtrace, "diff", folder / "a.ltr", folder / "b.ltr", "--mode", "aligned",
         "--json"], capture_output=True, text=True, check=False, timeout=DIFF_SECONDS)
    if differ.returncode not in (0, 1):
        return REFUSED, differ.stderr.strip()
    report = json.loads(differ.stdout)
    if report["verdict"] != "diverged":
        return (MISSED, f"{truth.first_kind} at {described(truth.firsts[truth.first_kind])}"
                ) if truth.fault else (RIGHT, "")
    if not truth.fault:
        return FALSE_ALARM, f"{report['first']['kind']} at {described(places_of(report['first']))}"
    checks = [(WRONG_FIRST, "first", truth.first_kind)]
    checks += [(WRONG_LATER, f"first{kind[0].upper()}{kind[1:]}", kind) for kind in truth.firsts]
    for outcome, key, kind in checks:
        if places_of(report[key]) != truth.firsts[kind]:
            return outcome, (f"{key} is {described(places_of(report[key]))}, "
                             f"not the {kind} at {described(truth.firsts[kind])}")
    return RIGHT, ""


def print_tables(machine: str, results: list[tuple[Truth, str]]) -> None:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for truth, outcome in sorted(results, key=lambda result: result[0].fault_kind):
        sort = "faulty" if truth.fault else "harmless"
        plain_is_right = truth.plain_is_right if truth.fault else not truth.plain_differs
        for row in filter(None, (sort, f"{sort}, real programs" * truth.is_real, truth.fault_kind)):
            rows[row].update({"pairs": 1, outcome: 1, "plain logs right": int(plain_is_right)})
    columns = ["pairs", RIGHT, WRONG_LATER, WRONG_FIRST, MISSED, FALSE_ALARM, REFUSED,
               "plain logs right"]
    print(f"\n| {machine} | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for row in sorted(rows, key=lambda row: not row.startswith(("harmless", "faulty"))):
        print(f"| {row} | {' | '.join(str(rows[row][column]) for column in columns)} |")


def report_on(maker: Maker, truths: dict[int, Truth], jobs: int) -> bool:
    machine = maker.dialect.machine
    results = []
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = pool.map(lambda number: outcome_of(
            maker.tools, maker.folder / str(number), truths[number]), truths)
        for (number, truth), (outcome, detail) in zip(truths.items(), outcomes):
            results.append((truth, outcome))
            if outcome != RIGHT:
                print(f"{machine} {number}: {outcome}: {detail} [{truth.program}; "
                      f"{', '.join(truth.edits)}; {truth.fault or 'no fault'}]", flush=True)
    print_tables(machine, results)
    return all(outcome == RIGHT for _, outcome in results)


def numbers_of(text: str) -> list[int]:
    runs = [run.split("..") for run in text.split(",")]
    return [n for run in runs for n in range(int(run[0]), int(run[-1]) + 1)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"),
                        help="holds latchtrace and mutation_oracle")
    parser.add_argument("--folder", type=Path, help="keep the pairs here")
    parser.add_argument("--machine", choices=["c64", "a500"], help="both by default")
    parser.add_argument("--pairs", type=numbers_of, default="0..499", help="such as 7 or 0..49,61")
    parser.add_argument("--held-out", action="store_true",
                        help="other seeds, and parts of games that the tuning set lacks")
    parser.add_argument("--c64", type=Path, nargs="*", default=[], metavar="SOURCE",
                        help="real programs, in ACME's syntax")
    parser.add_argument("--a500", type=Path, nargs="*", default=[], metavar="SOURCE",
                        help="real programs, in Motorola's syntax")
    parser.add_argument("--jobs", type=int, default=1, help="diffs to run at once")
    parser.add_argument("--make-only", action="store_true", help="do not run the differ")
    return parser.parse_args()


def judges_all_right(arguments: argparse.Namespace, root: Path) -> bool:
    build = arguments.build.resolve()
    tools = Tools(build / "latchtrace", build / "mutation_oracle")
    folder = root / ("held-out" if arguments.held_out else "tuning")
    all_right = True
    for dialect in (Mos6510(), M68000()):
        machine = dialect.machine
        if arguments.machine not in (None, machine):
            continue
        maker = Maker(dialect, tools, folder / machine, tuple(sorted(vars(arguments)[machine])),
                      arguments.held_out)
        truths = {number: maker.pair(number) for number in arguments.pairs}
        if not arguments.make_only:
            all_right &= report_on(maker, truths, arguments.jobs)
    return all_right


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if judges_all_right(arguments, arguments.folder or Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
