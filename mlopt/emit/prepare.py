"""Rewrites of buffer code that let `--plan-memory` place every buffer, and leave only ops that C has rules for."""

from mlopt.analysis.aliases import view_chain
from mlopt.convert.forall import forall_to_for
from mlopt.convert.linalg_to_loops import relayout_to_map
from mlopt.convert.scf_to_cf import parallel_to_for
from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.func.ops import FuncOp, ReturnOp
from mlopt.dialects.linalg.ops import RelayoutOp
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.ops import ForallOp, ParallelOp
from mlopt.emit.arenas import Arenas
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.interfaces.destinations import Reshaping
from mlopt.ir import FunctionType, MemRefType, Operation, Value, types_of
from mlopt.rewrite import Rewriter

_INTO_OUTPUT = CopyReason("a result is copied into its output array", "return a buffer that the function allocates")


def public_functions(module: Operation) -> list[FuncOp]:
    """Without those that only give the size of another's arena."""
    functions = [op for op in module.regions[0].ops() if isinstance(op, FuncOp) and not op.is_declaration]
    sizers = {arena.size.function for function in functions for arena in Arenas(function).dynamic.values()}
    return [function for function in functions if function.visibility == "public" and function not in sizers]


def simplify_for_one_thread(module: Operation) -> None:
    """Run parallel loops in order, and leave all memory to the arena: none is freed, and none is on the stack."""
    rewriter = Rewriter()
    for op in module.walk_postorder():
        if isinstance(op, ForallOp):
            forall_to_for(op)
        elif isinstance(op, ParallelOp):
            parallel_to_for(op)
        elif isinstance(op, memref.DeallocOp):
            op.erase()
        elif isinstance(op, memref.AllocaOp):
            alloc = memref.AllocOp.create(
                op.operands, op.result_types, dict(op.attrs), segments=op.segments, loc=op.loc
            )
            rewriter.move_before(op).replace(op, alloc)
        elif isinstance(op, RelayoutOp):
            relayout_to_map(op, rewriter.move_before(op))


def allocation_behind(result: Value) -> Value | None:
    """The dense allocation that has the same elements as `result`, in the same order."""
    views = view_chain(result)
    base = views[-1].view_source if views else result
    is_whole = all(isinstance(view, Reshaping | memref.ReshapeOp) for view in views)
    return base if is_whole and isinstance(base.op, memref.AllocOp) and base.op.memref.type.layout is None else None


def allocate_results(function: FuncOp) -> None:
    """Give each buffer that is returned an allocation of its own, which runs once. It stands for the caller's array."""
    returns = function.returns
    for last in returns:
        taken: set[Value] = set()
        for use in last.operand_uses:
            if not isinstance(use.value.type, MemRefType):
                continue
            base = allocation_behind(use.value)
            runs_once = base is not None and (base.block is last.block or base.block is function.body.entry)
            if base is None or base in taken or not runs_once or len(returns) > 1:
                use.set(base := _copied(use.value, last))
            taken.add(base)
    if returns:
        function.function_type = FunctionType(function.function_type.inputs, types_of(returns[0].values))


def _copied(buffer: Value, before: ReturnOp) -> Value:
    rewriter = Rewriter().move_before(before)
    type = buffer.type
    assert isinstance(type, MemRefType)
    sizes = sizes_of(rewriter, buffer)
    dynamic = [index_value(rewriter, sizes[dim]) for dim in type.dynamic_dims]
    copy = rewriter.value(memref.AllocOp(dynamic_sizes=dynamic, memref=type.replace(layout=None)))
    add_explained(rewriter, memref.CopyOp(source=buffer, target=copy), _INTO_OUTPUT)
    return copy
