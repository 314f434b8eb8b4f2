"""Bufferization of affine loops and conditionals that carry tensors."""

from mlopt.dialects.affine.ops import AffineForOp, AffineIfOp, AffineYieldOp
from mlopt.dialects.bufferization.control_flow import ChoiceModel, ForModel, YieldModel
from mlopt.interfaces.bufferization.model import bufferizable


@bufferizable
class AffineForModel(ForModel[AffineForOp]):
    pass


@bufferizable
class AffineIfModel(ChoiceModel[AffineIfOp]):
    pass


@bufferizable
class AffineYieldModel(YieldModel[AffineYieldOp]):
    pass
