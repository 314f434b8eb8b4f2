"""Replaces each tuple by its members and each token by nothing, in signatures too. Ops run in order anyway."""

from collections.abc import Iterable, Sequence

from mlopt.dialects.stablehlo import ops
from mlopt.interfaces import FunctionLike
from mlopt.interfaces.donation import ALIASING_OUTPUT
from mlopt.ir import (
    ArrayAttr,
    Attribute,
    Block,
    DictionaryAttr,
    FunctionType,
    IntegerAttr,
    Operation,
    TupleType,
    Type,
    TypeAttr,
    Value,
)


def flatten_aggregates(root: Operation) -> None:
    members = _Members()
    for op in root.walk():
        if isinstance(op, FunctionLike):
            _flatten_signature(op)
        for region in op.regions:
            for block in region.blocks:
                members.flatten_arguments(block)
        if any(map(_is_aggregate, op.operand_types + op.result_types)):
            members.flatten(op)


def _is_aggregate(type: Type) -> bool:
    return isinstance(type, TupleType) or type is ops.TOKEN


def _leaves(types: Iterable[Type]) -> list[Type]:
    found: list[Type] = []
    for type in types:
        found += _leaves(getattr(type, "members", ())) if _is_aggregate(type) else [type]
    return found


def _flatten_signature(function: FunctionLike) -> None:
    """The members of a tuple do not inherit its attributes."""
    old = function.signature
    if not any(map(_is_aggregate, old.inputs + old.results)):
        return
    function.attrs["function_type"] = TypeAttr(FunctionType(tuple(_leaves(old.inputs)), tuple(_leaves(old.results))))
    for key, types in ("arg_attrs", old.inputs), ("res_attrs", old.results):
        if isinstance(listed := function.attrs.get(key), ArrayAttr):
            pairs = zip(types, listed.elements, strict=True)
            kept = (
                DictionaryAttr() if _is_aggregate(type) else _repinned(attrs, old.results)
                for type, attrs in pairs
                for _ in _leaves([type])
            )
            function.attrs[key] = ArrayAttr(tuple(kept))
    function.mark_changed()


def _repinned(attrs: Attribute, results: Sequence[Type]) -> Attribute:
    """An argument that is donated to a result names it by its number, which changes."""
    if (
        isinstance(attrs, DictionaryAttr)
        and isinstance(pin := attrs.get(ALIASING_OUTPUT), IntegerAttr)
        and pin.value > 0
    ):
        return DictionaryAttr.of(
            {**dict(attrs.entries), ALIASING_OUTPUT: pin.replace(value=len(_leaves(results[: pin.value])))}
        )
    return attrs


class _Members:
    """The values that stand for each tuple or token that has been met."""

    def __init__(self) -> None:
        self._of: dict[Value, Sequence[Value]] = {}

    def flatten_arguments(self, block: Block) -> None:
        for arg in [arg for arg in block.args if _is_aggregate(arg.type)]:
            self._of[arg] = [block.add_arg(type, arg.loc, arg.index) for type in _leaves([arg.type])]
            block.erase_args([arg.index])

    def flatten(self, op: Operation) -> None:
        if op.segments or op.successors or any(_is_aggregate(v.type) and v not in self._of for v in op.operands):
            raise op.error("cannot be lowered with a tuple or a token among its operands")
        values = [member for value in op.operands for member in self._of.get(value, [value])]
        if isinstance(op, ops.GetTupleElementOp):
            values = values[len(_leaves(op.operand.type.members[: op.index])) :]
        elif not isinstance(op, ops.TupleOp | ops.CreateTokenOp | ops.AfterAllOp):
            assert op.block
            flat = op.rebuild(values, _leaves(op.result_types), [region.take() for region in op.regions])
            op.block.insert(flat, op)
            values = list(flat.results)
        for result in op.results:
            count = len(_leaves([result.type]))
            own, values = values[:count], values[count:]
            if _is_aggregate(result.type):
                self._of[result] = own
            else:
                result.replace_all_uses_with(*own)
        op.erase()
