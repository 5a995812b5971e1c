"""Rows: short vectors, such as a state's action values, that compile to SIMD instructions.

This file says what they mean, in NumPy, and is what runs under a debugger. docs/extending.md lists what
compiles. The compiled exponentials and logarithms of rows are good to about 10 digits.
"""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

REGISTER_BYTES = 64
MAX_ROW_LENGTH = 4096  # long rows live on the stack


def _as_ones(compare: Any) -> Any:
    return lambda self, other: compare(self, other).astype(self.dtype)


def _not_in_place(name: str) -> Any:
    return getattr(np.ndarray, f"__{name}__")


def _as_number(reduce: Any) -> Any:
    """A Python number, as for an item. NumPy's own would divide by zero and add booleans in other ways."""
    return lambda self, *_, **__: reduce(self.view(np.ndarray)).item()


class Row(np.ndarray):
    """A vector whose length is part of its type. Like a number, it is a value: it never changes in place."""

    __eq__, __ne__ = _as_ones(np.ndarray.__eq__), _as_ones(np.ndarray.__ne__)
    __lt__, __le__ = _as_ones(np.ndarray.__lt__), _as_ones(np.ndarray.__le__)
    __gt__, __ge__ = _as_ones(np.ndarray.__gt__), _as_ones(np.ndarray.__ge__)
    __iadd__, __isub__, __imul__ = map(_not_in_place, ("add", "sub", "mul"))
    __itruediv__, __ipow__ = map(_not_in_place, ("truediv", "pow"))
    all, any = _as_number(np.ndarray.all), _as_number(np.ndarray.any)
    mean, var, std = _as_number(np.ndarray.mean), _as_number(np.ndarray.var), _as_number(np.ndarray.std)
    argmax, argmin = _as_number(np.ndarray.argmax), _as_number(np.ndarray.argmin)

    def sum(self, *_: Any, **__: Any) -> Any:
        return sum(self.tolist())

    def max(self, *_: Any, **__: Any) -> Any:
        return self.item(np.ndarray.argmax(self))  # several times quicker than a reduction

    def min(self, *_: Any, **__: Any) -> Any:
        return self.item(np.ndarray.argmin(self))

    def __getitem__(self, index: Any) -> Any:
        found = np.ndarray.__getitem__(self, index)
        return found if isinstance(found, np.ndarray) else found.item()

    def __iter__(self) -> Any:
        return iter(self.tolist())

    def __array_function__(self, function: Any, *call: Any) -> Any:
        result = super().__array_function__(function, *call)
        return result.view(Row) if function is np.where and isinstance(result, np.ndarray) else result


class Rows:
    """A table of rows: `rows[i]` is a row and `rows[i, j]` a number. Both can be assigned to."""

    def __init__(self, values: ArrayLike, dtype: DTypeLike = np.float64, *, shared: bool = False) -> None:
        self.data = np.array(values, dtype, order="C", ndmin=2)
        self.data.flags.writeable = not shared

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, index: int | tuple[int, int]) -> Any:
        if isinstance(_not_negative(index), tuple):
            return self.data.item(index)
        return self.data[index].copy().view(Row)

    def __setitem__(self, index: int | tuple[int, int], value: ArrayLike) -> None:
        self.data[_not_negative(index)] = value


def _not_negative(index: int | tuple[int, int]) -> int | tuple[int, int]:
    if (index[0] | index[1] if isinstance(index, tuple) else index) < 0:
        raise IndexError(f"index {index} is negative")
    return index


def row(values: ArrayLike, dtype: DTypeLike = np.float64) -> Row:
    """A row of the given numbers. In compiled code they are a tuple or a row."""
    return np.array(values, dtype).view(Row)


def editable(values: Row) -> np.ndarray:
    """A copy that can be changed in place. In compiled code it lasts until its function returns."""
    return np.array(values)


def iterable(values: Any) -> Any:
    """The same values. Compiled code can loop over a row only through this."""
    return values


def positions(like: Row) -> Row:
    """0, 1, 2, ... as a row of the same length."""
    return row(np.arange(len(like)), like.dtype)


def fma(x: Any, y: Any, z: Any) -> Any:
    """x * y + z, in one instruction and with one rounding when compiled."""
    return x * y + z


def below_max(values: Row) -> Any:
    """Each value less the largest."""
    return values - values.max()


def fast_exp2(exponents: Row) -> Any:
    """2^x for x <= 0. When compiled it is good to seven digits, and quicker than `np.exp2`."""
    return np.exp2(exponents)


def find(values: Row, number: float) -> int:
    """Where the number first occurs, or -1."""
    numbers = values.tolist()
    return numbers.index(number) if number in numbers else -1


def sample(weights: Row, u: float) -> int:
    """The index that u in [0, 1) picks, each in proportion to its weight. A zero weight is never picked."""
    sums = list(accumulate(weights.tolist()))
    return bisect_right(sums, u * sums[-1]) % len(sums)


def padded(size: int, itemsize: int = 8) -> int:
    """The length of a row in memory: a power of two up to one register, then whole registers."""
    lanes = min(1 << (size - 1).bit_length(), REGISTER_BYTES // itemsize)
    return -(-size // lanes) * lanes
