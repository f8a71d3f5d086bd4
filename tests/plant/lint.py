#!/usr/bin/env python3
"""Plants mistakes in released programs, and counts those that lint finds.

A mistake is a patch to code that the program runs. It counts if `diff --only outputs` tells the
patched program from its control. It is found if lint then reports a rule for its kind at a place
where the control has no such finding.

Each line of LIST has a PRG or an Amiga executable that is not packed, and options for `record`.
"""

import argparse
import hashlib
import json
import random
import re
import shlex
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path

import amiga
import c64
from program import Mistake, Program, Use, is_amiga, pieces_of, with_room

# From a listing: each address that is executed, in how many frames, how often, and whether it reads
# an Amiga's chips; and each that is read or written.
TALLY = """/^ *[0-9]+ +[0-9]+ +[0-9]+ +[0-9]+ +[0-9]+  / {
  pc = $6; ran[pc]++; if (last[pc] != $3 "") { last[pc] = $3 ""; frames[pc]++ }; next }
$5 == "read" || $5 == "write" { touched[$6]; if ($6 ~ /^.dff/) chip[pc] = 1 }
END { for (at in ran) print at, frames[at], ran[at], chip[at] + 0
      for (at in touched) print substr(at, 2), 0, 0, 0 }"""


class Subject:
    """Traces and verdicts stay in `folder`, so that a second study only lints again."""

    def __init__(self, tool: str, line: str, folder: Path) -> None:
        path, *self.options = shlex.split(line)
        self.tool, self.path, self.folder = tool, Path(path), folder
        # With no size given, `record` would move a hunk that strays back into chip RAM.
        if self.path.read_bytes().startswith(b"\0\0\3\xf3") and "-ram" not in line:
            self.options += ["--slow-ram", "512"]

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.tool, *arguments], capture_output=True, text=True,
                              errors="replace", check=False)

    def record(self, image: bytes) -> Path:
        name = hashlib.sha256(image + shlex.join(self.options).encode()).hexdigest()[:10]
        program, trace = (self.folder / (name + suffix) for suffix in (self.path.suffix, ".ltr"))
        if not trace.exists():
            program.write_bytes(image)
            self.run("record", program, "-o", trace, *self.options)
        return trace

    def study(self) -> Program:
        image = self.path.read_bytes()
        if is_amiga(image):
            image = with_room(image, amiga.ROOM)
        trace = self.record(image)
        pieces = pieces_of(image, self.tool, trace)
        tally = trace.with_suffix(".tally")
        if not tally.exists():
            with subprocess.Popen([self.tool, "show", trace], stdout=subprocess.PIPE) as listing:
                tally.write_bytes(subprocess.check_output(["awk", TALLY], stdin=listing.stdout))
        rows = [(int(at, 16), Use(int(frames), int(times), chip == "1")) for at, frames, times, chip
                in re.findall(r"^([0-9a-f]+) (\d+) (\d+) (\d)$", tally.read_text(), re.MULTILINE)]
        length = json.loads(self.run("info", trace, "--json").stdout)["frames"]
        return Program(image, pieces, {at: use for at, use in rows if use.times},
                       {at for at, _ in rows}, length)

    def changes_outputs(self, control: Path, faulty: Path) -> bool:
        verdict = faulty.with_suffix(".diff")
        if not verdict.exists():
            diff = self.run("diff", control, faulty, "--only", "outputs")
            verdict.write_text(str(diff.returncode))
        return verdict.read_text() == "1"

    @cache
    def findings(self, trace: Path) -> set[tuple[str, int]]:
        report = json.loads(self.run("lint", trace, "--json").stdout)
        # A loop that is late anyway has one finding, which then names another routine.
        return {(each["rule"], each["related" if each["rule"] == "frame-overrun" else "at"]["pc"])
                for each in report["findings"]}

    def new_rules(self, program: Program, mistake: Mistake) -> tuple[Path, set[str] | None]:
        """The faulty trace, and the rules that only it breaks; None if no output changes."""
        control = self.record(program.patched(mistake.control))
        faulty = self.record(program.patched(mistake.patch))
        if not self.changes_outputs(control, faulty):
            return faulty, None
        return faulty, {rule for rule, _ in self.findings(faulty) - self.findings(control)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path, metavar="LIST")
    parser.add_argument("folder", type=Path, help="for the patched programs and their traces")
    parser.add_argument("--tool", default="build/latchtrace")
    parser.add_argument("--each", type=int, default=2, help="mistakes of a kind in a program")
    parser.add_argument("--seed", default="1")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    counts: dict[str, Counter[str]] = {}
    for line in options.list.read_text().splitlines():
        subject = Subject(options.tool, line, options.folder)
        program = subject.study()
        machine, kinds = ("a500", amiga.KINDS) if is_amiga(program.image) else ("c64", c64.KINDS)
        for kind, rules, planter in kinds:
            mistakes = list(planter(program))
            random.Random(options.seed + kind).shuffle(mistakes)
            for mistake in mistakes[:options.each]:
                trace, new = subject.new_rules(program, mistake)
                outcome = ("harmless" if new is None else "found" if new & set(rules.split())
                           else "another rule" if new else "missed")
                for row in (f"{machine}: {kind}", "total"):
                    counts.setdefault(row, Counter())[outcome] += 1
                if new is not None and outcome != "found":
                    print(f"{outcome}: {subject.path}, {kind}: {trace}", *new, flush=True)
    for row, count in sorted(counts.items()):
        print(f"{row:45}", *(f"{name} {count[name]:3}"
                             for name in ("harmless", "found", "another rule", "missed")), sep="  ")


if __name__ == "__main__":
    main()
