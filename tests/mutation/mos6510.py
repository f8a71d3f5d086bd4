"""The C64, in ACME's syntax."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from listing import (Build, Dialect, Kind, Line, Listing, Note, Unusable, code, label, scrambled,
                     statements_of)

MNEMONICS = set("""adc and asl bcc bcs beq bit bmi bne bpl brk bvc bvs clc cld cli clv cmp cpx cpy
    dec dex dey eor inc inx iny jmp jsr lda ldx ldy lsr nop ora pha php pla plp rol ror rti rts sbc
    sec sed sei sta stx sty tax tay tsx txa txs tya""".split())
READS = {"adc", "and", "bit", "cmp", "cpx", "cpy", "eor", "lda", "ldx", "ldy", "ora", "sbc"}
DATA = {"!byte", "!word", "!fill", "!text", "!scr", "!pet", "!align", "!binary"}
COUNTS = {"dex", "dey", "inx", "iny", "nop"}
STATEMENT = re.compile(r"\s*(?:([.@]?\w+:?|\++|-+)(?:\s+|$))?(.*)")


def chosen_statements(source: str) -> Iterator[tuple[str, frozenset[Note]]]:
    """Resolves `!ifndef NAME { NAME = VALUE }` and blocks under `!if NAME = VALUE`."""
    values: dict[str, str] = {}
    taken: list[bool] = []
    for text, notes in statements_of(source):
        if default := re.fullmatch(r"\s*!ifndef \w+ \{ (.*) \}", text):
            text = default[1]
        if equate := re.fullmatch(r"\s*(\w+)\s*=\s*(\S+)", text):
            values[equate[1]] = equate[2]
        if condition := re.fullmatch(r"\s*!if (\w+) ?= ?(\S+) \{", text):
            taken.append(values.get(condition[1]) == condition[2])
        elif taken and text.strip() == "} else {":
            taken[-1] = not taken[-1]
        elif taken and text.strip() == "}":
            taken.pop()
        elif all(taken):
            yield text, notes


def lines_of(text: str, notes: frozenset[Note]) -> Iterator[Line]:
    if assignment := re.fullmatch(r"\s*(\w+|\*)\s*=\s*(.*)", text):
        kind = Kind.SEGMENT if assignment[1] == "*" else Kind.EQUATE
        yield Line(kind, assignment[1], assignment[2])
        return
    parts = STATEMENT.fullmatch(text)
    assert parts
    name, rest = parts.groups()
    if name and name.lower() in MNEMONICS:
        rest = text
    elif name:
        yield Line(Kind.LABEL, name.rstrip(":"), notes=notes)
    if rest:
        word, operand = [*rest.split(None, 1), ""][:2]
        if word.lower() in MNEMONICS:
            operand = re.sub(r"\s*,\s*([XYxy])\b", lambda index: "," + index[1].lower(), operand)
            yield Line(Kind.CODE, word.lower(), operand, notes=notes)
        elif word.lower() in DATA:
            yield Line(Kind.DATA, word.lower(), operand, notes=notes)
        else:
            raise Unusable(f"cannot follow '{text.strip()}'")


def with_global_labels(listing: Listing) -> Listing:
    """Names the anonymous labels (`+`, `--`) and the local ones (`@next`)."""
    passed: dict[str, int] = {}
    scope = ""

    def resolved(text: str) -> str:
        if re.fullmatch(r"\++|-+", text):
            ahead = text[0] == "+"
            return f"{'ahead' if ahead else 'back'}{len(text)}_{passed.get(text, 0) + ahead}"
        return re.sub(r"(?<!\w)\.(?=[a-z])", "local_", text.replace("@", f"{scope}_"))

    result = []
    for line in listing:
        if line.kind is Kind.LABEL:
            passed[line.word] = passed.get(line.word, 0) + (line.word[0] == "-")
            result.append(replace(line, word=resolved(line.word)))
            passed[line.word] += line.word[0] == "+"
            scope = line.word if line.word[0].isalpha() else scope
        else:
            result.append(line if '"' in line.operand
                          else replace(line, operand=resolved(line.operand)))
    return result


def text_of(index: int, line: Line) -> str:
    if line.kind is Kind.LABEL:
        return line.word
    if line.kind in (Kind.EQUATE, Kind.SEGMENT):
        return f"{line.word} = {line.operand}"
    return f"line_{index} {line.word} {line.operand}"


class Mos6510(Dialect):
    machine = "c64"
    suffix = ".prg"
    opposites = {"bcc": "bcs", "bcs": "bcc", "beq": "bne", "bne": "beq",
                 "bmi": "bpl", "bpl": "bmi", "bvc": "bvs", "bvs": "bvc"}
    jump = "jmp"
    call = "jsr"
    ends = {"jmp", "rts", "rti"}
    filler = "!fill"
    other_boundary = {"bpl": "bne"}
    other_signedness = {"bcc": "bmi", "bcs": "bpl", "bmi": "bcc", "bpl": "bcs"}
    latch_reads = [("lda $d01e", "lda $d020"), ("lda $d01f", "lda $d020")]

    def source_in(self, path: Path) -> str:
        """With what it includes, and the full names of its binary files."""
        def resolved(reference: re.Match[str]) -> str:
            file = path.parent.resolve() / reference[2].replace("\\", "/")
            if reference[1].startswith("bin"):
                return f'!binary "{file}"'
            return "" if reference[1] == "to" else "\n" + self.source_in(file)

        return re.sub(r'!(src|source|bin|binary|to) "([^"]*)"(?:,cbm)?', resolved,
                      super().source_in(path))

    def parse(self, source: str) -> Listing:
        listing = with_global_labels([line for text, notes in chosen_statements(source)
                                      for line in lines_of(text, notes)])
        for n, (load, store) in enumerate(zip(listing, listing[1:])):
            if load.word == "lda" and re.fullmatch(r"\$d00\w", store.operand.lower()):
                listing[n] = replace(load, notes=load.notes | {Note.PLACE})
        return self.with_named_targets(listing)

    def with_named_targets(self, listing: Listing) -> Listing:
        """A branch to `*+5` would not survive an edit."""
        distances = {n: int(relative[1].replace("$", "0x") or "0", 0)
                     for n, line in enumerate(listing) if line.kind is Kind.CODE
                     if (relative := re.fullmatch(r"\*((?:[-+]\$?\w+)?)", line.operand))}
        if not distances:
            return listing
        with tempfile.TemporaryDirectory() as folder:
            places = self.assemble(listing, Path(folder)).places
        targets = {n: places[n][1] + distance for n, distance in distances.items()}
        named = []
        for n, line in enumerate(listing):
            if n in places and places[n][1] in targets.values():
                named.append(label(f"at_{places[n][1]:x}"))
            named.append(replace(line, operand=f"at_{targets[n]:x}") if n in targets else line)
        return named

    def read(self, source: str) -> Listing:
        """No edit is harmless to a game that takes its random numbers from the beam."""
        return [replace(line, operand="#75") if Note.WAIT not in line.notes
                and (line.word, line.operand.lower()) == ("lda", "$d012") else line
                for line in super().read(source)]

    def assemble(self, listing: Listing, folder: Path) -> Build:
        """Lengthens each branch that no longer reaches."""
        (folder / "build.a").write_text("\n".join(map(text_of, range(len(listing)), listing)))
        acme = subprocess.run(["acme", "--maxerrors", "999", "--strict-segments", "-f", "cbm",
                               "-l", "build.labels", "-o", "build.prg", "build.a"],
                              cwd=folder, capture_output=True, text=True, check=False)
        too_far = {int(n) - 1 for n in re.findall(r"line (\d+) .*Target out of range", acme.stderr)}
        if too_far:
            return self.assemble([part for n, line in enumerate(listing) for part in (
                self.lengthened(line, f"far{len(listing)}_{n}") if n in too_far else [line])],
                folder)
        if acme.returncode != 0:
            raise Unusable(acme.stderr.strip())
        symbols = {name: int(value, 16) for name, value in
                   re.findall(r"(\w+)\s*= \$(\w+)", (folder / "build.labels").read_text())}
        program = bytearray((folder / "build.prg").read_bytes())
        if "packed" in symbols:
            start = int.from_bytes(program[:2], "little") - 2
            packed = slice(symbols["packed"] - start, symbols["packed_end"] - start)
            program[packed] = scrambled(program[packed])
        places = {int(name[5:]): (-1, at) for name, at in symbols.items()
                  if re.fullmatch(r"line_\d+", name)}
        return Build(bytes(program), places, listing)

    def only_waits(self, loop: Listing) -> bool:
        work = {line.word for line in loop if not self.is_branch(line)}
        return work <= COUNTS or work <= READS - {"adc", "sbc"} | {"nop"}

    def scratch_code(self, before: Line) -> list[list[str]]:
        if before.word != "lda":
            return []
        return [["lda #0"], ["inc spare"], ["pha", "pla"], ["sta spare"], ["lda spare", "ora #1"]]

    def lengthened(self, branch: Line, fresh_label: str) -> Listing:
        if not self.is_branch(branch):
            return [branch]
        return [self.inverted(branch, fresh_label),
                replace(code(f"jmp {branch.operand}"), notes=branch.notes), label(fresh_label)]

    def variable_read_by(self, line: Line) -> str | None:
        variable = re.fullmatch(r"([a-z]\w*)(,[xy])?", line.operand)
        return variable[1] if variable and line.word in READS else None

    def changed_number(self, expression: str, change: int, line: Line) -> str:
        return f"{'' if line.word == '!word' else '<'}(({expression}){change:+})"
