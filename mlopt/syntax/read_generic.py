"""Builds an op from the parts of its generic form."""

from mlopt.interfaces import Terminator
from mlopt.ir import I32, Attribute, DenseArrayAttr, DictionaryAttr, FunctionType, Location, Operation, Region, Type
from mlopt.ods import Op, UnregisteredOp, find_op
from mlopt.ods.registry import BUILTIN_DIALECTS
from mlopt.syntax.reader import Reader
from mlopt.syntax.scopes import Scopes
from mlopt.syntax.terminals import BlockRef, ValueRef
from mlopt.syntax.unknown_ops import check_unregistered
from mlopt.syntax.versions.attributes import generic_readers
from mlopt.syntax.versions.rows import GenericOp


def generic_op(
    reader: Reader,
    scopes: Scopes,
    version: int,
    name: str,
    loc: Location,
    refs: list[ValueRef],
    labels: list[BlockRef] | None,
    properties: Attribute | None,
    regions: list[Region] | None,
    dictionary: DictionaryAttr | None,
    signature: Type,
) -> Operation:
    inherent = dict(properties.entries if isinstance(properties, DictionaryAttr) else ())
    attrs = dict(dictionary.entries if dictionary else ())
    op_class, current_attrs = _class_and_attrs(name, GenericOp(attrs, inherent, len(refs), version))
    if labels and op_class and not issubclass(op_class, Terminator):
        raise loc.error("successors in non-terminator")
    if not isinstance(signature, FunctionType):
        raise reader.error("expected function type")
    if len(refs) != len(signature.inputs):
        plural = "s" * (len(refs) != 1)
        raise reader.error(f"expected {len(refs)} operand type{plural} but had {len(signature.inputs)}")
    operands = list(map(scopes.use, refs, signature.inputs))
    successors = [scopes.use_block(label) for label in labels or ()]
    if op_class is None:
        check_unregistered(name, loc, reader.allow_unregistered)
    kind: type[Operation] = op_class or UnregisteredOp
    if issubclass(kind, UnregisteredOp):
        op = kind.create(operands, signature.results, attrs, regions or (), successors, None, loc)
        op.name, op.properties = name, properties
        return op
    assert op_class
    if properties is not None and not isinstance(properties, DictionaryAttr):
        raise loc.error(f"invalid properties {properties} for op {name}: expected DictionaryAttr to set properties")
    attrs = op_class.definition.defaults | current_attrs
    segments = _take_segments(op_class, attrs, loc)
    return op_class.create(operands, signature.results, attrs, regions or (), successors, segments, loc)


def _class_and_attrs(name: str, op: GenericOp) -> tuple[type[Op] | None, dict[str, Attribute]]:
    """Whichever release wrote the op."""
    for read in generic_readers(name):
        read(op)
    if not op.needs_foreign_class and (op_class := find_op(name)):
        return op_class, op.attrs
    if name.partition(".")[0] not in BUILTIN_DIALECTS:
        return None, op.attrs
    from mlopt.syntax.versions.names import renamed_op
    from mlopt.syntax.versions.table import FOREIGN_OPS

    op_class, implied = renamed_op(name)
    return op_class or FOREIGN_OPS.get(name), implied | op.attrs


def _take_segments(op_class: type[Op], attrs: dict[str, Attribute], loc: Location) -> tuple[int, ...] | None:
    definition = op_class.definition
    if not definition.has_segments:
        return None
    sizes = attrs.pop("operandSegmentSizes", None)
    if not isinstance(sizes, DenseArrayAttr) or sizes.element is not I32:
        return (0,) * len(definition.operands)
    if len(sizes.values) != len(definition.operands):
        raise loc.error(f"size mismatch in attribute conversion: {len(sizes.values)} vs {len(definition.operands)}")
    return sizes.values
