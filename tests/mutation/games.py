"""Makes small games from the parts in games/.

A part begins with `;; always NAME`, `;; maybe NAME` or `;; either GROUP NAME`; `held-out` after
that keeps it for the held-out set. In a part, `{3..9}` is a number, `{6*3..9}` a list of six,
`{a|b}` a choice, `{shape 8x3 DIRECTIVE}` sparse pixels in eight rows of three bytes or words, and
`{each frame: jsr}` that instruction for every label `NAME_frame`, in any order.
"""

import random
import re
from pathlib import Path

FOLDER = Path(__file__).parent / "games"


def shape(rows: int, columns: int, directive: str, rng: random.Random) -> str:
    bits = 16 if directive.endswith(".w") else 8
    left, top = rng.randrange(bits // 2), rng.randrange(rows // 3 + 1)
    width, height = rng.randint(3, bits // 2 + 2), rng.randint(rows // 3 + 1, rows)

    def pixel(x: int, y: int) -> str:
        return "01"[0 <= x - left < width and 0 <= y - top < height and rng.random() < 0.7]

    return "\n".join(f" {directive} " + ",".join(
        "%" + "".join(pixel(column * bits + x, y) for x in range(bits))
        for column in range(columns)) for y in range(rows))


def expanded(text: str, rng: random.Random) -> str:
    def value(placeholder: re.Match[str]) -> str:
        if numbers := re.fullmatch(r"(?:(\d+)\*)?(-?\d+)\.\.(-?\d+)", placeholder[1]):
            return ",".join(str(rng.randint(int(numbers[2]), int(numbers[3])))
                            for _ in range(int(numbers[1] or 1)))
        if size := re.fullmatch(r"shape (\d+)x(\d+) (\S+)", placeholder[1]):
            return shape(int(size[1]), int(size[2]), size[3], rng)
        if hook := re.fullmatch(r"each (\w+): (\w+)", placeholder[1]):
            names = re.findall(rf"^\w+_{hook[1]}\b", text, re.MULTILINE)
            return "\n".join(f" {hook[2]} {name}" for name in rng.sample(names, len(names)))
        return str(rng.choice(placeholder[1].split("|")))

    return re.sub(r"\{([^{}]*)\}", value, text)


def game(machine: str, held_out: bool, rng: random.Random) -> tuple[str, list[str]]:
    """Its source, and the names of the parts that not every game has."""
    pieces = re.split(r"^;; (.*)\n", (FOLDER / f"{machine}.asm").read_text(), flags=re.MULTILINE)
    parts = [(heading.removesuffix(" held-out").split(), text)
             for heading, text in zip(pieces[1::2], pieces[2::2])
             if held_out or not heading.endswith(" held-out")]
    groups: dict[str, list[str]] = {}
    for words, _ in parts:
        if words[0] == "either":
            groups.setdefault(words[1], []).append(words[2])
    names = [rng.choice(group) for group in groups.values()]
    names += [words[1] for words, _ in parts if words[0] == "maybe" and rng.random() < 0.4]
    source = "".join(text for words, text in parts if words[0] == "always" or words[-1] in names)
    return expanded(source, rng), names
