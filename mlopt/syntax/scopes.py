"""Resolves the names of values and blocks, which may be used before they are defined.

A value that is used first gets a placeholder, which its definition replaces. A block gets its label at the first
mention. Whatever is still undefined where its scope ends is an error, so no placeholder reaches the verifier.
"""

from mlopt.diagnostics import Span
from mlopt.ir import Block, Region, Type, Value
from mlopt.syntax.lexer import MAX_NESTING, Scanner
from mlopt.syntax.terminals import BlockRef, ValueRef

Mention = tuple[int, str, Value, bool]
"""The offset and text of a name, its value, and whether this is its definition."""


class RegionScope:
    """A region being parsed. `block` is where ops go."""

    def __init__(self) -> None:
        self.region = Region()
        self.block: Block | None = None
        self.labels: dict[str, Block] = {}
        self.undefined_labels: dict[str, int] = {}
        self.names: list[str] = []


class Scopes:
    """Values are keyed as `%name`, or `%name#N` for N above zero. A name is visible in nested regions."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self.values: dict[str, Value] = {}
        self._offsets: dict[str, int] = {}
        self._forward: dict[str, Value] = {}
        self.stack = [RegionScope()]
        self.mentions: list[Mention] | None = None
        """If set, it gathers the definitions, and the plain uses of defined values."""

    def _span(self, name: str) -> Span:
        return Span(self._scanner.source, self._offsets[name])

    def use(self, ref: ValueRef, type: Type) -> Value:
        value = self.values.get(ref.name)
        if value is not None and value.type is type:
            if self.mentions is not None:
                self.mentions.append((ref.offset, ref.name, value, False))
            return value
        base, _, number = ref.name.partition("#")
        key = f"{base}#{number.lstrip('0')}".removesuffix("#")
        value = self.values.get(key) or self._forward.get(key)
        if value is None:
            if base in self.values:
                raise self._scanner.error("reference to invalid result number", ref.offset)
            value = self._forward[key] = Value(type)
            self._offsets[key] = ref.offset
        if value.type is not type:
            message = f"use of value '{base}' expects different type than prior uses: '{type}' vs '{value.type}'"
            raise self._scanner.error(message, ref.offset).note("prior use here", self._span(key))
        return value

    def are_free(self, names: list[str]) -> bool:
        """Whether a new region could define these, to no effect outside it."""
        return self.values.keys().isdisjoint(names) and not self._forward and len(self.stack) < MAX_NESTING

    def check_unused(self, ref: ValueRef) -> None:
        if ref.name in self.values or ref.name in self._forward:
            error = self._scanner.error(f"region entry argument '{ref.name}' is already in use", ref.offset)
            raise error.note("previously referenced here", self._span(ref.name))

    def define(self, ref: ValueRef, value: Value, number: int = 0) -> None:
        key = f"{ref.name}#{number}" if number else ref.name
        if "#" in ref.name:
            raise self._scanner.error("result number not allowed in argument list", ref.offset)
        if key in self.values:
            error = self._scanner.error(f"redefinition of SSA value '{ref.name}'", ref.offset)
            raise error.note("previously defined here", self._span(key))
        if self._forward and (early := self._forward.pop(key, None)):
            if early.type is not value.type:
                message = f"definition of SSA value '{ref.name}#{number}' has type '{value.type}'"
                note = f"previously used here with type '{early.type}'"
                raise self._scanner.error(message, ref.offset).note(note, self._span(key))
            early.replace_all_uses_with(value)
        if self.mentions is not None:
            self.mentions.append((ref.offset, ref.name, value, True))
        self.values[key] = value
        self._offsets[key] = ref.offset
        self.stack[-1].names.append(key)

    def use_block(self, ref: BlockRef) -> Block:
        scope = self.stack[-1]
        if ref.name not in scope.labels:
            scope.labels[ref.name] = Block()
            scope.undefined_labels[ref.name] = ref.offset
        return scope.labels[ref.name]

    def define_block(self, ref: BlockRef) -> Block:
        scope, block = self.stack[-1], self.use_block(ref)
        if scope.undefined_labels.pop(ref.name, None) is None:
            raise self._scanner.error(f"redefinition of block '{ref.name}'", ref.offset)
        scope.block = scope.region.add(block)
        return block

    def leave(self) -> Region:
        scope = self.stack.pop()
        for offset in scope.undefined_labels.values():
            raise self._scanner.error("reference to an undefined block", offset)
        for name in scope.names:
            del self.values[name]
        return scope.region

    def check_all_defined(self) -> None:
        offsets = sorted(self._offsets[key] for key in self._forward)
        errors = [self._scanner.error("use of undeclared SSA value name", offset) for offset in offsets]
        for error in errors[1:]:
            errors[0].then(error)
        if errors:
            raise errors[0]
