"""Which type becomes which, and how a value gets from one to the other."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from mlopt.ir import Builder, FunctionType, Operation, Type, Value, types_of

TypeT = TypeVar("TypeT", bound=Type)

Materialization = Callable[[Builder, Value, Type], Value | None]
"""Builds a value of the type from the given one. If it cannot, it builds nothing and returns None."""


class TypeConverter:
    """A type that no conversion claims stays as it is. Of several conversions or materializations, the last wins."""

    def __init__(self) -> None:
        self.source_materializations: list[Materialization] = []
        """From a converted value back to its old type, for a user that was not converted."""
        self.target_materializations: list[Materialization] = []
        """To the type that a converted user wants."""
        self.argument_materializations: list[Materialization] = []
        """Like those for sources, and tried ahead of them for a block argument."""
        self._conversions: list[Callable[[Type], Type | None]] = []
        self._converted: dict[Type, Type] = {}
        self.add_conversion(FunctionType, self.convert_signature)

    def add_conversion(self, kind: type[TypeT], convert: Callable[[TypeT], Type | None]) -> None:
        """`convert` may return None, to leave a type to the earlier conversions."""
        self._conversions.append(lambda type: convert(type) if isinstance(type, kind) else None)
        self._converted.clear()

    def convert(self, type: Type) -> Type:
        if type not in self._converted:
            answers = (convert(type) for convert in reversed(self._conversions))
            self._converted[type] = next((answer for answer in answers if answer is not None), type)
        return self._converted[type]

    def convert_signature(self, type: FunctionType) -> FunctionType:
        return FunctionType(tuple(map(self.convert, type.inputs)), tuple(map(self.convert, type.results)))

    def keeps(self, types: Iterable[Type]) -> bool:
        return all(self.convert(type) is type for type in types)

    def is_legal(self, op: Operation) -> bool:
        """Whether the op's operands and results keep their types."""
        return self.keeps(op.operand_types) and self.keeps(op.result_types)

    def has_legal_blocks(self, op: Operation) -> bool:
        return all(self.keeps(types_of(block.args)) for region in op.regions for block in region.blocks)
