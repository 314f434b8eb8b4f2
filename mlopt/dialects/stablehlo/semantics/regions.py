"""Applying a region that takes and returns single elements to whole arrays of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mlopt.dialects.chlo.ops import FunctionOp
from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.semantics.arrays import read_all
from mlopt.interfaces import CallLike, FunctionLike
from mlopt.interp import Array, Data, Machine, numbers_of
from mlopt.interp.machine import MAX_CALL_DEPTH, SEMANTICS
from mlopt.ir import Block, Operation, Value

_POINTWISE = (ops.ElementwiseOp, ops.BitcastConvertOp, ops.ConstantOp, FunctionOp)
_UNCHANGING = (ops.BroadcastInDimOp, ops.ReshapeOp)


class _Binding(NamedTuple):
    targets: Sequence[Value]
    sources: Sequence[Value]


class ElementFunction:
    """Runs a block once for all elements if its ops allow that, and otherwise once for each."""

    def __init__(self, run: Machine, block: Block) -> None:
        self._run = run
        self._block = block
        self._steps = self._straight_line()

    def __call__(self, *arrays: Array) -> list[Array]:
        arrays = tuple(np.broadcast_arrays(*arrays))
        if self._steps is None:
            return self._one_by_one(arrays)
        run, values = self._run, self._run.values
        values.update(zip(self._block.args, map(Data, arrays), strict=True))
        for step in self._steps:
            if isinstance(step, _Binding):
                values.update(zip(step.targets, run.all(step.sources), strict=True))
            elif rule := SEMANTICS.first(step):
                values[step.results[0]] = rule(step, run)
        return [np.broadcast_to(array, arrays[0].shape) for array in read_all(run, self._block.terminator.operands)]

    def _one_by_one(self, arrays: Sequence[Array]) -> list[Array]:
        returned = self._block.terminator.operands
        results = [np.empty(arrays[0].shape, numbers_of(value.type).dtype) for value in returned]
        for point in np.ndindex(arrays[0].shape):
            outcome = self._run.run(self._block, [Data(array).read(point) for array in arrays])
            for result, data in zip(results, outcome, strict=True):
                assert isinstance(data, Data)
                result[point] = data.array
        return results

    def _straight_line(self) -> list[Operation | _Binding] | None:
        """The block's ops, with those of its callees in place of the calls, if all are pointwise and of rank 0."""
        steps: list[Operation | _Binding] = []
        frames: list[tuple[Iterator[Operation], Sequence[Value]]] = [(iter(self._block), ())]
        while frames:
            op = next(frames[-1][0])
            if op.successors or any(getattr(type, "shape", None) != () for type in op.operand_types + op.result_types):
                return None
            if op.next is None:
                results = frames.pop()[1]
                steps.append(_Binding(results, op.operands[: len(results)]))
            elif isinstance(op, _POINTWISE):
                steps.append(op)
            elif isinstance(op, _UNCHANGING):
                steps.append(_Binding(op.results, op.operands))
            elif (callee := self._callee(op)) and len(frames) < MAX_CALL_DEPTH:
                steps.append(_Binding(callee.args, op.operands))
                frames.append((iter(callee), op.results))
            else:
                return None
        return steps

    def _callee(self, op: Operation) -> Block | None:
        function = self._run.symbols.lookup(op, op.callee_name or "") if isinstance(op, CallLike) else None
        return function.code.entry if isinstance(function, FunctionLike) and not function.is_declaration else None
