"""What the ops of the gml_st dialect do. The trips of a loop run in order, whatever its iterators say."""

from mlopt.dialects.gml_st.ops import LoopOp
from mlopt.interp import Machine, Runtime, index_data, require_same_shape, semantics
from mlopt.interp.indexing import loop_range
from mlopt.interp.machine import grid_points


@semantics
def loop(op: LoopOp, run: Machine) -> list[Runtime]:
    bounds = (run.indices(numbers, "a loop bound") for numbers in (op.lower_bound, op.upper_bound, op.step))
    bound = {arg: run.values[use.value] for use, arg in op.input_bindings + op.output_bindings}
    carried = op.iter_args
    for point in grid_points(list(map(loop_range, *bounds))):
        yielded = run.run(op.body.entry, [*map(index_data, point), *bound.values()])
        for arg, use in zip(carried, op.yielded_uses, strict=True):
            require_same_shape("an output and its update", run.shape(arg), run.shape(use.value))
        bound.update(zip(carried, yielded, strict=True))
    return [bound[arg] for arg in carried]
