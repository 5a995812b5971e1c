"""Exponentials, logarithms and tanh of one chunk of a row, by polynomials that round alike on every CPU."""

import math
from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from rlx.kernel.compiler.kinds import I32
from rlx.kernel.compiler.vectors import Vectors
from rlx.kernel.portable_math import LOG2_E

# Minimax polynomials for 2^x on [-1/2, 1/2] that are exactly 1 at 0, with relative errors 5e-11 and 9e-8.
# fmt: off
EXP2_DOUBLE = (1.519615665838e-05, 0.0001546675631106, 0.001333393505521, 0.009618038132097,
               0.05550410365992, 0.2402265106656, 0.6931471807045, 1.0)
EXP2_SINGLE = (0.00132647276, 0.00967151265, 0.0555073374, 0.240222421, 0.693146978, 1.0)
# fmt: on
FRACTION_BITS, BIAS, EXP2 = {64: 52, 32: 23}, {64: 1023, 32: 127}, {64: EXP2_DOUBLE, 32: EXP2_SINGLE}


def _polynomial(v: Vectors, x: Any, coefficients: Sequence[float]) -> Any:
    """Highest power first. By Horner's rule in x^2, whose short chains let the CPU overlap more runs."""
    terms, square = [v.constant(coefficient) for coefficient in coefficients], v.b.fmul(x, x)
    result, *pairs = (
        v.intrinsic("fma", high, x, low) for high, low in zip(terms[::2], terms[1::2], strict=True)
    )
    for pair in pairs:
        result = v.intrinsic("fma", result, square, pair)
    return result


def _fraction_bits(v: Vectors) -> Any:
    return v.constant(FRACTION_BITS[v.bits], ir.IntType(v.bits))


def _where(v: Vectors, x: Any, symbol: str, bound: float, if_so: Any, otherwise: Any) -> Any:
    return v.b.select(v.b.fcmp_ordered(symbol, x, v.constant(bound)), if_so, otherwise)


def _split_power(v: Vectors, x: Any, polynomial: Sequence[float]) -> tuple[Any, Any]:
    """2^x = 2^f 2^n for the nearest integer n. Gives 2^f, and n in the bits of a float's exponent."""
    b, shift, rounder = v.b, _fraction_bits(v), v.constant(1.5 * 2 ** FRACTION_BITS[v.bits])
    shifted = b.fadd(x, rounder)  # this leaves n in the lowest bits
    mantissa = _polynomial(v, b.fsub(x, b.fsub(shifted, rounder)), polynomial)
    return mantissa, b.shl(b.bitcast(shifted, shift.type), shift)


def _power_of_two(v: Vectors, x: Any, polynomial: Sequence[float]) -> Any:
    """2^x must not overflow, and is 0 where it nearly underflows."""
    mantissa, whole = _split_power(v, x, polynomial)
    scaled = v.b.bitcast(v.b.add(v.b.bitcast(mantissa, whole.type), whole), v.kind.chunk)
    return _where(v, x, ">", 2 - BIAS[v.bits], scaled, v.constant(0))


def fast_exp2(v: Vectors, x: Any) -> Any:
    return _power_of_two(v, x, EXP2_SINGLE)


def exp2(v: Vectors, x: Any) -> Any:
    infinite_or_nan = v.b.fmul(x, v.constant(math.inf))
    return _where(v, x, "<", BIAS[v.bits] + 0.5, _power_of_two(v, x, EXP2[v.bits]), infinite_or_nan)


def exp(v: Vectors, x: Any) -> Any:
    return exp2(v, v.b.fmul(x, v.constant(LOG2_E)))


def log2(v: Vectors, x: Any) -> Any:
    """log2(x) = n + log2(m) for x = 2^n m with m near 1, by the series of atanh((m - 1) / (m + 1))."""
    b, shift = v.b, _fraction_bits(v)
    n = b.ashr(b.sub(b.bitcast(x, shift.type), b.bitcast(v.constant(math.sqrt(0.5)), shift.type)), shift)
    m = b.bitcast(b.sub(b.bitcast(x, shift.type), b.shl(n, shift)), v.kind.chunk)
    s = b.fdiv(b.fsub(m, v.constant(1)), b.fadd(m, v.constant(1)))
    series = _polynomial(v, b.fmul(s, s), [2 * LOG2_E / odd for odd in range(11, 0, -2)])
    exponent = b.sitofp(b.trunc(n, ir.VectorType(I32, v.kind.lanes)), v.kind.chunk)
    result = _where(v, x, "<", math.inf, v.intrinsic("fma", series, s, exponent), x)
    not_positive = _where(v, x, "<", 0, v.constant(math.nan), v.constant(-math.inf))
    return _where(v, x, "<", 2.0 ** (1 - BIAS[v.bits]), not_positive, result)


def log(v: Vectors, x: Any) -> Any:
    return v.b.fmul(log2(v, x), v.constant(1 / LOG2_E))


def tanh(v: Vectors, x: Any) -> Any:
    """1 - 2 / (e^2x + 1). The bounds on the exponent let NaN through."""
    b, exponent = v.b, v.b.fmul(x, v.constant(2 * LOG2_E))
    exponent = v.larger(v.constant(-100), v.smaller(v.constant(100), exponent))
    mantissa, whole = _split_power(v, exponent, EXP2[v.bits])
    scale = b.bitcast(b.add(whole, b.bitcast(v.constant(1), whole.type)), v.kind.chunk)
    growth = v.intrinsic("fma", mantissa, scale, v.constant(1))
    return b.fsub(v.constant(1), b.fdiv(v.constant(2), growth))
