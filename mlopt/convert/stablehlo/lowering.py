"""The table of rules, and what a rule can ask for beyond tensors: loops, branches, and the lowering of a region."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from mlopt.analysis.symbol_uses import defined_callee
from mlopt.convert.stablehlo.scalars import Scalar, Size
from mlopt.convert.stablehlo.tensors import TensorBuilder
from mlopt.dialects.common.casts import cast_to, fold_tensor_casts
from mlopt.dialects.scf import ops as scf
from mlopt.dialects.scf.building import add_for
from mlopt.dialects.stablehlo.ops import are_compatible
from mlopt.dialects.tensor.ops import ExtractOp
from mlopt.interfaces import CallLike, IsolatedFromAbove, ReturnLike, Symbols
from mlopt.ir import Block, InsertPoint, Operation, Region, Value, types_of
from mlopt.ods import RuleTable, annotated_roots

Rule = Callable[[Any, "Lowering"], Value | Sequence[Value]]
RuleT = TypeVar("RuleT", bound=Rule)
Values = Sequence[Value]

RULES: RuleTable[Rule] = RuleTable("ops")


def lowering(rule: RuleT) -> RuleT:
    """Declare how to lower the ops that the rule's first parameter is annotated with. It returns their results."""
    RULES.add(annotated_roots(rule), rule)
    return rule


class _Frame(NamedTuple):
    """A block that is being copied, and the results of the call that it stands for."""

    block: Block
    ops: Iterator[Operation]
    copies: dict[Any, Any]
    results: Values


class Lowering(TensorBuilder):
    """Lowers one function. An op's operands have been lowered by the time that it is."""

    def __init__(self, entry: Block, symbols: Symbols) -> None:
        super().__init__(entry)
        self.symbols = symbols
        self._open = {entry}
        """The bodies of the functions that are being lowered or copied."""

    def lower_regions(self, owner: Operation) -> None:
        for region in owner.regions:
            for op in region.ops():
                self.lower(op)

    def lower(self, op: Operation) -> Values:
        """Returns what now stands for the op's results."""
        if (rule := RULES.first(op)) is None:
            if not isinstance(op, IsolatedFromAbove):
                self.lower_regions(op)
            return op.results
        outer, self.loc = self.loc, op.loc
        with self.at(InsertPoint.before(op)):
            fold_tensor_casts(op.operand_uses)
            outcome = rule(op, self)
            values = list(map(self._conform, op.results, [outcome] if isinstance(outcome, Value) else outcome))
        self.loc = outer
        for result, value in zip(op.results, values, strict=True):
            result.replace_all_uses_with(value)
        op.erase()
        return values

    def _conform(self, result: Value, value: Value) -> Value:
        if not are_compatible(result.type, value.type):
            raise result.loc.error(f"this op computes a '{value.type}', which is no '{result.type}'")
        return cast_to(self, value, result.type)

    # Regions

    def inline(self, block: Block, arguments: Values = (), with_callees: bool = False) -> Values:
        """Add a lowered copy of a block's ops, and return what the block returns."""
        frames = [self._frame(block, arguments, ())]
        while True:
            block, ops, copies, results = frames[-1]
            op = next(ops)
            operands = [copies.get(value, value) for value in op.operands]
            if op is block.last:
                frames.pop()
                if not frames:
                    return operands
                self._open.remove(block)
                frames[-1].copies.update(zip(results, operands, strict=True))
            elif with_callees and (body := self._body_of(op)):
                self._open.add(body)
                frames.append(self._frame(body, operands, op.results))
            elif isinstance(op, ExtractOp) and not op.indices:  # From a callee that was lowered earlier.
                copies[op.result] = self.element(operands[0]).stored()
            else:
                copies.update(zip(op.results, self.lower(self.add(op.clone(copies))), strict=True))

    def _frame(self, block: Block, arguments: Values, results: Values) -> _Frame:
        copies = {arg: cast_to(self, value, arg.type) for arg, value in zip(block.args, arguments, strict=True)}
        return _Frame(block, iter(block), copies, results)

    def _body_of(self, op: Operation) -> Block | None:
        callee = defined_callee(op, self.symbols) if isinstance(op, CallLike) else None
        if callee and len(callee.code.blocks) == 1 and isinstance(callee.code.entry.last, ReturnLike):
            return None if callee.code.entry in self._open else callee.code.entry
        return None

    def apply(self, block: Block, *scalars: Scalar) -> list[Scalar]:
        """`inline`, for a block that takes and returns single elements."""
        results = self.inline(block, [self.full((), scalar) for scalar in scalars], with_callees=True)
        return [self.element(result) for result in results]

    # Control flow

    def loop(
        self, stop: Size, carried: Values, body: Callable[[Size, Values], Values], start: Size = 0, step: int = 1
    ) -> Values:
        """`body` gets the counter and the carried values, and gives the next ones."""
        if isinstance(start, int) and isinstance(stop, int) and stop <= start + step:
            return body(start, carried) if start < stop else carried

        def trip(counter: Value, *values: Value) -> Values:
            results = body(self.scalar(counter), values)
            return [cast_to(self, new, old.type) for new, old in zip(results, carried, strict=True)]

        lower, upper, stride = (self.index(bound).value for bound in (start, stop, step))
        return add_for(self, lower, upper, stride, trip, carried)

    def nest(self, counts: Sequence[Size], carried: Values, body: Callable[[list[Size], Values], Values]) -> Values:
        """Like `loop`, over the points of a shape in row-major order."""
        if not counts:
            return body([], carried)

        def inner(first: Size, values: Values) -> Values:
            return self.nest(counts[1:], values, lambda rest, innermost: body([first, *rest], innermost))

        return self.loop(counts[0], carried, inner)

    def yielding(self, body: Callable[[], Values]) -> Region:
        """A region of scf that has no arguments."""
        with self.at(InsertPoint.end_of(block := Block())):
            self.add(scf.YieldOp(values=body()))
        return Region(block)

    def branch(self, condition: Scalar, if_true: Callable[[], Values], if_false: Callable[[], Values]) -> Values:
        if condition.known is not None:
            return if_true() if condition.known else if_false()
        first, second = self.yielding(if_true), self.yielding(if_false)
        types = types_of(first.entry.terminator.operands)
        return self.add(
            scf.IfOp(condition=condition.value, outputs=types, then_region=first, else_region=second)
        ).results
