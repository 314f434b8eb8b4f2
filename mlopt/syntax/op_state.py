"""The parts of one op, as its custom form yields them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import DYNAMIC, AffineMap, Attribute, Block, Location, LocationAttr, Region, Type, Value
from mlopt.ods import Op
from mlopt.ods.definition import FieldTypes
from mlopt.ods.fields import AttrField, ValueField
from mlopt.syntax.read_affine import AffineSyntax, map_of_values
from mlopt.syntax.reader import Reader
from mlopt.syntax.scopes import Scopes
from mlopt.syntax.terminals import BlockRef, ValueRef


class Argument(NamedTuple):
    """An entry block argument that the op names ahead of its region."""

    ref: ValueRef
    type: Type
    written: LocationAttr | None = None


class OpState:
    """What `parse_<rule>` and `finish_parse` hooks fill in. All but `attrs` go by field name.

    Types that are left out are inferred from the fields' rules. The next REGION takes `entry_arguments`.
    """

    __slots__ = (
        "attrs",
        "entry_arguments",
        "loc",
        "op_class",
        "operands",
        "reader",
        "regions",
        "successors",
        "types",
    )

    def __init__(self, reader: Reader, op_class: type[Op], loc: Location) -> None:
        self.reader = reader
        self.op_class = op_class
        self.loc = loc
        self.operands: dict[str, Sequence[ValueRef]] = {}
        self.types: FieldTypes = {}
        self.attrs: dict[str, Attribute] = {}
        self.regions: dict[str, Sequence[Region]] = {}
        self.successors: dict[str, Sequence[BlockRef]] = {}
        self.entry_arguments: Sequence[Argument] = ()

    def error(self, message: str, offset: int | None = None) -> DiagnosticError:
        """An error that starts with `custom op 'name'`. For one without, use `state.loc.error`."""
        text = f"custom op '{self.op_class.name}' {message}"
        return self.reader.error(text, self.loc.offset if offset is None else offset)

    def count_error(self, operands: int, types: int) -> DiagnosticError:
        return self.error(f"number of operands and types do not match: got {operands} operands and {types} types")

    def fill_empty_regions(self) -> None:
        """Read each `{}` as one empty block."""
        for regions in self.regions.values():
            for body in regions:
                if not body.blocks:
                    body.add(Block())

    def _attr_field(self, name: str) -> AttrField:
        field = self.op_class.definition.fields[name]
        assert isinstance(field, AttrField)
        return field

    def set(self, name: str, value: Any) -> None:
        """Set an attribute field from its Python value."""
        self._attr_field(name).write(self.attrs, value)

    def get(self, name: str) -> Any:
        """The Python value of an attribute field, or None. A malformed one is an error."""
        field = self._attr_field(name)
        if field.key in self.attrs and not field.kind.accepts(self.attrs[field.key]):
            raise self.error(
                f"'{self.op_class.name}' op attribute '{field.key}' failed to satisfy constraint: {field.kind.summary}"
            )
        return field.read(self.attrs)

    def set_mixed(self, dynamic: str, static: str, items: Sequence[ValueRef | int]) -> None:
        """Store a `mixed_list` in an operand group and a dense array."""
        self.operands[dynamic] = [item for item in items if isinstance(item, ValueRef)]
        self.set(static, [item if isinstance(item, int) else DYNAMIC for item in items])

    def affine_map(self, exprs: Iterable[AffineSyntax]) -> tuple[AffineMap, list[ValueRef]]:
        """The map for some AFFINE_EXPRs over SSA values, and its operands."""
        return map_of_values(self.reader, exprs)

    def build(self, scopes: Scopes) -> Op:
        definition = self.op_class.definition
        for field in definition.attrs:
            if field.key in self.attrs and not field.kind.accepts(self.attrs[field.key]):
                self.get(field.name)
        self._infer_types()
        operands: list[Value] = []
        for group in definition.operands:
            refs, types = self.operands.get(group.name, ()), self.types[group.name]
            if len(refs) != len(types):
                raise self.count_error(len(refs), len(types))
            operands += map(scopes.use, refs, types)
        regions: list[Region] = []
        for body in definition.regions:
            regions += self.regions.get(body.name) or [Region()] * (body.arity == "one")
        return self.op_class.create(
            operands,
            [type for field in definition.results for type in self.types[field.name]],
            definition.defaults | self.attrs,
            regions,
            [scopes.use_block(ref) for field in definition.successors for ref in self.successors.get(field.name, ())],
            tuple([len(self.types[group.name]) for group in definition.operands]) if definition.has_segments else None,
            self.loc,
        )

    def _infer_types(self) -> None:
        missing = [field for field in self.op_class.definition.values if field.name not in self.types]
        while missing:
            remaining = [field for field in missing if not self._infer(field)]
            if len(remaining) == len(missing):
                self._give_up(remaining)
                return
            missing = remaining

    def _infer(self, field: ValueField) -> bool:
        definition = self.op_class.definition
        is_operand = field in definition.operands
        count = len(self.operands.get(field.name, ())) if is_operand else int(field.arity != "variadic")
        found = definition.infer(field, self.types, self.attrs) if count or not is_operand else ()
        if found is not None:
            self.types[field.name] = [found] * count if isinstance(found, Type) else found
        return found is not None

    def _give_up(self, fields: list[ValueField]) -> None:
        """An optional group that nothing gives a type to is empty; any other is an error."""
        constraints = self.op_class.definition.constraints
        for field in fields:
            for source in field.options.rule.sources if field.options.rule else ():
                for type in self.types.get(source, ()):
                    if not constraints[source].accepts(type):
                        raise self.error(f"'{source}' must be {constraints[source].summary}, but got '{type}'")
            if field.arity == "one":
                raise self.error(f"cannot infer the type of '{field.name}'")
            self.types[field.name] = ()
