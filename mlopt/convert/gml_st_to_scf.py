"""Lowers `gml_st.loop`, on tensors or on buffers, to a nest of `scf.for`."""

from mlopt.convert.forall import close_nest, open_nest
from mlopt.dialects.gml_st.ops import LoopOp
from mlopt.dialects.memref.ops import CopyOp
from mlopt.ir import Operation
from mlopt.rewrite import Rewriter


def lower_tiled_loops(root: Operation) -> None:
    rewriter = Rewriter()
    for loop in root.find_all(LoopOp):
        _lower(loop, rewriter.move_before(loop))


def _lower(loop: LoopOp, rewriter: Rewriter) -> None:
    """No loop becomes `scf.parallel`: "parallel" is only the default, and a trip may write a whole output."""
    bounds = list(zip(loop.lower_bound, loop.upper_bound, loop.step, strict=True))
    nest, carried = open_nest(bounds, [use.value for use in loop.init_uses], rewriter)
    current = dict(zip(loop.iter_args, carried, strict=True))
    bound = [current.get(arg, use.value) for use, arg in loop.input_bindings + loop.output_bindings]
    copies = [op for op in loop.body.entry if isinstance(op, CopyOp)]
    yielded = rewriter.inline_body(loop.body.entry, rewriter.point, [*(it.induction_variable for it in nest), *bound])
    for copy in copies:
        if copy.source is copy.target:
            rewriter.erase(copy)
    rewriter.replace(loop, close_nest(nest, yielded, rewriter))
