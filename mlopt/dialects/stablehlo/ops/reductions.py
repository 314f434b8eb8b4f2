"""The ops whose region works on single elements. Those that combine elements take them in row-major order."""

from collections.abc import Sequence
from typing import Any

from mlopt.dialects.stablehlo.ops.attributes import Dims, Padding
from mlopt.dialects.stablehlo.ops.base import SIGNATURE, RegionOp, ReturnOp, Tensor, other_dims, scalar_tensor
from mlopt.dialects.stablehlo.ops.elementwise import CommutativeOp
from mlopt.dialects.stablehlo.ops.windows import Sliding, WindowOp
from mlopt.ir import DYNAMIC, I1, Block, RankedTensorType, Region, Value, element_type, types_of
from mlopt.ods import (
    Attr,
    Body,
    Boolean,
    Int64,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    default,
    find_op,
    optional,
    region,
)
from mlopt.syntax import Argument, OpState, Printer


def sole_combiner(block: Block) -> CommutativeOp | None:
    """The op of a block that only returns `op(first argument, second argument)`."""
    op, last = block.first, block.terminator
    if isinstance(op, CommutativeOp) and op.next is last and op.operands == block.args:
        return op if last.operands == [op.result] else None
    return None


class ReducingOp(RegionOp):
    """Its body takes the totals so far, then the next element of each input."""

    args: Operands[Tensor]
    outputs: Results[Tensor]
    body: Body = region(blocks=1)

    @property
    def inputs(self) -> list[Value[RankedTensorType]]:
        return self.args[: len(self.results)]

    @property
    def init_values(self) -> list[Value[RankedTensorType]]:
        return self.args[len(self.results) :]

    def verify(self) -> None:
        has_all = self.results and len(self.args) == 2 * len(self.results)
        self.require(has_all, "expects an input and an initial value for each result")
        self.require_same_shape("its inputs", self.inputs)
        wanted = [scalar_tensor(value.type.element) for value in self.inputs]
        self.require_types("its initial values", types_of(self.init_values), wanted)


class ReduceOp(ReducingOp, name="stablehlo.reduce"):
    """Combines the elements along some dimensions."""

    dimensions: Attr[Dims]
    syntax = f"""
        `` custom<reduced> `across` `dimensions` `=` $dimensions {SIGNATURE}
        `` custom<reducer_arguments> custom<reducer>
    """

    @property
    def _applied(self) -> CommutativeOp | None:
        """The op that `applies` can name in place of the body."""
        op = sole_combiner(self.body.entry)
        is_plain = op and not op.attrs and not self.body.entry.terminator.attrs
        return op if op and is_plain and op.result.type is self.init_values[0].type else None

    @classmethod
    def parse_reduced(cls, state: OpState, *parts: Any) -> None:
        *pairs, applied = parts
        state.operands["args"] = [pair[side] for side in (0, 1) for pair in pairs]
        if applied:
            combiner = find_op(applied)
            if len(pairs) > 1 or not combiner or not issubclass(combiner, CommutativeOp):
                raise state.error("can only apply a commutative binary op of StableHLO, and to one input")
            # The operands and the type of this op follow once the signature has been read.
            state.regions["body"] = [Region(Block(ops=[combiner.create(loc=state.loc)]))]

    def print_reduced(self, printer: Printer) -> str:
        pairs = zip(self.inputs, self.init_values, strict=True)
        text = ", ".join(f"({printer.value(value)} init: {printer.value(init)})" for value, init in pairs)
        return f"{text} applies {op.name}" if (op := self._applied) else text

    @classmethod
    def parse_reducer_arguments(cls, state: OpState, *pairs: Sequence[Sequence[Any]]) -> None:
        if bool(pairs) == ("body" in state.regions):
            raise state.error("expects either 'applies' or a 'reducer'")
        state.entry_arguments = [Argument(*pair[side]) for side in (0, 1) for pair in pairs]

    def print_reducer_arguments(self, printer: Printer) -> str:
        if self._applied:
            return ""
        args, count = list(map(printer.argument, self.body.entry.args)), len(self.results)
        pairs = zip(args[:count], args[count:], strict=True)
        return f"{printer.newline} reducer{''.join(f'({total}, {item}) ' for total, item in pairs)}"

    @classmethod
    def parse_reducer(cls, state: OpState, body: Region | None) -> None:
        if bool(body) == ("body" in state.regions):
            raise state.error("expects a region after the arguments of its 'reducer', and none after 'applies'")
        state.regions["body"] = [body or cls._applying(state)]

    @staticmethod
    def _applying(state: OpState) -> Region:
        block, type = Block(), scalar_tensor(element_type(state.types["args"][0]))
        arguments = [block.add_arg(type, state.loc) for _ in range(2)]
        block.insert(combiner := state.regions["body"][0].entry.terminator.rebuild(arguments, [type]))
        block.insert(ReturnOp.create(combiner.results, loc=state.loc))
        return Region(block)

    def print_reducer(self, printer: Printer) -> str:
        return "" if self._applied else printer.region(self.body, header=False)

    def verify_regions(self) -> None:
        shape = self.inputs[0].shape
        self.require_dims("dimensions", self.dimensions, len(shape))
        kept = [shape[dim] for dim in other_dims(len(shape), self.dimensions)]
        self.require_results(kept, *self.combined_elements(self.body, self.inputs))


class PoolingOp(WindowOp):
    window_dimensions: Attr[Dims]
    padding: OptionalAttr[Padding] = optional()

    @property
    def margins(self) -> Sequence[tuple[int, int]]:
        return self.padding or [(0, 0)] * len(self.window_dimensions)

    @property
    def sliding(self) -> Sliding:
        return self.sliding_with(len(self.window_dimensions), None, None)

    def positions(self) -> list[int]:
        self.require(DYNAMIC not in self.window_dimensions, "expects positive window_dimensions")
        return self.window_counts(self.operands[0].shape, self.window_dimensions, self.margins, self.sliding)


class ReduceWindowOp(ReducingOp, PoolingOp, name="stablehlo.reduce_window"):
    """Combines the elements of each window. The initial values are also the padding."""

    base_dilations: OptionalAttr[Dims] = optional()
    window_dilations: OptionalAttr[Dims] = optional()

    @property
    def sliding(self) -> Sliding:
        return self.sliding_with(len(self.window_dimensions), self.base_dilations, self.window_dilations)

    def verify_regions(self) -> None:
        self.require_results(self.positions(), *self.combined_elements(self.body, self.inputs))


class SelectAndScatterOp(RegionOp, PoolingOp, name="stablehlo.select_and_scatter"):
    """Picks one element of each window, and combines that place of the result with an element of `source`."""

    operand: Operand[Tensor]
    source: Operand[Tensor]
    init_value: Operand[Tensor]
    result: Result[Tensor]
    select: Body = region(blocks=1)
    scatter: Body = region(blocks=1)

    def verify_regions(self) -> None:
        type = self.operand.type
        scalar = scalar_tensor(type.element)
        wanted = [type.replace(shape=tuple(self.positions())), scalar]
        self.require_types("its source and its initial value", self.operand_types[1:], wanted)
        self.require_region("select", self.select, [scalar, scalar], [scalar_tensor(I1)])
        self.require_results(type.shape, *self.combined_elements(self.scatter, [self.source]))


class SortOp(RegionOp, name="stablehlo.sort"):
    """Sorts the inputs together along one dimension. The comparator takes two elements of each, in turn."""

    inputs: Operands[Tensor]
    dimension: OptionalAttr[Int64] = default(-1)
    is_stable: OptionalAttr[Boolean] = default(False)
    outputs: Results[Tensor]
    comparator: Body = region(blocks=1)

    @property
    def axis(self) -> int:
        dimension = self.dimension or 0
        return dimension + self.inputs[0].rank if dimension < 0 else dimension

    def verify_regions(self) -> None:
        self.require(self.inputs, "expects at least one input")
        self.require_same_shape("its inputs", self.inputs)
        self.require_dims("dimension", [self.axis], self.inputs[0].rank)
        self.require_types("its results", self.result_types, self.operand_types)
        scalars = [scalar_tensor(value.type.element) for value in self.inputs for _ in range(2)]
        self.require_region("comparator", self.comparator, scalars, [scalar_tensor(I1)])


class MapOp(RegionOp, name="stablehlo.map"):
    """Applies its body to each element of its inputs."""

    inputs: Operands[Tensor]
    dimensions: Attr[Dims]
    result: Result[Tensor]
    body: Body = region(blocks=1)

    def verify_regions(self) -> None:
        self.require(self.inputs, "expects at least one input")
        self.require_same_shape("its inputs and its result", [*self.inputs, self.result])
        self.require(list(self.dimensions) == list(range(self.result.rank)), "must map all dimensions, in order")
        scalars = [scalar_tensor(value.type.element) for value in self.inputs]
        self.require_region("body", self.body, scalars, [scalar_tensor(self.result.type.element)])
