"""Indexing into rows, arrays and the list of runs."""

import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from rlx.kernel.compiler import addressing, integers, memory
from rlx.kernel.compiler.kinds import ADDRESS, I64, ListKind, Operation, RowKind, RowsKind, is_number
from rlx.kernel.compiler.refusals import refusal
from rlx.kernel.compiler.vectors import Vectors
from rlx.kernel.hints import prefetch


def _index_kind(index: types.Type, count: int) -> types.Type | None:
    """The type to hold an index in, if it is `count` integers."""
    if count == 1 and not isinstance(index, types.BaseTuple):
        return types.int64 if isinstance(index, types.Integer) else None
    is_tuple = isinstance(index, types.BaseTuple) and len(index) == count
    return types.UniTuple(types.int64, count) if is_tuple and all(_index_kind(i, 1) for i in index) else None


def _length(lower: Any, kind: RowsKind, rows: Any) -> Any:
    return addressing.length_at(lower, memory.offset_by(lower.builder, rows, 8), kind.writeable)


def _row_address(lower: Any, kind: RowsKind, rows: Any, index: Any) -> Any:
    b = lower.builder
    nbytes = b.mul(lower.checked_index(index, _length(lower, kind, rows)), I64(kind.row.vector.nbytes))
    return memory.offset_by(b, addressing.array_at(lower, rows, kind.writeable), nbytes)


def _number_address(lower: Any, kind: types.Type, container: Any, index: Any) -> Any:
    b = lower.builder
    if isinstance(kind, RowsKind):
        first, second = cgutils.unpack_tuple(b, index, 2)
        column = lower.checked_index(second, I64(kind.row.size))
        nbytes = b.mul(column, I64(kind.row.vector.dtype.itemsize))
        return memory.offset_by(b, _row_address(lower, kind, container, first), nbytes)
    model = lower.context.data_model_manager[kind]
    indices = cgutils.unpack_tuple(b, index, kind.ndim) if isinstance(index.type, ir.ArrayType) else [index]
    shape = cgutils.unpack_tuple(b, model.get(b, container, "shape"), kind.ndim)
    position = I64(0)
    for i, length in zip(indices, shape, strict=True):
        position = b.add(b.mul(position, length), lower.checked_index(i, length, from_end=True))
    return b.gep(model.get(b, container, "data"), [position], inbounds=True)


def _numbers(kind: types.Type, index: types.Type, assigned: Sequence[types.Type]) -> Operation | None:
    dtype = kind.row.dtype if isinstance(kind, RowsKind) else kind.dtype
    region = f"elements of {dtype}"

    def read(lower: Any, container: Any, i: Any) -> Any:
        model, address = lower.context.data_model_manager[dtype], _number_address(lower, kind, container, i)
        if isinstance(dtype, types.Record):
            return lower.builder.bitcast(address, model.get_value_type())
        return model.from_data(
            lower.builder, memory.load(lower.builder, model.get_data_type(), address, region)
        )

    def write(lower: Any, container: Any, i: Any, value: Any) -> None:
        if lower.library.is_exact and isinstance(dtype, types.Integer):
            if isinstance(assigned[0], types.Float):
                integers.check_convertible(lower, value)
            value = integers.narrowed(
                lower, lower.context.cast(lower.builder, value, assigned[0], types.int64), dtype
            )
        else:
            value = lower.context.cast(lower.builder, value, assigned[0], dtype)
        value = lower.context.data_model_manager[dtype].as_data(lower.builder, value)
        memory.store(lower.builder, value, _number_address(lower, kind, container, i), region)

    if not assigned:
        return Operation(dtype, [kind, index], read)
    return (
        Operation(types.none, [kind, index, assigned[0]], write)
        if is_number(dtype) and is_number(*assigned)
        else None
    )


def _whole_rows(kind: RowsKind, assigned: Sequence[types.Type]) -> Operation | None:
    region = f"elements of {kind.row.dtype}"

    def read(lower: Any, rows: Any, i: Any) -> Any:
        return Vectors(lower.builder, kind.row).load(_row_address(lower, kind, rows, i), region)

    def write(lower: Any, rows: Any, i: Any, value: Any) -> None:
        v = Vectors(lower.builder, kind.row)
        row = value if assigned[0] == kind.row else v.build(lambda _: v.splat(value))
        v.store(row, _row_address(lower, kind, rows, i), region)

    if not assigned:
        return Operation(kind.row, [kind, types.int64], read)
    if is_number(*assigned):
        return Operation(types.none, [kind, types.int64, kind.row.dtype], write)
    return Operation(types.none, [kind, types.int64, kind.row], write) if assigned[0] == kind.row else None


def _runs(kind: ListKind, assigned: Sequence[types.Type]) -> Operation:
    def address(lower: Any, runs: Any, i: Any) -> Any:
        return memory.offset_by(lower.builder, runs, lower.builder.mul(i, I64(8)))

    def read(lower: Any, runs: Any, i: Any) -> Any:
        return memory.load(lower.builder, ADDRESS, address(lower, runs, i), "runs")

    def write(lower: Any, runs: Any, i: Any, run: Any) -> None:
        memory.store(lower.builder, run, address(lower, runs, i), "runs")

    if assigned:
        return Operation(types.none, [kind, types.int64, kind.item], write)
    return Operation(kind.item, [kind, types.int64], read)


def _prefetch(kind: types.Type) -> Operation:
    def emit(lower: Any, table: Any, row: Any) -> None:
        b = lower.builder
        if isinstance(kind, RowsKind):
            start, nbytes = addressing.array_at(lower, table, kind.writeable), I64(kind.row.vector.nbytes)
        else:
            model = lower.context.data_model_manager[kind]
            start, nbytes = model.get(b, table, "data"), b.extract_value(model.get(b, table, "strides"), 0)
        addressing.prefetch(lower, b.gep(b.bitcast(start, ADDRESS), [b.mul(row, nbytes)]))

    return Operation(types.none, [kind, types.int64], emit)


def check_plain_index(container: types.Type, index: types.Type) -> None:
    """NumPy takes a boolean for a mask, and numba would take it for a number."""
    parts = list(index) if isinstance(index, types.BaseTuple) else [index]
    is_plain = all(isinstance(part, types.Integer | types.SliceType | types.EllipsisType) for part in parts)
    if isinstance(container, types.Array | RowsKind | RowKind) and not is_plain:
        raise refusal(
            "An index must be a whole number here, or for an array a slice. Write int(...) around it."
        )


def operation(function: Any, operands: Sequence[types.Type]) -> Operation | None:
    """None leaves it to numba, which has slices and the rest of NumPy's indexing."""
    if function is len and len(operands) == 1 and isinstance(operands[0], RowsKind):
        return Operation(types.int64, operands, lambda lower, rows: _length(lower, operands[0], rows))
    if function is prefetch:
        return _prefetch(operands[0])
    if function not in (operator.getitem, operator.setitem):
        return None
    kind, index, *assigned = operands
    if isinstance(kind, ListKind):
        return _runs(kind, assigned)
    if isinstance(kind, RowsKind) and (kind.writeable or not assigned):
        if pair := _index_kind(index, 2):
            return _numbers(kind, pair, assigned)
        return _whole_rows(kind, assigned) if isinstance(index, types.Integer) else None
    if isinstance(kind, types.Array) and kind.layout == "C" and (kind.mutable or not assigned):
        whole = _index_kind(index, kind.ndim)
        return _numbers(kind, whole, assigned) if whole else None
    return None
