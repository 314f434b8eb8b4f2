"""Changes the code of loaded functions. Mutants live in memory only: no source file is ever written."""

import ast
import builtins
import gc
import mmap
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from inspect import CO_OPTIMIZED
from types import CodeType, FunctionType


@contextmanager
def patched(path, source):
    """Run the functions of a file as `source`, a text or a syntax tree, defines them."""
    old, new = _code_of_functions(path, _text(path)), _code_of_functions(path, source)
    replacements = dict(zip(old, new, strict=True))
    functions = {each: each.__code__ for each in _loaded()[str(path.resolve())] if each.__code__ in replacements}
    try:
        for function, code in functions.items():
            function.__code__ = replacements[code]
        yield
    finally:
        for function, code in functions.items():
            function.__code__ = code


@cache
def _text(path):
    return path.read_text(encoding="utf-8")


@cache
def _loaded():
    by_file = defaultdict(list)
    for each in gc.get_objects():
        if type(each) is FunctionType:
            by_file[each.__code__.co_filename].append(each)
    return by_file


@lru_cache(maxsize=4)
def _code_of_functions(path, source):
    def within(code):
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from [constant] if constant.co_flags & CO_OPTIMIZED else within(constant)

    return list(within(compile(source, str(path.resolve()), "exec", dont_inherit=True)))


class Probes:
    """Tells which statements have run, in this process or in any fork of it, at the cost of one store each."""

    def __init__(self, paths):
        self.statements = []  # Path, first line and last line. A statement comes after those around it.
        self._trees = {path: ast.parse(_text(path)) for path in paths}
        for path, tree in self._trees.items():
            self._add_probes(path, tree, in_function=False)
        self._flags = mmap.mmap(-1, len(self.statements))

    def _add_probes(self, path, node, in_function):
        in_function |= isinstance(node, ast.FunctionDef)
        for field, children in ast.iter_fields(node):
            if field in ("body", "orelse", "finalbody", "handlers", "cases"):
                probed = []
                for child in children:
                    if in_function and isinstance(child, ast.stmt):
                        probed += ast.parse(f"_reached[{len(self.statements)}] = 1").body
                        self.statements.append((path, child.lineno, child.end_lineno))
                    self._add_probes(path, child, in_function)
                    probed.append(child)
                setattr(node, field, probed)

    @contextmanager
    def installed(self):
        builtins._reached = self._flags
        with ExitStack() as stack:
            for path, tree in self._trees.items():
                stack.enter_context(patched(path, tree))
            yield

    def take(self):
        """A byte for each statement: whether it ran since the last call."""
        flags, self._flags[:] = self._flags[:], bytes(len(self._flags))
        return flags

    def statement_at(self, path, line):
        return max(i for i, (file, first, last) in enumerate(self.statements) if first <= line <= last and file == path)
