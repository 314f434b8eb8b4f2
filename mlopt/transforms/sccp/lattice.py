"""What is known of a value, and what an op's folds make of that."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mlopt.interfaces import ConstantLike
from mlopt.ir import Attribute, Builder, InsertPoint, Operation, Type, Value
from mlopt.rewrite import fold, materialize_constant


class Constant(NamedTuple):
    """`dialect` is that of the op which gave the constant, and decides what op it becomes."""

    attr: Attribute
    dialect: str

    def materialize(self, type: Type) -> Operation | None:
        return materialize_constant(self.dialect, self.attr, type)


State = Constant | None
"""None for a value that varies. A value that nothing has reached yet has no state at all."""


def simulate(op: Operation, states: Mapping[Value, State]) -> Sequence[Constant | Value] | None:
    """What `op` folds to if its operands are as in `states`. Folds may change an op, so they get a copy."""
    if isinstance(op, ConstantLike):
        return [Constant(op.constant, op.dialect)]
    builder, stand_ins = Builder(InsertPoint.before(op)), dict[Value, Constant]()

    def operand(value: Value) -> Value:
        state = states[value]
        if state is None or isinstance(value.op, ConstantLike) or not (constant := state.materialize(value.type)):
            return value
        stand_ins[builder.value(constant)] = state
        return constant.results[0]

    copy = builder.add(op.rebuild(list(map(operand, op.operands)), op.result_types))
    outcome = fold(copy)
    for scratch in (copy, *(value.op for value in stand_ins if value.op)):
        scratch.erase()
    if not outcome:
        return None
    return [Constant(p, op.dialect) if isinstance(p, Attribute) else stand_ins.get(p, p) for p in outcome]
