"""The steps of the lowering. All that can be refused is refused first, while the module is still as the user wrote it.

Between the two steps every call is a `func.call`, so that a pass may inline there.
"""

from collections.abc import Iterable

from mlopt.convert.stablehlo import contractions, control, elementwise, indexing, movement, reductions, sorting, targets
from mlopt.convert.stablehlo.aggregates import flatten_aggregates
from mlopt.convert.stablehlo.lowering import RULES, Lowering
from mlopt.dialects.func import ops as func
from mlopt.dialects.stablehlo import ops
from mlopt.interfaces import FunctionLike, IsolatedFromAbove, Symbols, is_dead
from mlopt.ir import ArrayAttr, Attribute, DictionaryAttr, OpaqueAttr, Operation, RankedTensorType, TensorType
from mlopt.ods import UnregisteredOp
from mlopt.rewrite import Rewriter

_RULE_MODULES = contractions, control, elementwise, indexing, movement, reductions, sorting, targets
_DIALECTS = ("stablehlo", "chlo", "sdy")


def prepare_stablehlo(root: Operation) -> None:
    """Refuse what cannot be lowered, turn composites into calls, and take tuples and tokens apart."""
    symbols, rewriter = Symbols(), Rewriter()
    found = [op for op in root.walk() if op.dialect in _DIALECTS]
    for op in found:
        _require_lowerable(op, symbols)
    for op in found:
        if isinstance(op, ops.CompositeOp):
            call = func.CallOp(callee=op.decomposition, arguments=op.inputs, outputs=op.result_types)
            rewriter.move_before(op).replace(op, call)
        elif isinstance(op, ops.ReturnOp) and isinstance(op.parent, FunctionLike):
            rewriter.move_before(op).replace(op, func.ReturnOp.create(op.operands))
    if found:
        flatten_aggregates(root)


def lower_stablehlo(root: Operation) -> None:
    symbols = Symbols()
    scopes = [op for op in root.walk() if isinstance(op, IsolatedFromAbove) and op.regions[0].blocks]
    for scope in scopes:
        lowering = Lowering(scope.regions[0].entry, symbols)
        lowering.lower_regions(scope)
        for op in reversed(scope.walk()) if lowering.added else ():
            if op in lowering.added and is_dead(op):
                op.erase()
    for op in root.walk():
        _drop_shardings(op)


def _require_lowerable(op: Operation, symbols: Symbols) -> None:
    if isinstance(op, ops.ForeignOp):
        raise op.error(op.reason).hint(op.advice)
    if isinstance(op, UnregisteredOp):
        raise op.error("is unknown, so it cannot be lowered")
    if isinstance(op, ops.CustomCallOp) and not ops.meaning_of(op, symbols):
        raise op.error(f"calls @{op.call_target_name}, whose code is not in the module").hint(ops.ForeignOp.advice)
    for type in op.operand_types + op.result_types if RULES.first(op) else ():
        is_plain = isinstance(type, RankedTensorType) and ops.category_of(type) and not type.encoding
        if isinstance(type, TensorType) and not is_plain:
            raise op.error(f"cannot be lowered for '{type}'").hint(
                "tensors must be ranked, unbounded and not quantized"
            )


def _drop_shardings(op: Operation) -> None:
    """They name meshes that are gone, in a dialect that mlir-opt does not have."""
    attrs = _without_shardings(op.attrs.items())
    for key in ("arg_attrs", "res_attrs") if isinstance(op, FunctionLike) else ():
        if isinstance(listed := attrs.get(key), ArrayAttr):
            dictionaries = (item.entries for item in listed.elements if isinstance(item, DictionaryAttr))
            attrs[key] = ArrayAttr(tuple(DictionaryAttr.of(_without_shardings(entries)) for entries in dictionaries))
    if attrs != op.attrs:
        op.attrs = attrs
        op.mark_changed()


def _without_shardings(entries: Iterable[tuple[str, Attribute]]) -> dict[str, Attribute]:
    return {key: attr for key, attr in entries if not (isinstance(attr, OpaqueAttr) and attr.text.startswith("sdy."))}
