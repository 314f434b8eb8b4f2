"""`linalg.softmax`."""

import numpy as np

from mlopt.dialects.linalg.ops import SoftmaxOp
from mlopt.interp import Data, Machine, Runtime, numbers_of, require_same_shape, semantics


@semantics
def softmax(op: SoftmaxOp, run: Machine) -> list[Runtime]:
    source, output, axis = run.shaped(op.input).read(), run.shaped(op.output), op.dimension
    require_same_shape("the input and the output", source.shape, output.shape)
    array = source.array.astype(np.float64)
    powers = np.exp(array - array.max(axis, keepdims=True, initial=-np.inf))
    marks = None if source.marks is None else np.broadcast_to(source.marks.max(axis, keepdims=True), source.shape)
    result = Data(numbers_of(op.output.type).wrap(powers / powers.sum(axis, keepdims=True)), marks)
    if isinstance(output, Data):
        return [result]
    output.write(..., result)
    return []
