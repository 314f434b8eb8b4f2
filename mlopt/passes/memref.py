"""Passes on buffers that are neither placement nor deallocation."""

from mlopt.ir import Operation
from mlopt.passes.base import Pass, PassContext
from mlopt.rewrite import apply_patterns
from mlopt.transforms.memref_aliases import ALIAS_PATTERNS


class FoldMemRefAliasOps(Pass):
    """Make loads and stores address the buffer under a subview, expand_shape or collapse_shape."""

    def run(self, op: Operation, context: PassContext) -> None:
        apply_patterns(op, ALIAS_PATTERNS)
