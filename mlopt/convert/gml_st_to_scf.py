"""Lowers `gml_st.loop`, on tensors or on buffers, to a nest of `scf.for`."""

from mlopt.dialects.gml_st.ops import LoopOp
from mlopt.dialects.memref.ops import CopyOp
from mlopt.dialects.scf.ops import ForOp, YieldOp
from mlopt.ir import InsertPoint, Operation, Value
from mlopt.rewrite import Rewriter


def lower_tiled_loops(root: Operation) -> None:
    rewriter = Rewriter()
    for loop in root.find_all(LoopOp):
        _lower(loop, rewriter.move_before(loop))


def _lower(loop: LoopOp, rewriter: Rewriter) -> None:
    """No loop becomes `scf.parallel`: "parallel" is only the default, and a trip may write a whole output."""
    body, carried = loop.body.entry, [use.value for use in loop.init_uses]
    counters: list[Value] = []
    nest: list[ForOp] = []
    for bounds in zip(loop.lower_bound, loop.upper_bound, loop.step, strict=True):
        nest.append(inner := rewriter.add(ForOp.of(*bounds, carried)))
        counters.append(inner.induction_variable)
        carried, rewriter.point = list(inner.iter_args), InsertPoint.start_of(inner.body.entry)
    current = dict(zip(loop.iter_args, carried, strict=True))
    bound = [current.get(arg, use.value) for use, arg in loop.input_bindings + loop.output_bindings]
    terminator, copies = body.terminator, [op for op in body if isinstance(op, CopyOp)]
    rewriter.inline_block(body, rewriter.point, counters + bound)
    results = terminator.operands
    for op in (terminator, *(copy for copy in copies if copy.source is copy.target)):
        rewriter.erase(op)
    for inner in reversed(nest) if results else ():
        rewriter.point = InsertPoint.end_of(inner.body.entry)
        rewriter.add(YieldOp(values=results))
        results = list(inner.results)
    rewriter.replace(loop, results)
