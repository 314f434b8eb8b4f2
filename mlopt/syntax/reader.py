"""What the parsers of types, attributes and locations share: aliases, caches and the nesting limit."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.ir import DistinctAttr, Resource, Type
from mlopt.ods.registry import has_definitions
from mlopt.syntax.automaton import Action, Automaton
from mlopt.syntax.foreign import resource_names
from mlopt.syntax.grammars import grammar_file
from mlopt.syntax.lexer import MAX_NESTING, Scanner, Token, start_of

ActionT = TypeVar("ActionT", bound=Action)
Scan = Callable[[Any, Token, Any], Any]

_ALIAS_DEFINITION = r"(?am)^[ \t]*([#!][\w$-]+)\s*="
_BRACKET = re.compile(r'->|[<>\[\](){}"]')
_ALIAS_USE = r'(?a)"(?:[^"\\]++|\\.)*+"|[#!][\w$-]++(?![.<])'
_PRETTY_BODY = r"(?as)<[a-zA-Z][\w.]*(?:<.*>)?>"
_CLOSERS = {"<": ">", "[": "]", "(": ")", "{": "}"}


class Phrase(Automaton):
    """One file of `grammar/`, whose actions get the `Reader` as their context.

    `probe` guesses where the phrase ends. It only looks in the cache, so a wrong guess costs nothing.
    `levels` is what the phrase counts towards the nesting limit.
    """

    def __init__(self, file: str, probe: str | None = None, start: str = "start", levels: int = 1) -> None:
        self.actions: dict[str, Action] = {}
        super().__init__(lambda: grammar_file(file), self.actions, start)
        self.levels = levels
        self._probe = probe

    @cached_property
    def probe(self) -> Callable[[str, int], re.Match[str] | None] | None:
        return re.compile(self._probe, re.ASCII).match if self._probe else None

    def action(self, function: ActionT) -> ActionT:
        """Makes a function the action of the rule with its name."""
        self.actions[function.__name__] = function
        return function


class Reader(Scanner):
    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.aliases: dict[str, Any] = {}
        self.resources: dict[str, Resource] = {}
        self.external_resources: dict[str, dict[str, str]] = {}
        self.distinct_attrs: dict[int, DistinctAttr] = {}
        self.phrase_start = 0
        self.implied_type: Type | None = None
        """The type of an elements literal that the op's own syntax has given already."""
        self._known: dict[tuple[Phrase, str], Any] = {}
        self._depth = self._deepest = 0
        self._alias_depths: dict[str, int] = {}
        self._defined_aliases: set[str] = set()

    def read(self, phrase: Phrase, token: Token) -> Any:
        """Parse the phrase that starts with `token`, once per distinct text."""
        start = start_of(token)
        guess = phrase.probe(self.text, start) if phrase.probe else None
        if guess and (known := self._known.get((phrase, guess[0]))) is not None:
            self.pos = guess.end()
            return known
        outer, self.phrase_start, self.pos = self.phrase_start, start, start
        self._reach(self._depth + phrase.levels, start)
        self._depth += phrase.levels
        try:
            result = phrase.run(self, self)
        finally:
            self._depth -= phrase.levels
            self.phrase_start = outer
        if guess and guess.end() == self.pos:
            self._known[phrase, guess[0]] = result
        return result

    def _reach(self, depth: int, offset: int) -> None:
        if depth > self._deepest:
            if depth > MAX_NESTING:
                raise self.error(f"types, attributes and locations may nest at most {MAX_NESTING} deep", offset)
            self._deepest = depth

    def fault(self, message: str) -> DiagnosticError:
        """An error at the start of the phrase being read."""
        return self.error(message, self.phrase_start)

    def resource(self, name: str) -> Resource:
        return self.resources.setdefault(name, Resource(name))

    def resources_in(self, text: str) -> tuple[Resource, ...]:
        """Those that the text of another dialect's type or attribute names."""
        return tuple(map(self.resource, resource_names(text)))

    @cached_property
    def _alias_definitions(self) -> dict[str, int]:
        return {match[1]: match.end() for match in re.finditer(_ALIAS_DEFINITION, self.text)}

    def alias(self, name: str, offset: int, scan: Scan) -> Any:
        """What an alias stands for. One that is defined further down is read there, with `scan`."""
        if name not in self.aliases:
            if name not in self._alias_definitions:
                if self.text.endswith("loc(", 0, offset):
                    raise self.error("operation location alias was never defined", offset)
                raise self.error(f"undefined symbol alias id '{name[1:]}'", offset)
            resume, self.pos = self.pos, self._alias_definitions.pop(name)
            self._read_alias(name, self.take(), scan)
            self.pos = resume
        self._reach(self._depth + self._alias_depths[name] - 1, offset)
        return self.aliases[name]

    def define_alias(self, name: str, offset: int, token: Token, scan: Scan) -> None:
        noun = "type" if name.startswith("!") else "attribute"
        if name in self._defined_aliases:
            raise self.error(f"redefinition of {noun} alias id '{name[1:]}'", offset)
        if "." in name:
            raise self.error(f"{noun} names with a '.' are reserved for dialect-defined names", offset)
        self._defined_aliases.add(name)
        self._read_alias(name, token, scan)

    def _read_alias(self, name: str, token: Token, scan: Scan) -> None:
        """Its depth is kept, since a chain of aliases nests as surely as brackets do."""
        deepest, self._deepest = self._deepest, self._depth
        self.aliases[name] = scan(self, token, None)
        self._alias_depths[name] = self._deepest - self._depth
        self._deepest = deepest

    def is_declared(self, name: str) -> bool:
        """Whether `name`, which was just read, is no alias and belongs to a dialect that declares its like."""
        return ("." in name or self.text.startswith("<", self.pos)) and has_definitions(name)

    def dialect_symbol(self, name: str, body: str) -> str:
        """The text of another dialect's type or attribute, without its sigil.

        `x<y<z>>` is spelt `x.y<z>`. Aliases are written out, as their definitions will not be printed.
        """
        body = re.sub(_ALIAS_USE, lambda match: str(self.aliases.get(match[0], match[0])), body)
        return f"{name}.{body[1:-1]}" if "." not in name and re.fullmatch(_PRETTY_BODY, body) else name + body

    def dialect_body(self) -> str:
        """The balanced `<...>` right after a dialect's type or attribute name, if there is one."""
        start, opened = self.pos, []
        if not self.text.startswith("<", start):
            return ""
        while match := _BRACKET.search(self.text, self.pos):
            self.pos = match.end()
            if match[0] == '"':
                self.rest_of_string()
            elif match[0] in _CLOSERS:
                opened.append(match[0])
            elif match[0] != "->":
                if _CLOSERS[opened[-1]] != match[0]:
                    break
                opened.pop()
                if not opened:
                    return self.source.as_written(start, self.pos)
        raise self.error(f"unbalanced '{opened[-1]}' character in pretty dialect name", start)
