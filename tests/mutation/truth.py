"""What the oracle says of a pair of builds."""

import json
import subprocess
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from dialect import AssemblyError, Dialect, Program
from listing import Listing, Statement

Json = dict[str, Any]

# More frames than this in which a store falls on the other side of the beam make a tear.
MOST_LATE_FRAMES = 6


class Truth(Enum):
    SHOWS = "shows"
    SILENT = "silent"
    JITTER = "jitter"  # only such differences as the waivers cover
    UNCLEAR = "unclear"


class Oracle:
    """The program mutation_oracle, for as long as the `with` lasts."""

    def __init__(self, build: Path):
        self.process = subprocess.Popen([build / "mutation_oracle"], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)

    def __enter__(self) -> "Oracle":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, question: Json) -> Json:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(question), file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(f"the oracle died of {question}")
        answer: Json = json.loads(line)
        return answer

    def keep(self, run: Json, name: str) -> Json:
        answer = self.ask({"run": run, "as": name})
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer

    def compare(self, run: Json, name: str) -> Json:
        return self.ask({"run": run, "against": name})


def is_refused(comparison: Json) -> bool:
    return "error" in comparison or bool(comparison["refused"])


def truth_of(comparison: Json) -> Truth:
    """Both runs must have had the same random numbers."""
    if is_refused(comparison):
        return Truth.UNCLEAR
    others = {comparison[output] for output in ("sound", "collisions", "end")}
    if comparison["changed_frames"] or "different" in others:
        return Truth.SHOWS
    if "doubtful" in others or comparison["late_frames"] > MOST_LATE_FRAMES:
        return Truth.UNCLEAR
    return Truth.JITTER if comparison["pixels"] or comparison["lag"] else Truth.SILENT


@dataclass(frozen=True)
class Finding:
    truth: Truth
    real: Json  # the comparison of the builds themselves
    decisive: Json  # that, or the comparison of their twins

    def __str__(self) -> str:
        facts = ", ".join(f"{key} {value}" for key, value in self.decisive.items()
                          if value and value != "same" and key != "same_random_numbers")
        twins = " between twins" * (self.decisive is not self.real)
        return f"{self.truth.value}{twins} ({facts or 'no difference'})"


class Reference:
    """A build that others are held against.

    If another build draws other random numbers, both are built again as twins. A twin takes this
    build's numbers from a table, so that all that differs between twins is due to the edit.
    """

    def __init__(self, oracle: Oracle, dialect: Dialect, program: Program, options: list[str],
                 lists_uses: bool = False):
        self.oracle = oracle
        self.dialect = dialect
        self.program = program
        self.options = options
        self.name = program.path.stem
        self.film = oracle.keep(self.run_of(program) | {"lists_uses": lists_uses}, self.name)
        self.has_twin = False

    def run_of(self, program: Program) -> Json:
        return {"program": str(program.path), "options": self.options,
                "begin": program.place_of("begin"),
                "random_reads": [[place, program.listing[n].origin]
                                 for n, place in program.places.items()
                                 if "random" in program.listing[n].tags]}

    def used_places(self) -> set[int]:
        return {address - self.film["entry"] for address, _ in self.film["uses"]}

    def twin_of(self, program: Program) -> Json:
        numbers = dict(self.film["random_numbers"])
        twin: Listing = []
        tables = {}
        for statement in program.listing:
            if statement.op and "random" in statement.tags:
                site = statement.origin
                read, tables[site] = self.dialect.lent(statement, f"lent{site}",
                                                       numbers.get(site, []))
                twin += Statement().rewritten(read)
            else:
                twin.append(statement)
        at = next(n for n, statement in enumerate(twin) if statement.label == "setup")
        twin[at:at] = [new for table in tables.values() for new in Statement().rewritten(table)]
        return self.run_of(self.dialect.assemble(twin, program.path.with_name("twin"), False))

    def in_step(self, run: Json) -> Json:
        return run | {"input_begin_frame": self.film["begin_frame"]}

    def compare_twins(self, program: Program) -> Json:
        name = f"twin of {self.name}"
        if not self.has_twin:
            self.oracle.keep(self.in_step(self.twin_of(self.program)), name)
            self.has_twin = True
        return self.oracle.compare(self.in_step(self.twin_of(program)), name)

    def judge(self, program: Program) -> Finding:
        real = self.oracle.compare(self.in_step(self.run_of(program)), self.name)
        if real.get("same_random_numbers", True):
            return Finding(truth_of(real), real, real)
        try:
            twins = self.compare_twins(program)
        except AssemblyError:
            return Finding(Truth.UNCLEAR, real, real)
        truth = truth_of(twins)
        # A twin is a few cycles slower, so it is believed only if the builds differ as well.
        if truth is Truth.SHOWS and truth_of(real) is not Truth.SHOWS:
            truth = Truth.UNCLEAR
        return Finding(truth, real, twins)

    def unequal_frames(self, program: Program, finding: Finding) -> int:
        """Frame n against frame n, with the input at the same frames."""
        real = (self.oracle.compare(self.run_of(program), self.name) if finding.real.get("lag")
                else finding.real)
        return int(real.get("frames", 0))
