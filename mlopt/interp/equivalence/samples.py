"""Seeded inputs, and weights for resources that have no blob."""

from collections.abc import Iterator
from itertools import chain
from math import prod
from typing import NamedTuple
from zlib import crc32

import numpy as np

from mlopt.interfaces import FunctionLike
from mlopt.interp.conformity import as_builtin
from mlopt.interp.data import MAX_BYTES, Data, require_room
from mlopt.interp.faults import Unrunnable
from mlopt.interp.numbers import Array, Booleans, Complexes, Integers, lanes_of, numbers_of
from mlopt.ir import DYNAMIC, INDEX, DenseResourceAttr, RankedType, ShapedType, Type, element_type


class _Recipe(NamedTuple):
    """Dynamic dimension `d` has size `size + d * slope`. Integers are drawn from `integers`, and indices too."""

    size: int
    slope: int
    integers: range


# A function may assume much about its inputs, so the recipes go from bold to timid.
_RECIPES = (
    _Recipe(5, 0, range(-100, 100)),
    _Recipe(4, 0, range(4)),
    _Recipe(3, 1, range(1, 3)),
    _Recipe(16, 0, range(1, 9)),
    _Recipe(1, 0, range(1)),
    _Recipe(8, 0, range(1, 2)),
)


TRIALS = len(_RECIPES)
_MAX_BORROWED_SIZES = 12


def sample_inputs(function: FunctionLike) -> Iterator[list[Data]]:
    """`TRIALS` sets of inputs, then more for when none will do: a dynamic size may have to equal a static one."""
    types = list(map(as_builtin, function.signature.inputs))
    for trial, recipe in enumerate(chain(_RECIPES, _borrowing_recipes(function)) if types else _RECIPES[:1]):
        yield [Data(_sample(type, recipe, trial, position)) for position, type in enumerate(types)]


def _borrowing_recipes(function: FunctionLike) -> Iterator[_Recipe]:
    if any(isinstance(type, ShapedType) and not type.has_static_shape for type in function.signature.inputs):
        types = [type for op in function.walk() for type in op.operand_types if isinstance(type, RankedType)]
        sizes = sorted({size for type in types for size in type.shape} - {DYNAMIC})
        yield from (_Recipe(size, 0, range(1)) for size in sizes[:_MAX_BORROWED_SIZES])


def _sample(type: Type, recipe: _Recipe, trial: int, position: int) -> Array:
    numbers = numbers_of(type)
    if str(type) == "!shape.witness":
        return np.asarray(True, numbers.dtype)
    if not numbers.width:
        raise Unrunnable(f"cannot make up an input of type '{type}'")
    shape: tuple[int, ...] = ()
    if isinstance(type, ShapedType):
        declared = type.shape if isinstance(type, RankedType) else (DYNAMIC, DYNAMIC)
        shape = tuple(recipe.size + dim * recipe.slope if n == DYNAMIC else n for dim, n in enumerate(declared))
        shape += lanes_of(type)
    require_room(prod(shape), np.dtype(np.float64))
    if isinstance(numbers, Booleans):
        # Each odd trial takes the branches that the one before did not.
        return numbers.wrap(np.random.default_rng([trial // 2, position]).integers(2, size=shape) + trial)
    random = np.random.default_rng([trial, position])
    if isinstance(numbers, Integers):
        drawn = random.integers(recipe.integers.start, recipe.integers.stop, shape)
        return numbers.wrap(abs(drawn) % 6 if element_type(type) is INDEX and recipe.integers.start < 0 else drawn)
    real = random.uniform(-2 if trial < 3 else 0.25, 2, shape)
    return numbers.wrap(real + 1j * random.uniform(-2, 2, shape) if isinstance(numbers, Complexes) else real)


class SeededWeights:
    """Weights that depend only on a resource's name and type, scaled so that a deep network stays finite."""

    def __init__(self) -> None:
        self._made: dict[tuple[str, Type], Array] = {}
        self.bytes = 0

    def __call__(self, attr: DenseResourceAttr) -> Array:
        key, numbers, shape = (attr.resource.name, attr.type), numbers_of(attr.type), attr.type.shape
        if key not in self._made:
            if (total := self.bytes + prod(shape) * numbers.dtype.itemsize) > MAX_BYTES // 4:
                raise Unrunnable(f"the weights take more than {MAX_BYTES // 4 >> 30} GiB")
            self.bytes = total
            drawn = np.random.default_rng(crc32(key[0].encode(errors="replace"))).random(shape, np.float32)
            if isinstance(numbers, Integers):
                self._made[key] = numbers.wrap(drawn < 0.5)
            else:
                # A vector may be a variance, so it is positive.
                scaled = (drawn - 0.5) * (12 / max(prod(shape[1:]), 1)) ** 0.5 if shape[1:] else drawn + 0.5
                self._made[key] = numbers.wrap(scaled)
        return self._made[key]
