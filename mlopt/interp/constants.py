"""The values of constant attributes."""

from collections.abc import Callable

import numpy as np

from mlopt.interp.data import Data
from mlopt.interp.faults import Fault, Unrunnable
from mlopt.interp.numbers import Array, numbers_of
from mlopt.ir import Attribute, DenseElementsAttr, DenseResourceAttr, FloatAttr, IntegerAttr
from mlopt.ir.elements import is_number

Weights = Callable[[DenseResourceAttr], Array]
"""Supplies the elements of a resource that has no blob."""


def no_weights(attr: DenseResourceAttr) -> Array:
    raise Unrunnable(f"the file has no blob for the resource '{attr.resource.name}'")


def decode(attr: Attribute, weights: Weights) -> Data:
    if isinstance(attr, IntegerAttr):
        return Data(numbers_of(attr.type).wrap(attr.value))
    if isinstance(attr, FloatAttr):
        return Data(numbers_of(attr.type).from_bits(np.asarray(attr.bits, np.uint64)))
    if isinstance(attr, DenseElementsAttr):
        elements = numbers_of(attr.type).from_bytes(attr.data)
        if attr.is_splat:
            return Data(np.broadcast_to(elements.reshape(()), attr.type.shape))
        return Data(elements.reshape(attr.type.shape))
    if isinstance(attr, DenseResourceAttr) and is_number(attr.type.element):
        return Data(_resource(attr, weights))
    raise Unrunnable(f"cannot compute with the constant {attr}")


def _resource(attr: DenseResourceAttr, weights: Weights) -> Array:
    numbers = numbers_of(attr.type)
    try:
        blob = attr.resource.data()
        return weights(attr) if blob is None else numbers.from_bytes(blob).reshape(attr.type.shape)
    except ValueError:
        raise Fault(f"the blob of the resource '{attr.resource.name}' does not hold a '{attr.type}'") from None
