"""From `linalg.softmax` on buffers to loops that need no other buffer.

Each row is read for its maximum, again for the sum of its exponentials, and once more as it is written. An element is
written only after its last read, so the output may be the input.
"""

from collections.abc import Callable
from math import inf

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.linalg.ops import SoftmaxOp
from mlopt.dialects.math.ops import ExpOp
from mlopt.dialects.memref.ops import LoadOp, StoreOp
from mlopt.dialects.scf.ops import ForOp, YieldOp
from mlopt.interfaces import Mixed
from mlopt.ir import F32, FloatAttr, FloatType, InsertPoint, Value
from mlopt.rewrite import Rewriter


def softmax_to_loops(op: SoftmaxOp, rewriter: Rewriter) -> bool:
    element = op.input.type.element
    if not op.has_buffer_semantics or not isinstance(element, FloatType):
        return False
    # A sum of narrow floats soon stops growing.
    wide = F32 if element.width < F32.width else element
    sizes = sizes_of(rewriter, op.input)
    length = sizes.pop(op.dimension)
    row = [_enter_loop(rewriter, size) for size in sizes]

    def at(index: Value) -> list[Value]:
        return [*row[: op.dimension], index, *row[op.dimension :]]

    def read(index: Value) -> Value:
        value = rewriter.value(LoadOp(memref=op.input, indices=at(index)))
        return value if wide is element else rewriter.value(arith.ExtFOp(source=value, result=wide))

    def power(index: Value) -> Value:
        return rewriter.value(ExpOp(operand=rewriter.value(arith.SubFOp(lhs=read(index), rhs=largest))))

    largest = _reduce(rewriter, length, FloatAttr.of(-inf, wide), arith.MaximumFOp, read)
    total = _reduce(rewriter, length, FloatAttr.of(0, wide), arith.AddFOp, power)
    index = _enter_loop(rewriter, length)
    share = rewriter.value(arith.DivFOp(lhs=power(index), rhs=total))
    share = share if wide is element else rewriter.value(arith.TruncFOp(source=share, result=element))
    rewriter.add(StoreOp(value=share, memref=op.output, indices=at(index)))
    rewriter.erase(op)
    return True


def _loop(rewriter: Rewriter, size: Mixed, *inits: Value) -> ForOp:
    lower, upper, step = (arith.index_value(rewriter, bound) for bound in (0, size, 1))
    return rewriter.add(ForOp.of(lower, upper, step, inits))


def _enter_loop(rewriter: Rewriter, size: Mixed) -> Value:
    body = _loop(rewriter, size).body.entry
    rewriter.point = InsertPoint.start_of(body)
    return body.args[0]


def _reduce(
    rewriter: Rewriter,
    size: Mixed,
    neutral: FloatAttr,
    combiner: type[arith.MaximumFOp | arith.AddFOp],
    term: Callable[[Value], Value],
) -> Value:
    loop = _loop(rewriter, size, rewriter.value(arith.ConstantOp(value=neutral)))
    index, partial = loop.body.entry.args
    with rewriter.at(InsertPoint.start_of(loop.body.entry)):
        rewriter.add(YieldOp(values=[rewriter.value(combiner(lhs=partial, rhs=term(index)))]))
    return loop.results[0]
