"""Bufferization of `shape.assuming`."""

from mlopt.dialects.bufferization.control_flow import ChoiceModel, YieldModel
from mlopt.dialects.bufferization.model import bufferizable
from mlopt.dialects.shape.ops import AssumingOp, AssumingYieldOp


@bufferizable
class AssumingModel(ChoiceModel[AssumingOp]):
    pass


@bufferizable
class AssumingYieldModel(YieldModel[AssumingYieldOp]):
    pass
