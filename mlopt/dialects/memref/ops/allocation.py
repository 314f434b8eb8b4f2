"""Where buffers come from and go: the heap, the stack and globals."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from mlopt.dialects.common.alignment import Alignment
from mlopt.dialects.common.sizes import verify_dynamic_sizes
from mlopt.dialects.memref.ops.constraints import AnyMemRef, memref_that
from mlopt.interfaces import (
    AllocationScope,
    Effect,
    HasEffects,
    HasParent,
    HasPreconditions,
    Mixed,
    NoRegionArguments,
    Pure,
    RegionBranch,
    SingleBlock,
    Symbol,
    Symbols,
    SymbolUser,
    are_sizes,
    ensure_terminator,
    join_mixed,
)
from mlopt.interfaces.control_flow import Yielding
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import (
    DYNAMIC,
    UNIT,
    AffineMap,
    Attribute,
    ElementsAttr,
    IndexType,
    MemRefType,
    RankedTensorType,
    Region,
    StridedLayout,
    Type,
)
from mlopt.ods import (
    Attr,
    Body,
    Flag,
    Operand,
    Operands,
    OptionalAttr,
    OptionalOperand,
    Result,
    Results,
    String,
    SymbolName,
    SymbolRef,
    optional,
    reads_anywhere,
    region,
    type_kind,
)
from mlopt.syntax import OpState, Printer

FlatMemRef = Annotated[MemRefType, memref_that("1D memref of any type values", lambda type: type.rank == 1)]
StaticMemRef = Annotated[
    MemRefType, memref_that("statically shaped memref of any type values", lambda type: type.has_static_shape)
]
GlobalType = Annotated[MemRefType, type_kind(MemRefType, "memref type attribute")]


def num_layout_symbols(type: MemRefType) -> int:
    layout = type.layout
    if isinstance(layout, StridedLayout):
        return (layout.offset, *layout.strides).count(DYNAMIC)
    return layout.num_symbols if isinstance(layout, AffineMap) else 0


class AllocLike(HasEffects, HasPreconditions):
    dynamic_sizes: Operands[IndexType] = optional()
    symbol_operands: Operands[IndexType] = optional()
    alignment: OptionalAttr[Alignment] = optional()
    memref: Result[MemRefType]
    syntax = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)"

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return join_mixed(self.memref.type.shape, self.dynamic_sizes)

    @property
    def preconditions_hold(self) -> bool:
        return are_sizes(self.dynamic_sizes)

    def verify(self) -> None:
        verify_dynamic_sizes(self, self.memref.type, self.dynamic_sizes)
        wanted, found = num_layout_symbols(self.memref.type), len(self.symbol_operands)
        if wanted != found:
            raise self.error(f"symbol operand count does not equal memref symbol count: expected {wanted}, got {found}")


class AllocOp(AllocLike, name="memref.alloc"):
    """A new buffer on the heap, with undefined contents."""

    result_name = "alloc"

    def effects(self) -> Iterable[Effect]:
        return (Effect("allocate", self.memref),)


class AllocaOp(AllocLike, name="memref.alloca"):
    """A new buffer on the stack, which lives until its allocation scope ends."""

    result_name = "alloca"

    def effects(self) -> Iterable[Effect]:
        return (Effect("allocate", self.memref, on_stack=True),)

    @reads_anywhere
    def verify(self) -> None:
        if self.enclosing(AllocationScope) is None:
            raise self.error("requires an ancestor op with AutomaticAllocationScope trait")


class ReallocOp(HasEffects, name="memref.realloc"):
    """Frees `source`, and gives a buffer of another size that starts with the same elements."""

    source: Operand[FlatMemRef]
    dynamic_result_size: OptionalOperand[IndexType] = optional()
    alignment: OptionalAttr[Alignment] = optional()
    result: Result[FlatMemRef]
    syntax = "$source (`(` $dynamic_result_size^ `)`)? attr-dict `:` type($source) `to` type($result)"

    def effects(self) -> Iterable[Effect]:
        return Effect("read", self.source), Effect("free", self.source), Effect("allocate", self.result)

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        for role, type in (("source", source), ("result", result)):
            if not type.has_identity_layout:
                raise self.loc.error(f"unsupported layout for {role} memref type '{type}'")
        both = f"specified for source memref type '{source}' and result memref type '{result}'"
        if source.space is not result.space:
            raise self.loc.error(f"different memory spaces {both}")
        if source.element is not result.element:
            raise self.loc.error(f"different element types {both}")
        if result.has_static_shape != (self.dynamic_result_size is None):
            fault = "unnecessary" if result.has_static_shape else "missing"
            raise self.loc.error(f"{fault} dimension operand for result type '{result}'")


class DeallocOp(HasEffects, name="memref.dealloc"):
    """Frees a buffer that is on the heap."""

    memref: Operand[AnyMemRef]
    syntax = "$memref attr-dict `:` type($memref)"

    def effects(self) -> Iterable[Effect]:
        return (Effect("free", self.memref),)


class AllocaScopeReturnOp(HasParent, Yielding, Pure, name="memref.alloca_scope.return"):
    """Ends a `memref.alloca_scope`, with `values` as its results."""

    parents = ("memref.alloca_scope",)


class AllocaScopeOp(
    SingleBlock, NoRegionArguments, AllocationScope, RegionBranch, Unspeculatable, name="memref.alloca_scope"
):
    """Runs its body once, and then releases what that put on the stack."""

    outputs: Results
    body_region: Body = region(blocks=1)
    syntax = "` ` (custom<arrow_types>($outputs)^)? $body_region attr-dict"
    implicit_terminator = AllocaScopeReturnOp

    @classmethod
    def parse_arrow_types(cls, state: OpState, field: str, *types: Type) -> None:
        state.types[field] = types

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        ensure_terminator(state.regions["body_region"][0], AllocaScopeReturnOp, state.loc)

    def print_arrow_types(self, printer: Printer, field: str) -> str:
        return f"-> ({printer.types_of(self.outputs)})"

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return (None,) if source else self.regions


class GlobalOp(Symbol, name="memref.global"):
    """A buffer that lives as long as the program. It is external if it has no `initial_value`."""

    sym_name: Attr[SymbolName]
    sym_visibility: OptionalAttr[String] = optional()
    type: Attr[GlobalType]
    initial_value: OptionalAttr[Attribute] = optional()
    constant: Flag = optional()
    alignment: OptionalAttr[Alignment] = optional()
    syntax = """
        ($sym_visibility^)? (`constant` $constant^)? $sym_name
        `:` custom<global_type>($type) custom<initial_value>($initial_value) attr-dict
    """

    @classmethod
    def parse_global_type(cls, state: OpState, field: str, type: Type) -> None:
        if not isinstance(type, MemRefType) or not type.has_static_shape:
            raise state.error(f"type should be static shaped memref, but got '{type}'")
        state.set(field, type)
        state.reader.implied_type = RankedTensorType(type.element, type.shape)

    @classmethod
    def parse_initial_value(cls, state: OpState, field: str, *parts: object) -> None:
        state.reader.implied_type = None
        if parts and not isinstance(parts[1], str | ElementsAttr):
            raise state.error("initial value should be a unit or elements attribute")
        if parts:
            state.set(field, UNIT if parts[1] == "uninitialized" else parts[1])

    def print_global_type(self, printer: Printer, field: str) -> str:
        return printer.show(self.type)

    def print_initial_value(self, printer: Printer, field: str) -> str:
        value = self.initial_value
        if isinstance(value, ElementsAttr):
            return "= " + printer.show(value).removesuffix(f" : {printer.show(value.type)}")
        return "= uninitialized" if value else ""

    def verify(self) -> None:
        type, value = self.type, self.initial_value
        if not type.has_static_shape:
            raise self.error(f"type should be static shaped memref, but got '{type}'")
        if value is None or value is UNIT:
            return
        if not isinstance(value, ElementsAttr):
            raise self.error(f"initial value should be a unit or elements attribute, but got {value}")
        if value.type.element is not type.element:
            raise self.error(
                f"initial value element expected to be of type '{type.element}', but was of type '{value.type.element}'"
            )
        if value.type.shape != type.shape:
            wanted, found = (", ".join(map(str, shape)) for shape in (type.shape, value.type.shape))
            raise self.error(f"initial value shape expected to be {wanted} but was {found}")


class GetGlobalOp(SymbolUser, Pure, name="memref.get_global"):
    """The buffer of the `memref.global` named `symbol`."""

    symbol: Attr[SymbolRef] = optional(name="name")
    result: Result[StaticMemRef]
    syntax = "$symbol `:` type($result) attr-dict"

    def verify_symbols(self, symbols: Symbols) -> None:
        definition = symbols.lookup(self, self.symbol)
        if not isinstance(definition, GlobalOp):
            raise self.error(f"'{self.symbol}' does not reference a valid global memref")
        if definition.type is not self.result.type:
            raise self.error(
                f"result type '{self.result.type}' does not match type '{definition.type}' "
                f"of the global memref @{self.symbol}"
            )
