"""The ops of the builtin dialect."""

from mlopt.interfaces import (
    AffineScope,
    CapturesBuffers,
    DataLayoutScope,
    GraphRegions,
    IsolatedFromAbove,
    NoRegionArguments,
    NoTerminator,
    Pure,
    SingleBlock,
    Symbol,
    SymbolTable,
)
from mlopt.ir import Block
from mlopt.ods import Body, Operands, OptionalAttr, Results, String, SymbolName, optional, region
from mlopt.syntax import OpState
from mlopt.syntax.resources import FileRoot


class ModuleOp(
    NoRegionArguments, NoTerminator, SingleBlock, AffineScope, GraphRegions, IsolatedFromAbove, Symbol, SymbolTable,
    DataLayoutScope, FileRoot, name="builtin.module",
):  # fmt: skip
    """Holds functions, globals and other modules, and is the scope of their names."""

    sym_name: OptionalAttr[SymbolName] = optional()
    sym_visibility: OptionalAttr[String] = optional()
    bodyRegion: Body = region(blocks=1)
    syntax = "($sym_name^)? attr-dict-with-keyword $bodyRegion"
    default_dialect = "builtin"

    @property
    def body(self) -> Block:
        return self.bodyRegion.entry

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        state.fill_empty_regions()

    def verify(self) -> None:
        for key in sorted(self.discardable_attrs):
            if "." not in key:
                raise self.error(f"can only contain attributes with dialect-prefixed names, found: '{key}'")


class UnrealizedConversionCastOp(Pure, CapturesBuffers, name="builtin.unrealized_conversion_cast"):
    """A placeholder for a change of types that a later pass resolves."""

    inputs: Operands
    outputs: Results
    syntax = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"

    def verify(self) -> None:
        if not self.outputs:
            raise self.error("expected at least one result for cast operation")
