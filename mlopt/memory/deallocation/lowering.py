"""Lowering `bufferization.dealloc` and `bufferization.clone` to the memref dialect."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce

from mlopt.diagnostics import Source
from mlopt.dialects.arith.ops import AndIOp, CmpIOp, XOrIOp, bool_value, index_value
from mlopt.dialects.bufferization.ops import CloneOp, DeallocOp
from mlopt.dialects.bufferization.unranked import allocate_unranked
from mlopt.dialects.common.sizes import folded_dim
from mlopt.dialects.func.ops import CallOp, FuncOp
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.ops import IfOp
from mlopt.interfaces import Symbols, SymbolTable
from mlopt.interfaces.copy_reasons import add_explained
from mlopt.ir import DYNAMIC, I1, INDEX, Builder, InsertPoint, MemRefType, Operation, Type, Value
from mlopt.rewrite import Rewriter
from mlopt.syntax import parse_source

# Decides a dealloc of several buffers from their addresses, so that each use takes code of linear size.
_HELPER = """
func.func private @dealloc_helper(%buffers: memref<?xindex>, %retained: memref<?xindex>, %conditions: memref<?xi1>,
                                  %to_free: memref<?xi1>, %owned: memref<?xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %false = arith.constant false
  %num_buffers = memref.dim %buffers, %c0 : memref<?xindex>
  %num_retained = memref.dim %retained, %c0 : memref<?xindex>
  scf.for %r = %c0 to %num_retained step %c1 {
    memref.store %false, %owned[%r] : memref<?xi1>
  }
  scf.for %b = %c0 to %num_buffers step %c1 {
    %buffer = memref.load %buffers[%b] : memref<?xindex>
    %condition = memref.load %conditions[%b] : memref<?xi1>
    %is_dropped = scf.for %r = %c0 to %num_retained step %c1 iter_args(%so_far = %true) -> (i1) {
      %other = memref.load %retained[%r] : memref<?xindex>
      %is_same = arith.cmpi eq, %other, %buffer : index
      scf.if %is_same {
        %before = memref.load %owned[%r] : memref<?xi1>
        %after = arith.ori %before, %condition : i1
        memref.store %after, %owned[%r] : memref<?xi1>
      }
      %differs = arith.cmpi ne, %other, %buffer : index
      %still = arith.andi %so_far, %differs : i1
      scf.yield %still : i1
    }
    %is_first_and_dropped = scf.for %earlier = %c0 to %b step %c1 iter_args(%so_far = %is_dropped) -> (i1) {
      %other = memref.load %buffers[%earlier] : memref<?xindex>
      %differs = arith.cmpi ne, %other, %buffer : index
      %still = arith.andi %so_far, %differs : i1
      scf.yield %still : i1
    }
    %frees = arith.andi %is_first_and_dropped, %condition : i1
    memref.store %frees, %to_free[%b] : memref<?xi1>
  }
  return
}
"""


def lower_deallocs(root: Operation, ops: Sequence[DeallocOp]) -> None:
    """Lower `ops`, which are inside `root`. A module that needs the helper function gains it."""
    symbols, rewriter = Symbols(), Rewriter()
    helper_in = cache(lambda table: _add_helper(table, symbols))
    for op in ops:
        rewriter.move_before(op)
        if not op.memrefs:
            flags = [bool_value(rewriter, False)] * len(op.results)
        elif len(op.memrefs) == 1:
            flags = _lower_single(op, rewriter)
        elif (table := op.enclosing(SymbolTable)) and root.contains(table):
            flags = _lower_several(op, helper_in(table), rewriter)
        else:
            raise op.loc.error(
                "library function required for generic lowering, "
                "but cannot be automatically inserted when operating on functions"
            ).then(op.loc.error(f"failed to legalize operation '{op.name}' that was explicitly marked illegal"))
        rewriter.replace(op, flags)


def _add_helper(table: Operation, symbols: Symbols) -> FuncOp:
    (helper,) = parse_source(Source(_HELPER)).find_all(FuncOp)
    for op in helper.walk():
        op.loc = table.loc
        op.mark_changed()  # The parser counts a repeated op as verified with its twin.
    helper.move_to(table.regions[0].entry)
    symbols.add(helper)
    return helper


def _address(builder: Builder, buffer: Value) -> Value:
    return builder.value(memref.ExtractAlignedPointerAsIndexOp(source=buffer, aligned_pointer=INDEX))


def _free_if(builder: Builder, condition: Value, buffer: Value) -> None:
    guard = builder.add(IfOp.of(condition))
    with builder.at(InsertPoint.start_of(guard.then_block)):
        builder.add(memref.DeallocOp(memref=buffer))


def _lower_single(op: DeallocOp, builder: Builder) -> list[Value]:
    def both(a: Value, b: Value) -> Value:
        return builder.value(AndIOp(lhs=a, rhs=b))

    ((buffer, condition),) = op.entries
    if not op.retained:
        _free_if(builder, condition, buffer)
        return []
    address = _address(builder, buffer)
    differs = [builder.value(CmpIOp(predicate="ne", lhs=address, rhs=_address(builder, kept))) for kept in op.retained]
    _free_if(builder, both(reduce(both, differs), condition), buffer)
    true = bool_value(builder, True)
    return [both(builder.value(XOrIOp(lhs=differ, rhs=true)), condition) for differ in differs]


def _lower_several(op: DeallocOp, helper: FuncOp, builder: Builder) -> list[Value]:
    def array(element: Type, size: int) -> Value:
        return builder.value(memref.AllocOp(memref=MemRefType(element, (size,))))

    def fill(target: Value, values: Iterable[Value]) -> None:
        for index, value in enumerate(values):
            builder.add(memref.StoreOp(value=value, memref=target, indices=[index_value(builder, index)]))

    def load(source: Value, index: int) -> Value:
        return builder.value(memref.LoadOp(memref=source, indices=[index_value(builder, index)]))

    def unsized(source: Value) -> Value:
        return builder.value(memref.CastOp(source=source, dest=source.type.replace(shape=(DYNAMIC,))))

    count, num_retained = len(op.memrefs), len(op.retained)
    buffers, conditions, retained = array(INDEX, count), array(I1, count), array(INDEX, num_retained)
    fill(buffers, (_address(builder, buffer) for buffer in op.memrefs))
    fill(conditions, op.conditions)
    fill(retained, (_address(builder, buffer) for buffer in op.retained))
    passed = {source: unsized(source) for source in (buffers, conditions, retained)}
    to_free, owned = array(I1, count), array(I1, num_retained)
    arguments = [passed[buffers], passed[retained], passed[conditions], unsized(to_free), unsized(owned)]
    builder.add(CallOp(callee=helper.sym_name, arguments=arguments, outputs=[]))
    for index, buffer in enumerate(op.memrefs):
        _free_if(builder, load(to_free, index), buffer)
    flags = [load(owned, index) for index in range(num_retained)]
    for scratch in (buffers, retained, conditions, to_free, owned):
        builder.add(memref.DeallocOp(memref=scratch))
    return flags


def lower_clone(op: CloneOp) -> None:
    """clone(m) -> c = alloc; copy(m, c)"""
    rewriter, type = Rewriter().move_before(op), op.output.type
    if isinstance(type, MemRefType):
        copy = _alloc_like(op, type, rewriter)
    else:
        copy = allocate_unranked(rewriter, op.input, type)
    add_explained(rewriter, memref.CopyOp(source=op.input, target=copy), op.copy_reason)
    rewriter.replace(op, copy)


def _alloc_like(op: CloneOp, type: MemRefType, rewriter: Rewriter) -> Value:
    plain = type.replace(layout=None)
    if not memref.CastOp.can_cast(plain, type):
        raise op.loc.error(f"failed to legalize operation '{op.name}' that was explicitly marked illegal").hint(
            f"no new allocation has the layout of '{type}'"
        )
    sizes = [folded_dim(rewriter, op.input, dim) for dim in type.dynamic_dims]
    buffer = rewriter.value(memref.AllocOp(dynamic_sizes=sizes, memref=plain))
    return buffer if plain is type else rewriter.value(memref.CastOp(source=buffer, dest=type))
