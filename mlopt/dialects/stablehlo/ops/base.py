"""What StableHLO's ops share: their types, the spelling of those, and the steps of their checks."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Annotated, Any, Literal

from mlopt.interfaces import FunctionLike, Pure, RecursiveEffects, ReturnLike, SingleBlock
from mlopt.ir import (
    DYNAMIC,
    I1,
    INDEX,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    OpaqueType,
    RankedTensorType,
    Region,
    TupleType,
    Type,
    Value,
    bit_width,
    compatible_shapes,
    compatible_sizes,
    element_type,
    types_of,
)
from mlopt.ods import Constraint, Op, Operands, optional, reads_parent
from mlopt.syntax import OpState, Printer

Category = Literal["boolean", "signed", "unsigned", "float", "complex"]

TOKEN = OpaqueType("stablehlo.token")
SIGNATURE = "attr-dict `:` custom<signature>"
COMPACT_TYPE = "attr-dict `:` custom<compact_type>"


def category_of(type: Type) -> Category | None:
    """The sort of number that a type is or holds. A signless integer counts as signed."""
    element = element_type(type)
    if element is I1:
        return "boolean"
    if element is INDEX or (isinstance(element, IntegerType) and 1 < element.width <= 64):
        return "unsigned" if getattr(element, "signedness", "") == "u" else "signed"
    if isinstance(element, ComplexType):
        return "complex" if isinstance(element.element, FloatType) else None
    return "float" if isinstance(element, FloatType) else None


def scalar_tensor(element: Type) -> RankedTensorType:
    return RankedTensorType(element, ())


def _is_tensor(type: Type) -> bool:
    """Quantized elements are another dialect's, and are only carried along."""
    if not isinstance(type, RankedTensorType):
        return False
    return category_of(type) is not None or isinstance(type.element, OpaqueType)


def _holds_integers(type: Type, rank: int | None = None) -> bool:
    is_integer = category_of(type) in ("signed", "unsigned")
    return isinstance(type, RankedTensorType) and is_integer and rank in (None, type.rank)


Tensor = Annotated[RankedTensorType, Constraint("ranked tensor of integer, float or complex values", _is_tensor)]
StaticTensor = Annotated[
    RankedTensorType, Constraint("statically shaped tensor", lambda type: _is_tensor(type) and type.has_static_shape)
]
Integers = Annotated[RankedTensorType, Constraint("ranked tensor of integer values", _holds_integers)]
Integer = Annotated[RankedTensorType, Constraint("0D tensor of integer values", lambda type: _holds_integers(type, 0))]
Extents = Annotated[
    RankedTensorType,
    Constraint(
        "statically shaped 1D tensor of index or integer values",
        lambda type: _holds_integers(type, 1) and type.has_static_shape,
    ),
]
Token = Annotated[OpaqueType, Constraint("token", lambda type: type is TOKEN)]


def are_compatible(first: Type, second: Type) -> bool:
    """Whether the types are equal, but for sizes that only one of them knows."""
    if isinstance(first, TupleType) and isinstance(second, TupleType):
        return all_compatible(first.members, second.members)
    return element_type(first) is element_type(second) and compatible_shapes([first, second])


def all_compatible(first: Sequence[Type], second: Sequence[Type]) -> bool:
    return len(first) == len(second) and all(map(are_compatible, first, second))


def quoted(types: Iterable[Type]) -> str:
    return ", ".join(f"'{type}'" for type in types) or "nothing"


def other_dims(rank: int, dims: Sequence[int]) -> list[int]:
    return [dim for dim in range(rank) if dim not in dims]


class HloOp(Op):
    """Provides `custom<signature>` and `custom<compact_type>`, and words the usual faults."""

    @classmethod
    def parse_signature(cls, state: OpState, type: Type) -> None:
        if not isinstance(type, FunctionType):
            raise state.error(f"expected a function type, but found '{type}'")
        definition = cls.definition
        counts = [len(state.operands.get(field.name, ())) for field in definition.operands]
        if sum(counts) != len(type.inputs):
            raise state.error(f"{sum(counts)} operands present, but expected {len(type.inputs)}")
        inputs = iter(type.inputs)
        state.types.update((f.name, list(islice(inputs, n))) for f, n in zip(definition.operands, counts, strict=True))
        if definition.results[0].arity == "variadic":
            state.types[definition.results[0].name] = type.results
        elif len(definition.results) == len(type.results):
            state.types.update((f.name, [result]) for f, result in zip(definition.results, type.results, strict=True))
        else:
            raise state.error(f"expected {len(definition.results)} result types, but found {len(type.results)}")

    def print_signature(self, printer: Printer) -> str:
        return printer.signature(self.operand_types, self.result_types)

    @classmethod
    def parse_compact_type(cls, state: OpState, type: Type) -> None:
        count = sum(map(len, state.operands.values()))
        cls.parse_signature(state, type if isinstance(type, FunctionType) else FunctionType((type,) * count, (type,)))

    def print_compact_type(self, printer: Printer) -> str:
        (type,) = self.result_types
        return printer.show(type) if set(self.operand_types) <= {type} else self.print_signature(printer)

    def require(self, holds: object, message: str) -> None:
        if not holds:
            raise self.error(message)

    def require_dims(self, name: str, dims: Sequence[int], rank: int) -> None:
        """They are distinct dimensions of a tensor of this rank."""
        for dim in dims:
            self.require(0 <= dim < rank, f"{name} has dimension {dim}, which is out of range for rank {rank}")
        self.require(len(set(dims)) == len(dims), f"{name} repeats a dimension: {list(dims)}")

    def require_lengths(self, length: int, **lists: Sequence[Any] | Value) -> None:
        for name, items in lists.items():
            found = items.shape[0] if isinstance(items, Value) else len(items)
            self.require(found == length, f"expects {name} to have {length} entries, but it has {found}")

    def require_size(self, what: str, first: int, second: int) -> None:
        self.require(compatible_sizes([first, second]), f"{what} must have one size, but have {first} and {second}")

    def require_same_shape(self, what: str, values: Sequence[Value]) -> None:
        if not compatible_shapes(types := types_of(values)):
            raise self.error(f"requires one shape for {what}, but got {quoted(types)}")

    def require_types(self, what: str, found: Sequence[Type], wanted: Sequence[Type]) -> None:
        if not all_compatible(found, wanted):
            raise self.error(f"expects {what} to be {quoted(wanted)}, but got {quoted(found)}")

    def require_results(self, shape: Iterable[int], *elements: Type) -> None:
        """One result for each of `elements`; by default, one with the elements of the first operand."""
        sizes = tuple(shape)
        self.require(all(size >= 0 or size == DYNAMIC for size in sizes), "would give its result a negative size")
        wanted = [RankedTensorType(element, sizes) for element in elements or [element_type(self.operands[0].type)]]
        self.require_types("its result", self.result_types, wanted)


class ReturnOp(ReturnLike, Pure, name="stablehlo.return"):
    """Ends a region, and gives its results."""

    values: Operands = optional()
    syntax = "$values attr-dict (`:` type($values)^)?"

    @reads_parent
    def verify(self) -> None:
        if isinstance(parent := self.parent, FunctionLike):
            if self.operand_types != parent.signature.results:
                raise self.error(f"must return {quoted(parent.signature.results)}, as its function does")
        elif not isinstance(parent, HloOp):
            raise self.error("expects its parent to be a function or a StableHLO op")


class RegionOp(HloOp, SingleBlock, RecursiveEffects):
    """Each of its regions is one block that ends in `stablehlo.return`."""

    def returned_types(self, body: Region) -> tuple[Type, ...]:
        last = body.entry.terminator
        self.require(
            isinstance(last, ReturnOp), f"expects its regions to end with 'stablehlo.return', not '{last.name}'"
        )
        return last.operand_types

    def require_region(self, name: str, body: Region, arguments: Sequence[Type], results: Sequence[Type]) -> None:
        self.require_types(f"the arguments of its {name}", types_of(body.entry.args), arguments)
        self.require_types(f"the results of its {name}", self.returned_types(body), results)

    def combined_elements(self, body: Region, inputs: Sequence[Value]) -> list[Type]:
        """The types in which `body` combines two elements of each input into one. They may be wider than those."""
        elements = [element_type(type) for type in self.returned_types(body)]
        self.require(len(elements) == len(inputs), f"expects its body to return {len(inputs)} values")
        scalars = list(map(scalar_tensor, elements))
        self.require_region("body", body, scalars * 2, scalars)
        for value, element in zip(inputs, elements, strict=True):
            self.require(_promotes(element_type(value.type), element), f"cannot combine '{value.type}' as '{element}'")
        return elements


def _promotes(source: Type, target: Type) -> bool:
    categories = {category_of(source), category_of(target)}
    is_alike = None not in categories and (len(categories) == 1 or categories == {"signed", "unsigned"})
    return source is target or (is_alike and bit_width(source) <= bit_width(target))
