"""`linalg.softmax`, which is no single loop nest and so not a structured op."""

from collections.abc import Iterator

from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import size_of
from mlopt.interfaces import DestinationStyle, Effect, HasEffects, Mixed
from mlopt.interfaces.destinations import AnyLayout
from mlopt.ir import DYNAMIC, BaseMemRefType, Builder, RankedTensorType, RankedType, ShapedType, Use, compatible_shapes
from mlopt.ods import Attr, Int64, Operand, Results


class SoftmaxOp(DestinationStyle, HasEffects, ReifiedSizes, AnyLayout, name="linalg.softmax"):
    """`exp(x)` divided by its sum along `dimension`."""

    input: Operand[ShapedType]
    output: Operand[ShapedType]
    dimension: Attr[Int64]
    result_tensors: Results[RankedTensorType]
    syntax = """
        attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
        `outs` `(` $output `:` type($output) `)` (`->` type($result_tensors)^)?
    """

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[1:]

    def result_sizes(self, builder: Builder) -> list[list[Mixed]]:
        shape = self.output.shape
        return [[size_of(builder, self.input, dim) if size == DYNAMIC else size for dim, size in enumerate(shape)]]

    def effects(self) -> Iterator[Effect]:
        if isinstance(self.input.type, BaseMemRefType):
            yield Effect("read", self.input)
        if isinstance(self.output.type, BaseMemRefType):
            yield Effect("read", self.output)
            yield Effect("write", self.output)

    def verify(self) -> None:
        source, target = self.input.type, self.output.type
        if source.element is not target.element:
            raise self.error("failed to verify that input and output have same element type")
        if not (isinstance(source, RankedType) and target.has_rank and compatible_shapes([source, target])):
            raise self.error("incompatible output shape")
        if not 0 <= self.dimension < source.rank:
            raise self.error("incorrect dimension specified")
