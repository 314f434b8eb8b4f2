"""Finishes the signatures of bufferized functions."""

from collections.abc import Container

from mlopt.dialects.func.ops import FuncOp, unless_all_empty
from mlopt.dialects.memref import ops as memref
from mlopt.ir import DictionaryAttr, FunctionType, Value

_CONSUMED = ("bufferization.buffer_layout", "bufferization.writable")


def infer_result_layouts(function: FuncOp, called: Container[FuncOp]) -> None:
    """Return buffers as they are, without the casts to the declared result types."""
    returns = function.returns
    if not returns:
        return

    def uncast(value: Value) -> Value:
        cast = value.defined_by(memref.CastOp)
        if cast is None:
            return value
        # Callers can cast back to the declared sizes, but an unranked buffer would lose them the layout.
        return cast.source if cast.source.type.has_rank or function not in called else value

    for uses in zip(*(op.operand_uses for op in returns), strict=True):
        sources = [uncast(use.value) for use in uses]
        if len({source.type for source in sources}) == 1:
            for use, source in zip(uses, sources, strict=True):
                use.set(source)
    function.function_type = FunctionType(function.signature.inputs, returns[0].operand_types)


def drop_tensor_attributes(function: FuncOp) -> None:
    if function.arg_attrs and not function.is_declaration:
        kept = [tuple(entry for entry in attrs.entries if entry[0] not in _CONSUMED) for attrs in function.arg_attrs]
        function.arg_attrs = unless_all_empty([DictionaryAttr(entries) for entries in kept])
