"""Sums of products: dot products, convolutions and Fourier transforms."""

from collections.abc import Sequence
from typing import Any

from mlopt.dialects.stablehlo.ops.attributes import (
    ConvDimensions,
    Dims,
    DotDimensions,
    FftType,
    Padding,
    Precisions,
    Switches,
)
from mlopt.dialects.stablehlo.ops.base import SIGNATURE, HloOp, Integers, Tensor, category_of, other_dims
from mlopt.dialects.stablehlo.ops.windows import Sliding, WindowOp
from mlopt.interfaces import NoEffects
from mlopt.ir import DYNAMIC, ComplexType, OpaqueAttr
from mlopt.ir.elements import scalar_type
from mlopt.ods import Attr, Int64, Operand, OptionalAttr, Result, optional
from mlopt.syntax import OpState, Printer


class ProductOp(HloOp, NoEffects):
    """The factors are converted to the result's type. Floats narrower than f32 are summed in f32."""

    lhs: Operand[Tensor]
    rhs: Operand[Tensor]
    precision_config: OptionalAttr[Precisions] = optional()
    result: Result[Tensor]

    @classmethod
    def parse_precision(cls, state: OpState, field: str, words: Sequence[str] | None) -> None:
        try:
            state.set(field, words)
        except ValueError as error:
            raise state.error(str(error)) from None

    def print_precision(self, printer: Printer, field: str) -> str:
        return "" if self.precision_config is None else f", precision = [{', '.join(self.precision_config)}]"

    def verify(self) -> None:
        self.require(len(self.precision_config or ()) <= 2, "expects at most one precision for each operand")


class DottingOp(ProductOp):
    """The result has the batch dimensions, then the other ones of lhs, then those of rhs."""

    @property
    def dims(self) -> DotDimensions:
        raise NotImplementedError

    @property
    def free_dims(self) -> tuple[list[int], list[int]]:
        dims = self.dims
        return (
            other_dims(self.lhs.rank, dims.lhs_batching_dimensions + dims.lhs_contracting_dimensions),
            other_dims(self.rhs.rank, dims.rhs_batching_dimensions + dims.rhs_contracting_dimensions),
        )

    def verify(self) -> None:
        dims, lhs, rhs = self.dims, self.lhs.shape, self.rhs.shape
        self.require_lengths(len(dims.lhs_batching_dimensions), rhs_batching=dims.rhs_batching_dimensions)
        self.require_lengths(len(dims.lhs_contracting_dimensions), rhs_contracting=dims.rhs_contracting_dimensions)
        left = dims.lhs_batching_dimensions + dims.lhs_contracting_dimensions
        right = dims.rhs_batching_dimensions + dims.rhs_contracting_dimensions
        self.require_dims("lhs", left, len(lhs))
        self.require_dims("rhs", right, len(rhs))
        for a, b in zip(left, right, strict=True):
            self.require_size(f"dimension {a} of lhs and dimension {b} of rhs", lhs[a], rhs[b])
        lhs_free, rhs_free = self.free_dims
        shape = [*(lhs[dim] for dim in (*dims.lhs_batching_dimensions, *lhs_free)), *(rhs[dim] for dim in rhs_free)]
        self.require_results(shape, self.result.type.element)


class DotOp(DottingOp, name="stablehlo.dot"):
    """The product of two vectors or matrices."""

    syntax = f"$lhs `,` $rhs `` custom<precision>($precision_config) {SIGNATURE}"

    @property
    def dims(self) -> DotDimensions:
        return DotDimensions((), (), (self.lhs.rank - 1,), (0,))

    def verify(self) -> None:
        self.require(max(self.lhs.rank, self.rhs.rank) <= 2, "expects vectors or matrices")


_ALGORITHM = "stablehlo.dot_algorithm"


class DotGeneralOp(DottingOp, name="stablehlo.dot_general"):
    """Sums products over pairs of contracting dimensions, for each index of the batching ones."""

    dot_dimension_numbers: Attr[DotDimensions]
    algorithm: OptionalAttr[OpaqueAttr] = optional()
    syntax = f"""
        $lhs `,` $rhs `,` custom<dot_options>($dot_dimension_numbers, $precision_config, $algorithm) {SIGNATURE}
    """

    @property
    def dims(self) -> DotDimensions:
        return self.dot_dimension_numbers

    @classmethod
    def parse_dot_options(cls, state: OpState, numbers: str, precision: str, algorithm: str, *parts: Any) -> None:
        batching, contracting, *options = parts
        state.set(numbers, DotDimensions(*map(tuple, [*(batching or ((), ())), *contracting])))
        for name, _, value in options:
            if name == "precision":
                cls.parse_precision(state, precision, value)
            else:
                state.set(algorithm, OpaqueAttr(_ALGORITHM + value))

    def print_dot_options(self, printer: Printer, numbers: str, precision: str, algorithm: str) -> str:
        dims = self.dims
        text = f"contracting_dims = {list(dims.lhs_contracting_dimensions)} x {list(dims.rhs_contracting_dimensions)}"
        if dims.lhs_batching_dimensions:
            text = (
                f"batching_dims = {list(dims.lhs_batching_dimensions)} x {list(dims.rhs_batching_dimensions)}, {text}"
            )
        text += self.print_precision(printer, precision)
        return f"{text}, algorithm = {self.algorithm.text.removeprefix(_ALGORITHM)}" if self.algorithm else text

    def verify(self) -> None:
        self.require(not self.algorithm or self.algorithm.text.startswith(f"{_ALGORITHM}<"), f"expects a #{_ALGORITHM}")


class ConvolvingOp(ProductOp, WindowOp):
    """Groups split the features or the batch of lhs, and the output features of rhs, and are joined by feature."""

    lhs_dilation: OptionalAttr[Dims] = optional()
    rhs_dilation: OptionalAttr[Dims] = optional()
    window_reversal: OptionalAttr[Switches] = optional()
    dimension_numbers: Attr[ConvDimensions]
    feature_group_count: Attr[Int64]
    batch_group_count: Attr[Int64]

    @property
    def spatial_rank(self) -> int:
        return len(self.dimension_numbers.input.spatial)

    @property
    def sliding(self) -> Sliding:
        return self.sliding_with(self.spatial_rank, self.lhs_dilation, self.rhs_dilation)

    @property
    def reversed_dims(self) -> list[int]:
        """The dimensions of rhs that run backwards."""
        return [
            d
            for d, flag in zip(self.dimension_numbers.kernel.spatial, self.window_reversal or (), strict=False)
            if flag
        ]

    def require_convolution(self, padding: Sequence[tuple[int, int]] | None) -> None:
        """`padding` is None if it is computed."""
        dims, rank = self.dimension_numbers, self.spatial_rank
        ranks = {
            len(dims.kernel.order),
            len(dims.output.order),
            *(v.rank for v in (self.lhs, self.rhs, self.result)),
        }
        self.require(ranks == {rank + 2}, f"expects its operands, its result and their layouts to have rank {rank + 2}")
        self.require_lengths(rank, window_reversal=self.window_reversal or (0,) * rank)
        batch, features, *extents = (self.lhs.shape[dim] for dim in dims.input.order)
        outputs, inputs, *window = (self.rhs.shape[dim] for dim in dims.kernel.order)
        by_feature, by_batch = self.feature_group_count, self.batch_group_count
        self.require(min(by_feature, by_batch) == 1, "expects positive group counts, of which one is 1")
        self._share("the output features", outputs, by_feature * by_batch)
        self.require_size(
            "the features of a group and of the kernel", self._share("the features", features, by_feature), inputs
        )
        counts = self.window_counts(extents, window, [(0, 0)] * rank if padding is None else padding, self.sliding)
        sizes = [self._share("the batch", batch, by_batch), outputs, *([DYNAMIC] * rank if padding is None else counts)]
        self.require_results(
            (size for _, size in sorted(zip(dims.output.order, sizes, strict=True))), self.result.type.element
        )

    def _share(self, what: str, size: int, groups: int) -> int:
        self.require(
            size == DYNAMIC or size % groups == 0, f"cannot split {what}, of size {size}, into {groups} groups"
        )
        return size if size == DYNAMIC else size // groups


_WINDOW_FIELDS = {
    "stride": "window_strides",
    "pad": "padding",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
    "reverse": "window_reversal",
}
_SWITCHES = {"false": 0, "true": 1, 0: 0, 1: 1}


class ConvolutionOp(ConvolvingOp, name="stablehlo.convolution"):
    """The dot product of rhs with each window of lhs."""

    padding: OptionalAttr[Padding] = optional()
    syntax = f"""
        `(` $lhs `,` $rhs `)` `dim_numbers` `=` custom<layouts>($dimension_numbers) `,` `window` `=`
        custom<window>({", ".join(f"${field}" for field in _WINDOW_FIELDS.values())}) {SIGNATURE}
    """

    @property
    def margins(self) -> Sequence[tuple[int, int]]:
        return self.padding or [(0, 0)] * self.spatial_rank

    @classmethod
    def parse_layouts(cls, state: OpState, field: str, *layouts: Sequence[str | int]) -> None:
        try:
            state.set(field, ConvDimensions.of_labels([list(map(str, labels)) for labels in layouts]))
        except ValueError as error:
            raise state.error(str(error)) from None

    def print_layouts(self, printer: Printer, field: str) -> str:
        return self.dimension_numbers.body

    @classmethod
    def parse_window(cls, state: OpState, *parts: Any) -> None:
        for word, *items in parts[len(_WINDOW_FIELDS) :]:
            if word not in _WINDOW_FIELDS:
                raise state.error(f"expected one of {', '.join(_WINDOW_FIELDS)} in the window, but found '{word}'")
            if word == "reverse":
                items = [None if isinstance(item, list) else _SWITCHES.get(item) for item in items]
            if not all(isinstance(i, list) and len(i) == 2 if word == "pad" else isinstance(i, int) for i in items):
                raise state.error(f"has a malformed '{word}' in its window")
            state.set(_WINDOW_FIELDS[word], items)

    def print_window(self, printer: Printer, *fields: str) -> str:
        def spell(word: str, item: Any) -> str:
            return ("false", "true")[item] if word == "reverse" else str(list(item) if word == "pad" else item)

        lists = {word: items for word, field in _WINDOW_FIELDS.items() if (items := getattr(self, field)) is not None}
        entries = (f"{word} = [{', '.join(spell(word, item) for item in items)}]" for word, items in lists.items())
        return f"{{{', '.join(entries)}}}"

    def verify(self) -> None:
        self.require_convolution(self.margins)


class DynamicConvOp(ConvolvingOp, name="stablehlo.dynamic_conv"):
    """`convolution`, with padding that is computed."""

    padding: Operand[Integers]

    def verify(self) -> None:
        self.require(self.padding.shape == (self.spatial_rank, 2), "expects two margins for each spatial dimension")
        self.require_convolution(None)


class FftOp(HloOp, NoEffects, name="stablehlo.fft"):
    """The discrete Fourier transform of the last dimensions, or its inverse. A real one keeps half of the last."""

    operand: Operand[Tensor]
    fft_type: Attr[FftType]
    fft_length: Attr[Dims]
    result: Result[Tensor]
    syntax = f"$operand `,` custom<the_word_type> `=` $fft_type `,` `length` `=` $fft_length {SIGNATURE}"

    @classmethod
    def parse_the_word_type(cls, state: OpState, word: str) -> None:
        if word != "type":
            raise state.error("expected 'type'")

    def print_the_word_type(self, printer: Printer) -> str:
        return "type"

    def verify(self) -> None:
        source, lengths, kind = self.operand.type, tuple(self.fft_length), self.fft_type
        self.require(1 <= len(lengths) <= min(source.rank, 3), "transforms one to three dimensions of its operand")
        self.require(min(lengths) >= 0, "cannot have a negative length")
        self.require(category_of(source) in ("float", "complex"), "takes float or complex elements")
        real, batch = scalar_type(source.element), source.shape[: -len(lengths)]
        signal = source.replace(shape=batch + lengths, element=real if "R" in kind else ComplexType(real))
        last = lengths[-1] and lengths[-1] // 2 + 1 if "R" in kind else lengths[-1]
        spectrum = source.replace(shape=(*batch, *lengths[:-1], last), element=ComplexType(real))
        wanted = [spectrum, signal] if kind.startswith("I") else [signal, spectrum]
        self.require_types("its operand and its result", [source, self.result.type], wanted)
