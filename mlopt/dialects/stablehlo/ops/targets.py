"""The custom calls that JAX prints for what StableHLO has no op for, or for what only a compiler needs to know."""

from collections.abc import Callable
from typing import Literal

from mlopt.dialects.stablehlo.ops.base import all_compatible, category_of, scalar_tensor
from mlopt.dialects.stablehlo.ops.control import CustomCallOp
from mlopt.interfaces import Symbols
from mlopt.ir import I1, DictionaryAttr, FunctionType, IntegerAttr, RankedTensorType, StringAttr, Type, element_type

Meaning = Literal["annotation", "assertion", "top_k", "approximate_top_k", "reduce_window"]


def meaning_of(op: CustomCallOp, symbols: Symbols) -> Meaning | None:
    """None for an unknown target. A known one that is called wrongly is an error."""
    if op.call_target_name not in _TARGETS:
        return None
    meaning, fits = _TARGETS[op.call_target_name]
    are_tensors = all(isinstance(t, RankedTensorType) and category_of(t) for t in op.operand_types + op.result_types)
    called = [op.function_named(name, symbols) for name in op.called_computations or ()]
    signatures = [function.signature for function in called if not function.is_declaration]
    is_valid = (are_tensors or meaning == "annotation") and fits(op, signatures)
    op.require(is_valid, f"does not have the operands, results and attributes that @{op.call_target_name} takes")
    return meaning


def option_of(op: CustomCallOp, name: str) -> int | None:
    """An integer among the call's options."""
    for options in op.backend_config, op.attrs.get("mhlo.backend_config"), op.attrs.get("mhlo.attributes"):
        if isinstance(options, DictionaryAttr) and isinstance(attr := options.get(name), IntegerAttr):
            return attr.value
    return None


def message_of(op: CustomCallOp) -> str:
    """What a failed assertion says. `{0}` stands for its second operand."""
    message = op.attrs.get("error_message")
    return message.value if isinstance(message, StringAttr) else "a shape assertion failed"


def _is_annotation(op: CustomCallOp, called: list[FunctionType]) -> bool:
    return all_compatible(op.operand_types, op.result_types)


def _is_assertion(op: CustomCallOp, called: list[FunctionType]) -> bool:
    return op.operand_types[:1] == (scalar_tensor(I1),) and not op.results


def _holds_integers(type: Type, shape: tuple[int, ...]) -> bool:
    return isinstance(type, RankedTensorType) and type.shape == shape and category_of(type) == "signed"


def _is_top_k(op: CustomCallOp, called: list[FunctionType]) -> bool:
    """(operand) with the option `k`, or (operand, k) -> (values, indices)"""
    if len(op.results) != 2 or not op.inputs:
        return False
    operand, values, indices = (value.type_as(RankedTensorType) for value in (op.inputs[0], *op.results))
    has_k = _holds_integers(op.inputs[1].type, ()) if op.inputs[1:] else (option_of(op, "k") or 0) > 0
    is_ordered = (
        operand.rank == values.rank > 0 and operand.element is values.element and category_of(values) != "complex"
    )
    return has_k and is_ordered and _holds_integers(indices, values.shape)


def _split(op: CustomCallOp) -> tuple[int, tuple[Type, ...]] | None:
    """For operands that start with inputs and their initial values: the rank and the scalar type of each."""
    inputs, count = op.inputs[: len(op.results)], len(op.results)
    scalars = tuple(scalar_tensor(element_type(value.type)) for value in inputs)
    ranks = {value.rank for value in (*inputs, *op.results)}
    is_alike = (
        scalars == op.operand_types[count : 2 * count] == tuple(scalar_tensor(element_type(r.type)) for r in op.results)
    )
    return (min(ranks), scalars) if len(ranks) == 1 and is_alike else None


def _is_approximate_top_k(op: CustomCallOp, called: list[FunctionType]) -> bool:
    """(inputs, initial values) with a comparator and the option `reduction_dim` -> the first of each input, sorted"""
    found, dim = _split(op), option_of(op, "reduction_dim")
    if found is None or dim is None or not 0 <= dim < found[0]:
        return False
    comparator = FunctionType(tuple(type for type in found[1] for _ in range(2)), (scalar_tensor(I1),))
    return called == [comparator] and op.results[0].shape[dim] >= 0 and len(op.inputs) == 2 * len(op.results)


def _is_reduce_window(op: CustomCallOp, called: list[FunctionType]) -> bool:
    """(inputs, initial values, window, strides, base dilations, window dilations, padding) with a body"""
    if not (found := _split(op)):
        return False
    (rank, scalars), lists = found, op.operand_types[2 * len(op.results) :]
    has_lists = len(lists) == 5 and all(map(_holds_integers, lists, [*[(rank,)] * 4, (rank, 2)]))
    return has_lists and called == [FunctionType(scalars * 2, scalars)]


_ANNOTATIONS = ("Sharding", "LayoutConstraint", "annotate_device_placement", "xla.sdy.FuncResultSharding")
_TARGETS: dict[str, tuple[Meaning, Callable[[CustomCallOp, list[FunctionType]], bool]]] = {
    **dict.fromkeys(_ANNOTATIONS, ("annotation", _is_annotation)),
    "shape_assertion": ("assertion", _is_assertion),
    "mhlo.topk": ("top_k", _is_top_k),
    "stablehlo.dynamic_top_k": ("top_k", _is_top_k),
    "ApproxTopK": ("approximate_top_k", _is_approximate_top_k),
    "stablehlo.dynamic_reduce_window": ("reduce_window", _is_reduce_window),
}
