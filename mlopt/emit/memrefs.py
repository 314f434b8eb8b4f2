"""The rules for memref's ops. A view costs no C until it is used: it only changes a `Buffer`."""

from collections.abc import Sequence

from mlopt.dialects.memref import ops
from mlopt.emit.buffers import Buffer, Term, dot, loaded, plus, row_major, times
from mlopt.emit.numbers import UnsupportedError
from mlopt.emit.scalars import Scalar, operate
from mlopt.emit.scope import Scope, translate
from mlopt.emit.weights import define_global
from mlopt.ir import DYNAMIC, MemRefType, Value


def _define(value: Value, buffer: Buffer, scope: Scope) -> None:
    """A size that the type states is better known than one that is computed."""
    shape = value.type.shape if isinstance(value.type, MemRefType) else [DYNAMIC] * len(buffer.sizes)
    sizes = [scope.named(size) if known == DYNAMIC else known for known, size in zip(shape, buffer.sizes, strict=True)]
    strides = row_major(sizes) if buffer.is_dense else [*map(scope.named, buffer.strides)]
    scope.buffers[value] = buffer._replace(offset=scope.named(buffer.offset), sizes=sizes, strides=strides)


# Memory


@translate.register
def _allocate(op: ops.AllocOp, scope: Scope) -> None:
    """Only a result has no place in the arena, and the caller passes that."""
    if op.memref not in scope.buffers:
        raise UnsupportedError("it is in a function that cannot be inlined, and has no place in the arena")
    scope.buffers[op.memref] = Buffer.dense(*scope.buffers[op.memref][:2], scope.terms(op.mixed_sizes))


@translate.register
def _no_effect(op: ops.DeallocOp | ops.PrefetchOp, scope: Scope) -> None:
    pass


@translate.register
def _get_global(op: ops.GetGlobalOp, scope: Scope) -> None:
    unit = scope.unit
    definition = unit.symbols.lookup(op, op.symbol)
    assert isinstance(definition, ops.GlobalOp)
    if op.result.is_used:
        if definition not in unit.globals:
            unit.globals[definition] = define_global(definition, unit.number(op.result.type.element), unit.library)
        scope.buffers[op.result] = unit.globals[definition]


@translate.register
def _view(op: ops.ViewOp, scope: Scope) -> None:
    source, number = scope.buffer(op.source), scope.unit.number(op.result.type.element)
    type = f"{'const ' * source.is_const}{number.name} *"
    start = source._replace(offset=plus(source.offset, scope.term(op.byte_shift))).start
    pointer = scope.code.variable(type, f"({type})({start})", stem="b")
    scope.buffers[op.result] = Buffer.dense(pointer, number, scope.terms(op.mixed_sizes), source.is_const)


# Elements


@translate.register
def _load(op: ops.LoadOp, scope: Scope) -> None:
    buffer = scope.buffer(op.memref)
    scope.let(op.result, loaded(buffer.at(scope.terms(op.indices)), buffer.number))


@translate.register
def _store(op: ops.StoreOp, scope: Scope) -> None:
    scope.code.add(f"{scope.buffer(op.memref).writable().at(scope.terms(op.indices))} = {scope.text(op.value)};")


@translate.register
def _update(op: ops.AtomicRMWOp | ops.GenericAtomicRMWOp, scope: Scope) -> None:
    """With one thread, every update is atomic."""
    buffer = scope.buffer(op.memref).writable()
    element = buffer.at(scope.terms(op.indices))
    scope.let(op.result, loaded(element, buffer.number))
    old: Scalar = scope.scalar(op.result)
    if isinstance(op, ops.GenericAtomicRMWOp):
        *body, last = op.atomic_body.entry
        scope.scalars[op.atomic_body.entry.args[0]] = old.text
        scope.write(body)
        new = scope.text(last.operands[0])
    elif op.kind == "assign":
        new = scope.text(op.value)
    else:
        name = op.kind if op.kind.endswith(("i", "f")) else f"{op.kind}i"
        (new,) = operate(scope.library, name, [old, scope.scalar(op.value)], [old.number])
    scope.code.add(f"{element} = {new};")


# Views


@translate.register
def _same_view(
    op: ops.CastOp | ops.MemorySpaceCastOp | ops.AssumeAlignmentOp | ops.DistinctObjectsOp, s: Scope
) -> None:
    for source, result in zip(op.operands, op.results, strict=True):
        _define(result, s.buffer(source), s)


@translate.register
def _subview(op: ops.SubViewOp, scope: Scope) -> None:
    source = scope.buffer(op.source)
    offsets, sizes, steps = map(scope.terms, op.slice)
    dropped = op.dropped_dims
    kept = [dim for dim in range(len(sizes)) if dim not in dropped]
    view = source._replace(
        offset=plus(source.offset, dot(offsets, source.strides)),
        sizes=[sizes[dim] for dim in kept],
        strides=[times(steps[dim], source.strides[dim]) for dim in kept],
    )
    _define(op.result, view, scope)


@translate.register
def _reinterpret(op: ops.ReinterpretCastOp, scope: Scope) -> None:
    (offset,), sizes, strides = map(scope.terms, op.slice)
    scope.buffers[op.result] = scope.buffer(op.source)._replace(offset=offset, sizes=sizes, strides=strides)


@translate.register
def _transpose(op: ops.TransposeOp, scope: Scope) -> None:
    source, order = scope.buffer(op.source), [dim for dim in op.permutation.dim_positions if dim is not None]
    sizes, strides = ([terms[dim] for dim in order] for terms in (source.sizes, source.strides))
    scope.buffers[op.result] = source._replace(sizes=sizes, strides=strides)


@translate.register
def _reshape(op: ops.ReshapeOp, scope: Scope) -> None:
    if not isinstance(type := op.result.type, MemRefType):
        raise UnsupportedError("its result has no rank")
    shape = scope.buffer(op.shape)
    sizes = [scope.named(shape.at([dim])) if size == DYNAMIC else size for dim, size in enumerate(type.shape)]
    scope.buffers[op.result] = scope.buffer(op.source)._replace(sizes=sizes, strides=row_major(sizes))


@translate.register
def _expand(op: ops.ExpandShapeOp, scope: Scope) -> None:
    source, sizes = scope.buffer(op.src), scope.terms(op.mixed_output_shape)
    groups = zip(op.reassociation, source.strides, strict=True)
    strides = [times(stride, step) for group, stride in groups for step in row_major([sizes[dim] for dim in group])]
    strides = row_major(sizes) if source.is_dense else strides
    _define(op.result, source._replace(sizes=sizes, strides=strides), scope)


@translate.register
def _collapse(op: ops.CollapseShapeOp, scope: Scope) -> None:
    source = scope.buffer(op.src)
    sizes = [times(*(source.sizes[dim] for dim in group)) for group in op.reassociation]
    strides = row_major(sizes) if source.is_dense else [_inner_stride(source, g, scope) for g in op.reassociation]
    _define(op.result, source._replace(sizes=sizes, strides=strides), scope)


def _inner_stride(source: Buffer, group: Sequence[int], scope: Scope) -> Term:
    """That of the last dimension of `group` whose size is not 1."""
    stride = source.strides[group[0]]
    for dim in group[1:]:
        if isinstance(size := source.sizes[dim], str):
            stride = scope.named(f"{size} == 1 ? {stride} : {source.strides[dim]}")
        elif size != 1:
            stride = source.strides[dim]
    return stride


# Questions


@translate.register
def _dim(op: ops.DimOp, scope: Scope) -> None:
    sizes, dim = scope.buffer(op.source).sizes, scope.term(op.index)
    if isinstance(dim, str):
        scope.let(op.result, "".join(f"{dim} == {at} ? {size} : " for at, size in enumerate(sizes)) + "0")
    elif 0 <= dim < len(sizes) and str(sizes[dim]).isidentifier():
        scope.scalars[op.result] = str(sizes[dim])
    else:
        scope.let(op.result, sizes[dim] if 0 <= dim < len(sizes) else 0)


@translate.register
def _rank(op: ops.RankOp, scope: Scope) -> None:
    scope.let(op.results[0], len(scope.buffer(op.memref).sizes))


@translate.register
def _address(op: ops.ExtractAlignedPointerAsIndexOp, scope: Scope) -> None:
    scope.let(op.aligned_pointer, f"(intptr_t){scope.buffer(op.source).pointer}")


@translate.register
def _metadata(op: ops.ExtractStridedMetadataOp, scope: Scope) -> None:
    source = scope.buffer(op.source)
    scope.buffers[op.base_buffer] = source._replace(offset=0, sizes=[], strides=[])
    for result, term in zip(op.results[1:], [source.offset, *source.sizes, *source.strides], strict=True):
        scope.let(result, term)
