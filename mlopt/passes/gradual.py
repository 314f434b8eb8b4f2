"""The passes that bufferize one dialect at a time."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from mlopt.analysis.call_graph import CallGraph
from mlopt.bufferization.gradual.op_filter import OpFilter, Rule
from mlopt.bufferization.gradual.partial import (
    CONTROL_FLOW,
    bufferize_partly,
    is_by_product,
    remove_materializations,
    tensors_to_memrefs,
)
from mlopt.dialects.func.callers import tensor_boundaries
from mlopt.interfaces import FunctionLike
from mlopt.ir import Operation
from mlopt.memory.placement.new_allocations import hoist_allocations
from mlopt.ods import UnregisteredOp
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.passes.one_shot import Alignment
from mlopt.rewrite.conversion import (
    ConversionTarget,
    apply_full_conversion,
    apply_partial_conversion,
    convert_control_flow,
    convert_functions,
)


def _bufferize(root: Operation, *rules: Rule, alignment: int = 64) -> None:
    """The bufferization dialect goes along with any other, as the copies are made with its ops."""
    hoist_allocations(root, bufferize_partly(root, OpFilter().allow("bufferization", *rules), alignment))


@dataclass(frozen=True, kw_only=True)
class DialectBufferize(Pass):
    dialect: ClassVar[str]

    def run(self, op: Operation, context: PassContext) -> None:
        _bufferize(op, self.dialect)


class BufferizationBufferize(DialectBufferize):
    """Bufferize the ops of the bufferization dialect."""

    dialect = "bufferization"


class LinalgBufferize(DialectBufferize):
    """Bufferize the ops of the linalg dialect, copying before every write."""

    dialect = "linalg"


class ShapeBufferize(DialectBufferize):
    """Bufferize shape.assuming."""

    dialect = "shape"


class TensorBufferize(DialectBufferize):
    """Bufferize the ops of the tensor dialect, copying before every write."""

    dialect = "tensor"


class VectorBufferize(DialectBufferize):
    """Bufferize the ops of the vector dialect, copying before every write."""

    dialect = "vector"


@dataclass(frozen=True, kw_only=True)
class ArithBufferize(Pass):
    """Bufferize the constants, selects and index casts of the arith dialect."""

    anchor = "builtin.module"

    alignment: Annotated[int, Alignment, Help("byte alignment of the globals for constants")] = 0

    def run(self, op: Operation, context: PassContext) -> None:
        _bufferize(op, "arith", alignment=self.alignment)


class SCFBufferize(Pass):
    """Make structured control flow carry buffers instead of tensors."""

    def run(self, op: Operation, context: PassContext) -> None:
        if any(nested.name == "scf.forall" and nested.results for nested in op.walk()):
            _bufferize(op, "scf.forall")
        target, converter = ConversionTarget(), tensors_to_memrefs()
        apply_partial_conversion(op, target, convert_control_flow(target, converter, *CONTROL_FLOW), converter)


class FuncBufferize(Pass):
    """Make functions, calls, returns and branches take buffers instead of tensors."""

    anchor = "builtin.module"

    def run(self, op: Operation, context: PassContext) -> None:
        target, converter = ConversionTarget(), tensors_to_memrefs()
        target.legal(Operation)
        # Nothing tells what such an op returns, or what it passes to its successors.
        target.legal(UnregisteredOp, when=lambda op: op.next is not None or not isinstance(op.parent, FunctionLike))
        patterns = convert_functions(target, converter, tensor_boundaries(context.analyses.get(CallGraph, op)))
        apply_full_conversion(op, target, patterns, converter)


class FinalizingBufferize(Pass):
    """Remove the to_tensor and to_buffer ops that gradual bufferization left, and fail if any op needs them."""

    def run(self, op: Operation, context: PassContext) -> None:
        if any(map(is_by_product, op.walk())):
            _bufferize(op, is_by_product)
        target, converter = ConversionTarget(), tensors_to_memrefs()
        target.legal(Operation, when=converter.is_legal)
        apply_full_conversion(op, target, remove_materializations(target), converter)
