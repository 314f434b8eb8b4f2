"""The ops that compute indices."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from mlopt.dialects.affine.ops.spelling import Inputs, spell_applied
from mlopt.dialects.affine.validity import is_defined_on, is_valid_dim, is_valid_symbol, scope_of
from mlopt.interfaces import HasPreconditions, Mixed, Pure, is_at_least, join_mixed, split_mixed
from mlopt.ir import DYNAMIC, INDEX, UNIT, AffineMap, Attribute, IndexType, Value, bool_attr
from mlopt.ods import Attr, AttrKind, I64Array, Operand, Operands, Result, Results, default, reads_anywhere
from mlopt.syntax import OpState, Printer, ValueRef

UnitProperty = Annotated[
    bool,
    AttrKind(
        "unit property",
        lambda attr: attr in (UNIT, bool_attr(False), bool_attr(True)),
        lambda is_set: UNIT if is_set else bool_attr(False),
        lambda attr: attr is not bool_attr(False),
    ),
]
"""A flag that the generic form spells as `false` when it is not set."""


class MapApplication(Pure, HasPreconditions):
    """Computes one index from the results of `map`."""

    map: Attr[AffineMap]
    map_operands: Operands[IndexType]
    result: Result[IndexType]
    syntax = "custom<applied_map>($map) attr-dict"

    @classmethod
    def of(cls, map: AffineMap, operands: Sequence[Value]) -> Self:
        return cls(map=map, map_operands=operands, result=INDEX)

    @property
    def preconditions_hold(self) -> bool:
        return is_defined_on(self.map, self.operands)

    @classmethod
    def parse_applied_map(cls, state: OpState, field: str, map: Attribute, inputs: Inputs) -> None:
        if not isinstance(map, AffineMap):
            raise state.error("invalid kind of attribute specified")
        operands = [*inputs[0], *(inputs[1] or ())]
        if cls is AffineApplyOp:
            if (len(inputs[0]), len(operands)) != (map.num_dims, map.num_inputs):
                raise state.error("dimension or symbol index mismatch")
            state.types["result"] = [INDEX] * len(map.results)
        state.set(field, map)
        state.operands["map_operands"] = operands

    def print_applied_map(self, printer: Printer, field: str) -> str:
        return spell_applied(printer, self.map, self.operands)

    def verify(self) -> None:
        if len(self.operand_uses) != self.map.num_inputs:
            raise self.error("operand count and affine map dimension and symbol count must match")


class AffineApplyOp(MapApplication, name="affine.apply"):
    """The one result of `map` on its operands."""

    @reads_anywhere
    def verify(self) -> None:
        if len(self.map.results) != 1:
            raise self.error("mapping must produce one value")
        for symbol in self.operands[self.map.num_dims :]:
            scope = scope_of(self)
            if is_valid_dim(symbol, scope) and not is_valid_symbol(symbol, scope):
                raise self.loc.error("dimensional operand cannot be used as a symbol")


class Extremum(MapApplication):
    is_max: ClassVar[bool]

    @classmethod
    def pick(cls, values: Sequence[int]) -> int:
        return max(values) if cls.is_max else min(values)

    def verify(self) -> None:
        if not self.map.results:
            raise self.error("affine map expect at least one result")


class AffineMinOp(Extremum, name="affine.min"):
    """The smallest result of `map` on its operands."""

    is_max = False


class AffineMaxOp(Extremum, name="affine.max"):
    """The largest result of `map` on its operands."""

    is_max = True


class WithBasis(Pure, HasPreconditions):
    """Converts between one index and its digits in a mixed radix. The outermost size may be left out."""

    static_basis: Attr[I64Array]

    @property
    def digits(self) -> Sequence[Value]:
        raise NotImplementedError

    @property
    def basis(self) -> list[Mixed]:
        return join_mixed(self.static_basis, self.definition.operands[1].values(self))

    @property
    def has_outer_bound(self) -> bool:
        return len(self.static_basis) == len(self.digits)

    @property
    def padded_basis(self) -> list[Mixed | None]:
        """A size for each digit."""
        return [*self.basis] if self.has_outer_bound else [None, *self.basis]

    @property
    def preconditions_hold(self) -> bool:
        return all(is_at_least(size, 1) for size in self.basis)

    @classmethod
    def parse_basis(cls, state: OpState, field: str, *sizes: ValueRef | int) -> None:
        state.set_mixed("dynamic_basis", field, sizes)

    def print_basis(self, printer: Printer, field: str) -> str:
        return f"({printer.mixed(self.basis)})"

    def verify_basis(self, wrong_length: str) -> None:
        if len(self.digits) - len(self.static_basis) not in (0, 1):
            raise self.error(wrong_length)
        if self.static_basis.count(DYNAMIC) != len(self.definition.operands[1].values(self)):
            raise self.error(
                "mismatch between dynamic and static basis (kDynamic marker but no corresponding dynamic basis "
                "entry) -- this can only happen due to an incorrect fold/rewrite"
            )


class AffineDelinearizeIndexOp(WithBasis, name="affine.delinearize_index"):
    """The digits of `linear_index` in a mixed basis, outermost first."""

    linear_index: Operand[IndexType]
    dynamic_basis: Operands[IndexType]
    multi_index: Results[IndexType]
    syntax = "$linear_index `into` custom<basis>($static_basis) attr-dict `:` type($multi_index)"

    @classmethod
    def of(cls, index: Value, basis: Sequence[Mixed | None]) -> Self:
        """There is a result for each of `basis`, which may start with None."""
        static, dynamic = split_mixed([size for size in basis if size is not None])
        return cls(linear_index=index, dynamic_basis=dynamic, static_basis=static, multi_index=[INDEX] * len(basis))

    @property
    def digits(self) -> Sequence[Value]:
        return self.results

    def verify(self) -> None:
        self.verify_basis("should return an index for each basis element and up to one extra index")
        if any(size <= 0 and size != DYNAMIC for size in self.static_basis):
            raise self.error("no basis element may be statically non-positive")


class AffineLinearizeIndexOp(WithBasis, name="affine.linearize_index"):
    """The number that has these digits in a mixed basis. `disjoint` promises that each is within its size."""

    multi_index: Operands[IndexType]
    dynamic_basis: Operands[IndexType]
    disjoint: Attr[UnitProperty] = default(False)
    linear_index: Result[IndexType]
    syntax = """
        custom<disjoint>($disjoint) ` ` `[` $multi_index `]` `by` custom<basis>($static_basis) attr-dict
        `:` type($linear_index)
    """

    @classmethod
    def of(cls, digits: Sequence[Value], basis: Sequence[Mixed | None], disjoint: bool = False) -> Self:
        static, dynamic = split_mixed([size for size in basis if size is not None])
        return cls(
            multi_index=digits, dynamic_basis=dynamic, static_basis=static, disjoint=disjoint, linear_index=INDEX
        )

    @property
    def digits(self) -> Sequence[Value]:
        return self.multi_index

    @classmethod
    def parse_disjoint(cls, state: OpState, field: str, word: str | None = None) -> None:
        state.set(field, word is not None)

    def print_disjoint(self, printer: Printer, field: str) -> str:
        return "disjoint" * self.disjoint

    def verify(self) -> None:
        self.verify_basis("should be passed a basis element for each index except possibly the first")
