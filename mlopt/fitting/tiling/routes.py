"""The cuts of a block's steps, and the way of an interval from an operand back through views to their source."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from mlopt.dialects.linalg.ops import SoftmaxOp, StructuredOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.fitting.costs import launches_of
from mlopt.fitting.graph import Graph, Step, is_blank
from mlopt.fitting.tiling import linalg_cuts, tensor_cuts
from mlopt.fitting.tiling.cuts import AnyCut, Link, is_plain
from mlopt.ir import Operation, Value

_RULES: dict[type[Operation], Callable[[Any, int, int], AnyCut | None]] = {
    StructuredOp: linalg_cuts.cut_structured,
    SoftmaxOp: linalg_cuts.cut_softmax,
    tensor.PadOp: tensor_cuts.cut_pad,
    tensor.ConcatOp: tensor_cuts.cut_concat,
    tensor.InsertSliceOp: tensor_cuts.cut_insertion,
    tensor.ExtractSliceOp: tensor_cuts.cut_slice,
    tensor.ExpandShapeOp: tensor_cuts.cut_expansion,
    tensor.CollapseShapeOp: tensor_cuts.cut_collapse,
}
"""Each gives the cut of an op along a dimension of one of its results, if there is one."""

MAX_VIEWS = 8


def cut_along(value: Value, dim: int) -> AnyCut | None:
    """The cut that computes intervals of `value` along `dim`."""
    op = value.op
    rule = next((rule for kind, rule in _RULES.items() if isinstance(op, kind)), None)
    return rule(op, value.index, dim) if op and rule and is_plain(op) else None


class Route(NamedTuple):
    """How a cut reads `source`: through `links`, of which the first is its own and the others are those of `views`."""

    operand: int
    source: Value
    views: tuple[AnyCut, ...]
    links: tuple[Link, ...]

    @property
    def dim(self) -> int:
        return self.links[-1].dim


class Reads(NamedTuple):
    routes: list[Route]
    stored: list[Route]
    """Those whose source is not blank."""
    wholes: list[Value]
    """The inputs of which a tile needs everything."""


class Routes:
    """Every chain that reaches a step asks the same questions, so the answers are kept."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.cut_along = cache(cut_along)
        self.reads_of = cache(self._reads_of)
        self.launches_of = cache(launches_of)

    def cuts_of(self, step: Step) -> Iterator[AnyCut]:
        """All that could end a chain."""
        op = step.op
        if step.has_effects or not op.results or not self._graph.bytes[op.results[0]] or not is_plain(op):
            return
        cuts = [self.cut_along(op.results[0], dim) for dim in range(op.results[0].rank)]
        yield from (cut for cut in (*cuts, linalg_cuts.cut_across_sum(op)) if cut and cut.extent > 1)

    def _reads_of(self, step: Step, cut: AnyCut) -> Reads:
        routes, wholes = [], list(step.captured)
        for use, link in zip(step.op.operand_uses, cut.links, strict=True):
            if route := link and self._route(use.index, use.value, link):
                routes.append(route)
            else:
                wholes.append(use.value)
        return Reads(routes, [it for it in routes if not is_blank(it.source)], self._graph.behind(wholes))

    def _route(self, operand: int, value: Value, link: Link) -> Route | None:
        source, views, links = self._graph.source_of(value), list[AnyCut](), [link]
        while value is not source:
            view = self.cut_along(value, links[-1].dim)
            if view is None or view.links[0] is None or len(views) == MAX_VIEWS:
                return None
            views.append(view)
            links.append(view.links[0])
            value = view.op.operands[0]
        return Route(operand, source, tuple(views), tuple(links))
