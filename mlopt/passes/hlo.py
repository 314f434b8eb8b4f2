"""The bufferization passes of mlir-hlo."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.analysis.call_graph import CallGraph
from mlopt.bufferization.gradual.op_filter import OpFilter
from mlopt.bufferization.gradual.partial import (
    CONTROL_FLOW,
    bufferize_partly,
    remove_materializations,
    tensors_to_memrefs,
)
from mlopt.bufferization.gradual.tiled_loops import bufferize_tiled_loops, donated_arguments
from mlopt.bufferization.one_shot import bufferize
from mlopt.bufferization.rewrite.builder import MemRefBuilder
from mlopt.convert.gml_st_to_scf import lower_tiled_loops
from mlopt.dialects.bufferization.ops import ToTensorOp
from mlopt.dialects.func.callers import tensor_boundaries
from mlopt.dialects.gml_st.ops import LoopOp
from mlopt.dialects.mhlo.ops import CustomCallOp
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import touches_tensors, with_wrapper
from mlopt.ir import Operation
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.passes.one_shot import Alignment
from mlopt.rewrite.conversion import (
    ConversionTarget,
    TypeConverter,
    apply_full_conversion,
    apply_partial_conversion,
    convert_control_flow,
    convert_functions,
)

_EARLY_ALIGNMENT = 128
_COMPUTE_OPS = OpFilter().allow("bufferization", "linalg", "shape", "tensor", "vector", "scf.forall")

_FINAL_DIALECTS = (
    "affine", "arith", "bufferization", "cf", "complex", "func", "index", "linalg", "lmhlo", "math", "memref", "scf",
    "shape", "tensor", "ub", "vector",
)  # fmt: skip
_NEVER_FINAL = "generate", "extract", "from_elements", "cast", "dim", "rank", "expand_shape", "collapse_shape"
_FINAL_ON_BUFFERS = "arith.constant", "arith.index_cast", "arith.select", "func.constant", "gml_st.loop", "gml_st.yield"


def _is_in_tiled_loop(op: Operation) -> bool:
    return isinstance(with_wrapper(op).parent, LoopOp)


def _bufferize_calls_without_tensors(root: Operation) -> None:
    """Bufferization visits only the ops on tensors, yet every custom call must leave the mhlo dialect."""
    builder = MemRefBuilder(Context(Options()))
    for call in root.find_all(CustomCallOp):
        if not touches_tensors(call) and (model := builder.context.model_of(call)):
            model.bufferize(call, builder.move_before(call))
            call.erase()


def _without_compute_ops(converter: TypeConverter, exempt: OpFilter) -> ConversionTarget:
    target = ConversionTarget()
    target.illegal("mhlo")
    compute_ops = (
        "linalg",
        "tensor.extract_slice",
        "tensor.insert_slice",
        "vector.transfer_read",
        "vector.transfer_write",
    )
    target.legal(*compute_ops, when=exempt.allow(converter.is_legal))
    return target


class ComputeOpAndFuncBufferize(Pass):
    """Bufferize compute ops, functions and control flow, but not tiled loops or tensor constants."""

    anchor = "builtin.module"

    def run(self, op: Operation, context: PassContext) -> None:
        _bufferize_calls_without_tensors(op)
        bufferize_partly(op, _COMPUTE_OPS.allow("mhlo").deny(_is_in_tiled_loop), _EARLY_ALIGNMENT)
        donated, converter = donated_arguments(op), tensors_to_memrefs()
        target = _without_compute_ops(converter, exempt=OpFilter().allow(_is_in_tiled_loop))
        patterns = convert_functions(target, converter, tensor_boundaries(context.analyses.get(CallGraph, op)))
        patterns += convert_control_flow(target, converter, *CONTROL_FLOW)
        apply_partial_conversion(op, target, patterns, converter)
        for stand_in in (user for arg in donated for user in arg.users if isinstance(user, ToTensorOp)):
            stand_in.writable = True


class TiledLoopBufferize(Pass):
    """Bufferize each gml_st.loop and its body, in place wherever that is safe."""

    anchor = "func.func"

    def run(self, op: Operation, context: PassContext) -> None:
        bufferize_tiled_loops(op, _EARLY_ALIGNMENT)
        converter = tensors_to_memrefs()
        apply_partial_conversion(op, _without_compute_ops(converter, exempt=OpFilter()), (), converter)


@dataclass(frozen=True, kw_only=True)
class FinalBufferize(Pass):
    """Bufferize what computeop-and-func-bufferize left, and fail on any op that should be gone by now."""

    anchor = "builtin.module"

    alignment: Annotated[int, Alignment, Help("byte alignment of new buffers and globals; 0 for none")] = 64

    def run(self, op: Operation, context: PassContext) -> None:
        bufferize_partly(op, _COMPUTE_OPS.allow("arith", "chlo"), self.alignment)
        target, converter = ConversionTarget(), tensors_to_memrefs()
        target.legal("builtin.module", *_FINAL_DIALECTS)
        target.illegal(*(f"tensor.{name}" for name in _NEVER_FINAL))
        target.legal(*_FINAL_ON_BUFFERS, when=converter.is_legal)
        patterns = remove_materializations(target) + convert_control_flow(target, converter, *CONTROL_FLOW)
        apply_full_conversion(op, target, patterns, converter)


class HloOneShotBufferize(Pass):
    """One-Shot Bufferize of a whole module, with identity layouts in signatures."""

    anchor = "builtin.module"

    def run(self, op: Operation, context: PassContext) -> None:
        for nested in op.walk():
            if nested.dialect == "chlo" and nested.is_used:
                raise nested.loc.error("op was not bufferized").hint("lower the chlo dialect first")
        _bufferize_calls_without_tensors(op)
        options = Options(
            allow_return_allocs_from_loops=True,
            bufferize_function_boundaries=True,
            function_boundary_type_conversion="identity-layout-map",
        )
        bufferize(op, options)


class ConvertGmlStToSCF(Pass):
    """Lower each gml_st.loop to a nest of scf.for."""

    def run(self, op: Operation, context: PassContext) -> None:
        lower_tiled_loops(op)
