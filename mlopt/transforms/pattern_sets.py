"""The canonicalizations that the passes on structured ops run beside their own patterns."""

from collections.abc import Sequence
from functools import cache

from mlopt.dialects.common.patterns import reshapes
from mlopt.dialects.common.reshapes import Regrouping
from mlopt.dialects.linalg.canonicalize import fills, relayout, structured
from mlopt.dialects.memref.canonicalize.metadata import static_strided_metadata
from mlopt.dialects.tensor.canonicalize import casts, elements, shapes
from mlopt.dialects.tensor.ops.shapes import TensorRegrouping
from mlopt.ir import Operation
from mlopt.ods import annotated_roots
from mlopt.rewrite import Pattern, Patterns
from mlopt.rewrite.patterns import Rewrite

RESHAPES: list[Rewrite] = [
    reshapes.compose_reassociative_reshape_ops,
    reshapes.compose_expand_of_collapse_op,
    reshapes.compose_collapse_of_expand_op,
    shapes.convert_to_static_expand_shape,
    shapes.fold_reshape_with_splat,
    shapes.fold_reshape_with_from_elements,
    shapes.fold_collapse_of_cast_op,
]
STRUCTURED_OPS: list[Rewrite] = [
    structured.erase_dead_linalg_op,
    structured.fold_tensor_cast_consumer_op,
    relayout.fold_tensor_cast_relayout,
    structured.infer_static_shape_of_operands,
]
FILLS: list[Rewrite] = [
    fills.fold_concats_of_fill,
    fills.fold_fill_with_copy,
    fills.fold_fill_with_tensor_extract,
    fills.fold_fill_with_pack,
    fills.fold_fill_with_pad,
    fills.fold_fill_with_tensor_reshape,
    fills.fold_insert_pad_into_fill,
    fills.fold_fill_with_transpose,
]
EMPTY_TENSORS: list[Rewrite] = [
    casts.fold_empty_tensor_with_cast_op,
    elements.replace_empty_tensor_static_shape_dims,
]
_FOLDS: list[Rewrite] = [static_strided_metadata]
"""What mlir-opt does as a fold, and so in every pass that applies patterns."""


def in_order(rewrites: Sequence[Rewrite]) -> Patterns:
    """Tries `rewrites` in the order given, even those for a trait before those for the op. Memref reshapes get none."""

    @cache
    def patterns_for(kind: type[Operation]) -> list[Pattern]:
        if issubclass(kind, Regrouping) and not issubclass(kind, TensorRegrouping):
            return []
        chosen = [each for each in (*_FOLDS, *rewrites) if issubclass(kind, annotated_roots(each))]
        return [Pattern(each, each.__name__) for each in chosen]

    return lambda op: patterns_for(type(op))
