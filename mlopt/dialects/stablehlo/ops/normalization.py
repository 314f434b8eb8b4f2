"""Batch normalization, which PyTorch's exporters print."""

from collections.abc import Sequence

from mlopt.dialects.stablehlo.ops.base import HloOp, Tensor, category_of
from mlopt.interfaces import NoEffects
from mlopt.ir import FloatAttr
from mlopt.ods import Attr, Int64, Operand, Result


class BatchNormOp(HloOp, NoEffects):
    """(operand - mean) / sqrt(variance + epsilon) * scale + offset, with one of each for every feature."""

    operand: Operand[Tensor]
    scale: Operand[Tensor]
    offset: Operand[Tensor]
    epsilon: Attr[FloatAttr]
    feature_index: Attr[Int64]
    output: Result[Tensor]

    def verify(self) -> None:
        type = self.operand.type
        self.require(category_of(type) == "float", f"takes float elements, but got '{type.element}'")
        self.require_dims("feature_index", [self.feature_index], type.rank)
        self.require_types("its result", [self.output.type], [type])
        vectors = self.operand_types[1:] + self.result_types[1:]
        self.require_types("its vectors", vectors, [type.replace(shape=(type.shape[self.feature_index],))] * 4)


class BatchNormInferenceOp(BatchNormOp, name="stablehlo.batch_norm_inference"):
    """Normalizes by a mean and a variance that are given."""

    mean: Operand[Tensor]
    variance: Operand[Tensor]


class BatchNormTrainingOp(BatchNormOp, name="stablehlo.batch_norm_training"):
    """Normalizes by the operand's own mean and variance, and returns those too."""

    batch_mean: Result[Tensor]
    batch_var: Result[Tensor]

    def result_names(self) -> Sequence[str]:
        return "output", "batch_mean", "batch_var"
