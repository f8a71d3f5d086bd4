#!/usr/bin/env python3
"""Assembles 68000 source in GNU syntax into an Amiga hunk executable.

Each section that is not empty becomes a hunk, in chip memory unless its name holds "fast" or
"public". The program starts at the beginning of .text. Needs binutils-m68k-linux-gnu.
"""

import argparse
import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

HUNK_CODE, HUNK_DATA, HUNK_BSS, HUNK_RELOC32 = 0x3E9, 0x3EA, 0x3EB, 0x3EC
HUNK_SYMBOL, HUNK_DEBUG, HUNK_END, HUNK_HEADER = 0x3F0, 0x3F1, 0x3F2, 0x3F3
HUNKF_CHIP = 1 << 30
SHT_SYMTAB, SHT_RELA, SHT_NOBITS = 2, 4, 8
SHF_ALLOC, SHF_EXECINSTR = 2, 4
R_68K_32 = 1
PC_RELATIVE_FORMATS = {4: ">i", 5: ">h", 6: ">b"}
STT_SECTION = 3
N_SLINE, N_SO, N_SOL = 0x44, 0x64, 0x84


@dataclass
class Section:
    name: str
    type: int
    flags: int
    link: int
    info: int
    data: bytearray
    relocations: dict[int, list[int]] = field(default_factory=dict)  # offsets, by target section
    symbols: list[tuple[str, int]] = field(default_factory=list)
    lines: dict[str, list[tuple[int, int]]] = field(default_factory=dict)  # (line, offset) by file


def string_at(table: bytes | bytearray, offset: int) -> str:
    return table[offset:table.index(0, offset)].decode("latin-1")


def read_sections(elf: bytes) -> list[Section]:
    (table,) = struct.unpack_from(">I", elf, 32)
    size, count, names = struct.unpack_from(">3H", elf, 46)
    headers = [struct.unpack_from(">8I", elf, table + size * n) for n in range(count)]
    return [
        Section(string_at(elf, headers[names][4] + name), kind, flags, link, info,
                bytearray(length if kind == SHT_NOBITS else elf[start:start + length]))
        for name, kind, flags, _, start, length, link, info in headers
    ]


def link(sections: list[Section]) -> None:
    """Gives each section its symbols and relocations, with the addends in place."""
    table = next(section for section in sections if section.type == SHT_SYMTAB)
    symbols = []
    for name_at, value, _, info, _, home in struct.iter_unpack(">3I2BH", table.data):
        name = string_at(sections[table.link].data, name_at)
        symbols.append((name, value, home))
        if name and 0 < home < len(sections) and info & 15 < STT_SECTION:
            sections[home].symbols.append((name, value))
    for entries in (section for section in sections if section.type == SHT_RELA):
        section = sections[entries.info]
        for offset, info, addend in struct.iter_unpack(">2Ii", entries.data):
            name, value, home = symbols[info >> 8]
            kind = info & 255
            if not 0 < home < len(sections):
                sys.exit(f"{name} is not defined")
            if kind == R_68K_32:
                struct.pack_into(">I", section.data, offset, (value + addend) & 0xFFFFFFFF)
                section.relocations.setdefault(home, []).append(offset)
            elif kind in PC_RELATIVE_FORMATS and home == entries.info:
                struct.pack_into(PC_RELATIVE_FORMATS[kind], section.data, offset,
                                 value + addend - offset)
            else:
                sys.exit(f"{section.name}+{offset:#x}: the reference to "
                         f"{name or sections[home].name} must be an absolute long one")


def read_lines(sections: list[Section]) -> None:
    """Gives each section its source lines, from the stabs."""
    stabs = next((section for section in sections if section.name == ".stab"), None)
    if stabs is None:
        return
    homes = {at: home for home, offsets in stabs.relocations.items() for at in offsets}
    file = ""
    for n, (name, kind, _, line, offset) in enumerate(struct.iter_unpack(">I2BHI", stabs.data)):
        if kind in (N_SO, N_SOL):
            file = Path(string_at(sections[stabs.link].data, name)).name
        elif kind == N_SLINE:
            sections[homes[12 * n + 8]].lines.setdefault(file, []).append((line, offset))


def longs(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


def counted(data: bytes | bytearray) -> bytes:
    """The data in whole longwords, after their number."""
    padded = bytes(data) + bytes(-len(data) % 4)
    return longs(len(padded) // 4) + padded


def size_in_longs(section: Section) -> int:
    return (len(section.data) + 3) // 4


def debug_blocks(section: Section) -> bytes:
    out = b""
    if section.symbols:
        out += longs(HUNK_SYMBOL)
        out += b"".join(counted(name.encode("latin-1")) + longs(at) for name, at in section.symbols)
        out += longs(0)
    for file, lines in section.lines.items():
        table = b"".join(longs(*line) for line in lines)
        out += longs(HUNK_DEBUG)
        out += counted(longs(0) + b"LINE" + counted(file.encode("latin-1")) + table)
    return out


def executable(sections: list[Section], strip: bool) -> bytes:
    hunks = [n for n, section in enumerate(sections)
             if section.flags & SHF_ALLOC and (section.data or section.symbols)]
    out = longs(HUNK_HEADER, 0, len(hunks), 0, len(hunks) - 1)
    for section in (sections[n] for n in hunks):
        anywhere = re.search("fast|public", section.name)
        out += longs(size_in_longs(section) | (0 if anywhere else HUNKF_CHIP))
    for section in (sections[n] for n in hunks):
        if section.type == SHT_NOBITS:
            out += longs(HUNK_BSS, size_in_longs(section))
        else:
            out += longs(HUNK_CODE if section.flags & SHF_EXECINSTR else HUNK_DATA)
            out += counted(section.data)
        if section.relocations:
            out += longs(HUNK_RELOC32)
            for target, offsets in section.relocations.items():
                out += longs(len(offsets), hunks.index(target), *sorted(offsets))
            out += longs(0)
        if not strip:
            out += debug_blocks(section)
        out += longs(HUNK_END)
    return out


def assemble(source: Path, definitions: list[str]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        elf = Path(folder) / "program.o"
        command = ["m68k-linux-gnu-as", "-m68000", "--register-prefix-optional", "--gstabs",
                   "-I", str(source.parent), "-o", str(elf), str(source.absolute())]
        for definition in definitions:
            command += ["--defsym", definition if "=" in definition else definition + "=1"]
        if subprocess.run(command, check=False).returncode != 0:
            sys.exit(1)
        return elf.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("-D", dest="definitions", action="append", default=[],
                        metavar="NAME=VALUE")
    parser.add_argument("--strip", action="store_true", help="leave out symbols and source lines")
    arguments = parser.parse_args()
    sections = read_sections(assemble(arguments.source, arguments.definitions))
    link(sections)
    read_lines(sections)
    arguments.output.write_bytes(executable(sections, arguments.strip))


if __name__ == "__main__":
    main()
