"""StableHLO's attributes: enumerations, lists of dimensions, and the roles that dimensions play."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from mlopt.ir import I1, I64, Attribute, DenseElementsAttr, EnumAttr, RankedTensorType, Show
from mlopt.ods import AttrKind, I64Array, Spelling, array_kind, dense_array_kind, kind_of, register_attribute

_ENUMERATIONS = {
    "comparison_direction": ("EQ", "NE", "GE", "GT", "LE", "LT"),
    "comparison_type": ("NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"),
    "fft_type": ("FFT", "IFFT", "RFFT", "IRFFT"),
    "precision": ("DEFAULT", "HIGH", "HIGHEST"),
    "rng_algorithm": ("DEFAULT", "THREE_FRY", "PHILOX"),
    "rng_distribution": ("UNIFORM", "NORMAL"),
    "transpose": ("TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"),
}


def _enumerator(enumeration: str, case: str) -> EnumAttr:
    """`#stablehlo<precision HIGH>`"""
    if case not in _ENUMERATIONS[enumeration]:
        raise ValueError(f"expected {enumeration} to be one of: {', '.join(_ENUMERATIONS[enumeration])}")
    return EnumAttr("stablehlo", f"{enumeration} {case}")


def _read_enumerator(body: str, _: object) -> Attribute:
    words = body.split()
    if len(words) != 2 or words[0] not in _ENUMERATIONS:
        raise ValueError(f"expected a case of one of: {', '.join(_ENUMERATIONS)}")
    return _enumerator(*words)


def _enum_kind(name: str) -> AttrKind:
    return AttrKind(
        f"{name} attribute",
        lambda attr: isinstance(attr, EnumAttr) and attr.mnemonic == "stablehlo" and attr.value.split()[0] == name,
        lambda case: _enumerator(name, case),
        lambda attr: attr.value.split()[1],
        Spelling("KEYWORD", str, str),
    )


Direction = Annotated[str, _enum_kind("comparison_direction")]
ComparisonType = Annotated[str, _enum_kind("comparison_type")]
FftType = Annotated[str, _enum_kind("fft_type")]
RngAlgorithm = Annotated[str, _enum_kind("rng_algorithm")]
RngDistribution = Annotated[str, _enum_kind("rng_distribution")]
Transposition = Annotated[str, _enum_kind("transpose")]
Precisions = Annotated[Sequence[str], array_kind(_enum_kind("precision"), "array of precision attributes")]

_MAX_LISTED = 1024
"""More numbers than any tensor has dimensions. A splat could otherwise stand for billions."""


def _is_listing(attr: Attribute, rank: int) -> bool:
    return isinstance(attr, DenseElementsAttr) and attr.type.rank == rank and attr.type.num_elements <= _MAX_LISTED


def _or_elements(kind: AttrKind, element: object) -> AttrKind:
    """Exporters wrote `dense<[0, 1]> : tensor<2xi64>` before they wrote `array<i64: 0, 1>`."""
    return kind._replace(
        accepts=lambda attr: kind.accepts(attr) or (_is_listing(attr, 1) and attr.type.element is element),
        unwrap=lambda attr: tuple(attr.integers()) if isinstance(attr, DenseElementsAttr) else attr.values,
    )


def _pairs(attr: DenseElementsAttr) -> tuple[tuple[int, int], ...]:
    numbers = attr.integers()
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


Dims = Annotated[Sequence[int], _or_elements(kind_of(I64Array), I64)]
Switches = Annotated[Sequence[int], _or_elements(dense_array_kind(I1), I1)]
Padding = Annotated[
    Sequence[tuple[int, int]],
    AttrKind(
        "64-bit signless integer elements attribute of shape Nx2",
        lambda attr: _is_listing(attr, 2) and attr.type.element is I64 and attr.type.shape[1] == 2,
        lambda pairs: DenseElementsAttr.of_bits(RankedTensorType(I64, (len(pairs), 2)), sum(map(tuple, pairs), ())),
        _pairs,
    ),
]

_ENTRY = re.compile(r"\s*(\w+)\s*=\s*(?:(-?\d{1,18})|\[((?:\s*-?\d{1,18}\s*,?)*+)\s*\])\s*(?:,|\Z)", re.ASCII)


def _read_entries(body: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """`name = 1, other = [2, 3]`. Each value must be of its default's kind."""
    entries: dict[str, Any] = {}
    position = 0
    while body[position:].strip():
        found = _ENTRY.match(body, position)
        if not found or found[1] not in defaults or found[1] in entries:
            raise ValueError(f"expected 'name = value' for one of: {', '.join(defaults)}")
        value = int(found[2]) if found[2] else tuple(map(int, found[3].replace(",", " ").split()))
        if type(value) is not type(defaults[found[1]]):
            raise ValueError(f"expected {'a list' if found[2] else 'an integer'} for '{found[1]}'")
        entries[found[1]], position = value, found.end()
    return defaults | entries


class DimensionNumbers(Attribute):
    """A record of dimensions. A field that is empty or zero is not written."""

    mnemonic: ClassVar[str]

    @classmethod
    def read(cls, body: str, _: object) -> Self:
        return cls(**_read_entries(body, cls().entries))

    @property
    def entries(self) -> dict[str, Any]:
        names: Sequence[str] = self.__match_args__
        return {name: getattr(self, name) for name in names}

    def render(self, show: Show) -> str:
        entries = (f"{name} = {list(v) if isinstance(v, tuple) else v}" for name, v in self.entries.items() if v)
        return f"#{self.mnemonic}<{', '.join(entries)}>"


class DotDimensions(DimensionNumbers):
    mnemonic = "stablehlo.dot"
    lhs_batching_dimensions: tuple[int, ...] = ()
    rhs_batching_dimensions: tuple[int, ...] = ()
    lhs_contracting_dimensions: tuple[int, ...] = ()
    rhs_contracting_dimensions: tuple[int, ...] = ()


class GatherDimensions(DimensionNumbers):
    mnemonic = "stablehlo.gather"
    offset_dims: tuple[int, ...] = ()
    collapsed_slice_dims: tuple[int, ...] = ()
    operand_batching_dims: tuple[int, ...] = ()
    start_indices_batching_dims: tuple[int, ...] = ()
    start_index_map: tuple[int, ...] = ()
    index_vector_dim: int = 0


class ScatterDimensions(DimensionNumbers):
    mnemonic = "stablehlo.scatter"
    update_window_dims: tuple[int, ...] = ()
    inserted_window_dims: tuple[int, ...] = ()
    input_batching_dims: tuple[int, ...] = ()
    scatter_indices_batching_dims: tuple[int, ...] = ()
    scatter_dims_to_operand_dims: tuple[int, ...] = ()
    index_vector_dim: int = 0


class Layout(NamedTuple):
    """Where a tensor of a convolution has its dimensions. A kernel's `batch` is its output feature."""

    batch: int
    feature: int
    spatial: tuple[int, ...]

    @classmethod
    def of_labels(cls, labels: Sequence[str], letters: str) -> Self:
        """From `b, 0, 1, f`. `letters` label the batch and the feature."""
        wanted = [*letters, *map(str, range(len(labels) - 2))]
        if sorted(labels) != sorted(wanted):
            raise ValueError(f"expected each of the dimensions {', '.join(wanted)} once")
        batch, feature, *spatial = map(labels.index, wanted)
        return cls(batch, feature, tuple(spatial))

    @property
    def order(self) -> tuple[int, ...]:
        return self.batch, self.feature, *self.spatial

    def spell(self, letters: str) -> str:
        labels = dict(zip(self.order, [*letters, *map(str, range(len(self.spatial)))], strict=True))
        return f"[{', '.join(labels[dim] for dim in sorted(labels))}]"


_LETTERS = ("bf", "oi", "bf")
_LAYOUTS = re.compile(r"\s*\[([^\]]*)\]\s*x\s*\[([^\]]*)\]\s*->\s*\[([^\]]*)\]\s*")
_RAW_NAMES = (
    ("input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"),
    ("kernel_output_feature_dimension", "kernel_input_feature_dimension", "kernel_spatial_dimensions"),
    ("output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"),
)


class ConvDimensions(Attribute):
    """`#stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>`"""

    input: Layout
    kernel: Layout
    output: Layout

    @classmethod
    def of_labels(cls, labels: Sequence[Sequence[str]]) -> Self:
        return cls(*map(Layout.of_labels, labels, _LETTERS))

    @classmethod
    def read(cls, body: str, _: object) -> Self:
        if found := _LAYOUTS.fullmatch(body):
            return cls.of_labels([part.replace(",", " ").split() for part in found.groups()])
        defaults = {name: () if name.endswith("s") else 0 for names in _RAW_NAMES for name in names}
        entries = _read_entries(body.strip().removeprefix("raw"), defaults)
        layouts = [Layout(*(entries[name] for name in names)) for names in _RAW_NAMES]
        if any(sorted(layout.order) != list(range(len(layout.order))) for layout in layouts):
            raise ValueError("expected each dimension of the input, the kernel and the output to have one role")
        return cls(*layouts)

    @property
    def body(self) -> str:
        return "{}x{}->{}".format(*map(Layout.spell, (self.input, self.kernel, self.output), _LETTERS))

    def render(self, show: Show) -> str:
        return f"#stablehlo.conv<{self.body}>"


register_attribute("stablehlo", _read_enumerator)
register_attribute("stablehlo.conv", ConvDimensions.read)
for _record in DotDimensions, GatherDimensions, ScatterDimensions:
    register_attribute(_record.mnemonic, _record.read)
