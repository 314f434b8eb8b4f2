"""Replacing the values that were found to be constant."""

from collections.abc import Iterable

from mlopt.interfaces import ConstantLike, is_removable
from mlopt.ir import Block, Operation, Region, Value
from mlopt.rewrite import Rewriter
from mlopt.rewrite.constants import ConstantPool
from mlopt.transforms.sccp.lattice import Constant
from mlopt.transforms.sccp.solver import find_constants


def propagate_constants(root: Operation) -> None:
    """Blocks that cannot run are left as they are. The order of visits is mlir-opt's, as it orders the constants."""
    states, pool = find_constants(root), ConstantPool(Rewriter())

    def replace(value: Value) -> bool:
        state = states.get(value)
        constant = state.materialize(value.type) if isinstance(state, Constant) else None
        if not isinstance(constant, ConstantLike):
            return False
        value.block.insert(constant, value.block.first)
        value.replace_all_uses_with(constant.results[0])
        pool.add(constant)
        return True

    pending = _blocks_of(root.regions)
    while pending:
        block = pending.pop()
        for op in block:
            replaced = [replace(result) for result in op.results]
            if replaced and all(replaced) and is_removable(op):
                op.erase()
            else:
                pending += _blocks_of(op.regions)
        for arg in block.args:
            replace(arg)


def _blocks_of(regions: Iterable[Region]) -> list[Block]:
    return [block for region in regions for block in reversed(region.blocks)]
