"""The checks that follow from an op's fields, in mlir-opt's order and words."""

from collections.abc import Iterable, Sequence

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Type, types_of
from mlopt.ods.definition import FieldTypes
from mlopt.ods.fields import ValueField
from mlopt.ods.op import Op


def check_counts(op: Op) -> None:
    """After this, the accessors of operands, results, regions and successors are safe to use."""
    definition = op.definition
    regions, results, successors, operands = definition.counts
    _check_count(op, regions, len(op.regions), "region")
    _check_count(op, results, len(op.results), "result")
    _check_count(op, successors, len(op.successors), "successor")
    _check_count(op, operands, len(op.operand_uses), "operand")
    if definition.has_segments:
        sizes = op.segments or ()
        if min(sizes, default=0) < 0:
            raise op.error("'operandSegmentSizes' attribute cannot have negative elements")
        if sum(sizes) != len(op.operand_uses):
            raise op.error(
                f"operand count ({len(op.operand_uses)}) does not match with the total size "
                f"({sum(sizes)}) specified in attribute 'operandSegmentSizes'"
            )


# What mlir-opt says for none, one, exactly N and at least N.
_COUNT_MESSAGES = {
    "operand": (
        "requires zero operands",
        "requires a single operand",
        "expected {n} operands, but found {found}",
        "expected {n} or more operands, but found {found}",
    ),
    "result": (
        "requires zero results",
        "requires one result",
        "expected {n} results",
        "expected {n} or more results",
    ),
    "region": (
        "requires zero regions",
        "requires one region",
        "expected {n} regions",
        "expected {n} or more regions",
    ),
    "successor": (
        "requires 0 successors but found {found}",
        "requires 1 successor but found {found}",
        "requires {n} successors but found {found}",
        "requires at least {n} successors but found {found}",
    ),
}


def _check_count(op: Op, allowed: range, found: int, noun: str) -> None:
    if found not in allowed:
        fixed, is_open = allowed.start, len(allowed) > 1
        raise op.error(_COUNT_MESSAGES[noun][3 if is_open else min(fixed, 2)].format(n=fixed, found=found))


def check_attrs_and_types(op: Op) -> None:
    definition = op.definition
    for key in definition.required_keys:
        if key not in op.attrs:
            raise op.error(f"requires attribute '{key}'")
    for attr in definition.attrs:
        if attr.key in op.attrs and not attr.kind.accepts(op.attrs[attr.key]):
            raise op.error(f"attribute '{attr.key}' failed to satisfy constraint: {attr.kind.summary}")
    types: FieldTypes = {field.name: types_of(field.values(op)) for field in definition.values}
    _check_constraints(op, definition.operands, types, "operand")
    _check_constraints(op, definition.results, types, "result")
    for field in definition.values:
        rule = field.options.rule
        if rule and rule.summary is not None and types[field.name]:
            wanted = definition.apply(rule, types, op.attrs)
            wanted = (wanted,) * len(types[field.name]) if isinstance(wanted, Type | None) else tuple(wanted)
            if wanted != types[field.name]:
                raise op.error(f"failed to verify that {rule.summary or _default_summary(field)}")


def _default_summary(field: ValueField) -> str:
    assert field.options.rule
    sources = ", ".join(field.options.rule.sources)
    if field.options.rule.derive:
        return f"the type of '{field.name}' follows from '{sources}'"
    return f"all of {{{sources}, {field.name}}} have same type"


def _check_constraints(op: Op, fields: Sequence[ValueField], types: FieldTypes, noun: str) -> None:
    index = 0
    for field in fields:
        group = types[field.name]
        if field.arity != "variadic" and not (field.arity == "one") <= len(group) <= 1:
            wanted = "1" if field.arity == "one" else "0 or 1"
            raise op.error(f"{noun} group starting at #{index} requires {wanted} element, but found {len(group)}")
        for type in group:
            if not field.constraint.accepts(type):
                summary = "variadic of " * (field.arity == "variadic") + field.constraint.summary
                raise op.error(f"{noun} #{index} must be {summary}, but got '{type}'")
            index += 1


def check_regions(op: Op) -> None:
    for field in op.definition.regions:
        wanted = field.options.blocks
        for region in field.regions(op):
            if len(region.blocks) > 1 and op.implicit_terminator:
                continue  # `SingleBlock` has its own words for this.
            if wanted is not None and len(region.blocks) != wanted:
                raise op.error(
                    f"region #{region.index} ('{field.name}') failed to verify constraint: region with {wanted} blocks"
                )


def incompatible_result(op: Op, inferred: Iterable[Type]) -> DiagnosticError:
    return op.error(
        f"inferred type(s) {quoted(inferred)} are incompatible with return type(s) of operation "
        f"{quoted(op.result_types)}"
    )


def quoted(types: Iterable[Type]) -> str:
    return ", ".join(f"'{type}'" for type in types)
