"""What the ops of the cf dialect do."""

import numpy as np

from mlopt.dialects.cf.ops import AssertOp, BranchOp, CondBranchOp, SwitchOp
from mlopt.interfaces import Branch
from mlopt.interp import Fault, Jump, Machine, lanewise, numbers_of, semantics


def _take(op: Branch, successor: int, run: Machine) -> Jump:
    return Jump(op.successors[successor], run.all(use.value for use in op.successor_uses(successor)))


@semantics
@lanewise
def assert_(op: AssertOp, run: Machine) -> None:
    if not np.all(run.array(op.arg, "an assertion")):
        raise Fault(f"assertion failed: {op.msg}")


@semantics
def branch(op: BranchOp, run: Machine) -> Jump:
    return _take(op, 0, run)


@semantics
def conditional_branch(op: CondBranchOp, run: Machine) -> Jump:
    return _take(op, 0 if run.condition(op.condition) else 1, run)


@semantics
def switch(op: SwitchOp, run: Machine) -> Jump:
    flag, numbers = run.array(op.flag, "a branch"), numbers_of(op.flag.type)
    matches = (index for index, (value, _) in enumerate(op.cases, 1) if numbers.wrap(value) == flag)
    return _take(op, next(matches, 0), run)
