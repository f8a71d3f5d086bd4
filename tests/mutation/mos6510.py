"""The C64's games, in ACME's syntax."""

import random
import re
import subprocess
from dataclasses import replace
from pathlib import Path

from dialect import PLACE, AssemblyError, Dialect, Program, both_ways, is_placed, pack
from listing import EQUATE, LOCAL, SECTION, Listing, Statement

# What an instruction reads and writes of A, the carry (C), and N and Z together (Z).
EFFECTS = {op: (reads, writes) for ops, reads, writes in [
    ("lda pla txa tya", "", "AZ"), ("ldx ldy inx iny dex dey inc dec tsx", "", "Z"),
    ("sta pha", "A", ""), ("tax tay bit", "A", "Z"), ("and ora eor", "A", "AZ"),
    ("adc sbc rol ror", "AC", "CZ"), ("asl lsr cmp", "A", "CZ"), ("cpx cpy", "", "CZ"),
    ("clc sec", "", "C"), ("bcc bcs", "C", ""), ("beq bne bmi bpl", "Z", ""),
    ("stx sty nop sei cli sed cld bvc bvs jmp", "", ""),
] for op in ops.split()}
X_AND_Y = both_ways("ldx ldy stx sty inx iny dex dey cpx cpy tax tay txa tya")
# The CPU's port, the raster and its interrupt, the SID's gates, the CIAs and the vectors.
ORDER_MATTERS = re.compile(r"1$|\$d01[129a]|\$d4(04|0b|12)|\$d[cd]|\$fff")


class Mos6510(Dialect):
    machine = "c64"
    jump, call, variable = "jmp", "jsr", "!byte"
    ends_of_flow = frozenset({"jmp", "rts", "rti"})
    data_ops = frozenset({"!byte", "!word", "!fill"})
    opposite_branches = both_ways("beq bne bcc bcs bmi bpl bvc bvs")
    mistaken_ops = {op: [other] for op, other in both_ways(
        "inc dec adc sbc and ora asl lsr clc sec inx dex iny dey stx sty tax tay rol ror").items()
    } | {"bcc": ["bcs", "bmi", "bne"], "bcs": ["bcc", "bpl", "beq"], "beq": ["bne", "bcs"],
         "bne": ["beq", "bpl"], "bpl": ["bne", "bmi"], "bmi": ["bpl", "bcc"], "eor": ["ora"]}
    frame_cycles = 19656

    def assemble(self, listing: Listing, stem: Path, with_symbols: bool) -> Program:
        source, program, labels = (stem.with_suffix(end) for end in (".a", ".prg", ".lbl"))
        source.write_text("".join(
            f"{PLACE}{n}\t{statement}\n" if is_placed(statement) else
            f"* = {statement.operand}\n" if statement.op == SECTION else
            f"{statement.operand if statement.op == EQUATE else statement}\n"
            for n, statement in enumerate(listing)))
        acme = subprocess.run(["acme", "--strict-segments", "-f", "cbm", "--vicelabels", labels,
                               "-o", program, source], capture_output=True, text=True, check=False)
        if acme.returncode != 0:
            raise AssemblyError(acme.stderr)
        addresses = {name: int(address, 16) for address, name in
                     re.findall(r"al C:(\w+) \.(\w+)", labels.read_text())}
        image = bytearray(program.read_bytes())
        first = int.from_bytes(image[:2], "little") - 2
        pack(image, listing, {name: address - first for name, address in addresses.items()})
        program.write_bytes(image)
        labels.unlink()
        if with_symbols:
            labels.write_text("".join(f"al C:{at:04x} .{name}\n" for name, at in addresses.items()
                                      if LOCAL not in name and name.islower()))
        return Program(program, listing, {
            n: addresses[f"{PLACE}{n}"] - addresses["start"]
            for n, statement in enumerate(listing) if is_placed(statement)})

    def delay(self, cycles: int, label: str) -> str:
        return (f"ldy #{cycles // 1286 + 1} : ldx #0 : {label}: : dex : bne {label} : "
                f"dey : bne {label}")

    def lent(self, read: Statement, name: str, numbers: list[int]) -> tuple[str, str]:
        table = ",".join(map(str, (numbers + [0] * 256)[:256]))
        return (f"jsr {name} : {read.op} {name}_now",
                f"{name}: : php : pha : txa : pha : ldx {name}_count : inc {name}_count : "
                f"lda {name}_all,x : sta {name}_now : pla : tax : pla : plp : rts : "
                f"{name}_count: : !byte 0 : {name}_now: : !byte 0 : {name}_all: : !byte {table}")

    def is_unused(self, listing: Listing, start: int, what: str) -> bool:
        """Whether nothing from here on depends on A, C or Z. A caller may, after `rts`."""
        labels = {statement.label: n for n, statement in enumerate(listing)}
        ahead, seen = [start], set()
        while ahead:
            if (n := ahead.pop()) in seen:
                continue
            seen.add(n)
            statement = listing[n]
            if statement.label:
                ahead.append(n + 1)
            elif statement.op == "jsr":
                callee = listing[labels.get(statement.operand, n)]
                if callee.tags & {"registers", "fixed"}:
                    return False
            elif statement.op not in EFFECTS or what in EFFECTS[statement.op][0]:
                return False
            elif what not in EFFECTS[statement.op][1]:
                if statement.op == "jmp" or statement.op in self.opposite_branches:
                    ahead += [labels[statement.operand]] if statement.operand in labels else []
                ahead += [n + 1] if statement.op != "jmp" else []
        return True

    def load_add_store(self, listing: Listing, block: range, at: int) -> str | None:
        statement = listing[at]
        if statement.op not in ("inc", "dec") or not all(
                self.is_unused(listing, at + 1, what) for what in "AC"):
            return None
        step = "clc : adc #1" if statement.op == "inc" else "sec : sbc #1"
        return f"lda {statement.operand} : {step} : sta {statement.operand}"

    def with_other_registers(self, block: Listing, rng: random.Random) -> Listing | None:
        def swapped(statement: Statement) -> Statement:
            operand = re.sub(r",([xy])$", lambda index: ",y" if index[1] == "x" else ",x",
                             statement.operand)
            return replace(statement, op=X_AND_Y.get(statement.op, statement.op), operand=operand)

        # An address in the zero page wraps under X, and not under Y.
        if any(statement.op == "tsx" or statement.operand == "0,x" for statement in block):
            return None
        return [swapped(statement) for statement in block]

    def independent_stores(self, listing: Listing, at: int) -> int:
        four = listing[at:at + 4]
        are_free = (
            [statement.op for statement in four] == ["lda", "sta"] * 2
            and four[0].operand[0] == four[2].operand[0] == "#"
            and four[1].operand != four[3].operand
            and not any(ORDER_MATTERS.match(store.operand) for store in four[1::2])
            and all(self.is_unused(listing, at + 4, what) for what in "AZ"))
        return 2 if are_free else 0
