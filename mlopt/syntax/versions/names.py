"""Ops that were renamed."""

from mlopt.ir import AffineMap, ArrayAttr, Attribute, EnumAttr
from mlopt.ods import Op, find_op
from mlopt.syntax.versions.rows import Declaration, Difference


class Renamed(Difference):
    def __init__(self, release: int, old: str, name: str, **implied: Attribute) -> None:
        """`implied` is what the old name said that now takes an attribute. Such a name is only read."""
        super().__init__(release, name, f"Called `{old}`" + "".join(f", for one value of `{key}`" for key in implied))
        self.old = old
        self.implied = implied

    def declare(self, declaration: Declaration) -> None:
        if not self.implied:
            declaration.name = self.old


def _maps(*operands: str) -> Attribute:
    """From the loops that index each operand of a product."""
    loops = operands[-1] + "k"
    return ArrayAttr(tuple(AffineMap.of_dims(len(loops), list(map(loops.index, operand))) for operand in operands))


ROWS = (
    Renamed(16, "math.abs", "math.absf"),
    Renamed(17, "scf.foreach_thread", "scf.forall"),
    Renamed(17, "scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"),
    Renamed(18, "arith.maxf", "arith.maximumf"),
    Renamed(18, "arith.minf", "arith.minimumf"),
    Renamed(20, "linalg.matmul_unsigned", "linalg.matmul", cast=EnumAttr("linalg.type_fn", "cast_unsigned")),
    Renamed(21, "bufferization.to_memref", "bufferization.to_buffer"),
    Renamed(21, "tensor.pack", "linalg.pack"),
    Renamed(21, "tensor.unpack", "linalg.unpack"),
    Renamed(22, "linalg.matmul_transpose_a", "linalg.matmul", indexing_maps=_maps("km", "kn", "mn")),
    Renamed(22, "linalg.matmul_transpose_b", "linalg.matmul", indexing_maps=_maps("mk", "nk", "mn")),
    Renamed(22, "linalg.batch_matmul_transpose_a", "linalg.batch_matmul", indexing_maps=_maps("bkm", "bkn", "bmn")),
    Renamed(22, "linalg.batch_matmul_transpose_b", "linalg.batch_matmul", indexing_maps=_maps("bmk", "bnk", "bmn")),
)

_BY_OLD_NAME = {row.old: row for row in ROWS}


def renamed_op(old: str) -> tuple[type[Op] | None, dict[str, Attribute]]:
    """The class of the op that had this name, if any, and the attributes that the name implied."""
    row = _BY_OLD_NAME.get(old)
    return (find_op(row.ops[0]), dict(row.implied)) if row else (None, {})
