"""What the parsers of types, attributes and locations share: aliases, caches and the nesting limit."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.ir import Resource, Type
from mlopt.syntax.automaton import Action, Automaton
from mlopt.syntax.grammars import grammar_file
from mlopt.syntax.lexer import MAX_NESTING, Scanner, Token, start_of

ActionT = TypeVar("ActionT", bound=Action)

_ALIAS_DEFINITION = re.compile(r"^[ \t]*([#!][\w$-]+)\s*=", re.MULTILINE | re.ASCII)
_BRACKET = re.compile(r'->|[<>\[\](){}"]')
_CLOSERS = {"<": ">", "[": "]", "(": ")", "{": "}"}


class Phrase(Automaton):
    """One file of `grammar/`, whose actions get the `Reader` as their context.

    `probe` guesses where the phrase ends. It only looks in the cache, so a wrong guess costs nothing.
    """

    def __init__(self, file: str, probe: str | None = None) -> None:
        self.actions: dict[str, Action] = {}
        super().__init__(lambda: grammar_file(file), self.actions)
        self.probe = re.compile(probe, re.ASCII).match if probe else None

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
        self.phrase_start = 0
        self.implied_type: Type | None = None
        """The type of an elements literal that the op's own syntax has given already."""
        self._known: dict[tuple[Phrase, str], Any] = {}
        self._depth = 0

    def read(self, phrase: Phrase, token: Token) -> Any:
        """Parse the phrase that starts with `token`, once per distinct text."""
        start = start_of(token)
        guess = phrase.probe(self.text, start) if phrase.probe else None
        if guess and (known := self._known.get((phrase, guess[0]))) is not None:
            self.pos = guess.end()
            return known
        if self._depth > 2 * MAX_NESTING:
            raise self.error(f"types and attributes may nest at most {MAX_NESTING} deep", start)
        outer, self.phrase_start, self.pos = self.phrase_start, start, start
        self._depth += 1
        result = phrase.run(self, self)
        self._depth -= 1
        self.phrase_start = outer
        if guess and guess.end() == self.pos:
            self._known[phrase, guess[0]] = result
        return result

    def fault(self, message: str) -> DiagnosticError:
        """An error at the start of the phrase being read."""
        return self.error(message, self.phrase_start)

    def resource(self, name: str) -> Resource:
        return self.resources.setdefault(name, Resource(name))

    @cached_property
    def _alias_definitions(self) -> dict[str, int]:
        return {match[1]: match.end() for match in _ALIAS_DEFINITION.finditer(self.text)}

    def alias(self, name: str, offset: int, scan: Callable[[Any, Token, Any], Any]) -> Any:
        """What an alias stands for. One that is defined further down is read there, with `scan`."""
        if name not in self.aliases:
            if name not in self._alias_definitions:
                raise self.error(f"undefined symbol alias id '{name[1:]}'", offset)
            resume, self.pos = self.pos, self._alias_definitions.pop(name)
            self.aliases[name] = scan(self, self.take(), None)
            self.pos = resume
        return self.aliases[name]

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
                    return self.text[start : self.pos]
        raise self.error(f"unbalanced '{opened[-1]}' character in pretty dialect name", start)
