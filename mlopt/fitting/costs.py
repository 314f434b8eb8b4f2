"""What fitting trades: the bytes of a tensor, and the arithmetic of an op."""

from collections.abc import Callable, Iterable
from math import prod

from mlopt.analysis.manager import Analyses
from mlopt.analysis.sizes import byte_size
from mlopt.analysis.symbolic import SymbolicSizes, has_bounds
from mlopt.dialects.linalg.ops import FillOp, SoftmaxOp, StructuredOp
from mlopt.dialects.scf.ops import ForOp
from mlopt.dialects.tensor.ops import PadOp
from mlopt.interfaces import CastLike, Elementwise, FunctionLike, SelectLike, constant_int, data_layout
from mlopt.ir import DYNAMIC, I1, INDEX, Operation, RankedTensorType, Value

_TYPICAL_SIZE = 128
"""Stands in for a dynamic size that has no bound."""

_TYPICAL_ELEMENT = 8
_SOFTMAX_STEPS = 5


class Bytes:
    """The bytes of the tensors in `op`. Every estimate takes them from here."""

    def __init__(self, op: Operation) -> None:
        self._layout, function = data_layout(op), op if isinstance(op, FunctionLike) else op.enclosing(FunctionLike)
        self._sizes = SymbolicSizes(function, Analyses()) if function and has_bounds(function) else None
        self._inherited: dict[Value, int] = {}

    def of(self, value: Value) -> int:
        """Of the buffer that a tensor would get: at the function's bounds, as in its arena."""
        if not isinstance(type := value.type, RankedTensorType):
            return 0
        if value in self._inherited:
            return self._inherited[value]
        if self._sizes and (most := self._sizes.bytes_at_bounds(value)) is not None:
            return most
        return _count(type.shape) * (byte_size(type.element, self._layout) or _TYPICAL_ELEMENT)

    def inherit(self, new: Value, old: Value) -> None:
        """Sizes at the bounds are solved once, so they do not know of a value that replaces another."""
        if self._sizes:
            self._inherited[new] = self.of(old)


def _count(sizes: Iterable[int]) -> int:
    return prod(_TYPICAL_SIZE if size == DYNAMIC else size for size in sizes)


def is_arithmetic(op: Operation) -> bool:
    """Casts, choices, conditions and addresses do not count."""
    is_computation = isinstance(op, Elementwise) and not isinstance(op, CastLike | SelectLike)
    return is_computation and op.results[0].type not in (I1, INDEX)


def work_of(op: Operation) -> int:
    """The arithmetic that one run of a linalg op executes."""
    if isinstance(op, StructuredOp):
        return _count(op.static_loop_sizes) * sum(map(is_arithmetic, op.payload))
    return _count(op.input.shape) * _SOFTMAX_STEPS if isinstance(op, SoftmaxOp) else 0


def launches_of(op: Operation) -> int:
    """The loop nests that one run of an op starts: its own, and one for each init that is filled first."""
    if isinstance(op, StructuredOp):
        return 0 if isinstance(op, FillOp) else 1 + sum(isinstance(init.op, FillOp) for init in op.inits)
    return isinstance(op, SoftmaxOp | PadOp)


def total(cost: Callable[[Operation], int], function: Operation) -> int:
    """Over one call. A loop whose trips are not known counts once, and so does each side of a branch."""
    found, pending = 0, [(function, 1)]
    while pending:
        op, runs = pending.pop()
        found += runs * cost(op)
        if op.regions and not isinstance(op, StructuredOp):
            runs *= _trips(op)
            pending += ((nested, runs) for region in op.regions for nested in region.ops())
    return found


def _trips(op: Operation) -> int:
    if not isinstance(op, ForOp):
        return 1
    start, stop, step = map(constant_int, (op.lower_bound, op.upper_bound, op.step))
    return 1 if start is None or stop is None or not step else max(0, -((start - stop) // step))
