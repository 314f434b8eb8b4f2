"""An op class's fields, sorted by what they are, and the types that follow from them."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar, get_args, get_origin

from mlopt.ir import Attribute, Operation, Type
from mlopt.ods.fields import (
    AttrField,
    Field,
    OperandField,
    Options,
    RegionField,
    ResultField,
    SuccessorField,
    TypeRule,
    ValueField,
)
from mlopt.ods.hints import is_class_variable, resolved

FieldT = TypeVar("FieldT", bound=Field)
FieldTypes = dict[str, Sequence[Type]]
"""The types of operand and result groups, by field name."""


class OpDefinition:
    """Fields come in the order of their first declaration, base classes first."""

    def __init__(self, op_class: type[Operation]) -> None:
        self.op_class = op_class
        self.fields: dict[str, Field] = {}
        for base in reversed(op_class.__mro__):
            for sort, name, argument, options in vars(base).get("_declared", ()):
                self.fields[name] = sort(name, argument, options)
        self.operands = self._sort(OperandField)
        self.results = self._sort(ResultField)
        self.attrs = self._sort(AttrField)
        self.regions = self._sort(RegionField)
        self.successors = self._sort(SuccessorField)
        self.values: list[ValueField] = [*self.operands, *self.results]
        self.constraints = {field.name: field.constraint for field in self.values}
        self.has_segments = sum(field.arity != "one" for field in self.operands) > 1
        self.defaults = {f.key: f.default for f in self.attrs if f.default and f.arity == "one"}
        self.elided = {f.key: f.default for f in self.attrs if f.default}
        if not self.has_segments:
            _lay_out(self.operands)
        _lay_out(self.results)

    def _sort(self, sort: type[FieldT]) -> list[FieldT]:
        fields = [field for field in self.fields.values() if isinstance(field, sort)]
        for position, field in enumerate(fields):
            field.position = position
        return fields

    @cached_property
    def inherent_keys(self) -> frozenset[str]:
        return frozenset(field.key for field in self.attrs)

    @cached_property
    def required_keys(self) -> list[str]:
        """Those of the attributes that must be there, sorted."""
        return sorted(field.key for field in self.attrs if field.arity == "one")

    @cached_property
    def counts(self) -> list[range]:
        """How many regions, results, successors and operands the op may have."""
        return [_count(fields) for fields in (self.regions, self.results, self.successors, self.operands)]

    def hooks(self, name: str) -> list[Callable[..., None]]:
        """Each class's own method of this name: traits in the order listed, then the classes that list them."""
        ordered: dict[type, None] = {}

        def visit(cls: type) -> None:
            for base in cls.__bases__:
                if base not in ordered:
                    visit(base)
            ordered[cls] = None

        visit(self.op_class)
        return [vars(cls)[name] for cls in ordered if name in vars(cls)]

    def apply(self, rule: TypeRule, types: FieldTypes, attrs: dict[str, Attribute]) -> Any:
        """The type or types that a rule gives, or None if its sources are unknown or unfit."""
        arguments = []
        for name in rule.sources:
            source = self.fields[name]
            if isinstance(source, AttrField):
                if source.key not in attrs or not source.kind.accepts(attrs[source.key]):
                    return None
                arguments.append(source.read(attrs))
            elif (
                name not in types
                or not (types[name] or source.arity == "variadic")
                or (rule.derive and not all(map(self.constraints[name].accepts, types[name])))
            ):
                return None
            else:
                arguments.append(types[name] if source.arity == "variadic" else types[name][0])
        return rule.derive(*arguments) if rule.derive else arguments[0]

    def infer(self, field: ValueField, types: FieldTypes, attrs: dict[str, Attribute]) -> Any:
        """A field's type or types from those known so far, or None."""
        if field.constraint.only and not field.options.rule:
            return field.constraint.only
        if field.options.rule and (found := self.apply(field.options.rule, types, attrs)) is not None:
            return found
        # `same_type_as` holds both ways.
        for other in self.values:
            rule = other.options.rule
            if rule and not rule.derive and rule.sources == (field.name,) and types.get(other.name):
                return types[other.name] if field.arity == "variadic" else types[other.name][0]
        return None


def declared_fields(cls: type) -> list[tuple[Any, str, Any, Options]]:
    """The class and the constructor's arguments of each field that a class body itself declares."""
    written = {name: hint for name, hint in cls.__annotations__.items() if _declares_field(hint, cls)}
    hints = {name: resolved(hint, cls.__module__, vars(cls)) for name, hint in written.items()}
    return [
        (get_origin(hint) or hint, name, next(iter(get_args(hint)), Any), vars(cls).get(name, Options()))
        for name, hint in hints.items()
    ]


def _declares_field(hint: Any, cls: type) -> bool:
    """Of a string only the head is evaluated: the rest of another annotation may name what is not defined."""
    if isinstance(hint, str):
        if is_class_variable(hint) or not (head := re.match(r"['\"]?([\w.]+)", hint)):
            return False
        try:
            hint = resolved(head[1], cls.__module__, vars(cls))
        except NameError:
            if head[1].rpartition(".")[2] in vars(sys.modules[Field.__module__]):
                raise
            return False
    return isinstance(sort := get_origin(hint) or hint, type) and issubclass(sort, Field)


def _count(fields: Sequence[Field]) -> range:
    fixed = sum(field.arity == "one" for field in fields)
    return range(fixed, sys.maxsize if fixed < len(fields) else fixed + 1)


def _lay_out(fields: Sequence[ValueField]) -> None:
    """Groups before the one that varies count from the front, those after it from the back."""
    count = len(fields)
    varying = next((field.position for field in fields if field.arity != "one"), count)
    for index, field in enumerate(fields):
        start = index if index <= varying else index - count
        stop = index + 1 if index < varying else index + 1 - count
        field.span = slice(start, stop or None)
