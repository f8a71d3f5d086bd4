"""Makes small games from the sources in games/SET/MACHINE-NAME.asm.

A source is in parts. One begins with `;; always NAME`, `;; maybe NAME` or `;; either GROUP NAME`.
In a part, `{3..9}` is a number, `{6*3..9}` a list of six, and `{a|b}` a choice. `{shape 8x3 DATA}`
is sparse pixels and `{noise 8x3 DATA}` random ones, in eight rows of three bytes or words.
`{each frame: jsr}` is that instruction for every label `NAME_frame`, in any order.

The rest of the notation is in listing.py. Every game has a routine `setup`, which runs with the
screen blank, and a label `begin`, reached at a fixed line after it.
"""

import random
import re
from pathlib import Path

FOLDER = Path(__file__).parent / "games"
SETS = ("development", "blind")
FRAMES = 48
FIRST_INPUT_FRAME = 5  # every game has begun by then


def sources(game_set: str = "*", machine: str = "*") -> list[Path]:
    return sorted(FOLDER.glob(f"{game_set}/{machine}-*.asm"))


def machine_of(source: Path) -> str:
    return source.stem.partition("-")[0]


def shape(rows: int, columns: int, directive: str, rng: random.Random) -> list[list[int]]:
    bits = 16 if directive.endswith(".w") else 8
    left, top = rng.randrange(bits // 2), rng.randrange(rows // 3 + 1)
    width, height = rng.randint(bits // 2, bits * columns), rng.randint(rows // 2, rows)

    def pixel(x: int, y: int) -> bool:
        return 0 <= x - left < width and 0 <= y - top < height and rng.random() < 0.7

    return [[sum(pixel(column * bits + x, y) << (bits - 1 - x) for x in range(bits))
             for column in range(columns)] for y in range(rows)]


def expanded(text: str, rng: random.Random) -> str:
    def value(placeholder: re.Match[str]) -> str:
        inside, tags = placeholder[1], placeholder[2] or ""
        if numbers := re.fullmatch(r"(?:(\d+)\*)?(-?\d+)\.\.(-?\d+)", inside):
            return ",".join(str(rng.randint(int(numbers[2]), int(numbers[3])))
                            for _ in range(int(numbers[1] or 1))) + tags
        if size := re.fullmatch(r"(shape|noise) (\d+)x(\d+) (\S+)", inside):
            rows, columns = int(size[2]), int(size[3])
            pixels = (shape(rows, columns, size[4], rng) if size[1] == "shape"
                      else [list(rng.randbytes(columns)) for _ in range(rows)])
            return "\n".join(f" {size[4]} {','.join(map(str, row))}{tags}" for row in pixels)
        if hook := re.fullmatch(r"each (\w+): (\w+)", inside):
            names = re.findall(rf"^\w+_{hook[1]}\b", text, re.MULTILINE)
            return "\n".join(f" {hook[2]} {name}" for name in rng.sample(names, len(names)))
        return str(rng.choice(inside.split("|"))) + tags

    return re.sub(r"\{([^{}]*)\}( ;@.*)?", value, text)


def game(source: Path, rng: random.Random) -> str:
    pieces = re.split(r"^;; (.*)\n", source.read_text(), flags=re.MULTILINE)
    parts = [(heading.split(), text) for heading, text in zip(pieces[1::2], pieces[2::2])]
    groups: dict[str, list[int]] = {}
    for number, (words, _) in enumerate(parts):
        if words[0] == "either":
            groups.setdefault(words[1], []).append(number)
    chosen = {rng.choice(group) for group in groups.values()}
    return expanded("".join(
        text for number, (words, text) in enumerate(parts)
        if words[0] == "always" or number in chosen or (words[0] == "maybe" and rng.random() < 0.3)
    ), rng)


def input_script(rng: random.Random) -> str:
    moves = ["left", "right", "right+fire", "up+left", "down+right", "fire"]
    rng.shuffle(moves)
    return "".join(f"{frame}..{frame + rng.randint(2, 5)} joy2 {move}\n"
                   for frame, move in zip(range(FIRST_INPUT_FRAME, FRAMES, 7), moves))
