"""Canonicalization of the complex dialect."""

from collections.abc import Sequence

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.arith.ops.flags import allows
from mlopt.dialects.complex import ops
from mlopt.interfaces import constant_of
from mlopt.ir import ArrayAttr, Attribute, ComplexType, FloatAttr, FloatType, Operation, Type, Value
from mlopt.rewrite import Folded, Rewriter, canonicalization, constant_materializer, folder

_ZEROS = (0.0, -0.0)


@constant_materializer("complex")
def materialize(attr: Attribute, type: Type) -> Operation | None:
    return ops.ConstantOp(value=attr, complex=type) if isinstance(attr, ArrayAttr) else None


def _is_constant(value: Value, reals: Sequence[float], imaginaries: Sequence[float]) -> bool:
    """Whether `value` is a constant with one of these numbers in each part. The two zeros are told apart."""
    element = value.type_as(ComplexType).element
    assert isinstance(element, FloatType)
    return constant_of(value) in [
        ArrayAttr((FloatAttr.of(real, element), FloatAttr.of(imaginary, element)))
        for real in reals
        for imaginary in imaginaries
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
def fold_zero(op: ops.AddOp | ops.SubOp) -> Folded:
    """z + -0 -> z and z - 0 -> z. The other zero turns a part of -0 into +0, so it needs `nsz`."""
    zeros = _ZEROS if allows(op.fastmath, "nsz") else [-0.0 if isinstance(op, ops.AddOp) else 0.0]
    return op.lhs if _is_constant(op.rhs, zeros, zeros) else None


@folder
def fold_one(op: ops.MulOp | ops.DivOp) -> Folded:
    """z * 1 -> z, under `nnan` and `nsz`: each part gains the other times zero, which is a NaN for an infinity."""
    return op.lhs if allows(op.fastmath, "nnan", "nsz") and _is_constant(op.rhs, [1.0], _ZEROS) else None


@canonicalization
def spell_out_near_identity(op: ops.AddOp | ops.SubOp | ops.MulOp, rewriter: Rewriter) -> bool:
    """z + 0 -> create(re(z) + 0, im(z) + 0), and likewise z - 0 and z * 1, where they do not fold.

    mlir-opt folds all of them to z, even while it lowers them to LLVM. It leaves this form alone.
    """
    if not _is_constant(op.rhs, [1.0] if isinstance(op, ops.MulOp) else _ZEROS, _ZEROS):
        return False

    def apply(kind: type[arith.FloatBinaryOp], lhs: Value, rhs: Value) -> Value:
        return rewriter.value(kind(lhs=lhs, rhs=rhs, fastmath=op.fastmath))

    a, b, c, d = (rewriter.value(part(complex=z)) for z in op.operands for part in (ops.ReOp, ops.ImOp))
    if isinstance(op, ops.MulOp):
        real = apply(arith.SubFOp, a, apply(arith.MulFOp, b, d))
        imaginary = apply(arith.AddFOp, b, apply(arith.MulFOp, a, d))
    else:
        kind = arith.AddFOp if isinstance(op, ops.AddOp) else arith.SubFOp
        real, imaginary = apply(kind, a, c), apply(kind, b, d)
    rewriter.replace(op, ops.CreateOp.create([real, imaginary], op.result_types))
    return True


# The folds below hold on paper only: the inner op rounds, overflows or crosses a branch cut.


@folder
def fold_added_back(op: ops.AddOp) -> Folded:
    """(a - b) + b -> a, under `reassoc` and `nsz`"""
    for first, second in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if allows(op.fastmath, "reassoc", "nsz") and (inner := first.defined_by(ops.SubOp)) and inner.rhs is second:
            return inner.lhs
    return None


@folder
def fold_taken_back(op: ops.SubOp) -> Folded:
    """(a + b) - b -> a, under `reassoc` and `nsz`"""
    inner = op.lhs.defined_by(ops.AddOp)
    return inner.lhs if inner and inner.rhs is op.rhs and allows(op.fastmath, "reassoc", "nsz") else None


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
