"""Transposes constant weights at compile time.

Invariant: the module never grows. A constant is transposed only if all its users transpose it alike.
"""

from collections import Counter
from collections.abc import Sequence

from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.linalg.ops import GenericOp, TransposeOp
from mlopt.dialects.tensor.ops import EmptyOp
from mlopt.ir import DYNAMIC, Attribute, DenseElementsAttr, DenseResourceAttr, Operation, RankedType, Value
from mlopt.ir.elements import is_number, storage_bytes, transposed_data
from mlopt.rewrite import Rewriter


def fold_constant_transposes(root: Operation) -> int:
    """Only where the original goes away, so that the module does not grow. Returns how many were folded."""
    ops = root.walk()
    holders = Counter(_storage(attr) for op in ops for attr in op.attrs.values())
    rewriter, folded = Rewriter(), 0
    pending = [op for op in reversed(ops) if isinstance(op, ConstantOp)]
    while pending:
        constant = pending.pop()
        weights, users = constant.result, list(dict.fromkeys(constant.users))
        orders = {_permutation(user, weights) for user in users}
        if len(orders) != 1 or (order := orders.pop()) is None or len({user.result_types for user in users}) > 1:
            continue
        is_splat = isinstance(constant.value, DenseElementsAttr) and constant.value.is_splat
        if holders[_storage(constant.value)] > 1 and not is_splat:
            continue
        if value := _transposed(constant.value, order, users[0].results[0].type_as(RankedType)):
            pending.append(rewriter.move_before(constant).add(ConstantOp(value=value)))
            for user in users:
                init = user.operands[1]
                rewriter.replace(user, pending[-1].result)
                if isinstance(init.op, EmptyOp) and not init.is_used:
                    rewriter.erase(init.op)
            rewriter.erase(constant)
            folded += len(users)
    return folded


def _storage(attr: Attribute) -> object:
    """Attributes of different types may name one resource."""
    return attr.resource if isinstance(attr, DenseResourceAttr) else attr


def _permutation(op: Operation, source: Value) -> tuple[int, ...] | None:
    """For each dimension of the result, that of `source`, if `op` does nothing but transpose it."""
    if not isinstance(op, TransposeOp | GenericOp) or op.inputs != [source] or len(op.results) != 1:
        return None
    return None if DYNAMIC in op.results[0].shape else op.transposition


def _transposed(value: Attribute, order: Sequence[int], type: RankedType) -> DenseElementsAttr | None:
    if not is_number(type.element):
        return None
    if isinstance(value, DenseElementsAttr):
        return value.transposed(type, order)
    data = value.resource.data() if isinstance(value, DenseResourceAttr) else None
    if data is None or len(data) != storage_bytes(type.element) * type.num_elements:
        return None
    return DenseElementsAttr(type, transposed_data(data, type, order))
