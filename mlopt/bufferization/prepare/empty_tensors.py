"""Lets ops compute straight into the place where their result will be inserted.

    %e = tensor.empty()                      %e = tensor.extract_slice %t[...]
    %f = linalg.fill outs(%e)           ->   %f = linalg.fill outs(%e)
    tensor.insert_slice %f into %t[...]      tensor.insert_slice %f into %t[...]

Any tensor can stand for an empty one, so this never changes a result.
"""

from collections.abc import Callable, Sequence

from mlopt.analysis.availability import late_definitions
from mlopt.analysis.dominance import Dominance
from mlopt.analysis.footprints import Footprint
from mlopt.analysis.loops import is_entered_with
from mlopt.bufferization.analysis.in_place import Analysis
from mlopt.bufferization.one_shot import analyse
from mlopt.dialects.bufferization.ops import AllocTensorOp
from mlopt.dialects.bufferization.sharing import leaves_memory_alone
from mlopt.dialects.tensor.ops import CastOp, EmptyOp, ExtractSliceOp, InsertSliceOp
from mlopt.interfaces import SymbolTable, Terminator, is_pure, may_fault
from mlopt.interfaces.bufferization.accesses import Subset
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, with_wrapper
from mlopt.ir import InsertPoint, Operation, Use, Value
from mlopt.rewrite import Rewriter, apply_patterns


def eliminate_empty_tensors(
    root: Operation,
    may_move: Callable[[Operation], bool] = is_pure,
    nested_modules: bool = False,
    avoids_overlaps: bool = False,
) -> None:
    """An op that `may_move` goes up in its block, if the place can only be named with its result.

    With `avoids_overlaps`, an op keeps its empty tensor if writing to the place would force copies of its inputs.
    """
    boundaries = isinstance(root, SymbolTable)
    context = Context(
        Options(
            allow_return_allocs_from_loops=True, bufferize_function_boundaries=boundaries, nested_modules=nested_modules
        )
    )
    ops = root.walk()
    if not any(isinstance(op, EmptyOp) for op in ops) or not any(map(context.subset_of, ops)):
        return
    for scope, analysis in list(analyse(root, context)):
        assert analysis
        dominance, known = Dominance(), dict[Value, list[Use]]()
        for op in scope.walk_postorder():
            if subset := context.subset_of(op):
                for use in _uses_of_empties(subset.source, analysis, known):
                    if avoids_overlaps and _reads_around(use.op, subset):
                        continue
                    if is_tensor(subset.dest.value) or _may_live_in_memref(use, subset, analysis):
                        _redirect(use, subset, dominance, may_move)


def _uses_of_empties(source: Use, analysis: Analysis, known: dict[Value, list[Use]]) -> list[Use]:
    """The first use of each empty tensor whose whole buffer would become that of `source`.

    `known` has the ends of earlier searches, so that a chain of updates is followed once.
    """
    seen, pending, found, paths_meet = set(), [source], list[Use](), False
    while pending:
        use = pending.pop()
        value = use.value
        if value in seen or value.op is None:
            paths_meet |= value in seen
            continue
        seen.add(value)
        if isinstance(value.op, EmptyOp):
            found.append(use)
        elif value in known:
            pending += reversed(known[value])
        else:
            pending += (
                origin
                for origin, alias in analysis.flow.sources.get(value, ())
                if analysis.holds(alias) and (origin.value.type is value.type or isinstance(value.op, CastOp))
            )
    if not found:
        known |= dict.fromkeys(seen, found)
    elif not paths_meet:  # Or a second use of an empty tensor may hide behind the first.
        known[source.value] = found
    return found


def _reads_around(op: Operation, subset: Subset) -> bool:
    """Whether `op` reads several slices of the destination that overlap the place, as a stencil does.

    Each would be copied, where a tensor of its own costs one copy. Only the place itself can be read in place.
    """
    insertion, dest = subset.source.op, subset.dest.value
    if not isinstance(insertion, InsertSliceOp):
        return False
    whole = Footprint.whole(dest)
    place = whole.sliced(insertion.slice)
    slices = [it for value in set(op.operands) if (it := value.defined_by(ExtractSliceOp)) and it.source is dest]
    shifted = [it for it in slices if not subset.is_extracted_by(it.result)]
    return sum(not whole.sliced(it.slice).is_disjoint_from(place) for it in shifted) > 1


def _may_live_in_memref(use: Use, subset: Subset, analysis: Analysis) -> bool:
    """No analysis guards a memref. Once it is written, only the source may be read, and only while it is intact."""
    flow, insertion = analysis.flow, subset.source.op
    seen, pending = set[Value](), [use]
    while pending:
        access = flow.accesses.get(pending.pop())
        if access is None or access.lent_as:
            return False
        if flow.order.start[access.use.op] > flow.order.end[insertion]:
            is_read_only = access.use.value is subset.source.value and not access.writes and not access.aliases
            if not is_read_only or not leaves_memory_alone(insertion.next, access.use.op):
                return False
        fresh = {alias.value for alias in access.aliases} - seen
        seen |= fresh
        pending += (user for value in fresh for user in value.use_set)
    return True


def _redirect(use: Use, subset: Subset, dominance: Dominance, may_move: Callable[[Operation], bool]) -> None:
    empty, insertion = use.value.op, subset.source.op
    assert empty
    anchor = _first_valid_anchor(empty, use.op, subset.needs, dominance)
    if anchor is None or not _may_name_place_at(anchor, insertion):
        anchor = with_wrapper(use.op)
        if not _may_name_place_at(anchor, insertion):
            return
        if (late := late_definitions(subset.needs, anchor, dominance, may_move)) is None:
            return
        for op in late:
            op.move_before(anchor)
    rewriter = Rewriter(InsertPoint.before(anchor), insertion.loc)
    part = subset.extract(rewriter)
    if part is None or part is use.value:
        return
    if part.type is not use.value.type:
        rewriter.point = InsertPoint.after_definition(part)
        part = rewriter.value(CastOp(source=part, dest=use.value.type))
    use.set(part)


def _may_name_place_at(anchor: Operation, insertion: Operation) -> bool:
    """The place of an insertion that does not run may be out of bounds."""
    assert anchor.block
    assert insertion.block
    # An insertion that stands in a terminator runs with it.
    block = parent.block if isinstance(parent := insertion.parent, Terminator) and parent.block else insertion.block
    return not may_fault(insertion) or is_entered_with(block, anchor.block)


def _first_valid_anchor(
    empty: Operation, user: Operation, needs: Sequence[Value], dominance: Dominance
) -> Operation | None:
    """An op in front of which all of `needs` exist, and that `user` comes no earlier than."""
    for anchor in empty, *(InsertPoint.after_definition(value).anchor for value in needs):
        is_early = anchor and (anchor is user or dominance.properly_dominates(anchor, user))
        if anchor and is_early and all(dominance.is_available(value, anchor) for value in needs):
            return anchor
    return None


def empty_to_alloc_tensor(root: Operation) -> None:
    apply_patterns(root, [_allocate_empty])


def _allocate_empty(op: EmptyOp, rewriter: Rewriter) -> bool:
    rewriter.replace(op, AllocTensorOp(dynamic_sizes=op.dynamic_sizes, result=op.result.type))
    return True
