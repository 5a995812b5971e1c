"""An object graph as a block of bytes: the record that each run starts as a copy of."""

import hashlib
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlx.kernel import layout
from rlx.kernel.layout import Graph, Layout, aligned
from rlx.kernel.objects import Callback, Compiled, frozen
from rlx.kernel.row import REGISTER_BYTES, Rows, padded
from rlx.kernel.snapshot import Snapshot

_digests: dict[int, bytes] = {}


def _with_padding(values: NDArray[Any]) -> NDArray[Any]:
    spare = padded(values.shape[-1], values.itemsize) - values.shape[-1]
    values = np.asarray(values)
    return (
        np.concatenate([values, np.zeros((*values.shape[:-1], spare), values.dtype)], -1) if spare else values
    )


def _shared_digest(values: NDArray[Any]) -> bytes:
    """Remembered, as all jobs of a grid share a large model."""
    if id(values) not in _digests:
        fields = [values[name] for name in values.dtype.names] if values.dtype.names else [values]  # no gaps
        digest = hashlib.sha256()
        for field in fields:
            digest.update(field.tobytes())
        _digests[id(values)] = digest.digest()
        weakref.finalize(values, _digests.pop, id(values))
    return _digests[id(values)]


def _spans(name: str, kind: Layout, offset: int) -> Iterator[tuple[str, int, int]]:
    """An object that the attribute holds lists its own."""
    if isinstance(kind, layout.Group) and not isinstance(kind, layout.Struct):
        for part, start in zip(kind.parts, kind.offsets, strict=False):
            yield from _spans(name, part, offset + start)
    elif not isinstance(kind, layout.Struct):
        yield name, offset, kind.dtype.itemsize if isinstance(kind, layout.Number) else kind.nbytes


class RecordTemplate:
    """One record's starting contents, and where in it everything is."""

    def __init__(self, root: Compiled) -> None:
        self.graph = Graph(root)
        self.nbytes = 0
        self.places: dict[int, int] = {}  # the offset of each object and writeable array, by its id
        self.contents: list[tuple[int, NDArray[Any]]] = []
        self.links: dict[int, int] = {}  # the offset of an address -> the offset that it points to
        self.callbacks: dict[int, Callback] = {}
        self.stored: dict[int, NDArray[Any]] = {}  # arrays as compiled code sees them
        self.shared: dict[int, NDArray[Any]] = {}  # the offset of an address -> the read-only array there
        self.own_lengths: dict[int, int] = {}  # of writeable arrays, by their offsets
        self.attributes: list[tuple[str, int, int]] = []  # each one's name, offset and bytes in use
        self._references: list[tuple[int, Compiled]] = []
        self._own_arrays: list[tuple[int | None, NDArray[Any] | Rows]] = []
        self._place_object(root)
        for offset, target in self._references:  # later, as some lie inside an owner; the list may grow
            self.links[offset] = self._place_object(target)
        self.object_bytes = self._allocate(0, REGISTER_BYTES)  # the objects come first, and then their arrays
        for link, array in self._own_arrays:
            place = self._place_array(array)
            self.links |= {} if link is None else {link: place}
        for item in self.graph.objects.values():
            if isinstance(item, Snapshot):
                self._place_copies(item)

    @cached_property
    def digest(self) -> str:
        """Of all that a run starts from: the first record, and the tables that runs share."""
        digest = hashlib.sha256(repr(sorted(self.links.items())).encode())
        for offset, values in self.contents:
            digest.update(f"{offset} {values.dtype} {values.shape}".encode() + values.tobytes())
        for offset, values in sorted(self.shared.items()):
            digest.update(f"{offset} {values.dtype}".encode() + _shared_digest(values))
        return digest.hexdigest()[:32]

    @property
    def stride(self) -> int:
        """From one record to the next: an odd number of cache lines, to spread runs over the cache."""
        return (aligned(self.nbytes, REGISTER_BYTES) // REGISTER_BYTES | 1) * REGISTER_BYTES

    def _place_copies(self, snapshot: Snapshot) -> None:
        """Make room for what a snapshot saves, and tell it which bytes go where."""
        extents = {extent for item in snapshot.scope.objects for extent in self._extents(item)}
        merged: list[list[int]] = []
        for start, end in sorted(extents):
            if merged and merged[-1][1] == start:
                merged[-1][1] = end
            else:
                merged.append([start, end])
        origin = self.places[id(snapshot)]
        spans = [
            (start - origin, self._allocate(end - start, REGISTER_BYTES) - origin, end - start)
            for start, end in merged
        ]
        snapshot.spans = frozen(np.reshape(spans, (-1, 3)), np.int64)
        offset, kind = self.graph.struct(snapshot).fields["spans"]
        self._write(snapshot.spans, kind, origin + offset)

    def _extents(self, item: Compiled) -> Iterator[tuple[int, int]]:
        """Where the attributes and arrays of an object start and end, without the objects that it holds."""

        def of(value: Any, kind: Layout, offset: int) -> Iterator[tuple[int, int]]:
            if isinstance(kind, layout.Group) and not isinstance(kind, layout.Struct):
                for inner, part, start in zip(value, kind.parts, kind.offsets, strict=False):
                    yield from of(inner, part, offset + start)
            elif not isinstance(kind, layout.Struct):
                yield offset, offset + kind.nbytes
                if getattr(kind, "writeable", False):
                    yield self.places[id(value)], self.places[id(value)] + self.stored[id(value)].nbytes

        for name, (start, kind) in self.graph.struct(item).fields.items():
            yield from of(getattr(item, name), kind, self.places[id(item)] + start)

    def _allocate(self, nbytes: int, alignment: int) -> int:
        offset = aligned(self.nbytes, alignment)
        self.nbytes = offset + nbytes
        return offset

    def _place_object(self, item: Compiled) -> int:
        if id(item) not in self.places:
            struct = self.graph.struct(item)
            self._write(item, struct, self._allocate(struct.nbytes, struct.alignment))
        return self.places[id(item)]

    def _place_array(self, owner: NDArray[Any] | Rows) -> int:
        if id(owner) not in self.places:
            values = _with_padding(owner.data) if isinstance(owner, Rows) else np.ascontiguousarray(owner)
            self.stored[id(owner)] = values
            self.places[id(owner)] = self._allocate(values.nbytes, REGISTER_BYTES)
            self.contents.append((self.places[id(owner)], values))
        return self.places[id(owner)]

    def _share_array(self, owner: NDArray[Any] | Rows) -> NDArray[Any]:
        if id(owner) not in self.stored:
            self.stored[id(owner)] = np.ascontiguousarray(
                _with_padding(owner.data) if isinstance(owner, Rows) else owner
            )
        return self.stored[id(owner)]

    def _write(self, value: Any, kind: Layout, offset: int) -> None:
        match kind:
            case layout.Number(dtype):
                self.contents.append((offset, np.array([value], dtype)))
            case layout.Text():
                self.contents.append((offset, np.array([layout.text_code(value)])))
            case layout.Vector():
                self.contents.append((offset, _with_padding(value)))
            case layout.Table(writeable=writeable) | layout.Array(writeable=writeable):
                shape = [len(value)] if isinstance(value, Rows) else value.shape
                self.contents.append((offset + 8, np.array(shape)))
                if writeable:
                    self._own_arrays.append((offset, value))
                    self.own_lengths |= {offset + 8 + 8 * axis: length for axis, length in enumerate(shape)}
                else:
                    self.shared[offset] = self._share_array(value)
            case layout.PythonCall():
                self.callbacks[offset] = value
                self._own_arrays += [(None, array) for array in value.arrays]
            case layout.Reference():
                self._references.append((offset, value))
            case layout.Struct():
                self.places[id(value)] = offset
                for name, (start, part) in kind.fields.items():
                    self._write(getattr(value, name), part, offset + start)
                    self.attributes += _spans(name, part, offset + start)
            case layout.Group():
                for item, part, start in zip(value, kind.parts, kind.offsets, strict=False):
                    self._write(item, part, offset + start)
