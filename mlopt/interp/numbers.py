"""How NumPy holds the elements of each type."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlopt.interp.faults import Unrunnable
from mlopt.interp.rounding import as_doubles, odd_single
from mlopt.ir import ComplexType, FloatType, IndexType, IntegerType, ShapedType, Type, VectorType
from mlopt.limits import temporary_cache

Array = NDArray[Any]
"""An array, or a NumPy scalar in place of one of rank 0."""

_NATIVE_FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}


class Numbers:
    """The elements of one type. This base holds those that are not numbers, such as memrefs, as objects."""

    def __init__(self, dtype: Any = object, width: int = 0) -> None:
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.width = width

    @property
    def stored(self) -> np.dtype[Any]:
        """What an element is in a buffer of bytes."""
        return self.dtype

    def wrap(self, array: Any) -> Array:
        """The nearest elements: floats are rounded, and integers wrap around."""
        return np.asarray(array, self.dtype)

    def widen(self, array: Array) -> Array:
        """The same numbers in a dtype that NumPy can compute with. Integers are read as their type says."""
        return array

    def signed(self, array: Array) -> Array:
        return array

    def unsigned(self, array: Array) -> Array:
        """The bits of each element, as an unsigned integer."""
        return array.view(f"u{self.dtype.itemsize}")

    def from_bits(self, bits: Array) -> Array:
        return np.asarray(bits).astype(f"u{self.dtype.itemsize}").view(self.dtype)

    def from_bytes(self, data: bytes) -> Array:
        return np.frombuffer(data, self.dtype)


class Floats(Numbers):
    def wrap(self, array: Any) -> Array:
        array = np.asarray(array)
        if array.dtype == self.dtype or (self.width >= 32 and not array.dtype.hasobject):
            return super().wrap(array)
        if array.dtype != np.float32:
            # ml_dtypes converts by way of f32, and NumPy a Python integer by way of f64.
            array = as_doubles(array, is_final=self.width == 64)
            array = odd_single(array) if self.width < 32 else array
        return super().wrap(array)

    def widen(self, array: Array) -> Array:
        return array if self.width >= 32 else array.astype(np.float32)


class Complexes(Numbers):
    pass


class Integers(Numbers):
    """Integers of up to 64 bits, extended to fill the smallest dtype that holds them."""

    def __init__(self, width: int, is_unsigned: bool = False) -> None:
        size = next(size for size in (1, 2, 4, 8) if width <= 8 * size)
        self._signed, self._unsigned = np.dtype(f"i{size}"), np.dtype(f"u{size}")
        super().__init__(self._unsigned if is_unsigned else self._signed, width)
        self._spare = 8 * size - width

    def _extend(self, array: Array, dtype: np.dtype[Any]) -> Array:
        array = array.astype(dtype, copy=False)
        return array << self._spare >> self._spare if self._spare else array

    def wrap(self, array: Any) -> Array:
        array = np.asarray(array)
        if array.dtype.hasobject:
            array = np.asarray(array & (2**64 - 1), np.uint64)
        return self._extend(array, self.dtype)

    def signed(self, array: Array) -> Array:
        return array if self.dtype is self._signed else self._extend(array, self._signed)

    def unsigned(self, array: Array) -> Array:
        return self._extend(array, self._unsigned)

    def from_bits(self, bits: Array) -> Array:
        return self.wrap(bits)

    def from_bytes(self, data: bytes) -> Array:
        size = max((self.width + 7) // 8, 1)
        if size == self.dtype.itemsize:
            return self.wrap(np.frombuffer(data, f"u{size}"))
        numbers = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
        return self.wrap(np.array(numbers, object))


class Indices(Integers):
    """Indices of any width fill 64 bits, so that they mix with sizes and positions."""

    def __init__(self, width: int) -> None:
        if not 8 <= width <= 64:
            raise Unrunnable(f"cannot compute with an index of {width} bits, which the data layout asks for")
        super().__init__(64)
        self.width, self._spare = width, 64 - width

    @property
    def stored(self) -> np.dtype[Any]:
        return Integers(self.width).dtype


class Booleans(Integers):
    def __init__(self) -> None:
        super().__init__(1)
        self.dtype = np.dtype(bool)

    def wrap(self, array: Any) -> Array:
        array = np.asarray(array)
        return array if array.dtype == bool else np.asarray(array & 1, bool)

    def widen(self, array: Array) -> Array:
        return self.unsigned(array)


class WideIntegers(Integers):
    """Integers of more than 64 bits, as Python's own."""

    def __init__(self, width: int, is_unsigned: bool) -> None:
        Numbers.__init__(self, object, width)
        self._is_unsigned = is_unsigned

    def wrap(self, array: Any) -> Array:
        exact = np.asarray(array).astype(object) if isinstance(array, np.generic) else np.asarray(array, object)
        return self.unsigned(exact) if self._is_unsigned else self.signed(exact)

    def signed(self, array: Array) -> Array:
        half = 1 << (self.width - 1)
        return np.asarray((array + half) % (2 * half) - half, object)

    def unsigned(self, array: Array) -> Array:
        return np.asarray(array % (1 << self.width), object)

    def from_bytes(self, data: bytes) -> Array:
        size = (self.width + 7) // 8
        return self.wrap([int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)])


@temporary_cache
def numbers_of(type: Type, index_width: int = 64) -> Numbers:
    """The numbers in a scalar, a vector, or a tensor or memref of either.

    The dtype does not depend on `index_width`. Arithmetic does, and so asks `Machine.numbers`.
    """
    if isinstance(type, ShapedType):
        is_nested = isinstance(type.element, ShapedType) and not isinstance(type.element, VectorType)
        return Numbers() if is_nested else numbers_of(type.element, index_width)
    if isinstance(type, IndexType):
        return Indices(index_width)
    if isinstance(type, IntegerType):
        if type.width == 1 and type.is_signless:
            return Booleans()
        return (WideIntegers if type.width > 64 else Integers)(type.width, type.signedness == "u")
    if isinstance(type, FloatType):
        return Floats(_float_dtype(type), type.width)
    if isinstance(type, ComplexType):
        if not isinstance(type.element, FloatType) or type.element.name not in ("f32", "f64"):
            raise Unrunnable(f"cannot compute with '{type}'")
        return Complexes(f"c{type.element.width // 4}", 2 * type.element.width)
    return Numbers()


def _float_dtype(type: FloatType) -> Any:
    if type.name in _NATIVE_FLOATS:
        return _NATIVE_FLOATS[type.name]
    if type.width > 16:
        raise Unrunnable(f"cannot compute with '{type}'")
    import ml_dtypes

    return getattr(ml_dtypes, "bfloat16" if type.name == "bf16" else f"float{type.width}_{type.name[2:].lower()}")


def lanes_of(type: ShapedType) -> tuple[int, ...]:
    """The trailing dimensions that an array needs for elements that are vectors."""
    return type.element.shape if isinstance(type.element, VectorType) else ()
