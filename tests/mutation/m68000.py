"""The Amiga's games, in Motorola's syntax. All but the section `bss` lies in one hunk."""

import random
import re
import subprocess
import sys
from pathlib import Path

from dialect import PLACE, AssemblyError, Dialect, Program, both_ways, is_placed, pack
from listing import EQUATE, LOCAL, SECTION, Listing, Statement, with_names

# Its linker is called in this process, which saves starting Python for each build.
sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))
import assemble_amiga  # noqa: E402

CHIP_REGISTERS = {
    "DMACONR": 0x02, "VPOSR": 0x04, "VHPOSR": 0x06, "JOY1DAT": 0x0C, "CLXDAT": 0x0E,
    "INTREQR": 0x1E, "BLTCON0": 0x40, "BLTAFWM": 0x44, "BLTCPT": 0x48, "BLTBPT": 0x4C,
    "BLTAPT": 0x50, "BLTDPT": 0x54, "BLTSIZE": 0x58, "BLTCMOD": 0x60, "BLTBMOD": 0x62,
    "BLTAMOD": 0x64, "BLTDMOD": 0x66, "COP1LC": 0x80, "DMACON": 0x96, "CLXCON": 0x98,
    "INTENA": 0x9A, "INTREQ": 0x9C, "AUD0LC": 0xA0, "AUD0LEN": 0xA4, "AUD0PER": 0xA6,
    "AUD0VOL": 0xA8, "COLOR00": 0x180,
}
ORDER_MATTERS = re.compile(r"BLTSIZE|DMACON|INTENA|INTREQ|\$[bd]f|sp|\)\+|-\(")
CONDITIONS = both_ways("beq bne bcc bcs bmi bpl bhi bls bge blt bgt ble")
SPARE_REGISTERS = ("d5", "d6", "d7")  # no routine takes or returns anything in these


def gnu_syntax(number: int, statement: Statement) -> str:
    if statement.label:
        return (".even\n" if statement.begins_block() else "") + f"{statement.label}:\n"
    operand = statement.operand.replace("$", "0x")
    if statement.op in (SECTION, EQUATE):
        return f"{'.' * (statement.op == SECTION)}{operand}\n"
    return f"{PLACE}{number}:\t{'.' * (statement.op in M68000.data_ops)}{statement.op} {operand}\n"


class M68000(Dialect):
    machine = "a500"
    jump, call, variable = "bra", "bsr", "dc.w"
    ends_of_flow = frozenset({"bra", "jmp", "rts", "rte"})
    data_ops = frozenset({"dc.b", "dc.w", "dc.l", "ds.b", "ds.w"})
    opposite_branches = CONDITIONS
    mistaken_ops = {
        f"{op}.{size}": [f"{other}.{size}"] for size in "bwl"
        for op, other in both_ways("add sub addq subq and or lsl lsr ror rol neg not").items()
    } | {op: [opposite] for op, opposite in CONDITIONS.items()} | {
        op: [CONDITIONS[op], *others.split()] for op, others in {
            "blt": "ble bcs", "ble": "blt bls", "bgt": "bge bhi", "bge": "bgt bcc",
            "bcs": "bls blt", "bcc": "bhi bge", "bhi": "bcc bgt", "bls": "bcs ble"}.items()
    } | {"move.w": ["move.b"], "move.l": ["move.w"], "asr.w": ["lsr.w"], "muls": ["mulu"]}
    frame_cycles = 142102

    def assemble(self, listing: Listing, stem: Path, with_symbols: bool) -> Program:
        source, program, elf = (stem.with_suffix(end) for end in (".s", ".exe", ".o"))
        source.write_text("".join(f"{name} = {at:#x}\n" for name, at in CHIP_REGISTERS.items())
                          + "".join(gnu_syntax(*numbered) for numbered in enumerate(listing)))
        gas = subprocess.run(
            ["m68k-linux-gnu-as", "-m68000", "--register-prefix-optional", "--fatal-warnings",
             "-o", elf, source], capture_output=True, text=True, check=False)
        if gas.returncode != 0:
            raise AssemblyError(gas.stderr)
        sections = assemble_amiga.read_sections(elf.read_bytes())
        try:
            assemble_amiga.link(sections)
        except SystemExit as refusal:
            raise AssemblyError(refusal) from refusal
        text = next(section for section in sections if section.name == ".text")
        offsets = dict(text.symbols)
        pack(text.data, listing, offsets)
        for section in sections:
            section.symbols = [symbol for symbol in section.symbols if LOCAL not in symbol[0]]
        program.write_bytes(assemble_amiga.executable(sections, strip=not with_symbols))
        return Program(program, listing, {
            n: offsets[f"{PLACE}{n}"] for n, statement in enumerate(listing)
            if is_placed(statement) and f"{PLACE}{n}" in offsets})

    def delay(self, cycles: int, label: str) -> str:
        return f"move.w #{cycles // 10},d0 : {label}: : dbra d0,{label}"

    def lent(self, read: Statement, name: str, numbers: list[int]) -> tuple[str, str]:
        table = ",".join(map(str, numbers + [0] * 256))
        register = read.operand.rpartition(",")[2]
        return (f"bsr {name} : {read.op} {name}_now+{int(read.op.endswith('.b'))},{register}",
                f"{name}: : move.l a0,-(sp) : move.l {name}_next,a0 : move.w (a0)+,{name}_now : "
                f"move.l a0,{name}_next : move.l (sp)+,a0 : rts : {name}_next: : "
                f"dc.l {name}_all : {name}_now: : dc.w 0 : {name}_all: : dc.w {table}")

    def load_add_store(self, listing: Listing, block: range, at: int) -> str | None:
        statement = listing[at]
        amount, _, target = statement.operand.partition(",")
        used = " ".join(listing[n].operand for n in block)
        spare = next((register for register in SPARE_REGISTERS if register not in used), None)
        # The store keeps N and Z, but clears the carry and the overflow.
        tests_more = listing[at + 1].op in CONDITIONS.keys() - {"beq", "bne", "bmi", "bpl"}
        if (not re.fullmatch(r"(add|sub)q?\.[bw]", statement.op) or amount[0] != "#" or tests_more
                or re.fullmatch(r"[ad]\d|sp|-\(.*|.*\)\+", target) or not spare
                or "registers" in listing[block[0]].tags):
            return None
        move = "move" + statement.op[-2:]
        return (f"{move} {target},{spare} : {statement.op} {amount},{spare} : "
                f"{move} {spare},{target}")

    def with_other_registers(self, block: Listing, rng: random.Random) -> Listing | None:
        names: dict[str, str] = {}
        for family in ([f"d{n}" for n in range(8)], [f"a{n}" for n in range(5)]):
            names.update(zip(family, rng.sample(family, len(family))))
        return [with_names(statement, names) for statement in block]

    def independent_stores(self, listing: Listing, at: int) -> int:
        two = listing[at:at + 2]
        targets = {statement.operand.partition(",")[2] for statement in two}
        are_free = (
            all(store.op.startswith("move.") and store.operand[0] == "#" for store in two)
            and len(targets) == 2 and listing[at + 2].op not in CONDITIONS
            and not any(ORDER_MATTERS.search(target) or re.fullmatch(r"[ad]\d", target)
                        for target in targets))
        return 1 if are_free else 0
