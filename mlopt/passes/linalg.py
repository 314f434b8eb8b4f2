"""The lowerings that lead from ops on whole tensors down to loops."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.convert.elementwise_to_linalg import convert_elementwise_ops
from mlopt.convert.generalize import generalize
from mlopt.convert.linalg_to_loops import lower_to_loops
from mlopt.ir import Operation
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.rewrite import apply_patterns


@dataclass(frozen=True, kw_only=True)
class ConvertElementwiseToLinalg(Pass):
    """Turn arith and math ops on ranked tensors into linalg.generic."""

    keep_selects: Annotated[bool, Help("leave each arith.select whose condition is a scalar")] = False
    empty_destinations: Annotated[bool, Help("write to a tensor.empty, never to an operand")] = False

    def run(self, op: Operation, context: PassContext) -> None:
        convert_elementwise_ops(op, self.keep_selects, self.empty_destinations)


class GeneralizeNamedOps(Pass):
    """Turn named structured ops into linalg.generic."""

    def run(self, op: Operation, context: PassContext) -> None:
        apply_patterns(op, [generalize])


class ConvertLinalgToLoops(Pass):
    """Turn linalg ops on buffers into scf.for loops with loads and stores."""

    def run(self, op: Operation, context: PassContext) -> None:
        lower_to_loops(op)
