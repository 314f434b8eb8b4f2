"""The rewriter that conversion patterns get.

The IR is well typed at every step: a bridge joins each value to the users that expect another type. Most bridges
cancel out, so only those that are still used at the end become materializations.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Block, InsertPoint, Operation, Type, Use, Value
from mlopt.rewrite.conversion.type_converter import Materialization, TypeConverter


class Bridge(Operation):
    """Stands for its operand in another type, until the conversion ends."""

    name = "conversion.bridge"


class ConversionRewriter(Rewriter):
    """A replacement may have another type than the value that it replaces."""

    def __init__(self, converter: TypeConverter) -> None:
        super().__init__()
        self.converter = converter
        self.created: list[Operation] = []
        self._to_old: dict[Operation, Sequence[Materialization]] = {}
        self._to_new: list[Operation] = []
        self._converted: dict[Value, Value] = {}
        self._last_bridge: dict[Operation | Block, Operation] = {}
        """The values of one op or block are materialized in the order in which they were asked for."""

    def on_insert(self, op: Operation) -> None:
        self.created.append(op)

    def converted(self, value: Value) -> Value:
        """`value` in the type that the converter gives it."""
        type = self.converter.convert(value.type)
        if type is value.type:
            return value
        if (latest := self._latest(value)).type is type:
            return latest
        if value not in self._converted:
            definer = value.op or value.block
            previous = self._last_bridge.get(definer)
            with self.at(InsertPoint.after(previous) if previous else InsertPoint.after_definition(value)):
                self._converted[value] = self.as_type(value, type)
            self._last_bridge[definer] = self._to_new[-1]
        return self._converted[value]

    def as_type(self, value: Value, type: Type) -> Value:
        """`value` in any type, through a target materialization at the insertion point if it needs one."""
        self._to_new.append(bridge := self._bridge(value, type, self.point))
        return bridge.results[0]

    def convert_operands(self, uses: Iterable[Use]) -> None:
        for use in uses:
            use.set(self.converted(use.value))

    def convert_definitions(self, values: Iterable[Value]) -> None:
        """Change the types of results or block arguments in place. The last one's materialization comes first."""
        for value in values:
            old = value.type
            value.set_type(self.converter.convert(old))
            if value.type is not old and (uses := value.uses):
                stand_in = self._in_old_type(value, old, InsertPoint.after_definition(value), value.op is None)
                for use in uses:
                    use.set(stand_in)

    def convert_blocks(self, op: Operation) -> None:
        """Change the types of the arguments of the op's blocks."""
        self.convert_definitions(arg for region in op.regions for block in region.blocks for arg in block.args)

    def replace_uses(self, old: Value, new: Value, only: Callable[[Use], bool] | None = None) -> None:
        if new.type is not old.type and old.is_used:
            new = self._in_old_type(new, old.type, self.point, old.op is None)
        super().replace_uses(old, new, only)

    def _in_old_type(self, value: Value, type: Type, point: InsertPoint, is_argument: bool) -> Value:
        bridge, converter = self._bridge(value, type, point), self.converter
        self._to_old[bridge] = converter.source_materializations + converter.argument_materializations * is_argument
        return bridge.results[0]

    def _bridge(self, value: Value, type: Type, point: InsertPoint) -> Operation:
        point.block.insert(bridge := Bridge.create([value], [type], loc=self.loc), point.anchor)
        return bridge

    def _latest(self, value: Value) -> Value:
        while value.op and value.op in self._to_old:
            (value,) = value.op.operands
        return value

    def materialize(self) -> list[Operation]:
        """Resolve every bridge. Returns the ops that this took."""
        self.created = []
        for bridge in reversed(self._to_new):
            bridge.set_operands([self._latest(bridge.operands[0])])
        for bridge in reversed(self._to_new):
            self._resolve(bridge, self.converter.target_materializations)
        for bridge, materializations in reversed(self._to_old.items()):
            self._resolve(bridge, materializations)
        return self.created

    def _resolve(self, bridge: Operation, materializations: Sequence[Materialization]) -> None:
        (value,), (result,) = bridge.operands, bridge.results
        if result.is_used:
            self.move_before(bridge)
            attempts = (attempt(self, value, result.type) for attempt in reversed(materializations))
            made = value if value.type is result.type else next(filter(None, attempts), None)
            if made is None:
                raise bridge.loc.error(
                    f"failed to legalize unresolved materialization from ('{value.type}') to ('{result.type}') "
                    "that remained live after conversion"
                ).note("see existing live user here", result.users[0].loc.span)
            result.replace_all_uses_with(made)
        bridge.erase()


ConversionPattern = Callable[[Any, ConversionRewriter], bool]
"""Rewrites an op of the class that its first parameter is annotated with, or changes nothing and returns False."""
