"""What a type alone tells about casts, sizes and ranks."""

from mlopt.dialects.common.casts import Conversion
from mlopt.dialects.common.sizes import DimLike, RankLike
from mlopt.interfaces import Mixed
from mlopt.ir import DYNAMIC, RankedType, index_attr
from mlopt.rewrite import Folded, folder


def folded_index(index: Mixed) -> Folded:
    return index_attr(index) if isinstance(index, int) else index


@folder
def fold_identity_conversion(op: Conversion) -> Folded:
    return op.source if op.source.type is op.dest.type else None


def static_size(op: DimLike) -> Folded:
    size = DYNAMIC if op.dim is None else op.source.shape[op.dim]
    return None if size == DYNAMIC else index_attr(size)


@folder
def fold_rank(op: RankLike) -> Folded:
    (type,) = op.operand_types
    return index_attr(type.rank) if isinstance(type, RankedType) else None
