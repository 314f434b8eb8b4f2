"""Which tensors share a buffer if every op is in place, and which must for a function or a loop to copy nothing."""

from collections.abc import Iterator

from mlopt.analysis.loops import is_loop
from mlopt.bufferization.prepare.pinned_results import pins_of
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import DestinationStyle, LoopLike, ParallelLoop, RegionBranch, RegionTerminator
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interfaces.destinations import Reshaping
from mlopt.ir import Operation, Use, Value


def tied_values(op: Operation) -> Iterator[tuple[Use, Value]]:
    """Each operand whose buffer the op hands on, with a result or block argument that gets it."""
    if isinstance(op, LoopLike):
        yield from zip(op.init_uses, op.iter_args, strict=False)
        # Results that are not tied to the inits still get their buffers, if each region keeps them in place.
        pairs = zip(op.init_uses, op.loop_results or op.results, strict=False)
        yield from ((init, result) for init, result in pairs if init.value.type is result.type)
    elif isinstance(op, DestinationStyle):
        yield from ((op.tied_init(result), result) for result in op.results if is_tensor(result))
    elif isinstance(op, Reshaping):
        yield op.operand_uses[0], op.results[0]
    elif isinstance(op, RegionTerminator) and isinstance(loop := op.parent, LoopLike) and loop.loop_results is None:
        yield from _tied_by_exit(op, loop) if isinstance(loop, RegionBranch) else ()


def _tied_by_exit(op: RegionTerminator, loop: RegionBranch) -> Iterator[tuple[Use, Value]]:
    """The terminator that may leave the loop gives the other region its arguments."""
    targets = loop.targets(op.region)
    for target in filter(None, targets) if None in targets else ():
        yield from zip(op.forwarded_uses, loop.inputs_of(target), strict=False)


def is_choice(op: Operation) -> bool:
    """Whether it runs at most one of its regions, once, and each is one block."""
    return isinstance(op, RegionBranch) and all(len(it.blocks) <= 1 for it in op.regions) and not is_loop(op)


def chosen_values(op: Operation) -> Iterator[tuple[Value, Value]]:
    """Each value that a region of a choice yields, with the result that it becomes."""
    for region in op.regions if is_choice(op) else ():
        if region.blocks and isinstance(last := region.entry.last, RegionTerminator):
            yield from zip((use.value for use in last.forwarded_uses), op.results, strict=False)


def pins_in(op: Operation) -> Iterator[tuple[Value, Use]]:
    """The arguments of a function or a loop in whose buffers its terminators must leave a tensor, with those uses."""
    if isinstance(op, FuncOp):
        yield from ((arg, end.operand_uses[number]) for number, arg in pins_of(op).items() for end in op.returns)
    elif isinstance(op, LoopLike) and isinstance(op, RegionBranch) and not isinstance(op, ParallelLoop):
        for region in op.loop_regions:
            if isinstance(last := region.entry.last, RegionTerminator):
                pairs = zip(op.inputs_of(region), last.forwarded_uses, strict=False)
                yield from ((arg, use) for arg, use in pairs if is_tensor(arg) and arg.type is use.value.type)


def tied_source(value: Value) -> Value | None:
    """The operand that hands its buffer on to this result."""
    return next((use.value for use, tied in tied_values(value.op) if tied is value), None) if value.op else None


def first_in_buffer(value: Value) -> Value:
    """The earliest value of the same block that hands its buffer on to this one."""
    while (source := tied_source(value)) and source.block is value.block:
        value = source
    return value
