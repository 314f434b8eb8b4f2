"""From the affine dialect to arith, memref, scf and vector."""

from mlopt.convert.affine_to_scf.ops import lower_affine

__all__ = ["lower_affine"]
