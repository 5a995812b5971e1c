"""What compiled code can do with rows. `rlx.kernel.row` says what each operation means."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from rlx.kernel import layout, stream
from rlx.kernel.compiler import elementary, memory, sampling
from rlx.kernel.compiler.kinds import I1, I32, I64, Operation, RowKind, is_number
from rlx.kernel.compiler.vectors import Vectors
from rlx.kernel.row import below_max, fast_exp2, find, fma, positions, row, sample

Emit = Callable[..., Any]


def _instruction(name: str) -> Emit:
    return lambda v, *chunks: getattr(v.b, name)(*chunks)


def _intrinsic(name: str) -> Emit:
    return lambda v, *chunks: v.intrinsic(name, *chunks)


def _comparison(symbol: str) -> Emit:
    def emit(v: Vectors, x: Any, y: Any) -> Any:
        compare = v.b.fcmp_unordered if symbol == "!=" else v.b.fcmp_ordered
        return v.b.select(compare(symbol, x, y), v.constant(1), v.constant(0))

    return emit


def _where(v: Vectors, condition: Any, x: Any, y: Any) -> Any:
    return v.b.select(v.b.fcmp_unordered("!=", condition, v.constant(0)), x, y)


# Each function's number of operands, and how to compute one chunk of its result.
ELEMENTWISE: dict[Any, tuple[int, Emit]] = {
    **dict.fromkeys((operator.add, operator.iadd), (2, _instruction("fadd"))),
    **dict.fromkeys((operator.sub, operator.isub), (2, _instruction("fsub"))),
    **dict.fromkeys((operator.mul, operator.imul), (2, _instruction("fmul"))),
    **dict.fromkeys((operator.truediv, operator.itruediv), (2, _instruction("fdiv"))),
    **dict.fromkeys((abs, np.abs), (1, _intrinsic("fabs"))),
    operator.pos: (1, lambda v, x: x),
    operator.neg: (1, _instruction("fneg")),
    operator.eq: (2, _comparison("==")),
    operator.ne: (2, _comparison("!=")),
    operator.lt: (2, _comparison("<")),
    operator.le: (2, _comparison("<=")),
    operator.gt: (2, _comparison(">")),
    operator.ge: (2, _comparison(">=")),
    np.maximum: (2, Vectors.larger),
    np.minimum: (2, Vectors.smaller),
    np.where: (3, _where),
    np.floor: (1, _intrinsic("floor")),
    np.sqrt: (1, _intrinsic("sqrt")),
    np.exp: (1, elementary.exp),
    np.exp2: (1, elementary.exp2),
    fast_exp2: (1, elementary.fast_exp2),
    np.log: (1, elementary.log),
    np.log2: (1, elementary.log2),
    np.tanh: (1, elementary.tanh),
    fma: (3, _intrinsic("fma")),
}


def _elementwise(function: Any, operands: Sequence[types.Type]) -> Operation | None:
    count, compute = ELEMENTWISE[function]
    kind = next(operand for operand in operands if isinstance(operand, RowKind))
    if len(operands) != count or not all(operand == kind or is_number(operand) for operand in operands):
        return None

    def emit(lower: Any, *values: Any) -> Any:
        v = Vectors(lower.builder, kind)
        splats = [None if t == kind else v.splat(x) for t, x in zip(operands, values, strict=True)]
        pairs = list(zip(values, splats, strict=True))
        return v.build(
            lambda i: compute(v, *(v.chunk(x, i) if splat is None else splat for x, splat in pairs))
        )

    return Operation(kind, [kind if operand == kind else kind.dtype for operand in operands], emit)


def _max(v: Vectors, x: Any) -> Any:
    return v.b.extract_element(v.reduce(x, -math.inf, v.larger), I32(0))


def _min(v: Vectors, x: Any) -> Any:
    return v.b.extract_element(v.reduce(x, math.inf, v.smaller), I32(0))


def _sum(v: Vectors, x: Any) -> Any:
    return v.b.extract_element(v.reduce(x, 0.0, v.b.fadd), I32(0))


def _below_max(v: Vectors, x: Any) -> Any:
    best = v.reduce(x, -math.inf, v.larger)
    return v.build(lambda index: v.b.fsub(v.chunk(x, index), best))


def _argmax(v: Vectors, x: Any) -> Any:
    """0 if no lane equals the maximum, as in a row of NaN."""
    return _first_equal(v, x, v.reduce(x, -math.inf, v.larger), otherwise=0)


def _find(v: Vectors, x: Any, number: Any) -> Any:
    return _first_equal(v, x, v.splat(number), otherwise=-1)


def _first_equal(v: Vectors, x: Any, wanted: Any, otherwise: int) -> Any:
    b, lanes, none = v.b, v.kind.lanes, v.constant(v.kind.size, I32)

    def set_bits(chunk: Any, index: Any, bits: Any) -> list[Any]:
        own = v.lane_bits(b.fcmp_ordered("==", chunk, wanted))
        return [b.or_(bits, b.shl(own, b.mul(index, I64(lanes))))]

    def keep_earliest(chunk: Any, index: Any, earliest: Any) -> list[Any]:
        found = b.select(b.fcmp_ordered("==", chunk, wanted), v.lane_numbers(index), none)
        return [b.select(b.icmp_unsigned("<", found, earliest), found, earliest)]

    if v.kind.size <= I64.width:
        first = memory.call(b, "llvm.cttz.i64", I64, *v.fold(x, math.nan, [I64(0)], set_bits), I1(0))
    else:
        [earliest] = v.fold(x, math.nan, [none], keep_earliest)
        first = b.zext(memory.call(b, f"llvm.vector.reduce.umin.v{lanes}i32", I32, earliest), I64)
    return b.select(b.icmp_unsigned("<", first, I64(v.kind.size)), first, I64(otherwise))


def _all(v: Vectors, x: Any) -> Any:
    def step(chunk: Any, _: Any, so_far: Any) -> list[Any]:
        return [v.b.and_(so_far, v.b.fcmp_unordered("!=", chunk, v.constant(0)))]

    [flags] = v.fold(x, 1.0, [v.constant(1, I1)], step)
    return memory.call(v.b, f"llvm.vector.reduce.and.v{v.kind.lanes}i1", I1, flags)


def _positions(v: Vectors, _: Any) -> Any:
    return v.build(lambda index: v.b.sitofp(v.lane_numbers(index), v.kind.chunk))


def _lane_keys(v: Vectors, _: Any, bits: Any) -> Any:
    def chunk(index: Any) -> Any:
        x = v.b.mul(v.lane_numbers(index), v.constant(stream.LANE_STRIDE, I32))
        x = v.b.add(x, v.splat(v.b.trunc(bits, I32)))
        for mixer in stream.LANE_MIXERS:
            x = v.b.mul(v.b.xor(x, v.b.lshr(x, v.constant(16, I32))), v.constant(mixer, I32))
        return v.b.sitofp(x, v.kind.chunk)

    return v.build(chunk)


def _from_tuple(numbers: types.BaseTuple) -> Operation:
    kind = RowKind(layout.Vector(len(numbers), np.dtype(np.float64)))

    def emit(lower: Any, values: Any) -> Any:
        b, v = lower.builder, Vectors(lower.builder, kind)
        chunks = [v.constant(0)] * kind.chunks
        for position, value in enumerate(cgutils.unpack_tuple(b, values, kind.size)):
            index, lane = divmod(position, kind.lanes)
            chunks[index] = b.insert_element(chunks[index], value, I32(lane))
        if not kind.wide:
            return cgutils.pack_array(b, chunks)
        address = v.buffer()
        memory.store(b, cgutils.pack_array(b, chunks), address, None)
        return address

    return Operation(kind, [types.UniTuple(types.float64, kind.size)], emit)


def _element(lower: Any, kind: RowKind, x: Any, index: Any) -> Any:
    return Vectors(lower.builder, kind).element(x, lower.checked_index(index, I64(kind.size), from_end=True))


METHODS = {"max": _max, "min": _min, "sum": _sum, "argmax": _argmax, "all": _all}


def operation(function: Any, operands: Sequence[types.Type]) -> Operation | None:
    """A call of a function, an operator or a method (by its name) on at least one row."""
    if function is row and len(operands) == 1 and isinstance(operands[0], types.BaseTuple):
        return _from_tuple(operands[0]) if all(map(is_number, operands[0])) else None
    if not any(isinstance(operand, RowKind) for operand in operands):
        return None
    if function in ELEMENTWISE:
        return _elementwise(function, operands)
    kind, *others = operands
    if not isinstance(kind, RowKind):
        return None

    def on_row(result: types.Type, emit: Emit, *more: types.Type) -> Operation:
        return Operation(result, [kind, *more], lambda lower, *x: emit(Vectors(lower.builder, kind), *x))

    match others:
        case [] if function in METHODS:
            return on_row(
                {"argmax": types.int64, "all": types.boolean}.get(function, kind.dtype), METHODS[function]
            )
        case [] if function is len:
            return on_row(types.int64, lambda v, x: I64(kind.size))
        case [] if function is row:
            return on_row(kind, lambda v, x: x)
        case [] if function is below_max:
            return on_row(kind, _below_max)
        case [] if function is positions:
            return on_row(kind, _positions)
        case [types.Float()] if function is sample:
            return on_row(types.int64, sampling.sample, kind.dtype)
        case [types.Float()] if function is find:
            return on_row(types.int64, _find, kind.dtype)
        case [types.Integer()] if function is stream.lane_keys:
            return on_row(kind, _lane_keys, types.int64)
        case [types.Integer()] if function is operator.getitem:
            return Operation(kind.dtype, [kind, types.int64], lambda lower, x, i: _element(lower, kind, x, i))
    return None
