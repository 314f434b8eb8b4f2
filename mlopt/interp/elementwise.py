"""Rules for ops that apply a kernel to scalars, vectors or tensors."""

from collections.abc import Mapping

from mlopt.interp.data import Data, require_room
from mlopt.interp.faults import require_same_shape
from mlopt.interp.kernels import Kernel
from mlopt.interp.machine import SEMANTICS, Machine, Rule, lanewise
from mlopt.ir import Operation, TensorType
from mlopt.ods import find_op


def operands_of(op: Operation, run: Machine) -> list[Data]:
    """The operands of an elementwise op, once its tensors are seen to have one shape."""
    operands = [run.data(use.value) for use in op.operand_uses]
    if isinstance(op.results[0].type, TensorType):
        first, *others = (run.data(value) for value in op.operands if isinstance(value.type, TensorType))
        for other in others:
            require_same_shape("the operands", first.shape, other.shape)
        require_room(first.array.size, first.array.dtype)
    return operands


def apply(kernel: Kernel, op: Operation, run: Machine) -> Data:
    numbers, result = run.numbers(op.operand_uses[0].value.type), run.numbers(op.results[0].type)
    return kernel.apply(run, numbers, *operands_of(op, run), result=result)


def define_elementwise(dialect: str, kernels: Mapping[str, Kernel]) -> None:
    """Give each of these ops of a dialect the rule that applies its kernel."""
    for name, kernel in kernels.items():
        op_class = find_op(f"{dialect}.{name}")
        assert op_class, name
        SEMANTICS.add([op_class], _rule(kernel))


def _rule(kernel: Kernel) -> Rule:
    return lanewise(lambda op, run: apply(kernel, op, run))
