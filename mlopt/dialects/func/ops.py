"""The ops of the func dialect."""

from collections.abc import Sequence
from typing import Annotated, Any

from mlopt.analysis.symbol_uses import references
from mlopt.interfaces import (
    AffineScope,
    AllocationScope,
    CallLike,
    ConstantLike,
    FunctionLike,
    HasParent,
    Pure,
    Symbols,
    SymbolUser,
)
from mlopt.interfaces.control_flow import FunctionReturn, Yielding
from mlopt.ir import DictionaryAttr, FunctionType, Operation, Type, Use, types_of
from mlopt.ods import (
    Attr,
    Body,
    Constraint,
    DictionaryList,
    Flag,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    String,
    SymbolName,
    SymbolRef,
    derived,
    optional,
    reads_parent,
    region,
    type_kind,
)
from mlopt.ods.dialect_attrs import verify_dialect_attr
from mlopt.ods.invariants import quoted
from mlopt.syntax import Argument, OpState, Printer

Signature = Annotated[FunctionType, type_kind(FunctionType, "type attribute of function type")]
Callee = Annotated[FunctionType, Constraint("function type", lambda type: isinstance(type, FunctionType))]


def unless_all_empty(dictionaries: Sequence[DictionaryAttr | None]) -> list[DictionaryAttr] | None:
    """The value for `arg_attrs` or `res_attrs`."""
    filled = [dictionary or DictionaryAttr() for dictionary in dictionaries]
    return filled if any(dictionary.entries for dictionary in filled) else None


class FuncOp(FunctionLike, AffineScope, AllocationScope, name="func.func"):
    """Defines a function, or with no body declares one."""

    sym_name: Attr[SymbolName]
    function_type: Attr[Signature]
    sym_visibility: OptionalAttr[String] = optional()
    arg_attrs: OptionalAttr[DictionaryList] = optional()
    res_attrs: OptionalAttr[DictionaryList] = optional()
    no_inline: Flag = optional()
    body: Body = region(header=False)
    syntax = """
        custom<visibility>($sym_visibility) $sym_name `` custom<signature>($function_type, $arg_attrs, $res_attrs)
        attr-dict-with-keyword ($body^)?
    """
    default_dialect = "func"

    @property
    def signature(self) -> FunctionType:
        return self.function_type

    @property
    def returns(self) -> list["ReturnOp"]:
        return [block.last for block in self.body.blocks if isinstance(block.last, ReturnOp)]

    @classmethod
    def parse_visibility(cls, state: OpState, field: str, word: str | None = None) -> None:
        state.set(field, word)

    def print_visibility(self, printer: Printer, field: str) -> str:
        return self.sym_visibility or ""

    @classmethod
    def parse_signature(cls, state: OpState, *parts: Any) -> None:
        parameters = parts[-2]
        results: list[Any] = [(*result, None) for result in parts[-1] or ()]
        named = [Argument(ref, type, written) for ref, type, _, written in parameters if ref]
        if 0 < len(named) < len(parameters):
            raise state.error(
                "expected SSA identifier" if parameters[0][0] else "expected type instead of SSA identifier"
            )
        state.entry_arguments = named
        state.set("function_type", FunctionType(tuple(p[1] for p in parameters), tuple(r[0] for r in results)))
        state.set("arg_attrs", unless_all_empty([parameter[2] for parameter in parameters]))
        state.set("res_attrs", unless_all_empty([result[1] for result in results]))

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        if any(not body.blocks for body in state.regions.get("body", ())):
            raise state.error("expected non-empty function body")

    def print_signature(self, printer: Printer, *fields: str) -> str:
        def annotated(types: Sequence[Type], dictionaries: Sequence[DictionaryAttr] | None) -> str:
            pairs = zip(types, dictionaries or [DictionaryAttr()] * len(types), strict=True)
            return ", ".join(printer.show(type) + printer.entries(attrs.entries) for type, attrs in pairs)

        signature, arg_attrs = self.function_type, self.arg_attrs
        if self.is_declaration:
            parameters = annotated(signature.inputs, arg_attrs)
        else:
            args = self.body.entry.args
            parameters = ", ".join(printer.argument(a, arg_attrs[a.index].entries if arg_attrs else ()) for a in args)
        if unless_all_empty(self.res_attrs or ()):
            return f"({parameters}) -> ({annotated(signature.results, self.res_attrs)})"
        return f"({parameters}) {printer.arrow_types(signature.results)}".rstrip()

    def verify(self) -> None:
        signature = self.function_type
        self._verify_attrs(self.arg_attrs, len(signature.inputs), "argument")
        self._verify_attrs(self.res_attrs, len(signature.results), "result")
        for name, attr in (entry for dictionary in self.arg_attrs or () for entry in dictionary.entries):
            verify_dialect_attr(self, "argument", name, attr)
        if self.is_declaration:
            return
        args = self.body.entry.args
        if len(args) != len(signature.inputs):
            raise self.error(f"entry block must have {len(signature.inputs)} arguments to match function signature")
        for arg, type in zip(args, signature.inputs, strict=True):
            if arg.type is not type:
                raise self.error(
                    f"type of entry block argument #{arg.index}('{arg.type}') must match the type of the "
                    f"corresponding argument in function signature('{type}')"
                )

    def _verify_attrs(self, dictionaries: Sequence[DictionaryAttr] | None, count: int, noun: str) -> None:
        if dictionaries is None:
            return
        if len(dictionaries) != count:
            raise self.error(
                f"expects {noun} attribute array to have the same number of elements as the number of "
                f"function {noun}s, got {len(dictionaries)}, but expected {count}"
            )
        if any("." not in key for dictionary in dictionaries for key, _ in dictionary.entries):
            raise self.error(f"{noun}s may only have dialect attributes")


class ReturnOp(HasParent, FunctionReturn, Yielding, Pure, name="func.return"):
    """Ends a function, with `values` as its results."""

    parents = ("func.func",)

    @reads_parent
    def verify(self) -> None:
        function = self.parent
        assert isinstance(function, FuncOp)
        wanted = function.function_type.results
        if len(self.values) != len(wanted):
            raise self.error(
                f"has {len(self.values)} operands, but enclosing function (@{function.sym_name}) returns {len(wanted)}"
            )
        for index, (value, type) in enumerate(zip(self.values, wanted, strict=True)):
            if value.type is not type:
                raise self.loc.error(
                    f"type of return operand {index} ('{value.type}') doesn't match function result type "
                    f"('{type}') in function @{function.sym_name}"
                )


class CallOp(CallLike, SymbolUser, name="func.call"):
    """The results of the function named `callee` on `arguments`."""

    callee: Attr[SymbolRef]
    arguments: Operands
    outputs: Results
    arg_attrs: OptionalAttr[DictionaryList] = optional()
    res_attrs: OptionalAttr[DictionaryList] = optional()
    no_inline: Flag = optional()
    syntax = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"

    @property
    def callee_name(self) -> str:
        return self.callee

    @property
    def argument_uses(self) -> list[Use]:
        return self.operand_uses

    def verify_symbols(self, symbols: Symbols) -> None:
        function = symbols.lookup(self, self.callee)
        if not isinstance(function, FuncOp):
            raise self.error(f"'{self.callee}' does not reference a valid function")
        signature = function.function_type
        if len(signature.inputs) != len(self.arguments):
            raise self.error("incorrect number of operands for callee")
        for index, (wanted, given) in enumerate(zip(signature.inputs, types_of(self.arguments), strict=True)):
            if wanted is not given:
                raise self.error(
                    f"operand type mismatch: expected operand type '{wanted}', but provided '{given}' "
                    f"for operand number {index}"
                )
        if len(signature.results) != len(self.results):
            raise self.error("incorrect number of results for callee")
        for result, wanted in zip(self.results, signature.results, strict=True):
            if result.type is not wanted:
                raise (
                    self.error(f"result type mismatch at index {result.index}")
                    .note(f"      op result types: {quoted(self.result_types)}", self.loc.span)
                    .note(f"function result types: {quoted(signature.results)}", self.loc.span)
                )


class CallIndirectOp(CallLike, name="func.call_indirect"):
    """The results of the function value `callee` on `arguments`."""

    callee: Operand[Callee]
    arguments: Operands = derived(lambda type: type.inputs, "callee", summary="callee input types match argument types")
    outputs: Results = derived(lambda type: type.results, "callee", summary="callee result types match result types")
    arg_attrs: OptionalAttr[DictionaryList] = optional()
    res_attrs: OptionalAttr[DictionaryList] = optional()
    syntax = "$callee `(` $arguments `)` attr-dict `:` type($callee)"

    @property
    def callee_name(self) -> None:
        return None

    @property
    def argument_uses(self) -> list[Use]:
        return self.operand_uses[1:]


class ConstantOp(ConstantLike, Pure, SymbolUser, name="func.constant"):
    """A function as a value."""

    value: Attr[SymbolRef]
    result: Result
    syntax = "attr-dict $value `:` type($result)"
    result_name = "f"

    def verify_symbols(self, symbols: Symbols) -> None:
        function = symbols.lookup(self, self.value)
        if not isinstance(function, FuncOp):
            raise self.error(f"reference to undefined function '{self.value}'")
        if function.function_type is not self.result.type:
            raise self.error("reference to function with mismatched type")


def called_names(root: Operation) -> set[str]:
    """The names of the functions that an op under `root` calls, takes as a value, or names in any other way."""
    return {reference.root for op in root.walk() for reference in references(op)}
