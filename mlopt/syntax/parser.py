"""The actions of `grammar/structure.lark`: from a file to a module."""

import re
from collections.abc import Sequence
from typing import Any

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.interfaces import ensure_terminator
from mlopt.ir import (
    Block,
    Builder,
    InsertPoint,
    Location,
    LocationAttr,
    Operation,
    Region,
)
from mlopt.ir.changes import REPEATED
from mlopt.ir.location_attrs import FileLoc
from mlopt.ods import Op, find_op
from mlopt.progress import activity
from mlopt.syntax import read_attributes  # noqa: F401 - it declares terminals
from mlopt.syntax.automaton import Action, Automaton
from mlopt.syntax.format_parser import automaton_for
from mlopt.syntax.grammars import grammar_file
from mlopt.syntax.lexer import (
    BANG,
    HASH,
    MAX_NESTING,
    NAME,
    QUOTE,
    TERMINALS,
    TYPE_WORD,
    VALUE,
    WORD,
    Token,
    start_of,
    terminal,
    text_of,
)
from mlopt.syntax.op_state import Argument, OpState
from mlopt.syntax.read_locations import scan_location
from mlopt.syntax.reader import Reader
from mlopt.syntax.repeats import Repeats
from mlopt.syntax.resources import FileRoot, read_section
from mlopt.syntax.scopes import Mention, RegionScope, Scopes
from mlopt.syntax.terminals import BlockRef, ValueRef
from mlopt.syntax.versions import CURRENT
from mlopt.syntax.versions.foreign_ops import ForeignOp
from mlopt.syntax.versions.repairs import CONTINUED_BY, REPAIRS, SHORT_PAYLOADS, rounded_payload

_HEAD = re.compile(rf'\s*(?:(%{NAME}) = )?(?=[a-zA-Z"])', re.ASCII)
"""What stands in front of an op with at most one result."""


def parse_source(
    source: Source, allow_unregistered: bool = False, implicit_module: bool = True, version: int | None = None
) -> Operation:
    """The module that `source` holds, or a new one around its ops. It is not verified.

    Without `implicit_module`, the result is the one top-level op, whatever it is.
    `version` is the release of MLIR to follow where the same text means different things in two.
    """
    parser = Parser(source, allow_unregistered, version)
    with activity(lambda: f"{parser.pos / (len(parser.text) or 1):.0%}"):
        return parser.parse_file(implicit_module)


class Parser(Reader):
    def __init__(self, source: Source, allow_unregistered: bool, version: int | None) -> None:
        super().__init__(source, allow_unregistered)
        self.version = version
        self.scopes = Scopes(self)
        self.default_dialect = "builtin"
        self._alias = "", 0
        self._repeats = Repeats(self, self.scopes)
        self._translations = 0
        """Counts the ops that are more than their text says. A repeat of a text with such an op cannot copy it."""
        self._undecided: list[Operation] = []
        """Numbered kinds outside properties. They are those of MLIR 15 and 16 if their function has none either."""

    def parse_file(self, implicit_module: bool) -> Operation:
        scope = self.scopes.stack[0]
        scope.block = scope.region.add(Block())
        _FILE.run(self, self)
        if text_of(token := self.peek()):
            self.pos = start_of(token)
            raise self.unexpected(token, "expected operation name in quotes")
        self.scopes.check_all_defined()
        region = self.scopes.leave()
        root = self._root(region) if implicit_module else self._only_op(region)
        if isinstance(root, FileRoot):
            root.external_resources = self.external_resources
        return root

    def _only_op(self, region: Region) -> Operation:
        ops = list(region.ops())
        if len(ops) != 1:
            raise self.error(f"source must contain a single top-level operation, found: {len(ops)}", 0)
        ops[0].detach()
        return ops[0]

    def _root(self, region: Region) -> FileRoot:
        only = region.entry.first
        if isinstance(only, FileRoot) and only.next is None:
            only.detach()
            return only
        module_class, loc = find_op("builtin.module"), Location(self.source)
        assert module_class
        assert issubclass(module_class, FileRoot)
        loc.written = FileLoc(self.source.name, 0, 0)
        return module_class.create(regions=[region], loc=loc)

    # Terminals

    @terminal("REGION", ("{",), "expected '{' to begin a region", rank=2)
    def scan_region(self, token: Token, context: Any) -> Region:
        self.pos = start_of(token)
        if len(self.scopes.stack) > MAX_NESTING:
            raise self.error(f"regions may nest at most {MAX_NESTING} deep")
        self.scopes.stack.append(scope := RegionScope())
        if isinstance(context, OpState) and context.entry_arguments:
            scope.block = scope.region.add(Block())
            for argument in context.entry_arguments:
                self.scopes.check_unused(argument.ref)
                self._add_argument(scope.block, argument)
            context.entry_arguments = ()
        _REGION.run(self, self)
        return self.scopes.leave()

    @terminal("OPERATIONS", (VALUE, WORD, TYPE_WORD, QUOTE), "expected operation name in quotes", rank=2)
    def scan_operations(self, token: Token, context: Any) -> None:
        self.pos = start = start_of(token)
        self._copy_repeats()
        if self.pos == start:
            _OPERATION.run(self, self)

    def _copy_repeats(self) -> None:
        """Most of an exported model is runs of repeats, which take this loop instead of the grammar's."""
        repeats = self._repeats
        while head := _HEAD.match(self.text, self.pos):
            sighting = repeats.sight(head.end(), self.default_dialect)
            if not (op := repeats.copy(sighting)):
                return
            written = scan_location(self, self.take(), None) if sighting.is_located else None
            if head[1]:
                self.named_operation(ValueRef(head[1], head.start(1)), op, written)
            else:
                self.plain_operation(op, written)
            op.changed_at = REPEATED

    @terminal("OP", (WORD, TYPE_WORD, QUOTE), "expected operation name in quotes", rank=2)
    def scan_op(self, token: Token, context: Any) -> Operation:
        scopes = self.scopes
        sighting = self._repeats.sight(start_of(token), self.default_dialect)
        if op := self._repeats.copy(sighting):
            return op
        if sighting.pieces[-1].endswith("{"):
            return self._op(token)
        mentions: list[Mention] = []
        outer, scopes.mentions, translations = scopes.mentions, mentions, self._translations
        op = self._op(token)
        if self._translations == translations:
            self._repeats.remember(op, sighting, mentions)
        if outer is not None:
            outer += mentions
        scopes.mentions = outer
        return op

    @terminal("ATTR_ALIAS", (HASH,), "expected alias name")
    @terminal("TYPE_ALIAS", (BANG,), "expected alias name")
    def scan_alias(self, token: Token, context: Any) -> None:
        self._alias = text_of(token), start_of(token)

    @terminal("ALIASED_ATTR", TERMINALS["ATTR"].first, "expected attribute value")
    @terminal("ALIASED_TYPE", TERMINALS["TYPE"].first, "expected non-function type")
    def scan_aliased(self, token: Token, context: Any) -> None:
        name, offset = self._alias
        self.define_alias(name, offset, token, TERMINALS["TYPE" if name[0] == "!" else "ATTR"].scan)

    # Ops

    def _op(self, token: Token) -> Operation:
        loc = Location(self.source, start_of(token))
        op = self._generic_op(loc) if token.lastindex == QUOTE else self._custom_op(text_of(token), loc)
        if not isinstance(op, Op):
            return op
        if isinstance(op, ForeignOp):
            self._translations += 1
            self._repeats.forget_since(loc.offset)
            op = op.upgraded(self._builder(loc))
        if op.name in REPAIRS:
            read, op = op, REPAIRS[op.name].repair(op, self._builder(loc))
            self._translations += op is not read
        if op.name in SHORT_PAYLOADS and (payload := rounded_payload(op)):
            from mlopt.syntax.versions.later import keep_rounding

            keep_rounding(payload)
        return op

    def _generic_op(self, loc: Location) -> Operation:
        from mlopt.syntax.read_generic import generic_op
        from mlopt.syntax.versions.attributes import RENUMBERED

        name = self.rest_of_string()
        if not name:
            raise loc.error("empty operation name is invalid")
        if "\0" in name:
            raise loc.error("null character not allowed in operation name")
        outer = len(self._undecided)
        refs, labels, properties, *rest = _GENERIC.run(self, self)
        op = generic_op(self, self.scopes, self.version or CURRENT, name, loc, refs, labels, properties, *rest)
        if name == "func.func":
            for nested in self._undecided[outer:] if properties is None else ():
                RENUMBERED[nested.name].renumber(nested.attrs)
            del self._undecided[outer:]
        elif name in RENUMBERED and properties is None and self.version is None:
            self._undecided.append(op)
            self._translations += 1
        return op

    def _custom_op(self, written: str, loc: Location) -> Operation:
        name = written if "." in written or not self.default_dialect else f"{self.default_dialect}.{written}"
        op_class, start, depth = find_op(name), self.pos, len(self.scopes.stack)
        if op_class is None:
            if other := self._op_of_another_release(name, start, loc):
                return other
            from mlopt.syntax.unknown_ops import unknown_custom_op

            raise unknown_custom_op(written, name, loc)
        if op_class.syntax is None:
            raise loc.error(f"custom op '{name}' has no custom assembly form")
        try:
            op = self._run_format(OpState(self, op_class, loc))
        except DiagnosticError:
            if len(self.scopes.stack) > depth:  # An error inside a region is not this op's, and leaves the region open.
                raise
            if other := self._op_of_another_release(name, start, loc):
                return other
            raise
        if name in CONTINUED_BY and self.peek()[WORD] == CONTINUED_BY[name]:
            end = self.pos
            if other := self._op_of_another_release(name, start, loc):
                return other
            self.pos = end
        return op

    def _run_format(self, state: OpState) -> Op:
        op_class = state.op_class
        self._repeats.forget_since(self.pos)  # Another form of the op may have been tried here.
        outer, self.default_dialect = self.default_dialect, op_class.default_dialect
        try:
            automaton_for(op_class).run(self, state)
        finally:
            self.default_dialect = outer
        if finish := getattr(op_class, "finish_parse", None):
            finish(state)
        op = state.build(self.scopes)
        if op.implicit_terminator:
            for region in op.regions:
                if region.blocks:
                    ensure_terminator(region, op.implicit_terminator, state.loc)
        return op

    def _op_of_another_release(self, name: str, start: int, loc: Location) -> Op | None:
        from mlopt.syntax.versions.reading import read_custom

        self.pos = start
        return read_custom(self, self.scopes, self._run_format, name, loc)

    def _builder(self, loc: Location) -> Builder:
        return Builder(InsertPoint.end_of(self._block()), loc)

    def _block(self) -> Block:
        """Where ops go now."""
        scope = self.scopes.stack[-1]
        if scope.block is None:
            scope.block = scope.region.add(Block())
        return scope.block

    def plain_operation(self, op: Operation, written: LocationAttr | None) -> None:
        op.loc.written = written
        (self.scopes.stack[-1].block or self._block()).insert(op)

    def named_operation(self, *parts: Any) -> None:
        *names, op, written = parts
        self.plain_operation(op, written)
        if len(names) == len(op.results) == 1 and isinstance(names[0], ValueRef):
            self.scopes.define(names[0], op.results[0])
            return
        groups = [(name, 1) if isinstance(name, ValueRef) else name for name in names]
        offset, count = groups[0][0].offset, sum(size for _, size in groups)
        if not all(size for _, size in groups):
            raise self.error("expected named operation to have at least 1 result", offset)
        if not op.results:
            raise self.error("cannot name an operation with no results", offset)
        if count != len(op.results):
            raise self.error(f"operation defines {len(op.results)} results but was provided {count} to bind", offset)
        results = iter(op.results)
        for ref, size in groups:
            for number in range(size):
                self.scopes.define(ref, next(results), number)

    # Blocks

    def label(self, ref: BlockRef, *arguments: Sequence[Any]) -> None:
        current = self.scopes.stack[-1]
        if current.block and current.block.args and not current.block.first and not current.labels:
            raise self.error("invalid block name in region with named arguments", ref.offset)
        block = self.scopes.define_block(ref)
        for argument in arguments:
            self._add_argument(block, Argument(*argument))

    def _add_argument(self, block: Block, argument: Argument) -> None:
        loc = Location(self.source, argument.ref.offset)
        loc.written = argument.written
        self.scopes.define(argument.ref, block.add_arg(argument.type, loc))


_ACTIONS: dict[str, Action] = {
    "label": Parser.label,
    "named_operation": Parser.named_operation,
    "plain_operation": Parser.plain_operation,
    "section": read_section,
}
_FILE, _REGION, _OPERATION, _GENERIC = (
    Automaton(lambda: grammar_file("structure"), _ACTIONS, start)
    for start in ("file", "region", "operation", "generic")
)
