"""Has Lark compile a grammar, and copies the LALR table out as plain data.

This is the one module that imports Lark and knows its internals. A run whose tables are all cached
never loads it.
"""

from collections.abc import Iterator
from typing import Any

from lark import Lark
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift


class _NoLexer(Lexer):
    """Keeps Lark from building a lexer of its own."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, *arguments: Any) -> Iterator[Any]:
        raise NotImplementedError


def compile_grammar(text: str, start: str) -> dict[str, Any]:
    """The table, in the form that `Table` documents. A conflict raises `lark.GrammarError`."""
    lark = Lark(text, parser="lalr", lexer=_NoLexer, start=start, strict=True)
    table = lark.parser.parser._parse_table
    literals = {terminal.name: f'"{terminal.pattern.value}"' for terminal in lark.terminals}
    rules = {rule: index for index, rule in enumerate(lark.rules)}

    def row(actions: dict[str, Any]) -> dict[str, int]:
        entries = (
            (literals.get(symbol, str(symbol)), target if action is Shift else ~rules[target])
            for symbol, (action, target) in actions.items()
        )
        return dict(sorted(entries))

    return {
        "start": table.start_states[start],
        "accept": table.end_states[start],
        "rows": [row(table.states[state]) for state in range(len(table.states))],
        "rules": [_describe(rule) for rule in rules],
    }


def _describe(rule: Any) -> list[Any]:
    symbols = iter(enumerate(rule.expansion))
    shape: list[int | None] = []
    for is_absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if is_absent:
            shape.append(None)
            continue
        index, symbol = next(symbols)
        if not symbol.is_term:
            shape.append(~index if symbol.name.startswith("_") else index)
        elif rule.options.keep_all_tokens or not symbol.filter_out:
            shape.append(index)
    name = str(rule.origin.name)
    return [
        name,
        str(rule.alias or name),
        len(rule.expansion),
        shape,
        rule.options.expand1 and not rule.alias,
    ]
