"""Attributes that came, or that changed their name or kind. Most show only in the generic form."""

from collections.abc import Callable
from functools import cache
from typing import Any

from mlopt.ir import (
    DYNAMIC,
    I32,
    I64,
    AffineMap,
    ArrayAttr,
    Attribute,
    Builder,
    DenseArrayAttr,
    DenseElementsAttr,
    EnumAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    bool_attr,
)
from mlopt.ods import Op
from mlopt.syntax.versions.repairs import FOREIGN_CASES
from mlopt.syntax.versions.rows import (
    Declaration,
    Difference,
    GenericOp,
    InexpressibleError,
    binary,
    constant,
    mixed_values,
)

_SEGMENTS = "operandSegmentSizes"
_MAX_SEGMENTS = 1 << 16


class Rekeyed(Difference):
    def __init__(self, release: int, ops: str, old: str, key: str) -> None:
        super().__init__(release, ops, f"`{old}` for `{key}`")
        self.old, self.key = old, key

    def read_generic(self, op: GenericOp) -> None:
        if self.old in op.attrs and self.key not in op.attrs:
            op.attrs[self.key] = op.attrs.pop(self.old)


def _integers(attr: Attribute | None) -> list[int] | None:
    """The numbers in one of the kinds that dense arrays replaced."""
    if isinstance(attr, ArrayAttr):
        values = [item.value for item in attr.elements if isinstance(item, IntegerAttr) and item.type is I64]
        return values if len(values) == len(attr.elements) else None
    if isinstance(attr, DenseElementsAttr) and attr.type.element is I32 and attr.type.num_elements < _MAX_SEGMENTS:
        return attr.integers()
    return None


class Lists(Difference):
    """`[1, 2]` for `array<i64: 1, 2>`. `dynamic` is the number that then stood for an operand."""

    def __init__(self, release: int, ops: str, keys: str, element: IntegerType = I64, dynamic: int = DYNAMIC) -> None:
        self.keys, self.element, self.dynamic = keys.split(), element, dynamic
        super().__init__(release, ops, "No dense array in " + ", ".join(f"`{key}`" for key in self.keys))

    def read_generic(self, op: GenericOp) -> None:
        for key in self.keys:
            if (values := _integers(op.attrs.get(key))) is not None:
                op.attrs[key] = DenseArrayAttr(self.element, tuple(DYNAMIC if n == self.dynamic else n for n in values))

    def write_generic(self, op: Op) -> None:
        for key in self.keys:
            if isinstance(array := op.attrs.get(key), DenseArrayAttr):
                op.attrs[key] = ArrayAttr(tuple(map(IntegerAttr, array.values)))


class IteratorStrings(Difference):
    def __init__(self, release: int, ops: str) -> None:
        super().__init__(release, ops, "Strings in `iterator_types`")
        self.mnemonic = f"{ops.partition('.')[0]}.iterator_type"

    def read_generic(self, op: GenericOp) -> None:
        if isinstance(kinds := op.attrs.get("iterator_types"), ArrayAttr):
            op.attrs["iterator_types"] = ArrayAttr(tuple(map(self._case, kinds.elements)))

    def _case(self, item: Attribute) -> Attribute:
        if isinstance(item, StringAttr) and item.value in ("parallel", "reduction"):
            return EnumAttr(self.mnemonic, item.value)
        return item


class Implied(Difference):
    """An attribute was absent, and `supply` works it out."""

    def __init__(self, release: int, ops: str, summary: str, supply: Callable[[GenericOp], None]) -> None:
        super().__init__(release, ops, summary)
        self.supply = supply

    def read_generic(self, op: GenericOp) -> None:
        self.supply(op)


def _size_hint(op: GenericOp) -> None:
    if isinstance(sizes := op.attrs.get(_SEGMENTS), DenseArrayAttr) and len(sizes.values) == 2:
        op.attrs[_SEGMENTS] = sizes.replace(values=(*sizes.values, 0))


def _in_bounds(op: GenericOp) -> None:
    if isinstance(map := op.attrs.get("permutation_map"), AffineMap):
        op.attrs.setdefault("in_bounds", ArrayAttr((bool_attr(False),) * len(map.results)))


def _loop_bounds(op: GenericOp) -> None:
    lower, upper = op.attrs.get("lowerBoundMap"), op.attrs.get("upperBoundMap")
    if isinstance(lower, AffineMap) and isinstance(upper, AffineMap):
        counts = [bound.num_dims + bound.num_symbols for bound in (lower, upper)]
        op.attrs.setdefault(_SEGMENTS, DenseArrayAttr(I32, (*counts, op.num_operands - sum(counts))))


def _thread_counts(op: GenericOp) -> None:
    sizes = op.attrs.get(_SEGMENTS, DenseArrayAttr(I32, (op.num_operands, 0)))
    if isinstance(sizes, DenseArrayAttr) and len(sizes.values) == 2 and 0 <= sizes.values[0] <= op.num_operands:
        rank, outputs = sizes.values
        op.attrs[_SEGMENTS] = DenseArrayAttr(I32, (0, rank, 0, outputs))
        for key, value in ("staticLowerBound", 0), ("staticUpperBound", DYNAMIC), ("staticStep", 1):
            op.attrs[key] = DenseArrayAttr(I64, (value,) * rank)


def _output_shape(op: GenericOp) -> None:
    op.needs_foreign_class = "static_output_shape" not in op.attrs


class OperandBasis(Difference):
    def read_generic(self, op: GenericOp) -> None:
        op.attrs.setdefault("static_basis", DenseArrayAttr(I64, (DYNAMIC,) * (op.num_operands - 1)))

    def write(self, op: Any, builder: Builder) -> None:
        sizes = mixed_values(builder, op.static_basis, op.dynamic_basis)
        if len(sizes) < len(op.results):  # Any bound above the index will do.
            sizes.insert(0, binary(builder, "arith.addi", op.linear_index, constant(builder, 1)))
        op.dynamic_basis, op.static_basis = sizes, [DYNAMIC] * len(sizes)

    def write_generic(self, op: Op) -> None:
        del op.attrs["static_basis"]


class Renumbered(Difference):
    """The enum in `key` is stored as a number. Both numberings are valid in 22, so only the caller can tell."""

    # The present number of each kind, in the old order:
    # addf addi assign maximumf maxs maxu minimumf mins minu mulf muli ori andi maxnumf minnumf
    _PRESENT = (0, 1, 3, 4, 6, 7, 8, 10, 11, 12, 13, 14, 2, 5, 9)

    def __init__(self, release: int, ops: str, key: str) -> None:
        super().__init__(release, ops, f"Other numbers in the generic `{key}`, read by `--input-version`; no `xori`")
        self.key = key

    def read_generic(self, op: GenericOp) -> None:
        if self.holds_in(op.version):
            self.renumber(op.attrs)

    def renumber(self, attrs: dict[str, Attribute]) -> None:
        if self.key in attrs:
            attrs[self.key] = self._mapped(attrs[self.key], dict(enumerate(self._PRESENT)))

    def write(self, op: Op, builder: Builder) -> None:
        kinds = getattr(op, self.key)
        if kinds == "xori" or "xori" in kinds:
            raise InexpressibleError("with the kind 'xori'")

    def write_generic(self, op: Op) -> None:
        op.attrs[self.key] = self._mapped(op.attrs[self.key], {n: old for old, n in enumerate(self._PRESENT)})

    def _mapped(self, attr: Attribute, numbers: dict[int, int]) -> Attribute:
        """A number that is no kind becomes -1, for the verifier to refuse."""
        if isinstance(attr, ArrayAttr):
            return ArrayAttr(tuple(self._mapped(item, numbers) for item in attr.elements))
        return attr.replace(value=numbers.get(attr.value, -1)) if isinstance(attr, IntegerAttr) else attr


class Discardable(Difference):
    """The attributes were not inherent, and so stood outside the properties."""

    def __init__(self, release: int, ops: str, keys: str) -> None:
        self.keys = keys.split()
        super().__init__(release, ops, "No property " + ", ".join(f"`{key}`" for key in self.keys))

    def declare(self, declaration: Declaration) -> None:
        declaration.discardable.update(self.keys)


class Hint(Difference):
    """An attribute that only permits or suggests something, so that a release without it loses no meaning."""

    def __init__(self, release: int, ops: str, key: str) -> None:
        super().__init__(release, ops, f"No hint `{key}`; it is dropped")
        self.key = key

    def write(self, op: Op, builder: Builder) -> None:
        op.attrs.pop(self.key, None)


class LaterHint(Difference):
    """A hint that came after 22, with the Lark `rule` that reads it ahead of the dictionary, if it needs one.

    It is dropped, since no pass knows of it and any might make it untrue.
    """

    def __init__(self, release: int, ops: str, key: str, rule: str = "") -> None:
        super().__init__(release, ops, f"Has the hint `{key}`, which is dropped")
        self.key, self.rule = key, rule

    def declare(self, declaration: Declaration) -> None:
        declaration.ignored.add(self.key)
        if self.rule:
            declaration.syntax = declaration.syntax.replace("attr-dict", "custom<hint> attr-dict")
            declaration.members.update(
                grammar=f"hint: ({self.rule})?\n", parse_hint=lambda *_: None, print_hint=lambda *_: ""
            )

    def read_generic(self, op: GenericOp) -> None:
        if self.key in op.properties:
            del op.attrs[self.key]

    def write(self, op: Op, builder: Builder) -> None:
        """An annotation of this name would become the hint."""
        op.attrs.pop(self.key, None)


class LaterMeaning(Difference):
    """An attribute, or a case of one, that came after 22 and changes the result. `later` has the op that holds it."""

    def __init__(self, release: int, ops: str, key: str) -> None:
        super().__init__(release, ops, "")
        self.key = key

    def read_generic(self, op: GenericOp) -> None:
        attr = op.attrs.get(self.key)
        if isinstance(attr, EnumAttr):
            op.needs_foreign_class |= attr.value in FOREIGN_CASES.get(attr.mnemonic, ())
        elif attr is not None:
            op.needs_foreign_class |= self.key in op.properties or self.holds_in(op.version)


_SLICES = "memref.reinterpret_cast memref.subview tensor.extract_slice tensor.insert_slice tensor.parallel_insert_slice"
_ACCESSES = """
    memref.load memref.store vector.load vector.store vector.maskedload vector.maskedstore vector.expandload
    vector.compressstore vector.gather vector.scatter
"""

ROWS = (
    Rekeyed(17, "", "operand_segment_sizes", _SEGMENTS),
    Lists(16, "", _SEGMENTS, I32),
    Lists(16, "cf.switch", "case_operand_segments", I32),
    Lists(16, _SLICES, "static_offsets static_strides"),
    Lists(16, f"{_SLICES} linalg.init_tensor", "static_sizes", dynamic=-1),
    Lists(16, "tensor.pad", "static_low static_high", dynamic=-1),
    IteratorStrings(16, "linalg.generic"),
    IteratorStrings(16, "vector.contract"),
    Implied(16, "bufferization.alloc_tensor", "No operand group for `size_hint`", _size_hint),
    Implied(17, "scf.foreach_thread", "Only upper bounds, all of them operands", _thread_counts),
    Rekeyed(18, "affine.for", "lower_bound", "lowerBoundMap"),
    Rekeyed(18, "affine.for", "upper_bound", "upperBoundMap"),
    Implied(18, "affine.for", "The maps alone tell which operands are bounds", _loop_bounds),
    Rekeyed(18, "vector.extract vector.insert", "position", "static_position"),
    Lists(18, "vector.extract vector.insert", "static_position"),
    Rekeyed(18, "vector.transpose", "transp", "permutation"),
    Lists(18, "vector.transpose", "permutation"),
    Implied(19, "tensor.expand_shape memref.expand_shape", "", _output_shape),
    Implied(19, "vector.transfer_read vector.transfer_write", "`in_bounds` may be absent", _in_bounds),
    OperandBasis(20, "affine.delinearize_index", "Each size is an operand, the outermost too"),
    Lists(20, "vector.constant_mask", "mask_dim_sizes"),
    Lists(20, "vector.multi_reduction", "reduction_dims"),
    Lists(20, "vector.shuffle", "mask"),
    Discardable(20, "affine.if", "condition"),
    Discardable(20, "func.func func.call", "no_inline"),
    Discardable(21, "func.call func.call_indirect", "arg_attrs res_attrs"),
    Hint(21, "arith.trunci", "overflowFlags"),
    Hint(21, "cf.cond_br", "branch_weights"),
    Hint(22, "arith.divsi arith.divui arith.shrsi arith.shrui", "isExact"),
    Hint(22, "scf.execute_region", "no_inline"),
    Hint(22, _ACCESSES, "alignment"),
    Renumbered(22, "memref.atomic_rmw", "kind"),
    Renumbered(22, "affine.parallel", "reductions"),
    LaterHint(23, "arith.extui arith.index_castui arith.uitofp", "nonNeg", '"nneg"'),
    LaterHint(24, "memref.load", "invariant"),
    LaterHint(24, "vector.contract", "fastmath"),
    LaterHint(24, "vector.multi_reduction", "fastmath", '"fastmath" "<" KEYWORD ("," KEYWORD)* ">"'),
    LaterMeaning(23, "arith.addf arith.subf arith.mulf arith.divf math.fma", "roundingmode"),
    LaterMeaning(24, "linalg.elementwise", "kind"),
    LaterMeaning(24, "scf.parallel", "unsignedCmp"),
)

RENUMBERED = {name: row for row in ROWS if isinstance(row, Renumbered) for name in row.ops}


@cache
def generic_readers(name: str) -> list[Callable[[GenericOp], None]]:
    rows = [row for row in ROWS if name in row.ops or not row.ops]
    return [row.read_generic for row in rows if type(row).read_generic is not Difference.read_generic]
