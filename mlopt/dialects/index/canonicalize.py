"""Canonicalization of the index dialect.

A fold must hold whether `index` has 32 bits or 64, unless the data layout gives it another width.
"""

from mlopt.dialects.arith.evaluation import INTEGER_FUNCTIONS, comparison, holds_for_equals
from mlopt.dialects.index import ops
from mlopt.interfaces import constant_int, constant_of, data_layout
from mlopt.ir import I1, INDEX, Attribute, IntegerAttr, Operation, Type, bool_attr, index_attr
from mlopt.ir.attributes import to_signed
from mlopt.rewrite import Folded, Rewriter, canonicalization, constant_materializer, folder

_EXTREMES = (ops.MaxSOp, ops.MaxUOp, ops.MinSOp, ops.MinUOp)


@constant_materializer("index")
def materialize(attr: Attribute, type: Type) -> Operation | None:
    if not isinstance(attr, IntegerAttr) or type not in (I1, INDEX):
        return None
    return ops.BoolConstantOp(value=bool(attr.value)) if type is I1 else ops.ConstantOp(value=attr.value)


def _widths(op: Operation) -> tuple[int, int]:
    """The narrowest and the widest that `index` may be."""
    width = data_layout(op).index_width
    return (32, 64) if width == INDEX.width else (width, width)


def _evaluate(op: ops.BinaryOp, lhs: int, rhs: int) -> IntegerAttr | None:
    least, most = widths = _widths(op)
    narrow, wide = (INTEGER_FUNCTIONS[op.name.removeprefix("index.")](width, lhs, rhs) for width in widths)
    overflows = narrow is None and rhs == -1  # Undefined in 32 bits, so any result will do there.
    if wide is None or not (wide % 2**least == narrow or overflows):
        return None
    constant = index_attr(number := to_signed(wide, most))
    return constant if constant.value == number else None


@folder
def fold_binary(op: ops.BinaryOp) -> Folded:
    """Constants; x + 0 -> x; x - 0 -> x; x * 1 -> x; x * 0 -> 0"""
    lhs, rhs = constant_int(op.lhs), constant_int(op.rhs)
    if lhs is not None and rhs is not None:
        return _evaluate(op, lhs, rhs)
    if isinstance(op, ops.MulOp) and rhs in (0, 1):
        return op.lhs if rhs else op.rhs
    return op.lhs if isinstance(op, ops.AddOp | ops.SubOp) and rhs == 0 else None


@folder
def fold_cast(op: ops.CastOp) -> Folded:
    """Only to the types that the dialect has constants of."""
    if not isinstance(attr := constant_of(op.input), IntegerAttr) or op.output.type not in (I1, INDEX):
        return None

    def read(width: int) -> IntegerAttr:
        number = to_signed(attr.value, width) if isinstance(op, ops.CastSOp) else attr.value % (1 << width)
        return IntegerAttr(number, I1 if op.output.type is I1 else INDEX)

    outcomes = set(map(read, _widths(op) if attr.type is INDEX else [attr.type.width]))
    return outcomes.pop() if len(outcomes) == 1 else None


def _compare_extreme(predicate: str, extreme: Operation, limit: int, rhs: int, width: int) -> int | None:
    """The outcome of comparing max(x, limit) or min(x, limit) with `rhs`, if it is the same for every x."""
    half = 1 << (width - 1)
    least = -half if isinstance(extreme, ops.MaxSOp | ops.MinSOp) else 0
    limit = (limit - least) % (2 * half) + least
    low, high = (limit, least + 2 * half - 1) if isinstance(extreme, ops.MaxSOp | ops.MaxUOp) else (least, limit)
    # The outcome can change only at `rhs` and where either reading wraps.
    edges = (low, high, -1, 0, half - 1, half, (rhs - least) % (2 * half) + least)
    outcomes = {comparison(predicate)(width, x, rhs) for x in edges if low <= x <= high}
    return outcomes.pop() if len(outcomes) == 1 else None


@folder
def fold_comparison(op: ops.CmpOp) -> Folded:
    """Constants; max(x, 1) > 0 -> true; x == x -> true"""
    if op.lhs is op.rhs:
        return bool_attr(holds_for_equals(op.pred))
    lhs, rhs, extreme = constant_int(op.lhs), constant_int(op.rhs), op.lhs.op
    if rhs is None:
        return None
    if lhs is not None:
        narrow, wide = (comparison(op.pred)(width, lhs, rhs) for width in _widths(op))
    elif isinstance(extreme, _EXTREMES) and (limit := constant_int(extreme.rhs)) is not None:
        narrow, wide = (_compare_extreme(op.pred, extreme, limit, rhs, width) for width in _widths(op))
    else:
        return None
    return bool_attr(bool(wide)) if wide is not None and narrow == wide else None


@canonicalization
def gather_constants(op: ops.AssociativeOp, rewriter: Rewriter) -> bool:
    """(x + a) + b -> x + (a + b), for constants a and b"""
    inner = op.lhs.defined_by(type(op))
    if inner is None or (a := constant_int(inner.rhs)) is None or (b := constant_int(op.rhs)) is None:
        return False
    if (combined := _evaluate(op, a, b)) is None:
        return False
    rewriter.replace(op, type(op)(lhs=inner.lhs, rhs=rewriter.constant(combined, INDEX, "index")))
    return True


@canonicalization
def compare_difference_with_zero(op: ops.CmpOp, rewriter: Rewriter) -> bool:
    """a - b == 0 -> a == b. An ordering would not survive a difference that wraps."""
    for side, zero in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if op.pred in ("eq", "ne") and constant_int(zero) == 0 and (difference := side.defined_by(ops.SubOp)):
            lhs, rhs = difference.operands if side is op.lhs else reversed(difference.operands)
            rewriter.replace(op, ops.CmpOp(pred=op.pred, lhs=lhs, rhs=rhs))
            return True
    return False
