"""Harmless edits, of the kinds that programmers make."""

import random
from collections.abc import Callable
from dataclasses import replace

from dialect import Dialect, is_placed
from listing import LOCAL, Listing, Statement, block_ranges, with_names

MOST_COPIED = 30  # statements that are inlined or unrolled at once
MOST_LAG = 3  # frames


class Editor:
    """Each edit rewrites the listing and says what it did, or finds no place and returns None."""

    def __init__(self, dialect: Dialect, listing: Listing, spared: int, rng: random.Random):
        """The statement whose origin is `spared` may be moved or copied, but stays as it is."""
        self.dialect = dialect
        self.listing = list(listing)
        self.spared = spared
        self.rng = rng
        self.names_made = 0

    def edit(self, count: int) -> list[str]:
        edits: list[Callable[[], str | None]] = [
            self.add_nops, self.move_block, self.take_alternative, self.load_add_store,
            self.use_other_registers, self.invert_branch, self.inline, self.unroll,
            self.reorder_stores, self.slow_the_set_up, self.add_variable]
        done: list[str] = []
        for edit in self.rng.sample(edits, len(edits)):
            if len(done) < count and (what := edit()):
                done.append(what)
        return done

    def new_label(self) -> str:
        self.names_made += 1
        return f"edit{LOCAL}{self.names_made}"

    def is_free(self, n: int) -> bool:
        return "fixed" not in self.listing[n].tags and self.listing[n].origin != self.spared

    def free_instructions(self) -> list[int]:
        places = [n for n, statement in enumerate(self.listing)
                  if self.dialect.is_instruction(statement) and self.is_free(n)]
        return self.rng.sample(places, len(places))

    def blocks(self) -> list[range]:
        blocks = block_ranges(self.listing)
        return self.rng.sample(blocks, len(blocks))

    def stops_before(self, n: int) -> bool:
        last = self.listing[n - 1]
        return last.op in self.dialect.ends_of_flow or last.op in self.dialect.data_ops

    def movable_blocks(self) -> list[range]:
        return [block for block in self.blocks()
                if self.listing[block[0]].label and "fixed" not in self.listing[block[0]].tags
                and self.stops_before(block.start) and self.stops_before(block.stop)]

    def copy_of(self, body: Listing) -> Listing | None:
        if len(body) > MOST_COPIED or any("fixed" in statement.tags for statement in body):
            return None
        names = {statement.label: self.new_label() for statement in body if statement.label}
        return [with_names(statement, names) for statement in body]

    def rewrite(self, n: int, text: str) -> str:
        old = self.listing[n]
        self.listing[n:n + 1] = old.rewritten(text)
        return f"`{old}` in {old.routine}"

    def add_nops(self) -> str:
        n = self.free_instructions()[0]
        nops = [Statement(op="nop", routine=self.listing[n].routine)] * self.rng.randint(1, 3)
        self.listing[n:n] = nops
        return f"NOPs in {nops[0].routine}"

    def move_block(self) -> str:
        moved, before = self.movable_blocks()[:2]
        block = self.listing[moved.start:moved.stop]
        del self.listing[moved.start:moved.stop]
        at = before.start - (len(moved) if before.start > moved.start else 0)
        self.listing[at:at] = block
        return f"moved {block[0].label}"

    def take_alternative(self) -> str | None:
        places = [n for n, statement in enumerate(self.listing)
                  if statement.alternatives and statement.origin != self.spared]
        if not places:
            return None
        n = self.rng.choice(places)
        operand = self.rng.choice(self.listing[n].alternatives)
        self.listing[n] = replace(self.listing[n], operand=operand)
        return f"rearranged as `{operand}`"

    def load_add_store(self) -> str | None:
        blocks = block_ranges(self.listing)
        for n in self.free_instructions():
            block = next(block for block in blocks if n in block)
            if text := self.dialect.load_add_store(self.listing, block, n):
                return f"load, add and store for {self.rewrite(n, text)}"
        return None

    def use_other_registers(self) -> str | None:
        sharing = {statement.label for statement in self.listing
                   if statement.label and "registers" in statement.tags}
        for block in self.movable_blocks():
            old = self.listing[block.start:block.stop]
            shares = any(sharing & {statement.label, statement.operand} for statement in old)
            if shares or not all(map(self.is_free, block)):
                continue
            new = self.dialect.with_other_registers(old, self.rng)
            if new and new != old:
                self.listing[block.start:block.stop] = new
                return f"other registers in {old[0].label}"
        return None

    def invert_branch(self) -> str | None:
        for n in self.free_instructions():
            branch, skip = self.listing[n], self.new_label()
            if opposite := self.dialect.opposite_branches.get(branch.op):
                return "inverted " + self.rewrite(
                    n, f"{opposite} {skip} : {self.dialect.jump} {branch.operand} : {skip}:")
        return None

    def inline(self) -> str | None:
        routines = {self.listing[block[0]].label: self.listing[block.start:block.stop]
                    for block in block_ranges(self.listing)}
        for n in self.free_instructions():
            call = self.listing[n]
            body = routines.get(call.operand, []) if call.op == self.dialect.call else []
            own = {statement.label for statement in body}
            leaves = any(statement.tags & {"push", "packed"} or statement.op in (
                self.dialect.ends_of_flow - {"rts"}) and statement.operand not in own
                for statement in body)
            calls_itself = any(statement.op == call.op and statement.operand in own
                               for statement in body)
            if not body or body[-1].op != "rts" or leaves or calls_itself:
                continue
            if copy := self.copy_of(body[:-1]):
                end = self.new_label()
                self.listing[n:n + 1] = [
                    replace(statement, op=self.dialect.jump, operand=end)
                    if statement.op == "rts" else statement for statement in copy
                ] + call.rewritten(f"{end}:")
                return f"inlined {call.operand} in {call.routine}"
        return None

    def unroll(self) -> str | None:
        labels = {statement.label: n for n, statement in enumerate(self.listing) if statement.label}
        for n in self.free_instructions():
            loop = self.listing[n]
            counter, comma, label = loop.operand.rpartition(",")
            top = labels.get(label, n)
            is_loop = top < n and (loop.op == "dbra" or loop.op in self.dialect.opposite_branches)
            body = self.listing[top + 1:n]
            if not is_loop or any(statement.begins_block() for statement in body):
                continue
            if copy := self.copy_of(body):
                again, end = self.new_label(), self.new_label()
                between = (f"dbra {counter}{comma}{again} : {self.dialect.jump} {end} : {again}:"
                           if loop.op == "dbra"
                           else f"{self.dialect.opposite_branches[loop.op]} {end}")
                self.listing[n:n + 1] = (loop.rewritten(between) + copy + [loop]
                                         + loop.rewritten(f"{end}:"))
                return f"unrolled a loop in {loop.routine}"
        return None

    def reorder_stores(self) -> str | None:
        for n in self.free_instructions():
            size = self.dialect.independent_stores(self.listing, n)
            if size and all(map(self.is_free, range(n, n + 2 * size))):
                both = self.listing[n:n + 2 * size]
                self.listing[n:n + 2 * size] = both[size:] + both[:size]
                return f"reordered stores in {both[0].routine}"
        return None

    def slow_the_set_up(self) -> str:
        n = next(n for n, statement in enumerate(self.listing) if statement.label == "setup")
        cycles = self.rng.randrange(MOST_LAG * self.dialect.frame_cycles)
        self.listing[n + 1:n + 1] = Statement(routine="setup").rewritten(
            self.dialect.delay(cycles, self.new_label()))
        return f"set-up slower by {cycles} cycles"

    def add_variable(self) -> str:
        block = next(block for block in self.movable_blocks()
                     if not any(self.dialect.is_instruction(self.listing[n]) for n in block)
                     and any(is_placed(self.listing[n]) and "ds." not in self.listing[n].op
                             for n in block))
        values = ",".join(str(self.rng.randrange(256)) for _ in range(self.rng.randint(1, 40)))
        self.listing[block.start:block.start] = Statement(routine="never_used").rewritten(
            f"never_used: : {self.dialect.variable} {values}")
        return "an unused variable"
