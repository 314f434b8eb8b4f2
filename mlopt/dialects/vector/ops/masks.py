"""Making masks, and applying one to an op."""

from collections.abc import Sequence
from typing import Self

from mlopt.dialects.vector.ops.base import AnyMask, Mask, Maskable, dims_of
from mlopt.dialects.vector.ops.transfers import TransferReadOp
from mlopt.interfaces import Masking, NoRegionArguments, Pure, SingleBlock
from mlopt.interfaces.control_flow import Yielding
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import Block, IndexType, Operation, Region, Type, VectorType
from mlopt.ods import Attr, Body, I64Array, Operand, Operands, OptionalOperand, Result, Results, optional, region
from mlopt.syntax import OpState, Printer


class ConstantMaskOp(Pure, name="vector.constant_mask"):
    """True in the leading `mask_dim_sizes`. A scalable dimension is either all set or all clear."""

    mask_dim_sizes: Attr[I64Array]
    result: Result[AnyMask]
    syntax = "$mask_dim_sizes attr-dict `:` type($result)"

    @classmethod
    def of(cls, sizes: Sequence[int], type: VectorType) -> Self:
        """The mask for `sizes` clamped to the dimensions of `type`."""
        clamped = [min(size, limit) for size, limit in zip(sizes, type.shape or (1,), strict=True)]
        return cls(mask_dim_sizes=clamped if min(clamped) > 0 else [0] * len(clamped), result=type)

    def verify(self) -> None:
        sizes, dims = self.mask_dim_sizes, dims_of(self.result.type)
        if not dims:
            if len(sizes) != 1:
                raise self.loc.error("array attr must have length 1 for 0-D vectors")
            if sizes[0] not in (0, 1):
                raise self.loc.error("mask dim size must be either 0 or 1 for 0-D vectors")
            return
        if len(sizes) != len(dims):
            raise self.error("must specify array attr of size equal vector result rank")
        for size, (limit, scalable) in zip(sizes, dims, strict=True):
            if not 0 <= size <= limit:
                raise self.error("array attr of size out of bounds of vector result dimension size")
            if scalable and size not in (0, limit):
                raise self.error("only supports 'none set' or 'all set' scalable dimensions")
        if any(sizes) and not all(sizes):
            raise self.error("expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim")


class CreateMaskOp(Pure, name="vector.create_mask"):
    """True in the leading `sizes`, each clamped to its dimension."""

    sizes: Operands[IndexType]
    result: Result[AnyMask]
    syntax = "$sizes attr-dict `:` type($result)"

    def verify(self) -> None:
        rank = self.result.type.rank
        if not rank and len(self.sizes) != 1:
            raise self.error("must specify exactly one operand for 0-D create_mask")
        if rank and len(self.sizes) != rank:
            raise self.error("must specify an operand for each result vector dimension")


class YieldOp(Pure, Yielding, name="vector.yield"):
    """Ends a `vector.mask`, with `values` as its results."""


class MaskOp(Masking, SingleBlock, Unspeculatable, NoRegionArguments, name="vector.mask"):
    """Runs the one op inside on the lanes that `mask` sets. The other lanes of the result come from `passthru`."""

    mask: Operand[Mask]
    passthru: OptionalOperand = optional()
    outputs: Results
    mask_region: Body = region(blocks=1)
    syntax = """
        $mask (`,` $passthru^)? custom<masked_op>($mask_region) attr-dict `:` type($mask)
        (custom<arrow_types>($outputs)^)?
    """
    implicit_terminator = YieldOp

    @property
    def masked_op(self) -> Operation | None:
        """The op inside, unless there is only the terminator."""
        return self.mask_region.entry.terminator.prev

    @classmethod
    def parse_masked_op(cls, state: OpState, field: str, body: Region) -> None:
        block = body.blocks[0] if body.blocks else body.add(Block())
        if block.last and block.last is block.first and not isinstance(block.last, YieldOp):
            block.insert(YieldOp.create(block.last.results, loc=state.loc))
        state.regions[field] = (body,)

    def print_masked_op(self, printer: Printer, field: str) -> str:
        op = self.masked_op or self.mask_region.entry.terminator
        text = printer.operation(op, ends_line=False)
        return f"{{ {text.partition(' = ')[2] if op.results else text} }}"

    @classmethod
    def parse_arrow_types(cls, state: OpState, field: str, *types: Type) -> None:
        state.types[field] = types

    def print_arrow_types(self, printer: Printer, field: str) -> str:
        return printer.arrow_types(self.result_types)

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        outputs = state.types.setdefault("outputs", ())
        if state.operands.get("passthru"):
            if not outputs:
                raise state.error("expects a result if passthru operand is provided")
            state.types["passthru"] = outputs[:1]

    def verify(self) -> None:
        *ops, terminator = self.mask_region.entry
        if len(ops) > 1:
            raise self.error("expects only one operation to mask")
        if not isinstance(terminator, YieldOp):
            raise self.error("expects a terminator within the mask region")
        if len(terminator.values) != len(self.outputs):
            raise self.error("expects number of results to match mask region yielded values")
        for op in ops:
            if not isinstance(op, Maskable):
                raise self.error("expects a MaskableOpInterface within the mask region")
            if len(op.results) != len(self.outputs):
                raise self.error("expects number of results to match maskable operation number of results")
            if list(op.results) != terminator.values:
                raise self.error(
                    "expects all the results from the MaskableOpInterface to match all the values returned by the "
                    "terminator"
                )
        if terminator.operand_types != self.result_types:
            raise self.error("expects result type to match maskable operation result type")

    def verify_regions(self) -> None:
        op = self.masked_op
        if not isinstance(op, Maskable):
            return
        if self.mask.type is not op.mask_type:
            raise self.error(f"expects a '{op.mask_type}' mask for the maskable operation")
        if self.passthru and not isinstance(op, TransferReadOp):
            raise self.error("doesn't expect a passthru argument for this maskable operation")
        if self.passthru and self.passthru.type is not self.outputs[0].type:
            raise self.error("expects passthru type to match result type")
