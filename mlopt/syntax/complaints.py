"""Says what was expected where a parse got stuck.

mlir-opt skips whatever is optional and names the next thing that it cannot do without. That is the
first terminal of the shortest text that would finish the phrase. Where mlir-opt has words of its own
for a rule, a `//!` line beside the rule gives them; see `grammar/terminals.lark`.
"""

import re
from collections import deque
from functools import cache
from typing import Any, NamedTuple

from mlopt.syntax.lexer import TERMINALS

Stack = tuple[int, ...]

_WORDING = re.compile(r'^//! (\w+) (wants|after) ((?:(?:"[^"]+"|\w+) ?)+): (.*)', re.MULTILINE)
_SPOKEN_BY_OPS = re.compile(r'"\w+"|INT|NAT|KEYWORD|STRING|SYMBOL')
_SUGGESTED = TERMINALS.keys() - {"HASH_NAME"}  # An alias is always the second way to write something.

# The search looks only this far out, which keeps it quick in a phrase that nests deeply.
_RULES_AROUND = 6
_STATES_KEPT = 200


class Complaint(NamedTuple):
    message: str
    names_op: bool
    """Whether mlir-opt would start it with `custom op 'name'`, inside an op's custom form."""


class Complaints:
    """The messages for one grammar."""

    def __init__(self, grammar: str, table: dict[str, Any]) -> None:
        self._table = table
        self._wording = {
            (rule, relation, symbol): message
            for rule, relation, symbols, message in _WORDING.findall(grammar)
            for symbol in symbols.split()
        }
        self._entered_by = {state: symbol for row in table["rows"] for symbol, state in row.items() if state >= 0}
        self._at = cache(self._work_out)

    def at(self, states: list[int]) -> Complaint:
        return self._at(tuple(states[-_STATES_KEPT:]))

    def _work_out(self, stack: Stack) -> Complaint:
        missing, rules = self._shortest_ending(stack)
        previous = self._entered_by.get(stack[-1], "start")
        for rule in rules:
            if message := self._wording.get((rule, "after", previous)) or self._wording.get((rule, "wants", missing)):
                return Complaint(message, names_op=False)
        message = TERMINALS[missing].complaint if missing in TERMINALS else f"expected '{missing[1:-1]}'"
        return Complaint(message, names_op=bool(_SPOKEN_BY_OPS.fullmatch(missing)))

    def _feed(self, stack: Stack, symbol: str) -> tuple[Stack | None, list[tuple[str, int]]]:
        """The stack after `symbol`, and the rules reduced on the way with the depth that each reached."""
        table, reduced = self._table, list[tuple[str, int]]()
        while stack and not (symbol == "$END" and stack[-1] == table["accept"]):
            target = table["rows"][stack[-1]].get(symbol)
            if target is None:
                return None, []
            if target >= 0:
                return (*stack, target), reduced
            name, action, length, *_ = table["rules"][~target]
            stack = stack[: max(len(stack) - length, 0)]
            reduced.append((action, len(stack)))
            stack = (*stack, table["rows"][stack[-1]][name]) if stack else ()
        return stack, reduced

    def _shortest_ending(self, start: Stack) -> tuple[str, list[str]]:
        """Its first terminal, and the rules around that terminal from the inside out."""
        pending: deque[tuple[Stack, str, int, list[str]]] = deque([(start, "", 0, [])])
        seen = {start}
        while True:
            stack, first, depth, rules = pending.popleft()
            symbols = [name for name in self._table["rows"][stack[-1]] if name[0] == '"' or name in _SUGGESTED]
            for symbol in ["$END"] * bool(first) + symbols:
                after, reduced = self._feed(stack, symbol)
                if after is None:
                    continue
                around = rules + [rule for rule, reached in reduced if reached < depth]
                if symbol == "$END" or len(around) >= _RULES_AROUND or not after:
                    return first or symbol, around
                if after not in seen:
                    seen.add(after)
                    pending.append((after, first or symbol, depth or len(after), around))
