"""Makes a loop keep each tensor in one buffer, by copying a trip's new buffer back into the argument's.

Invariant: the copy is the trip's last op, when nothing needs the argument's old contents any more.
"""

from typing import NamedTuple

from mlopt.bufferization.analysis.donation import is_kept_by_caller
from mlopt.bufferization.analysis.in_place import Analysis
from mlopt.bufferization.rewrite.copies import Copy
from mlopt.dialects.bufferization.ops import MaterializeInDestinationOp
from mlopt.interfaces import FunctionLike
from mlopt.interfaces.bufferization.control_flow import LoopModel
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import Builder, Use, Value

_NEW_BUFFER = CopyReason(
    "a loop keeps its tensor in one buffer, and this trip's result is in another",
    "compute what the loop yields with its iter_arg as the destination",
)
CALLERS_INIT = CopyReason(
    "a loop needs a buffer of its own, and the caller's argument is not donated",
    "mark the argument `bufferization.writable = true`",
    options=("donate-arguments",),
)


class NonEquivalentYield(NamedTuple):
    """A loop yields another buffer than that of its argument."""

    init: Use
    arg: Value
    yielded: Use


def non_equivalent_yields(analysis: Analysis) -> list[NonEquivalentYield]:
    """Only those whose shape is sure to be the same in every trip."""
    return [
        NonEquivalentYield(init, arg, yielded)
        for op, model in analysis.flow.modelled
        if isinstance(model, LoopModel)
        for init, arg, yielded in model.round_trips(op, analysis)
        if not analysis.are_equivalent(arg, yielded.value)
    ]


def copies_of_inits(yields: list[NonEquivalentYield], analysis: Analysis) -> list[Copy]:
    """Copying back writes to the init's buffer, which the program may never have done."""
    donated, root = analysis.flow.context.options.donate_arguments, analysis.flow.order.root
    arguments = root.code.entry.args if yields and isinstance(root, FunctionLike) else ()
    kept = [argument for argument in arguments if is_tensor(argument) and is_kept_by_caller(argument, donated)]
    inits = dict.fromkeys(init for init, _, _ in yields if init not in analysis.copies)
    return [Copy(init, CALLERS_INIT) for init in inits if any(analysis.may_alias(init.value, each) for each in kept)]


def copy_back(yields: list[NonEquivalentYield]) -> None:
    """The planned copies are in by now, so no yield shares a buffer with another yield's argument."""
    for _, arg, yielded in yields:
        write = MaterializeInDestinationOp(source=yielded.value, dest=arg, result=arg.type)
        yielded.set(add_explained(Builder().move_before(yielded.op), write, _NEW_BUFFER).results[0])
