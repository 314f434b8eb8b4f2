"""The whole way from buffers that nothing frees to `memref.dealloc`."""

from mlopt.buffers.existing_frees import take_over_frees
from mlopt.buffers.lowering import lower_deallocs
from mlopt.buffers.ownership import Convention, insert_deallocs
from mlopt.buffers.realloc import expand_realloc
from mlopt.buffers.simplification import simplify_deallocs
from mlopt.dialects.bufferization.ops import DeallocOp
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import ReallocOp
from mlopt.ir import Operation
from mlopt.rewrite import GreedyConfig, apply_patterns, canonical_patterns
from mlopt.rewrite.cse import eliminate_common_subexpressions


def _canonicalize(root: Operation) -> None:
    apply_patterns(root, canonical_patterns, GreedyConfig(top_down=True, simplification="normal"))


def deallocate(root: Operation, private_dynamic_ownership: bool) -> None:
    for op in root.find_all(ReallocOp):
        expand_realloc(op, emit_dealloc=False)
    _canonicalize(root)
    kept = take_over_frees(root, not private_dynamic_ownership)
    convention = Convention(root, private_dynamic_ownership)
    for function in root.find_all(FuncOp):
        insert_deallocs(function, convention, kept)
    _canonicalize(root)
    simplify_deallocs(root)
    lower_deallocs(root, root.find_all(DeallocOp))
    eliminate_common_subexpressions(root)
    _canonicalize(root)
