"""Runs `latchtrace diff` as a user would, and keeps the pairs that it misjudges."""

import json
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tally import Row
from truth import Json

DIFF_SECONDS = 240


@dataclass(frozen=True)
class Verdict:
    refusal: str = ""  # why there is no report
    report: Json = field(default_factory=dict)

    @property
    def passes(self) -> bool:
        return self.report.get("verdict") in ("identical", "equivalent")

    @property
    def diverges(self) -> bool:
        return self.report.get("verdict") == "diverged"

    @property
    def outputs_agree(self) -> bool:
        """Whether it would pass with `--only outputs`."""
        return self.passes or bool((self.report.get("outputs") or {}).get("agree"))

    @property
    def waivers(self) -> list[str]:
        return [f"{waiver['rule']} {waiver['count']}" for waiver in self.report.get("waivers", [])]

    def __str__(self) -> str:
        first = self.report.get("first") or {}
        output = (self.report.get("outputs") or {}).get("first")
        return self.refusal or ", ".join(filter(None, [
            self.report["verdict"], output and f"{output['kind']} in frame {output['frame']}",
            f"first finding: {first['kind']}" if first else "",
            f"waivers: {', '.join(self.waivers) or 'none'}"]))


def row_of_showing_fault(verdict: Verdict) -> Row:
    return (Row.PASSED if verdict.passes else
            Row.PASSED_OUTPUTS if verdict.outputs_agree else Row.CAUGHT)


def row_of_silent_fault(verdict: Verdict) -> Row:
    return (Row.SILENT_PASSED if verdict.passes else
            Row.SILENT_INNER if verdict.outputs_agree else Row.SILENT_OUTPUTS)


@dataclass(frozen=True)
class Differ:
    build: Path
    keep_in: Path | None

    def record(self, program: Path, options: list[str], trace: Path) -> None:
        subprocess.run([self.build / "latchtrace", "record", program, *options, "-o", trace],
                       check=True, stdout=subprocess.DEVNULL)

    def diff(self, a: Path, b: Path, options: list[str]) -> Verdict:
        try:
            done = subprocess.run([self.build / "latchtrace", "diff", a, b, *options, "--json"],
                                  capture_output=True, text=True, check=False, timeout=DIFF_SECONDS)
        except subprocess.TimeoutExpired:
            return Verdict(f"no answer in {DIFF_SECONDS} s")
        if done.returncode not in (0, 1) or not done.stdout:
            return Verdict(f"status {done.returncode}: {done.stderr.strip()}")
        return Verdict(report=json.loads(done.stdout))

    def tell(self, name: str, rows: list[Row], pair: tuple[Path, Path], options: list[str],
             story: list[str]) -> None:
        for row in rows:
            if row.is_wrong:
                print("\n    ".join([f"{name}: {row.value.strip('*')}", *story]), flush=True)
            if row.is_worth_keeping and self.keep_in:
                self.keep(self.keep_in / row.name.lower() / name, pair, options, story)

    def keep(self, folder: Path, pair: tuple[Path, Path], options: list[str],
             story: list[str]) -> None:
        """Each program goes with its source and symbols."""
        folder.mkdir(parents=True, exist_ok=True)
        for side, program in zip("ab", pair):
            for suffix in {program.suffix, ".a", ".s", ".lbl"}:
                if program.with_suffix(suffix).exists():
                    shutil.copyfile(program.with_suffix(suffix), folder / f"{side}{suffix}")
        options = list(options)
        if "--input" in options:
            at = options.index("--input") + 1
            options[at] = Path(shutil.copyfile(options[at], folder / "input.txt")).name
        command = [str(self.build / "latchtrace"), "diff",
                   *(side + program.suffix for side, program in zip("ab", pair)), *options]
        (folder / "show.sh").write_text(
            "#!/bin/sh\n" + "".join(f"# {line}\n" for line in "\n".join(story).splitlines())
            + f'cd "$(dirname "$0")" && exec {shlex.join(command)} "$@"\n')
        (folder / "show.sh").chmod(0o755)
