"""From StableHLO and chlo to linalg, tensor, scf and arith."""

from mlopt.convert.stablehlo.arguments import protect_arguments
from mlopt.convert.stablehlo.driver import lower_stablehlo, prepare_stablehlo

__all__ = ["lower_stablehlo", "prepare_stablehlo", "protect_arguments"]
