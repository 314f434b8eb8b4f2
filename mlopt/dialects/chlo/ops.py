"""The ops of the chlo dialect. Any other passes through in generic form."""

from typing import Annotated

from mlopt.interfaces import Pure
from mlopt.ir import INDEX, RankedTensorType
from mlopt.ods import Constraint, Operands, Results, allow_unknown_ops

allow_unknown_ops("chlo")

Extents = Annotated[
    RankedTensorType,
    Constraint(
        "1D tensor of index values", lambda t: isinstance(t, RankedTensorType) and t.rank == 1 and t.element is INDEX
    ),
]


class MinimumBroadcastShapesOp(Pure, name="chlo.minimum_broadcast_shapes"):
    """The shapes of least rank that broadcast as `shapes` do. Shapes that do not broadcast stay as they are."""

    shapes: Operands[Extents]
    reduced: Results[Extents]
    syntax = "$shapes attr-dict `:` type($shapes) `->` type($reduced)"

    def verify(self) -> None:
        given, returned = len(self.shapes), len(self.reduced)
        if given != returned:
            raise self.error(f"number of operand shapes ({given}) does not match number of result shapes ({returned})")
        if given < 2:
            raise self.error(f"number of operand shapes ({given}) should be >= 2")
