"""Asks for a size where it comes from: `dim(op(x))` becomes an expression of the operands of `op`.

Along a chain of ops, each query would take one step for each op. So every step that leads from one `dim` to another
is remembered, and later queries start where the earlier ones ended.
"""

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import DimLike, new_dim
from mlopt.interfaces import DestinationStyle, ParallelLoop
from mlopt.ir import InsertPoint, Operation, Value
from mlopt.rewrite import Rewriter, apply_patterns
from mlopt.rewrite.patterns import Rewrite
from mlopt.transforms.pattern_sets import in_order

_FEW_USES = 16

Size = tuple[Value, int]
"""A dimension of a tensor or memref."""


def resolve_result_dims(root: Operation) -> bool:
    """Returns whether that reached a fixed point."""
    return apply_patterns(root, in_order(dim_patterns()))


def dim_patterns(share_sizes: bool = False) -> list[Rewrite]:
    """Patterns for one run of a driver. Without `share_sizes` each query gets its own arithmetic, as in mlir-opt."""
    return [_Resolver(share_sizes).dim_of_result, dim_of_shared_output]


class _Resolver:
    def __init__(self, share_sizes: bool) -> None:
        self._share_sizes = share_sizes
        self._earlier: dict[Size, Size] = {}
        self._computed: dict[Size, Value] = {}

    def dim_of_result(self, op: DimLike, rewriter: Rewriter) -> bool:
        """dim(op(x), i) -> that size, computed from x"""
        source, dim = op.source, op.dim
        if dim is None or not isinstance(source.op, ReifiedSizes):
            return False
        if (earliest := self._earliest((source, dim))) != (source, dim):
            _replace(rewriter, op, rewriter.value(new_dim(rewriter, *earliest)))
            return True
        if (computed := self._computed.get((source, dim))) and _exists(computed):
            rewriter.replace(op, computed)
            return True
        if self._share_sizes:
            rewriter.point = InsertPoint.before(source.op)  # From here the size reaches every query.
        size = index_value(rewriter, source.op.result_sizes(rewriter)[source.index][dim])
        if isinstance(size.op, DimLike) and size.op.dim is not None and not size.is_used:
            self._earlier[source, dim] = size.op.source, size.op.dim
        elif self._share_sizes:
            self._computed[source, dim] = size
        _replace(rewriter, op, size)
        return True

    def _earliest(self, size: Size) -> Size:
        """The first size that is known to equal `size`, of a value that still exists."""
        path = []
        while (earlier := self._earlier.get(size)) and _exists(earlier[0]):
            path.append(size)
            size = earlier
        self._earlier.update(dict.fromkeys(path, size))
        return size


def _replace(rewriter: Rewriter, op: DimLike, size: Value) -> None:
    """A `dim` gathers the uses of all that resolve to it. Once it has many, it takes the place of the next one."""
    other = size.defined_by(type(op))
    if other is None or len(op.result.use_set) <= _FEW_USES + len(size.use_set):
        rewriter.replace(op, size)
        return
    op.set_operands(other.operands)
    op.loc = other.loc
    rewriter.move(op, InsertPoint.before(other))
    rewriter.replace(other, op.result)


def _exists(value: Value) -> bool:
    owner = value.op or value.block.parent
    return owner is not None and owner.block is not None


def dim_of_shared_output(op: DimLike, rewriter: Rewriter) -> bool:
    """dim(a shared output of a parallel loop) -> dim(its init)"""
    source = op.source
    loop = None if source.op else source.block.parent
    if not isinstance(loop, ParallelLoop) or not isinstance(loop, DestinationStyle):
        return False
    # The shared outputs are the last arguments.
    rewriter.set_operand(op.operand_uses[0], loop.init_uses[source.index - len(source.block.args)].value)
    return True
