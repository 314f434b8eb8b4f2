"""What all structured ops share, and the two ops that live in their payloads."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal

from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import size_of
from mlopt.dialects.linalg.ops.indexing import (
    Maps,
    indexing_fault,
    loop_sources,
    payload_type,
    shape_of,
    static_loop_sizes,
)
from mlopt.interfaces import (
    BoundToParent,
    Effect,
    HasPreconditions,
    Mixed,
    Pure,
    RecursiveEffects,
    ReturnLike,
    SingleBlock,
)
from mlopt.interfaces.destinations import AnyLayout, ElementwiseAccess
from mlopt.ir import (
    DYNAMIC,
    I64,
    AffineConstant,
    AffineMap,
    BaseMemRefType,
    Block,
    Builder,
    DictionaryAttr,
    IndexType,
    RankedTensorType,
    ShapedType,
    Type,
    Use,
    Value,
)
from mlopt.limits import temporary_cache
from mlopt.ods import Attr, Body, Operands, Result, Results, integer_that, optional, reads_parent
from mlopt.syntax import OpState, Printer

IteratorKind = Literal["parallel", "reduction"]
Iterators = tuple[IteratorKind, ...]

INS = "`ins` `(` $ins^ `:` type($ins) `)`"
OUTS = "`outs` `(` $outs^ `:` type($outs) `)`"


def add_attrs(state: OpState, *dictionaries: DictionaryAttr | None) -> None:
    """A structured op may have properties and attributes ahead of its operands, wherever it prints them."""
    for dictionary in filter(None, dictionaries):
        state.attrs.update(dictionary.entries)


@temporary_cache
def iterators_writing(init_map: AffineMap) -> Iterators:
    return tuple("parallel" if loop in init_map.used_dims else "reduction" for loop in range(init_map.num_dims))


class YieldOp(ReturnLike, Pure, name="linalg.yield"):
    """Ends a payload, with the new element of each init."""

    values: Operands = optional()
    syntax = "($values^)? attr-dict (`:` type($values)^)?"

    @reads_parent
    def verify(self) -> None:
        parent = self.parent
        if parent is None or len(parent.regions) != 1:
            raise self.error("expected single non-empty parent region")
        if not isinstance(parent, StructuredOp):
            raise self.error("expected parent op with LinalgOp interface")
        inits = parent.init_uses
        if len(self.operand_uses) != len(inits):
            raise self.error(
                f"expected number of yield values ({len(self.operand_uses)}) to match the number of "
                f"inits / outs operands of the enclosing LinalgOp ({len(inits)})"
            )
        for use, init in zip(self.operand_uses, inits, strict=True):
            if use.value.type is not (wanted := payload_type(init.value.type)):
                raise self.error(
                    f"type of yield operand {use.index + 1} ('{use.value.type}') doesn't match "
                    f"the element type of the enclosing linalg.generic op ('{wanted}')"
                )


class EndsInYield(SingleBlock):
    """Unlike an implicit terminator, the yield is always written."""

    def verify_regions(self) -> None:
        for block in self.regions[0].blocks:
            if not isinstance(block.last, YieldOp):
                raise self.error(f"expects regions to end with 'linalg.yield', found '{block.terminator.name}'").note(
                    "in custom textual format, the absence of terminator implies 'linalg.yield'", self.loc.span
                )


class StructuredOp(EndsInYield, ElementwiseAccess, AnyLayout, RecursiveEffects, ReifiedSizes, HasPreconditions):
    """A perfect loop nest. Each iteration gives `payload` the element of every operand that its map picks.

    The inputs come first, then the inits, which receive what the payload yields.
    """

    @property
    def num_inits(self) -> int:
        return 1

    @property
    def maps(self) -> Maps:
        """From loop indices to the indices of each operand."""
        raise NotImplementedError

    @property
    def iterators(self) -> Iterators:
        """By default a loop is a reduction if it does not index the init."""
        return iterators_writing(self.maps[-1])

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[len(self.operand_uses) - self.num_inits :]

    @property
    def input_uses(self) -> list[Use]:
        return self.operand_uses[: len(self.operand_uses) - self.num_inits]

    @property
    def inputs(self) -> list[Value]:
        return [use.value for use in self.input_uses]

    @property
    def inits(self) -> list[Value]:
        return [use.value for use in self.init_uses]

    @property
    def payload(self) -> Block:
        return self.regions[0].blocks[0]

    def payload_uses(self, use: Use) -> bool:
        """Whether the payload reads the elements of this operand."""
        return self.payload.args[use.index].is_used

    @property
    def is_parallel(self) -> bool:
        return "reduction" not in self.iterators

    @property
    def transposition(self) -> tuple[int, ...] | None:
        """For each dimension of the init, that of the one input, if all that the op does is to transpose that."""
        payload = self.payload
        if len(self.maps) != 2 or payload.first is not payload.last or payload.terminator.operands != payload.args[:1]:
            return None
        reads, writes = self.maps
        is_whole = reads.is_permutation and writes.is_permutation
        return tuple(map(reads.dim_positions.index, writes.dim_positions)) if is_whole else None

    def ignores_contents(self, init: Use) -> bool:
        return not self.payload_uses(init) and self.maps[init.index].is_identity

    def overwrites_all(self, init: Use) -> bool:
        """Whether the loops reach every element of `init`. A diagonal, a stride or an empty reduction misses some."""
        map = self.maps[init.index]
        if map.is_permutation:
            return True
        sized = zip(map.results, map.dim_positions, shape_of(init.value.type), strict=True)
        loops = [loop for expr, loop, size in sized if not (size == 1 and expr is AffineConstant(0))]
        if None in loops or len(set(loops)) < len(loops):
            return False
        return all(size > 0 for loop, size in enumerate(self.static_loop_sizes) if loop not in loops)

    def is_elementwise(self, read: Use, write: Use) -> bool:
        return self.is_parallel and self.maps[read.index].is_identity and self.maps[write.index].is_identity

    @property
    def static_loop_sizes(self) -> tuple[int, ...]:
        return static_loop_sizes(self.maps, self.operand_types)

    def operand_sizes(self, builder: Builder) -> list[list[Mixed]]:
        return [[size_of(builder, value, dim) for dim in range(len(shape_of(value.type)))] for value in self.operands]

    def result_sizes(self, builder: Builder) -> list[list[Mixed]]:
        """A size comes from an input if one has it, so that the init is not kept alive for its size alone."""
        sizes, sources = self.operand_sizes(builder), loop_sources(self.maps)
        assert sources is not None

        def size(init: Use, dim: int) -> Mixed:
            loop = self.maps[init.index].dim_positions[dim]
            if loop is None or init.value.shape[dim] != DYNAMIC or sources[loop].operand >= len(self.input_uses):
                return size_of(builder, init.value, dim)
            return sizes[sources[loop].operand][sources[loop].dim]

        return [[size(init, dim) for dim in range(init.value.rank)] for init in self.init_uses]

    def effects(self) -> Iterator[Effect]:
        first_init = len(self.operand_uses) - self.num_inits
        for use in self.operand_uses:
            if isinstance(use.value.type, BaseMemRefType):
                if use.index < first_init or self.payload_uses(use):
                    yield Effect("read", use.value)
                if use.index >= first_init:
                    yield Effect("write", use.value)

    @property
    def is_speculatable(self) -> bool:
        return self.has_tensor_semantics

    @property
    def preconditions_hold(self) -> bool:
        """The verifier has compared the static sizes. A dynamic one must be the only size of its loop."""
        sizes: dict[int | None, set[int | tuple[Value, int]]] = {}
        for value, indexing in zip(self.operands, self.maps, strict=True):
            for dim, (loop, size) in enumerate(zip(indexing.dim_positions, shape_of(value.type), strict=True)):
                sizes.setdefault(loop, set()).add((value, dim) if size == DYNAMIC else size)
        is_static = all(isinstance(size, int) for found in sizes.values() for size in found)
        return is_static or (None not in sizes and all(len(found) == 1 for found in sizes.values()))

    def verify_regions(self) -> None:
        types, maps = self.operand_types, self.maps
        if fault := indexing_fault(maps, types, len(self.iterators) if maps else 0):
            raise self.error(fault)
        if not self.regions[0].blocks:
            raise self.error("expects to have 1 region with 1 block")
        args = self.payload.args
        if len(args) != len(types):
            raise self.error(
                "expected as many non-induction variable region arguments as the number of input/output operands"
            )
        for arg in args:
            if arg.type is not payload_type(type := types[arg.index]):
                raise self.error(
                    f"expected type of bb argument #{arg.index} ('{arg.type}') "
                    f"to match element or self type of the corresponding operand ('{payload_type(type)}')"
                )


class SegmentedOp(StructuredOp):
    """A structured op that records how many of its operands are inputs."""

    ins: Operands = optional()
    outs: Operands[ShapedType] = optional()
    result_tensors: Results[RankedTensorType] = optional()
    body: Body = optional()

    @property
    def num_inits(self) -> int:
        assert self.segments
        return self.segments[1]

    @classmethod
    def parse_tensor_results(cls, state: OpState, types: Sequence[Type] | None) -> None:
        state.types["result_tensors"] = types or ()

    def print_tensor_results(self, printer: Printer) -> str:
        return printer.arrow_types(self.result_types)


def tensor_types(types: Iterable[Type]) -> list[Type]:
    """The result types of an op whose inits have these types."""
    return [type for type in types if isinstance(type, RankedTensorType)]


def empty_payload(operands: Iterable[Value]) -> Block:
    """A block with the arguments that a payload over `operands` takes."""
    return Block(payload_type(value.type) for value in operands)


LoopNumber = Annotated[int, integer_that(I64, "whose minimum value is 0", lambda value: value >= 0)]


class IndexOp(Pure, BoundToParent, name="linalg.index"):
    """The current index of loop `dim` of the structured op that holds it."""

    dim: Attr[LoopNumber]
    result: Result[IndexType] = optional()
    syntax = "$dim attr-dict `:` type($result)"

    @reads_parent
    def verify(self) -> None:
        owner = self.parent
        if not isinstance(owner, StructuredOp):
            raise self.error("expected parent op with LinalgOp interface")
        if owner.maps and self.dim >= (loops := len(owner.iterators)):
            raise self.error(
                f"expected dim ({self.dim}) to be lower than the number of loops ({loops}) of the enclosing LinalgOp"
            )
