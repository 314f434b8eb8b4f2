"""Finding the tensor or the memref twin of an op, without importing both dialects."""

from mlopt.ir import TensorType, Type
from mlopt.ods import Op, find_op


def op_for(shaped: Type, mnemonic: str) -> type[Op]:
    """`tensor.<mnemonic>` or `memref.<mnemonic>`, whichever works on `shaped`."""
    found = find_op(f"{'tensor' if isinstance(shaped, TensorType) else 'memref'}.{mnemonic}")
    assert found, mnemonic
    return found
