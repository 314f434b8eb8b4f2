"""The ops of the gml_st dialect. Any other passes through in generic form."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from mlopt.interfaces import HasParent, LoopLike, Pure, SingleBlock, ensure_terminator
from mlopt.interfaces.control_flow import Yielding
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import INDEX, BaseMemRefType, BlockArgument, IndexType, Region, TensorType, Type, Use, Value, types_of
from mlopt.ir.strings import quote
from mlopt.ods import (
    Attr,
    Body,
    Constraint,
    Operands,
    OptionalAttr,
    Results,
    String,
    allow_unknown_ops,
    array_kind,
    kind_of,
    optional,
    region,
)
from mlopt.syntax import Argument, OpState, Printer, ValueRef

allow_unknown_ops("gml_st")

Strings = Annotated[Sequence[str], array_kind(kind_of(String), "string array attribute")]
Output = Annotated[Type, Constraint("tensor or memref", lambda type: isinstance(type, TensorType | BaseMemRefType))]

Bindings = Sequence[tuple[ValueRef, ValueRef, Type]]
"""A parsed `(%argument = %operand: type, ...)`."""


class YieldOp(HasParent, Yielding, Pure, name="gml_st.yield"):
    """Ends a trip of `gml_st.loop`, with the next value of each tensor output."""

    parents = ("gml_st.loop",)


class LoopOp(SingleBlock, LoopLike, Unspeculatable, name="gml_st.loop"):
    """A nest of loops whose block takes the induction variables, the inputs and the outputs.

    Each trip yields the next value of every output that is a tensor, and the last ones are the results.
    """

    lower_bound: Operands[IndexType]
    upper_bound: Operands[IndexType]
    step: Operands[IndexType]
    inputs: Operands
    outputs: Operands[Output]
    iterator_types: Attr[Strings]
    distribution_types: OptionalAttr[Strings] = optional()
    updated: Results[TensorType]
    body: Body = region(blocks=1, header=False)
    syntax = "custom<loop_header>($iterator_types, $distribution_types) custom<loop_body> attr-dict"
    grammar = """
        loop_header: loop_tuple "=" loop_tuple "to" loop_tuple "step" loop_tuple \
            ["ins" bindings] ["outs" bindings] ["iterators" strings] ["distribution" strings]
        loop_tuple: "(" (VALUE ("," VALUE)*)? ")"
        bindings: "(" (binding ("," binding)*)? ")"
        binding: VALUE "=" VALUE ":" TYPE
        strings: "[" (STRING ("," STRING)*)? "]"
        loop_body: REGION
    """

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.args[: len(self.step)]

    @property
    def input_bindings(self) -> list[tuple[Use, BlockArgument]]:
        return [(use, self.argument_for(use)) for use in self.uses(LoopOp.inputs)]

    @property
    def output_bindings(self) -> list[tuple[Use, BlockArgument]]:
        return [(use, self.argument_for(use)) for use in self.uses(LoopOp.outputs)]

    def argument_for(self, use: Use) -> BlockArgument:
        """The block argument that stands for an input or output."""
        return self.body.entry.args[use.index - 2 * len(self.step)]

    def operand_for(self, arg: Value) -> Value:
        return self.operand_uses[arg.index + 2 * len(self.step)].value

    @property
    def init_uses(self) -> list[Use]:
        return [use for use in self.uses(LoopOp.outputs) if isinstance(use.value.type, TensorType)]

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return list(map(self.argument_for, self.init_uses))

    @property
    def yielded_uses(self) -> list[Use]:
        return self.body.entry.terminator.operand_uses

    @property
    def loop_results(self) -> Sequence[Value]:
        return self.results

    def refitted(self) -> Self:
        """A detached loop that takes over the body, with a result for each output that is a tensor by now."""
        return self.rebuild(self.operands, [use.value.type for use in self.init_uses], [self.body.take()])

    @classmethod
    def parse_loop_header(cls, state: OpState, *parts: Any) -> None:
        counters, lower, upper, step, inputs, outputs, iterators, distribution = parts[-8:]
        for name, bounds in ("lower_bound", lower), ("upper_bound", upper), ("step", step):
            if len(bounds) != len(counters):
                raise state.error(f"expected {len(counters)} operands")
            state.operands[name] = bounds
        bound = [*_bind(state, "inputs", inputs or ()), *_bind(state, "outputs", outputs or ())]
        state.entry_arguments = [*(Argument(counter, INDEX) for counter in counters), *bound]
        state.types["updated"] = [type for type in state.types["outputs"] if isinstance(type, TensorType)]
        state.set("iterator_types", ["parallel"] * len(counters) if iterators is None else iterators)
        if distribution is not None:
            state.set("distribution_types", distribution)

    @classmethod
    def parse_loop_body(cls, state: OpState, body: Region) -> None:
        state.regions["body"] = [body]
        ensure_terminator(body, YieldOp, state.loc)

    def print_loop_header(self, printer: Printer, *fields: str) -> str:
        groups = self.induction_variables, self.lower_bound, self.upper_bound, self.step
        text = "({}) = ({}) to ({}) step ({})".format(*map(printer.values, groups))
        for keyword, bindings in ("ins", self.input_bindings), ("outs", self.output_bindings):
            spelled = (
                f"{printer.value(a)} = {printer.value(use.value)}: {printer.show(a.type)}" for use, a in bindings
            )
            text += f" {keyword} ({', '.join(spelled)})" if bindings else ""
        if set(self.iterator_types) - {"parallel"}:
            text += f" iterators[{', '.join(map(quote, self.iterator_types))}]"
        if self.distribution_types is not None:
            text += f" distribution[{', '.join(map(quote, self.distribution_types))}]"
        return text

    def print_loop_body(self, printer: Printer) -> str:
        return printer.region(self.body, header=False)

    def verify(self) -> None:
        loops, last = len(self.step), self.body.entry.terminator
        if not loops == len(self.lower_bound) == len(self.upper_bound):
            raise self.error("expected the same number of lower bounds, upper bounds and steps")
        for noun, words in ("iterator", self.iterator_types), ("distribution", self.distribution_types):
            if words is not None and len(words) != loops:
                raise self.error(
                    f"expected {noun} types array attribute size = {len(words)} to match the number of loops = {loops}"
                )
        if types_of(self.body.entry.args) != self.operand_types[2 * loops :]:
            raise self.error("expected the block to take the induction variables, the inputs and the outputs")
        if not isinstance(last, YieldOp):
            raise self.error(f"expects regions to end with 'gml_st.yield', found '{last.name}'")
        if len(last.values) != len(self.init_uses):
            raise last.error(
                f"expected number of tensor output args = {len(self.init_uses)} "
                f"to match the number of yield operands = {len(last.values)}"
            )


def _bind(state: OpState, field: str, bindings: Bindings) -> list[Argument]:
    state.operands[field] = [operand for _, operand, _ in bindings]
    state.types[field] = [type for _, _, type in bindings]
    return [Argument(argument, type) for argument, _, type in bindings]
