"""A plug-in with a view, a loop, a choice, a function and a call. Passes know them by their interfaces alone.

mlopt --load-plugin=examples/flow.py examples/flow.mlir --bufferize-pipeline --plan-memory --verify-semantics
"""

from collections.abc import Sequence
from typing import Annotated

from mlopt.dialects.func import ops as func
from mlopt.ir import I1, BaseMemRefType, BlockArgument, IntegerType, Region, ShapedType, Type, Use, Value
from mlopt.plugin import (
    Attr,
    Body,
    CallLike,
    Constraint,
    FunctionLike,
    Int64,
    LoopLike,
    Operand,
    Operands,
    Pure,
    RecursiveEffects,
    RegionBranch,
    Result,
    Results,
    ReturnLike,
    Rewriter,
    SingleBlock,
    SymbolRef,
    ViewLike,
    canonicalization,
    forward_unchanged_values,
    same_type_as,
)
from mlopt.plugin.bufferize import BufferBuilder, CallModel, ChoiceModel, ForModel, ViewModel, YieldModel, bufferizable
from mlopt.plugin.semantics import Fault, Machine, Runtime, semantics


class AliasOp(ViewLike, Pure, name="flow.alias"):
    """Another name for `source`."""

    source: Operand[ShapedType]
    result: Result[ShapedType] = same_type_as("source")
    syntax = "$source attr-dict `:` type($source)"


class YieldOp(ReturnLike, Pure, name="flow.yield"):
    """Ends a region of `flow.repeat` or `flow.either`."""

    values: Operands[Type]
    syntax = "attr-dict ($values^ `:` type($values))?"


class RepeatOp(LoopLike, RegionBranch, RecursiveEffects, SingleBlock, name="flow.repeat"):
    """Runs its body `times` times, each on what the last one yields."""

    times: Attr[Int64]
    inits: Operands[Type]
    outputs: Results[Type]
    body: Body
    syntax = "$times `times` `(` $inits `)` `:` functional-type($inits, $outputs) $body attr-dict"

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [self.body, None]

    def entry_uses(self, target: Region | None) -> list[Use]:
        return self.operand_uses

    def always_enters(self, region: Region) -> bool:
        return self.times > 0

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return self.body.entry.args

    @property
    def yielded_uses(self) -> list[Use]:
        return self.body.entry.terminator.operand_uses

    @property
    def loop_results(self) -> Sequence[Value]:
        return self.results


class EitherOp(RegionBranch, RecursiveEffects, SingleBlock, name="flow.either"):
    """Runs `first` if `condition` holds, and else `second`."""

    condition: Operand[Annotated[IntegerType, Constraint("i1", lambda type: type is I1, only=I1)]]
    outputs: Results[Type]
    first: Body
    second: Body
    syntax = "$condition (`->` type($outputs)^)? $first `or` $second attr-dict"

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [None] if source else self.regions


class KernelOp(func.FuncOp, name="flow.kernel"):
    """A function. It has the fields and the syntax of `func.func`, and all that passes do to one."""


class LaunchOp(CallLike, name="flow.launch"):
    """Calls `kernel`."""

    kernel: Attr[SymbolRef]
    arguments: Operands[Type]
    outputs: Results[Type]
    syntax = "$kernel `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"

    @property
    def callee_name(self) -> str:
        return self.kernel

    @property
    def argument_uses(self) -> list[Use]:
        return self.operand_uses


@canonicalization
def unchanged(op: RepeatOp | EitherOp, rewriter: Rewriter) -> bool:
    """Once a tensor is updated in place, its buffer only passes through, and then needs no ownership flag."""
    return forward_unchanged_values(op, rewriter)


bufferizable(YieldModel[YieldOp])
bufferizable(ForModel[RepeatOp])
bufferizable(ChoiceModel[EitherOp])
bufferizable(CallModel[LaunchOp])


@bufferizable
class AliasModel(ViewModel[AliasOp]):
    def view_type(self, op: AliasOp, source: BaseMemRefType) -> BaseMemRefType:
        return source

    def bufferize(self, op: AliasOp, builder: BufferBuilder) -> Sequence[Value]:
        return builder.add(AliasOp(source=builder.buffer_of(op.source))).results


@semantics
def alias(op: AliasOp, run: Machine) -> Runtime:
    return run.shaped(op.source)


@semantics
def repeat(op: RepeatOp, run: Machine) -> list[Runtime]:
    carried = run.all(op.inits)
    for _ in range(op.times):
        carried = run.run(op.body.entry, carried)
    return carried


@semantics
def either(op: EitherOp, run: Machine) -> list[Runtime]:
    return run.run((op.first if run.condition(op.condition) else op.second).entry)


@semantics
def launch(op: LaunchOp, run: Machine) -> list[Runtime]:
    kernel = run.symbols.lookup(op, op.kernel)
    if not isinstance(kernel, FunctionLike) or kernel.is_declaration:
        raise Fault(f"@{op.kernel} has no body")
    return run.call(kernel, run.all(op.arguments))
