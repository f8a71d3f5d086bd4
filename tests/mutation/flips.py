"""Flips single bits in real games.

They have no twins, so a flip shows if any pixel or any sound differs, whatever the waivers say.
"""

import json
import random
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from differ import Differ, Verdict, row_of_showing_fault, row_of_silent_fault
from tally import Row, Tally
from truth import Finding, Json, Oracle, Truth, is_refused

USES = ("executed", "read", "displayed")
CONTEXT = 12  # bytes by which a place in memory is found in the file; see use_margin in the oracle
FILE_OPTIONS = ("--input", "--rom", "--symbols")


@dataclass(frozen=True)
class RealGame:
    name: str
    program: Path
    options: list[str]

    @property
    def machine(self) -> str:
        is_amigas = self.program.read_bytes().startswith((b"\0\0\x03\xf3", b"DOS"))
        return "a500" if is_amigas else "c64"


def real_games(path: Path) -> list[RealGame]:
    """From `[{"name", "program", "options": [...]}]`, in which paths start at the list's folder."""
    def game(entry: Json) -> RealGame:
        words = [str(word) for word in entry.get("options", [])]
        return RealGame(entry["name"].replace("/", "-"), path.parent / entry["program"], [
            str(path.parent / word) if before in FILE_OPTIONS else word
            for before, word in zip(["", *words], words)])

    return [game(entry) for entry in json.loads(path.read_text())]


def offset_in(image: bytes, memory: dict[int, int], address: int) -> int | None:
    """Where the file holds that byte, if it holds the bytes about it exactly once."""
    for before in (CONTEXT // 2, 0, CONTEXT - 1):
        context = bytes(memory.get(address - before + n, 0) for n in range(CONTEXT))
        if (at := image.find(context)) >= 0 and image.find(context, at + 1) < 0:
            return at + before
    return None


def places_to_flip(image: bytes, film: Json, count: int,
                   rng: random.Random) -> list[tuple[str, int, int]]:
    """The use, the address and the file's offset of each; the uses take turns."""
    memory = dict(film["memory"])
    left = {use: [address for address, its in film["uses"] if its == use] for use in USES}
    for addresses in left.values():
        rng.shuffle(addresses)
    places: list[tuple[str, int, int]] = []
    while len(places) < count and (uses := [use for use in USES if left[use]]):
        use = uses[len(places) % len(uses)]
        address = left[use].pop()
        if (offset := offset_in(image, memory, address)) is not None:
            places.append((use, address, offset))
    return places


def truth_of_flip(comparison: Json) -> Truth:
    if is_refused(comparison):
        return Truth.UNCLEAR
    others = {comparison[output] for output in ("sound", "collisions", "end")}
    return (Truth.SHOWS if comparison["pixels"] or "different" in others else
            Truth.UNCLEAR if "doubtful" in others else Truth.SILENT)


def rows_of_flip(verdict: Verdict, finding: Finding) -> list[Row]:
    if verdict.refusal:
        return [Row.UNMODELLED if is_refused(finding.real) else Row.REFUSED]
    rows = [row_of_showing_fault(verdict) if finding.truth is Truth.SHOWS else
            row_of_silent_fault(verdict) if finding.truth is Truth.SILENT else
            Row.UNCLEAR_PASSED if verdict.passes else Row.UNCLEAR_CAUGHT]
    if verdict.passes and not verdict.waivers:
        rows += [Row.UNWAIVED, Row.UNEQUAL] if finding.real.get("pixels") else [Row.UNWAIVED]
    return rows


def try_flips(differ: Differ, game: RealGame, count: int) -> Tally:
    tally = Tally()
    rng = random.Random(game.name)
    image = game.program.read_bytes()
    with tempfile.TemporaryDirectory() as folder, Oracle(differ.build) as oracle:
        original, flipped = (Path(folder, stem + game.program.suffix) for stem in "ab")
        trace = Path(folder, "a.ltr")
        shutil.copyfile(game.program, original)
        differ.record(original, game.options, trace)
        film = oracle.keep({"program": str(original), "options": game.options, "lists_uses": True},
                           game.name)
        for use, address, offset in places_to_flip(image, film, count, rng):
            bit = rng.randrange(8)
            flipped.write_bytes(
                image[:offset] + bytes([image[offset] ^ (1 << bit)]) + image[offset + 1:])
            real = oracle.compare({"program": str(flipped), "options": game.options}, game.name)
            finding = Finding(truth_of_flip(real), real, real)
            verdict = differ.diff(trace, flipped, game.options)
            rows = rows_of_flip(verdict, finding)
            tally.count(rows, f"a byte that is {use}")
            differ.tell(f"{game.name}-{offset:x}.{bit}", rows, (original, flipped), game.options, [
                f"bit {bit} of the byte at ${address:x}, which is {use}", f"differ: {verdict}",
                f"oracle: {finding}"])
    return tally
