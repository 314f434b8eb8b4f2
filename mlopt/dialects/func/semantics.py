"""What the ops of the func dialect do."""

from mlopt.dialects.func.ops import CallIndirectOp, CallOp, ConstantOp
from mlopt.interfaces import FunctionLike
from mlopt.interp import Machine, Runtime, semantics
from mlopt.interp.runner_library import call_external


@semantics
def constant(op: ConstantOp, run: Machine) -> Runtime:
    function = run.symbols.lookup(op, op.value)
    assert isinstance(function, FunctionLike)
    return function


@semantics
def call(op: CallOp | CallIndirectOp, run: Machine) -> list[Runtime]:
    callee = run.symbols.lookup(op, op.callee) if isinstance(op, CallOp) else run.values[op.callee]
    assert isinstance(callee, FunctionLike)
    arguments = run.all(op.arguments)
    return call_external(run, callee, arguments) if callee.is_declaration else run.call(callee, arguments)
