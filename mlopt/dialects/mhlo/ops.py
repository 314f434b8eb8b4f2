"""The ops of the mhlo dialect. They have only the generic form, in which any other passes through too."""

from collections.abc import Sequence
from typing import Annotated

from mlopt.interfaces import Effect, HasEffects, HasPreconditions, NoEffects, Pure
from mlopt.ir import (
    DYNAMIC,
    I64,
    ArrayAttr,
    DenseElementsAttr,
    RankedTensorType,
    ShapedType,
    TensorType,
    Value,
    element_type,
)
from mlopt.ods import (
    Attr,
    AttrKind,
    Boolean,
    Constraint,
    Int32,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    String,
    allow_unknown_ops,
    is_signless_or_index,
    optional,
)

allow_unknown_ops("mhlo")

Dimensions = Annotated[
    DenseElementsAttr,
    AttrKind(
        "64-bit signless integer elements attribute",
        lambda attr: isinstance(attr, DenseElementsAttr) and attr.type.element is I64,
    ),
]
Shape = Annotated[
    RankedTensorType,
    Constraint(
        "1D tensor of index or signless integer values",
        lambda t: isinstance(t, RankedTensorType) and t.rank == 1 and is_signless_or_index(t.element),
    ),
]
StaticTensor = Annotated[
    RankedTensorType,
    Constraint(
        "statically shaped tensor of any type values", lambda t: isinstance(t, RankedTensorType) and t.has_static_shape
    ),
]


class Rearranging(Op):
    """Its result has the elements of its operand."""

    operand: Operand[TensorType]

    def verify(self) -> None:
        if self.operand.type.element is not element_type(self.results[0].type):
            raise self.error("requires the same element type for the operand and the result")


def _fits_rank(shape: Value, result: Value[ShapedType]) -> bool:
    return not result.type.has_rank or shape.shape[0] in (DYNAMIC, result.rank)


class DynamicBroadcastInDimOp(Rearranging, NoEffects, name="mhlo.dynamic_broadcast_in_dim"):
    """Dimension `j` of the operand becomes dimension `broadcast_dimensions[j]`, and repeats if its size is 1."""

    output_dimensions: Operand[Shape]
    broadcast_dimensions: Attr[Dimensions]
    known_expanding_dimensions: OptionalAttr[Dimensions] = optional()
    known_nonexpanding_dimensions: OptionalAttr[Dimensions] = optional()
    result: Result[TensorType]

    @property
    def targets(self) -> Sequence[int]:
        return self.broadcast_dimensions.integers()

    def verify(self) -> None:
        source, result, listed = self.operand.type, self.result.type, self.broadcast_dimensions.type
        if listed.rank != 1:
            raise self.error(f"broadcast_dimensions has rank {listed.rank} instead of rank 1")
        count = listed.num_elements
        if isinstance(source, RankedTensorType) and count != source.rank:
            raise self.error(f"broadcast_dimensions size ({count}) does not match operand rank ({source.rank})")
        if not isinstance(result, RankedTensorType):
            return
        if result.rank < count:
            raise self.error(f"result rank ({result.rank}) is less than operand rank ({count})")
        sizes = source.shape if isinstance(source, RankedTensorType) else (DYNAMIC,) * count
        for dim, (size, target) in enumerate(zip(sizes, self.targets, strict=True)):
            if not 0 <= target < result.rank:
                raise self.error(
                    f"broadcast_dimensions contains invalid value {target} for result with rank {result.rank}"
                )
            if size not in (1, DYNAMIC) and result.shape[target] not in (size, DYNAMIC):
                raise self.error(
                    f"size of operand dimension {dim} ({size}) is not compatible with "
                    f"size of result dimension {target} ({result.shape[target]})"
                )
        if len(set(self.targets)) < count:
            raise self.error("broadcast_dimensions should not have duplicates")
        if not _fits_rank(self.output_dimensions, self.result):
            raise self.error(
                f"result rank ({result.rank}) is not equal to number of output dimensions "
                f"({self.output_dimensions.type.shape[0]})"
            )


class DynamicReshapeOp(Rearranging, NoEffects, name="mhlo.dynamic_reshape"):
    """The same elements, with the sizes that `output_shape` holds."""

    output_shape: Operand[Shape]
    result: Result[TensorType]

    def verify(self) -> None:
        if not _fits_rank(self.output_shape, self.result):
            raise self.error("output should have a rank equal to the number of elements in output_shape")


class ReshapeOp(Rearranging, Pure, HasPreconditions, name="mhlo.reshape"):
    """The same elements, in the static shape of the result."""

    result: Result[StaticTensor]

    @property
    def preconditions_hold(self) -> bool:
        return isinstance(type := self.operand_types[0], RankedTensorType) and type.has_static_shape

    def verify(self) -> None:
        source, wanted = self.operand.type, self.result.type.num_elements
        if isinstance(source, RankedTensorType) and source.has_static_shape and source.num_elements != wanted:
            raise self.error(
                f"number of output elements ({wanted}) doesn't match expected number of elements "
                f"({source.num_elements})"
            )


class CustomCall(HasEffects):
    """A call of code outside the module, which reads its `args`."""

    args: Operands
    call_target_name: Attr[String]
    has_side_effect: OptionalAttr[Boolean] = optional()
    backend_config: OptionalAttr[String] = optional()
    api_version: OptionalAttr[Int32] = optional()

    def effects(self) -> list[Effect]:
        return [Effect("read"), Effect("write")] if self.has_side_effect else []


class CustomCallOp(CustomCall, name="mhlo.custom_call"):
    """The results of the external code named `call_target_name` on `args`."""

    called_computations: OptionalAttr[ArrayAttr] = optional()
    operand_layouts: OptionalAttr[ArrayAttr] = optional()
    result_layouts: OptionalAttr[ArrayAttr] = optional()
    outputs: Results

    def verify(self) -> None:
        if self.operand_layouts is None and self.result_layouts is None:
            return
        if self.operand_layouts is None or self.result_layouts is None:
            raise self.error("Layout attributes should be specified for either both operands and results or none.")
        if (given := len(self.operand_layouts.elements)) != len(self.args):
            raise self.error(
                f"Number of operands must match the number of operand layouts, {len(self.args)} != {given}"
            )
