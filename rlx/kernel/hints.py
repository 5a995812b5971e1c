"""Ways to avoid or place branches and checks. They change the speed of compiled code, never its results."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")


def cold(function: Function) -> Function:
    """Compile a seldom-called function once, out of the way, instead of into each of its callers."""
    function.cold = True  # type: ignore[attr-defined]
    return function


def unlikely(condition: Any) -> bool:
    return bool(condition)


def pick(condition: bool, if_true: Value, if_false: Value) -> Value:
    """A choice that the CPU could not predict, and so makes without a branch."""
    return if_true if condition else if_false


def within(index: int, length: int) -> int:
    """The index, which is checked wherever those into arrays are."""
    if not 0 <= index < length:
        raise IndexError(f"index {index} is out of range")
    return index


def prefetch(table: Any, row: int) -> None:
    """Have the CPU start fetching a row that will soon be read. It need not exist."""


def lowest_bit(bits: int) -> int:
    """The position of the lowest 1."""
    return int(bits & -bits).bit_length() - 1


def returned(method: str, value: Any, example: Any) -> Any:
    """What a plug-in's method returned. If it is not like the example, the compiler blames that method."""
    return value
