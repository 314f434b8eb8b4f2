"""Ops and enum cases that were renamed."""

from typing import Any

from mlopt.ir import AffineMap, ArrayAttr, Attribute, EnumAttr

RENAMED_OPS = {
    "arith.maxf": "arith.maximumf",
    "arith.minf": "arith.minimumf",
    "bufferization.to_memref": "bufferization.to_buffer",
    "linalg.batch_matmul_transpose_a": "linalg.batch_matmul",
    "linalg.batch_matmul_transpose_b": "linalg.batch_matmul",
    "linalg.matmul_transpose_a": "linalg.matmul",
    "linalg.matmul_transpose_b": "linalg.matmul",
    "linalg.matmul_unsigned": "linalg.matmul",
    "math.abs": "math.absf",
    "scf.foreach_thread": "scf.forall",
    "scf.foreach_thread.perform_concurrently": "scf.forall.in_parallel",
    "tensor.pack": "linalg.pack",
    "tensor.unpack": "linalg.unpack",
}

RENAMED_CASES = {"maxf": "maximumf", "minf": "minimumf"}
# vector.reduction alone was lowered to intrinsics that skip a NaN, and not to arith.maxf and arith.minf.
_RENAMED_REDUCTIONS = {"maxf": "maxnumf", "minf": "minnumf"}

# The loops that index each operand.
_TRANSPOSED = {
    "linalg.matmul_transpose_a": ("km", "kn", "mn"),
    "linalg.matmul_transpose_b": ("mk", "nk", "mn"),
    "linalg.batch_matmul_transpose_a": ("bkm", "bkn", "bmn"),
    "linalg.batch_matmul_transpose_b": ("bmk", "bnk", "bmn"),
}


def implied_attrs(old_name: str) -> dict[str, Attribute]:
    """What the old name said that now takes an attribute."""
    if old_name == "linalg.matmul_unsigned":
        return {"cast": EnumAttr("linalg.type_fn", "cast_unsigned")}
    if operands := _TRANSPOSED.get(old_name):
        loops = operands[-1] + "k"
        maps = [AffineMap.of_dims(len(loops), [loops.index(loop) for loop in operand]) for operand in operands]
        return {"indexing_maps": ArrayAttr(tuple(maps))}
    return {}


def current_case(case: Any, op_name: str = "") -> Any:
    """The present name of an enum case, or the attribute with that name. Anything else is returned as it is."""
    if isinstance(case, EnumAttr):
        return case.replace(value=current_case(case.value, op_name))
    renamed = _RENAMED_REDUCTIONS if op_name == "vector.reduction" else RENAMED_CASES
    return renamed.get(case, case) if isinstance(case, str) else case
