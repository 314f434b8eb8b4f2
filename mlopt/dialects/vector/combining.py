"""The op of arith that each combining kind stands for."""

from mlopt.dialects.arith import ops as arith
from mlopt.ir import FloatType, Type, element_type
from mlopt.ods import Op, is_signless_or_index

FLOAT_COMBINERS: dict[str, type[Op]] = {
    "add": arith.AddFOp,
    "mul": arith.MulFOp,
    "minnumf": arith.MinNumFOp,
    "maxnumf": arith.MaxNumFOp,
    "minimumf": arith.MinimumFOp,
    "maximumf": arith.MaximumFOp,
}
INTEGER_COMBINERS: dict[str, type[Op]] = {
    "add": arith.AddIOp,
    "mul": arith.MulIOp,
    "minui": arith.MinUIOp,
    "minsi": arith.MinSIOp,
    "maxui": arith.MaxUIOp,
    "maxsi": arith.MaxSIOp,
    "and": arith.AndIOp,
    "or": arith.OrIOp,
    "xor": arith.XOrIOp,
}


def combiner_of(kind: str, type: Type) -> type[Op] | None:
    element = element_type(type)
    if is_signless_or_index(element):
        return INTEGER_COMBINERS.get(kind)
    return FLOAT_COMBINERS.get(kind) if isinstance(element, FloatType) else None
