"""Moving an extraction before a loop and the matching insertion after it.

That is right if the tensor goes from the loop's argument to its yield through insertions alone, the extraction comes
first, and no other op on the way touches the same elements. The loop then carries the part beside the tensor.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from mlopt.analysis.loops import ops_surely_reached
from mlopt.dialects.arith.ops import CmpIOp
from mlopt.dialects.scf.ops import ForOp, IfOp, YieldOp
from mlopt.dialects.scf.structured import CountedLoop
from mlopt.ir import BlockArgument, Builder, InsertPoint, Operation, RankedTensorType, Use, Value
from mlopt.transforms.subset_hoisting.subsets import Subset, Subsets, overlapping


class _Pair(NamedTuple):
    arg: BlockArgument
    extraction: Subset
    insertion: Subset


def hoist_subsets(root: Operation) -> int:
    """Inner loops go first, so that a pair leaves as many loops as it can. Returns the number of moves."""
    subsets = Subsets()
    return sum(_hoist_from(op, subsets) for op in root.walk_postorder() if isinstance(op, CountedLoop))


def _hoist_from(loop: CountedLoop, subsets: Subsets) -> int:
    """An extraction that may be out of bounds must not run where it did not: each trip reaches it, and one runs."""
    count, args, runs = 0, loop.iter_args, loop.always_enters(loop.body)
    reached = ops_surely_reached(loop.body.entry) if runs or isinstance(loop, ForOp) else set()
    while True:
        pairs = [pair for arg in args for pair in _pairs_at(loop, arg, subsets) if _is_invariant(pair, loop)]
        pairs = [pair for pair in pairs if pair.extraction.op in reached or pair.extraction.is_within_bounds]
        if not pairs:
            return count
        if not runs and not all(pair.extraction.is_within_bounds for pair in pairs):
            assert isinstance(loop, ForOp)
            _skip_if_empty(loop)
            runs = True
        args = _carry(loop, pairs)  # A part may have parts of its own.
        count += len(pairs)


def _pairs_at(loop: CountedLoop, arg: BlockArgument, subsets: Subsets) -> list[_Pair]:
    """In mlir-opt's order, which is that of the first op of each pair that the walk meets."""
    accesses = _accesses(loop, arg, subsets) if isinstance(arg.type, RankedTensorType) else None
    if not accesses:
        return []
    others = overlapping([access.subset for access in accesses])
    alike: dict[Hashable, list[_Access]] = {}
    for access in accesses:
        if access.subset.identity is not None:
            alike.setdefault(access.subset.identity, []).append(access)
    pairs = []
    for group in alike.values():
        if len(group) != 2 or any(access.is_in_inner_loop for access in group):
            continue
        first, second = sorted(group, key=lambda access: (access.version, access.subset.part is not None))
        extraction, insertion = first.subset, second.subset
        neighbours = others[extraction.op], others[insertion.op]
        is_alone = all(ops is not None and ops <= {extraction.op, insertion.op} for ops in neighbours)
        if is_alone and not extraction.part and insertion.part:
            pairs.append(_Pair(arg, extraction, insertion))
    return pairs


class _Access(NamedTuple):
    subset: Subset
    version: int
    """How many steps the tensor has taken since the start of the iteration."""
    is_in_inner_loop: bool


def _accesses(loop: CountedLoop, arg: BlockArgument, subsets: Subsets) -> list[_Access] | None:
    """All that happens to the tensor from `arg` to its yield, or None if that is more than extracting and inserting."""
    accesses: list[_Access] = []
    value: Value = arg
    entered, version = [(loop, arg.index - 1)], 0
    while entered:
        current, position = entered[-1]
        if value.uses == [current.yielded_uses[position]]:
            value = entered.pop()[0].results[position]
            continue
        following: list[Value] = []
        is_inner, version = len(entered) > 1, version + 1
        for use in value.uses:
            if isinstance(inner := use.op, CountedLoop):
                entered.append((inner, index := _init_position(inner, use)))
                following.append(inner.body.entry.args[1 + index])
            elif subset := subsets.at(use):
                accesses.append(_Access(subset, version, is_inner))
                following += use.op.results if subset.part else ()
            else:
                return None
        if len(following) != 1:
            return None
        (value,) = following
    return accesses


def _init_position(loop: CountedLoop, use: Use) -> int:
    """The inits are the last operands."""
    return use.index - (len(loop.operand_uses) - len(loop.results))


def _is_invariant(pair: _Pair, loop: CountedLoop) -> bool:
    return not any(
        use not in (subset.whole, subset.part) and loop.defines(use.value)
        for subset in (pair.extraction, pair.insertion)
        for use in subset.op.operand_uses
    )


def _skip_if_empty(loop: ForOp) -> None:
    """Put `loop` under an `scf.if` that tests whether it has a first trip."""
    builder = Builder().move_before(loop)
    predicate = "ult" if loop.unsigned_cmp else "slt"
    runs = builder.value(CmpIOp(predicate=predicate, lhs=loop.lower_bound, rhs=loop.upper_bound))
    guard = builder.add(IfOp.of(runs, loop.result_types))
    for result, guarded in zip(loop.results, guard.results, strict=True):
        result.replace_all_uses_with(guarded)
    loop.move_to(guard.then_block)
    for region, values in zip(guard.regions, (loop.results, loop.init_args), strict=True):
        builder.point = InsertPoint.end_of(region.entry)
        builder.add(YieldOp(values=values))


def _carry(loop: CountedLoop, pairs: Sequence[_Pair]) -> list[BlockArgument]:
    """Returns the new arguments of the loop."""
    body, inits, first = loop.body.entry, loop.init_uses, len(loop.results)
    parts = [pair.extraction.op.results[0] for pair in pairs]
    inserted = [pair.insertion.part for pair in pairs if pair.insertion.part]
    body.terminator.set_operands([*body.terminator.operands, *(use.value for use in inserted)])
    loop.add_results(part.type for part in parts)
    args = [body.add_arg(part.type, part.loc) for part in parts]
    for (arg, extraction, insertion), part, carried in zip(pairs, parts, args, strict=True):
        part.replace_all_uses_with(carried)
        extraction.op.move_before(loop)
        extraction.whole.set(inits[arg.index - 1].value)
        updated, result = insertion.op.results[0], loop.results[arg.index - 1]
        updated.replace_all_uses_with(insertion.whole.value)
        result.replace_all_uses_with(updated)
        insertion.op.move_after(loop)
        insertion.whole.set(result)
    for use, result in zip(inserted, loop.results[first:], strict=True):
        use.set(result)
    end = len(loop.operand_uses)
    loop.splice_operands(end, end, parts)
    if loop.segments:
        loop.segments = (*loop.segments[:-1], len(loop.results))
    return args
