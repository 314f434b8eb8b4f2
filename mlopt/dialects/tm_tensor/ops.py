"""The ops of the tm_tensor dialect, on tensors."""

from collections.abc import Sequence
from typing import Annotated

from mlopt.interfaces import DestinationStyle, HasParent, Pure, RecursiveEffects, ReturnLike, SingleBlock
from mlopt.ir import (
    DYNAMIC,
    I1,
    FloatType,
    IntegerType,
    RankedTensorType,
    Type,
    Use,
    compatible_sizes,
    types_of,
)
from mlopt.ods import (
    Attr,
    Body,
    Boolean,
    I64Array,
    Int64,
    Operands,
    Results,
    Spelling,
    default,
    kind_of,
    optional,
    region,
)


def _read_switch(word: str) -> bool:
    if word not in ("true", "false"):
        raise ValueError("expected 'true' or 'false'")
    return word == "true"


Switch = Annotated[
    bool, kind_of(Boolean)._replace(spelling=Spelling("KEYWORD", _read_switch, lambda on: str(on).lower()))
]

_OPERANDS = "(`ins` `(` $inputs^ `:` type($inputs) `)`)? `outs` `(` $outputs `:` type($outputs) `)`"
_RESULTS = "(`->` type($result_tensors)^)?"


class TMTensorOp(DestinationStyle):
    """Each result is one of `outputs`, updated."""

    inputs: Operands[RankedTensorType] = optional()
    outputs: Operands[RankedTensorType]
    result_tensors: Results[RankedTensorType]

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[len(self.inputs) :]

    def require(self, holds: object, message: str) -> None:
        if not holds:
            raise self.error(message)

    def require_counts(self, inputs: Sequence[int], outputs: int) -> None:
        self.require(len(self.inputs) in inputs, f"expects {' or '.join(map(str, inputs))} inputs")
        self.require(len(self.outputs) == outputs, f"expects {outputs} output{'s' * (outputs > 1)}")

    def require_shape(self, what: str, found: Sequence[int], wanted: Sequence[int]) -> None:
        fits = len(found) == len(wanted) and all(compatible_sizes(pair) for pair in zip(found, wanted, strict=True))
        self.require(fits, f"expects {what} to have the shape {_spell(wanted)}, but got {_spell(found)}")


def _spell(shape: Sequence[int]) -> str:
    return f"[{', '.join('?' if size == DYNAMIC else str(size) for size in shape)}]"


class RegionOp(TMTensorOp, SingleBlock, RecursiveEffects):
    """Its `body` combines or compares single elements."""

    body: Body = region(blocks=1)

    def require_body(self, arguments: Sequence[Type], result: Type) -> None:
        block, listed = self.body.entry, ", ".join(f"'{type}'" for type in arguments)
        self.require(list(types_of(block.args)) == list(arguments), f"expects its region to take {listed}")
        yields = isinstance(block.last, YieldOp) and block.last.operand_types == (result,)
        self.require(yields, f"expects its region to end in a 'tm_tensor.yield' of one '{result}'")


class AlongDimension(RegionOp):
    """Treats each row along `dimension` by itself."""

    dimension: Attr[Int64]

    def require_dimension(self, rank: int) -> None:
        self.require(
            0 <= self.dimension < rank, f"has dimension {self.dimension}, which is out of range for rank {rank}"
        )

    def across(self, shape: Sequence[int]) -> list[int]:
        """The sizes of the other dimensions."""
        return [size for dim, size in enumerate(shape) if dim != self.dimension]


class ScatterOp(RegionOp, name="tm_tensor.scatter"):
    """Combines each of the updates, in order, with the slice of the output that starts at its row of the indices."""

    dimension_map: Attr[I64Array]
    unique_indices: Attr[Switch] = default(True)
    syntax = f"attr-dict `unique_indices` `(` $unique_indices `)` {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.require_counts([2], 1)
        updates, indices, original = (value.type_as(RankedTensorType) for value in self.operands)
        dims = self.dimension_map
        self.require(isinstance(indices.element, IntegerType), "expects indices that are integers")
        self.require(1 <= updates.rank <= original.rank + 1, "expects updates that list slices of the output")
        self.require(updates.element is original.element, "expects updates with the output's element type")
        self.require_shape("its indices", indices.shape, [updates.shape[0], len(dims)])
        is_map = len(set(dims)) == len(dims) and all(0 <= dim < original.rank for dim in dims)
        self.require(is_map, "expects dimension_map to name distinct dimensions of the output")
        for dim, size in enumerate(updates.shape[1:], leading := original.rank - updates.rank + 1):
            bound = original.shape[dim]
            self.require(bound == DYNAMIC or size <= bound, f"cannot update slices of size {size} in dimension {dim}")
        self.require(len(dims) >= leading, "expects its indices and updates to cover every dimension of the output")

    def verify_regions(self) -> None:
        element = self.outputs[0].type.element
        self.require_body([element, element], element)


class ScanOp(AlongDimension, name="tm_tensor.scan"):
    """The running totals, and the last of them. Unless `inclusive`, they start with the second output."""

    inclusive: Attr[Switch]
    syntax = f"`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.require_counts([1], 2)
        source, totals, last = (value.type_as(RankedTensorType) for value in self.operands)
        self.require_dimension(source.rank)
        self.require(source.element is totals.element is last.element, "expects one element type for all operands")
        self.require_shape("its output", totals.shape, source.shape)
        self.require_shape("its accumulator", last.shape, self.across(source.shape))

    def verify_regions(self) -> None:
        element = self.outputs[0].type.element
        self.require_body([element, element], element)


class SortOp(AlongDimension, name="tm_tensor.sort"):
    """Sorts its outputs together, and stably. The body takes two elements of each, and says if they are in order."""

    syntax = f"attr-dict `dimension` `(` $dimension `)` {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.require(self.outputs and not self.inputs, "expects outputs, and no inputs")
        self.require_dimension(self.outputs[0].rank)
        for output in self.outputs:
            self.require_shape("each output", output.shape, self.outputs[0].shape)

    def verify_regions(self) -> None:
        self.require_body([output.type.element for output in self.outputs for _ in range(2)], I1)


class TopkOp(AlongDimension, name="tm_tensor.topk"):
    """Merges values and their indices into the outputs, which keep the best. The body says if one beats another."""

    syntax = f"attr-dict `dimension` `(` $dimension `)` {_OPERANDS} $body {_RESULTS}"

    def verify(self) -> None:
        self.require_counts([1, 2], 2)
        (values, *indices), (best, places) = self.inputs, self.outputs
        self.require_dimension(values.rank)
        self.require(values.type.element is best.type.element, "expects one element type for its values")
        is_integer = isinstance(element := places.type.element, IntegerType)
        self.require(
            is_integer and all(it.type.element is element for it in indices), "expects one integer type for its indices"
        )
        kept = [DYNAMIC if dim == self.dimension else size for dim, size in enumerate(values.shape)]
        self.require_shape("its output values", best.shape, kept)
        self.require_shape("its output indices", places.shape, best.shape)
        for given in indices:
            self.require_shape("its input indices", given.shape, values.shape)

    def verify_regions(self) -> None:
        self.require_body([self.inputs[0].type.element] * 2, I1)


class AttentionOp(TMTensorOp, Pure, name="tm_tensor.attention"):
    """`softmax(query @ key.T / sqrt(depth) + mask) @ value`. A mask of `i1` says which keys a query may see."""

    syntax = f"attr-dict {_OPERANDS} {_RESULTS}"

    def verify(self) -> None:
        self.require_counts([3, 4], 1)
        query, key, value, *masks, output = (operand.type_as(RankedTensorType) for operand in self.operands)
        self.require(query.rank >= 2 and query.rank == value.rank, "expects a query and a value of one rank, 2 or more")
        are_floats = all(isinstance(type.element, FloatType) for type in (query, key, value, output))
        self.require(are_floats, "expects a query, key, value and output of floats")
        (*batch, queries, depth), (keys, width) = query.shape, value.shape[-2:]
        self.require_shape("its key", key.shape, [*batch, keys, depth])
        self.require_shape("its value", value.shape, [*batch, keys, width])
        self.require_shape("its output", output.shape, [*batch, queries, width])
        for mask in masks:
            self.require(mask.element is I1 or isinstance(mask.element, FloatType), "expects a mask of i1 or of floats")
            self.require_shape("its mask", mask.shape, [*batch, queries, keys])


class YieldOp(HasParent, ReturnLike, Pure, name="tm_tensor.yield"):
    """Ends the body of a tm_tensor op."""

    values: Operands = optional()
    syntax = "attr-dict ($values^ `:` type($values))?"
    parents = ("tm_tensor.scan", "tm_tensor.scatter", "tm_tensor.sort", "tm_tensor.topk")
