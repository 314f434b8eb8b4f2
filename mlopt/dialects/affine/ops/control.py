"""`affine.for` and `affine.if`."""

from collections.abc import Sequence
from typing import Any, Self

from mlopt.dialects.affine.ops.spelling import Inputs, checked_inputs, spell_applied
from mlopt.dialects.affine.validity import has_positive_divisors, is_defined_on, verify_inputs
from mlopt.dialects.scf.structured import CountedLoop, IfThenElse, carried_arguments, counter_arguments
from mlopt.interfaces import AllocationScope, HasPreconditions, KnownInteger, Pure
from mlopt.interfaces.control_flow import Yielding
from mlopt.ir import (
    INDEX,
    AffineConstant,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    Attribute,
    IndexType,
    IntegerAttr,
    IntegerSet,
    Region,
    Use,
    Value,
    types_of,
)
from mlopt.ods import Attr, IndexInt, Operands, optional, reads_anywhere, reads_parent
from mlopt.syntax import Number, OpState, Printer, ValueRef

SYMBOL_IDENTITY = AffineMap(0, 1, (AffineSymbol(0),))


def single_constant(map: AffineMap) -> int | None:
    only = map.results[0] if len(map.results) == 1 else None
    return only.value if isinstance(only, AffineConstant) else None


def constant_range(lower: Sequence[AffineExpr], upper: Sequence[AffineExpr], step: int) -> range | None:
    """The values from the largest of `lower` up to the smallest of `upper`, if all are constants."""
    starts, stops = ([expr.value for expr in side if isinstance(expr, AffineConstant)] for side in (lower, upper))
    is_constant = starts and stops and (len(starts), len(stops)) == (len(lower), len(upper))
    return range(max(starts), min(stops), step) if is_constant and step > 0 else None


class AffineYieldOp(Yielding, Pure, name="affine.yield"):
    """Ends a region, and passes `values` to the affine op that holds it."""

    @reads_parent
    def verify(self) -> None:
        parent = self.parent
        if parent is None or parent.name not in ("affine.for", "affine.if", "affine.parallel"):
            raise self.error("only terminates affine.if/for/parallel regions")
        if len(parent.results) != len(self.values):
            raise self.error("parent of yield must have same number of results as the yield operands")
        if parent.result_types != self.operand_types:
            raise self.error("types mismatch between yield op and its parent")


class AffineForOp(CountedLoop, AllocationScope, HasPreconditions, name="affine.for"):
    """Runs its body while counting from the largest result of one map up to the smallest of another."""

    lower_bound_operands: Operands[IndexType]
    upper_bound_operands: Operands[IndexType]
    inits: Operands
    lower_bound_map: Attr[AffineMap] = optional(name="lowerBoundMap")
    upper_bound_map: Attr[AffineMap] = optional(name="upperBoundMap")
    step: Attr[IndexInt]
    syntax = "custom<for_header>($lower_bound_map, $upper_bound_map, $step) $body attr-dict"
    implicit_terminator = AffineYieldOp

    @classmethod
    def of(
        cls,
        lower: AffineMap,
        lower_operands: Sequence[Value],
        upper: AffineMap,
        upper_operands: Sequence[Value],
        step: int = 1,
        inits: Sequence[Value] = (),
    ) -> Self:
        """With `inits`, the block is empty and the caller adds the yield. Without, it ends in one."""
        return cls(
            lower_bound_map=lower,
            lower_bound_operands=lower_operands,
            upper_bound_map=upper,
            upper_bound_operands=upper_operands,
            step=step,
            inits=inits,
            outputs=types_of(inits),
            body=cls.new_body(INDEX, inits),
        )

    @property
    def init_uses(self) -> list[Use]:
        return self.uses(AffineForOp.inits)

    def taken_targets(self, source: Region | None, known: KnownInteger) -> Sequence[Region | None]:
        (trips,) = self.trip_counts
        if trips is None or (source and trips > 1):
            return self.targets(source)
        return [self.body if trips and not source else None]

    @property
    def is_speculatable(self) -> bool:
        return self.step == 1

    @property
    def counter_ranges(self) -> Sequence[range | None]:
        return [constant_range(self.lower_bound_map.results, self.upper_bound_map.results, self.step)]

    @property
    def preconditions_hold(self) -> bool:
        lower_is_defined = is_defined_on(self.lower_bound_map, self.lower_bound_operands)
        return lower_is_defined and is_defined_on(self.upper_bound_map, self.upper_bound_operands)

    @classmethod
    def parse_for_header(cls, state: OpState, *parts: Any) -> None:
        counter, lower, to, upper, step, carried = parts[-6:]
        _parse_bound(state, "lower", "max", *lower)
        if to != "to":
            raise state.error("expected 'to' between bounds")
        _parse_bound(state, "upper", "min", *upper)
        if step is not None and step < 0:
            raise state.error("expected step to be representable as a positive signed integer")
        state.set("step", 1 if step is None else step)
        pairs, types = carried or ((), ())
        if len(pairs) != len(types):
            raise state.error("mismatch between the number of loop-carried values and results")
        state.types["outputs"] = types
        state.entry_arguments = counter_arguments([counter]) + carried_arguments(state, "inits", pairs, types)

    def print_for_header(self, printer: Printer, *fields: str) -> str:
        lower = _spell_bound(printer, "max", self.lower_bound_map, self.lower_bound_operands)
        upper = _spell_bound(printer, "min", self.upper_bound_map, self.upper_bound_operands)
        step = f" step {self.step}" * (self.step != 1)
        counter = printer.value(self.induction_variable)
        if printer.options.debuginfo:
            counter += f" {printer.speller.in_full(self.induction_variable.loc.attr)}"
        return f"{counter} = {lower} to {upper}{step}{self.spell_iter_args(printer)}"

    @reads_anywhere
    def verify_regions(self) -> None:
        if types_of(self.induction_variables) != (INDEX,):
            raise self.error("expected body to have a single index argument for the induction variable")
        for side, map, operands in (
            ("lower", self.lower_bound_map, self.lower_bound_operands),
            ("upper", self.upper_bound_map, self.upper_bound_operands),
        ):
            if len(operands) != map.num_inputs:
                raise self.error(f"expected {side} bound map to have as many inputs as operands")
            verify_inputs(self, operands, map.num_dims)
            if not map.results:
                raise self.error(f"expected {side} bound map to have at least one result")


def _parse_bound(
    state: OpState,
    side: str,
    prefix: str,
    written: str | None,
    bound: ValueRef | Number | Attribute,
    inputs: Inputs | None,
) -> None:
    operands: list[ValueRef] = []
    if isinstance(bound, ValueRef):
        map, operands = SYMBOL_IDENTITY, [bound]
    elif isinstance(bound, Number) and not bound.is_float:
        if bound.magnitude >= 2**63 + bound.negative:
            raise state.reader.error("integer constant out of range for attribute", bound.offset)
        map = AffineMap.constant(-bound.magnitude if bound.negative else bound.magnitude)
    elif isinstance(bound, IntegerAttr) and not inputs:
        map = AffineMap.constant(bound.value)
    elif isinstance(bound, AffineMap) and inputs:
        map, operands = bound, checked_inputs(state, bound, inputs)
        if len(map.results) > 1 and written != prefix:
            raise state.error(f"{side} loop bound affine map with multiple results requires '{prefix}' prefix")
    else:
        raise state.error("expected valid affine map representation for loop bounds")
    state.set(f"{side}_bound_map", map)
    state.operands[f"{side}_bound_operands"] = operands


def _spell_bound(printer: Printer, prefix: str, map: AffineMap, operands: Sequence[Value]) -> str:
    if map is SYMBOL_IDENTITY:
        return printer.value(operands[0])
    if not operands and single_constant(map) is not None:
        return str(map.results[0])
    return f"{prefix} " * (len(map.results) > 1) + spell_applied(printer, map, operands)


class AffineIfOp(IfThenElse, HasPreconditions, name="affine.if"):
    """Runs its first region if its operands are a point of `condition`, and else its second."""

    inputs: Operands
    condition: Attr[IntegerSet]
    syntax = "custom<applied_set>($condition) custom<result_arrow> $then_region (`else` $else_region^)? attr-dict"
    implicit_terminator = AffineYieldOp

    @property
    def preconditions_hold(self) -> bool:
        return has_positive_divisors(self.condition.constraints, self.operands, self.condition.num_dims)

    @classmethod
    def parse_applied_set(cls, state: OpState, field: str, condition: Attribute, inputs: Inputs) -> None:
        if not isinstance(condition, IntegerSet):
            raise state.error("invalid kind of attribute specified")
        state.set(field, condition)
        state.operands["inputs"] = checked_inputs(state, condition, inputs)
        state.types["inputs"] = [INDEX] * condition.num_inputs

    def print_applied_set(self, printer: Printer, field: str) -> str:
        return spell_applied(printer, self.condition, self.operands)

    @reads_anywhere
    def verify(self) -> None:
        if len(self.inputs) != self.condition.num_inputs:
            raise self.error("operand count and condition integer set dimension and symbol count must match")
        verify_inputs(self, self.inputs, self.condition.num_dims)
