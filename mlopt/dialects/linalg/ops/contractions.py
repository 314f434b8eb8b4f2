"""Named ops that accumulate: products, convolutions and poolings.

Each is a row `loops: inputs -> init` with a letter for each loop. A loop that the init lacks is a reduction.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from mlopt.dialects.linalg.ops.indexing import Maps
from mlopt.dialects.linalg.ops.named import MEMOIZED_MAPS, Attrs, NamedOp, casts_unsigned
from mlopt.dialects.linalg.ops.payloads import BINARY, PayloadBuilder
from mlopt.dialects.linalg.ops.structured import StructuredOp
from mlopt.ir import I64, AffineDim, AffineExpr, AffineMap, ArrayAttr, Attribute, DenseElementsAttr, Type, Value
from mlopt.limits import temporary_cache
from mlopt.ods import AttrKind, OptionalAttr, optional, reads_anywhere
from mlopt.ods.op import deferred_family

_PRODUCTS = {
    "dot": "k: k, k -> ",
    "matvec": "mk: mk, k -> m",
    "vecmat": "nk: k, kn -> n",
    "batch_matvec": "bmk: bmk, bk -> bm",
    "batch_vecmat": "bnk: bk, bkn -> bn",
    "mmt4d": "mnkxyz: mkxz, nkyz -> mnxy",
    "batch_mmt4d": "bmnkxyz: bmkxz, bnkyz -> bmnxy",
}
MATMUL = "mnk: mk, kn -> mn"
BATCH_MATMUL = "bmnk: bmk, bkn -> bmn"

# A capital runs over the window of its small letter. In the image, `h` means `h * stride + H * dilation`.
_PLAIN_CONVOLUTIONS = {
    "conv_1d": "wW: w, W -> w",
    "conv_2d": "hwHW: hw, HW -> hw",
    "conv_3d": "dhwDHW: dhw, DHW -> dhw",
}
_CONVOLUTIONS = {
    "conv_1d_ncw_fcw": "nfwcW: ncw, fcW -> nfw",
    "conv_1d_nwc_wcf": "nwfWc: nwc, Wcf -> nwf",
    "conv_2d_nchw_fchw": "nfhwcHW: nchw, fcHW -> nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcHW: ngchw, fgcHW -> ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcHW: ngchw, gfcHW -> ngfhw",
    "conv_2d_nhwc_fhwc": "nhwfHWc: nhwc, fHWc -> nhwf",
    "conv_2d_nhwc_hwcf": "nhwfHWc: nhwc, HWcf -> nhwf",
    "conv_2d_nhwgc_gfhwc": "nhwgfHWc: nhwgc, gfHWc -> nhwgf",
    "conv_3d_ncdhw_fcdhw": "nfdhwcDHW: ncdhw, fcDHW -> nfdhw",
    "conv_3d_ndhwc_dhwcf": "ndhwfDHWc: ndhwc, DHWcf -> ndhwf",
    "depthwise_conv_1d_ncw_cw": "nwcW: ncw, cW -> ncw",
    "depthwise_conv_1d_nwc_wc": "nwcW: nwc, Wc -> nwc",
    "depthwise_conv_1d_nwc_wcm": "nwcmW: nwc, Wcm -> nwcm",
    "depthwise_conv_2d_nchw_chw": "nhwcHW: nchw, cHW -> nchw",
    "depthwise_conv_2d_nhwc_hwc": "nhwcHW: nhwc, HWc -> nhwc",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmHW: nhwc, HWcm -> nhwcm",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwDHWc: ncdhw, cDHW -> ncdhw",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwDHWc: ndhwc, DHWc -> ndhwc",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmDHWc: ndhwc, DHWcm -> ndhwcm",
}
_WITH_QUANTIZED_FORM = (
    "conv_2d_nchw_fchw", "conv_2d_ngchw_gfchw", "conv_2d_nhwc_fhwc", "conv_2d_nhwc_hwcf", "conv_2d_nhwgc_gfhwc",
    "conv_3d_ndhwc_dhwcf", "depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwcm",
)  # fmt: skip

_REDUCERS = {"sum": "add", "max": "max_signed", "min": "min_signed"}
_POOLINGS = {
    "ncw": ("ncwW: ncw, W -> ncw", "sum max"),
    "nwc": ("nwcW: nwc, W -> nwc", "sum max min max_unsigned min_unsigned"),
    "nchw": ("nchwHW: nchw, HW -> nchw", "sum max"),
    "nhwc": ("nhwcHW: nhwc, HW -> nhwc", "sum max min max_unsigned min_unsigned"),
    "ndhwc": ("ndhwcDHW: ndhwc, DHW -> ndhwc", "sum max min"),
}


def _windows(row: str) -> str:
    return "".join(filter(str.isupper, row.partition(":")[0]))


def _with_zero_points(row: str) -> str:
    return row.replace(" ->", ", , ->")


@temporary_cache
def maps_of(row: str, strides: Attribute | None = None, dilations: Attribute | None = None) -> Maps:
    loops, _, operands = row.replace("->", ",").replace(" ", "").partition(":")
    dims: dict[str, AffineExpr] = {letter: AffineDim(position) for position, letter in enumerate(loops)}
    image_dims = dict(dims)
    for axis, window in enumerate(_windows(row)):
        stride, dilation = (
            attr.integers()[axis] if isinstance(attr, DenseElementsAttr) else 1 for attr in (strides, dilations)
        )
        image_dims[window.lower()] = dims[window.lower()] * stride + dims[window] * dilation
    return tuple(
        AffineMap(len(loops), 0, tuple((dims if index else image_dims)[letter] for letter in letters))
        for index, letters in enumerate(operands.split(","))
    )


class MultiplyAdd(NamedOp):
    """init += lhs * rhs, in the type of the init. With four inputs, the last two are subtracted from the first two."""

    @classmethod
    def num_inputs(cls, attrs: Attrs) -> int:
        return 2

    @classmethod
    def compute(cls, builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        *inputs, total = args
        unsigned, factors = casts_unsigned(attrs), []
        for side in (0, 1):
            factor, *zero_point = (builder.cast(value, total.type, unsigned) for value in inputs[side::2])
            factors.append(builder.call("sub", factor, *zero_point) if zero_point else factor)
        return builder.call("add", total, builder.call("mul", *factors))


class RowOp(MultiplyAdd):
    row: ClassVar[str]

    @classmethod
    def num_inputs(cls, attrs: Attrs) -> int:
        return cls.row.count(",") + 1

    @classmethod
    def maps_given(cls, attrs: Attrs) -> Maps:
        return maps_of(cls.row)

    @classmethod
    def implied_attrs(cls, types: Sequence[Type], attrs: Attrs) -> Attrs:
        return {MEMOIZED_MAPS: ArrayAttr(cls.maps_given(attrs))}

    @property
    def maps(self) -> Maps:
        return self.maps_given(self.attrs)


class Contraction(StructuredOp):
    """Sums products of two inputs. Only the generic form can give it a payload that does not."""

    @reads_anywhere
    def verify_regions(self) -> None:
        if self.segments != (2, 1):
            raise self.loc.error("expected op with 2 inputs and 1 output")
        if self.is_parallel:
            raise self.loc.error("expected at least 1 reduction")
        if not all(indexing.is_projected_permutation for indexing in self.maps):
            raise self.loc.error("expected indexing maps to be projected permutations")
        if not self._sums_products():
            raise self.loc.error("expected add/mul op in the body")

    def _sums_products(self) -> bool:
        lhs, rhs, total = self.payload.args
        add = _before_casts(self.payload.terminator.operand_uses[0].value).op
        terms = [_before_casts(value) for value in add.operands] if add else []
        if not add or len(terms) != 2 or total not in terms:
            return False
        multiply = terms[terms[0] is total].op
        if not multiply or (multiply.name, add.name) not in zip(BINARY["mul"], BINARY["add"], strict=True):
            return False
        return set(map(_before_casts, multiply.operands)) == {lhs, rhs}


def _before_casts(value: Value) -> Value:
    block = value.block
    while value.op and len(value.op.operand_uses) == 1 and value.op.block is block:
        source = value.op.operand_uses[0].value
        if source.op and (source.op.block is not block or not source.op.is_before(value.op)):
            break
        value = source
    return value


class ProductOp(RowOp, Contraction): ...


def _steps(rank: int) -> AttrKind:
    return AttrKind(
        f"64-bit signless int elements attribute of shape [{rank}]",
        lambda attr: isinstance(attr, DenseElementsAttr) and attr.type.element is I64 and attr.type.shape == (rank,),
    )


Steps1D = Annotated[Attribute, _steps(1)]
Steps2D = Annotated[Attribute, _steps(2)]
Steps3D = Annotated[Attribute, _steps(3)]


class WindowOp(RowOp):
    """Slides a window over its first input, by `strides`, with gaps of `dilations`."""

    @classmethod
    def maps_given(cls, attrs: Attrs) -> Maps:
        return maps_of(cls.row, attrs.get("strides"), attrs.get("dilations"))

    def verify(self) -> None:
        # A step of zero drops a loop from the sum that indexes the image.
        if self.maps[0].used_dims != maps_of(self.row)[0].used_dims:
            raise self.loc.error("unexpected input index map for convolutions")


class Window1DOp(WindowOp):
    strides: OptionalAttr[Steps1D] = optional()
    dilations: OptionalAttr[Steps1D] = optional()


class Window2DOp(WindowOp):
    strides: OptionalAttr[Steps2D] = optional()
    dilations: OptionalAttr[Steps2D] = optional()


class Window3DOp(WindowOp):
    strides: OptionalAttr[Steps3D] = optional()
    dilations: OptionalAttr[Steps3D] = optional()


def _pooling(function: str) -> object:
    def compute(builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        image, _, total = args
        return builder.call(function, total, builder.cast(image, total.type, function.endswith("unsigned")))

    return staticmethod(compute)


def _formula(row: str, reducer: str | None) -> str:
    """The row as an assignment, such as `init[m] += lhs[m, k] * rhs[k]`."""
    image, kernel, *zero_points, init = map(", ".join, row.replace("->", ",").replace(" ", "").split(":")[1].split(","))
    for window in _windows(row):
        image = image.replace(window.lower(), f"{window.lower()} + {window}")
    if reducer:
        return f"`init[{init}]` combined with each `image[{image}]` by `{reducer}`"
    product = "(lhs[{}] - lhs_zero) * (rhs[{}] - rhs_zero)" if zero_points else "lhs[{}] * rhs[{}]"
    return f"`init[{init}] += {product.format(image, kernel)}`"


def _declare(name: str, row: str, base: type[RowOp] | None = None, reducer: str | None = None) -> None:
    """Without a `base`, the op has strides and dilations. With a `reducer`, it is a pooling."""
    summary = _formula(row, reducer) + ("." if base else ", with strides and dilations.")
    base = base or (Window1DOp, Window2DOp, Window3DOp)[len(_windows(row)) - 1]
    members = {"compute": _pooling(reducer)} if reducer else {}
    deferred_family(base, f"linalg.{name}", row=row, __doc__=summary, **members)


def _declare_all() -> None:
    for name, row in _PRODUCTS.items():
        _declare(name, row, ProductOp)
    for name, row in (("quantized_matmul", MATMUL), ("quantized_batch_matmul", BATCH_MATMUL)):
        _declare(name, _with_zero_points(row), RowOp)
    for name, row in _PLAIN_CONVOLUTIONS.items():
        _declare(name, row, RowOp)
    for name, row in _CONVOLUTIONS.items():
        _declare(name, row)
    for name in _WITH_QUANTIZED_FORM:
        _declare(f"{name}_q", _with_zero_points(_CONVOLUTIONS[name]))
    for layout, (row, kinds) in _POOLINGS.items():
        for kind in kinds.split():
            _declare(f"pooling_{layout}_{kind}", row, reducer=_REDUCERS.get(kind, kind))


_declare_all()
