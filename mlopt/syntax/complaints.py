"""Says what was expected where a parse got stuck.

mlir-opt skips whatever is optional and names the next thing that it cannot do without. That is the
first terminal of the shortest text that would finish the phrase.
"""

from collections import deque
from typing import Any

from mlopt.diagnostics import DiagnosticError
from mlopt.syntax.lexer import OTHER, TERMINALS, Scanner, Token, start_of

Stack = tuple[int, ...]

_IN_RULE = {
    ("tensor_type", '"<"'): "expected '<' in tensor type",
    ("tensor_type", '">"'): "expected '>' in tensor type",
    ("memref_type", '"<"'): "expected '<' in memref type",
    ("memref_type", '">"'): "expected ',' or '>'",
    ("vector_type", '"<"'): "expected '<' in vector type",
    ("vector_type", '">"'): "expected '>' in vector type",
    ("complex_type", '"<"'): "expected '<' in complex type",
    ("complex_type", '">"'): "expected '>' in complex type",
    ("tuple_type", '"<"'): "expected '<' in tuple type",
    ("tuple_type", '">"'): "expected '>' in tuple type",
    ("generic", '":"'): "expected ':' followed by operation type",
    ("label", '":"'): "expected ':' after block name",
    ("region", '"}"'): "expected operation name in quotes",
    ("named_operation", '"="'): "expected '=' after SSA name",
}
"""mlir-opt's words for a terminal that is missing from a certain rule."""


def complaint(scanner: Scanner, token: Token, table: dict[str, Any], states: list[int]) -> DiagnosticError:
    if token[OTHER]:
        return scanner.error("unexpected character", start_of(token))
    missing, rules = _shortest_ending(table, tuple(states))
    plain = TERMINALS[missing].complaint if missing in TERMINALS else f"expected '{missing[1:-1]}'"
    return scanner.error(next((_IN_RULE[rule, missing] for rule in rules if (rule, missing) in _IN_RULE), plain))


def _feed(table: dict[str, Any], stack: Stack, symbol: str) -> tuple[Stack | None, list[tuple[str, int]]]:
    """The stack after `symbol`, and the rules reduced on the way with the depth that each reached."""
    reduced: list[tuple[str, int]] = []
    while not (symbol == "$END" and stack[-1] == table["accept"]):
        target = table["rows"][stack[-1]].get(symbol)
        if target is None:
            return None, []
        if target >= 0:
            return (*stack, target), reduced
        name, action, length, *_ = table["rules"][~target]
        stack = stack[: len(stack) - length]
        reduced.append((action, len(stack)))
        stack = (*stack, table["rows"][stack[-1]][name])
    return stack, reduced


def _shortest_ending(table: dict[str, Any], start: Stack) -> tuple[str, list[str]]:
    """Its first terminal, and the rules around that terminal from the inside out."""
    pending: deque[tuple[Stack, str, int, list[str]]] = deque([(start, "", 0, [])])
    seen = {start}
    while True:
        stack, first, depth, rules = pending.popleft()
        symbols = [name for name in table["rows"][stack[-1]] if name[0] == '"' or name in TERMINALS]
        for symbol in ["$END"] * bool(first) + symbols:
            after, reduced = _feed(table, stack, symbol)
            if after is None:
                continue
            around = rules + [rule for rule, reached in reduced if reached < depth]
            if symbol == "$END":
                return first, around
            if after not in seen:
                seen.add(after)
                pending.append((after, first or symbol, depth or len(after), around))
