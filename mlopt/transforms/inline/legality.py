"""Whether the body of a function would still be valid, and mean the same, in the place of a call."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.dialects.affine.ops import AffineAccess, AffineApplyOp
from mlopt.dialects.affine.validity import is_valid_dim, is_valid_symbol, scope_of
from mlopt.dialects.common.sizes import DimLike
from mlopt.interfaces import (
    AffineScope,
    CallLike,
    ConstantLike,
    FunctionLike,
    Masking,
    NoEffects,
    Symbol,
    Terminator,
)
from mlopt.ir import INDEX, Operation, Value, types_of
from mlopt.ods import Op
from mlopt.rewrite.splicing import may_hold_branches
from mlopt.transforms.inline.bodies import is_straight


class _Contents(NamedTuple):
    is_movable: bool
    has_affine_ops: bool


class Legality:
    """Scans each callee once, until it is told to `forget` it."""

    def __init__(self) -> None:
        self._contents: dict[FunctionLike, _Contents] = {}

    def forget(self, function: FunctionLike) -> None:
        self._contents.pop(function, None)

    def allows(self, call: CallLike, callee: FunctionLike) -> bool:
        host, arguments = call.parent, [use.value for use in call.argument_uses]
        if "no_inline" in call.attrs or "no_inline" in callee.attrs or isinstance(call, Terminator):
            return False
        if (types_of(arguments), call.result_types) != (callee.signature.inputs, callee.signature.results):
            return False
        if not isinstance(host, Op) or isinstance(host, Masking):
            return False
        if not is_straight(callee.code) and not may_hold_branches(host):
            return False
        if callee not in self._contents:
            ops = callee.code.walk()
            self._contents[callee] = _Contents(all(map(_is_movable, ops)), any(op.dialect == "affine" for op in ops))
        is_movable, has_affine_ops = self._contents[callee]
        if host.dialect == "affine":
            return is_movable and all(_stays_affine(op, call, arguments) for op in callee.code.ops())
        return is_movable and (isinstance(host, AffineScope) or not has_affine_ops)


def _is_movable(op: Operation) -> bool:
    """An op that no dialect declares may depend on the function around it, and a nested symbol on its place."""
    return isinstance(op, Op) and not isinstance(op, Symbol)


def _stays_affine(op: Operation, call: CallLike, arguments: Sequence[Value]) -> bool:
    """At the top of a function every index is a symbol. Inside an affine loop or `if`, that must be shown anew."""
    scope = scope_of(call)

    def is_valid(value: Value, as_symbol: bool) -> bool:
        if value.op:
            return isinstance(value.op, ConstantLike) or (isinstance(value.op, DimLike) and has_fixed_arguments())
        return (is_valid_symbol if as_symbol else is_valid_dim)(arguments[value.index], scope)

    def has_fixed_arguments() -> bool:
        return all(
            is_valid_symbol(value, scope) if value.type is INDEX else value.block.region is scope for value in arguments
        )

    if isinstance(op, AffineAccess):
        return all(is_valid(value, index >= op.map.num_dims) for index, value in enumerate(op.indices))
    if isinstance(op, AffineApplyOp):
        return all(is_valid(value, True) for value in op.operands[op.map.num_dims :]) or has_fixed_arguments()
    return isinstance(op, NoEffects) and not op.regions
