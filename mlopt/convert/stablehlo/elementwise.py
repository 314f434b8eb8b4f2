"""Constants and elementwise ops: one `linalg.generic` each, or plain arithmetic if all elements are one."""

from functools import reduce
from operator import mul, or_

from mlopt.convert.stablehlo import arithmetic, special
from mlopt.convert.stablehlo.conversions import bits_of, convert, from_bits, widen, working_type
from mlopt.convert.stablehlo.lowering import Lowering, Values, lowering
from mlopt.convert.stablehlo.scalars import Scalar
from mlopt.convert.stablehlo.tensors import Access, View, identity, is_single, loops
from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.chlo.ops import FunctionOp
from mlopt.dialects.stablehlo import ops
from mlopt.ir import AffineConstant, DenseElementsAttr, IntegerType, Value, bit_width, element_type


@lowering
def constant(op: ops.ConstantOp, b: Lowering) -> Value:
    """A splat becomes a fill, which takes no room in the program's image."""
    value, type = op.value, op.result.type
    if not isinstance(value, DenseElementsAttr) or not value.is_splat:
        return b.value(ConstantOp(value=value))
    element = b.constant(value.at(0), type.element)
    return b.viewed(b.value(ConstantOp(value=value)), View(element)) if is_single(type) else b.full(type.shape, element)


@lowering
def elementwise(op: ops.ElementwiseOp, b: Lowering) -> Value:
    return b.map(arithmetic.FORMULAS[op.function], op.result.type.element, *op.operands)


@lowering
def special_function(op: FunctionOp, b: Lowering) -> Value:
    return b.map(special.FORMULAS[op.function], op.result.type.element, *op.operands)


@lowering
def convert_(op: ops.ConvertOp, b: Lowering) -> Value:
    return b.converted(op.operand, op.result.type.element)


@lowering
def compare(op: ops.CompareOp, b: Lowering) -> Value:
    relation, is_total = op.comparison_direction.lower(), op.compare_type == "TOTALORDER"
    return b.map(lambda x, y: arithmetic.compare(x, y, relation, is_total), op.result.type.element, op.lhs, op.rhs)


@lowering
def reduce_precision(op: ops.ReducePrecisionOp, b: Lowering) -> Value:
    format = op.exponent_bits, op.mantissa_bits
    return b.map(lambda x: arithmetic.reduce_precision(x, *format), op.result.type.element, op.operand)


@lowering
def map_(op: ops.MapOp, b: Lowering) -> Value:
    return b.map(lambda *scalars: b.apply(op.body.entry, *scalars)[0], op.result.type.element, *op.inputs)


@lowering
def bitcast_convert(op: ops.BitcastConvertOp, b: Lowering) -> Value:
    source, target, sizes = op.operand.type.element, op.result.type.element, b.sizes(op.operand)
    old, new, rank = bit_width(source), bit_width(target), len(sizes)
    if source is target:
        return op.operand
    if old == new:
        return b.map(lambda x: from_bits(bits_of(x), target), target, op.operand)
    bits = IntegerType(new, "u")

    def part(x: Scalar) -> Scalar:
        whole = bits_of(x)
        return from_bits(
            (whole >> convert(b.position(rank) * new, whole.type)).apply("arith.trunci", type=bits), target
        )

    def whole(*parts: Scalar) -> Scalar:
        shifted = (bits_of(x).apply("arith.extui", type=bits) << number * old for number, x in enumerate(parts))
        return from_bits(reduce(or_, shifted), target)

    if old > new:
        return b.tabulate([*sizes, old // new], target, [Access(op.operand, identity(rank))], part)
    parts = [Access(op.operand, [*identity(rank - 1), AffineConstant(number)]) for number in range(new // old)]
    return b.tabulate(sizes[:-1], target, parts, whole)


@lowering
def batch_norm(op: ops.BatchNormOp, b: Lowering) -> Values:
    element, sizes = op.operand.type.element, b.sizes(op.operand)
    whole, feature = Access(op.operand, identity(len(sizes))), loops(op.feature_index)

    def average(formula: arithmetic.Formula, *vectors: Value) -> Value:
        total = Access(b.full([sizes[op.feature_index]], b.constant(0, working_type(element))), feature)
        inputs = [whole, *(Access(vector, feature) for vector in vectors)]
        (sums,) = b.generic(len(sizes), inputs, [total], lambda *xs: [xs[-1] + formula(*map(widen, xs[:-1]))])
        count = reduce(mul, (sizes[dim] for dim in ops.other_dims(len(sizes), [op.feature_index])), b.index(1))
        return b.map(lambda x: x / convert(count, x.type), element_type(sums.type), sums)

    def normalized(*scalars: Scalar) -> Scalar:
        x, scale, offset, mean, variance = map(widen, scalars)
        return convert((x - mean) * (variance + op.epsilon.value).function("rsqrt") * scale + offset, element)

    moments = []
    if isinstance(op, ops.BatchNormTrainingOp):
        moments = [mean := average(lambda x: x), average(lambda x, m: special.FORMULAS["square"](x - m), mean)]
    inputs = [whole, *(Access(vector, feature) for vector in (*op.operands[1:], *moments))]
    return [b.tabulate(sizes, element, inputs, normalized), *(b.converted(moment, element) for moment in moments)]
