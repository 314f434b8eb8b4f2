"""Bufferization of `shape.assuming`."""

from mlopt.dialects.shape.ops import AssumingOp, AssumingYieldOp
from mlopt.interfaces.bufferization.control_flow import ChoiceModel, YieldModel
from mlopt.interfaces.bufferization.model import bufferizable

bufferizable(ChoiceModel[AssumingOp])
bufferizable(YieldModel[AssumingYieldOp])
