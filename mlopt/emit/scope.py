"""The state of one C function while it is written: its lines, and the C that stands for each value."""

from collections.abc import Iterable, Sequence
from functools import singledispatch

from mlopt.analysis.manager import Analyses
from mlopt.dialects.func.ops import FuncOp
from mlopt.emit.aliasing import Aliasing
from mlopt.emit.buffers import Buffer, Term, row_major
from mlopt.emit.code import Code
from mlopt.emit.library import Library
from mlopt.emit.numbers import Number, UnsupportedError, number_of
from mlopt.emit.scalars import Scalar, constant
from mlopt.interfaces import ConstantLike, Mixed, Symbols, constant_int, data_layout
from mlopt.ir import DYNAMIC, BaseMemRefType, MemRefType, Operation, Type, Value


class Unit:
    """What the functions of one file share."""

    def __init__(self, module: Operation) -> None:
        self.library = Library()
        self.symbols, self.analyses = Symbols(), Analyses()
        self.index_width = data_layout(module).index_width
        self.failures: dict[str, int] = {}
        """The code for the message of each assertion."""
        self.globals: dict[Operation, Buffer] = {}
        self.kernels: dict[str, str] = {}
        """The name for each text."""
        self.callees: dict[FuncOp, str] = {}

    def number(self, type: Type) -> Number:
        number = number_of(type, self.index_width)
        self.library.element(number)
        return number


class Scope:
    def __init__(self, unit: Unit, aliasing: Aliasing) -> None:
        self.unit, self.library, self.aliasing = unit, unit.library, aliasing
        self.code = Code()
        self.scalars: dict[Value, str] = {}
        self.buffers: dict[Value, Buffer] = {}
        self.can_fail = False

    def write(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            try:
                translate(op, self)
            except UnsupportedError as error:
                raise op.error(f"cannot be written as C: {error}") from None

    # Reading values

    def scalar(self, value: Value) -> Scalar:
        number = self.unit.number(value.type)
        if isinstance(value.op, ConstantLike):
            return Scalar(constant(self.library, value.op.attrs.get("value"), number), number)
        return Scalar(self.scalars[value], number)

    def text(self, value: Value) -> str:
        return self.scalar(value).text

    def term(self, index: Mixed) -> Term:
        known = constant_int(index)
        return self.text(index) if known is None and isinstance(index, Value) else known or 0

    def terms(self, indices: Iterable[Mixed]) -> list[Term]:
        return [self.term(index) for index in indices]

    def buffer(self, value: Value) -> Buffer:
        return self.buffers[value]

    # Defining values

    def let(self, value: Value, expression: Term) -> None:
        self.scalars[value] = self.code.variable(self.unit.number(value.type).c_type, str(expression))

    def named(self, term: Term) -> Term:
        """Keeps the terms of a chain of views short."""
        return term if isinstance(term, int) or term.isidentifier() else self.code.variable("int64_t", term)

    def fail_if(self, condition: str, message: str) -> None:
        failures = self.unit.failures
        self.code.comment(message)
        self._return_if(condition, str(failures.setdefault(message, len(failures) + 1)))

    def _return_if(self, condition: str, status: str) -> None:
        self.can_fail = True
        self.code.add(f"if ({condition}) return {status};")

    def call(self, function: str, arguments: Sequence[str], can_fail: bool) -> None:
        call = f"{function}({', '.join(arguments)})"
        if can_fail:
            status = self.code.variable("int", call)
            self._return_if(status, status)
        else:
            self.code.add(f"{call};")

    # Values that pass along an edge or through a call, as a list of C scalars

    def part_types(self, type: Type) -> list[str]:
        """A number is one part. A memref is its pointer, and all that its type leaves open."""
        if not isinstance(type, BaseMemRefType):
            return [self.unit.number(type).c_type]
        return [f"{self.unit.number(type.element).name} *", *["int64_t"] * _static_terms(type).count(DYNAMIC)]

    def parts(self, value: Value) -> list[str]:
        if not isinstance(value.type, BaseMemRefType):
            return [self.text(value)]
        buffer, static = self.buffer(value).writable(), _static_terms(value.type)
        if _is_dense(value.type) and buffer.offset != 0:
            buffer = buffer._replace(pointer=buffer.start)
        pairs = zip(static, [*buffer.sizes, buffer.offset, *buffer.strides], strict=False)
        return [buffer.pointer, *(str(term) for known, term in pairs if known == DYNAMIC)]

    def bind(self, value: Value, parts: Sequence[str]) -> None:
        """The inverse of `parts`."""
        type = value.type
        if not isinstance(type, MemRefType):
            (self.scalars[value],) = parts
            return
        given = iter(parts[1:])
        terms: list[Term] = [next(given) if known == DYNAMIC else known for known in _static_terms(type)]
        sizes = terms[: type.rank]
        offset, *strides = terms[type.rank :] or [0, *row_major(sizes)]
        self.buffers[value] = Buffer(parts[0], self.unit.number(type.element), offset, sizes, strides)

    def declare(self, values: Iterable[Value], initial: Iterable[Value] | None = None) -> list[str]:
        """Give `values` variables, and return those."""
        starts = iter([part for value in initial or () for part in self.parts(value)])
        variables: list[str] = []
        for value in values:
            is_buffer = isinstance(value.type, BaseMemRefType)
            zero = "0" if is_buffer else constant(self.library, None, self.unit.number(value.type))
            parts = [self.code.variable(type, next(starts, zero)) for type in self.part_types(value.type)]
            self.bind(value, parts)
            variables += parts
        return variables

    def assign(self, variables: Sequence[str], values: Sequence[Value]) -> None:
        """All at once: a value may be made of the variables that change."""
        types = [type for value in values for type in self.part_types(value.type)]
        parts = [part for value in values for part in self.parts(value)]
        moves = [move for move in zip(variables, types, parts, strict=True) if move[0] != move[2]]
        changed = {variable for variable, _, _ in moves}
        if len(moves) > 1 and any(part in changed or not part.isalnum() for _, _, part in moves):
            moves = [(variable, type, self.code.variable(type, part)) for variable, type, part in moves]
        for variable, _, part in moves:
            self.code.assign(variable, part)


def _is_dense(type: BaseMemRefType) -> bool:
    return isinstance(type, MemRefType) and type.layout is None


def _static_terms(type: BaseMemRefType) -> list[int]:
    """The sizes and, if there is a layout, its offset and strides."""
    if not isinstance(type, MemRefType) or type.strided is None:
        raise UnsupportedError(f"'{type}' has no rank or no strides")
    return [*type.shape] if _is_dense(type) else [*type.shape, type.strided.offset, *type.strided.strides]


@singledispatch
def translate(op: Operation, scope: Scope) -> None:
    """Add the C for `op`, and define its results. The annotation of a rule picks its ops."""
    raise UnsupportedError("it has no counterpart in C")
