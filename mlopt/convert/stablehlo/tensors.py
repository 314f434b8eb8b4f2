"""Building tensors and linalg ops, with nothing in memory that need not be.

A splat, an iota, a broadcast or a transpose is built like any tensor, and is also remembered as a `View`. Whoever reads
it elementwise reads through the view instead, so it is usually dead by the end. A tensor of one element is a view of
a scalar: loop counters, indices and sizes never reach memory.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mlopt.convert.stablehlo.conversions import convert, to_index
from mlopt.convert.stablehlo.scalars import Scalar, ScalarBuilder, Size, mixed
from mlopt.dialects.linalg import ops as linalg
from mlopt.dialects.linalg.ops.structured import iterators_writing
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import constant_of
from mlopt.ir import (
    DYNAMIC,
    INDEX,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    Block,
    DenseElementsAttr,
    InsertPoint,
    RankedTensorType,
    Type,
    Value,
    element_type,
)
from mlopt.ir.layouts import row_major_position

Index = Sequence[AffineExpr]
Payload = Callable[..., Sequence[Scalar]]
"""Gets a scalar for each input and then for each init, and gives one for each init."""


class Access(NamedTuple):
    """An operand of a linalg op, and the element of it that each point of the loops reads."""

    tensor: Value
    at: Index


class View(NamedTuple):
    """A tensor's element is `source[at]`, or is `source` if that is a scalar, or is `at[0]` if that is None."""

    source: Value | Scalar | None
    at: Index = ()


def loops(*positions: int) -> list[AffineExpr]:
    return list(map(AffineDim, positions))


def identity(rank: int) -> list[AffineExpr]:
    return loops(*range(rank))


def is_single(type: Type) -> bool:
    return isinstance(type, RankedTensorType) and all(size == 1 for size in type.shape)


class TensorBuilder(ScalarBuilder):
    def __init__(self, entry: Block) -> None:
        super().__init__(entry)
        self._views: dict[Value, View] = {}
        self._sizes: dict[Value, Sequence[Size]] = {}
        self._indices: dict[tuple[Value, Type], Size] = {}
        """The index that an integer was made from, where that is known to have lost nothing."""

    # Sizes

    def sizes(self, value: Value) -> list[Size]:
        """An entry is an int just where the type is static."""
        if value not in self._sizes:
            shape = enumerate(value.shape)
            self._sizes[value] = [self._dim(value, dim) if size == DYNAMIC else size for dim, size in shape]
        return list(self._sizes[value])

    def _dim(self, value: Value, dim: int) -> Scalar:
        """It goes as early as it can, where every later user can see it."""
        position = self.index(dim).value
        with self.at(
            InsertPoint.after_definition(position if value.op is None and value.block is position.block else value)
        ):
            return self.scalar(self.value(tensor.DimOp(source=value, index=position)))

    def sized(self, value: Value, sizes: Sequence[Size]) -> Value:
        """Remember the sizes of a new tensor, so that no `tensor.dim` keeps it alive."""
        self._sizes.setdefault(
            value, [new if old == DYNAMIC else old for old, new in zip(value.shape, sizes, strict=True)]
        )
        return value

    def as_integer(self, index: Size, type: Type) -> Scalar:
        """For an index that fits in `type`."""
        integer = convert(self.index(index), type)
        self._indices[integer.value, type] = index
        return integer

    def as_index(self, integer: Scalar) -> Size:
        index = self._indices.get((integer.value, integer.type))
        return to_index(integer) if index is None else index

    def indices_in(self, vector: Value) -> list[Size]:
        return [self.as_index(self.element(vector, [position])) for position in range(vector.shape[0])]

    # Elements

    def uniform(self, value: Value) -> Scalar | None:
        """The scalar that every element is known to be."""
        source = self._views.get(value, View(None)).source
        return source if isinstance(source, Scalar) else None

    def element(self, value: Value, at: Sequence[Size] | None = None) -> Scalar:
        """By default, the first."""
        at = [0] * value.rank if at is None else at
        source, exprs = self.view(value, identity(len(at)))
        at = [at[expr.position] if isinstance(expr, AffineDim) else 0 for expr in exprs]
        if not isinstance(source, Value):
            return source or convert(self.index(at[0]), element_type(value.type))
        if (position := row_major_position(at, source.shape)) is not None:
            if listed := source.defined_by(tensor.FromElementsOp):
                return self.scalar(listed.operand_uses[position].value)
            if isinstance(data := constant_of(source), DenseElementsAttr):
                return self.constant(data.at(position), element_type(source.type))
        return self.scalar(self.value(tensor.ExtractOp(tensor=source, indices=[self.index(i).value for i in at])))

    def with_element(self, value: Value, at: Sequence[Size], element: Scalar) -> Value:
        indices = [self.index(index).value for index in at]
        return self.value(tensor.InsertOp(scalar=element.stored(), dest=value, indices=indices))

    def packed(self, value: Value) -> Value:
        """What a loop or a branch passes on for a value: the element, if it is a tensor of just one."""
        return self.element(value).value if is_single(value.type) else value

    def unpacked(self, value: Value, type: Type) -> Value:
        """The inverse of `packed`."""
        if isinstance(type, RankedTensorType) and is_single(type):
            return self.full(type.shape, Scalar(self, value, type.element))
        return value

    # New tensors

    def empty(self, sizes: Sequence[Size], element: Type) -> Value:
        if any(isinstance(size, int) and size < 0 for size in sizes):
            raise self.loc.error("this op would make a tensor with a negative size")
        return self.sized(self.value(tensor.EmptyOp.of(mixed(sizes), element)), sizes)

    def full(self, sizes: Sequence[Size], element: Scalar) -> Value:
        if all(size == 1 for size in sizes):
            filled = self.listed([element], (1,) * len(sizes))
        else:
            filled = self.sized(self.value(linalg.FillOp.of(element.stored(), self.empty(sizes, element.type))), sizes)
        return self.viewed(filled, View(element))

    def listed(self, elements: Sequence[Scalar], shape: tuple[int, ...]) -> Value:
        type = RankedTensorType(elements[0].type, shape)
        return self.value(tensor.FromElementsOp(elements=[element.stored() for element in elements], result=type))

    def iota(self, sizes: Sequence[Size], dim: int, element: Type) -> Value:
        counted = self.tabulate(sizes, element, [], lambda: convert(self.position(dim), element))
        return self.viewed(counted, View(None, loops(dim)))

    def rearranged(self, sizes: Sequence[Size], source: Access, same: Value | None = None) -> Value:
        """The tensor whose elements `source` picks. `same` is that tensor, if the caller has a way without a copy."""
        view, element = self.view(*source), element_type(source.tensor.type)
        if isinstance(view.source, Scalar) or is_single(source.tensor.type):
            return self.full(sizes, self.element(source.tensor))
        return self.viewed(same or self.tabulate(sizes, element, [source], lambda x: x), view)

    def viewed(self, value: Value, view: View) -> Value:
        if view.source is not value:
            self._views.setdefault(value, view)
        return value

    def view(self, value: Value, at: Index) -> View:
        """What `value[at]` is in the end. Each expression of a remembered view is a dimension or zero."""
        if value not in self._views:
            return View(value, at)
        source, exprs = self._views[value]
        return View(source, [expr.substitute(at) for expr in exprs])

    # linalg ops

    def position(self, loop: int) -> Scalar:
        """In a payload, the index of a loop."""
        return self.scalar(self.value(linalg.IndexOp(dim=loop, result=INDEX)))

    def tabulate(
        self, sizes: Sequence[Size], element: Type, inputs: Sequence[Access], formula: Callable[..., Scalar]
    ) -> Value:
        """A new tensor. `formula` gets a scalar for each input."""
        result = Access(self.empty(sizes, element), identity(len(sizes)))
        return self.generic(len(sizes), inputs, [result], lambda *scalars: [formula(*scalars[:-1])])[0]

    def map(self, formula: Callable[..., Scalar], element: Type, *inputs: Value) -> Value:
        """`formula` of each element of the inputs. One of rank 0 stands for every element."""
        rank = max(value.rank for value in inputs)
        columns = zip(*(self.sizes(value) for value in inputs if value.rank == rank), strict=True)
        sizes = [min(column, key=lambda size: isinstance(size, Scalar)) for column in columns]
        if all(is_single(value.type) or self.uniform(value) for value in inputs):
            return self.full(sizes, formula(*map(self.element, inputs)))
        return self.tabulate(sizes, element, [Access(value, identity(value.rank)) for value in inputs], formula)

    def converted(self, value: Value, element: Type) -> Value:
        return value if element_type(value.type) is element else self.map(lambda x: convert(x, element), element, value)

    def generic(self, count: int, inputs: Sequence[Access], inits: Sequence[Access], payload: Payload) -> list[Value]:
        """`count` loops, of which those that no init has are reductions."""
        if any(0 in access.tensor.shape for access in (*inputs, *inits)):
            return [init.tensor for init in inits]
        views = self._cheapest(count, inputs, inits)
        operands = [Access(source, at) for source, at in views if isinstance(source, Value)] + list(inits)
        block = linalg.empty_payload([operand.tensor for operand in operands])
        with self.at(InsertPoint.end_of(block)):
            arguments = map(self.scalar, block.args)
            scalars = [self._read(view, given, arguments) for view, given in zip(views, inputs, strict=True)]
            self.add(linalg.YieldOp(values=[result.stored() for result in payload(*scalars, *arguments)]))
        maps, tensors = _maps(count, operands), [operand.tensor for operand in operands]
        split, iterators = len(operands) - len(inits), iterators_writing(maps[-1])
        op = self.add(linalg.GenericOp.of(tensors[:split], tensors[split:], maps, iterators, block))
        return [self.sized(result, self.sizes(init.tensor)) for result, init in zip(op.results, inits, strict=True)]

    def _cheapest(self, count: int, inputs: Sequence[Access], inits: Sequence[Access]) -> list[View]:
        """Each input as its view, unless it is the last operand that tells the size of some loop."""
        views = [View(*access) for access in inputs]
        for number, access in enumerate(inputs):
            view = self.view(*access)
            if view.source is None and not isinstance(view.at[0], AffineDim | AffineConstant):
                continue
            tried = [*views[:number], view, *views[number + 1 :]]
            sized = {expr for source, at in (*tried, *inits) if isinstance(source, Value) for expr in at}
            if sized.issuperset(identity(count)):
                views = tried
        return views

    def _read(self, view: View, given: Access, arguments: Iterator[Scalar]) -> Scalar:
        if view.source is not None:
            return next(arguments) if isinstance(view.source, Value) else view.source
        (expr,) = view.at
        index = self.position(expr.position) if isinstance(expr, AffineDim) else self.index(0)
        return convert(index, element_type(given.tensor.type))


def _maps(count: int, operands: Sequence[Access]) -> list[AffineMap]:
    return [AffineMap(count, 0, tuple(operand.at)) for operand in operands]
