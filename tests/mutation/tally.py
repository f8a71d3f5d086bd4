"""The benchmark's counts, and its table."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum


class Row(Enum):
    """A row whose text begins with `**` counts wrong verdicts."""
    PAIRS = "pairs"
    CAUGHT = "faults that show, caught"
    PASSED = "**faults that show, passed**"
    PASSED_OUTPUTS = "**faults that show, with only an inner finding**"
    SILENT_PASSED = "silent faults, passed"
    SILENT_INNER = "silent faults, with an inner finding"
    SILENT_OUTPUTS = "silent faults, said to differ in an output"
    UNCLEAR_PASSED = "faults of unclear truth, passed"
    UNCLEAR_CAUGHT = "faults of unclear truth, diverged"
    HARMLESS_PASSED = "harmless pairs, passed"
    HARMLESS_OUTPUTS = "**harmless pairs, failed on an output**"
    HARMLESS_INNER = "**harmless pairs, failed on an inner finding**"
    DOUBTED_PASSED = "edits that the oracle doubts, passed"
    DOUBTED_FAILED = "edits that the oracle doubts, diverged"
    UNWAIVED = "property 1: passed with no waiver"
    UNEQUAL = "**property 1: of those, with unequal pictures**"
    MIXED = "property 2: diverged alone, and then edited"
    HIDDEN = "**property 2: of those, passed**"
    UNDONE = "property 2: of those, passed as the edit undid the fault"
    MIXED_OTHER = "other faults with edits"
    LOCATED = "`first` is in the edited routine"
    MISLOCATED = "`first` is elsewhere"
    UNMODELLED = "refused by the model"
    REFUSED = "**no verdict**"

    @property
    def is_wrong(self) -> bool:
        return str(self.value).startswith("**")

    @property
    def is_worth_keeping(self) -> bool:
        return self.is_wrong or self in (Row.SILENT_OUTPUTS, Row.UNCLEAR_PASSED, Row.UNDONE,
                                         Row.DOUBTED_PASSED, Row.DOUBTED_FAILED)


@dataclass
class Tally:
    rows: Counter[Row] = field(default_factory=Counter)
    showing: Counter[str] = field(default_factory=Counter)  # faults, by their kind
    caught: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.showing += other.showing
        self.caught += other.caught

    def count(self, rows: list[Row], kind: str) -> None:
        self.rows.update([Row.PAIRS, *rows])
        if {Row.CAUGHT, Row.PASSED, Row.PASSED_OUTPUTS} & set(rows):
            self.showing[kind] += 1
            self.caught[kind] += Row.CAUGHT in rows

    @property
    def is_all_right(self) -> bool:
        return not any(row.is_wrong for row in +self.rows)


def table(columns: dict[str, Tally]) -> str:
    tallies = list(columns.values())
    lines = [["", *columns], ["---", *["---:"] * len(columns)]]
    lines += [[row.value, *(str(tally.rows[row]) for tally in tallies)] for row in Row
              if row.is_wrong or any(tally.rows[row] for tally in tallies)]
    lines += [[f"caught: {kind}", *(f"{tally.caught[kind]} of {tally.showing[kind]}"
                                    if tally.showing[kind] else "" for tally in tallies)]
              for kind in sorted({kind for tally in tallies for kind in tally.showing})]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
