"""Attributes of the generic form that changed their name or kind."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlopt.ir import (
    DYNAMIC,
    I32,
    I64,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DenseElementsAttr,
    EnumAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    bool_attr,
)

_SEGMENTS = "operandSegmentSizes"
_MAX_SEGMENTS = 1 << 16


class GenericOp(NamedTuple):
    """What the upgrades see of an op in generic form. They edit `attrs` in place."""

    name: str
    attrs: dict[str, Attribute]
    num_operands: int
    predates_properties: bool
    """Whether MLIR 15 or 16 printed the op."""


Upgrade = Callable[[GenericOp], None]


def _integers(attr: Attribute | None) -> list[int] | None:
    """The numbers in one of the kinds that dense arrays replaced."""
    if isinstance(attr, ArrayAttr):
        values = [item.value for item in attr.elements if isinstance(item, IntegerAttr) and item.type is I64]
        return values if len(values) == len(attr.elements) else None
    if isinstance(attr, DenseElementsAttr) and attr.type.element is I32 and attr.type.num_elements < _MAX_SEGMENTS:
        return attr.integers()
    return None


def _renamed(old: str, new: str) -> Upgrade:
    def upgrade(op: GenericOp) -> None:
        if old in op.attrs and new not in op.attrs:
            op.attrs[new] = op.attrs.pop(old)

    return upgrade


def _arrays(*keys: str, element: IntegerType = I64, dynamic: int = DYNAMIC) -> Upgrade:
    """`[1, 2]` -> `array<i64: 1, 2>`. `dynamic` is the number that then stood for an operand."""

    def upgrade(op: GenericOp) -> None:
        for key in keys:
            if (values := _integers(op.attrs.get(key))) is not None:
                op.attrs[key] = DenseArrayAttr(element, tuple(DYNAMIC if n == dynamic else n for n in values))

    return upgrade


def _iterators(mnemonic: str) -> Upgrade:
    """`["parallel"]` -> `[#linalg.iterator_type<parallel>]`"""

    def case(item: Attribute) -> Attribute:
        if isinstance(item, StringAttr) and item.value in ("parallel", "reduction"):
            return EnumAttr(mnemonic, item.value)
        return item

    def upgrade(op: GenericOp) -> None:
        if isinstance(kinds := op.attrs.get("iterator_types"), ArrayAttr):
            op.attrs["iterator_types"] = ArrayAttr(tuple(map(case, kinds.elements)))

    return upgrade


def _size_hint(op: GenericOp) -> None:
    """alloc_tensor gained a third group of operands."""
    if isinstance(sizes := op.attrs.get(_SEGMENTS), DenseArrayAttr) and len(sizes.values) == 2:
        op.attrs[_SEGMENTS] = sizes.replace(values=(*sizes.values, 0))


def _in_bounds(op: GenericOp) -> None:
    if isinstance(map := op.attrs.get("permutation_map"), AffineMap):
        op.attrs.setdefault("in_bounds", ArrayAttr((bool_attr(False),) * len(map.results)))


def _loop_bounds(op: GenericOp) -> None:
    """The maps alone told which operands of affine.for are bounds."""
    lower, upper = op.attrs.get("lowerBoundMap"), op.attrs.get("upperBoundMap")
    if isinstance(lower, AffineMap) and isinstance(upper, AffineMap):
        counts = [bound.num_dims + bound.num_symbols for bound in (lower, upper)]
        op.attrs.setdefault(_SEGMENTS, DenseArrayAttr(I32, (*counts, op.num_operands - sum(counts))))


def _basis(op: GenericOp) -> None:
    """Every size of a delinearize_index was an operand."""
    op.attrs.setdefault("static_basis", DenseArrayAttr(I64, (DYNAMIC,) * (op.num_operands - 1)))


def _thread_counts(op: GenericOp) -> None:
    """foreach_thread had only upper bounds, all of them operands."""
    sizes = op.attrs.get(_SEGMENTS, DenseArrayAttr(I32, (op.num_operands, 0)))
    if isinstance(sizes, DenseArrayAttr) and len(sizes.values) == 2 and 0 <= sizes.values[0] <= op.num_operands:
        rank, outputs = sizes.values
        op.attrs[_SEGMENTS] = DenseArrayAttr(I32, (0, rank, 0, outputs))
        for key, value in ("staticLowerBound", 0), ("staticUpperBound", DYNAMIC), ("staticStep", 1):
            op.attrs[key] = DenseArrayAttr(I64, (value,) * rank)


# The present number of each kind, in the old order:
# addf addi assign maxf maxs maxu minf mins minu mulf muli ori andi
_ATOMIC_KINDS = (0, 1, 3, 4, 6, 7, 8, 10, 11, 12, 13, 14, 2)


def _atomic_kinds(op: GenericOp) -> None:
    def renumber(attr: Attribute) -> Attribute:
        if isinstance(attr, ArrayAttr):
            return ArrayAttr(tuple(map(renumber, attr.elements)))
        if isinstance(attr, IntegerAttr) and 0 <= attr.value < len(_ATOMIC_KINDS):
            return attr.replace(value=_ATOMIC_KINDS[attr.value])
        return attr

    for key in ("kind", "reductions") if op.predates_properties else ():
        if key in op.attrs:
            op.attrs[key] = renumber(op.attrs[key])


_EVERY_OP = (_renamed("operand_segment_sizes", _SEGMENTS), _arrays(_SEGMENTS, element=I32))
_SIZES = _arrays("static_sizes", "static_low", "static_high", dynamic=-1)
_SLICE = (_arrays("static_offsets", "static_strides"), _SIZES)
_POSITION = (_renamed("position", "static_position"), _arrays("static_position"))

_UPGRADES: dict[str, Sequence[Upgrade]] = {
    "affine.delinearize_index": [_basis],
    "affine.for": [_renamed("lower_bound", "lowerBoundMap"), _renamed("upper_bound", "upperBoundMap"), _loop_bounds],
    "affine.parallel": [_atomic_kinds],
    "bufferization.alloc_tensor": [_size_hint],
    "cf.switch": [_arrays("case_operand_segments", element=I32)],
    "linalg.generic": [_iterators("linalg.iterator_type")],
    "linalg.init_tensor": [_SIZES],
    "memref.atomic_rmw": [_atomic_kinds],
    "memref.reinterpret_cast": _SLICE,
    "memref.subview": _SLICE,
    "scf.foreach_thread": [_thread_counts],
    "tensor.extract_slice": _SLICE,
    "tensor.insert_slice": _SLICE,
    "tensor.pad": [_SIZES],
    "tensor.parallel_insert_slice": _SLICE,
    "vector.constant_mask": [_arrays("mask_dim_sizes")],
    "vector.contract": [_iterators("vector.iterator_type")],
    "vector.extract": _POSITION,
    "vector.insert": _POSITION,
    "vector.multi_reduction": [_arrays("reduction_dims")],
    "vector.shuffle": [_arrays("mask")],
    "vector.transfer_read": [_in_bounds],
    "vector.transfer_write": [_in_bounds],
    "vector.transpose": [_renamed("transp", "permutation"), _arrays("permutation")],
}


def upgrade_attrs(op: GenericOp) -> None:
    for upgrade in (*_EVERY_OP, *_UPGRADES.get(op.name, ())):
        upgrade(op)
