"""Builtin types with a shape: tensors, memrefs and vectors."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import prod
from typing import Any, ClassVar

from mlopt.ir.affine_map import AffineMap
from mlopt.ir.attributes import IntegerAttr
from mlopt.ir.interning import Attribute, Show, Type
from mlopt.ir.layouts import DYNAMIC, StridedLayout, contiguous_layout, spell_size, strided_form


class ShapedType(Type):
    """A container of `element`s, whose rank may be unknown."""

    element: Type
    has_rank: ClassVar[bool] = False

    @property
    def has_static_shape(self) -> bool:
        return False


class RankedType(ShapedType):
    """A shaped type of known rank. An unknown size is `DYNAMIC`."""

    shape: tuple[int, ...]
    has_rank: ClassVar[bool] = True

    @cached_property
    def rank(self) -> int:
        return len(self.shape)

    @cached_property
    def dynamic_dims(self) -> tuple[int, ...]:
        return tuple(dim for dim, size in enumerate(self.shape) if size == DYNAMIC)

    @property
    def has_static_shape(self) -> bool:
        return not self.dynamic_dims

    @property
    def num_elements(self) -> int:
        assert self.has_static_shape, self
        return prod(self.shape)

    def _sizes(self) -> str:
        return "".join(f"{spell_size(size)}x" for size in self.shape)


class BufferLikeType(Type):
    """A handle to memory: a memref, or a dialect's own kind of buffer."""


class TensorLikeType(Type):
    """A value that bufferization gives a buffer: a tensor, or a dialect's own kind of one."""

    def buffer_type(self) -> BufferLikeType:
        """For a dialect's own kind, the one type that all its buffers have."""
        raise NotImplementedError(f"'{self}' does not define `buffer_type`")


class TensorType(ShapedType, TensorLikeType):
    """A ranked or unranked tensor."""


class RankedTensorType(TensorType, RankedType):
    encoding: Attribute | None = None

    def render(self, show: Show) -> str:
        text = f"tensor<{self._sizes()}{show(self.element)}"
        return f"{text}, {show(self.encoding)}>" if self.encoding else f"{text}>"


class UnrankedTensorType(TensorType):
    def render(self, show: Show) -> str:
        return f"tensor<*x{show(self.element)}>"


class BaseMemRefType(ShapedType, BufferLikeType):
    """A ranked or unranked memref. Both have a `memory_space`, which is None by default."""

    @property
    def space(self) -> Attribute | None:
        space: Attribute | None = vars(self)["memory_space"]
        return space

    def _space_suffix(self, show: Show) -> str:
        return f", {self.space.render_bare(show)}" if self.space else ""


def _unless_default(space: Attribute | None) -> Attribute | None:
    return None if isinstance(space, IntegerAttr) and space.value == 0 else space


class MemRefType(BaseMemRefType, RankedType):
    """A ranked buffer. A `layout` of None is the identity."""

    layout: StridedLayout | AffineMap | None = None
    memory_space: Attribute | None = None

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        element, shape, layout, space = fields
        is_identity = isinstance(layout, AffineMap) and layout.is_identity
        return element, shape, None if is_identity else layout, _unless_default(space)

    @property
    def has_identity_layout(self) -> bool:
        """As in MLIR, `strided<[1]>` counts, since it stands for the map `(d0) -> (d0)`."""
        return self.layout is None or self.layout is StridedLayout((1,))

    @cached_property
    def strided(self) -> StridedLayout | None:
        """The layout as strides and an offset, if it can be put that way."""
        if self.layout is None:
            return contiguous_layout(self.shape)
        return strided_form(self.layout) if isinstance(self.layout, AffineMap) else self.layout

    def render(self, show: Show) -> str:
        text = f"memref<{self._sizes()}{show(self.element)}"
        layout = f", {show(self.layout)}" if self.layout else ""
        return f"{text}{layout}{self._space_suffix(show)}>"


class UnrankedMemRefType(BaseMemRefType):
    memory_space: Attribute | None = None

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        return fields[0], _unless_default(fields[1])

    def render(self, show: Show) -> str:
        return f"memref<*x{show(self.element)}{self._space_suffix(show)}>"


class VectorType(RankedType):
    """A vector. `scalable` has one flag per dimension, and may be left out when none is set."""

    scalable: tuple[bool, ...] = ()

    @classmethod
    def normalize(cls, *fields: Any) -> tuple[Any, ...]:
        element, shape, scalable = fields
        return element, shape, scalable if any(scalable) else (False,) * len(shape)

    @property
    def is_scalable(self) -> bool:
        return any(self.scalable)

    def render(self, show: Show) -> str:
        sizes = (f"[{n}]x" if flag else f"{n}x" for n, flag in zip(self.shape, self.scalable, strict=True))
        return f"vector<{''.join(sizes)}{show(self.element)}>"


def element_type(type: Type) -> Type:
    """The element of a shaped type, or else the type itself."""
    return type.element if isinstance(type, ShapedType) else type


def with_element(type: Type, element: Type) -> Type:
    """`type`'s container around `element`, or `element` alone for a scalar."""
    return type.replace(element=element) if isinstance(type, ShapedType) else element


def compatible_sizes(sizes: Iterable[int]) -> bool:
    """Whether all the static sizes are equal."""
    return len(set(sizes) - {DYNAMIC}) <= 1


def compatible_shapes(types: Sequence[Type]) -> bool:
    """Whether the types are all scalars, or could all have one shape at run time."""
    shaped = [type for type in types if isinstance(type, ShapedType)]
    if len(shaped) != len(types):
        return not shaped
    if len({isinstance(type, VectorType) and type.is_scalable for type in shaped}) > 1:
        return False
    shapes = [type.shape for type in shaped if isinstance(type, RankedType)]
    return len(set(map(len, shapes))) <= 1 and all(map(compatible_sizes, zip(*shapes, strict=True)))
