"""Fuses elementwise ops and reshapes into their neighbours, wherever a policy agrees.

One fusion takes time in proportion to the producer's size, so a chain that grew one op at a time would take quadratic
time. A large producer therefore waits for a later round, in which the consumers have grown too.
A fusion also rebuilds the consumer's operands, so a wide consumer takes in all its producers at once.
"""

from collections.abc import Iterator
from itertools import islice

from mlopt.dialects.affine.canonicalize.maps import simplify_affine_op
from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.linalg.canonicalize.structured import erase_identity_linalg_op
from mlopt.dialects.linalg.ops import GenericOp, StructuredOp
from mlopt.dialects.tensor.ops import CollapseShapeOp, ExpandShapeOp, PadOp
from mlopt.interfaces import constant_of
from mlopt.ir import DenseElementsAttr, FloatType, IntegerType, Operation, RankedType, Use
from mlopt.rewrite import GreedyConfig, Rewriter, apply_patterns
from mlopt.rewrite.patterns import Rewrite
from mlopt.transforms.linalg import operands, views
from mlopt.transforms.linalg.fusion import can_fuse, fuse_together, inits_bound_loops
from mlopt.transforms.linalg.reshapes import fuse_by_collapsing, fuse_by_expansion
from mlopt.transforms.pattern_sets import RESHAPES, STRUCTURED_OPS, in_order

_FIRST_SIZE_LIMIT, _GROWTH = 64, 4
_WIDE = 32


class FusionPolicy:
    """Which of the right fusions are wanted. Each question is about a use of a producer's result.

    The answers here are those of `--linalg-fuse-elementwise-ops`. A policy that both expands and collapses at one
    reshape makes it move back and forth for ever.
    """

    keeps_inits = True
    """Whether an init that a producer reads may stay an init, with an unused result, instead of becoming an input."""

    def fuses(self, use: Use) -> bool:
        """Compute the operand inside its consumer? Both ops are structured."""
        return isinstance(use.op, GenericOp) and isinstance(use.value.op, GenericOp) and is_only_use(use)

    def expands(self, use: Use) -> bool:
        """Give a structured op or a pad more dimensions, to move a reshape past it?"""
        return is_only_use(use)

    def collapses(self, use: Use) -> bool:
        """Give a structured op fewer loops, to move a reshape past it?"""
        return False

    def folds_constant(self, use: Use) -> bool:
        """Transpose the constant now?"""
        return is_only_use(use)


def is_only_use(use: Use) -> bool:
    """Whether an op defines the value, and none of its results has another use."""
    producer = use.value.op
    return producer is not None and sum(len(result.use_set) for result in producer.results) == 1


def fuse_elementwise_ops(root: Operation, policy: FusionPolicy) -> None:
    fusion = _Fusion(policy)
    patterns = in_order(fusion.patterns())
    while True:
        apply_patterns(root, patterns, GreedyConfig(top_down=True))
        if not fusion.has_waiting:
            return
        fusion.size_limit, fusion.has_waiting = fusion.size_limit * _GROWTH, False


class _Fusion:
    def __init__(self, policy: FusionPolicy) -> None:
        self.policy = policy
        self.size_limit = _FIRST_SIZE_LIMIT
        self.has_waiting = False

    def patterns(self) -> list[Rewrite]:
        return [
            self.fuse_producer,
            operands.inline_fills,
            operands.inline_constants,
            operands.write_to_empty_tensors,
            operands.drop_unneeded_operands,
            operands.drop_unused_accumulations,
            self.fuse_reshape,
            self.move_reshape_past_pad,
            views.expand_before_collapse,
            _simplify_apply,
            _erase_identity,
            *RESHAPES,
            *STRUCTURED_OPS,
            self.transpose_constant,
        ]

    def fuse_producer(self, op: StructuredOp, rewriter: Rewriter) -> bool:
        is_wide = len(op.operand_uses) > _WIDE and inits_bound_loops(op)
        if uses := list(islice(self._fusable(op), None if is_wide else 1)):
            fuse_together(rewriter, uses, self.policy.keeps_inits)
        return bool(uses)

    def _fusable(self, op: StructuredOp) -> Iterator[Use]:
        for use in op.input_uses:
            producer = use.value.defined_by(StructuredOp)
            if producer is None or not self.policy.fuses(use):
                continue
            if self._must_wait(producer):
                # Later operands wait too, or their payloads would end up in another order.
                self.has_waiting = True
                return
            if can_fuse(use):
                yield use

    def _must_wait(self, producer: StructuredOp) -> bool:
        limit = self.size_limit
        return len(producer.operand_uses) > limit or any(islice(producer.payload, limit, None))

    def fuse_reshape(self, op: StructuredOp | ExpandShapeOp | CollapseShapeOp, rewriter: Rewriter) -> bool:
        is_structured = isinstance(op, StructuredOp)
        for use in op.operand_uses:
            if not isinstance(use.value.op, ExpandShapeOp | CollapseShapeOp if is_structured else StructuredOp):
                continue
            if self.policy.expands(use) and fuse_by_expansion(rewriter, use):
                return True
            if self.policy.collapses(use) and fuse_by_collapsing(rewriter, use):
                return True
        return False

    def move_reshape_past_pad(self, op: PadOp | ExpandShapeOp, rewriter: Rewriter) -> bool:
        use = op.operand_uses[0]
        if isinstance(op, PadOp):
            is_wanted = isinstance(use.value.op, CollapseShapeOp) and self.policy.expands(use)
            return is_wanted and views.pad_before_collapse(op, rewriter)
        return isinstance(use.value.op, PadOp) and self.policy.expands(use) and views.expand_before_pad(op, rewriter)

    def transpose_constant(self, op: StructuredOp, rewriter: Rewriter) -> bool:
        """transpose(constant) -> constant"""
        if len(op.operand_uses) != 2 or len(op.results) != 1:
            return False
        source, type = constant_of(op.operands[0]), op.results[0].type_as(RankedType)
        if not isinstance(source, DenseElementsAttr) or not isinstance(type.element, IntegerType | FloatType):
            return False
        order = op.transposition if type.has_static_shape else None
        if order is None or not self.policy.folds_constant(op.operand_uses[0]):
            return False
        rewriter.replace(op, ConstantOp(value=source.transposed(type, order)))
        return True


def _simplify_apply(op: AffineApplyOp, rewriter: Rewriter) -> bool:
    return simplify_affine_op(op, rewriter)


def _erase_identity(op: GenericOp, rewriter: Rewriter) -> bool:
    return erase_identity_linalg_op(op, rewriter)
