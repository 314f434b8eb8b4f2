"""A C function for each loop nest, since only parameters can say that they do not alias.

A kernel names nothing of its caller's. So nests that differ only in their buffers, as the layers of a network do, have
the same text, and share one function.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.emit.buffers import Buffer, Term
from mlopt.emit.code import declaration, signature
from mlopt.emit.library import Definition, Section
from mlopt.emit.names import IDENTIFIER, comment, describe, identifier
from mlopt.emit.scalars import Scalar
from mlopt.emit.scope import Scope
from mlopt.interfaces import ConstantLike
from mlopt.ir import Operation, Value


class _Parameter(NamedTuple):
    name: str
    type: str
    argument: str


class Kernel(Scope):
    """Whatever it needs of the caller's becomes a parameter."""

    def __init__(self, caller: Scope, are_apart: bool) -> None:
        """`are_apart` promises that no memory that it writes is reached through two pointers."""
        super().__init__(caller.unit, caller.aliasing)
        self._caller, self._are_apart = caller, are_apart
        self._parameters: dict[tuple[str, str], _Parameter] = {}
        self.counters: dict[int, Term] = {}
        """Inside a payload, the value of each loop that has more than one trip."""

    def scalar(self, value: Value) -> Scalar:
        if value not in self.scalars and not isinstance(value.op, ConstantLike):
            text, number = self._caller.scalar(value)
            self.scalars[value] = self._parameter("s", number.c_type, text)
        return super().scalar(value)

    def buffer(self, value: Value) -> Buffer:
        if value not in self.buffers:
            self.buffers[value] = self.take_buffer(self._caller.buffer(value), is_written=not self._are_apart)
        return self.buffers[value]

    def take_term(self, term: Term) -> Term:
        return term if isinstance(term, int) else self._parameter("n", "intptr_t", term)

    def take_pointer(self, buffer: Buffer, is_written: bool) -> str:
        """The address of the first element. Take those that are written first."""
        type = f"{buffer.number.name} *{'RESTRICT' * self._are_apart}"
        if is_written or (type, buffer.start) in self._parameters:
            return self._parameter("out", type, buffer.writable().start)
        return self._parameter("in", f"const {type}", buffer.start)

    def take_buffer(self, buffer: Buffer, is_written: bool) -> Buffer:
        pointer = self.take_pointer(buffer._replace(offset=0), is_written)
        sizes, strides = ([*map(self.take_term, terms)] for terms in (buffer.sizes, buffer.strides))
        return Buffer(pointer, buffer.number, self.take_term(buffer.offset), sizes, strides, not is_written)

    def _parameter(self, stem: str, type: str, argument: str) -> str:
        if (type, argument) not in self._parameters:
            self._parameters[type, argument] = _Parameter(self.code.fresh(stem), type, argument)
        return self._parameters[type, argument].name

    def finish(self, op: Operation, words: Sequence[str] = ()) -> None:
        """Define the function, unless it exists, and call it. `words` go into its name, after the op's."""
        if self.can_fail:
            self.code.add("return 0;")
        body, kernels = self.code.finish(), self.unit.kernels
        used = sorted((it for it in self._parameters.values() if it.name in body.names), key=_place_in_signature)
        parameters = [declaration(it.type, it.name) for it in used]
        key = f"{parameters}{body.text}"
        if key not in kernels:
            name = kernels[key] = self.library.names.claim(identifier("_".join([op.name, *words])))
            head = signature(f"KERNEL {'int' if self.can_fail else 'void'} {name}", parameters)
            text = f"{comment(describe(op))}\n{head} {{\n{body.text}}}"
            uses = [*IDENTIFIER.findall(" ".join(parameters)), *body.names]
            self.library.definitions[name] = Definition(Section.FUNCTIONS, uses, text)
        self._caller.code.comment(describe(op))
        self._caller.call(kernels[key], [it.argument for it in used], self.can_fail)


def _place_in_signature(parameter: _Parameter) -> int:
    return ["in", "out", "s", "n"].index(parameter.name.rstrip("0123456789"))
