"""Where buffers begin and end."""

from mlopt.dialects.memref import ops
from mlopt.interp import Buffer, Machine, Runtime, Unrunnable, freeing, semantics
from mlopt.interp.indexing import sizes_for
from mlopt.ir import ElementsAttr


@semantics
def allocate(op: ops.AllocOp | ops.AllocaOp, run: Machine) -> Buffer:
    type = op.memref.type
    sizes = sizes_for(run, type.shape, op.dynamic_sizes)
    return run.memory.allocate("heap" if isinstance(op, ops.AllocOp) else "stack", type, sizes, run.mark())


@semantics
@freeing
def reallocate(op: ops.ReallocOp, run: Machine) -> Buffer:
    source, type = run.buffer(op.source), op.result.type
    result = run.memory.allocate("heap", type, sizes_for(run, type.shape, op.operands[1:]), run.mark())
    kept = slice(min(source.shape + result.shape))
    result.write(kept, source.read(kept))
    run.memory.free(source)
    return result


@semantics
@freeing
def deallocate(op: ops.DeallocOp, run: Machine) -> None:
    run.memory.free(run.buffer(op.memref))


@semantics
def alloca_scope(op: ops.AllocaScopeOp, run: Machine) -> list[Runtime]:
    return run.run_scope(op.body_region)


@semantics
def get_global(op: ops.GetGlobalOp, run: Machine) -> Buffer:
    definition = run.symbols.lookup(op, op.symbol)
    assert isinstance(definition, ops.GlobalOp)
    if definition.initial_value is None:
        raise Unrunnable(f"the global @{op.symbol} is defined in another module")
    initial = definition.initial_value if isinstance(definition.initial_value, ElementsAttr) else None
    return run.global_buffer(definition, op.result.type, initial, definition.constant)
