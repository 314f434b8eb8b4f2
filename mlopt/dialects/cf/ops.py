"""The ops of the cf dialect."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Annotated, Any, NamedTuple, Self

from mlopt.interfaces import Branch, Effect, HasEffects, KnownInteger, MayAbort, Pure
from mlopt.ir import (
    INDEX,
    Attribute,
    Block,
    DenseArrayAttr,
    DenseElementsAttr,
    IntegerType,
    Type,
    Use,
    Value,
    VectorType,
)
from mlopt.limits import temporary_cache
from mlopt.ods import (
    Attr,
    AttrKind,
    Bool,
    I32Array,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    String,
    Successor,
    Successors,
    optional,
)
from mlopt.syntax import BlockRef, Number, OpState, Printer, ValueRef

CaseValues = Annotated[
    DenseElementsAttr,
    AttrKind(
        "integer elements attribute",
        lambda attr: (
            isinstance(attr, DenseElementsAttr)
            and (attr.type.element is INDEX or isinstance(attr.type.element, IntegerType))
        ),
    ),
]


class Edge(NamedTuple):
    """Where a branch leads, and what it passes."""

    block: Block
    operands: list[Value]

    @staticmethod
    def of(branch: Branch, index: int) -> "Edge":
        return Edge(branch.successors[index], [use.value for use in branch.successor_uses(index)])

    def spell(self, printer: Printer) -> str:
        passed = f"({printer.values(self.operands)} : {printer.types_of(self.operands)})" if self.operands else ""
        return printer.block(self.block) + passed


class AssertOp(HasEffects, MayAbort, name="cf.assert"):
    """Stops the program with `msg` unless `arg` is true."""

    arg: Operand[Bool]
    msg: Attr[String]
    syntax = "$arg `,` $msg attr-dict"

    def effects(self) -> Iterable[Effect]:
        return (Effect("write"),)


class BranchOp(Branch, Pure, name="cf.br"):
    """Jumps to a block, with values for its arguments."""

    dest_operands: Operands = optional()
    dest: Successor
    syntax = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"

    def successor_uses(self, index: int) -> list[Use]:
        return self.operand_uses

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        self.dest_operands = values


class CondBranchOp(Branch, Pure, name="cf.cond_br"):
    """Jumps to the first block if `condition` holds, and else to the second."""

    condition: Operand[Bool]
    true_dest_operands: Operands = optional()
    false_dest_operands: Operands = optional()
    branch_weights: OptionalAttr[I32Array] = optional()
    true_dest: Successor
    false_dest: Successor
    syntax = """
        $condition (`weights` `(` $branch_weights^ `)`)? `,`
        $true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)? `,`
        $false_dest (`(` $false_dest_operands^ `:` type($false_dest_operands) `)`)? attr-dict
    """

    def successor_uses(self, index: int) -> list[Use]:
        return self.uses(CondBranchOp.false_dest_operands if index else CondBranchOp.true_dest_operands)

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        if index:
            self.false_dest_operands = values
        else:
            self.true_dest_operands = values

    def taken_successors(self, known: KnownInteger) -> Sequence[int]:
        condition = known(self.condition)
        return (0, 1) if condition is None else (0 if condition else 1,)

    def verify(self) -> None:
        if not (weights := self.branch_weights):
            return
        if len(weights) != 2:
            raise self.loc.error(f"expects number of branch weights to match number of successors: {len(weights)} vs 2")
        if not any(weights):
            raise self.loc.error("branch weights cannot all be zero")


class _CaseSegments(Op):
    """Checked ahead of `Branch`, which relies on the segments."""

    def verify(self) -> None:
        assert isinstance(self, SwitchOp)
        sizes, count = self.case_operand_segments, len(self.case_destinations)
        if min(sizes, default=0) < 0:
            raise self.error("'case_operand_segments' attribute cannot have negative elements")
        if sum(sizes) != len(self.case_operands):
            raise self.error(
                f"caseOperands count ({len(self.case_operands)}) does not match with the total size ({sum(sizes)}) "
                "specified in attribute 'case_operand_segments'"
            )
        if len(sizes) != count:
            raise self.error(f"has {len(sizes)} groups of case operands for {count} case destinations")


class SwitchOp(_CaseSegments, Branch, Pure, name="cf.switch"):
    """Jumps to the block of the case that equals `flag`, or else to the default.

    Successor 0 is the default. `case_operand_segments` divides `case_operands` among the others.
    """

    flag: Operand[IntegerType]
    default_operands: Operands
    case_operands: Operands
    case_values: OptionalAttr[CaseValues] = optional()
    case_operand_segments: Attr[I32Array]
    default_destination: Successor
    case_destinations: Successors
    syntax = "$flag `:` type($flag) `,` `[` custom<cases>($case_values, $case_operand_segments) `]` attr-dict"

    @classmethod
    def of(cls, flag: Value, default: Edge, cases: Sequence[tuple[int, Edge]]) -> Self:
        return cls(
            flag=flag,
            default_operands=default.operands,
            case_operands=[value for _, edge in cases for value in edge.operands],
            case_values=_case_values(flag.type, [value for value, _ in cases]),
            case_operand_segments=[len(edge.operands) for _, edge in cases],
            default_destination=default.block,
            case_destinations=[edge.block for _, edge in cases],
        )

    @property
    def default(self) -> Edge:
        return Edge(self.default_destination, self.default_operands)

    @property
    def cases(self) -> list[tuple[int, Edge]]:
        """Each case's value, read as unsigned, and its edge."""
        values = self.case_values.integers() if self.case_values else []
        operands, modulus = self.case_operands, 1 << self.flag.type.width
        sizes = self.case_operand_segments
        rows = zip(values, self.case_destinations, sizes, accumulate(sizes), strict=True)
        return [(value % modulus, Edge(block, operands[end - size : end])) for value, block, size, end in rows]

    def taken_successors(self, known: KnownInteger) -> Sequence[int]:
        if (flag := known(self.flag)) is None:
            return range(len(self.successors))
        flag %= 1 << self.flag.type.width
        return (next((index for index, (value, _) in enumerate(self.cases, 1) if value == flag), 0),)

    def successor_uses(self, index: int) -> list[Use]:
        assert self.segments
        first_case = 1 + self.segments[1]
        if not index:
            return self.operand_uses[1:first_case]
        starts = _starts(self.attrs["case_operand_segments"])
        return self.operand_uses[first_case + starts[index - 1] : first_case + starts[index]]

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        self.set_edge_operands({index: values})

    def set_edge_operands(self, passed: Mapping[int, Sequence[Value]]) -> None:
        default, *cases = (passed.get(index, Edge.of(self, index).operands) for index in range(len(self.successors)))
        self.default_operands, self.case_operands = default, [value for values in cases for value in values]
        self.case_operand_segments = [len(values) for values in cases]

    @classmethod
    def parse_cases(cls, state: OpState, values_field: str, segments_field: str, default: Any, *cases: Any) -> None:
        def read(block: BlockRef, passed: Any) -> tuple[BlockRef, Sequence[ValueRef], Sequence[Type]]:
            refs, types = passed or ((), ())
            if len(refs) != len(types):
                raise state.count_error(len(refs), len(types))
            return block, refs, types

        def integer(number: Number) -> int:
            if number.is_float:
                raise state.reader.error("expected integer value", number.offset)
            return -number.magnitude if number.negative else number.magnitude

        block, state.operands["default_operands"], state.types["default_operands"] = read(*default)
        edges = [read(*destination) for _, destination in cases]
        state.successors["default_destination"] = [block]
        state.successors["case_destinations"] = [block for block, _, _ in edges]
        state.operands["case_operands"] = [ref for _, refs, _ in edges for ref in refs]
        state.types["case_operands"] = [type for _, _, types in edges for type in types]
        state.set(segments_field, [len(refs) for _, refs, _ in edges])
        state.set(values_field, _case_values(state.types["flag"][0], [integer(number) for number, _ in cases]))

    def print_cases(self, printer: Printer, *fields: str) -> str:
        labelled = [("default", self.default), *self.cases]
        lines = [f"{printer.newline}  {label}: {edge.spell(printer)}" for label, edge in labelled]
        return ",".join(lines) + printer.newline * (len(lines) > 1)

    def verify(self) -> None:
        values, count = self.case_values, len(self.case_destinations)
        if values and values.type.element is not self.flag.type:
            raise self.error(f"'flag' type ('{self.flag.type}') should match case value type ('{values.type.element}')")
        if (found := values.type.num_elements if values else 0) != count:
            raise self.error(f"number of case values ({found}) should match number of case destinations ({count})")


@temporary_cache
def _starts(sizes: Attribute) -> list[int]:
    """Where each segment starts, and where the last one ends."""
    assert isinstance(sizes, DenseArrayAttr)
    return [0, *accumulate(sizes.values)]


def _case_values(type: Type, values: Sequence[int]) -> DenseElementsAttr | None:
    return DenseElementsAttr.of_bits(VectorType(type, (len(values),)), values) if values else None
