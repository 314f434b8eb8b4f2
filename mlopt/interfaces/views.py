"""Ops whose results are tied to an operand: views, slices and destinations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from mlopt.interfaces.target import width_of
from mlopt.interfaces.traits import ConstantLike, constant_of
from mlopt.ir import (
    DYNAMIC,
    INDEX,
    Attribute,
    BufferLikeType,
    DenseElementsAttr,
    IntegerAttr,
    MemRefType,
    Operation,
    OpResult,
    TensorLikeType,
    Use,
    Value,
)
from mlopt.ir.attributes import to_signed
from mlopt.ods import Op

Mixed = int | Value
"""An index that is either static or an SSA value."""


def constant_int(value: Mixed) -> int | None:
    """The signed value of a static index, or of a scalar integer constant. An i1 gives 0 or 1."""
    if isinstance(value, int):
        return value
    attr = constant_of(value)
    return _as_on_target(attr, value) if isinstance(attr, IntegerAttr) else None


def _as_on_target(attr: IntegerAttr, value: Value) -> int:
    """An index constant holds 64 bits, of which a narrower target keeps the low ones. Each keeps a byte."""
    return attr.value if attr.type is not INDEX or -128 <= attr.value < 128 else to_signed(attr.value, width_of(value))


def uniform_constant(value: Value) -> Attribute | None:
    """Like `constant_of`, but of a splat it gives the element."""
    attr = value.op.constant if isinstance(value.op, ConstantLike) else None
    return attr.at(0) if isinstance(attr, DenseElementsAttr) and attr.is_splat else attr


def constant_splat(value: Value) -> int | None:
    """Like `constant_int`, and also sees through a splat vector or tensor."""
    attr = uniform_constant(value)
    return _as_on_target(attr, value) if isinstance(attr, IntegerAttr) else None


def static_if_constant(value: Mixed) -> Mixed:
    constant = constant_int(value)
    return value if constant is None else constant


def join_mixed(static: Iterable[int], dynamic: Iterable[Value]) -> list[Mixed]:
    """`static` with each `DYNAMIC` replaced by the next of `dynamic`."""
    values = iter(dynamic)
    return [next(values) if size == DYNAMIC else size for size in static]


def split_mixed(mixed: Sequence[Mixed]) -> tuple[tuple[int, ...], list[Value]]:
    static = tuple(size if isinstance(size, int) else DYNAMIC for size in mixed)
    return static, [size for size in mixed if isinstance(size, Value)]


class Slice(NamedTuple):
    offsets: Sequence[Mixed]
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]

    def normalized(self) -> "Slice":
        """A hashable form in which equal constants compare equal."""
        return Slice(*(tuple(map(static_if_constant, part)) for part in self))


class Sliced(Op):
    """Names a part of a shaped value by offsets, sizes and strides."""

    @property
    def slice(self) -> Slice:
        raise NotImplementedError


class ViewLike(Op):
    """Its first result is a view of the memory of `view_source`."""

    @property
    def view_source(self) -> Value:
        return self.operand_uses[0].value

    def type_for_source(self, source: MemRefType) -> MemRefType | None:
        """The type of the view if its source had another layout. None if it could not be taken then."""


class DestinationStyle(Op):
    """Computes into its `init_uses`. Each tensor init is tied to a result of the same type."""

    @property
    def init_uses(self) -> list[Use]:
        raise NotImplementedError

    @property
    def input_uses(self) -> list[Use]:
        inits = self.init_uses
        return [use for use in self.operand_uses if use not in inits]

    def tied_result(self, init: Use) -> OpResult:
        return self.results[init.index - self.init_uses[0].index]

    def tied_init(self, result: Value) -> Use:
        return self.init_uses[result.index]

    @property
    def has_tensor_semantics(self) -> bool:
        """Whether it has tensor operands and no memref."""
        return self._has_operand(TensorLikeType) and not self._has_operand(BufferLikeType)

    @property
    def has_buffer_semantics(self) -> bool:
        """Whether it has memref operands and no tensor."""
        return self._has_operand(BufferLikeType) and not self._has_operand(TensorLikeType)

    def _has_operand(self, kind: type) -> bool:
        return any(isinstance(use.value.type, kind) for use in self.operand_uses)

    def verify_regions(self) -> None:
        tensors = []
        for use in self.init_uses:
            if isinstance(use.value.type, TensorLikeType):
                tensors.append(use)
            elif not isinstance(use.value.type, BufferLikeType):
                raise self.error(f"expected that operand #{use.index} is a tensor or a memref")
        results = [result for result in self.results if isinstance(result.type, TensorLikeType)]
        if len(results) != len(tensors):
            raise self.error(
                f"expected the number of tensor results ({len(results)}) "
                f"to be equal to the number of output tensors ({len(tensors)})"
            )
        for use, result in zip(tensors, results, strict=True):
            if use.value.type is not result.type:
                raise self.error(
                    f"expected type of operand #{use.index} ('{use.value.type}') "
                    f"to match type of corresponding result ('{result.type}')"
                )


def shared_uses(value: Value, passes_on: Callable[[Operation], bool] = lambda _: True) -> Iterator[Use]:
    """The uses of `value`, and of each tensor or memref that a user which `passes_on` its memory returns."""
    seen, pending = {value}, [value]
    while pending:
        for use in pending.pop().use_set:
            yield use
            for result in use.op.results if passes_on(use.op) else ():
                if isinstance(result.type, TensorLikeType | BufferLikeType) and result not in seen:
                    seen.add(result)
                    pending.append(result)
