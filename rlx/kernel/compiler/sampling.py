"""Draws an index by a row of weights, without a branch."""

import math
from dataclasses import replace
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from rlx.kernel.compiler import memory
from rlx.kernel.compiler.kinds import I32, I64, RowKind
from rlx.kernel.compiler.vectors import Vectors

CHUNKS_PER_BLOCK = 4


def sample(v: Vectors, weights: Any, u: Any) -> Any:
    by = _by_blocks if v.kind.chunks > 2 * CHUNKS_PER_BLOCK else _by_running_sums
    return by(v, weights, u)


def _by_running_sums(v: Vectors, weights: Any, u: Any) -> Any:
    """The number of running sums that u times their total reaches."""
    b, lanes, size = v.b, v.kind.lanes, I64(v.kind.size)
    sums = []

    def accumulate(x: Any, _: Any, before: Any) -> list[Any]:
        sums.append(b.fadd(before, v.running_sums(x)))
        return [v.shuffle(sums[-1], [lanes - 1] * lanes)]

    def count(x: Any, _: Any, so_far: Any) -> list[Any]:
        reached = v.lane_bits(b.fcmp_ordered("<=", x, threshold))
        return [b.add(so_far, memory.call(b, "llvm.ctpop.i64", I64, reached))]

    [total] = v.fold(weights, 0.0, [v.constant(-0.0)], accumulate)
    threshold = b.fmul(total, v.splat(u))
    [found] = v.fold(cgutils.pack_array(b, sums), math.inf, [I64(0)], count)
    if v.kind.size == lanes:  # no positive weight gives 0 either way
        return b.and_(found, I64(lanes - 1))
    return b.select(b.icmp_unsigned("<", found, size), found, I64(0))


def _by_blocks(v: Vectors, weights: Any, u: Any) -> Any:
    """Running sums are slow. So a long row's block is found first, and what is left of u picks within it."""
    b, blocks = v.b, -(-v.kind.chunks // CHUNKS_PER_BLOCK)
    part = Vectors(b, RowKind(replace(v.kind.vector, size=CHUNKS_PER_BLOCK * v.kind.lanes)))
    copy = memory.scratch(b, ir.ArrayType(part.kind.llvm, blocks))
    for index in range(v.kind.chunks, blocks * CHUNKS_PER_BLOCK):
        v.store_chunk(v.constant(0), copy, index, None)

    def store(chunk: Any, index: Any) -> list[Any]:
        v.store_chunk(chunk, copy, index, None)
        return []

    v.fold(weights, 0.0, [], store)

    def block(number: Any) -> Any:
        return part.load(memory.offset_by(b, copy, b.mul(number, I64(part.kind.vector.nbytes))), None)

    edges = cgutils.alloca_once(b, v.kind.element, blocks + 1)  # the weight before each block, and of all

    def edge(number: Any, after: int = 0) -> Any:
        return b.gep(edges, [b.add(number, I64(after))])

    b.store(v.kind.element(0), edges)
    with cgutils.for_range(b, I64(blocks)) as loop:
        weight = b.extract_element(part.reduce(block(loop.index), 0.0, b.fadd), I32(0))
        b.store(b.fadd(b.load(edge(loop.index)), weight), edge(loop.index, 1))
    threshold, passed = b.fmul(u, b.load(edge(I64(blocks)))), cgutils.alloca_once_value(b, I64(0))
    with cgutils.for_range(b, I64(blocks)) as loop:
        is_passed = b.fcmp_ordered("<=", b.load(edge(loop.index, 1)), threshold)
        b.store(b.add(b.load(passed), b.zext(is_passed, I64)), passed)
    found = b.urem(b.load(passed), I64(blocks))  # 0 if no weight is positive
    low, high = b.load(edge(found)), b.load(edge(found, 1))
    below_one = v.kind.element(1 - 2.0 ** -(53 if v.bits == 64 else 24))
    left = v.smaller(below_one, b.fdiv(b.fsub(threshold, low), b.fsub(high, low)))
    return b.add(b.mul(found, I64(part.kind.size)), _by_running_sums(part, block(found), left))
