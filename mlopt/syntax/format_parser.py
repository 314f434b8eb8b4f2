"""Compiles an op's format into a Lark rule, with actions that fill an `OpState`.

Each element becomes a rule `eN`, so ops whose formats have the same shape share a table.
"""

from functools import cache
from typing import Any

from mlopt.interfaces import FunctionLike
from mlopt.ir import Attribute, DictionaryAttr, FunctionType, IndexType, MemRefType, RankedTensorType, Type, VectorType
from mlopt.ods import Flag, Op
from mlopt.ods.fields import AttrField, Field, OperandField, RegionField, ValueField
from mlopt.ods.format import (
    AttrDict,
    Custom,
    Element,
    Group,
    Literal,
    Signature,
    TypesOf,
    Variable,
    parse_format,
)
from mlopt.ods.registry import dialects_of
from mlopt.syntax.automaton import Action, Automaton, Rules
from mlopt.syntax.grammars import grammar_file
from mlopt.syntax.op_state import OpState

_SIGNATURE_KEYS = ("function_type", "sym_name", "sym_visibility")
_KIND_NAMES: dict[type, str] = {
    IndexType: "builtin.index",
    MemRefType: "builtin.memref",
    RankedTensorType: "builtin.tensor",
    VectorType: "builtin.vector",
}


@cache
def automaton_for(op_class: type[Op]) -> Automaton:
    assert op_class.syntax is not None
    compiler = _Compiler(op_class)
    start = compiler.sequence(parse_format(op_class.syntax, op_class.definition))
    text = "\n".join([f"start: {start}", *compiler.rules, ""])
    if "custom<" in op_class.syntax:
        inherited = next(filter(None, (grammar_file(f"dialects/{name}") for name in dialects_of(op_class))), "")
        text += grammar_file("fragments") + inherited + op_class.grammar
    return Automaton(lambda: text, compiler.actions, op_name=op_class.name)


def _repeated(terminal: str, field: Field) -> str:
    return f'{terminal} ("," {terminal})*' if field.arity == "variadic" else terminal


class _Compiler(Rules):
    def __init__(self, op_class: type[Op]) -> None:
        super().__init__()
        self.op_class = op_class

    def sequence(self, elements: tuple[Element, ...], anchor: Element | None = None) -> str:
        """The first element of a group cannot be empty, since it tells that the group is there."""
        first = next((e for e in elements if not isinstance(e, Literal) or e.text.strip()), None)
        return " ".join(self.element(element, anchor is not None and element is first) for element in elements)

    def element(self, element: Element, required: bool) -> str:
        match element:
            case Literal(text):
                return f'"{text}"' if text.strip() else ""
            case Group(present, absent, anchor):
                inner = self.sequence(present, anchor)
                if isinstance(anchor, Variable) and isinstance(flag := anchor.field, Flag):
                    inner = self.rule(inner, lambda state, *_: flag.write(state.attrs, True))
                return f"({inner} | {self.sequence(absent)})" if absent else f"({inner})?"
            case AttrDict(with_keyword):
                return self.rule('"attributes" DICT' if with_keyword else "DICT", _add_attrs, True)
            case TypesOf(field):
                return self.rule(_repeated("TYPE", field), _set_types(field), field.arity != "one" and not required)
            case Signature(inputs, results):
                return self.rule("TYPE", _set_signature(inputs, results))
            case Custom(rule, fields):
                hook, names = getattr(self.op_class, f"parse_{rule}"), [field.name for field in fields]
                return self.rule(rule, lambda state, children: hook(state, *names, *children))
            case Variable(AttrField() as attr):
                return self.attribute(attr)
            case Variable(field):
                return self.variable(field, field.arity != "one" and not required)

    def attribute(self, field: AttrField) -> str:
        if isinstance(field, Flag):
            return ""
        spelling = field.kind.spelling

        def store(state: OpState, *matched: Any) -> None:
            if spelling and not (matched and isinstance(matched[0], Attribute)):
                try:
                    attr = field.kind.wrap(spelling.read(*matched))
                except ValueError as error:
                    raise state.error(str(error), state.reader.pos) from None
            elif not field.kind.accepts(attr := matched[0]):
                raise state.error("invalid kind of attribute specified", state.reader.pos)
            state.attrs[field.key] = attr

        if not spelling:
            return self.rule("ATTR", store)
        # A short form in brackets may also be written in full, or be an alias.
        return self.rule(spelling.rule + " | HASH_NAME" * spelling.rule.startswith(('"<"', '"["')), store)

    def variable(self, field: Field, may_be_absent: bool) -> str:
        name = field.name

        def store_operands(state: OpState, *refs: Any) -> None:
            state.operands[name] = refs

        def store_regions(state: OpState, *regions: Any) -> None:
            state.regions[name] = regions

        def store_successors(state: OpState, *refs: Any) -> None:
            state.successors[name] = refs

        if isinstance(field, OperandField):
            return self.rule(_repeated("VALUE", field), store_operands, may_be_absent)
        if isinstance(field, RegionField):
            return self.rule(_repeated("REGION", field), store_regions, may_be_absent)
        return self.rule(_repeated("BLOCK", field), store_successors, may_be_absent)


def _add_attrs(state: OpState, dictionary: DictionaryAttr) -> None:
    for key, attr in dictionary.entries:
        if key in _SIGNATURE_KEYS and issubclass(state.op_class, FunctionLike):
            raise state.error(
                f"'{key}' is an inferred attribute and should not be specified in the explicit attribute dictionary"
            )
        if key in state.attrs:
            raise state.error(f"attribute '{key}' occurs more than once in the attribute list")
        state.attrs[key] = attr


def _set_types(field: ValueField) -> Action:
    name, kind = field.name, field.constraint.kind if field.arity == "one" else Type
    wanted = _KIND_NAMES.get(kind)

    def store(state: OpState, *types: Type) -> None:
        if not isinstance(types[0], kind):
            detail = f": expected {wanted}, but found '{types[0]}'" if wanted else ""
            raise state.error(f"invalid kind of type specified{detail}", state.reader.pos)
        state.types[name] = types

    return store


def _set_signature(inputs: ValueField, results: ValueField) -> Action:
    def store(state: OpState, type: Type) -> None:
        if not isinstance(type, FunctionType):
            raise state.error(f"invalid kind of type specified: expected builtin.function, but found '{type}'")
        state.types[inputs.name], state.types[results.name] = type.inputs, type.results

    return store
