"""Runs an LALR table over the text.

A phrase ends when no acceptable token follows it, so tables can nest: a terminal such as TYPE or
REGION runs another table when it is shifted. By then all that precedes it has been reduced.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from mlopt.diagnostics import DiagnosticError
from mlopt.syntax.grammars import load_table
from mlopt.syntax.lexer import TERMINALS, TOKEN, Scanner, Token

if TYPE_CHECKING:
    from mlopt.syntax.complaints import Complaints

Action = Callable[..., Any]
"""Called as `action(context, *children)` when the rule of its name is reduced."""

Picker = Callable[[list[Any]], list[Any]]

# A row maps a token's text or kind, or END, to a step, and a negative number for each nonterminal to a row.
# A step is (None, scan, next row) for a shift, or (rule number, None, None) for a reduction.
Row = dict[str | int, Any]
_END = 0
_NUMBER = " "  # The key of a row's own state number, which no token can have.
_ACCEPT = (-1, None, None)


class Table:
    """A compiled grammar.

    In the data, `rows[state]` maps a symbol to the next state, or to `~rule` for a reduction. A rule
    is its nonterminal, its action's name, its length, its shape, and whether a lone child stands for
    it. The shape lists the children to keep: `~index` splices one in, and None is an absent `[...]`.
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        gotos = {rule[0]: ~index for index, rule in enumerate(data["rules"])}
        self.rows: list[Row] = [{_NUMBER: state} for state in range(len(data["rows"]))]
        ranks = defaultdict(lambda: -1, {name: declared.rank for name, declared in TERMINALS.items()})
        for row, entries in zip(self.rows, data["rows"], strict=True):
            for symbol in sorted(entries, key=ranks.__getitem__):
                target = entries[symbol]
                if symbol in gotos:
                    row[gotos[symbol]] = self.rows[target]
                    continue
                declared = TERMINALS.get(symbol)
                step = (~target, None, None) if target < 0 else (None, declared and declared.scan, self.rows[target])
                for key in declared.first if declared else (_END if symbol == "$END" else symbol[1:-1],):
                    row.setdefault(key, step)
        self.rows[data["accept"]][_END] = _ACCEPT
        self.start = self.rows[data["start"]]
        self.gotos = gotos


@cache
def _table(rules: str, start: str) -> Table:
    return Table(load_table(rules, start))


def _children(shape: list[int | None], matched: list[Any]) -> list[Any]:
    children: list[Any] = []
    for index in shape:
        if index is None:
            children.append(None)
        elif index >= 0:
            children.append(matched[index])
        elif children:
            children += matched[~index]
        else:
            # Growing the spliced list itself keeps a repetition linear.
            children = matched[~index]
    return children


def _picker(shape: list[int | None], length: int) -> Picker | None:
    """Gives the children that a rule keeps, unless it keeps them all. Mostly they are one run, between brackets."""
    if shape == list(range(length)):
        return None
    first = max(shape[0] or 0, 0) if shape else 0
    if shape == list(range(first, first + len(shape))):
        return itemgetter(slice(first, first + len(shape)))
    return partial(_children, shape)


class Automaton:
    """A grammar with the actions for its rules. A rule without one gives the list of its children."""

    def __init__(
        self, rules: Callable[[], str], actions: Mapping[str, Action], start: str = "start", op_name: str = ""
    ) -> None:
        self._rules = rules
        self._actions = actions
        self._start = start
        self._op_name = op_name

    @cached_property
    def table(self) -> Table:
        return _table(self._rules(), self._start)

    @cached_property
    def _reductions(self) -> list[tuple[int, int, Picker | None, Action | None, bool]]:
        return [
            (length, self.table.gotos[name], _picker(shape, length), self._actions.get(action), lone)
            for name, action, length, shape, lone in self.table.data["rules"]
        ]

    @cached_property
    def _complaints(self) -> "Complaints":
        from mlopt.syntax.complaints import Complaints

        return Complaints(self._rules(), self.table.data)

    def _stuck(self, scanner: Scanner, token: Token, rows: list[Row]) -> DiagnosticError:
        message, names_op = self._complaints.at([row[_NUMBER] for row in rows])
        prefix = f"custom op '{self._op_name}' " if names_op and self._op_name else ""
        return scanner.unexpected(token, prefix + message)

    def run(self, scanner: Scanner, context: Any) -> Any:
        """Parse one phrase at the scanner's position, and leave the position right after it."""
        text, lex, reductions = scanner.text, TOKEN.match, self._reductions
        row = self.table.start
        rows = [row]
        values: list[Any] = []
        while True:
            token: Any = lex(text, scanner.pos)
            kind = token.lastindex
            word = token[kind]
            while True:
                step = row.get(word) or row.get(kind) or row.get(_END)
                if step is None:
                    raise self._stuck(scanner, token, rows)
                rule, scan, target = step
                if rule is None:
                    break
                if rule < 0:
                    return values[0]
                length, goto, pick, action, lone = reductions[rule]
                if length == 1 and pick is None:
                    if not lone:
                        values[-1] = action(context, values[-1]) if action else [values[-1]]
                    rows[-1] = row = rows[-2][goto]
                    continue
                kept = len(values) - length
                children = pick(values[kept:]) if pick else values[kept:]
                del values[kept:], rows[kept + 1 :]
                if lone and len(children) == 1:
                    values.append(children[0])
                else:
                    values.append(action(context, *children) if action else children)
                rows.append(row := rows[-1][goto])
            scanner.pos = token.end()
            values.append(scan(scanner, token, context) if scan else word)
            rows.append(row := target)


class Rules:
    """A grammar that is being made from a format, with an action for each rule."""

    def __init__(self) -> None:
        self.rules: list[str] = []
        self.actions: dict[str, Action] = {}

    def rule(self, expansion: str, action: Action, may_be_absent: bool = False) -> str:
        name = f"e{len(self.rules)}"
        self.rules.append(f"{name}: {expansion}")
        self.actions[name] = action
        return name + "?" * may_be_absent
