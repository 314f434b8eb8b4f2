"""Ops that read as they are, but whose regions, results or enum cases are not those of 22."""

from collections.abc import Sequence
from typing import Annotated, Any

from mlopt.ir import INDEX, ArrayAttr, Builder, EnumAttr, InsertPoint, IntegerType, ShapedType, VectorType
from mlopt.ods import Op
from mlopt.ods.fields import AttrField
from mlopt.syntax.versions.rows import (
    Declaration,
    Difference,
    emit,
    new,
    replace,
)


class Repair(Difference):
    def repair(self, op: Op, builder: Builder) -> Op:
        """Gives the op, or one to take its place. It is not verified yet, so a repair checks all that it relies on."""
        raise NotImplementedError


class NoResult(Repair):
    def repair(self, op: Op, builder: Builder) -> Op:
        if op.results or len(op.operand_uses) != 1:
            return op
        repaired = op.rebuild(op.operands, op.operand_types)
        op.erase()
        return repaired

    def write(self, op: Op, builder: Builder) -> None:
        if op.results:
            builder.add(op.rebuild(op.operands, ()))
            replace(op, op.operands)


class NoInitArgument(Repair):
    def repair(self, op: Op, builder: Builder) -> Op:
        if len(op.regions) == 1 and op.regions[0].blocks and len(op.regions[0].entry.args) == len(op.operand_uses) - 1:
            init = op.operand_types[-1]
            if isinstance(init, ShapedType):
                op.regions[0].entry.add_arg(init.element)
        return op

    def declare(self, declaration: Declaration) -> None:
        """The argument stays in the custom form's block, where it tells whether the payload has a short form."""

        def print_payload_arguments(op: Any, printer: Any, field: str) -> str:
            if op.print_short_payload(printer):
                return ""
            outer = printer.newline
            printer.newline = inner = outer + "  "
            arguments = ", ".join(map(printer.argument, op.payload.args[:-1]))
            text = f"{inner}({arguments}) {printer.region(op.body, False)}"
            printer.newline = outer
            return text

        declaration.members["print_payload_arguments"] = print_payload_arguments

    def write_generic(self, op: Op) -> None:
        op.regions[0].entry.erase_args([len(op.operand_uses) - 1])


class SeparateReductions(Repair):
    def repair(self, op: Op, builder: Builder) -> Op:
        if len(op.regions) != 1 or len(op.regions[0].blocks) != 1:
            return op
        body = op.regions[0].entry
        reductions = [nested for nested in body if nested.name == "scf.reduce"]
        end = body.last
        if end is None or end.name != "scf.yield" or end.operand_uses:
            return op
        values = [value for reduction in reductions for value in reduction.operands]
        regions = [region.take() for reduction in reductions for region in reduction.regions]
        Builder(InsertPoint.end_of(body), end.loc).add(new("scf.reduce", values=values, reductions=regions))
        for old in (*reductions, end):
            old.erase()
        return op


class NoSharedOutputs(Repair):
    def repair(self, op: Op, builder: Builder) -> Op:
        if op.attrs.get("thread_dim_mapping") is ArrayAttr(()):
            del op.attrs["thread_dim_mapping"]
        if not op.results or not op.segments or op.segments[-1] or len(op.regions) != 1 or not op.regions[0].blocks:
            return op
        body = op.regions[0].entry
        inserts = [insert for region in body.last.regions for insert in region.ops()] if body.last else []
        dests = [use for insert in inserts for use in insert.operand_uses[1:2]]
        if tuple(use.value.type for use in dests) == op.result_types:
            op.set_operands([*op.operands, *(use.value for use in dests)])
            op.segments = (*op.segments[:-1], len(dests))
            for use in dests:
                use.set(body.add_arg(use.value.type))
        return op


class IntegerSteps(Repair):
    def repair(self, op: Op, builder: Builder) -> Op:
        match op.result_types:
            case [VectorType(element=IntegerType(width=width)) as type] if width >= 8 and not op.operand_uses:
                steps = emit(builder, op.name, result=type.replace(element=INDEX))
                cast = new("arith.index_castui", source=steps, result=type)
                cast.loc, cast.attrs = op.loc, op.attrs
                return cast
        return op


class RenamedCases(Repair):
    """`cases` gives the present name of each old case of the enum in `field`."""

    def __init__(self, release: int, ops: str, field: str, **cases: str) -> None:
        super().__init__(release, ops, ", ".join(f"`{old}` for `{case}`" for old, case in cases.items()))
        self.field = field
        self.cases = cases

    def repair(self, op: Op, builder: Builder) -> Op:
        if isinstance(kind := op.attrs.get(self.field), EnumAttr) and kind.value in self.cases:
            op.attrs[self.field] = kind.replace(value=self.cases[kind.value])
        return op

    def _current(self, words: Sequence[str] | None) -> list[str]:
        return [self.cases.get(word, word) for word in words or ()]

    def declare(self, declaration: Declaration) -> None:
        field = declaration.op_class.definition.fields[self.field]
        assert isinstance(field, AttrField)
        if spelling := field.kind.spelling:
            lenient = spelling._replace(read=lambda *words: spelling.read(*self._current(words)))
            sort: Any = type(field)
            declaration.hints[self.field] = sort[Annotated[str, field.kind._replace(spelling=lenient)]]
            declaration.members[self.field] = field.options
        elif parse := getattr(declaration.op_class, "parse_reduce", None):
            declaration.members["parse_reduce"] = lambda state, name, kinds, types: parse(
                state, name, self._current(kinds), types
            )


ROWS = (
    NoSharedOutputs(16, "scf.forall", "Inserts straight into outer tensors, one for each result"),
    SeparateReductions(18, "scf.parallel", "Ends in `scf.yield`, and has an `scf.reduce` for each result"),
    RenamedCases(18, "memref.atomic_rmw", "kind", maxf="maximumf", minf="minimumf"),
    RenamedCases(18, "affine.parallel", "reductions", maxf="maximumf", minf="minimumf"),
    RenamedCases(
        18,
        "vector.contract vector.multi_reduction vector.outerproduct vector.scan",
        "kind",
        maxf="maximumf",
        minf="minimumf",
    ),
    # It alone was lowered to intrinsics that skip a NaN, and not to arith.maxf and arith.minf.
    RenamedCases(18, "vector.reduction", "kind", maxf="maxnumf", minf="minnumf"),
    NoResult(21, "memref.assume_alignment", "Has no result"),
    NoInitArgument(22, "linalg.map", "The payload has no argument for the init"),
    IntegerSteps(23, "vector.step", "May give integers; read with an `arith.index_castui`"),
)

REPAIRS = {name: row for row in ROWS for name in row.ops}

CONTINUED_BY = {"memref.global": "alignment"}
"""Ops whose form in 22 is the start of another release's, and the word that then follows."""

FOREIGN_CASES = {
    "vector.kind": ("maxf", "minf"),
    "linalg.elementwise_kind": (
        "sin", "cos", "tan", "acos", "acosh", "asin", "asinh", "atan", "atanh", "log10", "log1p", "log2",
    ),
}  # fmt: skip
"""Enum cases of other releases. They are read as they are, since what they become depends on their op."""

SHORT_PAYLOADS = ("linalg.map", "linalg.reduce")
"""Ops that may build their payload from the name of an op and its attributes, which no row then sees."""


def rounded_payload(op: Op) -> Op | None:
    """The first op in the payload, if it has a rounding mode that its class does not know."""
    first = next((nested for region in op.regions for nested in region.ops()), None)
    return first if isinstance(first, Op) and "roundingmode" in first.discardable_attrs else None
