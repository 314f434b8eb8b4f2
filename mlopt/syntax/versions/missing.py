"""What 22 can say and another release cannot, with an equivalent in that release where there is one."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from mlopt.ir import (
    DYNAMIC,
    ArrayAttr,
    Builder,
    EnumAttr,
    FunctionType,
    MemRefType,
    RankedTensorType,
    Region,
    Type,
    TypeAttr,
    Value,
    VectorType,
    element_type,
)
from mlopt.ods import Op
from mlopt.syntax.versions.rows import (
    Difference,
    InexpressibleError,
    binary,
    constant,
    emit,
    mixed_values,
    op_class,
    replace,
)
from mlopt.syntax.versions.spellings import tensor_like

Equivalent = Callable[[Any, Builder], Sequence[Value]]
"""Builds what replaces the results of an op."""


class Missing(Difference):
    """The other releases lack the op, or else `what` about it, which an op has if `when` holds."""

    def __init__(
        self,
        release: int,
        ops: str,
        instead: Equivalent | None = None,
        what: str = "",
        when: Callable[[Any], object] = lambda op: True,
    ) -> None:
        outcome = f"written as {instead.__doc__}" if instead else "an error"
        super().__init__(release, ops, f"{f'Not {what}' if what else 'Absent'}: {outcome}")
        self.instead, self.what, self.when = instead, what, when

    def write(self, op: Op, builder: Builder) -> None:
        if not self.when(op):
            return
        if self.instead is None:
            raise InexpressibleError(self.what)
        replace(op, self.instead(op, builder))


# Equivalents. The docstring of each completes "written as".


def _generic(op: Any, builder: Builder) -> Sequence[Value]:
    """`linalg.generic`"""
    generic = op_class("linalg.generic").of(op.inputs, op.inits, op.maps, op.iterators, _take_payload(op))
    generic.attrs.update(_annotations(op))
    results: Sequence[Value] = builder.add(generic).results
    return results


def _take_payload(op: Any) -> Any:
    payload = op.payload
    payload.detach()
    return payload


def _annotations(op: Op) -> dict[str, Any]:
    return {key: attr for key, attr in op.discardable_attrs.items() if key != "linalg.memoized_indexing_maps"}


def _elementwise(op: Any, builder: Builder) -> Sequence[Value]:
    """`linalg.elementwise`"""
    attrs = {"kind": EnumAttr("linalg.elementwise_kind", op.function), "indexing_maps": ArrayAttr(op.maps)}
    parts = op.operands, op.result_types, _annotations(op) | attrs, [Region(_take_payload(op))]
    results: Sequence[Value] = builder.add(op_class("linalg.elementwise").create(*parts, segments=op.segments)).results
    return results


def _linearized(op: Any, builder: Builder) -> Sequence[Value]:
    """`arith.muli` and `arith.addi`"""
    total, *digits = op.multi_index or [constant(builder, 0)]
    sizes = mixed_values(builder, op.static_basis, op.dynamic_basis)
    for digit, size in zip(digits, sizes[len(sizes) - len(digits) :], strict=True):
        total = binary(builder, "arith.addi", binary(builder, "arith.muli", total, size), digit)
    return [total]


def _classified(op: Any, builder: Builder) -> Sequence[Value]:
    """`arith.cmpf`"""
    x = op.operand
    if op.name == "math.isnan":
        return [binary(builder, "arith.cmpf", x, x, predicate="uno")]
    zero = binary(builder, "arith.subf", x, x)  # A NaN unless x is finite.
    is_finite = binary(builder, "arith.cmpf", zero, zero, predicate="ord")
    if op.name == "math.isfinite":
        return [is_finite]
    return [binary(builder, "arith.xori", is_finite, binary(builder, "arith.cmpf", x, x, predicate="ord"))]


def _clamped(op: Any, builder: Builder) -> Sequence[Value]:
    """`arith.minimumf` and `arith.maximumf`"""
    return [binary(builder, "arith.maximumf", binary(builder, "arith.minimumf", op.value, op.max), op.min)]


def _sine_and_cosine(op: Any, builder: Builder) -> Sequence[Value]:
    """`math.sin` and `math.cos`"""
    return [emit(builder, name, operand=op.operand, fastmath=op.fastmath) for name in ("math.sin", "math.cos")]


def _extracts(op: Any, builder: Builder) -> Sequence[Value]:
    """`vector.extract`"""
    type = op.source.type
    return [
        emit(builder, "vector.extract", source=op.source, static_position=position, result=type.element)
        for position in product(*map(range, type.shape))
    ]


def _operands(op: Op, builder: Builder) -> Sequence[Value]:
    """its operands"""
    return op.operands


def _known_layout(op: Any) -> MemRefType:
    """The result type of a reinterpret_cast, with all that its static operands tell."""
    type, layout = op.result.type, op.result.type.strided

    def known(given: Sequence[int], written: Sequence[int]) -> tuple[int, ...]:
        return tuple(old if new == DYNAMIC else new for new, old in zip(given, written, strict=True))

    (offset,), strides = known(op.static_offsets, [layout.offset]), known(op.static_strides, layout.strides)
    shape = known(op.static_sizes, type.shape)
    if (shape, offset, strides) != (type.shape, layout.offset, layout.strides):
        type = type.replace(shape=shape, layout=layout.replace(offset=offset, strides=strides))
    result: MemRefType = type
    return result


def _cast_afterwards(op: Any, builder: Builder) -> Sequence[Value]:
    """the static type and a `memref.cast`"""
    view = builder.value(op.rebuild(op.operands, [_known_layout(op)]))
    return [emit(builder, "memref.cast", source=view, dest=op.result.type)]


def _cast_encoding(op: Any, builder: Builder) -> Sequence[Value]:
    """the same op and a `tensor.cast`"""
    plain = tensor_like(op.buffer.type)
    if op.name == "bufferization.to_buffer":
        tensor = emit(builder, "tensor.cast", source=op.tensor, dest=plain)
        return [builder.value(op.rebuild([tensor], op.result_types))]
    return [emit(builder, "tensor.cast", source=builder.value(op.rebuild(op.operands, [plain])), dest=op.result.type)]


# Conditions

_SMALL_FLOATS = ("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E3M4", "f8E8M0FNU")


def _has_small_float(op: Op) -> bool:
    types: list[Type] = [*op.result_types, *(attr.value for attr in op.attrs.values() if isinstance(attr, TypeAttr))]
    types += [part for type in types if isinstance(type, FunctionType) for part in (*type.inputs, *type.results)]
    return any(str(element_type(type)) in _SMALL_FLOATS for type in types)


def _has_encoding(op: Op) -> bool:
    return any(isinstance(type, RankedTensorType) and type.encoding for type in (*op.operand_types, *op.result_types))


def _has_own_maps(op: Any) -> bool:
    return not op.has_default_maps


def _has_own_maps_or_cast(op: Any) -> bool:
    return not op.has_default_maps or op.cast == "cast_unsigned"


def _has_wide_mask(op: Any) -> bool:
    return bool(op.mask.type.rank != 1)


def _has_poison_index(op: Any) -> bool:
    return -1 in (op.mask if op.name == "vector.shuffle" else op.static_position)


def _skips_elements(op: Any) -> bool:
    """An op on a memref of vectors moves one whole element, whatever the stride."""
    type = op.base.type
    return bool(
        type.rank and not isinstance(type.element, VectorType) and type.strided and type.strided.strides[-1] != 1
    )


_FUNCTIONS = "abs add ceil div div_unsigned erf exp floor log max min mul negf powf reciprocal round rsqrt select"
_NAMED = " ".join(f"linalg.{name}" for name in f"{_FUNCTIONS} sqrt square sub tanh".split())
_MASKED = "vector.maskedload vector.maskedstore vector.expandload vector.compressstore"

ROWS = (
    Missing(20, "", None, "with a float type such as f4E2M1FN or f8E8M0FNU", _has_small_float),
    Missing(20, "affine.linearize_index", _linearized),
    Missing(20, "bufferization.to_buffer bufferization.to_tensor", _cast_encoding, "with an encoding", _has_encoding),
    Missing(20, "linalg.conv_2d_nchw_fchw_q linalg.conv_2d_nhwgc_gfhwc linalg.conv_2d_nhwgc_gfhwc_q", _generic),
    Missing(20, "linalg.matmul", _generic, "with its own maps", _has_own_maps),
    Missing(20, _MASKED, None, "with a mask whose rank is not 1", _has_wide_mask),
    Missing(20, "vector.extract vector.insert vector.shuffle", None, "with a poison index", _has_poison_index),
    Missing(20, "vector.load vector.store", None, "with an innermost stride other than 1", _skips_elements),
    Missing(21, "arith.scaling_extf arith.scaling_truncf math.erfc math.isnormal"),
    Missing(21, "linalg.contract linalg.elementwise", _generic),
    Missing(
        21,
        "linalg.batch_matmul linalg.batch_reduce_matmul",
        _generic,
        "with its own maps or cast",
        _has_own_maps_or_cast,
    ),
    Missing(21, "math.isfinite math.isinf math.isnan", _classified),
    Missing(21, "vector.scatter", None, "with a mask whose rank is not 1", _has_wide_mask),
    Missing(21, "vector.to_elements", _extracts),
    Missing(22, "complex.powi ub.unreachable"),
    Missing(22, "linalg.map", _generic, "with a payload that reads the init", lambda op: op.payload.args[-1].is_used),
    Missing(22, "math.clampf", _clamped),
    Missing(22, "math.sincos", _sine_and_cosine),
    Missing(22, "memref.distinct_objects", _operands),
    Missing(22, "scf.for", None, "with unsigned comparison", lambda op: op.unsigned_cmp),
    Missing(22, "vector.scatter", None, "on a tensor", lambda op: op.results),
    Missing(24, _NAMED, _elementwise),
    Missing(
        23,
        "memref.reinterpret_cast",
        _cast_afterwards,
        "with a type that is more dynamic than its operands",
        lambda op: _known_layout(op) is not op.result.type,
    ),
)
