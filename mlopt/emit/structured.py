"""The rules for linalg's ops, and for copies. Each becomes a call of a `Kernel`."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mlopt.analysis.aliases import buffers_among, is_buffer
from mlopt.dialects.linalg.ops import IndexOp, SoftmaxOp, StructuredOp, loop_sources
from mlopt.dialects.memref.ops import CopyOp
from mlopt.emit.buffers import Buffer, Term, dot, plus, times
from mlopt.emit.kernels import Kernel
from mlopt.emit.names import describe
from mlopt.emit.nests import Array, Counters, Nest, Payload
from mlopt.emit.numbers import UnsupportedError, number_of
from mlopt.emit.scalars import Scalar, rounded, widened
from mlopt.emit.schedule import Loop, schedule
from mlopt.emit.scope import Scope, translate
from mlopt.interfaces import HasEffects
from mlopt.ir import I64, AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMap, MemRefType, Operation, Value
from mlopt.ir.layouts import strided_form

_MAX_BLOCKED_OPS = 12
"""A longer payload keeps the processor busy without being unrolled."""
_DIVISIONS = {"floordiv": "floordivsi", "ceildiv": "ceildivsi", "mod": "floordivsi"}


class Access(NamedTuple):
    value: Value
    map: AffineMap


@translate.register
def _structured(op: StructuredOp, scope: Scope) -> None:
    if not all(isinstance(value.type, MemRefType) for value in (*op.inits, *buffers_among(op.inputs))):
        raise UnsupportedError("it needs buffers with a rank")
    (*body, last), args = op.payload, op.payload.args
    operands = [Access(*pair) for pair in zip(op.operands, op.maps, strict=True)]
    outputs = operands[len(op.inputs) :]
    # An input that is an output, element for element, is read through the output's pointer.
    read = [access for access, arg in zip(operands, args, strict=False) if arg.is_used and is_buffer(access.value)]
    inputs = [access for access in dict.fromkeys(read) if access not in outputs]
    kernel = Kernel(scope, are_apart := _are_apart(op, outputs, inputs, scope))

    def payload(elements: list[str], counters: Counters) -> list[str]:
        element_of = dict(zip([*outputs, *inputs], elements, strict=True))
        for access, arg in zip(operands, args, strict=False):
            if arg.is_used:
                kernel.scalars[arg] = element_of.get(access) or kernel.text(access.value)
        kernel.counters = counters
        kernel.write(body)
        return [kernel.text(value) for value in last.operands]

    sizes = [scope.buffer(op.operands[operand]).sizes[dim] for operand, dim in loop_sources(op.maps) or ()]
    if 0 in sizes:
        return
    observed = {index.dim for index in op.find_all(IndexOp)}
    may_block = len(body) <= _MAX_BLOCKED_OPS and not any(nested.regions for nested in body)
    _write_nest(kernel, scope, sizes, _Operands(outputs, inputs, are_apart), payload, observed, may_block)
    words = (
        [nested.name.partition(".")[2] for nested in body[-2:]] if op.name in ("linalg.generic", "linalg.map") else []
    )
    kernel.finish(op, words)


@translate.register
def _loop_index(op: IndexOp, scope: Scope) -> None:
    assert isinstance(scope, Kernel)
    scope.let(op.result, scope.counters.get(op.dim, 0))


@translate.register
def _copy(op: CopyOp, scope: Scope) -> None:
    source, target = scope.buffer(op.source), scope.buffer(op.target).writable()
    are_apart, size = not scope.aliasing.may_overlap(op.source, op.target), times(*source.sizes, source.number.size)
    if size == 0 or source.start == target.start:
        return
    if source.is_dense and target.is_dense and isinstance(size, int):
        scope.code.comment(describe(op))
        scope.code.add(f"{'memcpy' if are_apart else 'memmove'}({target.start}, {source.start}, {size});")
        return
    kernel, whole = Kernel(scope, are_apart), AffineMap.identity(len(source.sizes))
    operands = _Operands([Access(op.target, whole)], [Access(op.source, whole)], are_apart)
    _write_nest(kernel, scope, source.sizes, operands, lambda elements, _: elements[1:], set(), may_block=False)
    kernel.finish(op)


class _Operands(NamedTuple):
    outputs: Sequence[Access]
    inputs: Sequence[Access]
    are_apart: bool


def _are_apart(op: Operation, outputs: Sequence[Access], inputs: Sequence[Access], scope: Scope) -> bool:
    """Whether the op writes only its outputs, and reaches each in only one way."""
    others = [access.value for access in inputs]
    for nested in op.regions[0].walk():
        if not isinstance(nested, HasEffects):
            return False
        for effect in nested.effects():
            if effect.value and effect.kind != "read":
                return False
            others += [effect.value] if effect.value else []
    return scope.aliasing.are_apart([output.value for output in outputs], others)


def _write_nest(
    kernel: Kernel,
    caller: Scope,
    sizes: Sequence[Term],
    operands: _Operands,
    payload: Payload,
    observed: set[int],
    may_block: bool,
) -> None:
    outputs, arrays, steps = operands.outputs, [], []
    for index, (value, map) in enumerate([*outputs, *operands.inputs]):
        buffer = caller.buffer(value)
        start, own_steps, irregular = _linear_part(buffer, map)
        pointer = kernel.take_pointer(buffer._replace(offset=start), is_written=index < len(outputs))
        arrays.append(Array(pointer, buffer.number, partial(_irregular_part, irregular, kernel)))
        steps.append(own_steps)
        observed = observed | AffineMap(len(sizes), 0, tuple(expr for expr, _ in irregular)).used_dims
    loops = []
    for dim, size in enumerate(sizes):
        own = tuple(row[dim] for row in steps)
        is_free = all(dim in access.map.dim_positions for access in outputs) and 0 not in own[: len(outputs)]
        loops.append(Loop(dim, size, own, is_free and operands.are_apart, dim in observed))
    is_regular = all(isinstance(expr, AffineDim | AffineConstant) for it in outputs for expr in it.map.results)
    plan = schedule(loops, len(outputs), arrays[0].number.size, may_block, operands.are_apart and is_regular)
    Nest(kernel.code, plan.with_terms(kernel.take_term), arrays, len(outputs), payload).write()


def _linear_part(buffer: Buffer, map: AffineMap) -> tuple[Term, list[Term], list[tuple[AffineExpr, Term]]]:
    """Where the first trip lands, and how far each loop moves; then each subscript that divides, with its stride."""
    start, irregular = buffer.offset, []
    steps: list[Term] = [0] * map.num_dims
    for expr, stride in zip(map.results, buffer.strides, strict=True):
        if (form := strided_form(AffineMap(map.num_dims, 0, (expr,)))) is None:
            irregular.append((expr, stride))
        else:
            start = plus(start, times(form.offset, stride))
            steps = [plus(step, times(stride, factor)) for step, factor in zip(steps, form.strides, strict=True)]
    return start, steps, irregular


def _irregular_part(subscripts: Sequence[tuple[AffineExpr, Term]], kernel: Kernel, counters: Counters) -> Term:
    def spell(expr: AffineExpr) -> Term:
        if isinstance(expr, AffineDim):
            return counters.get(expr.position, 0)
        if isinstance(expr, AffineConstant):
            return expr.value
        assert isinstance(expr, AffineBinary)
        lhs, rhs = spell(expr.lhs), spell(expr.rhs)
        if expr.kind not in _DIVISIONS:
            return plus(lhs, rhs) if expr.kind == "+" else times(lhs, rhs)
        quotient = f"{kernel.library.helper(_DIVISIONS[expr.kind], number_of(I64))}({lhs}, {rhs})"
        return f"({lhs} - {times(quotient, rhs)})" if expr.kind == "mod" else quotient

    return dot((spell(expr) for expr, _ in subscripts), (kernel.take_term(stride) for _, stride in subscripts))


@translate.register
def _softmax(op: SoftmaxOp, scope: Scope) -> None:
    """An element is written only after its last read, so the output may be the input."""
    if not isinstance(op.output.type, MemRefType) or scope.buffer(op.output).number.is_integer:
        raise UnsupportedError("it needs buffers of floats")
    kernel = Kernel(scope, are_apart=False)
    output, source = (kernel.take_buffer(scope.buffer(value), value is op.output) for value in (op.output, op.input))
    indices = [f"d{dim}" for dim in range(len(source.sizes))]
    number, code, library = source.number, kernel.code, kernel.library
    expand = partial(library.expand, number=number.computed_as)

    def over(dim: int) -> str:
        return f"for (intptr_t d{dim} = 0; d{dim} < {source.sizes[dim]}; ++d{dim})"

    item, result, row = widened(library, Scalar(source.at(indices), number)), output.at(indices), over(op.dimension)
    power = expand(f"exp$f({item} - largest)")
    with code.block(" ".join(over(dim) for dim in range(len(indices)) if dim != op.dimension)):
        code.add(expand("$T largest = -INFINITY, total = 0;"))
        code.add(expand(f"{row} largest = $maximum(largest, {item});"))
        if number.is_narrow_float:
            code.add(f"{row} total += {power};")
            code.add(f"{row} {result} = {rounded(library, f'{power} / total', number)};")
        else:
            code.add(f"{row} total += {result} = {power};")
            code.add(f"{row} {result} /= total;")
    kernel.finish(op)
