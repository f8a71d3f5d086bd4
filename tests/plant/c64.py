"""Mistakes to plant in a C64 program."""

import re
from collections.abc import Callable, Iterator

from program import Mistake, Patch, Program

NOP = b"\xea"
STORE = rb"[\x8c\x8d\x8e]"
ABSOLUTE = rb"[\x0d\x0e\x2c\x2d\x2e\x4d\x4e\x6d\x6e\x8c-\x8e\xac-\xae\xcc-\xce\xec-\xee]"
HABIT = 50  # executions: what runs less often sets up
UNDER_IO = 0xd000


def word(value: int) -> bytes:
    return value.to_bytes(2, "little")


def spare(program: Program, size: int, low: int = 0) -> int | None:
    """An address with this low byte, of RAM that the file fills and the run leaves alone."""
    body = program.pieces[0]
    for at in range((body.address | 0xff) + 1 + low, body.address + body.size - size, 256):
        offset = body.offset + at - body.address
        is_filler = program.image[offset:offset + size] == bytes(size)
        if at < 0x9f00 and is_filler and program.touched.isdisjoint(range(at, at + size)):
            return at
    return None


def loaded(program: Program, address: int, data: bytes) -> Patch:
    return {program.pieces[0].offset + address - program.pieces[0].address: data}


def before_a_call(program: Program, code: Callable[[int, bool], bytes]) -> Iterator[Mistake]:
    """`code`, given its address and whether it is to be faulty, runs before a routine."""
    at = spare(program, 64) or 0
    if not at:
        return
    for call in program.in_most_frames(rb"\x20(..)"):
        def hook(faulty: bool) -> Patch:
            # php, pha, txa, pha ... pla, tax, pla, plp, jmp
            stub = b"\x08\x48\x8a\x48" + code(at + 4, faulty) + b"\x68\xaa\x68\x28\x4c" + call[1]
            return {call.start(1): word(at)} | loaded(program, at, stub)
        yield Mistake(hook(True), hook(False))


def decimal_sums(_: int, faulty: bool) -> bytes:
    return (b"\xf8" if faulty else b"\xd8") + b"\xa2\xf0\x69\x01\xca\xd0\xfb"


def slow_now_and_then(at: int, faulty: bool) -> bytes:
    """Each 32nd time it counts down for a frame."""
    count = word(at + 48)
    return (b"\xee" + count + b"\xad" + count + b"\x29\x1f\xd0\x0c\xa9"
            + (b"\x10" if faulty else b"\x01") + b"\xa2\x00\xca\xd0\xfd\x38\xe9\x01\xd0\xf8")


def recursion(at: int, faulty: bool) -> bytes:
    """ldx #depth, jsr deep, jmp on; deep: dex, beq out, jsr deep; out: rts"""
    deep = word(at + 8)
    return (b"\xa2" + (b"\x82" if faulty else b"\x08") + b"\x20" + deep + b"\x4c" + word(at + 15)
            + b"\xca\xf0\x03\x20" + deep + b"\x60")


def moved_variables(program: Program, to: int) -> Iterator[Mistake]:
    """A variable that the file gives its first value lives at `to` instead."""
    body = program.pieces[0]
    uses = list(program.matches(ABSOLUTE + rb"(..)"))
    for name in sorted({use[1] for use in uses if use[0][0] in b"\x8d\xce\xee"}):
        address = int.from_bytes(name, "little")
        is_code = any(address - n in program.ran for n in range(3))
        if body.address <= address < min(body.address + body.size, UNDER_IO) and not is_code:
            own = [use for use in uses if use[1] == name]
            if all(use[0][0] in b"\x8c\x8d\x8e" for use in own):
                continue  # a chip reads it, and not the program
            # One that is also reached through an index cannot be moved alone.
            near = b"|".join(re.escape(word(address - n)) for n in range(16))
            if not any(program.matches(rb"[\x19-\x1e\x39-\x3e\x59-\x5e\x79-\x7e\x99\x9d\xb9-\xbe"
                                       rb"\xd9-\xde\xf9-\xfe](?:" + near + b")")):
                yield Mistake({use.start(1): word(to) for use in own})


def unset_variables(program: Program) -> Iterator[Mistake]:
    """The file ends below the variable's new place, in RAM that holds $ff."""
    body = program.pieces[0]
    to = 0xcf04 if body.address + body.size < 0xcf00 else 0x07ec
    if to not in program.touched:
        yield from moved_variables(program, to)


def variables_under_the_stack(program: Program) -> Iterator[Mistake]:
    """As above, at the deepest place that the stack reaches; its control lies out of reach."""
    deepest = 0x1f0
    while deepest - 1 in program.touched and deepest > 0x180:
        deepest -= 1
    for faulty, safe in zip(moved_variables(program, deepest + 2), moved_variables(program, 0x150)):
        yield Mistake(faulty.patch, safe.patch)


def wrapped_vectors(program: Program) -> Iterator[Mistake]:
    if (at := spare(program, 4, 0xfd)) is not None:
        for jump in program.matches(rb"\x4c(..)"):
            faulty, safe = ({jump.start(): b"\x6c" + word(place)} | loaded(program, place, jump[1])
                            for place in (at + 2, at))
            yield Mistake(faulty, safe)


def flags_never_set(program: Program) -> Iterator[Mistake]:
    waits = rb"[\xad\xcd](..)[\xf0\xd0]\xfb|[\xa5\xc5](.)[\xf0\xd0]\xfc"
    for wait in program.matches(waits):
        stores = (rb"(?:\xa9[^\0](?=\x8d)|(?=\xee))(." if wait[1]
                  else rb"(?:\xa9[^\0](?=\x85)|(?=\xe6))(.")
        if wait[1] not in (b"\x12\xd0", b"\x11\xd0"):
            yield from program.blanked(stores + re.escape(wait[1] or wait[2]) + b")", NOP, HABIT)


def interrupts_never_allowed(program: Program) -> Iterator[Mistake]:
    """All the `cli`s go, or all stores to $D01A: one that is left would make up for the rest."""
    for pattern in (rb"(\x58)", b"(" + STORE + rb"\x1a\xd0)"):
        if patch := {at: new for each in program.blanked(pattern, NOP)
                     for at, new in each.patch.items()}:
            yield Mistake(patch)


def restores_forgotten(program: Program) -> Iterator[Mistake]:
    yield from program.blanked(rb"\x68(\xa8)\x68\xaa\x68\x40", NOP)
    yield from program.blanked(rb"\x68(\xaa)\x68\x40", NOP)
    yield from program.replaced(rb"\x68(\xa8\x68\xaa)\x68\x40", b"\xaa\x68\xa8")
    load = rb"[\xa0\xa2\xa4\xa6\xa9\xa5]."
    yield from program.blanked(b"(" + load + b")(?:" + load + rb")*\x40", NOP)


# What is planted, the rules that name it, and how.
KINDS: list[tuple[str, str, Callable[[Program], Iterator[Mistake]]]] = [
    ("no acknowledgement", "interrupt-storm",
     lambda p: p.blanked(rb"([\x8c-\x8e\x0e\x4e\xce\xee]\x19\xd0)", NOP, HABIT)),
    ("the CIA left on", "interrupt-storm",
     lambda p: p.blanked(rb"(" + STORE + rb"\x0d\xdc)", NOP)),
    ("a register not restored", "handler-clobbers-register", restores_forgotten),
    ("an interrupt never allowed", "wait-never-ends", interrupts_never_allowed),
    ("a flag never set", "wait-never-ends", flags_never_set),
    ("a variable never set", "uninitialised-read", unset_variables),
    ("the SID read back", "write-only-read",
     lambda p: p.replaced(rb"(\x9d)[\x00-\x06]\xd4", b"\xfe")),
    ("a vector across pages", "indirect-jump-wraps", wrapped_vectors),
    ("decimal sums in the main loop", "decimal-in-handler",
     lambda p: before_a_call(p, decimal_sums)),
    ("a deep recursion", "stack-overrun", lambda p: before_a_call(p, recursion)),
    ("a variable in the stack's way", "stack-overrun", variables_under_the_stack),
    ("a slow routine now and then", "frame-overrun",
     lambda p: before_a_call(p, slow_now_and_then)),
]
