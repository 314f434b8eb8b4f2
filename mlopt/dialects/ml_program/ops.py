"""The globals of the ml_program dialect, and their loads and stores."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from mlopt.interfaces import Effect, HasEffects, Pure, Symbols, SymbolUser
from mlopt.interfaces.bufferization.tensors import GlobalVariable
from mlopt.ir import Attribute, OpaqueAttr, Type
from mlopt.ods import Attr, Flag, Operand, OptionalAttr, Result, String, SymbolName, SymbolRef, optional, type_kind
from mlopt.syntax import OpState, Printer

AnyType = Annotated[Type, type_kind(Type, "any type attribute")]


class GlobalOp(GlobalVariable, name="ml_program.global"):
    """A value that lives as long as the program. A mutable one may start without a `value`."""

    sym_name: Attr[SymbolName]
    type: Attr[AnyType]
    is_mutable: Flag = optional()
    value: OptionalAttr[Attribute] = optional()
    sym_visibility: OptionalAttr[String] = optional()
    syntax = """
        custom<visibility>($sym_visibility) (`mutable` $is_mutable^)? $sym_name (`(` $value^ `)`)?
        `:` custom<held_type>($type) attr-dict
    """

    @property
    def held_type(self) -> Type:
        return self.type

    @property
    def is_external(self) -> bool:
        """Whether its first value is supplied from outside the module."""
        return isinstance(self.value, OpaqueAttr) and self.value.text.startswith("ml_program.extern")

    @classmethod
    def parse_visibility(cls, state: OpState, field: str, visibility: str | None = None) -> None:
        if visibility is None:
            raise state.error("expected 'public', 'private', or 'nested'", state.reader.pos)
        state.set(field, visibility)

    @classmethod
    def parse_held_type(cls, state: OpState, field: str, type: Type) -> None:
        state.set(field, type)

    def print_visibility(self, printer: Printer, field: str) -> str:
        return self.visibility

    def print_held_type(self, printer: Printer, field: str) -> str:
        return printer.show(self.type)

    def verify(self) -> None:
        if not self.is_mutable and self.value is None:
            raise self.error("immutable global must have an initial value")


class GlobalAccess(SymbolUser):
    """Reads or writes the global named `symbol`."""

    symbol: Attr[SymbolRef] = optional(name="global")

    def definition_in(self, symbols: Symbols) -> GlobalOp:
        found = symbols.lookup(self, self.symbol)
        if not isinstance(found, GlobalOp):
            raise self.error(f"undefined global: @{self.symbol}")
        return found


class LoadOp(GlobalAccess):
    """Its result is what the global holds."""

    result: Result[Type]
    syntax = "$symbol `:` type($result) attr-dict"

    def result_names(self) -> Sequence[str]:
        return [self.symbol]

    def verify_symbols(self, symbols: Symbols) -> None:
        if (type := self.definition_in(symbols).type) is not self.result.type:
            raise self.error(f"cannot load from global typed '{type}' as '{self.result.type}'")


class GlobalLoadOp(LoadOp, HasEffects, name="ml_program.global_load"):
    """What a global holds now."""

    def effects(self) -> Iterator[Effect]:
        yield Effect("read")


class GlobalLoadConstOp(LoadOp, Pure, name="ml_program.global_load_const"):
    """What an immutable global holds."""

    def verify_symbols(self, symbols: Symbols) -> None:
        if self.definition_in(symbols).is_mutable:
            raise self.error(f"cannot load as const from mutable global @{self.symbol}")
        LoadOp.verify_symbols(self, symbols)


class GlobalStoreOp(GlobalAccess, HasEffects, name="ml_program.global_store"):
    """Makes a mutable global hold `value`. What was loaded before stays as it was."""

    value: Operand[Type]
    syntax = "$symbol `=` $value `:` type($value) attr-dict"

    def effects(self) -> Iterator[Effect]:
        yield Effect("write")

    def verify_symbols(self, symbols: Symbols) -> None:
        definition = self.definition_in(symbols)
        if not definition.is_mutable:
            raise self.error(f"cannot store to an immutable global @{self.symbol}")
        if definition.type is not self.value.type:
            raise self.error(f"cannot store to a global typed '{definition.type}' from '{self.value.type}'")
