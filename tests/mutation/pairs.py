"""Makes a pair of runs, and the truth about it, from the pair's number."""

import json
import random
import shutil
import subprocess
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import games
from edits import edited
from faults import FAULTS, Saboteur
from listing import Build, Dialect, Listing, Note, Unusable

GAMES = 40  # generated for each machine and set
GAME_FRAMES, REAL_FRAMES = 30, 100
LAST_FRAMES = 4  # a fault that first shows in these may have no time to take effect
EDIT_DRAWS, FAULT_DRAWS, PROGRAM_DRAWS = 4, 8, 40
KINDS = ("comparison", "latchRead", "write")


@dataclass(frozen=True)
class Tools:
    latchtrace: Path
    oracle: Path

    def ask(self, question: str, *runs: Path) -> Any:
        return json.loads(subprocess.run([self.oracle, question, *runs], capture_output=True,
                                         check=True).stdout)

    def record(self, program: Path, frames: int, script: Path) -> None:
        recorder = subprocess.run(
            [self.latchtrace, "record", program, "--frames", str(frames), "--input", script,
             "--json", "-o", program.with_suffix(".ltr")],
            capture_output=True, text=True, check=False)
        if recorder.returncode != 0 or json.loads(recorder.stdout)["stop"]["reason"] != "frames":
            raise Unusable(f"the run ends early: {recorder.stderr.strip()}")


@dataclass(frozen=True)
class Subject:
    """An unedited program, and its run."""

    name: str
    parts: list[str]
    listing: Listing
    frames: int
    run: Path
    uses: dict[int, int]
    addresses: dict[int, int]


@dataclass
class Truth:
    program: str
    parts: list[str]
    is_real: bool
    edits: list[str]
    edited_side: str
    fault_kind: str = ""
    fault: str = ""
    # By kind: the pc and occurrence on each side. A kind that is missing may be anywhere later.
    firsts: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    first_kind: str = ""
    plain_differs: bool = False
    plain_is_right: bool = False


def input_script(frames: int, rng: random.Random) -> str:
    """Fire comes early and often, to get past title screens."""
    return "".join(f"{frame} joy2 " + ("fire" if frame % 16 == 4 else rng.choice(
        ["up", "down", "left", "right", "up+left", "none"])) + "\n"
        for frame in range(4, frames, 4))


@dataclass(frozen=True)
class Maker:
    dialect: Dialect
    tools: Tools
    folder: Path
    real: tuple[Path, ...]
    held_out: bool

    def rng(self, *names: object) -> random.Random:
        return random.Random(repr((self.dialect.machine, self.held_out, names)))

    def record(self, build: Build, run: Path, frames: int, script: Path) -> Path:
        program = run.with_suffix(self.dialect.suffix)
        program.write_bytes(build.program)
        lines = ((*place, build.listing[n]) for n, place in sorted(build.places.items()))
        run.with_suffix(".lines").write_text("".join(
            f"{hunk} {offset} {-1 if line.origin is None else line.origin} "
            f"{Note.WAIT in line.notes:d} {Note.LATCH in line.notes:d}\n"
            for hunk, offset, line in lines))
        run.with_suffix(".txt").write_text("".join(
            f"{hunk} {offset:#06x} {line.word} {line.operand}\n"
            for n, (hunk, offset) in sorted(build.places.items()) for line in [build.listing[n]]))
        self.tools.record(program, frames, script)
        return run

    @cache
    def subject(self, which: int | Path) -> Subject | None:
        """A generated game by its number, or a real one. None if it cannot be built or run."""
        if isinstance(which, Path):
            name, frames = "-".join(which.with_suffix("").parts[-4:]), REAL_FRAMES
            source, parts = self.dialect.source_in(which), list[str]()
        else:
            name, frames = f"game-{which}", GAME_FRAMES
            source, parts = games.game(self.dialect.machine, self.held_out, self.rng(name))
        run = self.folder / "programs" / name / "original"
        run.parent.mkdir(parents=True, exist_ok=True)
        try:
            listing = self.dialect.read(source)
            if not (run.with_suffix(".json").exists() and run.with_suffix(".ltr").exists()):
                run.with_suffix(".input").write_text(input_script(frames, self.rng(name, "input")))
                self.record(self.dialect.assemble(listing, run.parent), run, frames,
                            run.with_suffix(".input"))
                run.with_suffix(".json").write_text(json.dumps(self.tools.ask("uses", run)))
        except Unusable as reason:
            (run.parent / "unusable.txt").write_text(f"{reason}\n")
            return None
        profile = json.loads(run.with_suffix(".json").read_text())
        return Subject(name, parts, listing, frames, run, dict(profile["uses"]),
                       dict(profile["addresses"]))

    def kept_pair(self, folder: Path) -> Truth:
        truth = Truth(**json.loads((folder / "truth.json").read_text()))
        for side in "ab":
            if not (folder / f"{side}.ltr").exists():
                self.tools.record(folder / f"{side}{self.dialect.suffix}",
                                  REAL_FRAMES if truth.is_real else GAME_FRAMES,
                                  self.folder / "programs" / truth.program / "original.input")
        return truth

    def pair(self, number: int) -> Truth:
        """Leaves a.ltr and b.ltr in the pair's folder. Odd numbers have a fault."""
        folder = self.folder / str(number)
        if (folder / "truth.json").exists():
            return self.kept_pair(folder)
        folder.mkdir(parents=True, exist_ok=True)
        kinds = [kind for kind in FAULTS if kind != "CLXCON" or self.dialect.machine == "a500"]
        kind = kinds[number // 2 % len(kinds)] if number % 2 else ""
        rng = self.rng(number)
        for draw in range(PROGRAM_DRAWS):
            is_real = bool(self.real) and draw < 2 and number // 2 % 5 in (1, 3)
            subject = self.subject(rng.choice(self.real) if is_real else rng.randrange(GAMES))
            if subject and (truth := PairMaker(self, subject, folder, rng).make(kind)):
                (folder / "truth.json").write_text(json.dumps(asdict(truth), indent=1))
                return truth
        raise RuntimeError(f"no program gives pair {number}; see {self.folder}/programs")


@dataclass
class PairMaker:
    maker: Maker
    subject: Subject
    folder: Path
    rng: random.Random

    def assemble(self, listing: Listing) -> Build:
        return self.maker.dialect.assemble(listing, self.folder)

    def record(self, build: Build, name: str) -> Path:
        return self.maker.record(build, self.folder / name, self.subject.frames,
                                 self.subject.run.with_suffix(".input"))

    def record_harmless(self, build: Build, name: str) -> Path:
        run = self.record(build, name)
        if difference := self.maker.tools.ask("same", self.subject.run, run):
            raise Unusable(f"the edits change the run: {difference}")
        return run

    def log(self, reason: Unusable) -> None:
        with (self.folder / "rejected.txt").open("a") as log:
            print(f"{self.subject.name}: {reason}", file=log)

    def make(self, kind: str) -> Truth | None:
        for _ in range(EDIT_DRAWS):
            listing, edits = edited(self.maker.dialect, self.subject.listing, self.subject.uses,
                                    self.rng)
            truth = Truth(self.subject.name, self.subject.parts, not self.subject.parts, edits,
                          self.rng.choice("ab"), kind)
            try:
                if not edits:
                    raise Unusable("no edit applies")
                build = self.assemble(listing)
                run = self.record_harmless(build, "edited")
            except Unusable as reason:
                self.log(reason)
                continue
            if kind:
                return self.sabotaged(build, truth)
            truth.plain_differs = self.maker.tools.ask("plain", self.subject.run, run) is not None
            return self.published(run, truth)
        return None

    def sabotaged(self, build: Build, truth: Truth) -> Truth | None:
        saboteur = Saboteur(self.maker.dialect, build.listing, self.subject.uses, self.rng)
        for _ in range(FAULT_DRAWS):
            try:
                fault = FAULTS[truth.fault_kind](saboteur)
                faulty = self.assemble(fault.faulty)
                sound = build if fault.sound == build.listing else self.assemble(fault.sound)
                if faulty.places != sound.places:
                    raise Unusable("the fault moves code")
                twin = (self.folder / "edited" if sound is build
                        else self.record_harmless(sound, "twin"))
                run = self.record(faulty, "faulty")
                self.judge(self.maker.tools.ask("fault", twin, run), run, truth)
            except Unusable as reason:
                self.log(reason)
                continue
            truth.fault = fault.description
            return self.published(run, truth)
        return None

    def judge(self, found: dict[str, dict[str, int]], run: Path, truth: Truth) -> None:
        """Nothing counts that comes after the runs have parted, or after an open question."""
        horizon = min((found[kind]["instruction"] for kind in ("parting", "open") if kind in found),
                      default=float("inf"))
        firsts = {kind: found[kind] for kind in KINDS if kind in found
                  and found[kind]["instruction"] < horizon
                  and found[kind]["frame"] < self.subject.frames - LAST_FRAMES}
        if not firsts:
            raise Unusable("the fault's effect is open" if found else "the fault has no effect")
        truth.first_kind = min(firsts, key=lambda kind: firsts[kind]["instruction"])
        original_side = "a" if truth.edited_side == "b" else "b"
        truth.firsts = {kind: {truth.edited_side: [at["pc"], at["occurrence"]],
                               original_side: [self.subject.addresses[at["origin"]], at["turn"]]}
                        for kind, at in firsts.items()}
        plain = self.maker.tools.ask("plain", self.subject.run, run)
        truth.plain_differs = plain is not None
        truth.plain_is_right = truth.plain_differs and any(
            abs(plain - at["instruction"]) <= 2 for at in firsts.values())

    def published(self, run: Path, truth: Truth) -> Truth:
        for side in "ab":
            for suffix in (".ltr", ".txt", self.maker.dialect.suffix):
                source = run if side == truth.edited_side else self.subject.run
                shutil.copy(source.with_suffix(suffix), self.folder / f"{side}{suffix}")
        for scrap in self.folder.iterdir():
            if scrap.stem in ("build", "edited", "twin", "faulty"):
                scrap.unlink()
        return truth
