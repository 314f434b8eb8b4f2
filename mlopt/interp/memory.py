"""Checked memory: allocations, and buffers as strided views of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Literal

import numpy as np

from mlopt.interp.data import MARK, Data, Index, require_room
from mlopt.interp.faults import Fault, Leak, spell_index, spell_shape
from mlopt.interp.numbers import Array, lanes_of, numbers_of
from mlopt.interp.races import Access, Races
from mlopt.interp.reshaping import require_sizes
from mlopt.interp.tenants import Tenant
from mlopt.ir import DYNAMIC, BaseMemRefType, MemRefType, Operation

Kind = Literal["heap", "stack", "global", "argument", "tensor"]

_FIRST_ADDRESS, _ALIGNMENT = 0x10000, 0x1000


class Allocation:
    """Flat cells, each with a mark."""

    def __init__(self, memory: Memory, kind: Kind, cells: Array, offset: int, mark: int) -> None:
        self.memory = memory
        self.kind = kind
        self.cells = cells
        self.marks = np.full(cells.size, mark, MARK) if mark else np.zeros(cells.size, MARK)
        self.offset = offset
        self.address = memory.next_address
        self.made_by = memory.op
        self.freed_by: Operation | None = None
        self.is_constant = False
        self.is_lent = False
        """Whether a writable tensor stands for it, so that bufferization may overwrite it at will."""

    @cached_property
    def last_writers(self) -> Array:
        """If it is an arena: for each cell, the mark of the `Tenant` that wrote it last."""
        return np.zeros(self.cells.size, MARK)

    def fault(self, message: str) -> Fault:
        origin = {"global": "defined here", "argument": "an argument of this function"}.get(self.kind, "allocated here")
        fault = Fault(message).hint(origin, self.made_by.loc.span)
        if self.freed_by:
            fault.hint("its scope ended here" if self.kind == "stack" else "freed here", self.freed_by.loc.span)
        return fault

    def require_live(self) -> None:
        if self.freed_by:
            raise self.fault("use after free")

    def release(self, op: Operation) -> None:
        self.freed_by = op
        self.cells, self.marks = np.empty(0, self.cells.dtype), np.empty(0, MARK)
        self.last_writers = self.marks


@dataclass(eq=False)
class Buffer:
    """A memref. Element `i` lies `offset + i . strides` elements after cell `base` of the allocation.

    Elements that are vectors add `lanes` to the shape of what is read. Under `memref.view`, one number
    spans several cells.
    """

    allocation: Allocation
    dtype: np.dtype[np.generic]
    lanes: tuple[int, ...]
    base: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    tenant: Tenant | None = None

    def view(self, offset: int, shape: Sequence[int], strides: Sequence[int]) -> Buffer:
        return Buffer(
            self.allocation, self.dtype, self.lanes, self.base, offset, tuple(shape), tuple(strides), self.tenant
        )

    @property
    def address(self) -> int:
        return self.allocation.address + self.base * self.allocation.cells.itemsize

    @property
    def is_contiguous(self) -> bool:
        pairs = zip(self.shape, self.strides, row_major(self.shape), strict=True)
        return 0 in self.shape or all(size == 1 or stride == dense for size, stride, dense in pairs)

    @cached_property
    def _span(self) -> int:
        return self.dtype.itemsize // self.allocation.cells.itemsize

    @cached_property
    def _layout(self) -> tuple[int, tuple[int, ...], tuple[int, ...]]:
        """The first cell, the shape with lanes, and the strides in cells."""
        shape, step = self.shape + self.lanes, prod(self.lanes) * self._span
        if 0 in shape:
            return 0, shape, (0,) * len(shape)
        strides = [stride * step for stride in self.strides] + [n * self._span for n in row_major(self.lanes)]
        first = self.base + self.offset * step
        reach = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
        low, high = first + sum(n for n in reach if n < 0), first + sum(n for n in reach if n > 0) + self._span
        if low < 0 or high > self.allocation.cells.size:
            raise self.allocation.fault(
                f"out of bounds: a view of sizes {spell_shape(self.shape)}, strides {spell_index(self.strides)} and "
                f"offset {self.offset} leaves its allocation of {self.allocation.cells.size} elements"
            )
        return first, shape, tuple(strides)

    @cached_property
    def _array(self) -> Array:
        return _strided(self.allocation.cells, self.dtype, *self._layout)

    @cached_property
    def _marks(self) -> Array:
        return self._per_cell(self.allocation.marks)

    @cached_property
    def _tenancy(self) -> tuple[Array, Array]:
        """Whether its tenant has written each cell, and which tenant did so last."""
        assert self.tenant
        return self._per_cell(self.tenant.written), self._per_cell(self.allocation.last_writers)

    def _per_cell(self, notes: Array) -> Array:
        """Its part of an array that has an item for each cell of the allocation."""
        first, shape, strides = self._layout
        if self._span == 1:
            return _strided(notes, notes.dtype, first, shape, strides)
        return _strided(notes, notes.dtype, first, (*shape, self._span), (*strides, 1))

    def read(self, index: Index = ..., access: Access = "read") -> Data:
        self._touch(index, access)
        marks = self._marks[index]
        if self.tenant:
            marks = self.tenant.with_overwritten(marks, *(notes[index] for notes in self._tenancy))
        marks = marks if self._span == 1 else marks.max(-1)
        return Data(np.array(self._array[index], self.dtype), np.array(marks) if np.count_nonzero(marks) else None)

    def write(self, index: Index, data: Data, access: Access = "write") -> None:
        self._touch(index, access)
        if self.allocation.is_constant and np.size(self._marks[index]):
            raise self.allocation.fault("write to a constant")
        self._array[index] = data.array[()]
        self._marks[index] = 0 if data.marks is None else data.marks if self._span == 1 else data.marks[..., None]
        if self.tenant:
            written, last_writers = self._tenancy
            written[index], last_writers[index] = True, self.tenant.mark

    def overlaps(self, other: Buffer) -> bool:
        if self.allocation is not other.allocation:
            return False
        self.allocation.require_live()
        return bool(np.shares_memory(self._array, other._array))

    def is_same_view(self, other: Buffer) -> bool:
        if self.allocation is not other.allocation or self.dtype != other.dtype:
            return False
        self.allocation.require_live()
        (first, shape, strides), (other_first, other_shape, other_strides) = self._layout, other._layout
        if (first, shape) != (other_first, other_shape):
            return False
        return all(size == 1 or a == b for size, a, b in zip(shape, strides, other_strides, strict=True))

    def _touch(self, index: Index, access: Access) -> None:
        allocation = self.allocation
        allocation.require_live()
        for races in allocation.memory.parallel_loops:
            try:
                races.record(allocation.memory.op, access, allocation, allocation.cells.size, self._cells(index))
            except Fault as fault:
                raise fault.hint("the buffer comes from here", allocation.made_by.loc.span) from None

    def _cells(self, index: Index) -> Array:
        """The numbers of the cells at `index`."""
        first, shape, strides = self._layout
        return np.add.outer(cells_at(shape, index, strides), first + np.arange(self._span))


def cells_at(shape: tuple[int, ...], index: Index, strides: Sequence[int] | None = None) -> Array:
    """How far from the first element those at `index` lie. The strides are row-major unless given."""
    cells = np.zeros((), np.int64)
    for axis, stride in zip(np.indices(shape, sparse=True), strides or row_major(shape), strict=True):
        cells = cells + np.broadcast_to(axis, shape)[index] * stride
    return cells


def _strided(
    cells: Array, dtype: np.dtype[np.generic], first: int, shape: tuple[int, ...], strides: tuple[int, ...]
) -> Array:
    size = cells.itemsize
    return np.ndarray(shape, dtype, cells, first * size, [stride * size for stride in strides])


def row_major(shape: Sequence[int]) -> tuple[int, ...]:
    strides = [1] * len(shape)
    for dim in range(len(shape) - 1, 0, -1):
        strides[dim - 1] = strides[dim] * shape[dim]
    return tuple(strides)


class Memory:
    """Every allocation of one run. `op` is the op being executed."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.next_address = _FIRST_ADDRESS
        self.parallel_loops: list[Races] = []
        self._heap: dict[Allocation, None] = {}
        self._stack: list[Allocation] = []

    def allocate(self, kind: Kind, type: BaseMemRefType, shape: Sequence[int], mark: int = 0) -> Buffer:
        """A buffer whose elements all have `mark`. What the type's layout leaves open is row-major."""
        require_sizes(shape)
        offset, strides = _layout_for(type, shape)
        reach = sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True) if stride > 0)
        dtype, lanes = numbers_of(type).dtype, lanes_of(type)
        count = 0 if 0 in shape else (offset + reach + 1) * prod(lanes)
        require_room(count, dtype)
        allocation = Allocation(self, kind, np.zeros(count, dtype), offset, mark)
        self.next_address += (allocation.cells.nbytes // _ALIGNMENT + 1) * _ALIGNMENT
        if kind == "heap":
            self._heap[allocation] = None
        elif kind == "stack":
            self._stack.append(allocation)
        return Buffer(allocation, dtype, lanes, 0, offset, tuple(shape), strides)

    def holding(self, kind: Kind, type: BaseMemRefType, data: Data) -> Buffer:
        """A new buffer with these contents."""
        buffer = self.allocate(kind, type, data.shape[: len(data.shape) - len(lanes_of(type))])
        buffer.write(..., data)
        return buffer

    def free(self, buffer: Buffer) -> None:
        allocation = buffer.allocation
        if allocation.kind not in ("heap", "argument"):
            owner = {"stack": "is on the stack", "global": "is a global", "tensor": "belongs to a tensor"}
            raise allocation.fault(f"invalid free: the buffer {owner[allocation.kind]}")
        if allocation.freed_by:
            raise allocation.fault("double free")
        if buffer.base or buffer.offset not in (0, allocation.offset):
            raise allocation.fault("invalid free: the buffer is a view into the middle of its allocation")
        for races in self.parallel_loops:
            races.record(self.op, "write", allocation, allocation.cells.size, np.arange(allocation.cells.size))
        allocation.release(self.op)
        self._heap.pop(allocation, None)

    @property
    def stack_depth(self) -> int:
        return len(self._stack)

    def unwind(self, depth: int, op: Operation) -> None:
        """End the life of what was put on the stack since it had this depth."""
        while len(self._stack) > depth:
            self._stack.pop().release(op)

    def require_no_leak(self, visible: Sequence[Buffer]) -> None:
        """Every live heap allocation must be one that the caller can reach, and so free."""
        reached, pending = set(), list(visible)
        while pending:
            if (allocation := pending.pop().allocation) not in reached:
                reached.add(allocation)
                pending += _stored_buffers(allocation)
        leaked = [allocation for allocation in self._heap if allocation not in reached]
        if leaked:
            others = f", like {len(leaked) - 1} more" if leaked[1:] else ""
            message = f"leak: this buffer of {leaked[0].cells.nbytes} bytes is never freed{others}"
            raise Leak(message, leaked[0].made_by.loc.span)


def _stored_buffers(allocation: Allocation) -> Iterator[Buffer]:
    if allocation.cells.dtype.hasobject:
        yield from (cell for cell in allocation.cells if isinstance(cell, Buffer))


def _layout_for(type: BaseMemRefType, shape: Sequence[int]) -> tuple[int, tuple[int, ...]]:
    # A layout that is not strided only says where elements lie, which no op can observe.
    if not isinstance(type, MemRefType) or type.layout is None or type.strided is None:
        return 0, row_major(shape)
    strides, extent = list(type.strided.strides), 1
    extent += sum(max(size - 1, 0) * abs(n) for size, n in zip(shape, strides, strict=True) if n != DYNAMIC)
    for dim in reversed(range(len(shape))):
        if strides[dim] == DYNAMIC:
            strides[dim], extent = extent, extent * shape[dim]
    backwards = sum((1 - size) * stride for size, stride in zip(shape, strides, strict=True) if stride < 0)
    return backwards if type.strided.offset == DYNAMIC else type.strided.offset, tuple(strides)
