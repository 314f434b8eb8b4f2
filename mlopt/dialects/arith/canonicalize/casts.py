"""Folds and patterns of conversions."""

import math

from mlopt.dialects.arith import ops
from mlopt.dialects.arith.evaluation import exact_float, float_type, fold_elements, splat_bits
from mlopt.dialects.arith.ops.flags import allows, spell_overflow
from mlopt.interfaces import width_of
from mlopt.ir import FloatType, Value
from mlopt.ir.attributes import to_signed
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder

_SIGNED = (ops.ExtSIOp, ops.IndexCastOp, ops.SIToFPOp, ops.FPToSIOp)


def precision(type: FloatType) -> int:
    """Integers of this many bits are exact, if they are in range."""
    return type.format.mantissa_bits + 1


def is_exact(op: ops.SIToFPOp | ops.UIToFPOp) -> bool:
    """Whether the conversion neither rounds nor overflows, whatever the integer."""
    type, signed = float_type(op.result), isinstance(op, ops.SIToFPOp)
    digits = width_of(op.source) - signed
    return digits <= precision(type) and all(map(type.format.holds, (0, (1 << digits) - (not signed))))


def _read_integer(op: ops.CastOp, bits: int) -> int:
    return to_signed(bits, width_of(op.source)) if isinstance(op, _SIGNED) else bits


def _convert_instead(op: ops.CastOp, source: Value) -> Folded:
    op.source = source
    return IN_PLACE


@folder
def fold_repeated_extension(op: ops.ExtSIOp | ops.ExtUIOp) -> Folded:
    """ext(ext(x)) -> ext(x)"""
    inner = op.source.defined_by(type(op))
    return _convert_instead(op, inner.source) if inner else None


@folder
def fold_truncation(op: ops.TruncIOp) -> Folded:
    """trunc(ext(x)) -> x or trunc(x); trunc(trunc(x)) -> trunc(x)"""
    inner = op.source.op
    if not isinstance(inner, ops.ExtSIOp | ops.ExtUIOp | ops.TruncIOp):
        return None
    if inner.source.type is op.result.type:
        return inner.source
    if width_of(inner.source) <= width_of(op.result):
        return None
    if isinstance(inner, ops.TruncIOp):
        op.overflow_flags = spell_overflow(set(op.overflow_flags.split(", ")) & set(inner.overflow_flags.split(", ")))
    return _convert_instead(op, inner.source)


@folder
def fold_resized_integer(op: ops.ExtSIOp | ops.ExtUIOp | ops.TruncIOp | ops.IndexCastOp | ops.IndexCastUIOp) -> Folded:
    return fold_elements(op, lambda bits: _read_integer(op, bits))


@folder
def fold_integer_to_float(op: ops.SIToFPOp | ops.UIToFPOp) -> Folded:
    def kernel(bits: int) -> int | None:
        number, format = _read_integer(op, bits), float_type(op.result).format
        return format.encode(number) if format.signed or number > 0 else None

    return fold_elements(op, kernel)


@folder
def fold_float_to_integer(op: ops.FPToSIOp | ops.FPToUIOp) -> Folded:
    def kernel(bits: int) -> int | None:
        number, count = exact_float(bits, float_type(op.source)), 1 << width_of(op.result)
        least = -count // 2 if isinstance(op, _SIGNED) else 0
        return int(number) if number is not None and least - 1 < number < least + count else None

    return fold_elements(op, kernel)


@folder
def fold_float_extension(op: ops.ExtFOp) -> Folded:
    """extf(truncf(x)) -> x, if both may be contracted"""
    inner = op.source.defined_by(ops.TruncFOp)
    if inner and inner.source.type is op.result.type and all(allows(cast.fastmath, "contract") for cast in (op, inner)):
        return inner.source
    return None


@folder
def fold_float_truncation(op: ops.TruncFOp) -> Folded:
    """truncf(extf(x)) -> x or truncf(x)"""
    inner = op.source.defined_by(ops.ExtFOp)
    if inner is None or not float_type(inner.result).format.includes(float_type(inner.source).format):
        return None
    if width_of(inner.source) > width_of(op.result):
        return _convert_instead(op, inner.source)
    return inner.source if inner.source.type is op.result.type else None


@folder
def fold_resized_float(op: ops.ExtFOp | ops.TruncFOp) -> Folded:
    """A constant folds only if nothing is lost, so that the rounding mode does not matter."""

    def kernel(bits: int) -> int | None:
        source, target = float_type(op.source), float_type(op.result)
        if (number := exact_float(bits, source)) is None:
            return None
        converted = target.format.encode(number)
        back = target.format.decode(converted)
        return converted if math.isnan(back) == math.isnan(number) and source.format.encode(back) == bits else None

    return fold_elements(op, kernel)


@folder
def fold_bitcast(op: ops.BitcastOp) -> Folded:
    return fold_elements(op, lambda bits: bits) or (op.source if op.source.type is op.result.type else None)


@canonicalization
def bitcast_of_bitcast(op: ops.BitcastOp, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x)"""
    inner = op.source.op
    if inner is None or inner.name not in ("arith.bitcast", "complex.bitcast"):
        return False
    rewriter.replace(op, inner.create(inner.operands, op.result_types))
    return True


@canonicalization
def sign_extension_of_unsigned(op: ops.ExtSIOp, rewriter: Rewriter) -> bool:
    """extsi(extui(x)) -> extui(x)"""
    if not (inner := op.source.defined_by(ops.ExtUIOp)):
        return False
    rewriter.replace(op, ops.ExtUIOp(source=inner.source, result=op.result.type))
    return True


@canonicalization
def truncation_of_longer_extension(op: ops.TruncIOp, rewriter: Rewriter) -> bool:
    """trunc(ext(x)) -> ext(x)"""
    inner = op.source.op
    if not isinstance(inner, ops.ExtSIOp | ops.ExtUIOp) or width_of(inner.source) >= width_of(op.result):
        return False
    rewriter.replace(op, type(inner)(source=inner.source, result=op.result.type))
    return True


@canonicalization
def truncation_of_signed_shift(op: ops.TruncIOp, rewriter: Rewriter) -> bool:
    """trunc(shrsi(x, n)) -> trunc(shrui(x, n)), if just the n bits that came in are dropped"""
    shift = op.source.defined_by(ops.ShRSIOp)
    if shift is None or splat_bits(shift.rhs) != width_of(op.source) - width_of(op.result):
        return False
    unsigned = rewriter.value(ops.ShRUIOp(lhs=shift.lhs, rhs=shift.rhs, exact=shift.exact))
    rewriter.replace(op, ops.TruncIOp(source=unsigned, result=op.result.type))
    return True


@canonicalization
def truncation_of_converted_integer(op: ops.TruncFOp, rewriter: Rewriter) -> bool:
    """truncf(sitofp(x)) -> sitofp(x), if the first conversion is exact: rounding twice may differ from once"""
    inner = op.source.op
    if not isinstance(inner, ops.SIToFPOp | ops.UIToFPOp) or op.roundingmode or not is_exact(inner):
        return False
    rewriter.replace(op, type(inner)(source=inner.source, result=op.result.type))
    return True


@canonicalization
def index_cast_round_trip(op: ops.IndexCastOp | ops.IndexCastUIOp, rewriter: Rewriter) -> bool:
    """index_cast(index_cast(x)) -> x, if the type in between holds all of x"""
    inner = op.source.defined_by(type(op))
    if inner is None or inner.source.type is not op.result.type or width_of(op.source) < width_of(op.result):
        return False
    rewriter.replace(op, inner.source)
    return True


@canonicalization
def index_cast_of_extension(op: ops.IndexCastOp | ops.IndexCastUIOp, rewriter: Rewriter) -> bool:
    """index_cast(extsi(x)) -> index_cast(x)"""
    if not (inner := op.source.defined_by(ops.ExtSIOp if isinstance(op, _SIGNED) else ops.ExtUIOp)):
        return False
    rewriter.replace(op, type(op)(source=inner.source, result=op.result.type))
    return True
