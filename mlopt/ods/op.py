"""The base class of declared ops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self, dataclass_transform

from mlopt.ir import UNKNOWN_LOCATION, Attribute, Block, Location, Operation, Region, Type, Use, Value, types_of
from mlopt.ods.definition import FieldTypes, OpDefinition, declared_fields
from mlopt.ods.fields import Field, OperandField
from mlopt.ods.registry import defer_op, load_op, op_names, register_op


def _group(field: Field, given: Any) -> Sequence[Any]:
    if given is None:
        return ()
    return given if field.arity == "variadic" else (given,)


class _Picklable(Operation):
    def __reduce__(self) -> tuple[Any, ...]:
        from mlopt.ods.pickling import reduce_op

        return reduce_op(self)

    def __setstate__(self, notes: list[tuple[Location, dict[str, Any]]]) -> None:
        from mlopt.ods.pickling import restore_notes

        restore_notes(self, notes)


@dataclass_transform(kw_only_default=True, eq_default=False)
class Op(_Picklable):
    """A class's fields give its constructor, accessors, type checks, parser and printer.

    Traits and interfaces are base classes. The verifier calls the `verify` of each of them, so none
    calls `super()`. A class with a `name=` is an op; one without is a trait or a family.
    """

    definition: ClassVar[OpDefinition]

    syntax: ClassVar[str | None] = None
    """The custom form, in the language of `mlopt.ods.format`."""

    grammar: ClassVar[str] = ""
    """Lark rules for `custom<...>`, for a dialect that has no file in `grammar/dialects`."""

    result_name: ClassVar[str | None] = None
    """What to call the first result, in place of a number."""

    default_dialect: ClassVar[str] = ""
    """The dialect whose prefix may be left out directly inside this op."""

    implicit_terminator: ClassVar[type[Op] | None] = None
    """The terminator that the custom form leaves out when it has no operands."""

    def __init_subclass__(cls, name: str | None = None, register: bool = True) -> None:
        cls._declared = declared_fields(cls)  # type: ignore[attr-defined]
        if name:
            cls.name = name
            cls.definition = OpDefinition(cls)
            for field in cls.definition.fields.values():
                setattr(cls, field.name, field)
            if register:
                register_op(cls)

    def __init__(self, **given: Any) -> None:
        definition = self.definition
        assert given.keys() <= definition.fields.keys(), given.keys() - definition.fields.keys()
        attrs = definition.defaults.copy()
        for attr in definition.attrs:
            if (value := given.get(attr.name)) is not None:
                attr.write(attrs, value)
        operands: list[Value] = []
        segments = []
        for field in definition.operands:
            operands += (group := _group(field, given.get(field.name)))
            segments.append(len(group))
        successors: list[Block] = []
        for edge in definition.successors:
            successors += _group(edge, given.get(edge.name))
        regions: list[Region] = []
        for body in definition.regions:
            regions += _group(body, given.get(body.name, Region() if body.arity == "one" else ()))
        types = self._result_types(given, attrs)
        sizes = tuple(segments) if definition.has_segments else None
        self._assemble(operands, types, attrs, regions, successors, sizes, UNKNOWN_LOCATION)

    def _result_types(self, given: dict[str, Any], attrs: dict[str, Attribute]) -> list[Type]:
        types: list[Type] = []
        for field in self.definition.results:
            if field.name not in given:
                return self._inferred_result_types(given, attrs)
            types += _group(field, given[field.name])
        return types

    def _inferred_result_types(self, given: dict[str, Any], attrs: dict[str, Attribute]) -> list[Type]:
        definition = self.definition
        known: FieldTypes = {f.name: _group(f, given[f.name]) for f in definition.results if f.name in given}
        for operand in definition.operands:
            known[operand.name] = types_of(_group(operand, given.get(operand.name)))
        for field in definition.results:
            if field.name not in known:
                inferred = definition.infer(field, known, attrs)
                assert inferred is not None or field.arity != "one", f"{self.name} needs `{field.name}=`"
                if field.arity == "variadic" and isinstance(inferred, Type):
                    inferred = None
                known[field.name] = _group(field, inferred)
        return [type for field in definition.results for type in known[field.name]]

    def uses(self, field: OperandField) -> list[Use]:
        """The uses in an operand group: `op.uses(ForOp.inits)`."""
        own = self.definition.fields[field.name]
        assert isinstance(own, OperandField)
        return own.uses(self)

    def use(self, field: OperandField) -> Use:
        return self.uses(field)[0]

    @property
    def discardable_attrs(self) -> dict[str, Attribute]:
        inherent = self.definition.inherent_keys
        return {key: attr for key, attr in self.attrs.items() if key not in inherent}

    def verify_structure(self) -> None:
        """Like `verify`, but ahead of the checks of the fields' types: for traits about parents and regions."""

    def verify(self) -> None:
        """Raise `self.error(...)` if the op is invalid. Its fields are checked first, its regions after.

        One that looks outside the op is marked with `@reads_parent` or `@reads_anywhere`.
        """

    def verify_regions(self) -> None:
        """Like `verify`, once the ops inside have been verified."""

    def result_names(self) -> Sequence[str | None]:
        """Names for the leading results. An unnamed one joins the group of the one before it."""
        return (self.result_name,) if self.result_name else ()

    def argument_names(self, region: Region) -> Sequence[str | None]:
        """Names for the leading arguments of a region's entry block."""
        return ()


class UnregisteredOp(_Picklable):
    """An op that no dialect declares. It may do anything."""

    properties: Attribute | None = None

    def rebuild(
        self,
        operands: Iterable[Value],
        result_types: Iterable[Type],
        regions: Iterable[Region] = (),
        successors: Sequence[Block] = (),
    ) -> Self:
        copy = super().rebuild(operands, result_types, regions, successors)
        copy.name, copy.properties = self.name, self.properties
        return copy


def find_op(name: str) -> type[Op] | None:
    return op_class if (op_class := load_op(name)) and issubclass(op_class, Op) else None


def ops_of(dialect: str) -> list[type[Op]]:
    """By name."""
    return [op_class for name in op_names(dialect) if (op_class := find_op(name))]


def family(base: type[Op], name: str, **members: Any) -> Any:
    """Declare one op of a family from a row of data. `members` become class attributes."""
    title = "".join(part.title() for part in name.partition(".")[2].replace(".", "_").split("_"))
    return type(f"{title}Op", (base,), {"__module__": base.__module__, **members}, name=name)


def deferred_family(base: type[Op], name: str, **members: Any) -> None:
    """Like `family`, but the class is made on first use: a run meets few rows of a long table."""
    defer_op(name, lambda: family(base, name, **members))
