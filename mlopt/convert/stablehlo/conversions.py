"""A number in another type, and the bits of a number."""

from mlopt.convert.stablehlo.scalars import Scalar, Size
from mlopt.dialects.stablehlo.ops import category_of
from mlopt.ir import F32, INDEX, FloatType, IntegerType, Type, bit_width
from mlopt.ir.elements import scalar_type
from mlopt.ir.types import signless


def convert(x: Scalar, type: Type) -> Scalar:
    """What `stablehlo.convert` makes of it."""
    target = category_of(type)
    if x.type is type:
        return x
    if target == "complex":
        return convert(x.real, scalar_type(type)).with_imag(convert(x.imag, scalar_type(type)))
    if x.category == "complex":
        return convert(x.real, type)
    if target == "boolean":
        return x.compare("ne", 0)
    if x.category == "float":
        return _resize_float(x, type) if target == "float" else _saturate(widen(x), type)
    is_signed = x.category == "signed"
    if target == "float":
        integer = convert(x, IntegerType(64)) if x.type is INDEX else x
        return integer.apply("arith.sitofp" if is_signed else "arith.uitofp", type=type)
    if INDEX in (x.type, type):
        return x.apply("arith.index_cast" if is_signed else "arith.index_castui", type=type)
    if x.value.type is signless(type):
        return x.viewed_as(type)
    return x.apply(
        "arith.trunci" if x.width > bit_width(type) else "arith.extsi" if is_signed else "arith.extui", type=type
    )


def _resize_float(x: Scalar, type: Type) -> Scalar:
    if x.width == bit_width(type):
        return widen(x).apply("arith.truncf", type=type)
    return x.apply("arith.extf" if x.width < bit_width(type) else "arith.truncf", type=type)


def _saturate(x: Scalar, type: Type) -> Scalar:
    is_signed = category_of(type) == "signed"
    low = -(1 << bit_width(type) - 1) if is_signed else 0
    limit = low + (1 << bit_width(type))
    inside = x.apply("arith.fptosi" if is_signed else "arith.fptoui", type=type)
    return x.compare("ne", x).choose(0, (x <= low).choose(low, (x >= limit).choose(limit - 1, inside)))


def working_type(type: Type) -> Type:
    """The type in which a formula of several steps is computed: f32 for any narrower float."""
    return F32 if isinstance(type, FloatType) and type.width < 32 else type


def widen(x: Scalar) -> Scalar:
    return convert(x, working_type(x.type))


def to_index(x: Scalar) -> Size:
    """An unsigned number that no index can hold becomes the largest index, which is out of any bounds too."""
    if x.category == "unsigned" and x.width == 64:
        x = x.combine("min", 2**63 - 1)
    index = convert(x, INDEX)
    return index if index.known is None else index.known


def bits_of(x: Scalar) -> Scalar:
    """As an unsigned integer."""
    type = IntegerType(x.width, "u")
    if x.category == "complex":
        raise x.builder.loc.error(
            "cannot lower a 'stablehlo.bitcast_convert' between complex types of different widths"
        )
    return (
        x.apply("arith.bitcast", type=type) if x.category == "float" else x.viewed_as(x.type if x.width == 1 else type)
    )


def from_bits(bits: Scalar, type: Type) -> Scalar:
    return bits.apply("arith.bitcast", type=type) if category_of(type) == "float" else bits.viewed_as(type)


def ordered_key(x: Scalar) -> Scalar:
    """A number that compares as `x` does in the total order: -NaN < -inf < -0 < 0 < inf < NaN."""
    if x.category != "float":
        return x
    bits = x.apply("arith.bitcast", type=IntegerType(x.width))
    return (bits < 0).choose(bits ^ (1 << x.width - 1) - 1, bits)
