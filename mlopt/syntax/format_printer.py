"""Compiles an op's format into a printer, with the spacing of MLIR's assembly formats."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter

from mlopt.ir import types_of
from mlopt.ods import Flag, Op
from mlopt.ods.fields import AttrField, Field, OperandField, RegionField, SuccessorField, ValueField
from mlopt.ods.format import (
    AttrDict,
    Custom,
    Element,
    Group,
    Literal,
    Signature,
    Spacing,
    TypesOf,
    Variable,
    fields_in,
    parse_format,
    shown_attrs,
)
from mlopt.syntax.part_printer import PartPrinter

Piece = Callable[[Op, PartPrinter], str]

_value_of_use, _type_of_use = attrgetter("value"), attrgetter("value.type")


@cache
def printer_for(op_class: type[Op]) -> Piece:
    """Gives all that follows the op's name."""
    assert op_class.syntax is not None
    elements = parse_format(op_class.syntax, op_class.definition)
    return _Compiler(op_class, shown_attrs(elements)).sequence(elements)


def _presence(field: Field) -> Callable[[Op], object]:
    """Gives something true for an op that has the field."""
    if isinstance(field, AttrField):
        return lambda op: op.attrs.get(field.key, field.default) is not field.default
    if isinstance(field, RegionField):
        return lambda op: any(region.blocks for region in field.regions(op))
    if isinstance(field, OperandField):
        return field.uses
    return field.values if isinstance(field, ValueField) else lambda op: op.successors[field.position :]


class _Compiler:
    def __init__(self, op_class: type[Op], shown: frozenset[str]) -> None:
        self.op_class = op_class
        self.shown = shown
        self.spacing = Spacing()

    def sequence(self, elements: tuple[Element, ...]) -> Piece:
        # Literal text gathers in front of the next piece.
        pieces: list[tuple[str, Piece]] = []
        text = ""
        for element in elements:
            if isinstance(element, Literal):
                text += self.spacing.literal(element.text)
            elif not (isinstance(element, Variable) and isinstance(element.field, Flag)):
                space, piece = self.piece(element)
                pieces.append((text + space, piece))
                text = ""

        def join(op: Op, printer: PartPrinter) -> str:
            done = ""
            for before, piece in pieces:
                done += before + piece(op, printer)
            return done + text

        return join

    def piece(self, element: Element) -> tuple[str, Piece]:
        """The space that always precedes the element, and its printer."""
        if isinstance(element, Group):
            return "", self.group(element)
        if isinstance(element, AttrDict):
            self.spacing.after_punctuation = False
            shown, keyword = self.shown, element.with_keyword
            return "", lambda op, printer: printer.attr_dict(op, shown, keyword) if op.attrs else ""
        space = self.spacing.before_value()
        match element:
            case Custom(rule, fields):
                hook, names = getattr(self.op_class, f"print_{rule}"), [field.name for field in fields]
                return "", lambda op, printer: (text := hook(op, printer, *names)) and space + text
            case TypesOf(group):
                return space, _types(group)
            case Signature(inputs, results):
                return space, lambda op, p: p.signature(types_of(inputs.values(op)), types_of(results.values(op)))
        assert isinstance(element, Variable)
        return space, _variable(element.field)

    def group(self, group: Group) -> Piece:
        match group:
            case Group((*opening, Variable(OperandField() as field), Literal(":"), TypesOf(typed), Literal(")")), ()):
                if typed is field and all(isinstance(each, Literal) for each in opening):
                    return self.typed_operands(opening, field)
        present, absent = self.sequence(group.present), self.sequence(group.absent)
        anchors = [_presence(field) for field in fields_in(group.anchor)]

        def choose(op: Op, printer: PartPrinter) -> str:
            for is_present in anchors:
                if is_present(op):
                    return present(op, printer)
            return absent(op, printer) if group.absent else ""

        return choose

    def typed_operands(self, opening: list[Element], field: OperandField) -> Piece:
        """`ins(%a, %b : f32, f32)` as one piece, since most lines of a model have two of them."""
        spacing = self.spacing
        before = "".join(spacing.literal(each.text) for each in opening if isinstance(each, Literal))
        before += spacing.before_value()
        between, after = spacing.literal(":") + spacing.before_value(), spacing.literal(")")

        def spell(op: Op, printer: PartPrinter) -> str:
            if not (values := field.values(op)):
                return ""
            return f"{before}{printer.values(values)}{between}{printer.types_of(values)}{after}"

        return spell


def _types(field: ValueField) -> Piece:
    if not field.span or field.arity != "one":
        if isinstance(field, OperandField):
            return lambda op, printer: ", ".join(map(printer.show, map(_type_of_use, field.uses(op))))
        return lambda op, printer: printer.types_of(field.values(op))
    position = field.span.start
    if isinstance(field, OperandField):
        return lambda op, printer: printer.speller[op.operand_uses[position].value.type]
    return lambda op, printer: printer.speller[op.results[position].type]


def _variable(field: Field) -> Piece:
    if isinstance(field, OperandField) and field.span and field.arity == "one":
        position = field.span.start
        return lambda op, printer: printer.value(op.operand_uses[position].value)
    if isinstance(field, OperandField):
        return lambda op, printer: printer.values(map(_value_of_use, field.uses(op)))
    if isinstance(field, RegionField):
        header = field.options.header
        if field.arity == "one":
            return lambda op, printer: printer.region(op.regions[field.position], header)
        return lambda op, printer: ", ".join([printer.region(region, header) for region in field.regions(op)])
    if isinstance(field, SuccessorField):
        span = slice(field.position, None if field.arity == "variadic" else field.position + 1)
        return lambda op, printer: ", ".join(map(printer.block, op.successors[span]))
    assert isinstance(field, AttrField)
    if spelling := field.kind.spelling:
        return lambda op, printer: spelling.write(field.read(op.attrs))
    return lambda op, printer: printer.show(op.attrs[field.key])
