"""Reads declared types and attributes. Each format becomes a Lark rule, whose actions collect the parameters."""

from functools import cache
from typing import Any, Literal, get_args, get_origin

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Type
from mlopt.ir.interning import Interned
from mlopt.ods.registry import DEFINITIONS, allows_unknown_ops, find_definition
from mlopt.ods.rules import classes_in
from mlopt.ods.type_defs import Definition, Element, Group, Listing, Parameter, Shape, holds
from mlopt.syntax.automaton import Action, Automaton, Rules
from mlopt.syntax.lexer import Token, start_of, text_of
from mlopt.syntax.reader import Reader

Found = list[tuple[str, Any]]
"""The parameters that a rule matched, by name."""


def read_defined(reader: Reader, token: Token) -> Interned | None:
    """What starts with `token`, a name in a dialect that declares some of its kind. None leaves it opaque."""
    name, start, resume = text_of(token), start_of(token), reader.pos
    if is_wrapped := "." not in name:  # `!dsp<signal<4>>` is `!dsp.signal<4>`.
        reader.take()
        name += f".{text_of(reader.take())}"
    definition = find_definition(name)
    if definition is None or not issubclass(definition, Definition):
        reader.pos = resume
        _check_unknown(reader, name, start)
        return None
    found: Found = _checked(definition).run(reader, reader) if definition.format else []
    if is_wrapped and text_of(closer := reader.take()) != ">":
        raise reader.error("expected '>'", start_of(closer))
    try:
        return definition(**dict(found))
    except ValueError as error:
        raise reader.error(str(error), start) from None


def _check_unknown(reader: Reader, name: str, offset: int) -> None:
    dialect, _, mnemonic = name.partition(".")
    if not reader.allow_unregistered and not allows_unknown_ops(dialect[1:]):
        noun = "type" if name.startswith("!") else "attribute"
        error = reader.error(f"unknown {noun} `{mnemonic}` in dialect `{dialect[1:]}`", offset)
        raise error.suggest(mnemonic, [known.partition(".")[2] for known in DEFINITIONS[dialect]])


def _checked(definition: type[Definition]) -> Automaton:
    automaton = _automaton(definition.format)
    try:
        _ = automaton.table
    except Exception as cause:  # Naming Lark's own class would import Lark in every run.
        error = DiagnosticError(f"the syntax of '{definition.mnemonic}' cannot be read with one token of lookahead")
        raise error.hint("start each optional group with a keyword of its own, or use struct(...)") from cause
    return automaton


@cache
def _automaton(elements: tuple[Element, ...]) -> Automaton:
    compiler = _Compiler()
    start = compiler.sequence(elements)
    return Automaton(lambda: "\n".join(["%declare SIZES", f"?start: {start}", *compiler.rules, ""]), compiler.actions)


def _joined(reader: Reader, *parts: Found) -> Found:
    return [entry for part in parts for entry in part]


class _Compiler(Rules):
    def sequence(self, elements: tuple[Element, ...], anchor: Parameter | None = None) -> str:
        return self.rule(" ".join(self.element(element, anchor) for element in elements), _joined)

    def element(self, element: Element, anchor: Parameter | None) -> str:
        if isinstance(element, str):
            return f'"{element}"' if element.strip() else ""
        if isinstance(element, Group):
            return self.sequence(element.elements, element.anchor) + "?"
        if isinstance(element, Listing):
            return self.struct(element.parameters) if element.has_keys else self.in_order(element.parameters)
        # An anchor that could be empty would not tell whether its group is there.
        may_be_absent = element is not anchor and (element.default is None or element.is_list or element.hint == Shape)
        return self.parameter(element, brackets=False, may_be_absent=may_be_absent)

    def in_order(self, parameters: tuple[Parameter, ...]) -> str:
        """The text may stop wherever all the parameters that remain have defaults."""
        rest, may_stop = "", True
        for parameter in reversed(parameters):
            may_stop &= not parameter.is_required
            comma = '"," ' * (parameter is not parameters[0])
            rest = f"({comma}{self.parameter(parameter, brackets=True)} {rest})" + "?" * may_stop
        return rest

    def struct(self, parameters: tuple[Parameter, ...]) -> str:
        def collect(reader: Reader, *parts: Found) -> Found:
            names = [name for name, _ in _joined(reader, *parts)]
            for parameter in parameters:
                if names.count(parameter.name) > 1:
                    raise reader.error(f"duplicate parameter '{parameter.name}'")
                if parameter.is_required and parameter.name not in names:
                    raise reader.error(f"expected the parameter '{parameter.name}'")
            return _joined(reader, *parts)

        def refuse(reader: Reader, key: str) -> None:
            keys = ", ".join(parameter.name for parameter in parameters)
            raise reader.error(f"unknown parameter '{key}', expected one of: {keys}", _start_of_word(reader, key))

        entries = [f'"{it.name}" "=" {self.parameter(it, brackets=True)}' for it in parameters]
        entry = self.rule(" | ".join([*entries, self.rule("KEYWORD", refuse) + ' "="']), _joined)
        return self.rule(f'({entry} ("," {entry})*)?', collect)

    def parameter(self, parameter: Parameter, brackets: bool, may_be_absent: bool = False) -> str:
        name, one = parameter.name, self.value(parameter)
        if parameter.is_list:
            one = f'{one} ("," {one})*'
            one = f'"[" ({one})? "]"' if brackets else one
        one = f"({one})?" if may_be_absent else one
        if parameter.is_list:
            return self.rule(one, lambda _, *members: [(name, members)])
        absent = () if parameter.hint == Shape else None
        return self.rule(one, lambda _, value=absent: [(name, value)])

    def value(self, parameter: Parameter) -> str:
        hint = parameter.hint
        if hint in (int, str):
            return "INT" if hint is int else "STRING"
        if hint == Shape:
            return self.rule("SIZES", _fixed_sizes)
        if hint is bool:
            return self.rule("KEYWORD", _choice(parameter.name, {"true": True, "false": False}))
        if get_origin(hint) is Literal:
            return self.rule("KEYWORD | INT", _choice(parameter.name, {case: case for case in get_args(hint)}))
        return self.rule("TYPE" if holds(hint, Type) else "ATTR", _instance(parameter))


def _start_of_word(reader: Reader, word: str) -> int:
    return reader.text.rfind(word, 0, reader.pos)


def _fixed_sizes(reader: Reader, sizes: tuple[tuple[int, ...], tuple[bool, ...]]) -> tuple[int, ...]:
    shape, scalable = sizes
    if any(scalable):
        raise reader.error("only a vector has scalable sizes")
    return shape


def _choice(name: str, cases: dict[str | int, object]) -> Action:
    def choose(reader: Reader, word: str | int) -> object:
        if word not in cases:
            message = f"expected '{name}' to be one of: {', '.join(map(str, cases))}"
            raise reader.error(message, _start_of_word(reader, str(word)))
        return cases[word]

    return choose


def _instance(parameter: Parameter) -> Action:
    kinds = tuple(kind for kind in classes_in(parameter.hint) if kind is not type(None))

    def check(reader: Reader, value: Interned) -> Interned:
        if not isinstance(value, kinds):
            wanted = " or ".join(getattr(kind, "mnemonic", kind.__name__) for kind in kinds)
            raise reader.error(f"expected '{parameter.name}' to be of the kind {wanted}, but found '{value}'")
        return value

    return check
