"""The Amiga. Sources are in Motorola's syntax, and are handed to the GNU assembler in its own."""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from listing import (Build, Dialect, Kind, Line, Listing, Note, Unusable, code, items_of, label,
                     scrambled, statements_of)

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))
import assemble_amiga  # noqa: E402

CONDITIONS = [("eq", "ne"), ("cc", "cs"), ("hi", "ls"), ("ge", "lt"), ("gt", "le"), ("pl", "mi"),
              ("vc", "vs")]
SYNONYMS = {"bhs": "bcc", "blo": "bcs", "dbf": "dbra"}
EVEN = Line(Kind.ALIGN, "even")


def both_ways(pairs: list[tuple[str, str]], prefix: str = "") -> dict[str, str]:
    return {prefix + a: prefix + b for pair in pairs for a, b in (pair, pair[::-1])}


def gnu_operand(operand: str, scope: str) -> str:
    def outside_quotes(text: str) -> str:
        text = re.sub(r"%(?=[01])", "0b", re.sub(r"\s+", "", text).replace("$", "0x"))
        return re.sub(r"(?<![\w)])\.(?=\w)", f"{scope}_", text)

    parts = re.split(r"""("[^"]*"|'[^']*')""", operand)
    return "".join(outside_quotes(part) if n % 2 == 0 else ",".join(str(ord(c)) for c in part[1:-1])
                   for n, part in enumerate(parts))


def lines_of(source: str) -> Iterator[Line]:
    scope = ""
    for text, notes in statements_of(source):
        parts = re.fullmatch(r"(\.?\w+)?:?\s*(\S*)\s*(.*)", text)
        if not parts or text.startswith("*"):
            continue
        name, word = parts[1], parts[2].lower()
        if word in ("equ", "="):
            value = gnu_operand(parts[3], scope)
            if here := re.match(r"\(?\*", value):
                yield label(f"{name}_here")
                value = here[0].replace("*", f"{name}_here") + value[here.end():]
            yield Line(Kind.EQUATE, name, value)
            continue
        if name:
            scope = scope if name.startswith(".") else name
            yield Line(Kind.LABEL, gnu_operand(name, scope), notes=notes)
        operand = gnu_operand(parts[3], scope)
        stem, dot, size = word.partition(".")
        if stem == "section":
            yield Line(Kind.SEGMENT, "text" if "code" in operand.lower() else "data")
        elif stem in ("even", "cnop"):
            yield EVEN
        elif stem in ("dc", "ds", "dcb"):
            yield Line(Kind.DATA, word, operand, notes=notes)
        elif stem:
            if re.match(r"#\w+_[XY],", operand):
                notes |= {Note.PLACE}
            yield Line(Kind.CODE, SYNONYMS.get(stem, stem) + dot + size, operand, notes=notes)


class M68000(Dialect):
    machine = "a500"
    suffix = ".exe"
    opposites = both_ways(CONDITIONS, "b")
    jump = "bra"
    call = "bsr"
    ends = {"bra", "jmp", "rts", "rte"}
    filler = "ds.b"
    other_boundary = both_ways([("lt", "le"), ("gt", "ge"), ("cs", "ls"), ("cc", "hi")], "b")
    other_signedness = both_ways([("blt", "bcs"), ("bge", "bcc"), ("bgt", "bhi"), ("ble", "bls"),
                                  ("asr", "lsr"), ("muls", "mulu")])
    latch_reads = [("tst.w 0xdff00e", "tst.w 0xdff010")]

    def parse(self, source: str) -> Listing:
        """Motorola's assemblers put all but bytes at even addresses."""
        listing: Listing = []
        after_bytes = False
        for line in lines_of(source):
            if line.kind in (Kind.CODE, Kind.DATA):
                is_bytes = line.kind is Kind.DATA and line.word.endswith(".b")
                if after_bytes and not is_bytes:
                    last = max(n for n, earlier in enumerate(listing) if earlier.kind is Kind.DATA)
                    listing.insert(last + 1, EVEN)
                after_bytes = is_bytes
            listing.append(line)
        return listing

    def text_of(self, index: int, line: Line) -> str:
        if line.kind is Kind.LABEL:
            return f"{line.word}:"
        if line.kind is Kind.EQUATE:
            return f"{line.word} = {line.operand}"
        word = line.word if line.kind is Kind.CODE else f".{line.word}"
        if (self.is_branch(line) or line.stem in ("bra", "bsr")) and not word.endswith(".w"):
            word = "j" + line.stem  # as short as will reach
        if line.kind in (Kind.CODE, Kind.DATA):
            return f"line_{index}: {word} {line.operand}"
        return word

    def assemble(self, listing: Listing, folder: Path) -> Build:
        text = "\n".join(map(self.text_of, range(len(listing)), listing)) + "\n"
        assembler = subprocess.run(
            ["m68k-linux-gnu-as", "-m68000", "--register-prefix-optional", "--bitwise-or",
             "-o", "build.o"], input=text, cwd=folder, capture_output=True, text=True, check=False)
        if assembler.returncode != 0:
            raise Unusable(assembler.stderr.strip())
        sections = assemble_amiga.read_sections((folder / "build.o").read_bytes())
        try:
            assemble_amiga.link(sections)
        except SystemExit as refusal:
            raise Unusable(str(refusal)) from refusal
        places: dict[int, tuple[int, int]] = {}
        for hunk, section in enumerate(section for section in sections if section.symbols):
            symbols = dict(section.symbols)
            places |= {int(name[5:]): (hunk, at) for name, at in symbols.items()
                       if re.fullmatch(r"line_\d+", name)}
            if "packed" in symbols:
                packed = slice(symbols["packed"], symbols["packed_end"])
                if any(packed.start <= at < packed.stop
                       for offsets in section.relocations.values() for at in offsets):
                    raise Unusable("the packed code holds an absolute address")
                section.data[packed] = scrambled(section.data[packed])
        return Build(assemble_amiga.executable(sections, strip=True), places, listing)

    def only_waits(self, loop: Listing) -> bool:
        work = [line for line in loop if not self.is_branch(line) and line.stem != "nop"]
        if all(line.stem in ("dbra", "subq") and re.search(r"\bd\d\b", line.operand)
               for line in work):
            return True
        return all(")+" not in line.operand and "-(" not in line.operand and (
            line.stem in ("tst", "btst", "cmp", "cmpi") or
            line.stem in ("move", "and", "andi", "lsr", "swap") and
            re.search(r"\bd\d$", line.operand) is not None) for line in work) and any(
                not re.fullmatch(r"(#.*,|d\d,)?d\d", line.operand) for line in work)

    def scratch_code(self, before: Line) -> list[list[str]]:
        if before.stem not in ("move", "moveq", "clr", "tst", "cmp") or re.search(
                r"(,a\d|,sp|\bsr\b.*)$", before.operand):
            return []
        return [["tst.w d0"], ["addq.w #1,spare"], ["move.l d1,-(sp)", "move.l (sp)+,d1"],
                ["move.w d2,spare"], ["exg d0,d1", "exg d1,d0"]]

    def lengthened(self, branch: Line, fresh_label: str) -> Listing:
        if branch.word != branch.stem + ".w" or Note.PACKED in branch.notes:
            return [replace(branch, word=branch.stem + ".w")]
        if not self.is_branch(branch):
            return [replace(branch, word="jmp" if branch.stem == "bra" else "jsr",
                            operand=f"({branch.operand}).l")]
        return [self.inverted(branch, fresh_label),
                replace(code(f"jmp ({branch.operand}).l"), notes=branch.notes), label(fresh_label)]

    def variable_read_by(self, line: Line) -> str | None:
        if line.stem not in ("move", "cmp", "add", "sub", "and", "or", "tst"):
            return None
        operands = items_of(line.operand)
        read = operands[-1] if line.stem == "cmp" and operands[0][0] == "#" else operands[0]
        variable = re.fullmatch(r"(?![ad]\d\b|s[pr]\b)([a-z]\w*)(\(a\d\))?", read)
        return variable[1] if variable else None

    def changed_number(self, expression: str, change: int, line: Line) -> str:
        return f"(({expression}){change:+})"
