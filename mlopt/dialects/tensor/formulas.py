"""The shapes of the tensors that these ops make."""

from mlopt.analysis.symbolic import UNKNOWN, Facts, Formula, constant, size_rule
from mlopt.analysis.symbolic.facts import Shape
from mlopt.dialects.common.size_rules import MAX_ELEMENTS
from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.tensor import ops
from mlopt.dialects.tensor.ops.elements import SizedByOperands
from mlopt.ods import is_signless_or_index


@size_rule
def sized(op: SizedByOperands, facts: Facts) -> Shape:
    return facts.integers(op.mixed_sizes)


@size_rule
def cast(op: ops.CastOp | ops.BitcastOp, facts: Facts) -> Shape:
    return facts.of(op.source)


@size_rule
def extract_slice(op: ops.ExtractSliceOp, facts: Facts) -> Shape:
    return facts.integers(without_dims(op.mixed_sizes, op.dropped_dims))


@size_rule
def pad(op: ops.PadOp, facts: Facts) -> Shape:
    parts = zip(facts.integers(op.mixed_low), facts.of(op.source), facts.integers(op.mixed_high), strict=True)
    return [low + size + high for low, size, high in parts]


@size_rule
def concat(op: ops.ConcatOp, facts: Facts) -> Shape:
    columns = enumerate(zip(*map(facts.of, op.inputs), strict=True))
    return [
        sum(sizes, constant(0)) if dim == op.dim else next((it for it in sizes if it.is_known), UNKNOWN)
        for dim, sizes in columns
    ]


@size_rule
def list_of_sizes(op: ops.FromElementsOp, facts: Facts) -> None:
    type = op.result.type
    if type.rank == 1 and type.shape[0] <= MAX_ELEMENTS and is_signless_or_index(type.element):
        facts.elements[op.result] = facts.integers(op.elements)


@size_rule
def extract(op: ops.ExtractOp, facts: Facts) -> Formula | None:
    return facts.element(op.tensor, op.indices) if op.tensor in facts.elements else None
