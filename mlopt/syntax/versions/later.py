"""Ops and flags that came after 22. Each is lowered to ops of 22 with the same result, or else kept."""

from types import UnionType
from typing import Annotated, ClassVar

from mlopt.interfaces import Elementwise, Pure
from mlopt.ir import (
    F32,
    F64,
    I1,
    AffineMap,
    Block,
    Builder,
    EnumAttr,
    FloatType,
    IndexType,
    InsertPoint,
    IntegerType,
    Region,
    ShapedType,
    Value,
    element_type,
)
from mlopt.ir.shaped import with_element
from mlopt.ods import (
    Attr,
    Body,
    Flag,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    default,
    derived,
    optional,
    region,
    same_type_as,
)
from mlopt.ods.attr_kinds import MapList
from mlopt.syntax.op_state import OpState
from mlopt.syntax.versions.foreign_ops import Foreign, ForeignNamedOp, ForeignOp, member
from mlopt.syntax.versions.repairs import FOREIGN_CASES
from mlopt.syntax.versions.rows import binary, constant, emit, new, op_class, replace

_TRUNCF = op_class("arith.truncf").definition.fields
_FastMath = Annotated[str, _TRUNCF["fastmath"].kind]
_RoundingMode = Annotated[str, _TRUNCF["roundingmode"].kind]
_FASTMATH = "(`fastmath` `` $fastmath^)?"


def _require(op: Op, value: Value, kind: type | UnionType, noun: str) -> None:
    if not isinstance(element_type(value.type), kind):
        raise op.error(f"needs {noun} values, but got '{value.type}'")


class FloatOp(ForeignOp):
    fastmath: Attr[_FastMath] = default("none")
    result: Result

    def upgraded(self, builder: Builder) -> Op:
        for value in (*self.operands, *self.results):
            _require(self, value, FloatType, "floating-point")
        return super().upgraded(builder)


class KeptOp(FloatOp, Elementwise, Pure):
    """Arithmetic with a rounding mode. Unless that is the default one, it stays, and no fold or pattern knows it."""

    release: ClassVar[int] = 23
    novelty: ClassVar[str] = "with a rounding mode"
    roundingmode: Attr[_RoundingMode]

    def translate(self, builder: Builder) -> Op:
        if self.roundingmode != "to_nearest_even":
            return self
        op: Op = op_class(self.name).create(self.operands, self.result_types, {"fastmath": self.attrs["fastmath"]})
        return op


class RoundedBinary(KeptOp):
    lhs: Operand = same_type_as("result")
    rhs: Operand = same_type_as("result")
    syntax = f"$lhs `,` $rhs $roundingmode {_FASTMATH} attr-dict `:` type($result)"


class RoundedFma(KeptOp, written="math.fma"):
    a: Operand = same_type_as("result")
    b: Operand = same_type_as("result")
    c: Operand = same_type_as("result")
    syntax = f"$a `,` $b `,` $c $roundingmode {_FASTMATH} attr-dict `:` type($result)"


class ConvertF(FloatOp, written="arith.convertf"):
    """Between types of one width. A wider type holds each value exactly, so it is rounded only once."""

    source: Operand
    roundingmode: OptionalAttr[_RoundingMode] = optional()
    syntax = f"$source ($roundingmode^)? {_FASTMATH} attr-dict `:` type($source) `to` type($result)"

    def translate(self, builder: Builder) -> Op:
        source, target = element_type(self.source.type), element_type(self.result.type)
        assert isinstance(source, FloatType)
        assert isinstance(target, FloatType)
        if source is target or source.width != target.width:
            raise self.error(f"needs two types of one width, but got '{source}' and '{target}'")
        wide = with_element(self.source.type, F32 if source.width < F32.width else F64)
        exact = emit(builder, "arith.extf", source=self.source, result=wide)
        return new("arith.truncf", source=exact, result=self.result.type, roundingmode=self.roundingmode)


def _select(condition: Value, true_value: Value, false_value: Value) -> Op:
    return new("arith.select", condition=condition, true_value=true_value, false_value=false_value)


class FlushDenormals(FloatOp, written="arith.flush_denormals"):
    operand: Operand = same_type_as("result")
    syntax = f"$operand {_FASTMATH} attr-dict `:` type($result)"

    def translate(self, builder: Builder) -> Op:
        x = self.operand
        is_finite, is_normal = (emit(builder, name, operand=x) for name in ("math.isfinite", "math.isnormal"))
        signed_zero = binary(builder, "arith.mulf", binary(builder, "arith.subf", x, x), x)
        return _select(binary(builder, "arith.xori", is_finite, is_normal), signed_zero, x)


class NumberExtremum(FloatOp):
    """Skips a NaN as `maxnumf` does, but orders the two zeros as `maximumf` does."""

    lhs: Operand = same_type_as("result")
    rhs: Operand = same_type_as("result")
    syntax = f"$lhs `,` $rhs {_FASTMATH} attr-dict `:` type($result)"

    def translate(self, builder: Builder) -> Op:
        def unless_nan(x: Value, other: Value) -> Value:
            return builder.value(_select(binary(builder, "arith.cmpf", x, x, predicate="uno"), other, x))

        lhs, rhs = unless_nan(self.lhs, self.rhs), unless_nan(self.rhs, self.lhs)
        return new(self.name.replace("numf", "f"), lhs=lhs, rhs=rhs)


class SubUIExtended(ForeignOp, written="arith.subui_extended"):
    lhs: Operand = same_type_as("difference")
    rhs: Operand = same_type_as("difference")
    difference: Result
    borrow: Result = derived(lambda type: with_element(type, I1), "difference")
    syntax = "$lhs `,` $rhs attr-dict `:` type($difference) `,` type($borrow)"

    def translate(self, builder: Builder) -> Op:
        """One op must give both results, so a region holds the two."""
        _require(self, self.lhs, IntegerType | IndexType, "integer")
        inner = Builder(InsertPoint.end_of(block := Block()))
        difference = binary(inner, "arith.subi", self.lhs, self.rhs)
        borrow = binary(inner, "arith.cmpi", self.lhs, self.rhs, predicate="ult")
        inner.add(new("scf.yield", values=[difference, borrow]))
        return new("scf.execute_region", outputs=self.result_types, body=Region(block))


class MathFunction(ForeignNamedOp, written="linalg.elementwise"):
    """With one of the kinds that 22 has only in the math dialect."""

    ins: Operands
    outs: Operands[ShapedType]
    kind: Attr[EnumAttr]
    indexing_maps: OptionalAttr[MapList] = optional()
    outputs: Results
    grammar = "short_kind: KEYWORD\n"
    syntax = """
        `<` custom<short_kind> `>` (`indexing_maps` `=` $indexing_maps^)? attr-dict
        `ins` `(` $ins `:` type($ins) `)` `outs` `(` $outs `:` type($outs) `)` (`->` type($outputs)^)?
    """

    @classmethod
    def parse_short_kind(cls, state: OpState, case: str) -> None:
        if case not in FOREIGN_CASES["linalg.elementwise_kind"]:
            raise state.error(f"has no function '{case}'")
        state.attrs["kind"] = EnumAttr("linalg.elementwise_kind", case)

    def translate(self, builder: Builder) -> Op:
        if (len(self.ins), len(self.outs)) != (1, 1) or not hasattr(self.outs[0].type, "rank"):
            raise self.error("needs one input and one ranked init")
        rank, payload = self.outs[0].type.rank, Block(map(element_type, self.operand_types))
        inner = Builder(InsertPoint.end_of(payload))
        inner.add(new("linalg.yield", values=[emit(inner, f"math.{self.kind.value}", operand=payload.args[0])]))
        maps = self.indexing_maps or [AffineMap.identity(rank)] * 2
        op: Op = op_class("linalg.generic").of(self.ins, self.outs, maps, ["parallel"] * rank, payload)
        return op


class UnsignedParallel(ForeignOp, written="scf.parallel"):
    """Compares its counters without a sign. It becomes a loop over the numbers of its iterations."""

    lower_bound: Operands[IndexType]
    upper_bound: Operands[IndexType]
    step: Operands[IndexType]
    init_vals: Operands
    unsignedCmp: Flag = optional()
    outputs: Results
    body: Body = region(blocks=1)
    syntax = "`unsigned` custom<parallel_header> custom<result_arrow> custom<parallel_body> attr-dict"

    parse_parallel_header = op_class("scf.parallel").parse_parallel_header
    parse_result_arrow = op_class("scf.parallel").parse_result_arrow
    parse_parallel_body = op_class("scf.parallel").parse_parallel_body
    implicit_terminator = op_class("scf.parallel").implicit_terminator

    def translate(self, builder: Builder) -> Op:
        counters = self.body.entry.args if self.body.blocks else ()
        if not len(counters) == len(self.lower_bound) == len(self.upper_bound) == len(self.step):
            raise self.error("needs two bounds and a step for each counter")
        inner, counts = Builder(InsertPoint.start_of(self.body.entry) if counters else None, self.loc), []
        for counter, lower, upper, step in zip(counters, self.lower_bound, self.upper_bound, self.step, strict=True):
            span = binary(builder, "arith.subi", binary(builder, "arith.maxui", upper, lower), lower)
            counts.append(binary(builder, "arith.ceildivui", span, step))
            uses = counter.uses
            value = binary(inner, "arith.addi", lower, binary(inner, "arith.muli", counter, step))
            for use in uses:
                use.set(value)
        zeros, ones = ([constant(builder, value)] * len(counts) for value in (0, 1))
        fields = {"init_vals": self.init_vals, "outputs": self.result_types, "body": self.body.take()}
        return new(self.name, lower_bound=zeros, upper_bound=counts, step=ones, **fields)


_KEPT = "Has a rounding mode. Unless it is `to_nearest_even`, the op is kept as it is"
_EXTREMA = "Read as `arith.select` and `maximumf` or `minimumf`"

ROWS = (
    *(Foreign(23, member(RoundedBinary, f"arith.{name}f"), _KEPT) for name in ("add", "sub", "mul", "div")),
    Foreign(23, RoundedFma, _KEPT),
    Foreign(23, ConvertF, "Read as `arith.extf` and `arith.truncf`"),
    Foreign(23, FlushDenormals, "Read as a test and an `arith.select`"),
    Foreign(23, SubUIExtended, "Read as `arith.subi` and `arith.cmpi` in an `scf.execute_region`"),
    *(Foreign(24, member(NumberExtremum, f"arith.{name}numf"), _EXTREMA) for name in ("maximum", "minimum")),
    Foreign(24, MathFunction, "Has more kinds, such as `sin`; read as `linalg.generic`"),
    Foreign(24, UnsignedParallel, "May be `unsigned`; read as a loop over the numbers of its iterations"),
)


def keep_rounding(op: Op) -> None:
    """Replace an op that was built with 22's class, which would ignore its rounding mode."""
    for row in ROWS:
        if row.form.name == op.name and issubclass(row.form, KeptOp):
            builder = Builder().move_before(op)
            rounded = row.form.create(op.operands, op.result_types, op.attrs, loc=op.loc)
            replace(op, builder.add(rounded.upgraded(builder)).results)
