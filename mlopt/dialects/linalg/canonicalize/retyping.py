"""Giving an op operands of other static shapes, while its users keep the types that they had."""

from collections.abc import Sequence

from mlopt.dialects.common.casts import cast_to
from mlopt.interfaces import DestinationStyle
from mlopt.ir import Builder, Value
from mlopt.rewrite import Rewriter


def with_shape(builder: Builder, value: Value, shape: Sequence[int]) -> Value:
    return cast_to(builder, value, value.type.replace(shape=tuple(shape)))


def replace_operands(rewriter: Rewriter, op: DestinationStyle, operands: Sequence[Value]) -> Sequence[Value]:
    """Replace `op` by the same op on `operands`. Returns the new results, before they are cast back."""
    types = [operands[init.index].type for init in op.init_uses]
    new = rewriter.add(op.rebuild(operands, types, [region.take() for region in op.regions]))
    rewriter.replace(op, [cast_to(rewriter, new.results[old.index], old.type) for old in op.results])
    return new.results
