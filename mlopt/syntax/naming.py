"""Gives values and blocks the names that mlir-opt prints."""

import re
from collections.abc import Sequence

from mlopt.ir import Block, Operation, Region, Value
from mlopt.ir.location_attrs import NameLoc
from mlopt.limits import temporary_cache
from mlopt.ods import Op
from mlopt.syntax.print_options import PrintOptions

_UNFIT = re.compile(r"[^\w$.-]", re.ASCII)


def _in_hex(char: str) -> str:
    return char.encode(errors="surrogateescape").hex().upper()


@temporary_cache
def _sanitize(name: str) -> str:
    name = _UNFIT.sub(lambda match: "_" if match[0] == " " else _in_hex(match[0]), name)
    return f"_{name}" if name[0].isdigit() else name


class _ValueNames(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        return "<<UNKNOWN SSA VALUE>>"


class Names:
    """A region is numbered before those inside it, and sibling regions start from the same counters.

    In the generic form the counters never go back, and no op suggests names.
    """

    def __init__(self, root: Operation, options: PrintOptions) -> None:
        self.values = _ValueNames()
        self.blocks: dict[Block, str] = {}
        self.definitions: dict[Operation, str] = {}
        """What stands left of `=`, for ops with several results."""
        self.op_ids: dict[Operation, str] = {}
        """Under `value_users`, the ops without results take numbers too."""
        self._generic = options.generic
        self._unique_ids = options.generic or options.unique_ids
        self._numbers_ops = options.value_users
        self._from_locations = options.names_from_locations
        self._taken: set[str] = set()
        self._scope: list[str] = []
        self._number = self._argument = self._conflict = 0
        self._name_results(root)
        if self._numbers_ops and not root.results:
            self.op_ids[root] = self._numbered() if self._unique_ids else "%0"
        self._name_regions(list(root.regions))

    def _name_regions(self, regions: list[Region]) -> None:
        counters = self._number, self._argument, self._conflict
        for region in reversed(regions):
            if not self._unique_ids:
                self._number, self._argument, self._conflict = counters
            scope: list[str] = []
            self._scope = scope
            if nested := self._name_region(region):
                self._name_regions(nested)
            self._taken.difference_update(scope)

    def _name_region(self, region: Region) -> list[Region]:
        values = self.values
        nested: list[Region] = []
        if region.blocks and not self._generic and isinstance(region.parent, Op):
            for arg, name in zip(region.blocks[0].args, region.parent.argument_names(region), strict=False):
                if name:
                    values[arg] = self._unique((self._from_locations and self._stem(arg)) or name)
        for index, block in enumerate(region.blocks):
            self.blocks[block] = f"^bb{index}"
            for arg in block.args:
                if index:
                    values[arg] = self._named(self._stem(arg))
                elif arg not in values:
                    values[arg] = self._unique(self._stem(arg) or f"arg{self._argument}")
                    self._argument += 1
            for op in block:
                if op.results:
                    self._name_results(op)
                elif self._numbers_ops:
                    self.op_ids[op] = self._numbered()
                nested += op.regions
        return nested

    def _name_results(self, op: Operation) -> None:
        results = op.results
        hints = op.result_names() if isinstance(op, Op) and not self._generic else ()
        if self._from_locations and results and (stem := self._stem(results[0])):
            hints = [hint and stem for hint in hints] if any(hints) else [stem]
        if len(results) == 1:
            self.values[results[0]] = self._unique(_sanitize(hints[0])) if hints and hints[0] else self._numbered()
        elif results:
            self._name_groups(op, hints)

    def _name_groups(self, op: Operation, hints: Sequence[str | None]) -> None:
        """Each hint starts a group of results, as `%name:2`, whose members are `%name#0` and `%name#1`."""
        results = op.results
        heads = {i: self._unique(_sanitize(hint)) for i, hint in enumerate(hints[: len(results)]) if hint}
        if 0 not in heads:
            heads = {0: self._numbered()} | heads
        groups = []
        for (start, head), stop in zip(heads.items(), [*list(heads)[1:], len(results)], strict=True):
            groups.append(f"{head}:{stop - start}" if stop - start > 1 else head)
            for number, result in enumerate(results[start:stop]):
                self.values[result] = f"{head}#{number}" if stop - start > 1 else head
        self.definitions[op] = ", ".join(groups)

    def _stem(self, value: Value) -> str | None:
        """The name in the value's location, if those are in use."""
        found = value.loc.find(NameLoc) if self._from_locations else None
        return _sanitize(found.name) if found and found.name else None

    def _named(self, stem: str | None) -> str:
        return self._unique(stem) if stem else self._numbered()

    def _numbered(self) -> str:
        self._number += 1
        return f"%{self._number - 1}"

    def _unique(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            name = f"{stem}_{self._conflict}"
            self._conflict += 1
        self._taken.add(name)
        self._scope.append(name)
        return f"%{name}"
