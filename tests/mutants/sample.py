"""The mutants that mutmut finds in the `source_paths` of `pyproject.toml`, and a seeded sample of them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import ndiff
from functools import partial
from hashlib import sha256
from pathlib import Path

import libcst as cst
from mutmut.configuration import config
from mutmut.mutation.file_mutation import create_mutations, deep_replace
from mutmut.mutation.mutators import mutation_operators

# Safety conditions that are in every sample: the text of each, and that text without the condition.
SAFETY_CONDITIONS = {
    "an op of unknown effects keeps a temporary": (
        "if touches is None:\n            return None\n        for kind, touched in",
        "if touches is None:\n            continue\n        for kind, touched in",
    ),
    "a write after its copy keeps a temporary": ("if not is_early:", "if False:"),
    "a block may repeat without another": ("return self._avoiding[block, other]", "return False"),
    "a complex number has two parts": ("count: int | None = 2", "count: int | None = 1"),
    "tensor.scatter reads its destination": (
        "Access(dest, reads=True, writes=True, aliases=[Alias(op.result)])\n        yield Access(indices",
        "Access(dest, reads=False, writes=True, aliases=[Alias(op.result)])\n        yield Access(indices",
    ),
    "tensor.scatter writes its destination": (
        "Access(dest, reads=True, writes=True, aliases=[Alias(op.result)])\n        yield Access(indices",
        "Access(dest, reads=True, writes=False, aliases=[Alias(op.result)])\n        yield Access(indices",
    ),
}

# mutmut spoils these by a `None`, a lost argument or another spelling, which most often just crashes.
_NOT_DECISIONS = (cst.Call, cst.Assign, cst.AnnAssign, cst.Lambda, cst.SimpleString)


@dataclass(frozen=True)
class Mutant:
    name: str  # It holds no path or line number, so a sample stays much the same as the code moves.
    path: Path
    line: int
    is_decision: bool
    source: Callable[[], str]

    def written_out(self):
        """The same mutant, with no tie to a syntax tree."""
        return replace(self, source=partial(str, self.source()))

    def __str__(self):
        lines = ndiff(self.path.read_text(encoding="utf-8").splitlines(), self.source().splitlines())
        return "\n    ".join([f"{self.path}:{self.line}", *(f"{x[0]} {x[1:].strip()}" for x in lines if x[0] in "+-")])


def source_files():
    found = [path for pattern in config().source_paths for path in Path().glob(str(pattern))]
    return sorted(file for path in found for file in (path.rglob("*.py") if path.is_dir() else [path]))


def draw(mutants, count, seed):
    return sorted(mutants, key=lambda mutant: sha256(f"{seed} {mutant.name}".encode()).digest())[:count]


def mutants_of(path):
    """Those in the bodies of functions."""
    text = path.read_text(encoding="utf-8")
    module, mutations, *_ = create_mutations(str(path), text)
    lines, seen = text.splitlines(), Counter()
    for mutation in mutations:
        function, node = mutation.contained_by_top_level_function, mutation.original_node
        if isinstance(function, cst.FunctionDef) and not _is_default(node, function):
            line = mutation.source_span.start_line
            place = f"{function.name.value}: {lines[line - 1].strip()}"
            seen[place] += 1
            source = partial(_source_with, module, mutation)
            yield Mutant(f"{place} #{seen[place]}", path, line, not isinstance(node, _NOT_DECISIONS), source)


def safety_mutants(paths):
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    for name, (condition, without) in SAFETY_CONDITIONS.items():
        places = [path for path, text in texts.items() for _ in range(text.count(condition))]
        if len(places) != 1:
            raise SystemExit(f"{__file__}: the text of '{name}' must occur once, not {len(places)} times")
        text = texts[places[0]]
        line = text.count("\n", 0, text.index(condition)) + 1
        yield Mutant(name, places[0], line, True, partial(text.replace, condition, without))


def _is_default(node, function):
    return any(node is parameter.default for parameter in (*function.params.params, *function.params.kwonly_params))


def _source_with(module, mutation):
    return deep_replace(module, mutation.original_node, mutation.mutated_node).code


def _never_taken(statement):
    """mutmut bends conditions but never forgets one, which is how a safety check gets lost."""
    yield statement.with_changes(
        test=cst.BooleanOperation(_in_parentheses(statement.test), cst.And(), cst.Name("False"))
    )


def _in_parentheses(expression):
    return expression.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


mutation_operators.append((cst.If, "if_expression", _never_taken))
