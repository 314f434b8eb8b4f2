"""What the ops of the index dialect compute."""

from mlopt.dialects.index.ops import BoolConstantOp, CmpOp, ConstantOp, SizeOfOp
from mlopt.interp import Data, Machine, index_data, lanewise, semantics
from mlopt.interp.elementwise import apply, define_elementwise
from mlopt.interp.kernels import INTEGER_COMPARISONS, KERNELS, SIGN_EXTEND, ZERO_EXTEND

# Each is named as in arith, less the final `i`.
define_elementwise("index", {name.removesuffix("i"): kernel for name, kernel in KERNELS.items() if name.endswith("i")})
define_elementwise("index", {"casts": SIGN_EXTEND, "castu": ZERO_EXTEND})


@semantics
@lanewise
def constant(op: ConstantOp | BoolConstantOp, run: Machine) -> Data:
    return run.constant(op.attrs["value"])


@semantics
@lanewise
def compare(op: CmpOp, run: Machine) -> Data:
    return apply(INTEGER_COMPARISONS[op.pred], op, run)


@semantics
@lanewise
def size_of(op: SizeOfOp, run: Machine) -> Data:
    return index_data(run.index_width)
