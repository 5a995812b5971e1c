"""Instructions on rows, a register-sized chunk at a time.

The order of every sum is fixed here and multiply-adds are explicit, so results do not depend on the CPU.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from rlx.kernel.compiler import memory
from rlx.kernel.compiler.kinds import I32, I64, RowKind
from rlx.kernel.row import REGISTER_BYTES


class Vectors:
    """Writes instructions for rows of one kind. A chunk's index is an int, or an LLVM value in a loop."""

    def __init__(self, b: ir.IRBuilder, kind: RowKind) -> None:
        self.b, self.kind = b, kind
        self.bits = kind.vector.dtype.itemsize * 8

    # Whole rows

    def buffer(self) -> Any:
        return memory.scratch(self.b, ir.ArrayType(self.kind.chunk, self.kind.chunks))

    def chunk(self, row: Any, index: Any) -> Any:
        return self._load_chunk(row, index, None) if self.kind.wide else self.b.extract_value(row, index)

    def build(self, make_chunk: Callable[[Any], Any]) -> Any:
        if not self.kind.wide:
            return cgutils.pack_array(self.b, [make_chunk(index) for index in range(self.kind.chunks)])
        result = self.buffer()
        self._each(lambda index: self.store_chunk(make_chunk(index), result, index, None))
        return result

    def load(self, address: Any, region: str | None) -> Any:
        return self.build(lambda index: self._load_chunk(address, index, region))

    def store(self, row: Any, address: Any, region: str | None) -> None:
        self._each(lambda index: self.store_chunk(self.chunk(row, index), address, index, region))

    def element(self, row: Any, index: Any) -> Any:
        if self.kind.chunks == 1:
            return self.b.extract_element(self.chunk(row, 0), index)
        address = row
        if not self.kind.wide:
            address = self.buffer()
            self.store(row, address, None)
        place = memory.offset_by(self.b, address, self.b.mul(index, I64(self.bits // 8)))
        return memory.load(self.b, self.kind.element, place, None)

    def fold(self, row: Any, padding: float, state: list[Any], step: Callable[..., list[Any]]) -> list[Any]:
        """`state = step(chunk, index, *state)` over the chunks, with `padding` in the lanes past the end."""
        last = self.kind.chunks - 1
        if self.kind.wide:
            slots = [cgutils.alloca_once_value(self.b, value) for value in state]
            with cgutils.for_range(self.b, I64(last)) as loop:
                updated = step(self.chunk(row, loop.index), loop.index, *map(self.b.load, slots))
                for value, slot in zip(updated, slots, strict=True):
                    self.b.store(value, slot)
            state = [self.b.load(slot) for slot in slots]
        else:
            for index in range(last):
                state = step(self.chunk(row, index), I64(index), *state)
        used, lanes = self.kind.size - last * self.kind.lanes, range(self.kind.lanes)
        order = [lane if lane < used else self.kind.lanes for lane in lanes]
        return step(self.shuffle(self.chunk(row, last), order, self.constant(padding)), I64(last), *state)

    def reduce(self, row: Any, neutral: float, combine: Callable[[Any, Any], Any]) -> Any:
        """A chunk with the result in every lane."""
        start = None if not self.kind.wide else self.constant(neutral)
        [x] = self.fold(
            row, neutral, [start], lambda x, _, so_far: [x if so_far is None else combine(so_far, x)]
        )
        width = self.kind.lanes
        if width * self.bits == 8 * REGISTER_BYTES:  # on most CPUs it is two registers, and one will do
            width //= 2
            x = combine(self.shuffle(x, list(range(width))), self.shuffle(x, list(range(width, 2 * width))))
        for bit in reversed(range(width.bit_length() - 1)):
            x = combine(x, self.shuffle(x, [lane ^ (1 << bit) for lane in range(width)]))
        return self.shuffle(x, [lane % width for lane in range(self.kind.lanes)])

    def _each(self, body: Callable[[Any], None]) -> None:
        if self.kind.wide:
            with cgutils.for_range(self.b, I64(self.kind.chunks)) as loop:
                body(loop.index)
        else:
            for index in range(self.kind.chunks):
                body(index)

    def _address(self, start: Any, index: Any) -> Any:
        index = I64(index) if isinstance(index, int) else index
        return memory.offset_by(self.b, start, self.b.mul(index, I64(REGISTER_BYTES)))

    def _load_chunk(self, start: Any, index: Any, region: str | None) -> Any:
        return memory.load(self.b, self.kind.chunk, self._address(start, index), region)

    def store_chunk(self, chunk: Any, start: Any, index: Any, region: str | None) -> None:
        memory.store(self.b, chunk, self._address(start, index), region)

    # Single chunks

    def constant(self, x: float, element: ir.Type | None = None) -> Any:
        return ir.VectorType(element or self.kind.element, self.kind.lanes)([x] * self.kind.lanes)

    def splat(self, x: Any) -> Any:
        one = self.b.insert_element(ir.VectorType(x.type, self.kind.lanes)(None), x, I32(0))
        return self.shuffle(one, [0] * self.kind.lanes)

    def shuffle(self, x: Any, order: list[int], other: Any = None) -> Any:
        return self.b.shuffle_vector(x, x if other is None else other, ir.VectorType(I32, len(order))(order))

    def lane_numbers(self, index: Any) -> Any:
        start = I32(index) if isinstance(index, int) else self.b.trunc(index, I32)
        within = ir.VectorType(I32, self.kind.lanes)(list(range(self.kind.lanes)))
        return self.b.add(self.splat(self.b.mul(start, I32(self.kind.lanes))), within)

    def lane_bits(self, flags: Any) -> Any:
        """A comparison's result as an integer, with a bit for each lane."""
        return self.b.zext(self.b.bitcast(flags, ir.IntType(self.kind.lanes)), I64)

    def intrinsic(self, name: str, *chunks: Any) -> Any:
        return memory.call(self.b, f"llvm.{name}.v{self.kind.lanes}f{self.bits}", self.kind.chunk, *chunks)

    def larger(self, x: Any, y: Any) -> Any:
        return self.b.select(self.b.fcmp_ordered(">", x, y), x, y)

    def smaller(self, x: Any, y: Any) -> Any:
        return self.b.select(self.b.fcmp_ordered("<", x, y), x, y)

    def running_sums(self, x: Any) -> Any:
        """In Sklansky's order, in which a lane that adds 0 equals the lane before it exactly."""
        lanes = self.kind.lanes
        for bit in range(lanes.bit_length() - 1):
            order = [(lane >> bit << bit) - 1 if lane >> bit & 1 else lanes for lane in range(lanes)]
            x = self.b.fadd(x, self.shuffle(x, order, self.constant(-0.0)))
        return x
