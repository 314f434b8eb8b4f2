"""Copies that run in the background."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from mlopt.interfaces import CapturesBuffers, Effect, HasEffects
from mlopt.ir import INDEX, IndexType, MemRefType, Type, Value
from mlopt.ods import Operand, Operands
from mlopt.syntax import OpState, Printer, ValueRef


class Element(NamedTuple):
    memref: Value
    indices: list[Value]


class Transfer(NamedTuple):
    """The operands of a `DmaStartOp`. `striding` is empty, or a stride and the elements per stride."""

    source: Element
    target: Element
    num_elements: Value
    tag: Element
    striding: list[Value]


class DmaStartOp(HasEffects, CapturesBuffers, name="memref.dma_start"):
    """Starts a copy between two buffers, which a tag identifies.

    Its operands are one flat list, which the ranks of the buffers divide.
    """

    arguments: Operands
    syntax = "custom<transfer> attr-dict `:` custom<some_types>"

    @property
    def transfer(self) -> Transfer:
        operands = iter(self.operands)

        def element() -> Element:
            memref = next(operands)
            return Element(memref, [next(operands) for _ in range(memref.rank)])

        return Transfer(element(), element(), next(operands), element(), list(operands))

    def effects(self) -> Iterable[Effect]:
        source, target, _, tag, _ = self.transfer
        return Effect("read", source.memref), Effect("write", target.memref), Effect("read", tag.memref)

    @classmethod
    def parse_transfer(cls, state: OpState, source: Any, target: Any, count: ValueRef, tag: Any, *rest: Any) -> None:
        if len(rest) not in (0, 2):
            raise state.error("expected two stride related operands")
        groups = [[source[0], *source[1]], [target[0], *target[1], count], [tag[0], *tag[1], *rest]]
        state.operands["arguments"] = [ref for group in groups for ref in group]
        # The buffers' types come later; `parse_some_types` puts them in place of these.
        placeholder = MemRefType(INDEX, ())
        state.types["arguments"] = [type for group in groups for type in (placeholder, *[INDEX] * (len(group) - 1))]

    @classmethod
    def parse_some_types(cls, state: OpState, *types: Type) -> None:
        if len(types) != 3:
            raise state.error("fewer/more types expected")
        buffers = iter(types)
        state.types["arguments"] = [type if type is INDEX else next(buffers) for type in state.types["arguments"]]

    def print_transfer(self, printer: Printer) -> str:
        def element(memref: Value, indices: list[Value]) -> str:
            return f"{printer.value(memref)}[{printer.values(indices)}]"

        source, target, count, tag, striding = self.transfer
        parts = [element(*source), element(*target), printer.value(count), element(*tag)]
        return ", ".join([*parts, *map(printer.value, striding)])

    def print_some_types(self, printer: Printer) -> str:
        return printer.types(type for type in self.operand_types if type is not INDEX)

    def verify(self) -> None:
        types, position, least = self.operand_types, 0, 4
        if len(types) < least:
            raise self.error("expected at least 4 operands")
        for role in ("source", "destination", "tag"):
            if role == "tag":
                if types[position] is not INDEX:
                    raise self.error("expected num elements to be of index type")
                position += 1
            buffer = types[position]
            if not isinstance(buffer, MemRefType):
                raise self.error(f"expected {role} to be of memref type")
            least += buffer.rank
            if len(types) < least:
                raise self.error(f"expected at least {least} operands")
            if any(type is not INDEX for type in types[position + 1 : position + 1 + buffer.rank]):
                raise self.error(f"expected {role} indices to be of index type")
            position += 1 + buffer.rank
        if len(types) - position not in (0, 2):
            raise self.error("incorrect number of operands")
        if any(type is not INDEX for type in types[position:]):
            raise self.error("expected stride and num elements per stride to be of type index")


class DmaWaitOp(HasEffects, name="memref.dma_wait"):
    """Waits until the copy with this tag is complete."""

    tag_memref: Operand[MemRefType]
    tag_indices: Operands[IndexType]
    num_elements: Operand[IndexType]
    syntax = "$tag_memref `[` $tag_indices `]` `,` $num_elements attr-dict `:` type($tag_memref)"

    def effects(self) -> Iterable[Effect]:
        # The transfer's write may land at any time up to here.
        return Effect("read", self.tag_memref), Effect("write")

    def verify(self) -> None:
        rank, found = self.tag_memref.type.rank, len(self.tag_indices)
        if found != rank:
            raise self.error(
                "expected tagIndices to have the same number of elements as the tagMemRef rank, "
                f"expected {rank}, but got {found}"
            )
