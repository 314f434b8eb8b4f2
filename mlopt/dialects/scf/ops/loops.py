"""The sequential loops."""

from collections.abc import Sequence
from typing import Self

from mlopt.dialects.arith.ops import AddIOp
from mlopt.dialects.scf.ops.branches import YieldOp
from mlopt.dialects.scf.structured import Assignments, CountedLoop, carried_arguments
from mlopt.interfaces import (
    AllocationScope,
    HasParent,
    KnownInteger,
    LoopLike,
    Mixed,
    Pure,
    RegionBranch,
    RegionTerminator,
    SingleBlock,
    constant_int,
    width_of,
)
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import INDEX, Block, BlockArgument, FunctionType, Region, Type, Use, Value, types_of
from mlopt.ir.attributes import to_signed
from mlopt.ods import Body, Bool, Flag, IntegerOrIndex, Operand, Operands, Results, optional, region, same_type_as
from mlopt.syntax import Argument, OpState, Printer, ValueRef

_SAME_BOUNDS = "all of {lowerBound, upperBound, step} have same type"


def trip_count(lower: Mixed, upper: Mixed, step: Mixed, unsigned: bool = False) -> int | None:
    """How often a loop from `lower` up to `upper` runs, if that is certain."""
    if lower == upper or constant_int(step) == 0:  # A step of 0 is undefined, and MLIR takes it for no trip.
        return 0
    width = width_of(lower) if isinstance(lower, Value) else INDEX.width
    distance, stride = _distance(lower, upper, width, unsigned), _number(step, width, unsigned)
    if distance is None:
        return None
    if distance <= 0:
        return 0
    return max(0, -(-distance // stride)) if stride else None


def _number(value: Mixed, width: int, unsigned: bool) -> int | None:
    if (constant := constant_int(value)) is None:
        return None
    return constant % (1 << width) if unsigned else to_signed(constant, width)


def _distance(lower: Mixed, upper: Mixed, width: int, unsigned: bool) -> int | None:
    """Known if both bounds are constants, or if `upper` is `lower` plus a constant and cannot wrap."""
    start, stop = _number(lower, width, unsigned), _number(upper, width, unsigned)
    if start is not None and stop is not None:
        return stop - start
    add = upper.defined_by(AddIOp) if isinstance(upper, Value) else None
    if add and lower in add.operands and ("nuw" if unsigned else "nsw") in add.overflow_flags:
        return _number(add.rhs if add.lhs is lower else add.lhs, width, unsigned)
    return None


def counter_range(lower: Mixed, upper: Mixed, step: Mixed) -> range | None:
    """The values of a signed induction variable, if its bounds are constants."""
    start, stop, stride = map(constant_int, (lower, upper, step))
    return None if start is None or stop is None or stride is None or stride < 1 else range(start, stop, stride)


class ForOp(CountedLoop, AllocationScope, name="scf.for"):
    """Runs its body from `lower_bound` up to `upper_bound` by `step`, carrying values from trip to trip."""

    lower_bound: Operand[IntegerOrIndex]
    upper_bound: Operand[IntegerOrIndex] = same_type_as("lower_bound", _SAME_BOUNDS)
    step: Operand[IntegerOrIndex] = same_type_as("lower_bound", _SAME_BOUNDS)
    init_args: Operands
    unsigned_cmp: Flag = optional(name="unsignedCmp")
    syntax = "(`unsigned` $unsigned_cmp^)? custom<for_header> $body attr-dict"
    implicit_terminator = YieldOp

    @classmethod
    def of(
        cls, lower_bound: Value, upper_bound: Value, step: Value, inits: Sequence[Value] = (), unsigned: bool = False
    ) -> Self:
        """With `inits`, the block is empty and the caller adds the yield. Without, it ends in one."""
        return cls(
            lower_bound=lower_bound,
            upper_bound=upper_bound,
            step=step,
            init_args=inits,
            unsigned_cmp=unsigned,
            outputs=types_of(inits),
            body=cls.new_body(lower_bound.type, inits),
        )

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[3:]

    @property
    def trip_count(self) -> int | None:
        return trip_count(self.lower_bound, self.upper_bound, self.step, self.unsigned_cmp)

    @property
    def counter_ranges(self) -> Sequence[range | None]:
        return [None if self.unsigned_cmp else counter_range(self.lower_bound, self.upper_bound, self.step)]

    @property
    def trip_counts(self) -> Sequence[int | None]:
        return [self.trip_count]

    @property
    def is_speculatable(self) -> bool:
        # Any other step may skip past the bound and wrap around.
        return constant_int(self.step) == 1

    @classmethod
    def parse_for_header(
        cls,
        state: OpState,
        counter: ValueRef,
        lower: ValueRef,
        upper: ValueRef,
        step: ValueRef,
        carried: tuple[Assignments, Sequence[Type]] | None,
        type: Type | None,
    ) -> None:
        pairs, types = carried or ((), ())
        if len(pairs) != len(types):
            raise state.error("mismatch in number of loop-carried values and defined values")
        state.operands.update(lower_bound=[lower], upper_bound=[upper], step=[step])
        state.types.update(lower_bound=[type or INDEX], outputs=types)
        state.entry_arguments = [Argument(counter, type or INDEX), *carried_arguments(state, "init_args", pairs, types)]

    def print_for_header(self, printer: Printer) -> str:
        counter, lower, upper, step = map(printer.value, [self.induction_variable, *self.operands[:3]])
        type = "" if self.step.type is INDEX else f"  : {printer.show(self.step.type)}"
        return f"{counter} = {lower} to {upper} step {step}{self.spell_iter_args(printer)}{type}"

    def verify(self) -> None:
        if len(self.init_args) != len(self.results):
            raise self.error("mismatch in number of loop-carried values and defined values")

    def verify_regions(self) -> None:
        if types_of(self.induction_variables) != (self.step.type,):
            raise self.error("expected induction variable to be same type as bounds and step")


class ConditionOp(HasParent, RegionTerminator, Pure, name="scf.condition"):
    """Passes `args` to the loop's second region if `condition` holds, and else to its results."""

    condition: Operand[Bool]
    args: Operands = optional()
    syntax = "`(` $condition `)` attr-dict ($args^ `:` type($args))?"
    parents = ("scf.while",)

    @property
    def forwarded_uses(self) -> list[Use]:
        return self.operand_uses[1:]


class WhileOp(SingleBlock, RegionBranch, LoopLike, Unspeculatable, name="scf.while"):
    """Runs `before` and `after` in turn, until the condition that ends `before` is false."""

    inits: Operands
    outputs: Results
    before: Body = region(blocks=1, header=False)
    after: Body = region(blocks=1)
    syntax = "custom<while_header> $before `do` $after attr-dict-with-keyword"

    @classmethod
    def of(cls, inits: Sequence[Value], types: Sequence[Type]) -> Self:
        """Both blocks have their arguments, and no ops."""
        return cls(inits=inits, outputs=types, before=Region(Block(types_of(inits))), after=Region(Block(types)))

    @property
    def condition_op(self) -> ConditionOp:
        last = self.before.entry.last
        assert isinstance(last, ConditionOp)
        return last

    @property
    def yield_op(self) -> YieldOp:
        last = self.after.entry.last
        assert isinstance(last, YieldOp)
        return last

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return self.before.entry.args

    @property
    def yielded_uses(self) -> list[Use]:
        return self.yield_op.operand_uses

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [None, self.after] if source is self.before else [self.before]

    def taken_targets(self, source: Region | None, known: KnownInteger) -> Sequence[Region | None]:
        goes_on = known(self.condition_op.condition) if source is self.before else None
        return self.targets(source) if goes_on is None else [self.after if goes_on else None]

    def entry_uses(self, target: Region | None) -> list[Use]:
        return self.operand_uses

    def always_enters(self, region: Region) -> bool:
        return region is self.before

    @classmethod
    def parse_while_header(cls, state: OpState, pairs: Assignments | None, type: Type) -> None:
        pairs = pairs or ()
        if not isinstance(type, FunctionType):
            raise state.error(f"invalid kind of type specified: expected builtin.function, but found '{type}'")
        if len(pairs) != len(type.inputs):
            raise state.error(
                f"expected as many input types as operands (expected {len(pairs)} got {len(type.inputs)})",
                state.reader.pos,
            )
        state.types["outputs"] = type.results
        state.entry_arguments = carried_arguments(state, "inits", pairs, type.inputs)

    def print_while_header(self, printer: Printer) -> str:
        carried = f"{printer.assignments(self.iter_args, self.inits)} " if self.inits else ""
        return f"{carried}: {printer.signature(self.operand_types, self.result_types)}"

    def verify(self) -> None:
        for name, body, wanted in (("before", self.before, ConditionOp), ("after", self.after, YieldOp)):
            if not isinstance(last := body.entry.terminator, wanted):
                error = self.error(f"expects the '{name}' region to terminate with '{wanted.name}'")
                raise error.note("terminator here", last.loc.span)
