"""Control flow and calls, and the tuples and tokens that they pass around."""

from collections.abc import Sequence
from typing import Annotated

from mlopt.dialects.stablehlo.ops.base import (
    COMPACT_TYPE,
    SIGNATURE,
    HloOp,
    RegionOp,
    Tensor,
    Token,
    scalar_tensor,
)
from mlopt.interfaces import Effect, FunctionLike, HasEffects, Pure, Symbols, SymbolUser
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import (
    I1,
    I32,
    ArrayAttr,
    Attribute,
    Block,
    DictionaryAttr,
    FunctionType,
    Region,
    TupleType,
    Type,
    types_of,
)
from mlopt.ods import (
    Attr,
    Bodies,
    Body,
    Boolean,
    Int32,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    String,
    SymbolName,
    SymbolRef,
    array_kind,
    default,
    kind_of,
    optional,
    region,
)
from mlopt.syntax import Argument, OpState, Printer, ValueRef

SymbolRefs = Annotated[Sequence[str], array_kind(kind_of(SymbolRef), "flat symbol ref array attribute")]


class WhileOp(RegionOp, Unspeculatable, name="stablehlo.while"):
    """Replaces its state by what `body` makes of it, for as long as `cond` holds."""

    inits: Operands
    outputs: Results
    cond: Body = region(blocks=1, header=False)
    body: Body = region(blocks=1, header=False)
    syntax = "`` custom<carried> attr-dict-with-keyword `` custom<condition> `do` $body"

    def argument_names(self, region: Region) -> Sequence[str]:
        return ("iterArg",) * len(self.results)

    @classmethod
    def parse_carried(cls, state: OpState, pairs: Sequence[Sequence[ValueRef]], types: Sequence[Type] | None) -> None:
        if len(pairs) != len(types := types or ()):
            raise state.error(f"{len(pairs)} operands present, but expected {len(types)}")
        state.operands["inits"] = [init for _, init in pairs]
        state.types.update(inits=types, outputs=types)
        state.entry_arguments = [Argument(name, type) for (name, _), type in zip(pairs, types, strict=True)]
        # Both regions take these names, so they wait here while the first is read.
        state.operands["names"] = [name for name, _ in pairs]

    def print_carried(self, printer: Printer) -> str:
        carried = printer.assignments(self.body.entry.args, self.inits)
        return f"{carried} : {printer.types_of(self.inits)}" if self.inits else carried

    @classmethod
    def parse_condition(cls, state: OpState, cond: Region) -> None:
        state.regions["cond"] = [cond]
        state.entry_arguments = list(map(Argument, state.operands.pop("names"), state.types["inits"]))

    def print_condition(self, printer: Printer) -> str:
        return f"{printer.newline}cond {printer.region(self.cond, header=False)}"

    def verify_regions(self) -> None:
        state = self.operand_types
        self.require_types("its results", self.result_types, state)
        self.require_region("condition", self.cond, state, [scalar_tensor(I1)])
        self.require_region("body", self.body, state, state)


class BranchingOp(RegionOp):
    outputs: Results

    def require_branches(self, selector: Type) -> None:
        self.require_types("its operand", self.operand_types, [scalar_tensor(selector)])
        self.require(self.regions, "expects at least one branch")
        for index, branch in enumerate(self.regions):
            self.require_region(f"branch {index}", branch, (), self.result_types)


class IfOp(BranchingOp, name="stablehlo.if"):
    """Runs one of two regions."""

    pred: Operand[Tensor]
    true_branch: Body = region(blocks=1)
    false_branch: Body = region(blocks=1)

    def verify_regions(self) -> None:
        self.require_branches(I1)


class CaseOp(BranchingOp, name="stablehlo.case"):
    """Runs the branch with this index, or the last if there is none."""

    index: Operand[Tensor]
    branches: Bodies = region(blocks=1)

    def verify_regions(self) -> None:
        self.require_branches(I32)


class OptimizationBarrierOp(HloOp, Pure, name="stablehlo.optimization_barrier"):
    """Its operands, unchanged."""

    inputs: Operands
    outputs: Results
    syntax = "attr-dict `` custom<pairwise_types>"

    @classmethod
    def parse_pairwise_types(cls, state: OpState, refs: Sequence[ValueRef] = (), types: Sequence[Type] = ()) -> None:
        state.operands["inputs"] = refs
        state.types.update(inputs=types, outputs=types)

    def print_pairwise_types(self, printer: Printer) -> str:
        return f" {printer.values(self.inputs)} : {printer.types_of(self.inputs)}" if self.inputs else "()"

    def verify(self) -> None:
        self.require(self.operand_types == self.result_types, "requires each result to have the type of its operand")


class TupleOp(HloOp, Pure, name="stablehlo.tuple"):
    """Packs values into one."""

    members: Operands
    result: Result[TupleType]
    syntax = "$members attr-dict `:` custom<tuple_type>"

    @classmethod
    def parse_tuple_type(cls, state: OpState, type: Type) -> None:
        cls.parse_signature(state, FunctionType(type.members, (type,)) if isinstance(type, TupleType) else type)

    def print_tuple_type(self, printer: Printer) -> str:
        return printer.show(self.result.type)

    def verify(self) -> None:
        self.require(self.result.type.members == self.operand_types, "expects a tuple of its operands' types")


class GetTupleElementOp(HloOp, Pure, name="stablehlo.get_tuple_element"):
    """One member of a tuple."""

    operand: Operand[TupleType]
    index: Attr[Int32]
    result: Result
    syntax = f"$operand `[` $index `]` {SIGNATURE}"

    def verify(self) -> None:
        members = self.operand.type.members
        self.require(0 <= self.index < len(members), f"index {self.index} is out of range for '{self.operand.type}'")
        self.require_types("its result", self.result_types, [members[self.index]])


class CreateTokenOp(HloOp, Pure, name="stablehlo.create_token"):
    """A token: a value without data, which only orders effects."""

    result: Result[Token]
    syntax = "attr-dict `:` type($result)"


class AfterAllOp(HloOp, Pure, name="stablehlo.after_all"):
    """A token that comes after all of these."""

    inputs: Operands[Token]
    result: Result[Token]
    syntax = f"$inputs {COMPACT_TYPE}"


class Calling(HloOp, SymbolUser):
    def function_named(self, name: str, symbols: Symbols) -> FunctionLike:
        if not isinstance(function := symbols.lookup(self, name), FunctionLike):
            raise self.error(f"'{name}' does not reference a valid function")
        return function


class CompositeOp(Calling, name="stablehlo.composite"):
    """A named op, which means a call of its decomposition."""

    inputs: Operands
    composite_name: Attr[String] = optional(name="name")
    composite_attributes: OptionalAttr[DictionaryAttr] = default(DictionaryAttr())
    decomposition: Attr[SymbolRef]
    version: OptionalAttr[Int32] = default(0)
    outputs: Results
    syntax = f"$composite_name $inputs {SIGNATURE}"

    def verify_symbols(self, symbols: Symbols) -> None:
        wanted = FunctionType(types_of(self.inputs), self.result_types)
        found = self.function_named(self.decomposition, symbols).signature
        self.require(found is wanted, f"expects a decomposition of type '{wanted}', but got '{found}'")


class CustomCallOp(Calling, HasEffects, name="stablehlo.custom_call"):
    """A call of code outside the module. A few targets have a known meaning."""

    inputs: Operands
    call_target_name: Attr[SymbolName]
    has_side_effect: OptionalAttr[Boolean] = default(False)
    backend_config: OptionalAttr[Attribute] = optional()
    api_version: OptionalAttr[Int32] = default(1)
    called_computations: OptionalAttr[SymbolRefs] = default(())
    operand_layouts: OptionalAttr[ArrayAttr] = optional()
    result_layouts: OptionalAttr[ArrayAttr] = optional()
    output_operand_aliases: OptionalAttr[ArrayAttr] = default(ArrayAttr(()))
    outputs: Results
    syntax = f"$call_target_name `(` $inputs `)` {SIGNATURE}"

    def effects(self) -> list[Effect]:
        return [Effect("read"), Effect("write")] if self.has_side_effect else []

    def computation(self, symbols: Symbols) -> Block:
        """The body of the first function that it is given, such as a comparator."""
        assert self.called_computations
        return self.function_named(self.called_computations[0], symbols).code.entry

    def verify_symbols(self, symbols: Symbols) -> None:
        for name in self.called_computations or ():
            self.function_named(name, symbols)
