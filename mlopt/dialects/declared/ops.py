"""The base of ops that a file declares. Each keeps its generic form, on tensors and on buffers alike."""

from collections.abc import Iterator
from typing import ClassVar

from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.declared.declarations import Declaration
from mlopt.interfaces import Effect, HasEffects
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.ir import BufferLikeType, TensorLikeType, Type, Value
from mlopt.ods import Bodies, Operands, Results, UnregisteredOp


def _has_memory(value: Value) -> bool:
    return isinstance(value.type, TensorLikeType | BufferLikeType)


class DeclaredOp(HasEffects, UnregisteredOp):
    """Known to touch its operands only as declared. In all else it is as unknown as any unregistered op."""

    declaration: ClassVar[Declaration]

    inputs: Operands[Type]
    outputs: Results[Type]
    bodies: Bodies

    @property
    def shares(self) -> dict[int, int]:
        """As declared, unless this is the form on buffers that has dropped its results."""
        is_on_buffers = any(isinstance(type, BufferLikeType) for type in self.operand_types)
        return {} if is_on_buffers and not any(map(_has_memory, self.results)) else self.declaration.shares

    def effects(self) -> Iterator[Effect]:
        # Nothing says that its results are all that it is there for, so it is never erased, merged or moved.
        yield from (Effect("read"), Effect("write"))
        for index, operand in enumerate(self.operands):
            if isinstance(operand.type, BufferLikeType):
                if self.declaration.is_read(index):
                    yield Effect("read", operand)
                if self.declaration.is_written(index):
                    yield Effect("write", operand)
        for result in self.results:
            if isinstance(result.type, BufferLikeType) and result.index not in self.declaration.shares:
                yield Effect("allocate", result)

    def verify(self) -> None:
        declaration = self.declaration
        for index in declaration.reads or ():
            self._check_position("reads", "operand", index, needs_memory=False)
        for index in declaration.writes or ():
            self._check_position("writes", "operand", index)
        for index in declaration.shares.values():
            self._check_position("shares", "operand", index)
        for result, operand in self.shares.items():
            self._check_position("shares", "result", result)
            if is_tensor(self.results[result]) != is_tensor(self.operands[operand]):
                raise self._mismatch(f"cannot share between a tensor and a buffer, as result {result} would", "shares")
        for index, value in enumerate(self.operands):
            is_declared = declaration.is_read(index) or declaration.is_written(index)
            if _has_memory(value) and not is_declared and index not in declaration.shares.values():
                raise self._mismatch(f"has a '{value.type}' as operand {index}, which no key lists").hint(
                    "add it to 'reads' or 'writes'"
                )

    def _check_position(self, key: str, noun: str, index: int, needs_memory: bool = True) -> None:
        values = self.operands if noun == "operand" else self.results
        if index >= len(values):
            raise self._mismatch(f"has no {noun} {index}: it has {len(values)}, and they count from 0", key)
        if needs_memory and not _has_memory(values[index]):
            raise self._mismatch(f"has a '{values[index].type}' as {noun} {index}, which has no buffer", key)

    def _mismatch(self, message: str, *key: str) -> DiagnosticError:
        return self.declaration.error(f"'{self.name}' {message}", *key).note("the op is here", self.loc.span)
