"""Bufferization of affine loops and conditionals that carry tensors."""

from mlopt.dialects.affine.ops import AffineForOp, AffineIfOp, AffineYieldOp
from mlopt.interfaces.bufferization.control_flow import ChoiceModel, ForModel, YieldModel
from mlopt.interfaces.bufferization.model import bufferizable

bufferizable(ForModel[AffineForOp])
bufferizable(ChoiceModel[AffineIfOp])
bufferizable(YieldModel[AffineYieldOp])
