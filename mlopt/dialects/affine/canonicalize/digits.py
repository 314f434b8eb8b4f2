"""Folds and patterns for `affine.linearize_index` and `affine.delinearize_index`."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.dialects.affine.applied import Inputs
from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.affine.ops import AffineDelinearizeIndexOp as Delinearize
from mlopt.dialects.affine.ops import AffineLinearizeIndexOp as Linearize
from mlopt.dialects.arith.ops import index_value
from mlopt.interfaces import Mixed, constant_int, split_mixed
from mlopt.ir import AffineConstant, AffineExpr, InsertPoint, Value, index_attr
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder

Basis = Sequence[Mixed | None]
"""A size for each digit. Only the first may be None."""


@folder
def make_basis_static(op: Linearize | Delinearize) -> Folded:
    """Constant sizes become static, unless they are invalid."""
    basis = [constant if (constant := constant_int(size) or 0) > 0 else size for size in op.basis]
    if basis == op.basis:
        return None
    op.static_basis, op.dynamic_basis = split_mixed(basis)
    return IN_PLACE


@folder
def fold_delinearize(op: Delinearize) -> Folded:
    if len(op.results) == 1:
        return op.linear_index
    if (rest := constant_int(op.linear_index)) is None or op.dynamic_basis or not op.results:
        return None
    digits = []
    for size in reversed(op.static_basis[op.has_outer_bound :]):
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [index_attr(digit) for digit in (rest, *reversed(digits))]


@folder
def fold_linearize(op: Linearize) -> Folded:
    if len(op.multi_index) == 1:
        return op.multi_index[0]
    total = 0
    for value, size in zip(op.multi_index, op.padded_basis, strict=True):
        if (digit := constant_int(value)) is None or isinstance(size, Value):
            return None
        total = total * (size or 0) + digit
    return index_attr(total)


def _disjoint_source(op: Delinearize) -> Linearize | None:
    source = op.linear_index.defined_by(Linearize)
    return source if source and source.disjoint else None


def _leading_digits(rewriter: Rewriter, op: Delinearize, source: Linearize, taken: int, given: int) -> list[Value]:
    """The results of `op` but the last `given`, from the digits of `source` but the last `taken`."""
    if given == len(op.results):
        return []
    index = rewriter.value(Linearize.of(source.multi_index[:-taken], source.padded_basis[:-taken], disjoint=True))
    return list(rewriter.add(Delinearize.of(index, op.padded_basis[:-given])).results)


@canonicalization
def cancel_delinearize_of_linearize_disjoint_exact_tail(op: Delinearize, rewriter: Rewriter) -> bool:
    """delinearize(linearize([.., x], [.., n]), [.., n]) -> [.., x]"""
    if (source := _disjoint_source(op)) is None:
        return False
    shared = 0
    for ours, theirs in zip(reversed(op.basis), reversed(source.basis), strict=False):
        if ours != theirs:
            break
        shared += 1
    if not shared:
        return False
    if shared == len(op.basis) == len(source.basis) and len(op.results) == len(source.multi_index):
        rewriter.replace(op, source.multi_index)
    else:
        rewriter.replace(op, _leading_digits(rewriter, op, source, shared, shared) + source.multi_index[-shared:])
    return True


@canonicalization
def drop_unit_extent_basis(op: Delinearize, rewriter: Rewriter) -> bool:
    """A digit of size 1 -> 0"""
    basis = op.padded_basis
    if 1 not in basis:
        return False
    zero, kept = index_value(rewriter, 0), [size for size in basis if size != 1]
    digits = iter(rewriter.add(Delinearize.of(op.linear_index, kept)).results if kept else ())
    rewriter.replace(op, [zero if size == 1 else next(digits) for size in basis])
    return True


@canonicalization
def split_delinearize_spanning_last_linearize_arg(op: Delinearize, rewriter: Rewriter) -> bool:
    """delinearize(linearize([.., x], [.., a * b]), [.., a, b]) -> [.., delinearize(x, [a, b])]"""
    source = _disjoint_source(op)
    if source is None or not source.basis or not isinstance(target := source.basis[-1], int):
        return False
    product, count = 1, 0
    for size in reversed(op.basis):
        if product >= target or not isinstance(size, int):
            break
        product, count = product * size, count + 1
    if product != target or count < 2:
        return False
    leading = _leading_digits(rewriter, op, source, 1, count)
    rewriter.replace(op, [*leading, *rewriter.add(Delinearize.of(source.multi_index[-1], op.basis[-count:])).results])
    return True


class _Run(NamedTuple):
    """Digits of a linearization, from `start`, that are consecutive results of `source`, from `offset`."""

    source: Delinearize
    start: int
    offset: int
    length: int


def _runs(op: Linearize) -> list[_Run]:
    """At most one for each source, since merging a run replaces its source."""
    digits, basis = list[Value](op.multi_index), op.padded_basis
    runs: dict[Delinearize, _Run] = {}
    end = 0
    for start, digit in enumerate(digits):
        source, offset = digit.defined_by(Delinearize), digit.index
        if start < end or source is None or source in runs:
            continue
        sizes = source.padded_basis
        if sizes[offset] != basis[start] and not (offset == 0 and (start == 0 or (op.disjoint and sizes[0] is None))):
            continue
        length = 1
        for ours in zip(digits[start + 1 :], basis[start + 1 :], strict=True):
            if offset + length == len(sizes) or ours != (source.results[offset + length], sizes[offset + length]):
                break
            length += 1
        if length > 1:
            runs[source], end = _Run(source, start, offset, length), start + length
    return list(runs.values())


def _product(rewriter: Rewriter, sizes: Basis) -> Mixed | None:
    inputs = Inputs()
    product: AffineExpr = AffineConstant(1)
    for size in sizes:
        if size is None:
            return None
        product *= size if isinstance(size, int) else inputs.add(size, is_symbol=True)
    if isinstance(product, AffineConstant):
        return product.value
    return rewriter.value(AffineApplyOp.of(*inputs.apply([product])))


def _merge_run(rewriter: Rewriter, run: _Run, sizes: Basis) -> tuple[Value, Mixed | None]:
    """One digit that stands for the whole run, and its size."""
    source, first, last = run.source, run.offset, run.offset + run.length
    basis = source.padded_basis
    # An outer size that only the linearization names may be defined after the source. Nor need it hold,
    # while a size of 1 would make the source's digit 0.
    inner = basis[first:last] if isinstance(sizes[0], Value) or sizes[0] == 1 else sizes
    with rewriter.at(InsertPoint.before(source)):
        size = _product(rewriter, inner)
        digit: Value = source.linear_index
        if run.length < len(basis):
            coarse = rewriter.add(Delinearize.of(digit, [*basis[:first], size, *basis[last:]])).results
            digit = coarse[first]
            fine = rewriter.add(Delinearize.of(digit, inner)).results
            rewriter.replace(source, [*coarse[:first], *fine, *coarse[first + 1 :]])
    return digit, size if inner == sizes else _product(rewriter, sizes)


@canonicalization
def cancel_linearize_of_delinearize_portion(op: Linearize, rewriter: Rewriter) -> bool:
    """linearize([.., a, b, ..]) of consecutive digits of one index -> linearize([.., ab, ..])"""
    runs = _runs(op)
    if not runs:
        return False
    merged = [_merge_run(rewriter, run, op.padded_basis[run.start : run.start + run.length]) for run in runs]
    digits, basis = list[Value](op.multi_index), op.padded_basis
    for run, (digit, size) in zip(reversed(runs), reversed(merged), strict=True):
        span = slice(run.start, run.start + run.length)
        digits[span], basis[span] = [digit], [size]
    rewriter.replace(op, Linearize.of(digits, basis, op.disjoint))
    return True


@canonicalization
def drop_linearize_leading_zero(op: Linearize, rewriter: Rewriter) -> bool:
    """linearize([0, x, ..]) -> linearize([x, ..])"""
    if not op.multi_index or constant_int(op.multi_index[0]) != 0:
        return False
    rewriter.replace(op, Linearize.of(op.multi_index[1:], op.padded_basis[1:], op.disjoint))
    return True


@canonicalization
def drop_linearize_unit_components_if_disjoint_or_zero(op: Linearize, rewriter: Rewriter) -> bool:
    """Drop each digit of size 1 that is known to be 0."""
    pairs = zip(op.multi_index, op.padded_basis, strict=True)
    kept = [(digit, size) for digit, size in pairs if size != 1 or not (op.disjoint or constant_int(digit) == 0)]
    if len(kept) == len(op.multi_index):
        return False
    rewriter.replace(op, Linearize.of([digit for digit, _ in kept], [size for _, size in kept], op.disjoint))
    return True
