"""Canonicalization of the complex dialect."""

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.arith.ops.flags import allows
from mlopt.dialects.complex import ops
from mlopt.interfaces import constant_of
from mlopt.ir import ArrayAttr, Attribute, ComplexType, FloatAttr, Operation, Type, Value
from mlopt.rewrite import Folded, Rewriter, canonicalization, constant_materializer, folder


@constant_materializer("complex")
def materialize(attr: Attribute, type: Type) -> Operation | None:
    return ops.ConstantOp(value=attr, complex=type) if isinstance(attr, ArrayAttr) else None


def _is_real_constant(value: Value, real: float) -> bool:
    element = value.type.element
    return constant_of(value) in [
        ArrayAttr((FloatAttr.of(real, element), FloatAttr.of(z, element))) for z in (0.0, -0.0)
    ]


@folder
def fold_reassembly(op: ops.CreateOp) -> Folded:
    """create(re(z), im(z)) -> z"""
    real, imaginary = op.real.defined_by(ops.ReOp), op.imaginary.defined_by(ops.ImOp)
    return real.complex if real and imaginary and real.complex is imaginary.complex else None


@folder
def fold_part(op: ops.ReOp | ops.ImOp) -> Folded:
    """re(create(a, b)) -> a; constants"""
    side = isinstance(op, ops.ImOp)
    if isinstance(constant := constant_of(op.complex), ArrayAttr):
        return constant.elements[side]
    create = op.complex.defined_by(ops.CreateOp)
    return create.operands[side] if create else None


@folder
def fold_involution(op: ops.NegOp | ops.ConjOp) -> Folded:
    """-(-z) -> z"""
    inner = op.complex.defined_by(type(op))
    return inner.complex if inner else None


@folder
def fold_neutral(op: ops.AddOp | ops.SubOp | ops.MulOp | ops.DivOp) -> Folded:
    """z + 0 -> z; z * 1 -> z"""
    return op.lhs if _is_real_constant(op.rhs, float(isinstance(op, ops.MulOp | ops.DivOp))) else None


# The folds below hold on paper only: the inner op rounds, overflows or crosses a branch cut.


@folder
def fold_added_back(op: ops.AddOp) -> Folded:
    """(a - b) + b -> a, under `reassoc`"""
    for first, second in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if allows(op.fastmath, "reassoc") and (inner := first.defined_by(ops.SubOp)) and inner.rhs is second:
            return inner.lhs
    return None


@folder
def fold_taken_back(op: ops.SubOp) -> Folded:
    """(a + b) - b -> a, under `reassoc`"""
    inner = op.lhs.defined_by(ops.AddOp)
    return inner.lhs if inner and inner.rhs is op.rhs and allows(op.fastmath, "reassoc") else None


@folder
def fold_inverse(op: ops.LogOp | ops.ExpOp) -> Folded:
    """exp(log(z)) -> z and log(exp(z)) -> z, under `reassoc`"""
    inner = op.complex.defined_by(ops.ExpOp if isinstance(op, ops.LogOp) else ops.LogOp)
    return inner.complex if inner and allows(op.fastmath, "reassoc") else None


@folder
def fold_bitcast(op: ops.BitcastOp) -> Folded:
    """A cast to the same type does nothing."""
    return op.operand if op.operand.type is op.result.type else None


@canonicalization
def merge_complex_bitcast(op: ops.BitcastOp, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x)"""
    if not isinstance(inner := op.operand.op, ops.BitcastOp | arith.BitcastOp):
        return False
    (source,), type = inner.operands, op.result.type
    complex_ends = isinstance(source.type, ComplexType) + isinstance(type, ComplexType)
    if complex_ends == 2 and source.type is not type:
        return False
    rewriter.replace(op, (ops.BitcastOp if complex_ends else arith.BitcastOp).create([source], [type]))
    return True


@canonicalization
def part_of_negation(op: ops.ReOp | ops.ImOp, rewriter: Rewriter) -> bool:
    """re(-create(a, b)) -> -a"""
    negation = op.complex.defined_by(ops.NegOp)
    if negation is None or not (create := negation.complex.defined_by(ops.CreateOp)):
        return False
    rewriter.replace(op, arith.NegFOp(operand=create.operands[isinstance(op, ops.ImOp)]))
    return True
