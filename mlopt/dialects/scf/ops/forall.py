"""`scf.forall`, whose iterations each insert slices into shared tensors."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

from mlopt.dialects.common.mixed import MixedLists
from mlopt.dialects.scf.ops.parallel import IndexSpace
from mlopt.dialects.scf.structured import (
    Assignments,
    Counters,
    carried_arguments,
    counter_arguments,
)
from mlopt.interfaces import (
    DestinationStyle,
    GraphRegions,
    HasParent,
    Mixed,
    NoTerminator,
    Pure,
    SingleBlock,
    Terminator,
    constant_int,
    join_mixed,
    split_mixed,
)
from mlopt.interfaces.traits import Wrapper
from mlopt.ir import (
    INDEX,
    ArrayAttr,
    Block,
    BlockArgument,
    DialectAttr,
    IndexType,
    Operation,
    RankedTensorType,
    Region,
    Type,
    Use,
    Value,
    types_of,
)
from mlopt.ods import Attr, AttrKind, Body, I64Array, Operands, OptionalAttr, Results, optional, reads_parent, region
from mlopt.syntax import Argument, OpState, Printer

DeviceMapping = Annotated[
    ArrayAttr,
    AttrKind(
        "Device Mapping array attribute",
        lambda attr: isinstance(attr, ArrayAttr) and all(isinstance(item, DialectAttr) for item in attr.elements),
    ),
]

_BOUNDS = ("lower_bound", "upper_bound", "step")


class InParallelOp(
    HasParent, Terminator, SingleBlock, NoTerminator, GraphRegions, Pure, Wrapper, name="scf.forall.in_parallel"
):
    """Holds the inserts of one iteration. They come in any order, and any number may go to one tensor."""

    body: Body = region(blocks=1)
    syntax = "$body attr-dict"
    parents = ("scf.forall",)

    @classmethod
    def of(cls, inserts: Sequence[Operation] = ()) -> Self:
        return cls(body=Region(Block(ops=inserts)))

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        state.fill_empty_regions()

    @reads_parent
    def verify(self) -> None:
        assert self.block
        for insert in self.body.entry:
            if insert.name != "tensor.parallel_insert_slice":
                raise self.error("expected only ParallelCombiningOpInterface ops")
            if any(dest.op or dest.block is not self.block for dest in insert.operands[1:2]):
                raise insert.error("may only insert into an output block argument")


class ForallOp(IndexSpace, DestinationStyle, MixedLists, name="scf.forall"):
    """Runs its body at each point of a box, in any order. Each run writes its own slices of `outputs`."""

    dynamic_lower_bound: Operands[IndexType]
    dynamic_upper_bound: Operands[IndexType]
    dynamic_step: Operands[IndexType]
    static_lower_bound: Attr[I64Array] = optional(name="staticLowerBound")
    static_upper_bound: Attr[I64Array] = optional(name="staticUpperBound")
    static_step: Attr[I64Array] = optional(name="staticStep")
    outputs: Operands[RankedTensorType]
    mapping: OptionalAttr[DeviceMapping] = optional()
    updated: Results
    syntax = """
        custom<forall_header>($static_lower_bound, $static_upper_bound, $static_step) custom<forall_body> attr-dict
    """
    implicit_terminator = InParallelOp

    @classmethod
    def of(
        cls,
        lower: Sequence[Mixed],
        upper: Sequence[Mixed],
        step: Sequence[Mixed],
        outputs: Sequence[Value] = (),
        mapping: ArrayAttr | None = None,
        body: Region | None = None,
    ) -> Self:
        """Without `body`, the block holds only an empty `InParallelOp`."""
        types = types_of(outputs)
        body = body or Region(Block([*[INDEX] * len(step), *types], [InParallelOp.of()]))
        op = cls(
            dynamic_lower_bound=(),
            dynamic_upper_bound=(),
            dynamic_step=(),
            outputs=outputs,
            mapping=mapping,
            updated=types,
            body=body,
        )
        op.set_bounds(lower, upper, step)
        return op

    def set_bounds(self, lower: Sequence[Mixed], upper: Sequence[Mixed], step: Sequence[Mixed]) -> None:
        self.static_lower_bound, self.dynamic_lower_bound = split_mixed(lower)
        self.static_upper_bound, self.dynamic_upper_bound = split_mixed(upper)
        self.static_step, self.dynamic_step = split_mixed(step)

    @property
    def lower_bound(self) -> list[Mixed]:
        return join_mixed(self.static_lower_bound, self.dynamic_lower_bound)

    @property
    def upper_bound(self) -> list[Mixed]:
        return join_mixed(self.static_upper_bound, self.dynamic_upper_bound)

    @property
    def step(self) -> list[Mixed]:
        return join_mixed(self.static_step, self.dynamic_step)

    @property
    def rank(self) -> int:
        return len(self.static_lower_bound)

    @property
    def is_normalized(self) -> bool:
        """Whether every dimension counts from 0 in steps of 1."""
        return all(constant_int(v) == 0 for v in self.lower_bound) and all(constant_int(v) == 1 for v in self.step)

    @property
    def dimensions(self) -> Iterable[tuple[Mixed, Mixed, Mixed]]:
        return zip(self.lower_bound, self.upper_bound, self.step, strict=True)

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.args[: self.rank]

    @property
    def init_uses(self) -> list[Use]:
        return self.uses(ForallOp.outputs)

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return self.body.entry.args[self.rank :]

    @property
    def in_parallel(self) -> InParallelOp:
        last = self.body.entry.last
        assert isinstance(last, InParallelOp)
        return last

    def inserts_into(self, shared: Value) -> list[Operation]:
        """The ops of `in_parallel` that write to one of the `iter_args`, in order."""
        block = self.in_parallel.body.entry
        inserts = [use.op for use in shared.use_set if use.index == 1 and use.op.block is block]
        if not block.is_ordered:
            block.renumber()
        return sorted(inserts, key=lambda insert: insert.order)

    @classmethod
    def parse_forall_header(cls, state: OpState, *parts: Any) -> None:
        counters, bounds, shared = parts[-3:]
        rank = len(counters)
        if len(bounds) == 1:
            bounds = [[0] * rank, bounds[0], [1] * rank]
        for name, items in zip(_BOUNDS, bounds, strict=True):
            state.set_mixed(f"dynamic_{name}", f"static_{name}", items)
        state.entry_arguments = _shared_arguments(state, counters, *(shared or ((), None)))

    @classmethod
    def parse_forall_body(cls, state: OpState, body: Region) -> None:
        state.regions["body"] = [body]
        state.fill_empty_regions()
        if not isinstance(body.blocks[-1].last, Terminator):
            terminator = InParallelOp.of()
            terminator.loc = state.loc
            body.blocks[-1].insert(terminator)

    def print_forall_header(self, printer: Printer, *fields: str) -> str:
        lower, upper, step = map(printer.mixed, (self.lower_bound, self.upper_bound, self.step))
        text = f"({printer.values(self.induction_variables)}) "
        text += f"in ({upper})" if self.is_normalized else f"= ({lower}) to ({upper}) step ({step})"
        if self.results:
            text += f" shared_outs{printer.assignments(self.iter_args, self.outputs)}"
            text += f" -> ({printer.types_of(self.results)})"
        return text

    def print_forall_body(self, printer: Printer) -> str:
        return printer.region(self.body, header=False, terminator=bool(self.results))

    def verify(self) -> None:
        rank, args, outputs = self.rank, self.body.entry.args, self.outputs
        if len(self.results) != len(outputs):
            raise self.error(f"produces {len(self.results)} results, but has only {len(outputs)} outputs")
        if len(args) != rank + len(outputs):
            raise self.error(f"region expects {rank} arguments")
        for arg in args[:rank]:
            if arg.type is not INDEX:
                raise self.error(f"expects {arg.index}-th block argument to be an index")
        for index, (arg, output) in enumerate(zip(args[rank:], outputs, strict=True)):
            if arg.type is not output.type:
                raise self.error(f"type mismatch between {index}-th output and corresponding block argument")
        self._verify_mapping()
        for name in _BOUNDS:
            static, dynamic = getattr(self, f"static_{name}"), getattr(self, f"dynamic_{name}")
            self.verify_mixed_list(name.replace("_", " "), rank, static, dynamic)

    def _verify_mapping(self) -> None:
        entries = self.mapping.elements if self.mapping else ()
        masks = sum(str(entry).startswith("#gpu.mask<") for entry in entries)
        if entries and len(entries) - masks != self.rank:
            raise self.error("mapping attribute size must match op rank")
        if masks > 1:
            raise self.error("mapping supports at most one device masking attribute")


def _shared_arguments(
    state: OpState, counters: Counters, pairs: Assignments, types: Sequence[Type] | None
) -> list[Argument]:
    state.types["updated"] = types or ()
    if len(pairs) != len(types or ()):
        raise state.count_error(len(pairs), len(types or ()))
    return [*counter_arguments(counters), *carried_arguments(state, "outputs", pairs, types or ())]
