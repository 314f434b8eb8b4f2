"""Makes a result leave in the argument that asks for it with `tf.aliasing_output`.

    func.func @f(%a {tf.aliasing_output = 0}) {        %same = tensor.cast %r
      return %r                                   ->   %in_a = bufferization.materialize_in_destination %same in %a
    }                                                  return %in_a

That is a copy, unless `%r` was computed in `%a`. The cast changes nothing, but gives the in-place analysis a place to
save a returned tensor that one of these writes would destroy, as when two results swap their arguments.
"""

from mlopt.dialects.bufferization.ops import MaterializeInDestinationOp
from mlopt.dialects.func.ops import FuncOp, ReturnOp
from mlopt.dialects.tensor.ops import CastOp
from mlopt.interfaces import Branch, RegionTerminator
from mlopt.interfaces.bufferization.tensors import is_builtin_tensor, with_wrapper
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.interfaces.donation import ALIASING_OUTPUT, requested_results
from mlopt.ir import BaseMemRefType, Builder, Operation, RankedTensorType, Use, Value, bool_attr

_NOT_IN_PLACE = CopyReason(
    f"{ALIASING_OUTPUT} pins a result to an argument, and it was computed elsewhere",
    "finish reading the argument before the result is computed",
)


def pin_results(root: Operation) -> None:
    for function in root.find_all(FuncOp):
        if pins := pins_of(function):
            for use in [use for argument in pins.values() for use in argument.uses if _is_forwarded(use)]:
                _allow_copy(use)
            for op in function.returns:
                _write_to_arguments(op, pins)


def pins_of(function: FuncOp) -> dict[int, Value]:
    """For each pinned result, its tensor argument. Refuses a request that cannot be met."""
    if function.is_declaration:
        return {}
    arguments = {result: function.body.entry.args[index] for result, index in requested_results(function).items()}
    pins: dict[int, Value] = {
        result: arg for result, arg in arguments.items() if not isinstance(arg.type, BaseMemRefType)
    }
    for result, argument in pins.items():
        if fault := _fault(function, result, argument):
            place = f"result {result} of @{function.sym_name} to argument {argument.index}"
            raise function.loc.error(f"'{ALIASING_OUTPUT}' cannot pin {place}: {fault}")
    return pins


def _fault(function: FuncOp, result: int, argument: Value) -> str | None:
    if not isinstance(argument.type, RankedTensorType):
        return f"'{argument.type}' is not a ranked tensor"
    if (type := function.signature.results[result]) is not argument.type:
        return f"their types are '{type}' and '{argument.type}'"
    if function.argument_attr(argument.index, "bufferization.writable") is bool_attr(False):
        return "the argument is marked as not writable"
    return None


def _is_forwarded(use: Use) -> bool:
    """A branch or a yield never copies, so it would tie the argument to whatever else reaches the same place."""
    return isinstance(use.op, Branch | RegionTerminator) and not isinstance(use.op, ReturnOp)


def _allow_copy(use: Use) -> None:
    use.set(Builder().move_before(with_wrapper(use.op)).value(CastOp(source=use.value, dest=use.value.type)))


def _write_to_arguments(op: ReturnOp, pins: dict[int, Value]) -> None:
    builder = Builder().move_before(op)
    moving = {result: argument for result, argument in pins.items() if op.values[result] is not argument}
    for use in op.operand_uses if moving else ():
        if is_builtin_tensor(use.value) and pins.get(use.index) is not use.value:
            _allow_copy(use)
    for result, argument in moving.items():
        use = op.operand_uses[result]
        write = MaterializeInDestinationOp(source=use.value, dest=argument, result=argument.type)
        use.set(add_explained(builder, write, _NOT_IN_PLACE).results[0])
