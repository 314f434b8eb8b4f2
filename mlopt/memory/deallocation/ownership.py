"""Ownership-based deallocation: every block frees what it owns and does not hand on.

An i1 travels with each buffer across branches and regions, and says whether the receiver owns it. Invariants:

- A block ends in `bufferization.dealloc` of the buffers that it may own, retaining those that live on.
- A region never owns a buffer from outside, and a function never owns its arguments.
- A function returns only buffers that it owns, unless it returns the flags too.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from mlopt.analysis.aliases import allocation_of, buffers_among, freed_by, holds_buffers, is_buffer
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.graphs import postorder
from mlopt.analysis.liveness import Liveness, values_in
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.bufferization.ops import CloneOp, DeallocOp
from mlopt.dialects.cf import ops as cf
from mlopt.dialects.func.callers import updatable_calls
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import ExtractStridedMetadataOp, ReinterpretCastOp
from mlopt.dialects.scf.ops import IfOp, YieldOp
from mlopt.interfaces import (
    Branch,
    CallLike,
    FunctionLike,
    Masking,
    RegionBranch,
    RegionTerminator,
    constant_int,
    may_be_terminator,
)
from mlopt.interfaces.copy_reasons import NOT_OWNED, add_explained
from mlopt.ir import (
    I1,
    BaseMemRefType,
    Block,
    Builder,
    DictionaryAttr,
    FunctionType,
    InsertPoint,
    MemRefType,
    Operation,
    StridedLayout,
    Value,
)
from mlopt.memory.deallocation.edges import edge_conditions
from mlopt.memory.deallocation.existing_frees import MANUAL, needs_free
from mlopt.memory.deallocation.functions import checked_regions, definitions_in
from mlopt.ods import Op

_MAX_RETAINED = 16
"""Each dealloc lists all the retained buffers, so with more of them a block has only one."""


def flag_passers(root: Operation, graph: CallGraph) -> set[Operation]:
    """The functions that can return a flag with each buffer, and their calls: private ones, only called by name."""
    private = (f for f in definitions_in(root) if isinstance(f, FuncOp) and f.visibility == "private")
    return {op for f in private if (calls := updatable_calls(f, graph)) is not None for op in (f, *calls)}


def insert_deallocs(
    function: FunctionLike, flagged: set[Operation], kept: set[Value], groups: Mapping[Value, Value] | None = None
) -> None:
    """`flagged` is empty or the `flag_passers`. `kept` holds the buffers that are not for this pass to free.

    Each of the `owner_groups` in `groups` gets a dealloc of its own where its block is left.
    """
    deallocation = _Deallocation(function, flagged, kept, groups or {})
    for region in checked_regions(function):
        reachable = postorder(region.blocks[:1], lambda block: block.successors)[::-1]
        for block in dict.fromkeys(reachable + region.blocks):
            deallocation.visit(block)
    if isinstance(function, FuncOp) and function in flagged:
        signature = function.function_type
        count = sum(isinstance(type, BaseMemRefType) for type in signature.results)
        function.function_type = FunctionType(signature.inputs, signature.results + (I1,) * count)
        function.res_attrs = function.res_attrs and [*function.res_attrs, *[DictionaryAttr()] * count]


class _Deallocation:
    def __init__(
        self, function: FunctionLike, flagged: set[Operation], kept: set[Value], groups: Mapping[Value, Value]
    ) -> None:
        self.function, self.flagged, self.kept, self.groups = function, flagged, kept, groups
        buffers = buffers_among(values_in(function))
        self.liveness = Liveness(sorted(buffers, key=lambda value: (1, 0) if value.op else (0, value.index)))
        self.flags: dict[Value, Value | None] = {}
        """Whether the defining block owns a buffer; None if no one value tells. Final once that block is done."""
        self.owned: list[Value] = []
        """The buffers that the current block may have to free."""

    def visit(self, block: Block) -> None:
        self.owned = []
        start = Builder(InsertPoint.start_of(block), self.function.loc)
        outer: dict[Value, Value | None] = {}
        for buffer in self.liveness.live_in(block):
            if buffer.block.region is block.region and buffer in self.flags:
                self.owned.append(buffer)
            elif not isinstance(block.parent, Masking):  # A mask holds its one op and nothing else.
                outer[buffer] = arith.bool_value(start, False)
        for arg in buffers_among(block.args):
            is_parameter = block is self.function.code.entry
            self._own(arg, arith.bool_value(start, False) if is_parameter else block.add_arg(I1, arg.loc))
        for op in block:
            self._visit_op(op, block, outer)
        last = block.last
        if isinstance(last, Branch):
            self._branch(last, Builder().move_before(last))
        elif last and may_be_terminator(last):
            self._leave(last, Builder().move_before(last))
        else:
            self._leave(None, Builder(InsertPoint.end_of(block), self.function.loc))

    def _own(self, buffer: Value, flag: Value) -> None:
        self.flags[buffer] = flag
        self.owned.append(buffer)

    def _visit_op(self, op: Operation, block: Block, outer: dict[Value, Value | None]) -> None:
        def at_start(value: bool) -> Value:
            return arith.bool_value(Builder(InsertPoint.start_of(block), op.loc), value)

        results = buffers_among(op.results)
        if MANUAL in op.attrs:
            for buffer in freed_by(op):
                _assert_not_owned(outer.get(buffer) or self.flags.get(buffer), Builder().move_before(op))
        if isinstance(op, RegionBranch):
            passed = buffers_among(use.value for use in op.entry_uses(op.targets(None)[0]))
            _append_operands(op, [at_start(False)] * len(passed))
            for result in results:
                self._own(result, op.add_results([I1])[0])
        elif isinstance(op, CallLike):
            self._visit_call(op, results)
        else:
            for result in results:
                if not allocation_of(result):
                    self.flags[result] = self._inherited_flag(op)
                elif needs_free(result) and result not in self.kept:
                    self._own(result, at_start(True))
                else:
                    self.flags[result] = at_start(False)

    def _visit_call(self, call: CallLike, results: Sequence[Value]) -> None:
        builder = Builder().move_before(call)
        always = None if call in self.flagged else arith.bool_value(builder, True)
        for result in results:
            flag = always or call.add_results([I1])[0]
            if result in self.kept:
                self.flags[result] = arith.bool_value(builder, False)
            else:
                self._own(result, flag)

    def _inherited_flag(self, op: Operation) -> Value | None:
        """A result may be any buffer operand, so it has the flag that they agree on."""
        is_load = op.results[0].type in [operand.type.element for operand in op.operands if holds_buffers(operand)]
        nearby = [operand for operand in op.operands if operand in self.flags and not is_load]
        if not nearby:
            return arith.bool_value(Builder().move_before(op), False)
        first, *others = (self.flags[operand] for operand in nearby)
        return first if first and all(other and _are_equal(first, other) for other in others) else None

    def _entries(self, builder: Builder, owned: Sequence[Value]) -> tuple[list[Value], list[Value]]:
        """The allocations behind buffers that the block may own, and their flags."""
        flags = [flag for buffer in owned if (flag := self.flags[buffer])]
        return [_base_buffer(builder, buffer) for buffer in owned], flags

    def _leave(self, op: Operation | None, builder: Builder) -> None:
        uses = op.forwarded_uses if isinstance(op, RegionTerminator) else []
        uses = [use for use in uses if is_buffer(use.value)]
        parent = op.parent if op else None
        passes_flags = isinstance(parent, RegionBranch) or parent in self.flagged
        if parent is self.function and not passes_flags:
            for use in uses:
                use.set(self._surely_owned(use.value, builder))
        if self.owned or uses:
            flags = self._free_all_but([use.value for use in uses], builder)
            if passes_flags and isinstance(op, Op):
                _append_operands(op, flags)

    def _free_all_but(self, retained: list[Value], builder: Builder) -> Sequence[Value]:
        """Returns the flags of the retained buffers."""
        parts = defaultdict[Value | None, list[Value]](list)
        for buffer in self.owned:
            # Across blocks a result may meet itself again, as a block argument.
            is_apart = buffer.block is builder.point.block and len(retained) <= _MAX_RETAINED
            parts[self.groups.get(buffer) if is_apart else None].append(buffer)
        owns: Sequence[Value] = ()
        for owned in parts.values() or [list[Value]()]:
            memrefs, flags = self._entries(builder, owned)
            found = builder.add(DeallocOp(memrefs=memrefs, conditions=flags, retained=retained)).results
            owns = [builder.value(arith.OrIOp(lhs=a, rhs=b)) for a, b in zip(owns, found, strict=False)] or found
        return owns

    def _surely_owned(self, buffer: Value, builder: Builder) -> Value:
        """`buffer` where the block owns it, and else a copy."""
        flag = self.flags.get(buffer)
        if isinstance(select := buffer.op, arith.SelectOp) and select.block is builder.point.block:
            if_true, if_false = self.flags.get(select.true_value), self.flags.get(select.false_value)
            if if_true and if_false:
                flag = arith.select_value(builder, select.condition, if_true, if_false)
        if flag and constant_int(flag):
            return buffer
        if flag:
            choice = builder.add(IfOp.of(flag, [buffer.type]))
            Builder(InsertPoint.end_of(choice.then_block), builder.loc).add(YieldOp(values=[buffer]))
            otherwise = Builder(InsertPoint.end_of(choice.else_region.entry), builder.loc)
            otherwise.add(YieldOp(values=[add_explained(otherwise, CloneOp(input=buffer), NOT_OWNED).output]))
        owned = choice.results[0] if flag else add_explained(builder, CloneOp(input=buffer), NOT_OWNED).output
        self._own(owned, arith.bool_value(builder, True))
        return owned

    def _branch(self, branch: Branch, builder: Builder) -> None:
        """One dealloc for each edge, whose conditions hold only if that edge is taken."""
        memrefs, flags = self._entries(builder, self.owned)
        is_taken = edge_conditions(branch, builder)
        handed_on: dict[Value, dict[int, Value]] = {}
        with_flags: dict[int, list[Value]] = {}
        for edge, successor in enumerate(branch.successors):
            passed = with_flags[edge] = [use.value for use in branch.successor_uses(edge)]
            buffers = buffers_among(passed)
            retained = buffers + self.liveness.live_in(successor)
            guards = (
                [builder.value(arith.AndIOp(lhs=flag, rhs=is_taken(edge))) for flag in flags] if is_taken else flags
            )
            dealloc = builder.add(DeallocOp(memrefs=memrefs, conditions=guards, retained=retained))
            updated = dict(zip(retained, dealloc.results, strict=True))
            passed += [updated[buffer] for buffer in buffers] if is_taken else dealloc.results[: len(buffers)]
            for buffer, flag in updated.items():
                by_edge = handed_on[buffer] = handed_on.pop(buffer, {})
                by_edge[edge] = flag
        branch.set_edge_operands(with_flags)
        # A later block gets the flag of whichever edge was taken.
        for buffer, by_edge in handed_on.items():
            _, combined = by_edge.popitem()
            while by_edge and is_taken:
                edge, own = by_edge.popitem()
                combined = arith.select_value(builder, is_taken(edge), own, combined)
            if buffer.block is branch.block:
                self.flags[buffer] = combined


def _base_buffer(builder: Builder, buffer: Value) -> Value:
    """The whole allocation that `buffer` is a view of: only that may be freed."""
    type = buffer.type_as(BaseMemRefType)
    if not isinstance(type, MemRefType) or type.strided is None:
        scalar = MemRefType(type.element, (), StridedLayout((), 0), type.space)
        buffer = builder.value(ReinterpretCastOp.of(buffer, 0, [], [], scalar))
    return builder.add(ExtractStridedMetadataOp.of(buffer)).results[0]


def _are_equal(a: Value, b: Value) -> bool:
    return a is b or (constant_int(a) is not None and constant_int(a) == constant_int(b))


def _assert_not_owned(flag: Value | None, builder: Builder) -> None:
    if flag:
        is_foreign = builder.value(arith.XOrIOp(lhs=flag, rhs=arith.bool_value(builder, True)))
        builder.add(cf.AssertOp(arg=is_foreign, msg="expected that the block does not have ownership"))


def _append_operands(op: Op, values: Sequence[Value]) -> None:
    """The operands that an op forwards are its last ones."""
    if values:
        group = op.definition.operands[-1]
        group.assign(op, [*group.values(op), *values])
