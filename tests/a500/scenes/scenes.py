"""Seeded random scenes for an A500, as a ROM that plays them and logs what it observes.

A scene lasts a frame. Its Copper list shows three bands of playfields and sprites, each in its own
mode, while the CPU works and starts two blits. Scenes keep clear of what vAmiga 4.5 cannot judge;
docs/accuracy.md gives the reasons.
"""

import random
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROM_BASE, ROM_SIZE = 0xF80000, 0x80000
FINISHED, STACK, LISTS, CHIP_CODE, SCRATCH = 0x100, 0x1000, 0x2000, 0x4000, 0x5000
CANVAS, CANVAS_SIZE, CANVAS_ROW = 0x8000, 0x800, 16
NOISE, NOISE_SIZE, NOISE_AREAS = 0x10000, 0x10000, 4
RECORDS, SLOW_CODE = 0x40000, 0xC00000
BAND_TOPS, BAND_HEIGHT = (30, 104, 178), 28
ODD_PLANES, LAST_SPRITE_X = 0x15, 0x1B4
NO_BLANK_HITS = 0xFFF  # vAmiga matches the planes in lines that show none

BLTCON0, BLTCON1, BLTAFWM, BLTALWM, BLTSIZE = 0x40, 0x42, 0x44, 0x46, 0x58
BLTCPT, BLTBPT, BLTAPT, BLTDPT = 0x48, 0x4C, 0x50, 0x54
BLTCMOD, BLTBMOD, BLTAMOD, BLTDMOD = 0x60, 0x62, 0x64, 0x66
BLTCDAT, BLTBDAT, BLTADAT = 0x70, 0x72, 0x74
COPCON, COP2LC, COPJMP2, DIWSTRT, DIWSTOP = 0x2E, 0x84, 0x8A, 0x8E, 0x90
DDFSTRT, DDFSTOP, DMACON, CLXCON, INTENA, INTREQ = 0x92, 0x94, 0x96, 0x98, 0x9A, 0x9C
AUD0LC, BPL1PT, BPLCON0, BPLCON1, BPLCON2 = 0xA0, 0xE0, 0x100, 0x102, 0x104
BPL1MOD, BPL2MOD, SPR0PT, SPR0POS, COLOR00, NO_OP = 0x108, 0x10A, 0x120, 0x140, 0x180, 0x1FE

Writes = list[tuple[int, int]]
Place = tuple[int, int, int]  # a sprite's x, first line and height


@dataclass(frozen=True)
class Field:
    name: str
    is_beam: bool  # VPOSR and VHPOSR
    format: str


RECORD = [
    *(field for band in ("band", "band_2", "band_3")
      for field in (Field(band, True, "I"), Field(f"{band}_clxdat", False, "H"))),
    *(field for blit in ("blit_1", "blit_2")
      for field in (Field(blit, True, "I"), Field(f"{blit}_dmaconr", False, "H"))),
    Field("hash", False, "I"),
    *(Field(name, True, "I")
      for name in ("blitter_interrupt", "audio_interrupt", "timer_interrupt", "work_done")),
]
RECORD_FORMAT = ">" + "".join(field.format for field in RECORD)
RECORD_SIZE = struct.calcsize(RECORD_FORMAT)

WORK = [
    "nop", "mulu d3,d4", "add.l d3,d4", "lsl.w #5,d4", "move.l (a0),d3", "move.w d4,4(a0)",
    "addq.l #1,8(a0)", "clr.w 12(a0)", "movem.l d3-d6,16(a0)", "movem.w (a0),d3-d6",
    "move.b 1(a0),33(a0)", "tst.w 2(a5)", "tst.b 0xbfe001", "exg d3,d5", "pea (a0); addq.l #4,sp",
    "cmp.l 4(a0),d3", "muls #77,d5", f"move.w d4,{CANVAS + 1030}", "tst.w 0xf80000",
]


def pointer(register: int, address: int) -> Writes:
    return [(register, address >> 16 & 0xFFFF), (register + 2, address & 0xFFFF)]


def wait(line: int, column: int) -> tuple[int, int]:
    return line << 8 | column | 1, 0xFFFE


def by_cpu(writes: Writes) -> list[str]:
    return [f"move.w #{value & 0xFFFF},{register}(a5)" for register, value in writes]


class Scene:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.sprite_xs: list[int] = []
        self.attached_pairs = self.random.getrandbits(4) if self.chance(0.3) else 0
        self.has_manual_sprite = not self.attached_pairs and self.chance(0.5)
        self.manual_sprite = self.between(0, 7)
        self.first_fetch = self.between(0x18, 0x34, 4) if self.chance(0.3) else 0x38
        self.mode = 0
        # In the others, the display window hides nothing.
        self.bordered_bands = [top for top in BAND_TOPS if self.chance(0.15)]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def between(self, low: int, high: int, step: int = 1) -> int:
        return self.random.randrange(low, high + 1, step)

    def word(self) -> int:
        return self.random.getrandbits(16)

    def sparse_word(self) -> int:
        return self.random.choice([0, 1 << self.between(0, 15), self.word() & self.word()])

    def noise_address(self) -> int:
        """Each area of the noise is sparser than the one before."""
        size = NOISE_SIZE // NOISE_AREAS
        return NOISE + size * self.between(0, NOISE_AREAS - 1) + self.between(0x1000, 0x2000, 2)

    def display_mode(self, dual: bool) -> int:
        hires = self.chance(0.25)
        planes = self.between(1, 4 if hires else 6)
        ham = planes > 4 and not dual and self.chance(0.2)
        self.mode = hires << 15 | planes << 12 | ham << 11 | dual << 10 | 0x200
        return self.mode

    def collision_rules(self, dual: bool) -> Writes:
        enabled = self.random.getrandbits(6) | self.random.getrandbits(6)
        wanted, second_in_front = self.random.getrandbits(6), self.chance(0.5)
        if dual:  # vAmiga loses playfield 1's hits where it shows and playfield 2 does not match
            enabled, wanted, second_in_front = self.random.choice([
                (enabled & ODD_PLANES, wanted, second_in_front),
                (enabled | ODD_PLANES, wanted & ~ODD_PLANES, second_in_front),
                (enabled, wanted & ODD_PLANES, True),
            ])
        # vAmiga loses an attached pair's hits unless its odd sprite takes part and it is visible.
        depths = 0x24 if self.attached_pairs else self.between(0, 4) << 3 | self.between(0, 4)
        odd_sprites = self.random.getrandbits(4) | self.attached_pairs
        return [(CLXCON, odd_sprites << 12 | enabled << 6 | wanted),
                (BPLCON2, second_in_front << 6 | depths)]

    def band_setup(self, top: int) -> Writes:
        usual, bordered = self.chance(0.4), top in self.bordered_bands
        writes = [
            (DIWSTRT, top << 8 | (self.between(0x60, 0xB0) if bordered else 0x20)),
            (DIWSTOP, 0xF000 | (self.between(0x20, 0xC7) if bordered else 0xFF)),
            (DDFSTRT, 0x38 if usual else self.between(self.first_fetch, 0x60, 4)),
            (DDFSTOP, 0xD0 if usual else self.between(0x70, 0xD4, 4)),
            (BPLCON1, self.random.getrandbits(8) if self.chance(0.6) else 0),
            (BPL1MOD, self.between(-40, 40, 2)),
            (BPL2MOD, self.between(-40, 40, 2)),
        ]
        for plane in range(6):
            address = CANVAS if self.chance(0.1) else self.noise_address()
            writes += pointer(BPL1PT + 4 * plane, address)
        return writes + [(COLOR00 + 2 * self.between(0, 31), self.word()) for _ in range(4)]

    def racing_writes(self, line: int, dual: bool) -> Writes:
        sprite = SPR0POS + 8 * self.manual_sprite
        by_hand = [(sprite, self.between(0x40, 0xD0)),
                   (sprite + 6, self.sparse_word()), (sprite + 4, self.sparse_word())]
        if self.has_manual_sprite and self.chance(0.3):
            return [wait(line, self.between(8, 0x14, 2)), *by_hand]
        start = wait(line, self.between(0, 0xE2, 2))
        if self.chance(0.1):
            return [start, (BPLCON0, self.display_mode(dual))]
        # vAmiga's Copper slips to odd slots if bitplane DMA stops just after taking one from it.
        channel = self.random.choice([0x100, 0x40]) if self.mode < 0x5000 else 0x40
        return [start] + self.random.choice([
            [(COLOR00 + 2 * self.between(0, 3), self.word())],
            [(NO_OP, 0)] * self.between(1, 12),
            [(BPLCON1, self.random.getrandbits(8))],
            [(DDFSTRT, self.between(self.first_fetch, 0x60, 4))],
            [(DDFSTOP, self.between(0x70, 0xD4, 4))],
            [(DMACON, channel), *[(NO_OP, 0)] * self.between(0, 8), (DMACON, 0x8000 | channel)],
            [(BPL1MOD + 2 * self.between(0, 1), self.between(-40, 40, 2))],
            [(BPL1PT + 4 * self.between(0, 5) + 2, self.noise_address() & 0xFFFF)],
            [(self.word() | 1, self.word() | 0x8001), (COLOR00, self.word())],  # a SKIP
            [(self.between(0, 0xD0) | 1, 0x80FE & self.word() | 0x8000)],  # a masked WAIT
        ])

    def band(self, top: int) -> Writes:
        dual = self.chance(0.35)
        writes = [wait(top - 3, 0), *self.band_setup(top), *self.collision_rules(dual)]
        writes += [(BPLCON0, self.display_mode(dual))]
        if self.chance(0.6):
            for line in sorted(self.random.sample(range(top, top + BAND_HEIGHT - 1, 2), 6)):
                writes += self.racing_writes(line, dual)
        writes += [wait(top + BAND_HEIGHT, 0), (BPLCON0, 0x200)]
        writes += [wait(top + BAND_HEIGHT, 0x20), (CLXCON, NO_BLANK_HITS)]
        return writes + [wait(top + BAND_HEIGHT + 2, self.between(0, 0xE2, 2)), (INTREQ, 0x8010)]

    def sprite_places(self) -> list[Place]:
        """Where one channel appears, in up to three bands. Sprites tend to crowd together."""
        places = []
        for top in BAND_TOPS:
            x = self.between(0x58, LAST_SPRITE_X)
            if self.sprite_xs and self.chance(0.7):
                x = min(self.random.choice(self.sprite_xs) + self.between(-12, 12), LAST_SPRITE_X)
            if self.chance(0.7):
                self.sprite_xs.append(x)
                places.append((x, top + self.between(0, 8), self.between(1, 7)))
        return places

    def sprite(self, places: list[Place], attached: bool, starved: bool) -> list[int]:
        """A channel that loses slots falls out of step with its list, so it gets one in which no
        word has the attach bit."""
        words = []
        for x, first, height in places:
            x = x & 0xFF | 0x80 if starved else x
            words += [first << 8 | x >> 1, (first + height) << 8 | attached << 7 | x & 1]
            words += [self.sparse_word() * (not starved) for _ in range(2 * height)]
        return words + [0, 0]

    def area_blit(self) -> Writes:
        width, height = self.between(1, 8), self.between(1, 24)
        fill = self.random.choice([0, 0, 0, 0x08, 0x10, 0x0C, 0x14, 0x18])
        minterm = self.random.choice([0xCA, 0xC0, 0x80, 0xF0, 0xA0, self.random.getrandbits(8)])
        # vAmiga computes nothing without channels, and fills wrongly without D or with all four.
        channels = self.between(1, 13, 2) if fill else self.between(1, 15)
        writes = [
            (BLTCON0, self.word() & 0xF000 | channels << 8 | minterm),
            (BLTCON1, self.word() & 0xF002 | fill),
            (BLTAFWM, self.random.choice([0xFFFF, self.word()])),
            (BLTALWM, self.random.choice([0xFFFF, 0, self.word()])),
        ]
        writes += [(data, self.sparse_word()) for data in (BLTADAT, BLTBDAT, BLTCDAT)]
        writes += [(modulo, self.between(-8, 16)) for modulo in range(BLTCMOD, BLTDMOD + 2, 2)]
        for channel in (BLTAPT, BLTBPT, BLTCPT, BLTDPT):
            on_canvas = channel == BLTDPT or self.chance(0.25)
            middle = CANVAS + CANVAS_SIZE // 2 + self.between(-16, 16, 2)
            writes += pointer(channel, middle if on_canvas else self.noise_address())
        return writes + [(BLTSIZE, height << 6 | width)]

    def line_blit(self) -> Writes:
        long = self.between(0, 56)
        short = self.between(0, long)
        error = 4 * short - 2 * long
        start = CANVAS + CANVAS_SIZE // 2 + CANVAS_ROW // 2
        channels = self.random.choice([0xB00, 0xB00, 0xB00, self.word() & 0xF00])
        minterm = self.random.choice([0xCA, 0x4A, 0x80, self.random.getrandbits(8)])
        return [
            (BLTCON0, self.word() & 0xF000 | channels | minterm),
            (BLTCON1, self.word() & 0xF01E | (error < 0) << 6 | 1),
            (BLTAFWM, 0xFFFF), (BLTALWM, 0xFFFF), (BLTADAT, 0x8000), (BLTCDAT, self.sparse_word()),
            (BLTBDAT, self.random.choice([0xFFFF, self.word()])),
            (BLTAMOD, 4 * (short - long)), (BLTBMOD, 4 * short),
            (BLTCMOD, CANVAS_ROW), (BLTDMOD, CANVAS_ROW),
            *pointer(BLTAPT, error & 0xFFFF), *pointer(BLTBPT, self.noise_address()),
            *pointer(BLTCPT, start), *pointer(BLTDPT, start - 2 * self.chance(0.2)),
            (BLTSIZE, (long + 1) << 6 | 2),
        ]

    def blit(self) -> Writes:
        return self.line_blit() if self.chance(0.25) else self.area_blit()

    def work(self, label: int, turns: int) -> list[str]:
        body = self.random.choices(WORK, k=self.between(1, 6))
        return [f"move.w #{turns},d0", f"{label}:", *body, f"dbra d0,{label}b"]

    def audio(self) -> tuple[Writes, int]:
        """Returns the set-up, and the channels as bits."""
        channels = self.random.getrandbits(4) if self.chance(0.4) else 0
        writes = []
        for base in (AUD0LC + 16 * number for number in range(4) if channels >> number & 1):
            writes += pointer(base, NOISE)
            writes += [(base + 4, self.between(6, 40)), (base + 6, self.between(124, 500))]
        return writes, channels

    def timer(self) -> list[str]:
        """Starts timer A of CIA A or timer B of CIA B."""
        low, control, mask, bit = self.random.choice(
            [(0xBFE401, 0xBFEE01, 0xBFED01, 1), (0xBFD600, 0xBFDF00, 0xBFDD00, 2)])
        writes = [(low, self.between(0, 255)), (low + 0x100, self.between(2, 20)),
                  (mask, 0x80 | bit), (control, self.random.choice([0x11, 0x19]))]
        return [f"move.b #{value},{address}" for address, value in writes]

    def code(self) -> list[str]:
        audio, channels = self.audio()
        interrupts = 0xA018 | self.chance(0.5) << 6 | (channels & -channels) << 7
        dma = 0x83E0 | self.chance(0.4) << 10 | channels
        lines = [f"lea {SCRATCH},a0", *(f"move.l #{self.word()},d{n}" for n in range(3, 7))]
        lines += ["movem.l d3-d6,(a0)"]
        lines += by_cpu([*audio, (COPCON, 2), (DMACON, dma), (INTENA, interrupts)])
        lines += self.timer() if self.chance(0.3) else []
        for field, top in (("blit_1", BAND_TOPS[0]), ("blit_2", BAND_TOPS[1])):
            lines += ["1:", f"cmp.b #{top + self.between(-6, 8)},6(a5)", "bcs 1b"]
            lines += by_cpu(self.blit()) + self.work(2, self.between(0, 8))
            lines += ["3:", "btst #6,2(a5)", "bne 3b"]
            lines += [f"move.w 2(a5),{field}_dmaconr(a6)", f"move.l 4(a5),{field}(a6)"]
        return lines + self.work(4, self.between(0, 40)) + ["move.l 4(a5),work_done(a6)", "rts"]

    def lists(self) -> list[int]:
        """The sprites' lists follow the Copper's."""
        tail = [write for top in BAND_TOPS[:2] for write in self.band(top)]
        if self.chance(0.4):  # the Copper starts a blit of its own and waits for it
            tail += [wait(BAND_TOPS[2] - 8, 0), (1, 0), *self.blit(), (1, 0), (NO_OP, 0)]
        tail += self.band(BAND_TOPS[2]) + [(0xFFFF, 0xFFFE)]
        head = [(SPR0POS + 8 * number + 2, 0) for number in range(8)] + [(BPLCON0, 0x200)]
        jump_size, pointers_size = 3, 16
        head += [*pointer(COP2LC, LISTS + 4 * (len(head) + jump_size)), (COPJMP2, 0)]
        sprites: list[int] = []
        places: list[Place] = []
        first_sprite = LISTS + 4 * (len(head) + pointers_size + len(tail))
        for number in range(8):
            head += pointer(SPR0PT + 4 * number, first_sprite + 2 * len(sprites))
            starved = 0x18 + 4 * (number | 1) >= self.first_fetch
            attached = number % 2 == 1 and self.attached_pairs >> number // 2 & 1 == 1
            if self.has_manual_sprite and number == self.manual_sprite:
                places = []
            elif not attached:
                places = self.sprite_places()
            sprites += self.sprite(places, attached and not starved, starved)
        return [word & 0xFFFF for write in head + tail for word in write] + sprites


def noise() -> bytes:
    """Areas in which a half, a 16th, a 128th and a 1024th of the bits are set."""
    generator = random.Random(0)
    size = NOISE_SIZE // NOISE_AREAS
    areas = []
    for area in range(NOISE_AREAS):
        bits = generator.getrandbits(8 * size)
        for _ in range(3 * area):
            bits &= generator.getrandbits(8 * size)
        areas.append(bits.to_bytes(size, "big"))
    return b"".join(areas)


def source(seeds: range) -> str:
    shared = "FINISHED STACK LISTS CANVAS CANVAS_SIZE NOISE NOISE_SIZE RECORDS RECORD_SIZE"
    lines = [f"{name} = {globals()[name]}" for name in (*shared.split(), "NO_BLANK_HITS")]
    for index, field in enumerate(RECORD):
        lines.append(f"{field.name} = {struct.calcsize(RECORD_FORMAT[:index + 1])}")
    lines += [Path(__file__).with_name("driver.s").read_text(), 'noise: .incbin "noise.bin"']
    table = []
    for seed in seeds:
        scene = Scene(seed)
        lines += [f"code{seed}:", *scene.code(), f"lists{seed}:"]
        lines += [".word " + ",".join(map(str, scene.lists())), f"end{seed}:"]
        home = scene.random.choice([CHIP_CODE, CHIP_CODE, SLOW_CODE, f"code{seed}"])
        table.append(f".long code{seed},{home},lists{seed}-code{seed},lists{seed},"
                     f"end{seed}-lists{seed},noise+{scene.noise_address() - NOISE}")
    return "\n".join([*lines, "scene_table:", *table, ".long 0", ""])


def build_rom(seeds: range, folder: Path) -> Path:
    (folder / "noise.bin").write_bytes(noise())
    (folder / "scenes.s").write_text(source(seeds))
    for command in (
        "as -m68000 --register-prefix-optional scenes.s -o scenes.o",
        f"ld -Ttext={ROM_BASE:#x} -e 0 --oformat binary scenes.o -o scenes.rom",
    ):
        subprocess.run(f"m68k-linux-gnu-{command}".split(), cwd=folder, check=True)
    rom = folder / "scenes.rom"
    rom.write_bytes(rom.read_bytes().ljust(ROM_SIZE, b"\0"))
    return rom


if __name__ == "__main__":
    print(build_rom(range(int(sys.argv[1])), Path(sys.argv[2])))  # COUNT FOLDER
