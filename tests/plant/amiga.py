"""Mistakes to plant in an Amiga executable whose first hunk ends in ROOM spare bytes."""

import struct
from collections.abc import Callable, Iterator

from program import Mistake, Patch, Program, long_at

ROOM = 128
NOP = b"\x4e\x71"
MOVE_TO_OFFSET = rb"[\x31\x33\x35\x37\x39\x3b\x3d]\x7c"  # move.w #n,d(an)


def constant_to(register: bytes) -> bytes:
    """What comes before the constant of a `move.w` to that chip register."""
    return (b"(?:" + MOVE_TO_OFFSET + b"(?=..\x00" + register + b")"
            + b"|\x33\xfc(?=..\x00\xdf\xf0" + register + b"))")


def without_bits(program: Program, register: bytes, bits: int) -> Iterator[Mistake]:
    for match in program.matches(constant_to(register) + b"(..)"):
        value = int.from_bytes(match[1], "big")
        if value & 0x8000 and value & bits:
            yield Mistake({match.start(1): struct.pack(">H", value & ~bits)})


def before_a_call(program: Program, code: Callable[[bool], bytes]) -> Iterator[Mistake]:
    """`code`, given whether it is to be faulty, runs before a routine that a `bsr.w` calls."""
    stub = program.pieces[0].offset + program.pieces[0].size - ROOM
    for call in program.in_most_frames(rb"\x61\x00(..)"):
        target = call.start(1) + struct.unpack(">h", call[1])[0]
        if not 0 < stub + ROOM - min(target, call.start()) < 0x8000 or call.start() > stub:
            continue

        def hook(faulty: bool) -> Patch:
            body = b"\x48\xe7\x80\x80" + code(faulty) + b"\x4c\xdf\x01\x01\x60\x00"  # keeps d0, a0
            return {call.start(1): struct.pack(">h", stub - call.start(1)),
                    stub: body + struct.pack(">h", target - stub - len(body))}
        yield Mistake(hook(True), hook(False))


def slow_now_and_then(faulty: bool) -> bytes:
    """Each 32nd time it counts down for a frame."""
    return (b"\x41\xfa\x00\x40\x52\x50\x70\x1f\xc0\x50\x66\x08\x30\x3c"
            + struct.pack(">H", 15000 if faulty else 1) + b"\x51\xc8\xff\xfe")


def small_stacks(program: Program) -> Iterator[Mistake]:
    """A routine runs on a stack that begins just above the last byte in use in the first hunk."""
    first = program.pieces[0]
    stub = first.offset + first.size - ROOM
    for call in program.in_most_frames(rb"\x61\x00(..)"):
        target = call.start(1) + struct.unpack(">h", call[1])[0]
        last = max((at for at in program.touched
                    if 0 <= at - first.address < first.size - ROOM), default=0)
        top = first.offset + (last - first.address & ~1) + 2
        if not 0 < stub + ROOM - min(target, call.start(), top) < 0x8000 or call.start() > stub:
            continue

        def hook(load_stack: bytes) -> Patch:
            # It keeps sp in the long word after its code.
            body = (b"\x2f\x08\x41\xfa\x00\x1c\x20\x8f\x20\x5f" + load_stack + b"\x61\x00"
                    + struct.pack(">h", target - stub - 16) + b"\x2e\x7a\x00\x0c\x58\x8f\x4e\x75")
            return {call.start(1): struct.pack(">h", stub - call.start(1)), stub: body}
        yield Mistake(hook(b"\x4f\xfa" + struct.pack(">h", top - stub - 12)),  # lea top(pc),sp
                      hook(b"\x4f\xef\0\0"))  # lea 0(sp),sp


def far_pointers(program: Program) -> Iterator[Mistake]:
    """A hunk, or an allocation, no longer asks for chip RAM."""
    for at in range(20, 20 + 4 * long_at(program.image, 8), 4):
        if program.image[at] >> 6 == 1:
            yield Mistake({at: bytes([program.image[at] & 0x3f])})
    alloc_mem = rb"(?:\x72|\x22\x3c\x00[\x00\x01]\x00)([\x02\x03]).{0,12}\x4e\xae\xff\x3a"
    yield from program.replaced(alloc_mem, b"\x01")


def registers_not_saved(program: Program) -> Iterator[Mistake]:
    """A handler's last MOVEM drops its registers, or restores all but the first."""
    for match in program.matches(rb"\x4c\xdf(..)(?:.{2,24}?)??\x4e\x73"):
        registers = int.from_bytes(match[1], "big")
        yield Mistake({match.start(): b"\x4f\xef" + struct.pack(">H", 4 * registers.bit_count())})
        saved = struct.pack(">H", int(f"{registers:016b}"[::-1], 2))
        save = program.image.rfind(b"\x48\xe7" + saved, 0, match.start())
        for number in (0, 1, 8):
            if save > 0 and registers >> number & 1:
                fewer = registers & ~(1 << number)
                yield Mistake({match.start(1): struct.pack(">H", fewer),
                               save + 2: struct.pack(">H", int(f"{fewer:016b}"[::-1], 2))})


def read_modify_writes(program: Program) -> Iterator[Mistake]:
    """`move.w #n,d(an)` becomes `ori.w`, or the wrong one of two twins is read."""
    registers = rb"(?:\x00[\x40-\x74\x96]|\x01[\x00-\xbe])"
    for match in program.matches(b"(" + MOVE_TO_OFFSET + b").." + registers):
        if program.use_of(match).reaches_chips:
            yield Mistake({match.start(): bytes([0, 0x68 | match[1][0] >> 1 & 7])})
    twins = {b"\x02": b"\x96", b"\x1c": b"\x9a", b"\x1e": b"\x9c"}
    for match in program.matches(rb"[\x30-\x3f](?:[\x2d\x2e\xed\xee]\x00|[\x39\xf9]\x00\xdf\xf0)"
                                 rb"([\x02\x1c\x1e])"):
        if program.use_of(match).reaches_chips:
            yield Mistake({match.start(1): twins[match[1]]})


KINDS: list[tuple[str, str, Callable[[Program], Iterator[Mistake]]]] = [
    ("no wait for the Blitter", "busy-blitter-written blitter-busy",
     lambda p: p.blanked(rb"\x08(?:[\x28-\x2f]\x00[\x06\x0e]\x00\x02|\x39\x00[\x06\x0e]"
                         rb"\x00\xdf\xf0\x02)(\x66[\xf0-\xfe]|\x66\x00\xff[\xf0-\xfe])", NOP)),
    ("data not in chip RAM", "dma-outside-chip-ram", far_pointers),
    ("no acknowledgement", "interrupt-storm",
     lambda p: p.replaced(constant_to(b"\x9c") + rb"([\x00-\x7f][^\xff])", b"\0\0")),
    ("no Blitter DMA", "wait-never-ends", lambda p: without_bits(p, b"\x96", 0x40)),
    ("an interrupt never allowed", "wait-never-ends", lambda p: without_bits(p, b"\x9a", 0x30)),
    ("a line that does not exist", "wait-never-ends",
     lambda p: p.replaced(rb"(?:\x0c[\x80-\x87]|[\xb0-\xbe]\xbc)\x00([\x00\x01][^\x00])\x00"
                          rb"[\x65\x66\x6d][\xe0-\xfe]", b"\x01\x50")),
    ("a write-only register read", "write-only-read", read_modify_writes),
    ("a register not restored", "handler-clobbers-register", registers_not_saved),
    ("a stack just above data", "stack-overrun", small_stacks),
    ("a slow routine now and then", "frame-overrun",
     lambda p: before_a_call(p, slow_now_and_then)),
]
